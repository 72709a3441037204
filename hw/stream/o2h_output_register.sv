// The data register at a stream's output. It takes an offered beat if it is empty or is being read.
module o2h_output_register #(
    parameter int WIDTH = 8
) (
    input  logic             clk_i,
    input  logic             offered_i,
    input  logic [WIDTH-1:0] data_i,
    input  logic             out_valid_i,
    input  logic             out_ready_i,
    output logic [WIDTH-1:0] data_o
);
  `include "o2h_slices.svh"

  logic [SLICES-1:0] loads;
  o2h_load_enables #(.COUNT(SLICES)) u_enables (.loads_o(loads), .*);

  genvar s;
  generate
  for (s = 0; s < SLICES; s = s + 1) begin : g_slice
    localparam int FIRST = s * SLICE_BITS;
    localparam int BITS = WIDTH - FIRST < SLICE_BITS ? WIDTH - FIRST : SLICE_BITS;
    always_ff @(posedge clk_i) if (loads[s]) data_o[FIRST+:BITS] <= data_i[FIRST+:BITS];
  end
  endgenerate
endmodule
