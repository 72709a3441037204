// One result for each run of RUN consecutive codes, which come IN_LANES to a beat: their maximum, or
// with SUM their rescaled sum. It stores no input.
module o2h_run_pool #(
    parameter int IN_LANES = 2,
    parameter int RUN = 5,
    parameter int IN_BITS = 8,
    parameter int LEVEL_BITS = IN_BITS,  // see o2h_unpack
    parameter int SUM = 1,
    parameter int TOTAL_BITS = 11,  // unsigned
    parameter int OUT_BITS = 8,
    `include "o2h_queue_declare.svh"
    `include "o2h_rescale_declare.svh"
    parameter logic [8*16-1:0] RESCALE_STYLE = "logic",
    parameter RESCALE_FILE = ""
) (
    input  logic                        clk_i,
    input  logic                        rst_i,
    input  logic                        in_valid_i,
    output logic                        in_ready_o,
    input  logic [IN_LANES*IN_BITS-1:0] in_data_i,
    output logic                        out_valid_o,
    input  logic                        out_ready_i,
    output logic [        OUT_BITS-1:0] out_data_o
);
  localparam int BEATS = (RUN + IN_LANES - 1) / IN_LANES;

  logic [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] unused_beat;
  logic [IN_LANES*LEVEL_BITS-1:0] levels;
  logic [TOTAL_BITS-1:0] total;
  logic last_beat, has_total;
  // Every beat waits for a credit, and the last of a run spends it.
  wire take = in_valid_i && in_ready_o;
  wire spend = take && last_beat;

  o2h_counter #(.COUNT(BEATS)) u_beat (
      .clk_i, .rst_i, .step_i(take), .value_o(unused_beat), .last_o(last_beat));
  o2h_channel_reduce #(
      .LANES(IN_LANES), .CHANNELS(RUN), .IN_BITS(LEVEL_BITS), .OUT_BITS(TOTAL_BITS), .SUM(SUM)
  ) u_reduce (
      .clk_i, .rst_i, .valid_i(take), .last_i(last_beat), .values_i(levels), .valid_o(has_total),
      .result_o(total));

  genvar l;
  generate
  for (l = 0; l < IN_LANES; l = l + 1) begin : g_lane
    o2h_unpack #(.CODE_BITS(IN_BITS), .LEVEL_BITS(LEVEL_BITS)) u_unpack (
        .code_i(in_data_i[l*IN_BITS+:IN_BITS]), .level_o(levels[l*LEVEL_BITS+:LEVEL_BITS]));
  end

  if (SUM != 0) begin : g_rescale
    o2h_sum_stream #(
        .LANES(1), .BEATS(1), .SUM_BITS(TOTAL_BITS + 1), .OUT_BITS(OUT_BITS),
        .QUEUE_CREDITS(QUEUE_CREDITS), .QUEUE_STYLE(QUEUE_STYLE),
        `include "o2h_rescale_forward.svh"
        .RESCALE_STYLE(RESCALE_STYLE), .RESCALE_FILE(RESCALE_FILE)
    ) u_rescale (
        .clk_i, .rst_i, .credit_o(in_ready_o), .spend_i(spend), .valid_i(has_total),
        .sums_i({1'b0, total}), .out_valid_o, .out_ready_i, .out_data_o);
  end else begin : g_maximum
    o2h_result_queue #(.WIDTH(OUT_BITS), .CREDITS(QUEUE_CREDITS), .STYLE(QUEUE_STYLE)) u_queue (
        .clk_i, .rst_i, .credit_o(in_ready_o), .spend_i(spend), .valid_i(has_total), .last_i(1'b1),
        .data_i(total), .out_valid_o, .out_ready_i, .out_data_o);
  end
  endgenerate
endmodule
