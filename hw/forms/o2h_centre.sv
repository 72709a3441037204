// Centres codes on zero, for o2h_array. One code takes no time. Two become a pack (o2h_spread) of
// 2 BITS + 1 bits in one cycle: a single subtraction, whose borrow is the one that the pack needs.
module o2h_centre #(
    parameter int BITS = 8,
    parameter int CODES = 2,
    // Derived from the above; do not set.
    parameter int PACK_BITS = CODES * BITS + CODES - 1
) (
    input  logic                 clk_i,
    input  logic [     BITS-1:0] low_i,
    input  logic [     BITS-1:0] high_i,
    output logic [PACK_BITS-1:0] pack_o
);
  localparam logic [BITS-1:0] HALF = BITS'(1) << (BITS - 1);

  generate
  if (CODES == 1) begin : g_single
    wire unused = ^{clk_i, high_i};
    assign pack_o = low_i ^ HALF;
  end else begin : g_pair
    always_ff @(posedge clk_i) pack_o <= {1'b0, high_i, low_i} - {1'b0, HALF, HALF};
  end
  endgenerate
endmodule
