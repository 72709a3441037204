// Cuts spans of bytes into bursts of the whole beats that they touch. A burst ends at each multiple
// of BURST_BEATS beats, so it crosses no page, and only a span's ends can be parts of lines.
//
// A burst is offered once there is a credit for each of its beats: room for a read, or data for a
// write. It stays until it is taken, and the next is offered three cycles after that at the earliest.
//
// `burst_o` is what the ports take: {ends a job, ends a span, beats - 1 [4], offset in bytes [32]}.
// A job is a client's run of spans, such as an instruction or a frame.
module o2h_burst_splitter #(
    parameter int BEAT_BYTES = 8,
    parameter int BURST_BEATS = 16,  // a power of two from 2 to 16
    parameter int OFFSET_BITS = 32,  // at least 12
    parameter int SIZE_BITS = 25,  // at least 8
    parameter int MOST_CREDITS = 32,  // 0 if bursts need none; else at least 16
    parameter int FIRST_CREDITS = 32  // after a reset
) (
    input  logic                   clk_i,
    input  logic                   rst_i,
    input  logic                   span_valid_i,
    output logic                   span_ready_o,
    input  logic [OFFSET_BITS-1:0] span_offset_i,
    input  logic [  SIZE_BITS-1:0] span_bytes_i,     // at least 1
    input  logic                   span_ends_job_i,
    input  logic [            1:0] new_credits_i,
    output logic                   burst_valid_o,
    input  logic                   burst_taken_i,
    output logic [           37:0] burst_o
);
  // A block is the bytes of a full burst.
  localparam int LANE_BITS = $clog2(BEAT_BYTES);
  localparam int BEAT_BITS = $clog2(BURST_BEATS);
  localparam int BLOCK_BITS = LANE_BITS + BEAT_BITS;
  localparam int REST_BITS = SIZE_BITS + 1;

  // From the start of the span's second block to its last byte; negative if it has only one block.
  wire [REST_BITS-1:0] rest =
      REST_BITS'(span_bytes_i) + REST_BITS'(span_offset_i[BLOCK_BITS-1:0]) -
      REST_BITS'((1 << BLOCK_BITS) + 1);
  wire unused_lane = ^rest[LANE_BITS-1:0];

  logic [OFFSET_BITS-1:BLOCK_BITS] block_q;
  logic [REST_BITS-1:BLOCK_BITS] later_blocks_q;  // negated, since counting up is cheaper
  logic [BEAT_BITS-1:0] first_beat_q, last_beat_q, length_q;
  logic ends_job_q, has_length_q, has_credits;
  wire ends_span = !later_blocks_q[REST_BITS-1];

  assign burst_o = {
    ends_job_q && ends_span, ends_span, 4'(length_q), 32'({block_q, first_beat_q, LANE_BITS'(0)})
  };

  always_ff @(posedge clk_i) begin
    if (span_ready_o) begin
      {block_q, first_beat_q} <= span_offset_i[OFFSET_BITS-1:LANE_BITS];
      later_blocks_q <= ~rest[REST_BITS-1:BLOCK_BITS];
      last_beat_q <= rest[BLOCK_BITS-1:LANE_BITS];
      ends_job_q <= span_ends_job_i;
    end else if (burst_taken_i) begin
      block_q <= block_q + 1'b1;
      first_beat_q <= '0;
      later_blocks_q <= later_blocks_q + 1'b1;
    end
    length_q <= (last_beat_q | {BEAT_BITS{!ends_span}}) - first_beat_q;
  end

  always_ff @(posedge clk_i)
    if (rst_i) begin
      span_ready_o  <= 1'b1;
      has_length_q  <= 1'b0;
      burst_valid_o <= 1'b0;
    end else begin
      span_ready_o  <= span_ready_o ? !span_valid_i : burst_taken_i && ends_span;
      has_length_q  <= !span_ready_o && !burst_taken_i;
      burst_valid_o <= has_length_q && has_credits && !burst_taken_i;
    end

  generate
  if (MOST_CREDITS == 0) begin : g_free
    wire unused = ^new_credits_i;
    assign has_credits = 1'b1;
  end else begin : g_credits
    localparam int BITS = $clog2(MOST_CREDITS + 1);
    logic [BITS-1:0] credits_q;
    wire [BITS-1:0] minus_spent = burst_taken_i ? ~(BITS'(length_q)) : BITS'(0);
    assign has_credits = credits_q > BITS'(length_q);
    always_ff @(posedge clk_i)
      if (rst_i) credits_q <= BITS'(FIRST_CREDITS);
      else credits_q <= credits_q + minus_spent + BITS'(new_credits_i);
  end
  endgenerate
endmodule
