// Any rearrangement, from a ring that holds only what is still to be read. A beat of the result has
// PIXELS parts of LANES codes, and each part comes from one item of the input. An input beat is a
// word of WORD_ITEMS items. There are two forms:
//   one pixel       a word is one item: a code for each lane, or one code that all lanes repeat
//   several pixels  an item holds all the channels of a pixel, and o2h_gather_pixels picks them
//
// Four nested loops (o2h_gather_axis) run over the output. After each beat, the innermost loop that
// does not wrap moves three pointers, all counted in items:
//   address  of the next read
//   spare    items written beyond those that the pixel needs; it starts when this is not negative
//   held     items written and not yet freed, less the most that leave room for a word
module o2h_gather #(
    `include "o2h_queue_declare.svh"
    parameter int BITS = 8,
    parameter int ITEM_LANES = 2,
    parameter int WORD_ITEMS = 1,  // a power of two; above 1 just if PIXELS is
    parameter int LANES = 2,
    parameter int PIXELS = 1,
    parameter int DEPTH = 6,  // of the ring, in words
    parameter logic [8*16-1:0] STORE_STYLE = "logic",
    parameter int POINTER_BITS = 8,  // signed
    parameter int FIRST_ADDRESS = 0,  // of the first read
    parameter int FIRST_NEEDED = 1,  // items that the first pixel waits for
    parameter int FIRST_FREED = 0,  // items at the start of a frame that nothing reads
    // The o2h_gather_axis over the beats of a pixel.
    parameter int BEATS = 2,
    parameter int BEATS_ADDRESS_STORED_BITS = 0,
    parameter logic [95:0] BEATS_ADDRESS_SHARED = 96'd0,
    parameter int BEATS_FILL_STORED_BITS = 0,
    parameter logic [95:0] BEATS_FILL_SHARED = 96'd0,
    parameter BEATS_FILE = "",
    parameter logic [8*16-1:0] BEATS_STYLE = "logic",
    // The o2h_gather_axis over the pixels of a row, PIXELS at a time.
    parameter int COLUMNS = 2,
    parameter int COLUMNS_ADDRESS_STORED_BITS = 0,
    parameter logic [95:0] COLUMNS_ADDRESS_SHARED = 96'd0,
    parameter int COLUMNS_SPARE_STORED_BITS = 0,
    parameter logic [95:0] COLUMNS_SPARE_SHARED = 96'd0,
    parameter int COLUMNS_HELD_STORED_BITS = 0,
    parameter logic [95:0] COLUMNS_HELD_SHARED = 96'd0,
    parameter int COLUMNS_FILL_STORED_BITS = 0,
    parameter logic [95:0] COLUMNS_FILL_SHARED = 96'd0,
    parameter COLUMNS_FILE = "",
    parameter logic [8*16-1:0] COLUMNS_STYLE = "logic",
    // The o2h_gather_axis over the rows.
    parameter int ROWS = 2,
    parameter int ROWS_ADDRESS_STORED_BITS = 0,
    parameter logic [95:0] ROWS_ADDRESS_SHARED = 96'd0,
    parameter int ROWS_SPARE_STORED_BITS = 0,
    parameter logic [95:0] ROWS_SPARE_SHARED = 96'd0,
    parameter int ROWS_HELD_STORED_BITS = 0,
    parameter logic [95:0] ROWS_HELD_SHARED = 96'd0,
    parameter int ROWS_FREES_STORED_BITS = 0,
    parameter logic [95:0] ROWS_FREES_SHARED = 96'd0,
    parameter int ROWS_FILL_STORED_BITS = 0,
    parameter logic [95:0] ROWS_FILL_SHARED = 96'd0,
    parameter ROWS_FILE = "",
    parameter logic [8*16-1:0] ROWS_STYLE = "logic",
    // The moves from one frame to the next.
    parameter logic [95:0] FRAME_ADDRESS_SHARED = 96'd0,
    parameter logic [95:0] FRAME_SPARE_SHARED = 96'd0,
    parameter logic [95:0] FRAME_HELD_SHARED = 96'd0,
    // With several pixels: the table of o2h_gather_pixels, and for each lane the code of the item
    // that it takes, or -1 for fill. That list has 32 bits per lane, the first one lowest.
    parameter int PICKS_DISTANCE_STORED_BITS = 0,
    parameter logic [95:0] PICKS_DISTANCE_SHARED = 96'd0,
    parameter int PICKS_FILL_STORED_BITS = 0,
    parameter logic [95:0] PICKS_FILL_SHARED = 96'd0,
    parameter PICKS_FILE = "",
    parameter logic [8*16-1:0] PICKS_STYLE = "logic",
    parameter logic [LANES*32-1:0] SOURCES = 0,
    // The code that each channel is filled with, as o2h_table_constant takes it.
    parameter int FILL_CODE_STORED_BITS = 0,
    parameter logic [95:0] FILL_CODE_SHARED = 96'd0,
    parameter logic [8*16-1:0] FILL_STYLE = "logic",
    parameter FILL_FILE = ""
) (
    input  logic                                  clk_i,
    input  logic                                  rst_i,
    input  logic                                  in_valid_i,
    output logic                                  in_ready_o,
    input  logic [WORD_ITEMS*ITEM_LANES*BITS-1:0] in_data_i,
    output logic                                  out_valid_o,
    input  logic                                  out_ready_i,
    output logic [         PIXELS*LANES*BITS-1:0] out_data_o
);
  localparam int P = POINTER_BITS;
  localparam int ITEM_BITS = ITEM_LANES * BITS;
  localparam int WINDOW_ITEMS = PIXELS > 1 ? 2 * WORD_ITEMS : 1;
  localparam int ADDRESS_BITS = $clog2(DEPTH * WORD_ITEMS);
  localparam int FILL_ROW_BITS = FILL_CODE_STORED_BITS > 0 ? FILL_CODE_STORED_BITS : 1;
  localparam int STAGES = PIXELS > 1 ? 4 : 3;  // from a read to the queue

  // The loops run ahead of the reads, and a skid buffer makes their enable a register.
  logic advance;
  logic [3:0] wraps, last, frees_inside, fill;  // a bit for each loop, the innermost lowest
  logic [3*P-1:0] beat_moves, column_moves, row_moves, frame_moves;

  o2h_gather_axis #(
      .BITS(P), .COUNT(BEATS), .ADDRESS_STORED_BITS(BEATS_ADDRESS_STORED_BITS),
      .ADDRESS_SHARED(BEATS_ADDRESS_SHARED), .FILL_STORED_BITS(BEATS_FILL_STORED_BITS),
      .FILL_SHARED(BEATS_FILL_SHARED), .FILE(BEATS_FILE), .STYLE(BEATS_STYLE)
  ) beats (
      .clk_i, .rst_i, .enable_i(advance), .step_i(advance), .wraps_o(wraps[0]),
      .last_o(last[0]), .moves_o(beat_moves), .frees_inside_o(frees_inside[0]), .fill_o(fill[0]));
  o2h_gather_axis #(
      .BITS(P), .COUNT(COLUMNS), .ADDRESS_STORED_BITS(COLUMNS_ADDRESS_STORED_BITS),
      .ADDRESS_SHARED(COLUMNS_ADDRESS_SHARED), .SPARE_STORED_BITS(COLUMNS_SPARE_STORED_BITS),
      .SPARE_SHARED(COLUMNS_SPARE_SHARED), .HELD_STORED_BITS(COLUMNS_HELD_STORED_BITS),
      .HELD_SHARED(COLUMNS_HELD_SHARED), .FILL_STORED_BITS(COLUMNS_FILL_STORED_BITS),
      .FILL_SHARED(COLUMNS_FILL_SHARED), .FILE(COLUMNS_FILE), .STYLE(COLUMNS_STYLE)
  ) columns (
      .clk_i, .rst_i, .enable_i(advance), .step_i(wraps[0]), .wraps_o(wraps[1]),
      .last_o(last[1]), .moves_o(column_moves),
      .frees_inside_o(frees_inside[1]), .fill_o(fill[1]));
  o2h_gather_axis #(
      .BITS(P), .COUNT(ROWS), .ADDRESS_STORED_BITS(ROWS_ADDRESS_STORED_BITS),
      .ADDRESS_SHARED(ROWS_ADDRESS_SHARED), .SPARE_STORED_BITS(ROWS_SPARE_STORED_BITS),
      .SPARE_SHARED(ROWS_SPARE_SHARED), .HELD_STORED_BITS(ROWS_HELD_STORED_BITS),
      .HELD_SHARED(ROWS_HELD_SHARED), .FREES_STORED_BITS(ROWS_FREES_STORED_BITS),
      .FREES_SHARED(ROWS_FREES_SHARED), .FILL_STORED_BITS(ROWS_FILL_STORED_BITS),
      .FILL_SHARED(ROWS_FILL_SHARED), .FILE(ROWS_FILE), .STYLE(ROWS_STYLE)
  ) rows (
      .clk_i, .rst_i, .enable_i(advance), .step_i(wraps[1]), .wraps_o(wraps[2]),
      .last_o(last[2]), .moves_o(row_moves), .frees_inside_o(frees_inside[2]),
      .fill_o(fill[2]));
  o2h_gather_axis #(
      .BITS(P), .COUNT(1), .ADDRESS_SHARED(FRAME_ADDRESS_SHARED), .SPARE_SHARED(FRAME_SPARE_SHARED),
      .HELD_SHARED(FRAME_HELD_SHARED)
  ) frame (
      .clk_i, .rst_i, .enable_i(advance), .step_i(wraps[2]), .wraps_o(wraps[3]),
      .last_o(last[3]), .moves_o(frame_moves),
      .frees_inside_o(frees_inside[3]), .fill_o(fill[3]));

  wire [3*P-1:0] moves =
      !last[0] ? beat_moves : !last[1] ? column_moves : !last[2] ? row_moves : frame_moves;
  wire [P-1:0] next_held_move = last[1] || frees_inside[2] ? moves[2*P+:P] : '0;
  wire next_waits = !fill[1] && !fill[2];
  logic [1:0] primed_q;
  always_ff @(posedge clk_i)
    if (rst_i) primed_q <= '0;
    else if (advance) primed_q <= {primed_q[0], 1'b1};

  // The beat that is next to be read.
  logic [ADDRESS_BITS-1:0] address_move;
  logic [P-1:0] spare_move, held_move, spare_q, held_q, held_move_q;
  logic has_beat, waits, is_fill, credit;
  wire may_read = credit && !(waits && spare_q[P-1]);
  wire read = has_beat && may_read;
  wire write = in_valid_i && in_ready_o;
  wire [P-1:0] written = write ? P'(WORD_ITEMS) : '0;
  assign in_ready_o = held_q[P-1];

  o2h_skid #(.WIDTH(2 + 2 * P + ADDRESS_BITS)) u_next (
      .clk_i, .rst_i, .in_valid_i(primed_q[1]), .in_ready_o(advance),
      .in_data_i({next_waits, |fill[2:0], next_held_move, moves[P+:P], moves[ADDRESS_BITS-1:0]}),
      .out_valid_o(has_beat), .out_ready_i(may_read),
      .out_data_o({waits, is_fill, held_move, spare_move, address_move}));

  // The store reads a cycle later, so items are freed a cycle later too.
  logic [STAGES-1:0] valid_q, is_fill_q;
  always_ff @(posedge clk_i) begin
    held_move_q <= held_move;
    is_fill_q   <= {is_fill_q[STAGES-2:0], is_fill};
    if (rst_i) begin
      valid_q <= '0;
      spare_q <= -P'(FIRST_NEEDED);
      held_q  <= -P'(FIRST_FREED) - P'((DEPTH - 1) * WORD_ITEMS + 1);
    end else begin
      valid_q <= {valid_q[STAGES-2:0], read};
      spare_q <= spare_q + (read ? spare_move : '0) + written;
      held_q  <= held_q + (valid_q[0] ? held_move_q : '0) + written;
    end
  end

  logic [ADDRESS_BITS-1:0] address;
  logic [WINDOW_ITEMS*ITEM_BITS-1:0] window;
  logic [PIXELS*ITEM_BITS-1:0] items;
  logic [PIXELS-1:0] pixel_is_fill;
  wire unused = &{wraps, last, frees_inside, fill, moves, address, items};

  o2h_gather_store #(
      .ITEM_BITS(ITEM_BITS), .WORD_ITEMS(WORD_ITEMS), .DEPTH(DEPTH), .STYLE(STORE_STYLE),
      .FIRST_ADDRESS(FIRST_ADDRESS)
  ) u_store (
      .clk_i, .rst_i, .has_room_i(in_ready_o), .write_i(write), .word_i(in_data_i), .read_i(read),
      .move_i(address_move), .address_o(address), .window_o(window));

  generate
  if (PIXELS > 1) begin : g_several
    o2h_gather_pixels #(
        .PIXELS(PIXELS), .ITEM_BITS(ITEM_BITS), .WINDOW_ITEMS(WINDOW_ITEMS), .COLUMNS(COLUMNS),
        .DISTANCE_STORED_BITS(PICKS_DISTANCE_STORED_BITS), .DISTANCE_SHARED(PICKS_DISTANCE_SHARED),
        .FILL_STORED_BITS(PICKS_FILL_STORED_BITS), .FILL_SHARED(PICKS_FILL_SHARED),
        .FILE(PICKS_FILE), .STYLE(PICKS_STYLE)
    ) u_pixels (
        .clk_i, .rst_i, .read_i(read), .place_i(address[$clog2(WINDOW_ITEMS)-1:0]),
        .window_i(window), .items_o(items), .is_fill_o(pixel_is_fill));
  end else begin : g_one
    assign items = window;
    assign pixel_is_fill = 1'b0;
  end
  endgenerate

  // The fill codes of a beat are there three cycles after its read. With several pixels they never
  // change.
  logic [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] beat;
  logic [LANES*FILL_ROW_BITS-1:0] fill_rows;
  logic [PIXELS*LANES*BITS-1:0] result;
  logic unused_last_beat;

  o2h_counter #(.COUNT(BEATS)) u_fill_beats (
      .clk_i, .rst_i, .step_i(valid_q[0]), .value_o(beat), .last_o(unused_last_beat));
  o2h_table_rom #(
      .LANES(LANES), .LANE_BITS(FILL_CODE_STORED_BITS), .ROWS(BEATS), .FILE(FILL_FILE),
      .STYLE(FILL_STYLE)
  ) u_fill_codes (
      .clk_i, .enable_i(1'b1), .index_i(beat), .rows_o(fill_rows));

  genvar l, p;
  generate
  for (l = 0; l < LANES; l = l + 1) begin : g_lane
    localparam int SOURCE = PIXELS > 1 ? SOURCES[32*l+:32] : l % ITEM_LANES;
    localparam int POSITION = SOURCE < 0 ? 0 : SOURCE * BITS;
    logic [BITS-1:0] fill_code;
    o2h_table_constant #(
        .BITS(BITS), .STORED_BITS(FILL_CODE_STORED_BITS), .SHARED(FILL_CODE_SHARED),
        .ROW_BITS(FILL_ROW_BITS), .DELAY(1)
    ) u_fill_code (
        .clk_i, .row_i(fill_rows[l*FILL_ROW_BITS+:FILL_ROW_BITS]),
        .value_o(fill_code));
    for (p = 0; p < PIXELS; p = p + 1) begin : g_pixel
      wire fills = SOURCE < 0 || is_fill_q[STAGES-1] || pixel_is_fill[p];
      assign result[(p*LANES+l)*BITS+:BITS] = fills ? fill_code : items[p*ITEM_BITS+POSITION+:BITS];
    end
  end
  endgenerate

  o2h_result_queue #(
      .WIDTH(PIXELS * LANES * BITS), .CREDITS(QUEUE_CREDITS), .STYLE(QUEUE_STYLE)
  ) u_queue (
      .clk_i, .rst_i, .credit_o(credit), .spend_i(read), .valid_i(valid_q[STAGES-1]), .last_i(1'b1),
      .data_i(result), .out_valid_o, .out_ready_i, .out_data_o);
endmodule
