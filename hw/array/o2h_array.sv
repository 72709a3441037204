// The multiplier array: SETS independent matrix products of pixels x TERMS activations by
// TERMS x OUTPUTS weights, each summed over a run of consecutive beats up to one marked `last_i`.
// It never stops, and may be given a beat in every cycle.
//
//   activations_i[set][pack of pixels][term], signed; two pixels share a pack as in o2h_spread
//   weights_i[term][set][output], signed; with PACK_OUTPUTS = 2, pairs of outputs are such packs
//   sums_o[pixel][set][output], signed, from the cycle after `done_o` until the next one
//
// The weights must come skewed (o2h_skew), RANK_TERMS terms to a rank, since their memory can do
// that more cheaply. `done_o` follows `last_i` by DOT_LATENCY cycles.
module o2h_array #(
    parameter int SETS = 1,
    parameter int PIXELS = 1,
    parameter int OUTPUTS = 1,
    parameter int TERMS = 1,
    parameter int RANK_TERMS = 1,
    parameter int ACTIVATION_BITS = 8,
    parameter int ACTIVATION_PACK_BITS = 8,  // more than ACTIVATION_BITS for two pixels
    parameter int WEIGHT_BITS = 8,
    parameter int PACK_OUTPUTS = 1,
    // The bits of one activation times one weight: 32 bits for each kind of set, the first lowest.
    // Set s is of kind s mod KINDS.
    parameter int KINDS = 1,
    parameter logic [32*KINDS-1:0] PRODUCT_BITS = 32'd16,
    `include "o2h_dot_declare.svh"
    parameter int SUM_BITS = 24,
    // Derived from the above; do not set.
    parameter int PACK_PIXELS = ACTIVATION_PACK_BITS > ACTIVATION_BITS ? 2 : 1,
    parameter int PIXEL_PACKS = PIXELS / PACK_PIXELS,
    parameter int ROW_BITS = TERMS * ACTIVATION_PACK_BITS
) (
    input  logic                                      clk_i,
    input  logic                                      rst_i,
    input  logic                                      valid_i,
    input  logic                                      last_i,
    input  logic [     SETS*PIXEL_PACKS*ROW_BITS-1:0] activations_i,
    input  logic [TERMS*SETS*OUTPUTS*WEIGHT_BITS-1:0] weights_i,
    output logic                                      done_o,
    output logic [  PIXELS*SETS*OUTPUTS*SUM_BITS-1:0] sums_o
);
  localparam int FIELDS = PACK_PIXELS * PACK_OUTPUTS;
  localparam int OUTPUT_PACKS = OUTPUTS / PACK_OUTPUTS;
  localparam int WEIGHT_PACK_BITS = PACK_OUTPUTS * WEIGHT_BITS;

  logic restart, done;
  o2h_run_marks #(.LATENCY(DOT_LATENCY)) u_marks (
      .clk_i, .rst_i, .valid_i, .last_i, .dot_restart_o(restart), .dot_done_o(done), .done_o);

  genvar s, o, t, p, f;
  generate
  for (s = 0; s < SETS; s = s + 1) begin : g_set
    for (o = 0; o < OUTPUT_PACKS; o = o + 1) begin : g_column
      logic [TERMS*WEIGHT_PACK_BITS-1:0] weights;
      for (t = 0; t < TERMS; t = t + 1) begin : g_term
        assign weights[t*WEIGHT_PACK_BITS+:WEIGHT_PACK_BITS] =
            weights_i[((t*SETS+s)*OUTPUT_PACKS+o)*WEIGHT_PACK_BITS+:WEIGHT_PACK_BITS];
      end
    end

    for (p = 0; p < PIXEL_PACKS; p = p + 1) begin : g_pixel
      logic [ROW_BITS-1:0] activations;
      o2h_skew #(.WIDTH(ROW_BITS), .RANK_BITS(RANK_TERMS * ACTIVATION_PACK_BITS)) u_skew (
          .clk_i, .word_i(activations_i[(s*PIXEL_PACKS+p)*ROW_BITS+:ROW_BITS]),
          .word_o(activations));

      for (o = 0; o < OUTPUT_PACKS; o = o + 1) begin : g_output
        logic [FIELDS*SUM_BITS-1:0] sums;
        o2h_dot #(
            .TERMS(TERMS), .ACTIVATION_BITS(ACTIVATION_BITS),
            .ACTIVATION_PACK_BITS(ACTIVATION_PACK_BITS), .WEIGHT_BITS(WEIGHT_BITS),
            .PACK_OUTPUTS(PACK_OUTPUTS), .PRODUCT_BITS(PRODUCT_BITS[32*(s%KINDS)+:32]),
            `include "o2h_dot_forward.svh"
            .SUM_BITS(SUM_BITS)
        ) u_dot (
            .clk_i, .activations_i(activations), .weights_i(g_column[o].weights),
            .restart_i(restart), .done_i(done), .sums_o(sums));
        for (f = 0; f < FIELDS; f = f + 1) begin : g_field
          localparam int PIXEL = p * PACK_PIXELS + f % PACK_PIXELS;
          localparam int SUM = (PIXEL * SETS + s) * OUTPUTS + o * PACK_OUTPUTS + f / PACK_PIXELS;
          assign sums_o[SUM*SUM_BITS+:SUM_BITS] = sums[f*SUM_BITS+:SUM_BITS];
        end
      end
    end
  end
  endgenerate
endmodule
