// Hands on the results of one fold while the next is being computed: PIXELS pixels of BEATS beats
// each. The first comes two cycles after `start_i`, or three if there are more than 16 beats in
// all. Starts must be at least that many beats apart, and `beats_i` must hold from the cycle after
// one.
//
// A tile has GROUPS x FOLDS folds and a row has TILES tiles. The last fold of a group has only
// LAST_BEATS beats and the last tile only LAST_PIXELS pixels; the others are skipped.
module o2h_drain #(
    parameter int WIDTH = 8,
    parameter int PIXELS = 1,
    parameter int BEATS = 1,
    parameter int ROWS = 1,  // GROUPS * FOLDS * BEATS
    parameter int FOLDS = 1,
    parameter int GROUPS = 1,
    parameter int TILES = 1,
    parameter int LAST_BEATS = 1,
    parameter int LAST_PIXELS = 1,
    parameter int PLACE_BITS = 1,
    // Derived from the above; do not set.
    parameter int ROW_BITS = ROWS > 1 ? $clog2(ROWS) : 1
) (
    input  logic                          clk_i,
    input  logic                          rst_i,
    input  logic                          start_i,
    input  logic [PIXELS*BEATS*WIDTH-1:0] beats_i,
    output logic                          valid_o,
    output logic [             WIDTH-1:0] beat_o,
    output logic [          ROW_BITS-1:0] row_o,        // counts a pixel's beats across its folds
    output logic                          ends_fold_o,
    output logic                          ends_tile_o,
    output logic                          odd_pixel_o,
    // For o2h_pixel_order: the beat's number in pixel order, and whether all before it have come.
    output logic [        PLACE_BITS-1:0] place_o,
    output logic                          in_order_o
);
  localparam int COUNTED_TILES = LAST_PIXELS < PIXELS ? TILES : 1;  // only if the last is short
  localparam int ENTRIES = PIXELS * BEATS;
  localparam int MISSING_BEATS = BEATS - LAST_BEATS;
  localparam int PIXEL_PLACES = ROWS - GROUPS * MISSING_BEATS;

  logic busy_q, last_entry, last_beat, last_pixel, last_fold, last_group, last_tile;
  logic [(ENTRIES > 1 ? $clog2(ENTRIES) : 1)-1:0] entry;
  logic [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] beat;
  logic [(PIXELS > 1 ? $clog2(PIXELS) : 1)-1:0] pixel;
  logic [(FOLDS > 1 ? $clog2(FOLDS) : 1)-1:0] unused_fold;
  logic [(GROUPS > 1 ? $clog2(GROUPS) : 1)-1:0] unused_group;
  logic [(COUNTED_TILES > 1 ? $clog2(COUNTED_TILES) : 1)-1:0] unused_tile;
  wire fold_ends = busy_q && last_entry;
  wire final_fold = last_fold && last_group;

  always_ff @(posedge clk_i) busy_q <= !rst_i && (start_i || (busy_q && !last_entry));

  o2h_counter #(.COUNT(ENTRIES)) u_entry (
      .clk_i, .rst_i, .step_i(busy_q), .value_o(entry), .last_o(last_entry));
  o2h_counter #(.COUNT(BEATS)) u_beat (
      .clk_i, .rst_i, .step_i(busy_q), .value_o(beat), .last_o(last_beat));
  o2h_counter #(.COUNT(PIXELS)) u_pixel (
      .clk_i, .rst_i, .step_i(busy_q && last_beat), .value_o(pixel), .last_o(last_pixel));
  o2h_counter #(.COUNT(FOLDS)) u_fold (
      .clk_i, .rst_i, .step_i(fold_ends), .value_o(unused_fold), .last_o(last_fold));
  o2h_counter #(.COUNT(GROUPS)) u_group (
      .clk_i, .rst_i, .step_i(fold_ends && last_fold), .value_o(unused_group),
      .last_o(last_group));
  o2h_counter #(.COUNT(COUNTED_TILES)) u_tile (
      .clk_i, .rst_i, .step_i(fold_ends && final_fold), .value_o(unused_tile), .last_o(last_tile));

  wire short_fold = MISSING_BEATS > 0 && last_fold;
  wire short_tile = LAST_PIXELS < PIXELS && last_tile;
  wire ends_pixel = short_fold ? 32'(beat) == LAST_BEATS - 1 : last_beat;
  wire ends_fold = ends_pixel && (short_tile ? 32'(pixel) == LAST_PIXELS - 1 : last_pixel);

  // Whether the beat, and the pixel, lie past the last one that is handed on.
  logic past_beats_q, past_pixels_q;
  always_ff @(posedge clk_i)
    if (rst_i) begin
      past_beats_q  <= 1'b0;
      past_pixels_q <= 1'b0;
    end else if (busy_q) begin
      past_beats_q  <= MISSING_BEATS > 0 && !last_beat && (past_beats_q || ends_pixel);
      past_pixels_q <= LAST_PIXELS < PIXELS && !last_entry && (past_pixels_q || ends_fold);
    end

  // Each pixel of a fold goes through the same rows. Places also move through skipped beats.
  localparam int TO_NEXT_FOLD = 1 - (PIXELS - 1) * PIXEL_PLACES;
  logic [ROW_BITS-1:0] row_q;
  logic [PLACE_BITS-1:0] place_q, move;
  assign move = !last_beat ? PLACE_BITS'(1) :
                !last_entry ? PLACE_BITS'(PIXEL_PLACES - BEATS + 1) :
                !last_fold ? PLACE_BITS'(TO_NEXT_FOLD) :
                !last_group ? PLACE_BITS'(TO_NEXT_FOLD - MISSING_BEATS) :
                !short_tile ? PLACE_BITS'(1 - MISSING_BEATS) :
                PLACE_BITS'(1 - MISSING_BEATS - (PIXELS - LAST_PIXELS) * PIXEL_PLACES);
  always_ff @(posedge clk_i) begin
    if (rst_i || (fold_ends && final_fold)) row_q <= '0;
    else if (busy_q)
      row_q <= row_q + (last_beat && !last_entry ? ROW_BITS'(1 - BEATS) : ROW_BITS'(1));
    if (rst_i) place_q <= '0;
    else if (busy_q) place_q <= place_q + move;
  end

  localparam int STAGES = ENTRIES > 16 ? 2 : 1;
  o2h_staged_select #(.WIDTH(WIDTH), .COUNT(ENTRIES), .STAGES(STAGES)) u_select (
      .clk_i, .items_i(beats_i), .index_i(entry), .item_o(beat_o));
  o2h_delay #(.STAGES(STAGES)) u_valid (
      .clk_i, .rst_i, .data_i(busy_q && !past_beats_q && !past_pixels_q), .data_o(valid_o));
  o2h_delay #(.WIDTH(ROW_BITS + PLACE_BITS + 4), .STAGES(STAGES)) u_marks (
      .clk_i, .rst_i(1'b0),
      .data_i({row_q, place_q, ends_fold, ends_fold && final_fold, pixel[0],
               final_fold || pixel == 0}),
      .data_o({row_o, place_o, ends_fold_o, ends_tile_o, odd_pixel_o, in_order_o}));
endmodule
