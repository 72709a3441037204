// Softmax or log-softmax over the channels of each pixel, as ir/ops/softmax.h defines it. Three
// passes work on successive pixels at once: the largest code, the total of the powers of the
// distances from it, and the results.
module o2h_softmax #(
    parameter int LANES = 2,
    parameter int CHANNELS = 5,
    parameter int IN_BITS = 8,
    parameter int OUT_BITS = 8,
    parameter int FRACTION_BITS = 4,
    parameter int GUARD_BITS = 1,
    parameter int ONE_BIT = 22,
    parameter int LOGARITHM = 0,
    parameter logic [8*16-1:0] CODES_STYLE = "logic",
    parameter logic [8*16-1:0] DISTANCES_STYLE = "logic",
    parameter POWER_FILE = "",
    parameter logic [8*16-1:0] POWER_STYLE = "logic",
    parameter LOG_FILE = "",
    parameter logic [8*16-1:0] LOG_STYLE = "logic",
    `include "o2h_queue_declare.svh"
    `include "o2h_rescale_declare.svh"
    parameter logic [8*16-1:0] RESCALE_STYLE = "logic",
    parameter RESCALE_FILE = ""
) (
    input  logic                      clk_i,
    input  logic                      rst_i,
    input  logic                      in_valid_i,
    output logic                      in_ready_o,
    input  logic [ LANES*IN_BITS-1:0] in_data_i,
    output logic                      out_valid_o,
    input  logic                      out_ready_i,
    output logic [LANES*OUT_BITS-1:0] out_data_o
);
  localparam int BEATS = (CHANNELS + LANES - 1) / LANES;
  localparam int REDUCE_STAGES = $clog2(LANES) + 2;
  localparam int POWER_BITS = ONE_BIT + 1;
  localparam int TOTAL_BITS = ONE_BIT + $clog2(CHANNELS + 1);
  localparam int LOG_BITS = $clog2(TOTAL_BITS - ONE_BIT + 1) + FRACTION_BITS;
  localparam int DISTANCE_BITS = IN_BITS + GUARD_BITS;
  localparam int LEVEL_BITS = (DISTANCE_BITS > LOG_BITS ? DISTANCE_BITS : LOG_BITS) + 1;  // of both
  localparam int SUM_BITS = (LOGARITHM != 0 ? LEVEL_BITS : POWER_BITS) + 1;
  localparam int LAST_STAGES = LOGARITHM != 0 ? 1 : 4;

  logic enable, found, second_pass, powered, totalled, unused_logged, third_pass, finished;
  logic [IN_BITS-1:0] largest, largest_q;
  logic [LANES*IN_BITS-1:0] codes, distances_q, distances;
  logic [LANES*POWER_BITS-1:0] powers;
  logic [TOTAL_BITS-1:0] total;
  logic [LOG_BITS-1:0] logarithm;
  logic [LANES*SUM_BITS-1:0] sums;
  logic [3:0] second_advance, log_advance;
  logic [LAST_STAGES-1:0] third_advance;

  assign in_ready_o = enable;

  o2h_channel_reduce #(
      .LANES(LANES), .CHANNELS(CHANNELS), .IN_BITS(IN_BITS), .OUT_BITS(IN_BITS), .SUM(0)
  ) maximum (
      .enable_i(enable), .valid_i (in_valid_i), .values_i(in_data_i), .valid_o (found),
      .result_o(largest), .*);
  o2h_replay #(
      .WIDTH(LANES * IN_BITS), .BEATS(BEATS), .DEPTH(BEATS + REDUCE_STAGES), .STYLE(CODES_STYLE)
  ) code_store (
      .enable_i(enable), .valid_i (in_valid_i), .data_i (in_data_i), .start_i (found),
      .valid_o (second_pass), .data_o (codes), .*);
  always_ff @(posedge clk_i) if (enable && found) largest_q <= largest;

  o2h_pipeline #(.STAGES(4)) second (
      .clk_i, .rst_i, .enable_i(enable), .valid_i(second_pass), .advance_o(second_advance),
      .valid_o(powered));
  o2h_channel_reduce #(
      .LANES(LANES), .CHANNELS(CHANNELS), .IN_BITS(POWER_BITS), .OUT_BITS(TOTAL_BITS), .SUM(1)
  ) adder (
      .enable_i(enable), .valid_i (powered), .values_i(powers), .valid_o (totalled),
      .result_o(total), .*);
  o2h_pipeline #(.STAGES(4)) log_stages (
      .clk_i, .rst_i, .enable_i(enable), .valid_i(totalled), .advance_o(log_advance),
      .valid_o(unused_logged));
  o2h_logarithm #(
      .IN_BITS(TOTAL_BITS), .FRACTION_BITS(FRACTION_BITS), .ONE_BIT(ONE_BIT), .FILE(LOG_FILE),
      .STYLE(LOG_STYLE)
  ) log (
      .clk_i, .advance_i(log_advance), .total_i(total), .logarithm_o(logarithm));
  o2h_replay #(
      .WIDTH(LANES * IN_BITS), .BEATS(BEATS), .DEPTH(BEATS + REDUCE_STAGES + 6),
      .STYLE(DISTANCES_STYLE)
  ) distance_store (
      .enable_i(enable), .valid_i (second_advance[1]), .data_i (distances_q),
      .start_i (log_advance[3]), .valid_o (third_pass), .data_o (distances), .*);
  o2h_pipeline #(.STAGES(LAST_STAGES)) third (
      .clk_i, .rst_i, .enable_i(enable), .valid_i(third_pass), .advance_o(third_advance),
      .valid_o(finished));

  for (genvar l = 0; l < LANES; l++) begin : g_lane
    logic [IN_BITS-1:0] distance_q;
    logic [LEVEL_BITS-1:0] level_q;
    assign distances_q[l*IN_BITS+:IN_BITS] = distance_q;

    always_ff @(posedge clk_i) begin
      if (second_advance[0]) distance_q <= largest_q - codes[l*IN_BITS+:IN_BITS];
      if (third_advance[0])
        level_q <= (LEVEL_BITS'(distances[l*IN_BITS+:IN_BITS]) << GUARD_BITS) +
            LEVEL_BITS'(logarithm);
    end

    o2h_power #(
        .IN_BITS(LEVEL_BITS), .FRACTION_BITS(FRACTION_BITS), .ONE_BIT(ONE_BIT), .FILE(POWER_FILE),
        .STYLE(POWER_STYLE)
    ) share (
        .clk_i, .advance_i(second_advance[3:1]), .d_i(LEVEL_BITS'(distance_q) << GUARD_BITS),
        .power_o(powers[l*POWER_BITS+:POWER_BITS]));

    if (LOGARITHM != 0) begin : g_level
      assign sums[l*SUM_BITS+:SUM_BITS] = {1'b0, level_q};
    end else begin : g_probability
      logic [POWER_BITS-1:0] power;
      assign sums[l*SUM_BITS+:SUM_BITS] = {1'b0, power};
      o2h_power #(
          .IN_BITS(LEVEL_BITS), .FRACTION_BITS(FRACTION_BITS), .ONE_BIT(ONE_BIT), .FILE(POWER_FILE),
          .STYLE(POWER_STYLE)
      ) probability (
          .clk_i, .advance_i(third_advance[3:1]), .d_i(level_q), .power_o(power));
    end
  end

  o2h_sum_stream #(
      .LANES(LANES), .BEATS(1), .SUM_BITS(SUM_BITS), .OUT_BITS(OUT_BITS),
      .QUEUE_CREDITS(QUEUE_CREDITS), .QUEUE_STYLE(QUEUE_STYLE),
      `include "o2h_rescale_forward.svh"
      .RESCALE_STYLE(RESCALE_STYLE), .RESCALE_FILE(RESCALE_FILE)
  ) rescale (
      .credit_o(enable),
      .spend_i(enable && finished),
      .valid_i(enable && finished),
      .sums_i(sums),
      .*
  );
endmodule
