// Convolution and dense layers. This module only joins the parts, each of which states its
// contract:
//   window -> form and its array, with the weights -> drain -> rescale -> queue
// The window reads a fold, or a tile of several pixels, only when the queue has room for its
// results. Nothing behind the window ever stops.
//
// FORM is "direct" or "depthwise" (o2h_form_direct), "winograd", "winograd_2d" or "paired". The
// array multiplies codes that are centred on zero; the rescale's constants make up for that.
module o2h_conv #(
    parameter logic [8*16-1:0] FORM = "direct",
    `include "o2h_form_declare.svh"
    parameter int EDGE_PRODUCT_BITS = 16,  // see the Winograd forms
    parameter int CORNER_PRODUCT_BITS = 16,
    `include "o2h_dot_declare.svh"
    `include "o2h_window_declare.svh"
    // See o2h_weights.
    parameter int WEIGHT_WORDS = 1,
    parameter int WEIGHT_MEMORY_TERMS = 8,  // of a word, in each memory
    parameter WEIGHTS_FILE = "",
    parameter logic [8*16-1:0] WEIGHTS_STYLE = "logic",
    parameter int LOADABLE = 0,
    // A beat of the result has OUT_LANES channels of one pixel, or else OUT_PIXELS whole pixels.
    parameter int OUT_BITS = 8,
    parameter int OUT_LANES = 1,
    parameter int OUT_PIXELS = 1,
    // See o2h_drain, which takes such a beat of several pixels for one.
    parameter int DRAIN_FOLDS = 1,
    parameter int DRAIN_GROUPS = 1,
    parameter int DRAIN_ROWS = 2,
    parameter int DRAIN_LAST_BEATS = 1,
    parameter int DRAIN_LAST_PIXELS = 1,
    `include "o2h_rescale_declare.svh"
    parameter logic [8*16-1:0] RESCALE_STYLE = "logic",
    parameter RESCALE_FILE = "",
    // With "winograd_2d"; see o2h_row_pairs.
    parameter int OUT_ROWS = 2,
    parameter int ROW_BEATS = 1,
    parameter int UPPER_DEPTH = 2,
    parameter logic [8*16-1:0] UPPER_STYLE = "logic",
    parameter int LOWER_DEPTH = 2,
    parameter logic [8*16-1:0] LOWER_STYLE = "logic",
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
  localparam bit PAIRED = FORM == "paired";
  localparam int WINOGRAD_AXES = FORM == "winograd_2d" ? 2 : FORM == "winograd" ? 1 : 0;
  localparam int TILE_ROWS = WINOGRAD_AXES == 2 ? 2 : 1;  // which go side by side up to the queue
  localparam int WINDOWS = WINOGRAD_AXES > 0 ? PIXELS / 2 : PIXELS;
  localparam int WINDOW_CODES = TAP_ROWS * TAP_COLUMNS * LANES;
  // Cycles from the codes to their weights, and from the drain to the rescale.
  localparam int WEIGHT_STAGES = WINOGRAD_AXES > 0 ? WINOGRAD_AXES : PACK_PIXELS - 1;
  localparam int FINISH_STAGES = PAIRED ? 1 : 2 * WINOGRAD_AXES;
  localparam int RESULT_SUMS = WINOGRAD_AXES == 2 ? 12 : WINOGRAD_AXES == 1 ? 3 : PAIRED ? 2 : 1;
  localparam int RESULT_BITS = RESULT_SUMS * (SUM_BITS + WINOGRAD_AXES);
  localparam int TERM_BITS = (1 << (2 * WINOGRAD_AXES)) * OUTPUTS * WEIGHT_BITS;
  localparam int WEIGHTS_WIDTH = WINDOW_CODES * (DEPTHWISE ? 1 : OUTPUTS) * WEIGHT_BITS;
  localparam int WEIGHT_ADDRESS_BITS = WEIGHT_WORDS > 1 ? $clog2(WEIGHT_WORDS) : 1;
  localparam int DRAINED_OUTPUTS = OUT_PIXELS > 1 ? OUT_LANES / OUT_PIXELS : OUTPUTS;
  localparam int BEATS = OUT_PIXELS > 1 ? 1 : OUTPUTS / OUT_LANES;
  localparam int ROW_BITS = DRAIN_ROWS > 1 ? $clog2(DRAIN_ROWS) : 1;

  logic credit, spend, ahead, busy, last;
  logic [WINDOWS*WINDOW_CODES*IN_BITS-1:0] codes;
  o2h_window #(
      `include "o2h_window_forward.svh"
      .BITS(IN_BITS), .LANES(LANES), .PIXELS(WINDOWS), .TAP_ROWS(TAP_ROWS),
      .TAP_COLUMNS(TAP_COLUMNS), .CREDIT_PER_TILE(PIXELS > 1 ? 1 : 0)
  ) u_window (
      .clk_i, .rst_i, .in_valid_i, .in_ready_o, .in_data_i, .credit_i(credit), .spend_o(spend),
      .ahead_o(ahead), .valid_o(busy), .last_o(last), .codes_o(codes));

  logic next_weights;
  logic [WEIGHTS_WIDTH-1:0] weights;
  o2h_delay #(.STAGES(WEIGHT_STAGES)) u_next_weights (
      .clk_i, .rst_i, .data_i(ahead), .data_o(next_weights));
  o2h_weights #(
      .WIDTH(WEIGHTS_WIDTH), .DEPTH(WEIGHT_WORDS), .RANK_BITS(RANK_TERMS * TERM_BITS),
      .MEMORY_BITS(WEIGHT_MEMORY_TERMS * TERM_BITS), .FILE(WEIGHTS_FILE), .STYLE(WEIGHTS_STYLE),
      .LOADABLE(LOADABLE)
  ) u_weights (
      .clk_i, .rst_i, .step_i(next_weights), .address_i(WEIGHT_ADDRESS_BITS'(0)), .word_o(weights),
      .load_i, .loaded_o);

  logic done, odd_pixel;
  logic [PIXELS*OUTPUTS*RESULT_BITS-1:0] results;
  logic [OUT_LANES*RESULT_BITS-1:0] drained;
  logic [TILE_ROWS*OUT_LANES*SUM_BITS-1:0] sums;
  logic [OUT_LANES-1:0] second;  // the lane has the second pixel of a Winograd window
  genvar l;
  generate
  for (l = 0; l < OUT_LANES; l = l + 1) begin : g_lane
    assign second[l] = OUT_PIXELS > 1 ? l / DRAINED_OUTPUTS % 2 == 1 : odd_pixel;
  end

  if (WINOGRAD_AXES == 2) begin : g_winograd_2d
    o2h_form_winograd_2d #(
        `include "o2h_form_forward.svh"
        `include "o2h_dot_forward.svh"
        .EDGE_PRODUCT_BITS(EDGE_PRODUCT_BITS), .CORNER_PRODUCT_BITS(CORNER_PRODUCT_BITS),
        .OUT_LANES(OUT_LANES)
    ) u_form (
        .clk_i, .rst_i, .valid_i(busy), .last_i(last), .codes_i(codes), .weights_i(weights),
        .done_o(done), .results_o(results), .drained_i(drained), .second_i(second), .sums_o(sums));
  end else if (WINOGRAD_AXES == 1) begin : g_winograd
    o2h_form_winograd #(
        `include "o2h_form_forward.svh"
        `include "o2h_dot_forward.svh"
        .EDGE_PRODUCT_BITS(EDGE_PRODUCT_BITS), .OUT_LANES(OUT_LANES)
    ) u_form (
        .clk_i, .rst_i, .valid_i(busy), .last_i(last), .codes_i(codes), .weights_i(weights),
        .done_o(done), .results_o(results), .drained_i(drained), .second_i(second), .sums_o(sums));
  end else if (PAIRED) begin : g_paired
    o2h_form_paired #(
        `include "o2h_form_forward.svh"
        `include "o2h_dot_forward.svh"
        .OUT_LANES(OUT_LANES)
    ) u_form (
        .clk_i, .rst_i, .valid_i(busy), .last_i(last), .codes_i(codes), .weights_i(weights),
        .done_o(done), .results_o(results), .drained_i(drained), .sums_o(sums));
  end else begin : g_direct
    o2h_form_direct #(
        `include "o2h_form_forward.svh"
        `include "o2h_dot_forward.svh"
        .DEPTHWISE(DEPTHWISE ? 1 : 0)
    ) u_form (
        .clk_i, .rst_i, .valid_i(busy), .last_i(last), .codes_i(codes), .weights_i(weights),
        .done_o(done), .results_o(results));
    assign sums = drained;
  end
  endgenerate

  // Whole pixels leave without the idle output that may fill up the last pack.
  logic [PIXELS*DRAINED_OUTPUTS*RESULT_BITS-1:0] kept;
  genvar p;
  generate
  if (DRAINED_OUTPUTS == OUTPUTS) begin : g_all
    assign kept = results;
  end else begin : g_trimmed
    localparam int BITS = DRAINED_OUTPUTS * RESULT_BITS;
    wire unused_results = ^results;
    for (p = 0; p < PIXELS; p = p + 1) begin : g_pixel
      assign kept[p*BITS+:BITS] = results[p*OUTPUTS*RESULT_BITS+:BITS];
    end
  end
  endgenerate

  logic drain_valid, sums_valid, ends_fold, ends_tile, in_order;
  logic [ROW_BITS-1:0] drain_row, sums_row;
  logic [PLACE_BITS-1:0] place;
  o2h_drain #(
      .WIDTH(OUT_LANES * RESULT_BITS), .PIXELS(PIXELS / OUT_PIXELS), .BEATS(BEATS),
      .ROWS(DRAIN_ROWS), .FOLDS(DRAIN_FOLDS), .GROUPS(DRAIN_GROUPS), .TILES(TILES),
      .LAST_BEATS(DRAIN_LAST_BEATS), .LAST_PIXELS(DRAIN_LAST_PIXELS), .PLACE_BITS(PLACE_BITS)
  ) u_drain (
      .clk_i, .rst_i, .start_i(done), .beats_i(kept), .valid_o(drain_valid), .beat_o(drained),
      .row_o(drain_row), .ends_fold_o(ends_fold), .ends_tile_o(ends_tile), .odd_pixel_o(odd_pixel),
      .place_o(place), .in_order_o(in_order));

  // What the queue must know of a beat travels with it.
  logic [PLACE_BITS+1:0] tag;
  o2h_delay #(.STAGES(FINISH_STAGES)) u_sums_valid (
      .clk_i, .rst_i, .data_i(drain_valid), .data_o(sums_valid));
  o2h_delay #(.WIDTH(ROW_BITS + PLACE_BITS + 2), .STAGES(FINISH_STAGES)) u_marks (
      .clk_i, .rst_i(1'b0),
      .data_i({drain_row, PIXELS == 1 ? ends_fold : ends_tile, in_order, place}),
      .data_o({sums_row, tag}));

  logic rescaled_valid, is_last, is_in_order;
  logic [PLACE_BITS-1:0] result_place;
  logic [TILE_ROWS*OUT_LANES*OUT_BITS-1:0] rescaled;
  o2h_rescale #(
      .LANES(TILE_ROWS * OUT_LANES), .SUM_BITS(SUM_BITS), .OUT_BITS(OUT_BITS), .ROWS(DRAIN_ROWS),
      `include "o2h_rescale_forward.svh"
      .RESCALE_STYLE(RESCALE_STYLE), .RESCALE_FILE(RESCALE_FILE), .TAG_BITS(PLACE_BITS + 2)
  ) u_rescale (
      .clk_i, .rst_i, .valid_i(sums_valid), .tag_i(tag), .index_i(sums_row), .sums_i(sums),
      .valid_o(rescaled_valid), .tag_o({is_last, is_in_order, result_place}), .codes_o(rescaled));

  wire unused = ^{second, is_in_order, result_place, EDGE_PRODUCT_BITS, CORNER_PRODUCT_BITS};
  logic queued_valid, queued_ready;
  logic [TILE_ROWS*OUT_LANES*OUT_BITS-1:0] queued;
  generate
  if (PIXELS == 1) begin : g_in_order
    o2h_result_queue #(
        .WIDTH(OUT_LANES * OUT_BITS), .CREDITS(QUEUE_CREDITS), .BEATS(BEATS), .STYLE(QUEUE_STYLE)
    ) u_queue (
        .clk_i, .rst_i, .credit_o(credit), .spend_i(spend), .valid_i(rescaled_valid),
        .last_i(is_last), .data_i(rescaled), .out_valid_o(queued_valid), .out_ready_i(queued_ready),
        .out_data_o(queued));
  end else begin : g_interleaved
    o2h_pixel_order #(
        .WIDTH(TILE_ROWS * OUT_LANES * OUT_BITS), .CREDITS(QUEUE_CREDITS), .PLACE_BITS(PLACE_BITS),
        .STYLE(QUEUE_STYLE)
    ) u_order (
        .clk_i, .rst_i, .credit_o(credit), .spend_i(spend), .valid_i(rescaled_valid),
        .last_i(is_last), .in_order_i(is_in_order), .place_i(result_place), .data_i(rescaled),
        .out_valid_o(queued_valid), .out_ready_i(queued_ready), .out_data_o(queued));
  end

  if (TILE_ROWS == 1) begin : g_one_row
    wire unused_rows = ^{OUT_ROWS, ROW_BEATS, UPPER_DEPTH, UPPER_STYLE, LOWER_DEPTH, LOWER_STYLE};
    assign out_valid_o  = queued_valid;
    assign queued_ready = out_ready_i;
    assign out_data_o   = queued;
  end else begin : g_two_rows
    o2h_row_pairs #(
        .WIDTH(OUT_LANES * OUT_BITS), .ROW_BEATS(ROW_BEATS), .ROWS(OUT_ROWS),
        .UPPER_DEPTH(UPPER_DEPTH), .UPPER_STYLE(UPPER_STYLE), .LOWER_DEPTH(LOWER_DEPTH),
        .LOWER_STYLE(LOWER_STYLE)
    ) u_rows (
        .clk_i, .rst_i, .in_valid_i(queued_valid), .in_ready_o(queued_ready), .in_data_i(queued),
        .out_valid_o, .out_ready_i, .out_data_o);
  end
  endgenerate
endmodule
