// Line buffer and sliding window. It stores a stream of LANES codes per beat, or of BEAT_PIXELS
// whole pixels, and for each tile of PIXELS neighbouring outputs reads back their windows, in the
// order of o2h_window_walk. A beat holds TAP_ROWS x TAP_COLUMNS taps of each pixel:
//   codes_o[pixel][tap row][tap column][lane], with padding filled in.
//
// Beats come in runs, which never pause. A run is one reading of a window, or with CREDIT_PER_TILE
// a whole tile. It starts only while `credit_i` is high, and `spend_o` is high in that cycle. Runs
// follow each other without a gap, across rows and frames too, as long as the input is ahead.
module o2h_window #(
    parameter int BITS = 8,
    parameter int LANES = 1,
    parameter int PIXELS = 1,
    parameter int TAP_ROWS = 1,
    parameter int TAP_COLUMNS = 1,
    parameter int CREDIT_PER_TILE = 0,
    `include "o2h_window_declare.svh"
    // Derived from the above; do not set.
    parameter int WORD_BITS = LANES * BITS,
    parameter int READS = PIXELS * TAP_ROWS * TAP_COLUMNS
) (
    input  logic                             clk_i,
    input  logic                             rst_i,
    input  logic                             in_valid_i,
    output logic                             in_ready_o,
    input  logic [BEAT_PIXELS*WORD_BITS-1:0] in_data_i,
    input  logic                             credit_i,
    output logic                             spend_o,
    output logic                             ahead_o,     // two cycles before `valid_o`
    output logic                             valid_o,
    output logic                             last_o,      // beat of a window
    output logic [      READS*WORD_BITS-1:0] codes_o
);
  localparam int WORDS = GROUPS * CHUNKS;  // per pixel
  localparam int TILE_STRIDE = PIXELS * COLUMN_STRIDE;
  localparam int ROW_PASS = TAP_ROWS * ROW_DILATION;
  localparam int COLUMN_PASS = TAP_COLUMNS * COLUMN_DILATION;
  // From the start of the padding: where the last pass of the last tile begins.
  localparam int LAST_Y = (OUT_HEIGHT - 1) * ROW_STRIDE + (ROW_PASSES - 1) * ROW_PASS;
  localparam int LAST_X = (TILES - 1) * TILE_STRIDE + (COLUMN_PASSES - 1) * COLUMN_PASS;
  // In the image: the last row and column that the first tile reads.
  localparam int FIRST_ROW = ROW_PASSES * ROW_PASS - ROW_DILATION - PAD_TOP;
  localparam int FIRST_COLUMN =
      COLUMN_PASSES * COLUMN_PASS - COLUMN_DILATION + TILE_STRIDE - COLUMN_STRIDE - PAD_LEFT;
  localparam bit PADS = PAD_TOP > 0 || FIRST_ROW + (OUT_HEIGHT - 1) * ROW_STRIDE >= IN_HEIGHT ||
                        PAD_LEFT > 0 || FIRST_COLUMN + (TILES - 1) * TILE_STRIDE >= IN_WIDTH;
  // If the tiles divide a single row evenly, all are alike, and need not be counted.
  localparam bit IS_UNIFORM = !PADS && IN_HEIGHT == 1 && TILES * TILE_STRIDE == IN_WIDTH &&
                              RING_PITCH == IN_WIDTH;

  // Tables below have 32 bits for each level of o2h_window_walk, the innermost lowest.
  function automatic logic [7*32-1:0] counts(input int tiles);
    counts = {32'(OUT_HEIGHT), tiles, 32'(GROUPS), 32'(FOLDS), 32'(ROW_PASSES), 32'(COLUMN_PASSES),
              32'(CHUNKS)};
  endfunction
  localparam logic [7*32-1:0] COUNTS = counts(TILES);
  localparam logic [2:0] LEVEL_FOLD = 3'd3;  // the first that lies outside a window

  // How far a coordinate moves when each level advances and those inside it start over, given its
  // stride along each level.
  function automatic logic [8*32-1:0] jumps(input int chunk, input int column, input int row,
                                            input int group, input int tile, input int line,
                                            input int frame);
    logic [8*32-1:0] strides;
    int inner;
    strides = {frame, line, tile, group, 32'd0, row, column, chunk};
    inner   = 0;
    for (int l = 0; l < 8; l++) begin
      jumps[32*l+:32] = strides[32*l+:32] - inner;
      if (l < 7) inner = inner + (COUNTS[32*l+:32] - 1) * strides[32*l+:32];
    end
  endfunction
  localparam logic [8*32-1:0] WORD_JUMPS = jumps(1, 0, 0, CHUNKS, 0, 0, 0);

  // Where each read lies from the corner of a pass, weighing rows and columns as given.
  function automatic logic [READS*32-1:0] read_offsets(input int row, input int column,
                                                       input int base);
    for (int r = 0; r < READS; r++)
      read_offsets[32*r+:32] = base + row * (r / TAP_COLUMNS % TAP_ROWS * ROW_DILATION) + column *
          (r / (TAP_ROWS * TAP_COLUMNS) * COLUMN_STRIDE + r % TAP_COLUMNS * COLUMN_DILATION);
  endfunction

  // The stages of a beat, counted from the walk. A block RAM's words go into a register before any
  // multiplexer. Other memories end in such a register anyway, so their reading starts a cycle
  // late.
  localparam bit IN_BLOCKS = RING_STYLE != "logic" && RING_STYLE != "lut_ram";
  localparam int ADDRESS_STAGES = RING_TURNS > 1 ? 2 : RING_BANKS > 1 ? 1 : 0;
  localparam int TURN_STAGES = RING_TURNS > 6 ? 2 : RING_TURNS > 1 || RING_IS_DEEP != 0 ? 1 : 0;
  localparam int POINTER_STAGE = !IN_BLOCKS && (TURN_STAGES > 0 || !PADS) ? 1 : 0;
  localparam int READ_STAGE = POINTER_STAGE + ADDRESS_STAGES;
  localparam int PAD_STAGE = ADDRESS_STAGES + TURN_STAGES;
  localparam int OUTPUT_STAGE = PAD_STAGE + 2 + PAD_PER_CHANNEL;

  logic stored, ends_pixel, ends_row;
  logic [1:0] started;
  logic [OUTPUT_STAGE:0] valid;
  logic [3*OUTPUT_STAGE-1:0] levels;
  o2h_window_walk #(
      .COUNTS(counts(IS_UNIFORM ? 1 : TILES)), .RUN_LEVELS(CREDIT_PER_TILE != 0 ? 5 : 3)
  ) u_walk (
      .clk_i, .rst_i, .credit_i, .stored_i(stored), .start_o(spend_o), .tile_o(started),
      .valid_o(valid[0]), .level_o(levels[2:0]));

  // The reset of the levels only keeps them out of shift-register LUTs, which are slow to read.
  logic [OUTPUT_STAGE:1] valid_q;
  logic [3*OUTPUT_STAGE-1:3] levels_q;
  assign valid[OUTPUT_STAGE:1] = valid_q;
  assign levels[3*OUTPUT_STAGE-1:3] = levels_q;
  assign ahead_o = valid[OUTPUT_STAGE-2];
  assign valid_o = valid[OUTPUT_STAGE];
  always_ff @(posedge clk_i) begin
    valid_q  <= rst_i ? '0 : valid[OUTPUT_STAGE-1:0];
    levels_q <= rst_i ? '0 : levels[3*OUTPUT_STAGE-4:0];
    last_o   <= levels[3*OUTPUT_STAGE-1-:3] >= LEVEL_FOLD;
  end

  // The lower bits of levels 4 to 7 are the code for the end of a tile.
  wire [2:0] read_level = levels[3*READ_STAGE+:3];
  wire [1:0] tile_read = valid[READ_STAGE] && read_level[2] ? read_level[1:0] : 2'd0;
  localparam int ROW_BEATS = (IN_WIDTH + BEAT_PIXELS - 1) / BEAT_PIXELS;
  localparam int GAP = RING_PITCH / BEAT_PIXELS - ROW_BEATS;
  o2h_window_flow #(
      .HEIGHT(IN_HEIGHT), .WIDTH(IN_WIDTH), .WORDS(WORDS), .BEAT_PIXELS(BEAT_PIXELS),
      .HAS_GAP(GAP > 0 ? 1 : 0), .FIRST_ROW(FIRST_ROW), .FIRST_COLUMN(FIRST_COLUMN), .TILES(TILES),
      .TILE_STRIDE(TILE_STRIDE), .ROWS(OUT_HEIGHT), .ROW_STRIDE(ROW_STRIDE),
      .TILES_TAKE_ONE_CYCLE(WORDS * COLUMN_PASSES * ROW_PASSES * FOLDS == 1 ? 1 : 0),
      .CAPACITY(RING_CAPACITY), .STOCK_BITS(STOCK_BITS), .ROOM_BITS(ROOM_BITS)
  ) u_flow (
      .clk_i, .rst_i, .in_valid_i, .in_ready_o, .ends_pixel_o(ends_pixel), .ends_row_o(ends_row),
      .stored_o(stored), .started_i(started), .read_i(tile_read));

  // The image starts so far into the ring that beats fill whole sets of banks, and that the first
  // window's corner lies at most a beat past the start of bank 0.
  localparam int PAD_PIXELS = PAD_TOP * RING_PITCH + PAD_LEFT;
  localparam int FIRST_BEAT = (PAD_PIXELS + BEAT_PIXELS - 1) / BEAT_PIXELS;
  localparam int WRITE_TURNS = RING_BANKS / BEAT_PIXELS;
  localparam int STEP = RING_BANKS / RING_TURNS;  // divides every move of the corner
  localparam int ADDRESS_BITS = RING_DEPTH > 1 ? $clog2(RING_DEPTH) : 1;

  logic [WRITE_TURNS-1:0] write;
  logic [ADDRESS_BITS-1:0] write_address, read_address;
  logic [BEAT_PIXELS*WORD_BITS-1:0] write_data;
  logic [(RING_TURNS > 1 ? $clog2(RING_TURNS) : 1)-1:0] read_turn;
  logic [READS*WORD_BITS-1:0] words;
  o2h_ring_writer #(
      .WIDTH(BEAT_PIXELS * WORD_BITS), .TURNS(WRITE_TURNS), .DEPTH(RING_DEPTH), .WORDS(WORDS),
      .GAP(GAP), .FIRST_TURN(FIRST_BEAT % WRITE_TURNS)
  ) u_writer (
      .clk_i, .rst_i, .valid_i(in_valid_i), .ready_i(in_ready_o), .ends_place_i(ends_pixel),
      .ends_row_i(ends_row), .data_i(in_data_i), .write_o(write), .address_o(write_address),
      .data_o(write_data));
  o2h_ring_pointer #(
      .TURNS(RING_TURNS), .DEPTH(RING_DEPTH), .WORDS(WORDS),
      .FIRST_PLACE(-(FIRST_BEAT / WRITE_TURNS * RING_TURNS)), .OFFSETS(WORD_JUMPS),
      .PLACES(jumps(0, COLUMN_PASS / STEP, ROW_PASS * RING_PITCH / STEP, 0, TILE_STRIDE / STEP,
                    ROW_STRIDE * RING_PITCH / STEP, IN_HEIGHT * RING_PITCH / STEP))
  ) u_reader (
      .clk_i, .rst_i, .step_i(valid[POINTER_STAGE]), .jump_i(levels[3*POINTER_STAGE+:3]),
      .turn_o(read_turn), .address_o(read_address));
  o2h_banked_ring #(
      .WIDTH(WORD_BITS), .BANKS(RING_BANKS), .TURNS(RING_TURNS), .BEAT_PIXELS(BEAT_PIXELS),
      .WORDS(WORDS), .DEPTH(RING_DEPTH), .STYLE(RING_STYLE),
      .REGISTERS_WORDS(IN_BLOCKS && TURN_STAGES > 0 ? 1 : 0), .READS(READS),
      .OFFSETS(read_offsets(RING_PITCH, 1, FIRST_BEAT * BEAT_PIXELS - PAD_PIXELS))
  ) u_ring (
      .clk_i, .write_i(write), .write_address_i(write_address), .write_data_i(write_data),
      .read_turn_i(read_turn), .read_address_i(read_address), .words_o(words));

  generate
  if (PADS) begin : g_padded
    logic [READS-1:0] outside_rows, outside_columns;
    wire [2:0] level = levels[3*PAD_STAGE+:3];
    o2h_window_border #(
        .SIZE(IN_HEIGHT), .PAD(PAD_TOP), .LAST(LAST_Y), .COUNT(READS),
        .JUMPS(jumps(0, 0, ROW_PASS, 0, 0, ROW_STRIDE, 0)), .OFFSETS(read_offsets(1, 0, 0))
    ) u_rows (
        .clk_i, .rst_i, .valid_i(valid[PAD_STAGE]), .level_i(level), .outside_o(outside_rows));
    o2h_window_border #(
        .SIZE(IN_WIDTH), .PAD(PAD_LEFT), .LAST(LAST_X), .COUNT(READS),
        .JUMPS(jumps(0, COLUMN_PASS, 0, 0, TILE_STRIDE, 0, 0)), .OFFSETS(read_offsets(0, 1, 0))
    ) u_columns (
        .clk_i, .rst_i, .valid_i(valid[PAD_STAGE]), .level_i(level), .outside_o(outside_columns));
    o2h_window_padding #(
        .BITS(BITS), .LANES(LANES), .READS(READS), .CODE(PAD_CODE), .PER_CHANNEL(PAD_PER_CHANNEL),
        .WORDS(WORDS), .WORD_JUMPS(WORD_JUMPS), .FILE(PAD_FILE), .STYLE(PAD_STYLE)
    ) u_padding (
        .clk_i, .rst_i, .valid_i(valid[PAD_STAGE]), .level_i(level),
        .outside_i(outside_rows | outside_columns), .words_i(words), .codes_o);
  end else if (IN_BLOCKS && TURN_STAGES == 0) begin : g_behind_blocks
    // A plain register would merge with the reader's delays into a shift-register LUT.
    o2h_operand_delay #(.WIDTH(READS * WORD_BITS)) u_codes (
        .clk_i, .data_i(words), .data_o(codes_o));
  end else if (TURN_STAGES > 0) begin : g_registered
    always_ff @(posedge clk_i) codes_o <= words;
  end else begin : g_direct
    assign codes_o = words;
  end
  endgenerate
endmodule
