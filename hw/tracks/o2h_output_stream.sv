// Sends each posted frame of an output stream, from its two buffers in turn. A buffer is free again
// once its last beat has been read. Nothing is offered during a reset.
module o2h_output_stream #(
    parameter int BEAT_BYTES = 8,  // of the DRAM
    parameter int STREAM_BYTES = 2,
    parameter int QUEUE_BEATS = 32,  // a power of two, at least 16
    parameter logic [31:0] FRAME_BYTES = 32'd100,
    parameter logic [31:0] EVEN_OFFSET = 32'd0,
    parameter logic [31:0] ODD_OFFSET = 32'd4096
) (
    input  logic                      clk_i,
    input  logic                      rst_i,
    input  logic                      post_i,
    output logic                      has_free_buffer_o,
    output logic                      out_valid_o,
    input  logic                      out_ready_i,
    output logic [STREAM_BYTES*8-1:0] out_data_o,
    // To o2h_read_port.
    output logic                      burst_valid_o,
    input  logic                      burst_taken_i,
    output logic [              37:0] burst_o,
    input  logic                      beat_valid_i,
    input  logic                      beat_ends_job_i,
    input  logic [  BEAT_BYTES*8-1:0] beat_i
);
  logic [BEAT_BYTES*8-1:0] beat;
  logic has_post, is_between_frames, has_beat, takes_beat, is_valid, freed_q;
  wire pop = has_beat && takes_beat;
  assign out_valid_o = is_valid && !rst_i;

  always_ff @(posedge clk_i) freed_q <= !rst_i && pop;

  o2h_credits #(.COUNT(2)) free_buffers (
      .clk_i, .rst_i, .spend_i(post_i), .refund_i(beat_valid_i && beat_ends_job_i),
      .available_o(has_free_buffer_o));
  o2h_stock #(.MOST(2)) posts (
      .clk_i, .rst_i, .add_i(post_i), .remove_i(has_post && is_between_frames), .any_o(has_post));
  o2h_stream_bursts #(
      .BEAT_BYTES(BEAT_BYTES),
      .FRAME_BYTES(FRAME_BYTES),
      .EVEN_OFFSET(EVEN_OFFSET),
      .ODD_OFFSET(ODD_OFFSET),
      .MOST_CREDITS(QUEUE_BEATS),
      .FIRST_CREDITS(QUEUE_BEATS)
  ) requests (
      .frame_valid_i(has_post), .frame_ready_o(is_between_frames), .new_credit_i(freed_q), .*);

  o2h_beat_queue #(.WIDTH(BEAT_BYTES * 8), .DEPTH(QUEUE_BEATS)) queue (
      .clk_i, .rst_i, .push_i(beat_valid_i), .data_i(beat_i), .valid_o(has_beat), .pop_i(pop),
      .data_o(beat));
  o2h_stream_resize #(
      .IN_BYTES(BEAT_BYTES),
      .OUT_BYTES(STREAM_BYTES),
      .FRAME_BYTES(FRAME_BYTES)
  ) resize (
      .in_valid_i(has_beat), .in_ready_o(takes_beat), .in_data_i(beat), .out_valid_o(is_valid), .*);
endmodule
