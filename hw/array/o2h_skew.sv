// Delays a word for the DSPs of cascades, each of which works a cycle after the one before it. The
// word is cut into ranks of RANK_BITS, the last one possibly shorter, and rank r comes 2 r cycles
// late. A rank serves two DSPs of each cascade, since the second has a register of its own.
module o2h_skew #(
    parameter int WIDTH = 24,
    parameter int RANK_BITS = 16
) (
    input  logic             clk_i,
    input  logic [WIDTH-1:0] word_i,
    output logic [WIDTH-1:0] word_o
);
  genvar r;
  generate
  for (r = 0; r * RANK_BITS < WIDTH; r = r + 1) begin : g_rank
    localparam int FIRST = r * RANK_BITS;
    localparam int BITS = WIDTH - FIRST < RANK_BITS ? WIDTH - FIRST : RANK_BITS;
    o2h_delay #(.WIDTH(BITS), .STAGES(2 * r)) u_delay (
        .clk_i, .rst_i(1'b0), .data_i(word_i[FIRST+:BITS]), .data_o(word_o[FIRST+:BITS]));
  end
  endgenerate
endmodule
