// Softmax or log-softmax over the channels of each pixel, as ir/ops/softmax.h defines it. Three
// passes work on successive pixels at once: the largest code, the total of the powers of the
// distances from it, and the results.
//
// A beat spends its credit as it enters, so nothing behind the input ever waits. The queue
// therefore has room for all that is on its way, a little over two pixels.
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
  // Cycles through an o2h_power, and from `start_i` to the first beat of an o2h_replay.
  localparam int POWER_STAGES = 3;
  localparam int REPLAY_STAGES = 3;
  localparam int LOG_STAGES = 5;  // from a total to its logarithm

  logic [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] unused_beat;
  logic last_enters, found, codes_start, code_is_valid, code_is_last, distance_is_valid;
  logic power_is_valid, power_is_last, totalled, distances_start, loads_logarithm;
  logic third_pass, unused_last, finished;
  logic [IN_BITS-1:0] largest, largest_q;
  logic [LANES*IN_BITS-1:0] codes, new_distances, distances;
  logic [LANES*POWER_BITS-1:0] powers;
  logic [TOTAL_BITS-1:0] total;
  logic [LOG_BITS-1:0] logarithm;
  logic [LANES*SUM_BITS-1:0] sums;
  wire take = in_valid_i && in_ready_o;

  // First pass. The codes are played again so that the first arrives together with `largest_q`.
  o2h_counter #(.COUNT(BEATS)) beats (
      .clk_i, .rst_i, .step_i(take), .value_o(unused_beat), .last_o(last_enters));
  o2h_channel_reduce #(
      .LANES(LANES), .CHANNELS(CHANNELS), .IN_BITS(IN_BITS), .OUT_BITS(IN_BITS), .SUM(0)
  ) maximum (
      .clk_i, .rst_i, .valid_i(take), .last_i(last_enters), .values_i(in_data_i),
      .valid_o(found), .result_o(largest));
  always_ff @(posedge clk_i) if (found) largest_q <= largest;

  o2h_delay #(.WIDTH(1), .STAGES(REDUCE_STAGES + 1 - REPLAY_STAGES)) before_codes (
      .clk_i, .rst_i, .data_i(take && last_enters), .data_o(codes_start));
  o2h_replay #(
      .WIDTH(LANES * IN_BITS), .BEATS(BEATS), .DEPTH(BEATS + REDUCE_STAGES), .STYLE(CODES_STYLE)
  ) code_store (
      .clk_i, .rst_i, .valid_i(take), .data_i(in_data_i), .start_i(codes_start),
      .valid_o(code_is_valid), .last_o(code_is_last), .data_o(codes));

  // Second pass. The distances are played again so that the first arrives with the logarithm.
  always_ff @(posedge clk_i) distance_is_valid <= !rst_i && code_is_valid;
  o2h_delay #(.WIDTH(2), .STAGES(1 + POWER_STAGES)) second (
      .clk_i, .rst_i, .data_i({code_is_valid, code_is_last}),
      .data_o({power_is_valid, power_is_last}));
  o2h_channel_reduce #(
      .LANES(LANES), .CHANNELS(CHANNELS), .IN_BITS(POWER_BITS), .OUT_BITS(TOTAL_BITS), .SUM(1)
  ) adder (
      .clk_i, .rst_i, .valid_i(power_is_valid), .last_i(power_is_last), .values_i(powers),
      .valid_o(totalled), .result_o(total));

  o2h_delay #(.WIDTH(1), .STAGES(LOG_STAGES - 1)) before_logarithm (
      .clk_i, .rst_i, .data_i(totalled), .data_o(loads_logarithm));
  o2h_logarithm #(
      .IN_BITS(TOTAL_BITS), .FRACTION_BITS(FRACTION_BITS), .ONE_BIT(ONE_BIT), .FILE(LOG_FILE),
      .STYLE(LOG_STYLE)
  ) log (
      .clk_i, .total_i(total), .load_i(loads_logarithm), .logarithm_o(logarithm));

  o2h_delay #(.WIDTH(1), .STAGES(LOG_STAGES - REPLAY_STAGES)) before_distances (
      .clk_i, .rst_i, .data_i(totalled), .data_o(distances_start));
  o2h_replay #(
      .WIDTH(LANES * IN_BITS), .BEATS(BEATS),
      .DEPTH(BEATS + POWER_STAGES + REDUCE_STAGES + LOG_STAGES - 1), .STYLE(DISTANCES_STYLE)
  ) distance_store (
      .clk_i, .rst_i, .valid_i(distance_is_valid), .data_i(new_distances),
      .start_i(distances_start), .valid_o(third_pass), .last_o(unused_last), .data_o(distances));

  // Third pass.
  o2h_delay #(.WIDTH(1), .STAGES(LOGARITHM != 0 ? 1 : 2 + POWER_STAGES)) third (
      .clk_i, .rst_i, .data_i(third_pass), .data_o(finished));

  genvar l;
  generate
  for (l = 0; l < LANES; l = l + 1) begin : g_lane
    logic [IN_BITS-1:0] distance_q;
    logic [LEVEL_BITS-1:0] level_q;
    assign new_distances[l*IN_BITS+:IN_BITS] = distance_q;

    always_ff @(posedge clk_i) begin
      distance_q <= largest_q - codes[l*IN_BITS+:IN_BITS];
      level_q <= (LEVEL_BITS'(distances[l*IN_BITS+:IN_BITS]) << GUARD_BITS) +
          LEVEL_BITS'(logarithm);
    end

    o2h_power #(
        .IN_BITS(LEVEL_BITS), .FRACTION_BITS(FRACTION_BITS), .ONE_BIT(ONE_BIT), .FILE(POWER_FILE),
        .STYLE(POWER_STYLE)
    ) share (
        .clk_i, .d_i(LEVEL_BITS'(distance_q) << GUARD_BITS),
        .power_o(powers[l*POWER_BITS+:POWER_BITS]));

    if (LOGARITHM != 0) begin : g_level
      assign sums[l*SUM_BITS+:SUM_BITS] = {1'b0, level_q};
    end else begin : g_probability
      logic [POWER_BITS-1:0] power, power_q;
      always_ff @(posedge clk_i) power_q <= power;
      assign sums[l*SUM_BITS+:SUM_BITS] = {1'b0, power_q};
      o2h_power #(
          .IN_BITS(LEVEL_BITS), .FRACTION_BITS(FRACTION_BITS), .ONE_BIT(ONE_BIT), .FILE(POWER_FILE),
          .STYLE(POWER_STYLE)
      ) probability (
          .clk_i, .d_i(level_q), .power_o(power));
    end
  end
  endgenerate

  o2h_sum_stream #(
      .LANES(LANES), .BEATS(1), .SUM_BITS(SUM_BITS), .OUT_BITS(OUT_BITS),
      .QUEUE_CREDITS(QUEUE_CREDITS), .QUEUE_STYLE(QUEUE_STYLE),
      `include "o2h_rescale_forward.svh"
      .RESCALE_STYLE(RESCALE_STYLE), .RESCALE_FILE(RESCALE_FILE)
  ) rescale (
      .credit_o(in_ready_o), .spend_i(take), .valid_i(finished), .sums_i(sums), .*);
endmodule
