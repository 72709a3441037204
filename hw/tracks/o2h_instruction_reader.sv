// Buffers a track's beats, and reads one record after another from them into a register, a word a
// cycle. The first record after a reset has FIRST_WORDS words, and the others WORDS. Each ends with
// zlib's crc32(KEY, its other words).
//
// is_sound_o rises once a record is there with the right CRC, and falls with `next_i`. A wrong CRC
// sets damaged_o instead, and nothing more is read.
module o2h_instruction_reader #(
    parameter int BEAT_BYTES = 8,
    parameter int FIRST_WORDS = 4,  // at most WORDS
    parameter int WORDS = 11,
    parameter int BUFFER_BEATS = 32,
    parameter logic [31:0] KEY = 32'd0
) (
    input  logic                    clk_i,
    input  logic                    rst_i,
    input  logic                    beat_valid_i,
    input  logic [BEAT_BYTES*8-1:0] beat_i,
    output logic                    beat_freed_o,
    output logic [    WORDS*32-1:0] instruction_o,
    output logic                    is_sound_o,
    input  logic                    next_i,
    output logic                    damaged_o
);
  localparam int BEAT_WORDS = BEAT_BYTES / 4;
  localparam int COUNT_BITS = $clog2(WORDS) + 1;
  localparam logic [31:0] RESIDUE = 32'h2144DF1C;  // the CRC of any message that ends with its CRC

  logic [BEAT_BYTES*8-1:0] beat;
  logic [(BEAT_WORDS > 1 ? $clog2(BEAT_WORDS) : 1)-1:0] word_in_beat;
  logic [31:0] word, word_q, crc;
  logic [COUNT_BITS-1:0] later_words_q;  // of the record, less one
  logic has_beat, ends_beat, reads_q, restarts_q, has_word_q, ended_record_q, has_crc;
  wire ends_record = later_words_q[COUNT_BITS-1];
  wire take = reads_q && has_beat;

  o2h_beat_queue #(.WIDTH(BEAT_BYTES * 8), .DEPTH(BUFFER_BEATS)) buffer (
      .clk_i, .rst_i, .push_i(beat_valid_i), .data_i(beat_i), .valid_o(has_beat),
      .pop_i(take && ends_beat), .data_o(beat));
  o2h_counter #(.COUNT(BEAT_WORDS)) words (
      .clk_i, .rst_i, .step_i(take), .value_o(word_in_beat), .last_o(ends_beat));
  o2h_select #(.WIDTH(32), .COUNT(BEAT_WORDS)) select (
      .items_i(beat), .index_i(word_in_beat), .item_o(word));
  o2h_crc #(.WIDTH(32), .SEED(KEY)) sum (
      .clk_i, .rst_i, .valid_i(has_word_q), .is_last_i(ended_record_q), .data_i(word_q),
      .crc_valid_o(has_crc), .crc_o(crc));

  always_ff @(posedge clk_i) begin
    word_q <= word;
    ended_record_q <= ends_record;
    restarts_q <= rst_i || next_i;
    if (rst_i) begin
      later_words_q <= COUNT_BITS'(FIRST_WORDS - 2);
      reads_q <= 1'b1;
      has_word_q <= 1'b0;
      beat_freed_o <= 1'b0;
      is_sound_o <= 1'b0;
      damaged_o <= 1'b0;
    end else begin
      if (take) later_words_q <= ends_record ? COUNT_BITS'(WORDS - 2) : later_words_q - 1'b1;
      reads_q <= next_i || (reads_q && !(has_beat && ends_record));
      has_word_q <= take;
      beat_freed_o <= take && ends_beat;
      is_sound_o <= has_crc ? crc == RESIDUE : is_sound_o && !next_i;
      if (has_crc) damaged_o <= crc != RESIDUE;
    end
  end

  // A word of the register copies word_q until its own has come, so its enable is a flip-flop.
  logic [WORDS-1:0] is_next_q;
  always_ff @(posedge clk_i)
    if (restarts_q) is_next_q <= WORDS'(1);
    else if (has_word_q) is_next_q <= is_next_q << 1;

  genvar w;
  generate
  for (w = 0; w < WORDS; w = w + 1) begin : g_word
    always_ff @(posedge clk_i) if (is_next_q[w]) instruction_o[w*32+:32] <= word_q;
  end
  endgenerate
endmodule
