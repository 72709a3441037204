// Keeps the BEATS beats of each pixel for a second pass. `start_i` plays the oldest pixel, a beat
// per cycle from three cycles later. It may come with the pixel's last beat, or up to
// DEPTH - BEATS - 2 cycles after it, and at least BEATS cycles after the start before.
module o2h_replay #(
    parameter int WIDTH = 8,
    parameter int BEATS = 3,
    parameter int DEPTH = 5,
    parameter logic [8*16-1:0] STYLE = "logic"
) (
    input  logic             clk_i,
    input  logic             rst_i,
    input  logic             valid_i,
    input  logic [WIDTH-1:0] data_i,
    input  logic             start_i,
    output logic             valid_o,
    output logic             last_o,
    output logic [WIDTH-1:0] data_o
);
  // Block RAM is followed by a second register. The other styles start a cycle later instead.
  localparam int LATE_STAGES = STYLE == "block" || STYLE == "large" ? 1 : 0;

  logic [$clog2(DEPTH)-1:0] write_address, read_address;
  logic [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] unused_beat;
  logic [WIDTH-1:0] word;
  logic unused_write_wraps, unused_read_wraps, starts, last_beat, reads_q;

  o2h_delay #(.WIDTH(1), .STAGES(1 - LATE_STAGES)) start (
      .clk_i, .rst_i, .data_i(start_i), .data_o(starts));
  always_ff @(posedge clk_i) reads_q <= !rst_i && (starts || (reads_q && !last_beat));

  o2h_counter #(.COUNT(DEPTH)) writes (
      .clk_i, .rst_i, .step_i(valid_i), .value_o(write_address), .last_o(unused_write_wraps));
  o2h_counter #(.COUNT(DEPTH)) reads (
      .clk_i, .rst_i, .step_i(reads_q), .value_o(read_address), .last_o(unused_read_wraps));
  o2h_counter #(.COUNT(BEATS)) beats (
      .clk_i, .rst_i, .step_i(reads_q), .value_o(unused_beat), .last_o(last_beat));
  o2h_ram #(.WIDTH(WIDTH), .DEPTH(DEPTH), .STYLE(STYLE)) store (
      .clk_i, .write_i(valid_i), .write_address_i(write_address), .write_data_i(data_i),
      .read_i(reads_q), .read_address_i(read_address), .read_data_o(word));

  o2h_delay #(.WIDTH(2), .STAGES(1 + LATE_STAGES)) marks (
      .clk_i, .rst_i, .data_i({reads_q, last_beat}), .data_o({valid_o, last_o}));
  o2h_delay #(.WIDTH(WIDTH), .STAGES(LATE_STAGES)) words (
      .clk_i, .rst_i(1'b0), .data_i(word), .data_o);
endmodule
