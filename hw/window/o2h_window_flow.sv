// Flow control of a line buffer: whether the input of the next tile has been stored, and whether
// there is room for more. Each is the sign of one count of pixels.
//
// The stock is what has been stored, less what the next tile awaits: all up to the pixel at the
// bottom right of its windows. That pixel may lie in the padding, so this count sees an image that
// is padded to WIDE columns and HIGH rows. It gains the extra columns when a row ends, and the
// extra rows when the frame ends. If only the last row of tiles reads the last row of the image,
// the extra rows come before that row, so that those tiles can start while it arrives.
//
// The room is CAPACITY, less what has been stored, plus the way that the top left corner of the
// tile being read has moved. The corner starts in the padding, so the ring must be larger than
// CAPACITY by the pixels from there to the first real one.
module o2h_window_flow #(
    parameter int HEIGHT = 1,
    parameter int WIDTH = 1,
    parameter int WORDS = 1,  // beats of a pixel
    parameter int BEAT_PIXELS = 1,
    parameter int HAS_GAP = 0,  // `ends_row_o` is needed
    parameter int FIRST_ROW = 0,  // the pixel that the first tile awaits
    parameter int FIRST_COLUMN = 0,
    parameter int TILES = 1,  // of a row
    parameter int TILE_STRIDE = 1,
    parameter int ROWS = 1,  // of tiles
    parameter int ROW_STRIDE = 1,
    parameter int TILES_TAKE_ONE_CYCLE = 0,
    parameter int CAPACITY = 1,
    parameter int STOCK_BITS = 4,
    parameter int ROOM_BITS = 4
) (
    input  logic       clk_i,
    input  logic       rst_i,
    input  logic       in_valid_i,
    output logic       in_ready_o,
    output logic       ends_pixel_o,  // the next beat of the input does
    output logic       ends_row_o,    // the pixel of the next beat does
    output logic       stored_o,
    input  logic [1:0] started_i,     // a tile starts; see `tile_o` of o2h_window_walk
    input  logic [1:0] read_i         // in the same code, the last word of a tile is being read
);
  localparam int ROW_BEATS = (WIDTH + BEAT_PIXELS - 1) / BEAT_PIXELS;
  localparam int EARLIER_PIXELS = (ROW_BEATS - 1) * BEAT_PIXELS;  // than the last beat of a row
  localparam int ROW_END = FIRST_COLUMN + (TILES - 1) * TILE_STRIDE + 1;
  localparam int WIDE = ROW_END > WIDTH ? ROW_END : WIDTH;
  localparam int LAST_ROW = FIRST_ROW + (ROWS - 1) * ROW_STRIDE;
  localparam int HIGH = LAST_ROW >= HEIGHT ? LAST_ROW + 1 : HEIGHT;
  localparam bit COUNTS_ROWS = HIGH > HEIGHT;
  localparam bit PADS_EARLY = COUNTS_ROWS && (ROWS == 1 || LAST_ROW - ROW_STRIDE < HEIGHT - 1);
  localparam int HEAD_START = PADS_EARLY && HEIGHT == 1 ? (HIGH - 1) * WIDE : 0;
  localparam bit COUNTS_COLUMNS = COUNTS_ROWS || HAS_GAP != 0 || WIDE != ROW_BEATS * BEAT_PIXELS ||
                                  WIDE != WIDTH;

  // The pixels from a tile to the next: none, within a row, to the next row, to the next frame.
  function automatic logic [4*32-1:0] tile_moves(input int width, input int frame);
    int along;
    along = (TILES - 1) * TILE_STRIDE;
    tile_moves = {32'(frame - (ROWS - 1) * ROW_STRIDE * width - along),
                  32'(ROW_STRIDE * width - along), 32'(TILE_STRIDE), 32'd0};
  endfunction

  // The same for a beat of the input; the last is for the row that brings the extra rows.
  function automatic logic [4*32-1:0] beat_moves(input int width, input int frame);
    beat_moves = {32'(frame - (HEIGHT - 1) * width - EARLIER_PIXELS), 32'(width - EARLIER_PIXELS),
                  32'(BEAT_PIXELS), 32'd0};
  endfunction

  logic last_column, padded_row, has_room;
  logic [1:0] arrived_q, claimed, started, freed_q;
  wire accept = in_valid_i && in_ready_o;
  wire completes = accept && ends_pixel_o;
  wire adds_rows = COUNTS_ROWS && ends_row_o && padded_row;
  assign ends_row_o = COUNTS_COLUMNS && last_column;

  o2h_lap_counter #(.COUNT(WORDS)) u_word (.clk_i, .rst_i, .step_i(accept), .last_o(ends_pixel_o));
  o2h_lap_counter #(.COUNT(ROW_BEATS)) u_column (
      .clk_i, .rst_i, .step_i(completes), .last_o(last_column));
  o2h_lap_counter #(.COUNT(HEIGHT), .DONE(PADS_EARLY && HEIGHT > 1 ? 1 : 0)) u_row (
      .clk_i, .rst_i, .step_i(completes && ends_row_o), .last_o(padded_row));

  always_ff @(posedge clk_i) begin
    arrived_q <= rst_i || !completes ? 2'd0 : adds_rows ? 2'd3 : ends_row_o ? 2'd2 : 2'd1;
    freed_q   <= rst_i ? 2'd0 : read_i;
  end

  generate
  // The room falls two cycles after a beat. If that is a whole beat of pixels, one more may come
  // meanwhile, and the ring has a place for it. Longer pixels claim their room with the first word.
  if (WORDS == 1) begin : g_whole_pixels
    assign claimed = arrived_q;
    assign in_ready_o = has_room;
  end else begin : g_words
    logic within_pixel_q, claimed_q;
    always_ff @(posedge clk_i) begin
      if (rst_i) within_pixel_q <= 1'b0;
      else if (accept) within_pixel_q <= !ends_pixel_o;
      claimed_q <= !rst_i && accept && !within_pixel_q;
    end
    assign claimed = {1'b0, claimed_q};
    assign in_ready_o = has_room || within_pixel_q;
  end

  if (TILES_TAKE_ONE_CYCLE != 0) begin : g_at_once
    assign started = started_i;
  end else begin : g_a_cycle_later
    always_ff @(posedge clk_i) started <= rst_i ? 2'd0 : started_i;
  end
  endgenerate

  o2h_tally #(
      .BITS(STOCK_BITS), .START(HEAD_START - (FIRST_ROW * WIDE + FIRST_COLUMN + 1)),
      .GAINS(beat_moves(WIDE, HIGH * WIDE)), .LOSSES(tile_moves(WIDE, HIGH * WIDE))
  ) u_stock (.clk_i, .rst_i, .gain_i(arrived_q), .loss_i(started), .enough_o(stored_o));
  o2h_tally #(
      .BITS(ROOM_BITS), .START(CAPACITY - 1), .GAINS(tile_moves(WIDTH, HEIGHT * WIDTH)),
      .LOSSES(beat_moves(WIDTH, HEIGHT * WIDTH))
  ) u_room (.clk_i, .rst_i, .gain_i(freed_q), .loss_i(claimed), .enough_o(has_room));
endmodule
