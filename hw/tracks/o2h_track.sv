// Fetches the instructions of one track, checks them, and offers each once its waits are met. A frame
// begins when the reset ends. The formats are in export/shared/program/instructions.h.
//
// The next instruction is read into instruction_o as soon as one has been taken, a word a cycle.
// All its words but the CRC are there at least four cycles before valid_o rises.
module o2h_track #(
    parameter int BEAT_BYTES = 8,
    parameter int WORDS = 11,  // of an instruction
    parameter int BURST_BEATS = 16,
    parameter int BUFFER_BEATS = 32,  // fetched ahead; a power of two, at least 16
    parameter logic [31:0] HEADER_OFFSET = 32'd0,
    parameter logic [31:0] KEY = 32'd0
) (
    input  logic                    clk_i,
    input  logic                    rst_i,
    output logic                    burst_valid_o,
    input  logic                    burst_taken_i,
    output logic [            37:0] burst_o,
    input  logic                    beat_valid_i,
    input  logic [BEAT_BYTES*8-1:0] beat_i,
    input  logic [        4*24-1:0] ended_counts_i,  // of all tracks
    input  logic                    may_start_i,     // any other condition
    output logic                    valid_o,
    input  logic                    ready_i,
    output logic [    WORDS*32-1:0] instruction_o,
    input  logic                    ended_i,         // a cycle for each instruction
    output logic [            23:0] ended_count_o,
    output logic                    finished_o,      // all instructions have ended
    output logic                    damaged_o
);
  localparam int HEADER_WORDS = 4;

  // The header passes through instruction_o too.
  wire [31:0] track_offset = instruction_o[0+:32];
  wire [31:0] track_bytes = instruction_o[32+:32];
  wire [23:0] track_count = instruction_o[64+:24];

  logic asks_header_q, awaits_header_q, is_sound, beat_freed, unused_span_ready;
  logic [23:0] count_q;
  wire takes_header = is_sound && awaits_header_q;
  wire has_instruction = is_sound && !awaits_header_q;
  wire taken = valid_o && ready_i;

  // The header and the instructions are one span each. Each finds the splitter idle.
  logic has_bytes_q;
  logic [31:0] span_offset_q, span_bytes_q;
  always_ff @(posedge clk_i) begin
    has_bytes_q <= track_count != 24'd0;
    span_offset_q <= rst_i ? HEADER_OFFSET : track_offset;
    span_bytes_q <= rst_i ? 32'(4 * HEADER_WORDS) : track_bytes;
  end

  o2h_burst_splitter #(
      .BEAT_BYTES(BEAT_BYTES),
      .BURST_BEATS(BURST_BEATS),
      .SIZE_BITS(32),
      .MOST_CREDITS(BUFFER_BEATS),
      .FIRST_CREDITS(BUFFER_BEATS)
  ) splitter (
      .span_valid_i(asks_header_q || (takes_header && has_bytes_q)),
      .span_ready_o(unused_span_ready),
      .span_offset_i(span_offset_q),
      .span_bytes_i(span_bytes_q),
      .span_ends_job_i(1'b0),
      .new_credits_i({1'b0, beat_freed}),
      .*
  );
  o2h_instruction_reader #(
      .BEAT_BYTES(BEAT_BYTES),
      .FIRST_WORDS(HEADER_WORDS),
      .WORDS(WORDS),
      .BUFFER_BEATS(BUFFER_BEATS),
      .KEY(KEY)
  ) reader (
      .beat_freed_o(beat_freed), .next_i(takes_header || taken), .is_sound_o(is_sound), .*);

  logic [3:0] has_waited_q;
  genvar t;
  generate
  for (t = 0; t < 4; t = t + 1) begin : g_wait
    always_ff @(posedge clk_i)
      has_waited_q[t] <= ended_counts_i[t*24+:24] >= instruction_o[t*32+:24];
  end
  endgenerate

  always_ff @(posedge clk_i) begin
    asks_header_q <= rst_i;
    if (awaits_header_q) count_q <= track_count;
    if (rst_i) begin
      awaits_header_q <= 1'b1;
      valid_o <= 1'b0;
      ended_count_o <= '0;
      finished_o <= 1'b0;
    end else begin
      if (is_sound) awaits_header_q <= 1'b0;
      valid_o <= valid_o ? !ready_i : has_instruction && &has_waited_q && may_start_i;
      if (ended_i) ended_count_o <= ended_count_o + 1'b1;
      finished_o <= !awaits_header_q && ended_count_o == count_q;
    end
  end
endmodule
