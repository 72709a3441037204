// Runs LoadInstructions: from DRAM into the scratch memory, the records or the table, a word a cycle.
//
// The requests read the instruction where it is offered, and the words follow a copy of it. So the
// next instruction's beats are on their way while this one's are written.
//
// With HAS_EMBEDDING, a load may also bring indices, or the rows of a table that those name.
module o2h_load_mover #(
    parameter int BEAT_BYTES = 8,
    parameter int WORD_BYTES = 4,
    parameter int PIXELS = 3,
    parameter int SCRATCH_BITS = 8,
    parameter int HAS_EMBEDDING = 1
) (
    input  logic                    clk_i,
    input  logic                    rst_i,
    input  logic                    is_odd_frame_i,
    input  logic                    valid_i,
    output logic                    ready_o,
    input  logic [       28*32-1:0] instruction_i,
    output logic                    ended_o,
    output logic                    damaged_o,
    output logic                    burst_valid_o,
    input  logic                    burst_taken_i,
    output logic [            37:0] burst_o,
    input  logic                    beat_valid_i,
    input  logic                    beat_ends_span_i,
    input  logic                    beat_ends_job_i,
    input  logic [BEAT_BYTES*8-1:0] beat_i,
    // To o2h_compute.
    output logic [WORD_BYTES*8-1:0] word_o,
    output logic                    load_valid_o,
    input  logic                    load_ready_i,
    output logic [      PIXELS-1:0] load_banks_o,
    output logic [            31:0] load_address_o,
    output logic                    constant_start_o,
    output logic                    constant_is_table_o,
    output logic [            31:0] constant_first_o,
    output logic                    constant_valid_o,
    input  logic                    constant_ready_i,
    input  logic                    settled_i
);
  localparam int BUFFER_BEATS = 128;  // of o2h_read_aligner
  localparam int QUEUE_WORDS = 16;  // covers the cycles from a step until its word is taken
  // A slice spans up to two beats, and so do the two before it, which are not yet counted.
  localparam int SAFE_BEATS = 6;

  localparam logic [2:0] LOAD_ROWS = 3'd4, LOAD_INDICES = 3'd5;

  logic [31:0] target, is_checked, data_crc;
  logic [19*32-1:0] transfer, transfer_q;
  assign {data_crc, is_checked, transfer, target} = instruction_i[5*32+:22*32];
  wire unused = ^{instruction_i, is_checked, target};

  // Of the offered instruction: its requests have begun; it has been copied.
  logic has_asked_q, is_copied_q;
  logic is_asking, is_idle_q, starts_q, is_settling_q, is_constant_q, is_table_or_all_q;
  wire asks = valid_i && !has_asked_q;
  wire copies = valid_i && !is_copied_q && is_idle_q;
  wire ends = is_settling_q && settled_i;
  assign ready_o = has_asked_q && is_copied_q && !is_asking;

  assign constant_start_o = starts_q && is_constant_q;
  assign constant_is_table_o = is_table_or_all_q;
  assign constant_first_o = transfer_q[10*32+:32];  // the ring's base

  logic [$clog2(BEAT_BYTES)-1:0] slice_lane;
  logic [$clog2(WORD_BYTES):0] slice_bytes;
  logic [1:0] slice_beats;
  logic [31:0] row_offset;
  logic unused_passed, is_indices, may_ask, asks_piece, finds_row;

  o2h_pattern_bursts #(
      .BEAT_BYTES(BEAT_BYTES),
      .MOST_CREDITS(BUFFER_BEATS),
      .FIRST_CREDITS(BUFFER_BEATS)
  ) requests (
      .pattern_i(transfer[7*32-1:0]), .start_i(asks), .busy_o(is_asking),
      .may_step_i(may_ask), .step_o(asks_piece), .jump_i(finds_row), .jump_offset_i(row_offset),
      .new_credits_i(slice_beats), .*);
  // Its verdict comes before the last word has been written.
  o2h_data_check #(.BEAT_BYTES(BEAT_BYTES)) check (
      .announce_i(asks), .is_checked_i(is_checked[0]), .crc_i(data_crc), .passed_o(unused_passed),
      .*);

  // A step needs its bytes. They are there if its whole piece is, or enough beats of it.
  logic [8:0] missing_beats_q;  // of SAFE_BEATS, less one
  logic has_piece, has_room, has_steps, step_ends_piece, has_word, is_last_word;
  wire has_safe_beats = missing_beats_q[8];
  wire step = has_steps && has_room && (has_piece || has_safe_beats);
  wire delivers = has_word && (is_indices || (is_constant_q ? constant_ready_i : load_ready_i));

  o2h_stock #(.MOST(2 * BUFFER_BEATS)) whole_pieces (
      .clk_i, .rst_i, .add_i(beat_valid_i && beat_ends_span_i), .remove_i(step && step_ends_piece),
      .any_o(has_piece));
  o2h_credits #(.COUNT(QUEUE_WORDS)) room (
      .clk_i, .rst_i, .spend_i(step), .refund_i(delivers), .available_o(has_room));

  always_ff @(posedge clk_i) begin
    if (is_idle_q) {transfer_q, is_constant_q, is_table_or_all_q} <= {transfer, target[1:0]};
    if (rst_i) begin
      has_asked_q <= 1'b0;
      is_copied_q <= 1'b0;
      is_idle_q <= 1'b1;
      starts_q <= 1'b0;
      is_settling_q <= 1'b0;
      ended_o <= 1'b0;
      missing_beats_q <= 9'(SAFE_BEATS - 1);
    end else begin
      has_asked_q <= valid_i && !ready_o;
      is_copied_q <= copies || (is_copied_q && !ready_o);
      is_idle_q <= ends || (is_idle_q && !copies);
      starts_q <= copies;
      is_settling_q <= (delivers && is_last_word) || (is_settling_q && !settled_i);
      ended_o <= ends && !damaged_o;
      missing_beats_q <= missing_beats_q + 9'(slice_beats) + {9{beat_valid_i}};
    end
  end

  logic [WORD_BYTES*8-1:0] slice, new_word;
  logic [SCRATCH_BITS-1:0] new_address, address;
  logic [7:0] new_bank;
  logic has_two_planes, slice_valid, unused_slice_is_last, has_slice, has_new_word;
  logic has_new_place, new_place_is_last, unused_has_place;
  wire [PIXELS-1:0] new_banks = is_table_or_all_q ? {PIXELS{1'b1}} : PIXELS'(1) << new_bank;

  o2h_transfer_slices #(
      .BEAT_BYTES(BEAT_BYTES),
      .WORD_BYTES(WORD_BYTES),
      .PIXELS(PIXELS),
      .SCRATCH_BITS(SCRATCH_BITS)
  ) steps (
      .clk_i, .rst_i, .is_odd_frame_i, .transfer_i(transfer_q), .has_two_planes_o(has_two_planes),
      .start_i(starts_q), .busy_o(has_steps), .step_i(step), .step_ends_piece_o(step_ends_piece),
      .slice_valid_o(slice_valid), .slice_lane_o(slice_lane), .slice_bytes_o(slice_bytes),
      .slice_beats_o(slice_beats), .slice_is_last_o(unused_slice_is_last),
      .place_valid_o(has_new_place), .place_bank_o(new_bank), .place_address_o(new_address),
      .place_is_last_o(new_place_is_last));
  o2h_read_aligner #(.BEAT_BYTES(BEAT_BYTES), .WORD_BYTES(WORD_BYTES)) aligner (
      .slice_valid_i(slice_valid), .slice_lane_i(slice_lane), .slice_bytes_i(slice_bytes),
      .slice_beats_i(slice_beats), .word_valid_o(has_slice), .word_o(slice), .*);
  o2h_plane_shuffle #(.WORD_BYTES(WORD_BYTES)) planes (
      .clk_i, .rst_i, .has_two_planes_i(has_two_planes), .valid_i(has_slice), .word_i(slice),
      .valid_o(has_new_word), .word_o(new_word));

  // A word's place is always there before the word.
  o2h_beat_queue #(.WIDTH(WORD_BYTES * 8), .DEPTH(QUEUE_WORDS)) words (
      .clk_i, .rst_i, .push_i(has_new_word), .data_i(new_word), .valid_o(has_word),
      .pop_i(delivers), .data_o(word_o));
  o2h_beat_queue #(.WIDTH(1 + PIXELS + SCRATCH_BITS), .DEPTH(QUEUE_WORDS)) places (
      .clk_i, .rst_i, .push_i(has_new_place), .data_i({new_place_is_last, new_banks, new_address}),
      .valid_o(unused_has_place), .pop_i(delivers), .data_o({is_last_word, load_banks_o, address}));

  generate
  if (HAS_EMBEDDING != 0) begin : g_embedding
    // An instruction is there for several cycles before it is offered.
    logic offers_rows_q, is_indices_q, has_row;
    always_ff @(posedge clk_i) begin
      offers_rows_q <= target[2:0] == LOAD_ROWS;
      if (is_idle_q) is_indices_q <= target[2:0] == LOAD_INDICES;
    end
    assign is_indices = is_indices_q;
    assign may_ask = has_row || !offers_rows_q;

    // The last index stands in the place of the data's CRC.
    o2h_row_finder finder (
        .clk_i, .rewind_i(starts_q), .write_i(has_word && is_indices), .index_i(word_o[15:0]),
        .is_active_i(is_asking && offers_rows_q), .first_offset_i(transfer[0+:32]),
        .stride_i(transfer[5*32+:32]), .last_index_i(data_crc[15:0]), .next_i(asks_piece),
        .found_o(finds_row), .offset_o(row_offset), .has_row_o(has_row));
  end else begin : g_plain
    wire unused_plain = ^{asks_piece, LOAD_ROWS, LOAD_INDICES};
    assign {is_indices, may_ask, finds_row, row_offset} = {3'b010, 32'd0};
  end
  endgenerate

  assign load_valid_o = has_word && !is_constant_q && !is_indices;
  assign constant_valid_o = has_word && is_constant_q;
  assign load_address_o = 32'(address);
endmodule
