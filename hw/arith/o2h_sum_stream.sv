// The end of a unit whose sums come pixel by pixel in BEATS beats: o2h_rescale, and the
// o2h_result_queue behind it. The unit spends a credit on each beat before it starts on it.
module o2h_sum_stream #(
    parameter int LANES = 2,
    parameter int BEATS = 3,
    parameter int SUM_BITS = 9,
    parameter int OUT_BITS = 8,
    `include "o2h_queue_declare.svh"
    `include "o2h_rescale_declare.svh"
    parameter logic [8*16-1:0] RESCALE_STYLE = "logic",
    parameter RESCALE_FILE = ""
) (
    input  logic                      clk_i,
    input  logic                      rst_i,
    output logic                      credit_o,
    input  logic                      spend_i,
    input  logic                      valid_i,
    input  logic [LANES*SUM_BITS-1:0] sums_i,
    output logic                      out_valid_o,
    input  logic                      out_ready_i,
    output logic [LANES*OUT_BITS-1:0] out_data_o
);
  logic [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] beat;
  logic [LANES*OUT_BITS-1:0] codes;
  logic rescaled, unused_last, unused_tag;

  o2h_counter #(.COUNT(BEATS)) beats (
      .clk_i, .rst_i, .step_i(valid_i), .value_o(beat), .last_o(unused_last));
  o2h_rescale #(
      .LANES(LANES),
      .SUM_BITS(SUM_BITS),
      .OUT_BITS(OUT_BITS),
      .ROWS(BEATS),
      `include "o2h_rescale_forward.svh"
      .RESCALE_STYLE(RESCALE_STYLE),
      .RESCALE_FILE(RESCALE_FILE)
  ) rescale (
      .clk_i, .rst_i, .valid_i, .tag_i(1'b0), .index_i(beat), .sums_i, .valid_o(rescaled),
      .tag_o(unused_tag), .codes_o(codes));
  o2h_result_queue #(
      .WIDTH(LANES * OUT_BITS), .CREDITS(QUEUE_CREDITS), .STYLE(QUEUE_STYLE)
  ) results (
      .valid_i(rescaled), .last_i(1'b1), .data_i(codes), .*);
endmodule
