// Line buffer and sliding window. It stores a stream of LANES codes per beat, and for each tile of
// PIXELS neighbouring outputs reads back their windows, one beat per enabled cycle, in the order of
// o2h_window_walk. A beat holds TAP_ROWS x TAP_COLUMNS taps of each pixel:
//   codes_o[pixel][tap row][tap column][lane], with padding filled in.
// Reading goes on without a gap across rows and frames as long as the input is ahead.
module o2h_window #(
    parameter int BITS = 8,
    parameter int LANES = 1,
    parameter int PIXELS = 1,
    parameter int TAP_ROWS = 1,
    parameter int TAP_COLUMNS = 1,
    parameter int CREDIT_PER_TILE = 0,  // or else for each reading of a window
    `include "o2h_window_declare.svh"
    localparam int WORD_BITS = LANES * BITS,
    localparam int READS = PIXELS * TAP_ROWS * TAP_COLUMNS
) (
    input  logic                       clk_i,
    input  logic                       rst_i,
    input  logic                       in_valid_i,
    output logic                       in_ready_o,
    input  logic [      WORD_BITS-1:0] in_data_i,
    input  logic                       credit_i,
    output logic                       spend_o,
    output logic                       ahead_o,     // two cycles before `valid_o`
    output logic                       valid_o,
    output logic                       last_o,      // beat of a window
    output logic [READS*WORD_BITS-1:0] codes_o
);
  wire enable_i = 1'b1;
  localparam int WORDS = GROUPS * CHUNKS;  // per pixel
  localparam int DEPTH = RING_SLOTS * WORDS;
  localparam int RING_PIXELS = RING_SLOTS * RING_BANKS;
  localparam int BANK_BITS = RING_BANKS > 1 ? $clog2(RING_BANKS) : 1;
  localparam int ADDRESS_BITS = DEPTH > 1 ? $clog2(DEPTH) : 1;
  localparam int INDEX_BITS = WORDS > 1 ? $clog2(WORDS) : 1;
  localparam int TILE_STRIDE = PIXELS * COLUMN_STRIDE;
  localparam int ROW_PASS = TAP_ROWS * ROW_DILATION;
  localparam int COLUMN_PASS = TAP_COLUMNS * COLUMN_DILATION;
  // The last row and column that the first tile reads, and that any tile reads.
  localparam int FIRST_ROW = ROW_PASSES * ROW_PASS - ROW_DILATION - PAD_TOP;
  localparam int FIRST_COLUMN =
      COLUMN_PASSES * COLUMN_PASS - COLUMN_DILATION + TILE_STRIDE - COLUMN_STRIDE - PAD_LEFT;
  localparam int LAST_ROW = FIRST_ROW + (OUT_HEIGHT - 1) * ROW_STRIDE;
  localparam int LAST_COLUMN = FIRST_COLUMN + (TILES - 1) * TILE_STRIDE;
  localparam int Y_BITS =
      $clog2((LAST_ROW > IN_HEIGHT ? LAST_ROW : IN_HEIGHT) + PAD_TOP + ROW_STRIDE) + 1;
  localparam int X_BITS =
      $clog2((LAST_COLUMN > IN_WIDTH ? LAST_COLUMN : IN_WIDTH) + PAD_LEFT + 1) + 1;
  // Enabled cycles from a position to the read of the memories, and to their words.
  localparam int READ_LATENCY = RING_BANKS > 1 ? 2 : 0;
  localparam int RING_LATENCY = RING_BANKS > 1 ? 4 : 1;

  // Tables below have 32 bits for each level of o2h_window_walk, the innermost lowest.
  function automatic logic [7*32-1:0] by_level(input int chunk, input int column, input int row,
                                               input int fold, input int group, input int tile,
                                               input int line);
    by_level = {line, tile, group, fold, row, column, chunk};
  endfunction
  localparam logic [7*32-1:0] COUNTS =
      by_level(CHUNKS, COLUMN_PASSES, ROW_PASSES, FOLDS, GROUPS, TILES, OUT_HEIGHT);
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

  // Jumps of some pixels and words around the ring, as {address jumps, bank jumps}.
  function automatic logic [16*32-1:0] ring_jumps(input logic [8*32-1:0] pixels,
                                                  input logic [8*32-1:0] words);
    int forward;
    for (int l = 0; l < 8; l++) begin
      forward = pixels[32*l+:32];  // on its own, so that every tool takes it as signed
      forward = (forward % RING_PIXELS + RING_PIXELS) % RING_PIXELS;
      ring_jumps[32*l+:32] = forward % RING_BANKS;
      ring_jumps[32*(8+l)+:32] = (forward / RING_BANKS * WORDS + words[32*l+:32] + DEPTH) % DEPTH;
    end
  endfunction

  // Where each read lies from the corner of a pass, weighing rows and columns as given.
  function automatic logic [READS*32-1:0] read_offsets(input int row, input int column);
    for (int r = 0; r < READS; r++)
      read_offsets[32*r+:32] = row * (r / TAP_COLUMNS % TAP_ROWS * ROW_DILATION) + column *
          (r / (TAP_ROWS * TAP_COLUMNS) * COLUMN_STRIDE + r % TAP_COLUMNS * COLUMN_DILATION);
  endfunction

  localparam logic [READS*32-1:0] READ_ROWS = read_offsets(1, 0);
  localparam logic [READS*32-1:0] READ_COLUMNS = read_offsets(0, 1);
  localparam logic [READS*32-1:0] READ_PIXELS = read_offsets(RING_PITCH, 1);
  localparam logic [8*32-1:0] Y_JUMPS = jumps(0, 0, ROW_PASS, 0, 0, ROW_STRIDE, 0);
  localparam logic [8*32-1:0] X_JUMPS = jumps(0, COLUMN_PASS, 0, 0, TILE_STRIDE, 0, 0);
  localparam logic [8*32-1:0] WORD_JUMPS = jumps(1, 0, 0, CHUNKS, 0, 0, 0);
  localparam logic [8*32-1:0] PIXEL_JUMPS = jumps(
      0, COLUMN_PASS, ROW_PASS * RING_PITCH, 0, TILE_STRIDE, ROW_STRIDE * RING_PITCH,
      IN_HEIGHT * RING_PITCH);
  localparam int FIRST_PIXEL =
      (RING_PIXELS - (PAD_TOP * RING_PITCH + PAD_LEFT) % RING_PIXELS) % RING_PIXELS;
  // The writer's jumps: 0 to the next word, 1 to the next pixel, 3 to the next row.
  localparam logic [8*32-1:0] WRITE_PIXELS =
      {128'd0, 32'(RING_PITCH - IN_WIDTH + 1), 32'd0, 32'd1, 32'd0};
  localparam logic [8*32-1:0] WRITE_WORDS = {128'd0, 32'(1 - WORDS), 32'd0, 32'(1 - WORDS), 32'd1};
  localparam logic [16*32-1:0] WRITE_JUMPS = ring_jumps(WRITE_PIXELS, WRITE_WORDS);
  localparam logic [16*32-1:0] READ_JUMPS = ring_jumps(PIXEL_JUMPS, WORD_JUMPS);

  // Writing. The word reaches the memory a cycle after its beat.
  logic accept, pixel_ends, row_ends, write_q;
  logic [INDEX_BITS-1:0] unused_word;
  logic [WORD_BITS-1:0] write_data_q;
  logic [BANK_BITS-1:0] write_bank, read_bank;
  logic [ADDRESS_BITS-1:0] write_address, read_address;
  assign accept = in_valid_i && in_ready_o;
  always_ff @(posedge clk_i) begin
    write_q <= accept;
    write_data_q <= in_data_i;
  end
  o2h_counter #(.COUNT(WORDS)) u_word (
      .clk_i, .rst_i, .step_i(accept), .value_o(unused_word), .last_o(pixel_ends));
  o2h_ring_pointer #(
      .BANKS(RING_BANKS), .DEPTH(DEPTH), .CARRY(WORDS),
      .BANK_JUMPS(WRITE_JUMPS[0+:8*32]), .ADDRESS_JUMPS(WRITE_JUMPS[8*32+:8*32])
  ) u_writer (
      .clk_i, .rst_i, .enable_i(1'b1), .step_i(accept),
      .jump_i({1'b0, pixel_ends && row_ends, pixel_ends}), .bank_o(write_bank),
      .address_o(write_address));

  // Reading.
  logic walk_valid, read_valid;
  logic [2:0] walk_level, read_level;
  logic [READS*WORD_BITS-1:0] words;
  o2h_window_walk #(
      .COUNTS(COUNTS), .HEIGHT(IN_HEIGHT), .WIDTH(IN_WIDTH), .FIRST_ROW(FIRST_ROW),
      .FIRST_COLUMN(FIRST_COLUMN), .ROW_STRIDE(ROW_STRIDE), .TILE_STRIDE(TILE_STRIDE),
      .Y_BITS(Y_BITS), .X_BITS(X_BITS), .FRAMES(RING_FRAMES), .CREDIT_PER_TILE(CREDIT_PER_TILE)
  ) u_walk (
      .clk_i, .rst_i, .store_i(accept && pixel_ends), .row_ends_o(row_ends), .enable_i,
      .credit_i, .spend_o,
      .valid_o(walk_valid), .level_o(walk_level));
  o2h_ring_pointer #(
      .BANKS(RING_BANKS), .DEPTH(DEPTH), .CARRY(WORDS), .FIRST_BANK(FIRST_PIXEL % RING_BANKS),
      .FIRST_ADDRESS(FIRST_PIXEL / RING_BANKS * WORDS),
      .BANK_JUMPS(READ_JUMPS[0+:8*32]), .ADDRESS_JUMPS(READ_JUMPS[8*32+:8*32])
  ) u_reader (
      .clk_i, .rst_i, .enable_i, .step_i(walk_valid), .jump_i(walk_level), .bank_o(read_bank),
      .address_o(read_address));
  o2h_banked_ring #(
      .WIDTH(WORD_BITS), .BANKS(RING_BANKS), .WORDS(WORDS), .DEPTH(DEPTH), .STYLE(RING_STYLE),
      .READS(READS), .OFFSETS(READ_PIXELS)
  ) u_ring (
      .clk_i, .write_i(write_q), .write_bank_i(write_bank), .write_address_i(write_address),
      .write_data_i(write_data_q), .enable_i, .read_bank_i(read_bank),
      .read_address_i(read_address), .words_o(words));

  o2h_delay #(.WIDTH(4), .STAGES(1 + READ_LATENCY)) u_to_read (
      .clk_i, .rst_i, .enable_i, .data_i({walk_valid, walk_level}),
      .data_o({read_valid, read_level}));
  o2h_delay #(.WIDTH(2), .STAGES(RING_LATENCY - READ_LATENCY + 1)) u_to_output (
      .clk_i, .rst_i, .enable_i, .data_i({read_valid, read_level >= LEVEL_FOLD}),
      .data_o({valid_o, last_o}));
  o2h_delay #(.STAGES(RING_LATENCY - READ_LATENCY - 1)) u_ahead (
      .clk_i, .rst_i, .enable_i, .data_i(read_valid), .data_o(ahead_o));
  o2h_window_room #(
      .CAPACITY(RING_CAPACITY), .FRAME_PIXELS(IN_HEIGHT * IN_WIDTH), .FIRST_CORNER(FIRST_CORNER),
      .TILE_JUMP(TILE_STRIDE), .ROW_JUMP(ROW_STRIDE * IN_WIDTH - (TILES - 1) * TILE_STRIDE),
      .BITS(ROOM_BITS)
  ) u_room (
      .clk_i, .rst_i, .store_i(accept && pixel_ends), .read_i(enable_i && read_valid),
      .level_i(read_level), .ready_o(in_ready_o));

  // Padding.
  localparam bit PADS_ROWS = PAD_TOP > 0 || LAST_ROW >= IN_HEIGHT;
  localparam bit PADS_COLUMNS = PAD_LEFT > 0 || LAST_COLUMN >= IN_WIDTH;
  if (PADS_ROWS || PADS_COLUMNS) begin : g_padded
    logic signed [Y_BITS-1:0] y_q;
    logic signed [X_BITS-1:0] x_q;
    logic [READS-1:0] outside, padded;
    logic [WORD_BITS-1:0] pad_word;
    always_ff @(posedge clk_i)
      if (rst_i) begin
        y_q <= Y_BITS'(-PAD_TOP);
        x_q <= X_BITS'(-PAD_LEFT);
      end else if (enable_i && walk_valid) begin
        y_q <= y_q + Y_JUMPS[{walk_level, 5'd0}+:Y_BITS];
        x_q <= x_q + X_JUMPS[{walk_level, 5'd0}+:X_BITS];
      end
    for (genvar r = 0; r < READS; r++) begin : g_read
      localparam int ROW = READ_ROWS[32*r+:32];
      localparam int COLUMN = READ_COLUMNS[32*r+:32];
      assign outside[r] =
          (ROW < PAD_TOP && y_q < $signed(Y_BITS'(-ROW))) ||
          (COLUMN < PAD_LEFT && x_q < $signed(X_BITS'(-COLUMN))) ||
          (LAST_ROW >= IN_HEIGHT && y_q >= $signed(Y_BITS'(IN_HEIGHT - ROW))) ||
          (LAST_COLUMN >= IN_WIDTH && x_q >= $signed(X_BITS'(IN_WIDTH - COLUMN)));
      always_ff @(posedge clk_i)
        if (enable_i)
          codes_o[r*WORD_BITS+:WORD_BITS] <= padded[r] ? pad_word : words[r*WORD_BITS+:WORD_BITS];
    end
    o2h_delay #(.WIDTH(READS), .STAGES(1 + RING_LATENCY)) u_padded (
        .clk_i, .rst_i(1'b0), .enable_i, .data_i(outside), .data_o(padded));

    if (PAD_PER_CHANNEL == 0) begin : g_one_code
      assign pad_word = {LANES{BITS'(PAD_CODE)}};
    end else begin : g_code_per_channel
      logic [INDEX_BITS-1:0] word_q, word;
      always_ff @(posedge clk_i)
        if (rst_i) word_q <= '0;
        else if (enable_i && walk_valid)
          word_q <= word_q + WORD_JUMPS[{walk_level, 5'd0}+:INDEX_BITS];
      o2h_delay #(.WIDTH(INDEX_BITS), .STAGES(RING_LATENCY)) u_word (
          .clk_i, .rst_i(1'b0), .enable_i, .data_i(word_q), .data_o(word));
      o2h_rom #(.WIDTH(WORD_BITS), .DEPTH(WORDS), .FILE(PAD_FILE), .STYLE(PAD_STYLE)) u_codes (
          .clk_i, .enable_i, .address_i(word), .data_o(pad_word));
    end
  end else begin : g_unpadded
    always_ff @(posedge clk_i) if (enable_i) codes_o <= words;
  end
endmodule
