// Offers the bursts of a stream's frames, each as a job of o2h_burst_splitter, from or to its two
// buffers in turn.
module o2h_stream_bursts #(
    parameter int BEAT_BYTES = 8,
    parameter logic [31:0] FRAME_BYTES = 32'd100,
    parameter logic [31:0] EVEN_OFFSET = 32'd0,
    parameter logic [31:0] ODD_OFFSET = 32'd4096,
    parameter int MOST_CREDITS = 32,
    parameter int FIRST_CREDITS = 32
) (
    input  logic        clk_i,
    input  logic        rst_i,
    input  logic        frame_valid_i,
    output logic        frame_ready_o,
    input  logic        new_credit_i,
    output logic        burst_valid_o,
    input  logic        burst_taken_i,
    output logic [37:0] burst_o
);
  localparam int OFFSET_BITS = $clog2(33'(ODD_OFFSET) + 33'(FRAME_BYTES));
  localparam int SIZE_BITS = FRAME_BYTES < 256 ? 8 : $clog2(FRAME_BYTES + 1);

  logic is_odd_q;
  always_ff @(posedge clk_i) is_odd_q <= !rst_i && is_odd_q != (frame_valid_i && frame_ready_o);

  o2h_burst_splitter #(
      .BEAT_BYTES(BEAT_BYTES),
      .OFFSET_BITS(OFFSET_BITS),
      .SIZE_BITS(SIZE_BITS),
      .MOST_CREDITS(MOST_CREDITS),
      .FIRST_CREDITS(FIRST_CREDITS)
  ) splitter (
      .span_valid_i(frame_valid_i),
      .span_ready_o(frame_ready_o),
      .span_offset_i(is_odd_q ? ODD_OFFSET[OFFSET_BITS-1:0] : EVEN_OFFSET[OFFSET_BITS-1:0]),
      .span_bytes_i(FRAME_BYTES[SIZE_BITS-1:0]),
      .span_ends_job_i(1'b1),
      .new_credits_i({1'b0, new_credit_i}),
      .*
  );
endmodule
