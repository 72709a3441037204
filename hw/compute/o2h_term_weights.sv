// The weights that one term of the array multiplies by, a cycle after its bytes of a row of the
// weight memory. Outputs that share a multiplier form a pack, as o2h_spread takes it.
//
// In the diagonal modes only the output whose number is TERM has a weight: the byte `column_i`, or
// with `has_ones_i` a one.
module o2h_term_weights #(
    parameter int OUTPUTS = 4,
    parameter int TERM = 1,
    parameter int PACK_OUTPUTS = 2,
    // Derived from the above; do not set.
    parameter int PACK_BITS = PACK_OUTPUTS > 1 ? 18 : 8,
    parameter int PACKS = OUTPUTS / PACK_OUTPUTS
) (
    input  logic                       clk_i,
    input  logic                       is_diagonal_i,
    input  logic                       has_ones_i,
    input  logic [      8*OUTPUTS-1:0] bytes_i,
    input  logic [$clog2(OUTPUTS)-1:0] column_i,
    output logic [PACKS*PACK_BITS-1:0] packs_o
);
  logic [7:0] picked;
  o2h_tree_select #(.WIDTH(8), .COUNT(OUTPUTS)) u_column (
      .items_i(bytes_i), .index_i(column_i), .item_o(picked));
  wire [7:0] weight = has_ones_i ? 8'd1 : picked;

  genvar p;
  generate
  for (p = 0; p < PACKS; p = p + 1) begin : g_pack
    logic [PACK_BITS-1:0] dense, diagonal;
    if (PACK_OUTPUTS == 1) begin : g_single
      assign dense = bytes_i[8*p+:8];
      assign diagonal = weight;
    end else begin : g_pair
      // A negative low weight borrows from the high one, which may then be -129.
      wire [7:0] low = bytes_i[16*p+:8];
      wire [7:0] high = bytes_i[16*p+8+:8];
      assign dense = {{high[7], high} - 9'(low[7]), low[7], low};
      assign diagonal = TERM % 2 == 0 ? {{10{weight[7]}}, weight} : {weight[7], weight, 9'b0};
    end
    localparam bit IS_ON_DIAGONAL = p == TERM / PACK_OUTPUTS;
    always_ff @(posedge clk_i)
      if (is_diagonal_i) packs_o[p*PACK_BITS+:PACK_BITS] <= IS_ON_DIAGONAL ? diagonal : '0;
      else packs_o[p*PACK_BITS+:PACK_BITS] <= dense;
  end
  endgenerate
endmodule
