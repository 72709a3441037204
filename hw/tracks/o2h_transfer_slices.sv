// Steps through a Transfer, one word of the scratch memory at a time. Each step also stands for a
// slice of the bytes in DRAM: a word's worth, or what is left of the pixel, which may be nothing in
// a chunk's second step.
//
// The transfer must be steady from `start_i` until its last place has come out. A step may be taken
// whenever busy_o is high. Its slice comes two cycles later, and its place four.
module o2h_transfer_slices #(
    parameter int BEAT_BYTES = 8,
    parameter int WORD_BYTES = 4,
    parameter int PIXELS = 3,
    parameter int SCRATCH_BITS = 8  // of an address
) (
    input  logic                          clk_i,
    input  logic                          rst_i,
    input  logic                          is_odd_frame_i,
    input  logic [             19*32-1:0] transfer_i,
    output logic                          has_two_planes_o,
    input  logic                          start_i,
    output logic                          busy_o,
    input  logic                          step_i,
    output logic                          step_ends_piece_o,
    output logic                          slice_valid_o,
    output logic [$clog2(BEAT_BYTES)-1:0] slice_lane_o,       // of its first byte, in a beat
    output logic [  $clog2(WORD_BYTES):0] slice_bytes_o,
    output logic [                   1:0] slice_beats_o,      // that end with it; 0 unless valid
    output logic                          slice_is_last_o,
    output logic                          place_valid_o,
    output logic [                   7:0] place_bank_o,
    output logic [      SCRATCH_BITS-1:0] place_address_o,
    output logic                          place_is_last_o
);
  localparam int LANE_BITS = $clog2(BEAT_BYTES);
  localparam int WORD_BITS = $clog2(WORD_BYTES);
  localparam int SIZE_BITS = WORD_BITS + 1;
  localparam int CHUNK_BITS = 25 - WORD_BITS;

  logic [31:0] even_offset, odd_offset, rows, row_stride, pieces, piece_stride, piece_bytes;
  logic [31:0] piece_pixels, pixel_bytes, planes;
  logic [9*32-1:0] walk;
  assign {walk, planes, pixel_bytes, piece_pixels, piece_bytes, piece_stride, pieces, row_stride,
          rows, odd_offset, even_offset} = transfer_i;
  wire unused = ^{planes, pixel_bytes, piece_pixels, piece_bytes, piece_stride, pieces, row_stride,
                  rows, odd_offset, even_offset};
  assign has_two_planes_o = planes[1];

  // A pixel's bytes plus those of a chunk, less one. The high bits count its chunks, and the low
  // ones are the place of its last byte in the last chunk.
  logic [24:0] rounded_bytes_q;
  wire [CHUNK_BITS-1:0] chunks = rounded_bytes_q[24:WORD_BITS] >> has_two_planes_o;
  wire ends_in_second_slice = has_two_planes_o && rounded_bytes_q[WORD_BITS];
  wire [SIZE_BITS-1:0] last_slice_bytes = SIZE_BITS'(rounded_bytes_q[WORD_BITS-1:0]) + 1'b1;

  logic started_q, ends_chunk_q, is_last_chunk, is_last_pixel, is_last_piece, is_last_row;
  wire ends_pixel = ends_chunk_q && is_last_chunk;
  assign step_ends_piece_o = ends_pixel && is_last_pixel;
  wire ends_row = step_ends_piece_o && is_last_piece;
  wire is_last = ends_row && is_last_row;

  o2h_loop #(.BITS(CHUNK_BITS)) chunk_loop (
      .clk_i, .restart_i(!busy_o), .count_i(chunks), .step_i(step_i && ends_chunk_q),
      .last_o(is_last_chunk));
  o2h_loop pixel_loop (
      .clk_i, .restart_i(!busy_o), .count_i(piece_pixels[14:0]), .step_i(step_i && ends_pixel),
      .last_o(is_last_pixel));
  o2h_loop piece_loop (
      .clk_i, .restart_i(!busy_o), .count_i(pieces[14:0]), .step_i(step_i && step_ends_piece_o),
      .last_o(is_last_piece));
  o2h_loop row_loop (
      .clk_i, .restart_i(!busy_o), .count_i(rows[14:0]), .step_i(step_i && ends_row),
      .last_o(is_last_row));

  always_ff @(posedge clk_i) begin
    rounded_bytes_q <= pixel_bytes[24:0] + 25'({has_two_planes_o, {WORD_BITS{1'b1}}});
    started_q <= !rst_i && start_i;
    busy_o <= !rst_i && (started_q || (busy_o && !(step_i && is_last)));
    if (!busy_o) ends_chunk_q <= !has_two_planes_o;
    else if (step_i && has_two_planes_o) ends_chunk_q <= !ends_chunk_q;
  end

  // A cycle after the step.
  logic [SIZE_BITS-1:0] bytes_q;
  logic stepped_q, ended_pixel_q, ended_piece_q, ended_row_q, was_last_q;
  wire is_second_slice = has_two_planes_o && ends_chunk_q;

  always_ff @(posedge clk_i) begin
    stepped_q <= !rst_i && step_i;
    {ended_pixel_q, ended_piece_q, ended_row_q, was_last_q} <=
        {ends_pixel, step_ends_piece_o, ends_row, is_last};
    if (is_last_chunk && is_second_slice == ends_in_second_slice) bytes_q <= last_slice_bytes;
    else if (is_last_chunk && is_second_slice) bytes_q <= '0;
    else bytes_q <= SIZE_BITS'(WORD_BYTES);
  end

  // Of the offsets in DRAM only the lanes matter here.
  logic [LANE_BITS-1:0] lane_q, piece_lane_q, row_lane_q;
  wire [LANE_BITS-1:0] first_lane =
      is_odd_frame_i ? odd_offset[LANE_BITS-1:0] : even_offset[LANE_BITS-1:0];
  wire [LANE_BITS-1:0] next_row_lane = row_lane_q + row_stride[LANE_BITS-1:0];
  wire [LANE_BITS-1:0] next_piece_lane = piece_lane_q + piece_stride[LANE_BITS-1:0];
  wire [LANE_BITS:0] end_lane = {1'b0, lane_q} + (LANE_BITS + 1)'(bytes_q);
  wire fills_beat = end_lane[LANE_BITS];
  wire leaves_beat = ended_piece_q && end_lane[LANE_BITS-1:0] != '0;

  always_ff @(posedge clk_i) begin
    if (start_i) {lane_q, piece_lane_q, row_lane_q} <= {3{first_lane}};
    else if (stepped_q && ended_row_q) {lane_q, piece_lane_q, row_lane_q} <= {3{next_row_lane}};
    else if (stepped_q && ended_piece_q) {lane_q, piece_lane_q} <= {2{next_piece_lane}};
    else if (stepped_q) lane_q <= end_lane[LANE_BITS-1:0];

    slice_valid_o <= !rst_i && stepped_q;
    slice_lane_o <= lane_q;
    slice_bytes_o <= bytes_q;
    slice_is_last_o <= was_last_q;
    if (rst_i || !stepped_q) slice_beats_o <= 2'd0;
    else slice_beats_o <= {fills_beat && leaves_beat, fills_beat != leaves_beat};
  end

  o2h_transfer_places #(.PIXELS(PIXELS), .SCRATCH_BITS(SCRATCH_BITS)) places (
      .walk_i(walk), .step_i(stepped_q), .ends_pixel_i(ended_pixel_q), .ends_row_i(ended_row_q),
      .is_last_i(was_last_q), .*);
endmodule
