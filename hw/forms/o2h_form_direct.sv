// The direct form: every output sums over all the taps and lanes. With DEPTHWISE, each lane is an
// output of its own that sums over the taps alone, and OUTPUTS equals LANES.
//
//   codes_i[pixel][tap][lane]
//   weights_i[tap][lane][output], or [tap][lane]; a cycle after the codes if pixels are packed
//   results_o[pixel][output], from the cycle after `done_o`
module o2h_form_direct #(
    `include "o2h_form_declare.svh"
    `include "o2h_dot_declare.svh"
    parameter int DEPTHWISE = 0,
    // Derived from the above; do not set.
    parameter int PIXEL_CODES = TAP_ROWS * TAP_COLUMNS * LANES,
    parameter int SET_OUTPUTS = DEPTHWISE != 0 ? 1 : OUTPUTS
) (
    input  logic                                           clk_i,
    input  logic                                           rst_i,
    input  logic                                           valid_i,
    input  logic                                           last_i,
    input  logic [         PIXELS*PIXEL_CODES*IN_BITS-1:0] codes_i,
    input  logic [PIXEL_CODES*SET_OUTPUTS*WEIGHT_BITS-1:0] weights_i,
    output logic                                           done_o,
    output logic [            PIXELS*OUTPUTS*SUM_BITS-1:0] results_o
);
  localparam int SETS = DEPTHWISE != 0 ? LANES : 1;
  localparam int TERMS = PIXEL_CODES / SETS;
  localparam int PACKS = PIXELS / PACK_PIXELS;
  localparam int PACK_BITS = PACK_PIXELS * IN_BITS + PACK_PIXELS - 1;

  logic [PACKS*PIXEL_CODES*PACK_BITS-1:0] activations;
  genvar s, p, t;
  generate
  for (s = 0; s < SETS; s = s + 1) begin : g_set
    for (p = 0; p < PACKS; p = p + 1) begin : g_pack
      for (t = 0; t < TERMS; t = t + 1) begin : g_term
        localparam int LOW = p * PACK_PIXELS * PIXEL_CODES + t * SETS + s;
        localparam int HIGH = LOW + (PACK_PIXELS - 1) * PIXEL_CODES;
        o2h_centre #(.BITS(IN_BITS), .CODES(PACK_PIXELS)) u_centre (
            .clk_i, .low_i(codes_i[LOW*IN_BITS+:IN_BITS]), .high_i(codes_i[HIGH*IN_BITS+:IN_BITS]),
            .pack_o(activations[((s*PACKS+p)*TERMS+t)*PACK_BITS+:PACK_BITS]));
      end
    end
  end
  endgenerate

  logic valid, last;
  o2h_delay #(.WIDTH(2), .STAGES(PACK_PIXELS - 1)) u_marks (
      .clk_i, .rst_i, .data_i({valid_i, last_i}), .data_o({valid, last}));
  o2h_array #(
      .SETS(SETS), .PIXELS(PIXELS), .OUTPUTS(SET_OUTPUTS), .TERMS(TERMS), .RANK_TERMS(RANK_TERMS),
      .ACTIVATION_BITS(IN_BITS), .ACTIVATION_PACK_BITS(PACK_BITS), .WEIGHT_BITS(WEIGHT_BITS),
      .PACK_OUTPUTS(PACK_OUTPUTS), .PRODUCT_BITS(PRODUCT_BITS),
      `include "o2h_dot_forward.svh"
      .SUM_BITS(SUM_BITS)
  ) u_array (
      .clk_i, .rst_i, .valid_i(valid), .last_i(last), .activations_i(activations), .weights_i,
      .done_o, .sums_o(results_o));
endmodule
