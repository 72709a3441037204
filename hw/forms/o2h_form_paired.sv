// The form for operands too wide to pack, by the inner-product identity
//   x0 w0 + x1 w1 = (x0 + w1) (x1 + w0) - x0 x1 - w0 w1
// It takes one multiplier per two terms. One more output with zero weights sums x0 x1 for all the
// others; the sum of w0 w1 is a constant, and is left in.
//
//   codes_i[pixel][term]
//   weights_i[term][output], with the codes, and skewed as for o2h_array
//   results_o[pixel][output]{sum of x0 x1, sum of products}, from the cycle after `done_o`
//
// The drain brings the results back in `drained_i`, and `sums_o` follows a cycle later.
module o2h_form_paired #(
    `include "o2h_form_declare.svh"
    `include "o2h_dot_declare.svh"
    parameter int OUT_LANES = 1,
    // Derived from the above; do not set.
    parameter int TERMS = TAP_ROWS * TAP_COLUMNS * LANES
) (
    input  logic                                 clk_i,
    input  logic                                 rst_i,
    input  logic                                 valid_i,
    input  logic                                 last_i,
    input  logic [     PIXELS*TERMS*IN_BITS-1:0] codes_i,
    input  logic [TERMS*OUTPUTS*WEIGHT_BITS-1:0] weights_i,
    output logic                                 done_o,
    output logic [PIXELS*OUTPUTS*2*SUM_BITS-1:0] results_o,
    input  logic [     OUT_LANES*2*SUM_BITS-1:0] drained_i,
    output logic [       OUT_LANES*SUM_BITS-1:0] sums_o
);
  localparam int PAIRS = (TERMS + 1) / 2;
  localparam int FACTOR_BITS = PRODUCT_BITS / 2;
  localparam logic [IN_BITS-1:0] HALF = IN_BITS'(1) << (IN_BITS - 1);

  logic restart, done;
  wire unused = ^{PACK_PIXELS, PACK_OUTPUTS};
  o2h_run_marks #(.LATENCY(2 + DOT_LATENCY)) u_marks (
      .clk_i, .rst_i, .valid_i, .last_i, .dot_restart_o(restart), .dot_done_o(done), .done_o);

  // This register can lie beside the adders, and leave the one before it beside the memory.
  logic [TERMS*OUTPUTS*WEIGHT_BITS-1:0] weights;
  o2h_operand_delay #(.WIDTH(TERMS * OUTPUTS * WEIGHT_BITS)) u_weights (
      .clk_i, .data_i(weights_i), .data_o(weights));

  genvar p, o, t, l;
  generate
  for (p = 0; p < PIXELS; p = p + 1) begin : g_pixel
    logic [TERMS*IN_BITS-1:0] skewed, x;
    o2h_skew #(.WIDTH(TERMS * IN_BITS), .RANK_BITS(RANK_TERMS * IN_BITS)) u_skew (
        .clk_i, .word_i(codes_i[p*TERMS*IN_BITS+:TERMS*IN_BITS]), .word_o(skewed));
    o2h_operand_delay #(.WIDTH(TERMS * IN_BITS)) u_centred (
        .clk_i, .data_i(skewed ^ {TERMS{HALF}}), .data_o(x));

    logic [(OUTPUTS+1)*SUM_BITS-1:0] sums;
    for (o = 0; o <= OUTPUTS; o = o + 1) begin : g_output
      logic [2*PAIRS*FACTOR_BITS-1:0] factors_q;  // [side][pair]
      for (t = 0; t < 2 * PAIRS; t = t + 1) begin : g_factor
        // Each activation is added to the weight of its partner, term t ^ 1. An odd last term is
        // paired with zeros.
        localparam int WEIGHT = (t ^ 1) % TERMS * OUTPUTS + o % OUTPUTS;
        wire [IN_BITS-1:0] activation = t < TERMS ? x[t%TERMS*IN_BITS+:IN_BITS] : '0;
        wire [WEIGHT_BITS-1:0] weight =
            o < OUTPUTS && (t ^ 1) < TERMS ? weights[WEIGHT*WEIGHT_BITS+:WEIGHT_BITS] : '0;
        always_ff @(posedge clk_i)
          factors_q[(t%2*PAIRS+t/2)*FACTOR_BITS+:FACTOR_BITS] <=
              {{(FACTOR_BITS - IN_BITS) {activation[IN_BITS-1]}}, activation} +
              {{(FACTOR_BITS - WEIGHT_BITS) {weight[WEIGHT_BITS-1]}}, weight};
      end
      o2h_dot #(
          .TERMS(PAIRS), .ACTIVATION_BITS(FACTOR_BITS), .ACTIVATION_PACK_BITS(FACTOR_BITS),
          .WEIGHT_BITS(FACTOR_BITS), .PRODUCT_BITS(PRODUCT_BITS),
          `include "o2h_dot_forward.svh"
          .SUM_BITS(SUM_BITS)
      ) u_dot (
          .clk_i, .activations_i(factors_q[0+:PAIRS*FACTOR_BITS]),
          .weights_i(factors_q[PAIRS*FACTOR_BITS+:PAIRS*FACTOR_BITS]), .restart_i(restart),
          .done_i(done), .sums_o(sums[o*SUM_BITS+:SUM_BITS]));
    end

    for (o = 0; o < OUTPUTS; o = o + 1) begin : g_result
      assign results_o[(p*OUTPUTS+o)*2*SUM_BITS+:2*SUM_BITS] = {
        sums[OUTPUTS*SUM_BITS+:SUM_BITS], sums[o*SUM_BITS+:SUM_BITS]
      };
    end
  end

  for (l = 0; l < OUT_LANES; l = l + 1) begin : g_lane
    always_ff @(posedge clk_i)
      sums_o[l*SUM_BITS+:SUM_BITS] <=
          drained_i[2*l*SUM_BITS+:SUM_BITS] - drained_i[(2*l+1)*SUM_BITS+:SUM_BITS];
  end
  endgenerate
endmodule
