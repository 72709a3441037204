// Runs StoreInstructions: from the scratch memory to DRAM, a word a cycle. The next one starts once
// this one's last word is packed, and up to four may wait for their responses.
module o2h_store_mover #(
    parameter int BEAT_BYTES = 8,
    parameter int WORD_BYTES = 4,
    parameter int PIXELS = 3,
    parameter int SCRATCH_BITS = 8,
    parameter int OUTPUTS = 1
) (
    input  logic                    clk_i,
    input  logic                    rst_i,
    input  logic                    is_odd_frame_i,
    input  logic                    valid_i,
    output logic                    ready_o,
    input  logic [       25*32-1:0] instruction_i,
    output logic [     OUTPUTS-1:0] posts_o,            // a cycle, after `job_written_i`
    // To o2h_write_port. An instruction has ended with `job_written_i`.
    output logic                    push_o,
    output logic [BEAT_BYTES*9-1:0] beat_o,
    input  logic                    freed_i,
    output logic                    burst_valid_o,
    input  logic                    burst_taken_i,
    output logic [            37:0] burst_o,
    input  logic                    job_written_i,
    // To o2h_compute.
    output logic                    read_valid_o,
    input  logic                    read_ready_i,
    output logic [             7:0] read_bank_o,
    output logic [            31:0] read_address_o,
    input  logic                    read_data_valid_i,
    input  logic [WORD_BYTES*8-1:0] read_data_i
);
  localparam int OPEN_INSTRUCTIONS = 4;
  localparam int QUEUE_WORDS = 32;  // covers the cycles from a step until its word is packed
  localparam int LANE_BITS = $clog2(BEAT_BYTES);
  localparam int SIZE_BITS = $clog2(WORD_BYTES) + 1;

  logic [19*32-1:0] transfer, transfer_q;
  logic [31:0] posted_outputs;
  assign {transfer, posted_outputs} = instruction_i[4*32+:20*32];
  wire unused = ^{instruction_i, posted_outputs};

  logic [OUTPUTS-1:0] oldest_posts;
  logic is_idle_q, starts_q, is_packing_q, is_asking, may_open, unused_is_open;
  logic has_room, has_steps, has_slice, slice_ready, is_last_slice;
  assign ready_o = is_idle_q && may_open;
  wire copies = valid_i && ready_o;
  wire step = has_steps && has_room;
  wire packs = has_slice && slice_ready;

  always_ff @(posedge clk_i) begin
    if (is_idle_q) transfer_q <= transfer;
    starts_q <= !rst_i && copies;
    is_packing_q <= !rst_i && (copies || (is_packing_q && !(packs && is_last_slice)));
    is_idle_q <= rst_i || (!copies && !is_packing_q && !is_asking);
    posts_o <= !rst_i && job_written_i ? oldest_posts : OUTPUTS'(0);
  end

  o2h_credits #(.COUNT(OPEN_INSTRUCTIONS)) open_instructions (
      .clk_i, .rst_i, .spend_i(copies), .refund_i(job_written_i), .available_o(may_open));
  o2h_beat_queue #(.WIDTH(OUTPUTS), .DEPTH(OPEN_INSTRUCTIONS)) open_posts (
      .clk_i, .rst_i, .push_i(copies), .data_i(posted_outputs[OUTPUTS-1:0]),
      .valid_o(unused_is_open), .pop_i(job_written_i), .data_o(oldest_posts));
  logic unused_piece_step;
  o2h_pattern_bursts #(.BEAT_BYTES(BEAT_BYTES), .MOST_CREDITS(32), .FIRST_CREDITS(0)) requests (
      .pattern_i(transfer_q[7*32-1:0]), .start_i(starts_q), .busy_o(is_asking),
      .may_step_i(1'b1), .step_o(unused_piece_step), .jump_i(1'b0), .jump_offset_i(32'd0),
      .new_credits_i({1'b0, push_o}), .*);
  o2h_credits #(.COUNT(QUEUE_WORDS)) room (
      .clk_i, .rst_i, .spend_i(step), .refund_i(packs), .available_o(has_room));

  logic [LANE_BITS-1:0] new_lane, lane;
  logic [SIZE_BITS-1:0] new_bytes, bytes;
  logic [1:0] new_beats, beats;
  logic [7:0] new_bank;
  logic [SCRATCH_BITS-1:0] new_address, address;
  logic [WORD_BYTES*8-1:0] new_slice, slice;
  logic has_two_planes, has_new_shape, new_is_last, has_new_place, has_new_slice;
  logic unused_ends_piece, unused_place_is_last, unused_has_shape;
  assign read_address_o = 32'(address);

  o2h_transfer_slices #(
      .BEAT_BYTES(BEAT_BYTES),
      .WORD_BYTES(WORD_BYTES),
      .PIXELS(PIXELS),
      .SCRATCH_BITS(SCRATCH_BITS)
  ) steps (
      .clk_i, .rst_i, .is_odd_frame_i, .transfer_i(transfer_q), .has_two_planes_o(has_two_planes),
      .start_i(starts_q), .busy_o(has_steps), .step_i(step), .step_ends_piece_o(unused_ends_piece),
      .slice_valid_o(has_new_shape), .slice_lane_o(new_lane), .slice_bytes_o(new_bytes),
      .slice_beats_o(new_beats), .slice_is_last_o(new_is_last), .place_valid_o(has_new_place),
      .place_bank_o(new_bank), .place_address_o(new_address),
      .place_is_last_o(unused_place_is_last));
  o2h_beat_queue #(.WIDTH(8 + SCRATCH_BITS), .DEPTH(QUEUE_WORDS)) places (
      .clk_i, .rst_i, .push_i(has_new_place), .data_i({new_bank, new_address}),
      .valid_o(read_valid_o), .pop_i(read_valid_o && read_ready_i),
      .data_o({read_bank_o, address}));
  o2h_plane_shuffle #(.WORD_BYTES(WORD_BYTES), .JOINS(1'b1)) planes (
      .clk_i, .rst_i, .has_two_planes_i(has_two_planes), .valid_i(read_data_valid_i),
      .word_i(read_data_i), .valid_o(has_new_slice), .word_o(new_slice));

  // A slice's shape is always there before its bytes.
  o2h_beat_queue #(.WIDTH(WORD_BYTES * 8), .DEPTH(QUEUE_WORDS)) slices (
      .clk_i, .rst_i, .push_i(has_new_slice), .data_i(new_slice), .valid_o(has_slice),
      .pop_i(packs), .data_o(slice));
  o2h_beat_queue #(.WIDTH(3 + SIZE_BITS + LANE_BITS), .DEPTH(QUEUE_WORDS)) shapes (
      .clk_i, .rst_i, .push_i(has_new_shape), .data_i({new_is_last, new_beats, new_bytes, new_lane}),
      .valid_o(unused_has_shape), .pop_i(packs), .data_o({is_last_slice, beats, bytes, lane}));
  o2h_write_aligner #(.BEAT_BYTES(BEAT_BYTES), .WORD_BYTES(WORD_BYTES)) aligner (
      .slice_valid_i(has_slice), .slice_ready_o(slice_ready), .slice_lane_i(lane),
      .slice_bytes_i(bytes), .slice_beats_i(beats), .slice_i(slice), .*);
endmodule
