// Delays a word by STAGES cycles, possibly none. Reset clears the line; tie it low for data.
module o2h_delay #(
    parameter int WIDTH  = 1,
    parameter int STAGES = 1
) (
    input  logic             clk_i,
    input  logic             rst_i,
    input  logic [WIDTH-1:0] data_i,
    output logic [WIDTH-1:0] data_o
);
  generate
  if (STAGES == 0) begin : g_wire
    logic unused;
    assign unused = ^{clk_i, rst_i};
    assign data_o = data_i;
  end else begin : g_line
    logic [STAGES*WIDTH-1:0] line_q;
    always_ff @(posedge clk_i)
      if (rst_i) line_q <= (STAGES * WIDTH)'(0);
      else line_q <= (STAGES * WIDTH)'({line_q, data_i});
    assign data_o = line_q[STAGES*WIDTH-1-:WIDTH];
  end
  endgenerate
endmodule
