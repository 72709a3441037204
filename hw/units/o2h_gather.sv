// Any rearrangement, from a ring of DEPTH words that holds only what is still to be read. A word is
// one input beat: a code for each lane, or one code that all lanes repeat.
//
// Four nested loops (o2h_gather_axis) run over the output. After each beat, the innermost loop that
// does not wrap moves three pointers, all counted in words:
//   address  of the next read
//   spare    words written beyond those that the pixel needs; it starts when this is not negative
//   held     words written and not yet freed, less DEPTH; there is room while this is negative
module o2h_gather #(
    parameter int BITS = 8,
    parameter int IN_LANES = 2,
    parameter int LANES = 2,
    parameter int DEPTH = 6,
    parameter logic [8*16-1:0] STORE_STYLE = "logic",
    parameter int POINTER_BITS = 8,  // signed
    parameter int FIRST_ADDRESS = 0,  // of the first read
    parameter int FIRST_NEEDED = 1,  // words that the first pixel waits for
    parameter int FIRST_FREED = 0,  // words at the start of a frame that nothing reads
    // The o2h_gather_axis over the beats of a pixel.
    parameter int BEATS = 2,
    parameter int BEATS_ADDRESS_STORED_BITS = 0,
    parameter logic [95:0] BEATS_ADDRESS_SHARED = 96'd0,
    parameter int BEATS_FILL_STORED_BITS = 0,
    parameter logic [95:0] BEATS_FILL_SHARED = 96'd0,
    parameter BEATS_FILE = "",
    parameter logic [8*16-1:0] BEATS_STYLE = "logic",
    // The o2h_gather_axis over the pixels of a row.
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
    // The code that each channel is filled with, as o2h_table_constant takes it.
    parameter int FILL_CODE_STORED_BITS = 0,
    parameter logic [95:0] FILL_CODE_SHARED = 96'd0,
    parameter logic [8*16-1:0] FILL_STYLE = "logic",
    parameter FILL_FILE = ""
) (
    input  logic                     clk_i,
    input  logic                     rst_i,
    input  logic                     in_valid_i,
    output logic                     in_ready_o,
    input  logic [IN_LANES*BITS-1:0] in_data_i,
    output logic                     out_valid_o,
    input  logic                     out_ready_i,
    output logic [   LANES*BITS-1:0] out_data_o
);
  localparam int P = POINTER_BITS;
  localparam int ADDRESS_BITS = $clog2(DEPTH);
  localparam int FILL_ROW_BITS = FILL_CODE_STORED_BITS > 0 ? FILL_CODE_STORED_BITS : 1;

  function automatic integer index_bits(input integer count);
    index_bits = count > 1 ? $clog2(count) : 1;
  endfunction

  // Stage 0: the loops and their tables.
  logic advance;
  logic [3:0] wraps, last, frees_inside, fill;  // a bit for each loop, the innermost lowest
  logic [3*P-1:0] beat_moves, column_moves, row_moves, frame_moves;
  logic [index_bits(BEATS)-1:0] beat;
  logic [index_bits(COLUMNS)-1:0] unused_column;
  logic [index_bits(ROWS)-1:0] unused_row;
  logic unused_frame;
  logic [LANES*FILL_ROW_BITS-1:0] fill_rows;

  o2h_gather_axis #(
      .BITS(P), .COUNT(BEATS), .ADDRESS_STORED_BITS(BEATS_ADDRESS_STORED_BITS),
      .ADDRESS_SHARED(BEATS_ADDRESS_SHARED), .FILL_STORED_BITS(BEATS_FILL_STORED_BITS),
      .FILL_SHARED(BEATS_FILL_SHARED), .FILE(BEATS_FILE), .STYLE(BEATS_STYLE)
  ) beats (
      .clk_i, .rst_i, .enable_i(advance), .step_i(advance), .wraps_o(wraps[0]), .index_o(beat),
      .last_o(last[0]), .moves_o(beat_moves), .frees_inside_o(frees_inside[0]), .fill_o(fill[0]));
  o2h_gather_axis #(
      .BITS(P), .COUNT(COLUMNS), .ADDRESS_STORED_BITS(COLUMNS_ADDRESS_STORED_BITS),
      .ADDRESS_SHARED(COLUMNS_ADDRESS_SHARED), .SPARE_STORED_BITS(COLUMNS_SPARE_STORED_BITS),
      .SPARE_SHARED(COLUMNS_SPARE_SHARED), .HELD_STORED_BITS(COLUMNS_HELD_STORED_BITS),
      .HELD_SHARED(COLUMNS_HELD_SHARED), .FILL_STORED_BITS(COLUMNS_FILL_STORED_BITS),
      .FILL_SHARED(COLUMNS_FILL_SHARED), .FILE(COLUMNS_FILE), .STYLE(COLUMNS_STYLE)
  ) columns (
      .clk_i, .rst_i, .enable_i(advance), .step_i(wraps[0]), .wraps_o(wraps[1]),
      .index_o(unused_column), .last_o(last[1]), .moves_o(column_moves),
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
      .index_o(unused_row), .last_o(last[2]), .moves_o(row_moves), .frees_inside_o(frees_inside[2]),
      .fill_o(fill[2]));
  o2h_gather_axis #(
      .BITS(P), .COUNT(1), .ADDRESS_SHARED(FRAME_ADDRESS_SHARED), .SPARE_SHARED(FRAME_SPARE_SHARED),
      .HELD_SHARED(FRAME_HELD_SHARED)
  ) frame (
      .clk_i, .rst_i, .enable_i(advance), .step_i(wraps[2]), .wraps_o(wraps[3]),
      .index_o(unused_frame), .last_o(last[3]), .moves_o(frame_moves),
      .frees_inside_o(frees_inside[3]), .fill_o(fill[3]));
  o2h_table_rom #(
      .LANES(LANES), .LANE_BITS(FILL_CODE_STORED_BITS), .ROWS(BEATS), .FILE(FILL_FILE),
      .STYLE(FILL_STYLE)
  ) fill_codes (
      .clk_i, .enable_i(advance), .index_i(beat), .rows_o(fill_rows));

  // Stage 1: the moves of the beat that is next to be read.
  wire [3*P-1:0] moves =
      !last[0] ? beat_moves : !last[1] ? column_moves : !last[2] ? row_moves : frame_moves;
  logic [ADDRESS_BITS-1:0] address_move_q;
  logic [P-1:0] spare_move_q, held_move_q;
  logic waits_q, is_fill_q;
  logic [1:0] primed_q;
  wire unused = &{wraps, last, frees_inside, fill, moves};

  always_ff @(posedge clk_i)
    if (advance) begin
      address_move_q <= moves[ADDRESS_BITS-1:0];
      spare_move_q <= moves[P+:P];
      held_move_q <= last[1] || frees_inside[2] ? moves[2*P+:P] : '0;
      waits_q <= !fill[1] && !fill[2];
      is_fill_q <= |fill[2:0];
    end

  // Stage 2: the read.
  logic [ADDRESS_BITS-1:0] address_q, write_address;
  logic [P-1:0] spare_q, held_q;
  logic [IN_LANES*BITS-1:0] word;
  logic unused_write_wraps, out_is_fill_q;
  wire enable = out_ready_i || !out_valid_o;
  wire read = enable && primed_q[1] && !(waits_q && spare_q[P-1]);
  wire write = in_valid_i && in_ready_o;
  wire [ADDRESS_BITS:0] moved = {1'b0, address_q} + {1'b0, address_move_q};
  wire [ADDRESS_BITS:0] wrapped = moved - (ADDRESS_BITS + 1)'(DEPTH);

  assign advance = read || !primed_q[1];
  assign in_ready_o = held_q[P-1];

  always_ff @(posedge clk_i)
    if (rst_i) begin
      primed_q <= '0;
      address_q <= ADDRESS_BITS'(FIRST_ADDRESS);
      spare_q <= -P'(FIRST_NEEDED);
      held_q <= -P'(FIRST_FREED) - P'(DEPTH);
      out_valid_o <= 1'b0;
    end else begin
      primed_q <= {primed_q[0], 1'b1};
      if (read) address_q <= ADDRESS_BITS'(wrapped[ADDRESS_BITS] ? moved : wrapped);
      spare_q <= spare_q + (read ? spare_move_q : '0) + P'(write);
      held_q  <= held_q + (read ? held_move_q : '0) + P'(write);
      if (enable) out_valid_o <= read;
    end

  always_ff @(posedge clk_i) if (read) out_is_fill_q <= is_fill_q;

  o2h_counter #(.COUNT(DEPTH)) writes (
      .clk_i, .rst_i, .step_i(write), .value_o(write_address), .last_o(unused_write_wraps));
  o2h_ram #(.WIDTH(IN_LANES * BITS), .DEPTH(DEPTH), .STYLE(STORE_STYLE)) store (
      .clk_i, .write_i(write), .write_address_i(write_address), .write_data_i(in_data_i),
      .read_i(read), .read_address_i(address_q), .read_data_o(word));

  for (genvar l = 0; l < LANES; l++) begin : g_lane
    logic [BITS-1:0] early_fill_code, early_fill_code_q, fill_code;
    o2h_table_constant #(
        .BITS(BITS), .STORED_BITS(FILL_CODE_STORED_BITS), .SHARED(FILL_CODE_SHARED),
        .ROW_BITS(FILL_ROW_BITS)
    ) fills (
        .clk_i,
        .row_i(fill_rows[l*FILL_ROW_BITS+:FILL_ROW_BITS]),
        .value_o(early_fill_code)
    );
    always_ff @(posedge clk_i) begin
      if (advance) early_fill_code_q <= early_fill_code;
      if (read) fill_code <= early_fill_code_q;
    end
    assign out_data_o[l*BITS+:BITS] = out_is_fill_q ? fill_code : word[l%IN_LANES*BITS+:BITS];
  end
endmodule
