// Turns the planes of a chunk into codes, LANES at a time. The word of low bytes comes with
// `low_i`, and `group_i` counts from the next cycle on. The first codes leave three cycles after
// that word. Without a high plane, their high bytes are zero.
module o2h_operand_lane #(
    parameter int WORD_BYTES = 4,
    parameter int LANES = 2,
    // Derived from the above; do not set.
    parameter int GROUP_BITS = $clog2(WORD_BYTES / LANES)
) (
    input  logic                    clk_i,
    input  logic                    lacks_high_i,
    input  logic [8*WORD_BYTES-1:0] word_i,
    input  logic                    low_i,
    input  logic [  GROUP_BITS-1:0] group_i,
    output logic [    16*LANES-1:0] codes_o
);
  logic [8*WORD_BYTES-1:0] low_word, high_word;
  logic [GROUP_BITS-1:0] high_group;
  logic high;
  always_ff @(posedge clk_i) begin
    {high, high_group} <= {low_i, group_i};
    if (low_i) low_word <= word_i;
    if (high) high_word <= word_i;
  end

  logic [8*LANES-1:0] early_lows, lows, highs;
  o2h_tree_select #(.WIDTH(8 * LANES), .COUNT(WORD_BYTES / LANES)) u_lows (
      .items_i(low_word), .index_i(group_i), .item_o(early_lows));
  o2h_tree_select #(.WIDTH(8 * LANES), .COUNT(WORD_BYTES / LANES)) u_highs (
      .items_i(high_word), .index_i(high_group), .item_o(highs));

  always_ff @(posedge clk_i) begin
    lows <= early_lows;
    for (int v = 0; v < LANES; v++) begin
      codes_o[16*v+:8]   <= lows[8*v+:8];
      codes_o[16*v+8+:8] <= lacks_high_i ? '0 : highs[8*v+:8];
    end
  end
endmodule
