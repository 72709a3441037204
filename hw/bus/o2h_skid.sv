// A skid buffer: passes a beat per cycle, one cycle after it came, with every output a register.
// The beat that arrives as the reader stalls waits in a spare register. It is not ready during a
// reset, nor in the cycle after.
module o2h_skid #(
    parameter int WIDTH = 8
) (
    input  logic             clk_i,
    input  logic             rst_i,
    input  logic             in_valid_i,
    output logic             in_ready_o,
    input  logic [WIDTH-1:0] in_data_i,
    output logic             out_valid_o,
    input  logic             out_ready_i,
    output logic [WIDTH-1:0] out_data_o
);
  logic [WIDTH-1:0] spare_q;

  wire advance = out_ready_i || !out_valid_o;
  // Not ready and valid means that the spare register is full; not ready alone, a recent reset.
  wire offered = in_ready_o ? in_valid_i : out_valid_o;

  always_ff @(posedge clk_i)
    if (rst_i) begin
      in_ready_o  <= 1'b0;
      out_valid_o <= 1'b0;
    end else begin
      in_ready_o  <= advance || !offered;
      out_valid_o <= offered || !advance;
    end

  always_ff @(posedge clk_i) if (in_ready_o) spare_q <= in_data_i;
  o2h_output_register #(.WIDTH(WIDTH)) u_data (
      .clk_i, .offered_i(offered), .data_i(in_ready_o ? in_data_i : spare_q),
      .out_valid_i(out_valid_o), .out_ready_i, .data_o(out_data_o));
endmodule
