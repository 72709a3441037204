// The engine's streams, side by side, with the first one lowest. Each input is a client of an
// o2h_write_port, and each output one of an o2h_read_port.
module o2h_streams #(
    `include "o2h_streams_declare.svh"
    parameter int BEAT_BYTES = 8
) (
    input  logic                           clk_i,
    input  logic                           rst_i,
    input  logic [             INPUTS-1:0] in_valid_i,
    output logic [             INPUTS-1:0] in_ready_o,
    input  logic [           IN_WIDTH-1:0] in_data_i,
    output logic [             INPUTS-1:0] has_begun_o,
    output logic [             INPUTS-1:0] has_arrived_o,
    input  logic                           frame_ends_i,
    output logic [             INPUTS-1:0] write_push_o,
    output logic [INPUTS*BEAT_BYTES*9-1:0] write_beats_o,
    input  logic [             INPUTS-1:0] write_freed_i,
    output logic [             INPUTS-1:0] write_valid_o,
    input  logic [             INPUTS-1:0] write_taken_i,
    output logic [          INPUTS*38-1:0] write_bursts_o,
    input  logic [             INPUTS-1:0] job_written_i,
    output logic [            OUTPUTS-1:0] out_valid_o,
    input  logic [            OUTPUTS-1:0] out_ready_i,
    output logic [          OUT_WIDTH-1:0] out_data_o,
    input  logic [            OUTPUTS-1:0] posts_i,
    output logic [            OUTPUTS-1:0] has_free_buffer_o,
    output logic [            OUTPUTS-1:0] read_valid_o,
    input  logic [            OUTPUTS-1:0] read_taken_i,
    output logic [         OUTPUTS*38-1:0] read_bursts_o,
    input  logic [            OUTPUTS-1:0] beat_valid_i,
    input  logic                           beat_ends_job_i,
    input  logic [       BEAT_BYTES*8-1:0] beat_i
);
  genvar s;
  generate
  for (s = 0; s < INPUTS; s = s + 1) begin : g_input
    localparam int BYTES = IN_BEAT_BYTES[s*32+:32];
    localparam int POSITION = IN_POSITIONS[s*32+:32];
    o2h_input_stream #(
        .BEAT_BYTES  (BEAT_BYTES),
        .STREAM_BYTES(BYTES),
        .FRAME_BYTES (IN_FRAME_BYTES[s*32+:32]),
        .EVEN_OFFSET (IN_EVEN_OFFSETS[s*32+:32]),
        .ODD_OFFSET  (IN_ODD_OFFSETS[s*32+:32])
    ) stream (
        .clk_i,
        .rst_i,
        .in_valid_i(in_valid_i[s]),
        .in_ready_o(in_ready_o[s]),
        .in_data_i(in_data_i[POSITION+:BYTES*8]),
        .has_begun_o(has_begun_o[s]),
        .has_arrived_o(has_arrived_o[s]),
        .frame_ends_i,
        .push_o(write_push_o[s]),
        .beat_o(write_beats_o[s*BEAT_BYTES*9+:BEAT_BYTES*9]),
        .freed_i(write_freed_i[s]),
        .burst_valid_o(write_valid_o[s]),
        .burst_taken_i(write_taken_i[s]),
        .burst_o(write_bursts_o[s*38+:38]),
        .job_written_i(job_written_i[s])
    );
  end

  for (s = 0; s < OUTPUTS; s = s + 1) begin : g_output
    localparam int BYTES = OUT_BEAT_BYTES[s*32+:32];
    localparam int POSITION = OUT_POSITIONS[s*32+:32];
    o2h_output_stream #(
        .BEAT_BYTES  (BEAT_BYTES),
        .STREAM_BYTES(BYTES),
        .QUEUE_BEATS (OUT_QUEUE_BEATS[s*32+:32]),
        .FRAME_BYTES (OUT_FRAME_BYTES[s*32+:32]),
        .EVEN_OFFSET (OUT_EVEN_OFFSETS[s*32+:32]),
        .ODD_OFFSET  (OUT_ODD_OFFSETS[s*32+:32])
    ) stream (
        .clk_i,
        .rst_i,
        .post_i(posts_i[s]),
        .has_free_buffer_o(has_free_buffer_o[s]),
        .out_valid_o(out_valid_o[s]),
        .out_ready_i(out_ready_i[s]),
        .out_data_o(out_data_o[POSITION+:BYTES*8]),
        .burst_valid_o(read_valid_o[s]),
        .burst_taken_i(read_taken_i[s]),
        .burst_o(read_bursts_o[s*38+:38]),
        .beat_valid_i(beat_valid_i[s]),
        .beat_ends_job_i,
        .beat_i
    );
  end
  endgenerate
endmodule
