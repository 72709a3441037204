// Convolution and dense layers: window, multiplier array, drain and rescale in one pipeline that
// stalls as a whole. Each cycle it multiplies TAP_ROWS x TAP_COLUMNS taps of LANES input channels
// for PIXELS pixels and OUTPUTS output channels.
//
// FORM is one of:
//   "direct"     every output sums over all the taps and lanes
//   "depthwise"  each lane is its own output, and OUTPUTS equals LANES
//   "winograd"   Winograd's F(2, 3) along the row, on pairs of pixels, with TAP_COLUMNS = 4 points
//   "paired"     direct with two terms per multiplier, as in o2h_pair_array
// The array multiplies codes that are centred on zero; the rescale's constants make up for that.
module o2h_conv #(
    parameter logic [8*16-1:0] FORM = "direct",
    parameter int IN_BITS = 8,
    parameter int LANES = 1,
    parameter int PIXELS = 1,
    parameter int OUTPUTS = 1,
    parameter int TAP_ROWS = 1,
    parameter int TAP_COLUMNS = 1,
    `include "o2h_window_declare.svh"
    // See o2h_weights.
    parameter int WEIGHT_BITS = 8,
    parameter int WEIGHT_WORDS = 1,
    parameter WEIGHTS_FILE = "",
    parameter logic [8*16-1:0] WEIGHTS_STYLE = "logic",
    parameter int LOADABLE = 0,
    // See o2h_array.
    parameter int PACK_PIXELS = 1,  // activations in one port of a multiplier
    parameter int PACK_OUTPUTS = 1,  // weights in the other
    parameter int PRODUCT_BITS = 16,  // of one activation times one weight
    parameter int PACKED_LEVELS = 0,  // of the adder tree, before packed products are taken apart
    parameter int MULTIPLY_A_BITS = 8,  // of a multiplier's first operand
    parameter int MULTIPLY_A_PORT = 0,
    parameter int MULTIPLY_B_PORT = 0,
    parameter int SUM_BITS = 24,
    parameter int OUT_BITS = 8,
    parameter int OUT_LANES = 1,
    // See o2h_drain.
    parameter int DRAIN_FOLDS = 1,
    parameter int DRAIN_GROUPS = 1,
    parameter int DRAIN_ROWS = 1,
    parameter int DRAIN_LAST_BEATS = 1,
    parameter int DRAIN_LAST_PIXELS = 1,
    `include "o2h_rescale_declare.svh"
    parameter logic [8*16-1:0] RESCALE_STYLE = "logic",
    parameter RESCALE_FILE = "",
    `include "o2h_queue_declare.svh"
    parameter int PLACE_BITS = 1  // with several PIXELS; see o2h_pixel_order
) (
    input  logic                          clk_i,
    input  logic                          rst_i,
    input  logic                          in_valid_i,
    output logic                          in_ready_o,
    input  logic [BEAT_PIXELS*LANES*IN_BITS-1:0] in_data_i,
    output logic                          out_valid_o,
    input  logic                          out_ready_i,
    output logic [OUT_LANES*OUT_BITS-1:0] out_data_o,
    input  logic [                  33:0] load_i,
    output logic                          loaded_o
);
  localparam bit DEPTHWISE = FORM == "depthwise";
  localparam bit WINOGRAD = FORM == "winograd";
  localparam bit PAIRED = FORM == "paired";
  localparam int FINISH_STAGES = WINOGRAD ? 2 : PAIRED ? 1 : 0;  // between drain and rescale
  localparam int WINDOWS = WINOGRAD ? PIXELS / 2 : PIXELS;
  localparam int CODES = WINDOWS * TAP_ROWS * TAP_COLUMNS * LANES;
  // The shape of o2h_array: a set for each depthwise channel or Winograd point.
  localparam int SETS = DEPTHWISE ? LANES : WINOGRAD ? 4 : 1;
  localparam int SET_OUTPUTS = DEPTHWISE ? 1 : OUTPUTS;
  localparam int OUTER = WINOGRAD ? TAP_ROWS : TAP_ROWS * TAP_COLUMNS;
  localparam int INNER = DEPTHWISE ? 1 : LANES;
  localparam int ACTIVATION_BITS = WINOGRAD ? IN_BITS + 1 : IN_BITS;
  localparam int ARRAY_BITS = WINOGRAD ? SUM_BITS + 1 : SUM_BITS;
  localparam int RESULT_BITS = (WINOGRAD ? 3 : PAIRED ? 2 : 1) * ARRAY_BITS;
  localparam int WEIGHTS_WIDTH = SETS * SET_OUTPUTS * OUTER * INNER * WEIGHT_BITS;
  localparam int ROW_BITS = DRAIN_ROWS > 1 ? $clog2(DRAIN_ROWS) : 1;

  wire enable = 1'b1;
  logic credit, spend, unused_ahead, window_valid, window_last, busy;
  logic [CODES*IN_BITS-1:0] codes;
  o2h_window #(
      `include "o2h_window_forward.svh"
      .BITS(IN_BITS), .LANES(LANES), .PIXELS(WINDOWS), .TAP_ROWS(TAP_ROWS),
      .TAP_COLUMNS(TAP_COLUMNS), .CREDIT_PER_TILE(PIXELS > 1 ? 1 : 0)
  ) u_window (
      .clk_i, .rst_i, .in_valid_i, .in_ready_o, .in_data_i, .credit_i(credit), .spend_o(spend),
      .ahead_o(unused_ahead),
      .valid_o(window_valid), .last_o(window_last), .codes_o(codes));
  assign busy = enable && window_valid;

  logic [WEIGHTS_WIDTH-1:0] weights;
  o2h_weights #(
      .WIDTH(WEIGHTS_WIDTH), .DEPTH(WEIGHT_WORDS), .FILE(WEIGHTS_FILE), .STYLE(WEIGHTS_STYLE),
      .LOADABLE(LOADABLE)
  ) u_weights (
      .clk_i, .rst_i, .enable_i(enable), .step_i(busy), .word_o(weights), .load_i, .loaded_o);

  logic done, drain_valid, sums_valid;
  logic [PIXELS*OUTPUTS*RESULT_BITS-1:0] results;
  logic [OUT_LANES*RESULT_BITS-1:0] drained;
  logic [OUT_LANES*SUM_BITS-1:0] sums;
  logic ends_fold, ends_tile, odd_pixel, in_order;
  logic [PLACE_BITS-1:0] place;
  logic [ROW_BITS-1:0] drain_row, sums_row;
  o2h_drain #(
      .WIDTH(OUT_LANES * RESULT_BITS), .PIXELS(PIXELS), .BEATS(OUTPUTS / OUT_LANES),
      .ROWS(DRAIN_ROWS), .FOLDS(DRAIN_FOLDS), .GROUPS(DRAIN_GROUPS), .TILES(TILES),
      .LAST_BEATS(DRAIN_LAST_BEATS), .LAST_PIXELS(DRAIN_LAST_PIXELS), .PLACE_BITS(PLACE_BITS)
  ) u_drain (
      .clk_i, .rst_i, .start_i(done), .beats_i(results), .valid_o(drain_valid),
      .beat_o(drained), .row_o(drain_row), .ends_fold_o(ends_fold), .ends_tile_o(ends_tile),
      .odd_pixel_o(odd_pixel), .place_o(place), .in_order_o(in_order));

  if (PAIRED) begin : g_paired
    o2h_pair_array #(
        .PIXELS(PIXELS), .OUTPUTS(OUTPUTS), .TERMS(OUTER * INNER), .IN_BITS(IN_BITS),
        .WEIGHT_BITS(WEIGHT_BITS), .FACTOR_BITS(MULTIPLY_A_BITS), .SUM_BITS(SUM_BITS),
        .A_PORT(MULTIPLY_A_PORT), .B_PORT(MULTIPLY_B_PORT)
    ) u_array (
        .clk_i, .rst_i, .enable_i(enable), .valid_i(window_valid), .last_i(window_last),
        .codes_i(codes), .weights_i(weights), .done_o(done), .sums_o(results));
    for (genvar l = 0; l < OUT_LANES; l++) begin : g_lane
      always_ff @(posedge clk_i)
        if (enable)
          sums[l*SUM_BITS+:SUM_BITS] <=
              drained[2*l*SUM_BITS+:SUM_BITS] - drained[(2*l+1)*SUM_BITS+:SUM_BITS];
    end
  end else begin : g_packed
    logic [CODES*ACTIVATION_BITS-1:0] activations;
    logic [WINDOWS*SETS*SET_OUTPUTS*ARRAY_BITS-1:0] array_sums;
    o2h_array #(
        .SETS(SETS), .PIXELS(WINDOWS), .OUTPUTS(SET_OUTPUTS), .OUTER(OUTER), .INNER(INNER),
        .ACTIVATION_BITS(ACTIVATION_BITS), .UNSIGNED(WINOGRAD ? 0 : 1), .WEIGHT_BITS(WEIGHT_BITS),
        .SUM_BITS(ARRAY_BITS), .PACK_PIXELS(PACK_PIXELS), .PACK_OUTPUTS(PACK_OUTPUTS),
        .PRODUCT_BITS(PRODUCT_BITS), .PACKED_LEVELS(PACKED_LEVELS), .A_BITS(MULTIPLY_A_BITS),
        .A_PORT(MULTIPLY_A_PORT), .B_PORT(MULTIPLY_B_PORT)
    ) u_array (
        .clk_i, .rst_i, .enable_i(enable), .valid_i(window_valid), .last_i(window_last),
        .activations_i(activations), .weights_i(weights), .done_o(done), .sums_o(array_sums));

    if (WINOGRAD) begin : g_winograd
      o2h_winograd_in #(.BITS(IN_BITS), .ROWS(WINDOWS * TAP_ROWS), .LANES(LANES)) u_in (
          .codes_i(codes), .points_o(activations));
      // Both pixels of a pair take the sums of points 1 and 2; the first also takes that of
      // point 0, and the second that of point 3.
      for (genvar p = 0; p < PIXELS; p++) begin : g_pixel
        for (genvar o = 0; o < OUTPUTS; o++) begin : g_output
          localparam int FIRST = p / 2 * 4 * OUTPUTS + o;
          assign results[(p*OUTPUTS+o)*RESULT_BITS+:RESULT_BITS] = {
            array_sums[(FIRST+p%2*3*OUTPUTS)*ARRAY_BITS+:ARRAY_BITS],
            array_sums[(FIRST+2*OUTPUTS)*ARRAY_BITS+:ARRAY_BITS],
            array_sums[(FIRST+OUTPUTS)*ARRAY_BITS+:ARRAY_BITS]
          };
        end
      end
      o2h_winograd_out #(.BITS(ARRAY_BITS), .LANES(OUT_LANES)) u_out (
          .clk_i, .enable_i(enable), .second_i(odd_pixel), .points_i(drained), .sums_o(sums));
    end else begin : g_direct
      assign activations = codes;
      assign results = array_sums;
      assign sums = drained;
    end
  end
  o2h_delay #(.WIDTH(1 + ROW_BITS), .STAGES(FINISH_STAGES)) u_to_rescale (
      .clk_i, .rst_i, .enable_i(enable), .data_i({drain_valid, drain_row}),
      .data_o({sums_valid, sums_row}));

  logic rescaled_valid;
  logic [OUT_LANES*OUT_BITS-1:0] rescaled;
  logic unused_tag;
  o2h_rescale #(
      .LANES(OUT_LANES), .SUM_BITS(SUM_BITS), .OUT_BITS(OUT_BITS), .ROWS(DRAIN_ROWS),
      `include "o2h_rescale_forward.svh"
      .RESCALE_STYLE(RESCALE_STYLE), .RESCALE_FILE(RESCALE_FILE)
  ) u_rescale (
      .clk_i, .rst_i, .tag_i(1'b0), .valid_i(sums_valid), .index_i(sums_row), .sums_i(sums),
      .valid_o(rescaled_valid), .tag_o(unused_tag), .codes_o(rescaled));

  logic is_last, is_in_order;
  logic [PLACE_BITS-1:0] result_place;
  wire unused = ^{odd_pixel, is_in_order, result_place};
  o2h_delay #(.WIDTH(PLACE_BITS + 2), .STAGES(RESCALE_LATENCY + FINISH_STAGES)) u_marks (
      .clk_i, .rst_i(1'b0), .enable_i(enable),
      .data_i({PIXELS == 1 ? ends_fold : ends_tile, in_order, place}),
      .data_o({is_last, is_in_order, result_place}));
  if (PIXELS == 1) begin : g_in_order
    o2h_result_queue #(
        .WIDTH(OUT_LANES * OUT_BITS), .CREDITS(QUEUE_CREDITS), .BEATS(OUTPUTS / OUT_LANES),
        .STYLE(QUEUE_STYLE)
    ) u_queue (
        .clk_i, .rst_i, .credit_o(credit), .spend_i(spend), .valid_i(rescaled_valid),
        .last_i(is_last), .data_i(rescaled), .out_valid_o, .out_ready_i, .out_data_o);
  end else begin : g_interleaved
    o2h_pixel_order #(
        .WIDTH(OUT_LANES * OUT_BITS), .CREDITS(QUEUE_CREDITS), .PLACE_BITS(PLACE_BITS),
        .STYLE(QUEUE_STYLE)
    ) u_order (
        .clk_i, .rst_i, .credit_o(credit), .spend_i(spend), .valid_i(rescaled_valid),
        .last_i(is_last), .in_order_i(is_in_order), .place_i(result_place), .data_i(rescaled),
        .out_valid_o, .out_ready_i, .out_data_o);
  end
endmodule
