// One lane of the array: a word of activations times the weights, into a sum for each output.
//
// The products of a beat are added up DOT_LATENCY + 1 cycles after its word, and o2h_sum_marks says
// what becomes of them. A finished sum is held until the next one, while `group_i` picks LANES of
// them for `sums_o`. Only the first TERMS outputs have a maximum, and only of MAXIMUM_BITS.
module o2h_pixel_sums #(
    parameter int TERMS = 4,
    parameter int OUTPUTS = 8,
    parameter int LANES = 2,
    parameter int PACK_OUTPUTS = 1,
    parameter int RANK_TERMS = 2,
    `include "o2h_dot_declare.svh"
    parameter int SUM_BITS = 32,
    parameter int MOST_SHIFT = 1,
    parameter int HAS_MAXIMUM = 1,
    // Derived from the above; do not set.
    parameter int PACK_BITS = PACK_OUTPUTS > 1 ? 18 : 8,
    parameter int PACKS = OUTPUTS / PACK_OUTPUTS,
    parameter int GROUP_BITS = $clog2(OUTPUTS / LANES)
) (
    input  logic                             clk_i,
    input  logic [              8*TERMS-1:0] word_i,
    input  logic                             centres_i,  // take 128 off each byte of the word
    input  logic [PACKS*TERMS*PACK_BITS-1:0] packs_i,    // from o2h_weight_memory
    input  logic [                      1:0] shift_i,
    input  logic                             adds_i,
    input  logic                             ends_sum_i,
    input  logic                             clears_i,
    input  logic                             takes_maximum_i,
    input  logic                             has_tap_i,
    input  logic                             is_first_tap_i,
    input  logic                             ends_maximum_i,
    input  logic [           GROUP_BITS-1:0] group_i,
    output logic [       LANES*SUM_BITS-1:0] sums_o
);
  localparam int BEAT_BITS = 16 + $clog2(TERMS);
  localparam int MAXIMUM_BITS = SUM_BITS < 17 ? SUM_BITS : 17;  // a centred code of 16 bits fits

  logic [8*TERMS-1:0] activations;
  o2h_skew #(.WIDTH(8 * TERMS), .RANK_BITS(8 * RANK_TERMS)) u_skew (
      .clk_i, .word_i(word_i ^ {TERMS{centres_i, 7'b0}}), .word_o(activations));

  genvar p, m, v, g;
  generate
  for (p = 0; p < PACKS; p = p + 1) begin : g_pack
    logic [PACK_OUTPUTS*BEAT_BITS-1:0] beat_sums;
    o2h_dot #(
        .TERMS(TERMS), .WEIGHT_BITS(PACK_BITS / PACK_OUTPUTS), .PACK_OUTPUTS(PACK_OUTPUTS),
        `include "o2h_dot_forward.svh"
        .SUM_BITS(BEAT_BITS)
    ) u_dot (
        .clk_i, .activations_i(activations),
        .weights_i(packs_i[p*TERMS*PACK_BITS+:TERMS*PACK_BITS]), .restart_i(1'b0), .done_i(1'b1),
        .sums_o(beat_sums));
  end

  for (m = 0; m < OUTPUTS; m = m + 1) begin : g_output
    logic [SUM_BITS-1:0] sum;
    o2h_accumulator #(.VALUE_BITS(BEAT_BITS), .SUM_BITS(SUM_BITS), .MOST_SHIFT(MOST_SHIFT)) u_sum (
        .clk_i, .value_i(g_pack[m/PACK_OUTPUTS].beat_sums[m%PACK_OUTPUTS*BEAT_BITS+:BEAT_BITS]),
        .shift_i, .adds_i, .ends_i(ends_sum_i), .clears_i, .sum_o(sum));
  end

  for (v = 0; v < LANES; v = v + 1) begin : g_lane
    logic [OUTPUTS/LANES*SUM_BITS-1:0] sums;
    logic [SUM_BITS-1:0] sum, result;
    for (g = 0; g < OUTPUTS / LANES; g = g + 1) begin : g_group
      assign sums[g*SUM_BITS+:SUM_BITS] = g_output[g*LANES+v].sum;
    end
    o2h_tree_select #(.WIDTH(SUM_BITS), .COUNT(OUTPUTS / LANES)) u_sum (
        .items_i(sums), .index_i(group_i), .item_o(sum));

    if (HAS_MAXIMUM != 0) begin : g_maximum
      logic [TERMS/LANES*MAXIMUM_BITS-1:0] maxima;
      logic [MAXIMUM_BITS-1:0] maximum;
      for (g = 0; g < TERMS / LANES; g = g + 1) begin : g_group
        wire signed [MAXIMUM_BITS-1:0] tap = g_output[g*LANES+v].sum[MAXIMUM_BITS-1:0];
        logic signed [MAXIMUM_BITS-1:0] largest;
        always_ff @(posedge clk_i) begin
          if (has_tap_i && (is_first_tap_i || tap > largest)) largest <= tap;
          if (ends_maximum_i) maxima[g*MAXIMUM_BITS+:MAXIMUM_BITS] <= largest;
        end
      end
      o2h_tree_select #(.WIDTH(MAXIMUM_BITS), .COUNT(TERMS / LANES)) u_maximum (
          .items_i(maxima), .index_i(group_i[$clog2(TERMS/LANES)-1:0]), .item_o(maximum));
      assign result =
          takes_maximum_i ? SUM_BITS'({{SUM_BITS{maximum[MAXIMUM_BITS-1]}}, maximum}) : sum;
    end else begin : g_no_maximum
      wire unused = ^{takes_maximum_i, has_tap_i, is_first_tap_i, ends_maximum_i};
      assign result = sum;
    end
    always_ff @(posedge clk_i) sums_o[v*SUM_BITS+:SUM_BITS] <= result;
  end
  endgenerate
endmodule
