// Keeps the last 128 beats that came from DRAM, and cuts slices of up to a word out of them, from
// any byte on. A slice comes three cycles after it was asked for, filled up with zeros.
//
// Even and odd beats lie in two memories, so a slice may span two beats.
module o2h_read_aligner #(
    parameter int BEAT_BYTES = 8,
    parameter int WORD_BYTES = 4
) (
    input  logic                          clk_i,
    input  logic                          rst_i,
    input  logic                          beat_valid_i,
    input  logic [      BEAT_BYTES*8-1:0] beat_i,
    input  logic                          slice_valid_i,
    input  logic [$clog2(BEAT_BYTES)-1:0] slice_lane_i,   // of its first byte, in the oldest beat
    input  logic [  $clog2(WORD_BYTES):0] slice_bytes_i,
    input  logic [                   1:0] slice_beats_i,  // to drop after it; 0 unless valid
    output logic                          word_valid_o,
    output logic [      WORD_BYTES*8-1:0] word_o
);
  localparam int WIDTH = BEAT_BYTES * 8;
  localparam int LANE_BITS = $clog2(BEAT_BYTES);

  logic [6:0] free_place_q, oldest_q;
  logic [WIDTH-1:0] even_beat, odd_beat, merged_q, turned;
  wire [5:0] odd_row = oldest_q[6:1];
  wire [5:0] even_row = odd_row + 6'(oldest_q[0]);

  always_ff @(posedge clk_i)
    if (rst_i) begin
      free_place_q <= '0;
      oldest_q <= '0;
    end else begin
      free_place_q <= free_place_q + 7'(beat_valid_i);
      oldest_q <= oldest_q + 7'(slice_beats_i);
    end

  o2h_ram #(.WIDTH(WIDTH), .DEPTH(64), .STYLE("lut_ram")) even_beats (
      .clk_i, .write_i(beat_valid_i && !free_place_q[0]), .write_address_i(free_place_q[6:1]),
      .write_data_i(beat_i), .read_i(1'b1), .read_address_i(even_row), .read_data_o(even_beat));
  o2h_ram #(.WIDTH(WIDTH), .DEPTH(64), .STYLE("lut_ram")) odd_beats (
      .clk_i, .write_i(beat_valid_i && free_place_q[0]), .write_address_i(free_place_q[6:1]),
      .write_data_i(beat_i), .read_i(1'b1), .read_address_i(odd_row), .read_data_o(odd_beat));

  logic [BEAT_BYTES-1:0] is_from_odd_q;
  logic [WORD_BYTES-1:0] is_filler;
  logic [LANE_BITS-1:0] lane;
  wire [BEAT_BYTES-1:0] is_from_oldest = {BEAT_BYTES{1'b1}} << slice_lane_i;
  wire unused = ^turned;

  always_ff @(posedge clk_i) is_from_odd_q <= oldest_q[0] ? is_from_oldest : ~is_from_oldest;

  o2h_delay #(.WIDTH(WORD_BYTES + LANE_BITS), .STAGES(2)) to_rotation (
      .clk_i, .rst_i(1'b0), .data_i({{WORD_BYTES{1'b1}} << slice_bytes_i, slice_lane_i}),
      .data_o({is_filler, lane}));
  o2h_delay #(.STAGES(3)) to_word (.clk_i, .rst_i, .data_i(slice_valid_i), .data_o(word_valid_o));
  o2h_rotate #(.WIDTH(8), .COUNT(BEAT_BYTES)) rotate (
      .items_i(merged_q), .amount_i(lane), .items_o(turned));

  genvar b;
  generate
  for (b = 0; b < BEAT_BYTES; b = b + 1) begin : g_merge
    always_ff @(posedge clk_i)
      merged_q[b*8+:8] <= is_from_odd_q[b] ? odd_beat[b*8+:8] : even_beat[b*8+:8];
  end
  for (b = 0; b < WORD_BYTES; b = b + 1) begin : g_fill
    always_ff @(posedge clk_i) word_o[b*8+:8] <= is_filler[b] ? 8'd0 : turned[b*8+:8];
  end
  endgenerate
endmodule
