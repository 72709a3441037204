// Writes the frames of an input stream to its two buffers in turn. The end of the engine's frame
// frees the older buffer. It is not ready during a reset.
module o2h_input_stream #(
    parameter int BEAT_BYTES = 8,  // of the DRAM
    parameter int STREAM_BYTES = 2,
    parameter logic [31:0] FRAME_BYTES = 32'd100,
    parameter logic [31:0] EVEN_OFFSET = 32'd0,
    parameter logic [31:0] ODD_OFFSET = 32'd4096
) (
    input  logic                      clk_i,
    input  logic                      rst_i,
    input  logic                      in_valid_i,
    output logic                      in_ready_o,
    input  logic [STREAM_BYTES*8-1:0] in_data_i,
    // Of the engine's present frame, or between two frames of the next.
    output logic                      has_begun_o,
    output logic                      has_arrived_o,
    input  logic                      frame_ends_i,
    // To o2h_write_port.
    output logic                      push_o,
    output logic [  BEAT_BYTES*9-1:0] beat_o,
    input  logic                      freed_i,
    output logic                      burst_valid_o,
    input  logic                      burst_taken_i,
    output logic [              37:0] burst_o,
    input  logic                      job_written_i
);
  logic [BEAT_BYTES*8-1:0] data;
  logic is_ready, has_beat, has_room, has_free_buffer, is_between_frames, is_first_burst_q;
  wire begins = burst_taken_i && is_first_burst_q;

  assign in_ready_o = is_ready && !rst_i;
  assign push_o = has_beat && has_room && !rst_i;
  assign beat_o = {{BEAT_BYTES{1'b1}}, data};  // a buffer has room for whole beats

  always_ff @(posedge clk_i)
    is_first_burst_q <= is_between_frames || (is_first_burst_q && !burst_taken_i);

  o2h_stream_resize #(
      .IN_BYTES(STREAM_BYTES),
      .OUT_BYTES(BEAT_BYTES),
      .FRAME_BYTES(FRAME_BYTES)
  ) resize (
      .in_ready_o(is_ready), .out_valid_o(has_beat), .out_ready_i(has_room), .out_data_o(data), .*);
  o2h_credits #(.COUNT(32)) room (
      .clk_i, .rst_i, .spend_i(push_o), .refund_i(freed_i), .available_o(has_room));
  o2h_stream_bursts #(
      .BEAT_BYTES(BEAT_BYTES),
      .FRAME_BYTES(FRAME_BYTES),
      .EVEN_OFFSET(EVEN_OFFSET),
      .ODD_OFFSET(ODD_OFFSET),
      .MOST_CREDITS(32),
      .FIRST_CREDITS(0)
  ) requests (
      .frame_valid_i(has_free_buffer), .frame_ready_o(is_between_frames), .new_credit_i(push_o),
      .*);

  o2h_credits #(.COUNT(2)) free_buffers (
      .clk_i, .rst_i, .spend_i(begins), .refund_i(frame_ends_i), .available_o(has_free_buffer));
  o2h_stock #(.MOST(2)) begun_frames (
      .clk_i, .rst_i, .add_i(begins), .remove_i(frame_ends_i), .any_o(has_begun_o));
  o2h_stock #(.MOST(2)) arrived_frames (
      .clk_i, .rst_i, .add_i(job_written_i), .remove_i(frame_ends_i), .any_o(has_arrived_o));
endmodule
