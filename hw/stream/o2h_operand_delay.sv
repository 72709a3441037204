// Delays a word by STAGES cycles, possibly none, for an adder or other slow logic.
//
// On Xilinx parts synthesis turns three or more plain registers into a shift register in a LUT,
// whose output is several times slower than a flip-flop's. Here the last stage stays in flip-flops.
// Those remain even if nothing reads them, so leave out bits that are not used.
module o2h_operand_delay #(
    parameter int WIDTH  = 1,
    parameter int STAGES = 1
) (
    input  logic             clk_i,
    input  logic [WIDTH-1:0] data_i,
    output logic [WIDTH-1:0] data_o
);
  generate
  if (STAGES == 0) begin : g_wire
    wire unused = clk_i;
    assign data_o = data_i;
  end else begin : g_line
    logic [WIDTH-1:0] early;
    o2h_delay #(.WIDTH(WIDTH), .STAGES(STAGES - 1)) line (
        .clk_i, .rst_i(1'b0), .data_i, .data_o(early));
    (* keep *)
    always_ff @(posedge clk_i) data_o <= early;
  end
  endgenerate
endmodule
