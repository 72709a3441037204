// Maximum, or rescaled sum, over a sliding window. Each cycle it takes TAP_ROWS x TAP_COLUMNS taps
// of LANES channels. With several PIXELS those are all taps and all channels, and the pixels leave
// in one beat.
module o2h_pool #(
    parameter int MAXIMUM = 1,
    parameter int IN_BITS = 8,
    parameter int LEVEL_BITS = IN_BITS,  // more if floating codes are summed
    parameter int LANES = 1,
    parameter int PIXELS = 1,
    parameter int TAP_ROWS = 1,
    parameter int TAP_COLUMNS = 1,
    `include "o2h_window_declare.svh"
    parameter int SUM_BITS = IN_BITS,  // with a sign bit for sums
    parameter int OUT_BITS = 8,
    parameter int OUT_LANES = 1,
    parameter int DRAIN_FOLDS = 1,  // see o2h_drain
    parameter int DRAIN_ROWS = 1,  // beats of a pixel; with one there is no drain
    parameter int DRAIN_LAST_BEATS = 1,
    `include "o2h_queue_declare.svh"
    `include "o2h_rescale_declare.svh"
    parameter logic [8*16-1:0] RESCALE_STYLE = "logic",
    parameter RESCALE_FILE = ""
) (
    input  logic                                 clk_i,
    input  logic                                 rst_i,
    input  logic                                 in_valid_i,
    output logic                                 in_ready_o,
    input  logic [BEAT_PIXELS*LANES*IN_BITS-1:0] in_data_i,
    output logic                                 out_valid_o,
    input  logic                                 out_ready_i,
    output logic [       OUT_LANES*OUT_BITS-1:0] out_data_o
);
  localparam int TAPS = TAP_ROWS * TAP_COLUMNS;
  localparam int SEVERAL_PASSES = ROW_PASSES * COLUMN_PASSES > 1 ? 1 : 0;
  localparam int TREE_STAGES = (LEVEL_BITS > IN_BITS ? 1 : 0) + $clog2(TAPS);
  localparam int LANE_STAGES = TREE_STAGES + SEVERAL_PASSES * (MAXIMUM != 0 ? 2 : 1);
  localparam int FOLD_BEATS = PIXELS * LANES / OUT_LANES;

  logic credit, spend, unused_ahead, busy, last, continues, done;
  logic [PIXELS*TAPS*LANES*IN_BITS-1:0] codes;
  o2h_window #(
      `include "o2h_window_forward.svh"
      .BITS(IN_BITS), .LANES(LANES), .PIXELS(PIXELS), .TAP_ROWS(TAP_ROWS), .TAP_COLUMNS(TAP_COLUMNS)
  ) u_window (
      .clk_i, .rst_i, .in_valid_i, .in_ready_o, .in_data_i, .credit_i(credit), .spend_o(spend),
      .ahead_o(unused_ahead), .valid_o(busy), .last_o(last), .codes_o(codes));
  o2h_operand_delay #(.STAGES(SEVERAL_PASSES * (1 + TREE_STAGES))) u_continues (
      .clk_i, .data_i(busy && !last), .data_o(continues));
  o2h_delay #(.STAGES(LANE_STAGES)) u_done (
      .clk_i, .rst_i, .data_i(busy && (last || SEVERAL_PASSES == 0)), .data_o(done));

  logic [PIXELS*LANES*SUM_BITS-1:0] pooled;
  genvar l, t;
  generate
  for (l = 0; l < PIXELS * LANES; l = l + 1) begin : g_lane
    logic [TAPS*IN_BITS-1:0] taps;
    for (t = 0; t < TAPS; t = t + 1) begin : g_tap
      assign taps[t*IN_BITS+:IN_BITS] = codes[((l/LANES*TAPS+t)*LANES+l%LANES)*IN_BITS+:IN_BITS];
    end
    o2h_pool_lane #(
        .MAXIMUM(MAXIMUM), .TAPS(TAPS), .SEVERAL_PASSES(SEVERAL_PASSES), .IN_BITS(IN_BITS),
        .LEVEL_BITS(LEVEL_BITS), .SUM_BITS(SUM_BITS)
    ) u_lane (
        .clk_i, .codes_i(taps), .continues_i(continues), .result_o(pooled[l*SUM_BITS+:SUM_BITS]));
  end
  endgenerate

  logic beat_valid, ends_fold, result_valid, result_ends_fold;
  logic [OUT_LANES*SUM_BITS-1:0] beat;
  logic [OUT_LANES*OUT_BITS-1:0] result;
  logic [(DRAIN_ROWS > 1 ? $clog2(DRAIN_ROWS) : 1)-1:0] row;
  generate
  if (DRAIN_ROWS == 1) begin : g_one_beat
    assign {beat_valid, ends_fold, row, beat} = {done, 1'b1, 1'b0, pooled};
  end else begin : g_drained
    logic [3:0] unused_marks;
    logic [LANES*SUM_BITS-1:0] pooled_q;
    always_ff @(posedge clk_i) if (done) pooled_q <= pooled;
    o2h_drain #(
        .WIDTH(OUT_LANES * SUM_BITS), .BEATS(FOLD_BEATS), .ROWS(DRAIN_ROWS), .FOLDS(DRAIN_FOLDS),
        .LAST_BEATS(DRAIN_LAST_BEATS)
    ) u_drain (
        .clk_i, .rst_i, .start_i(done), .beats_i(pooled_q), .valid_o(beat_valid), .beat_o(beat),
        .row_o(row), .ends_fold_o(ends_fold), .ends_tile_o(unused_marks[0]),
        .odd_pixel_o(unused_marks[1]), .place_o(unused_marks[2]), .in_order_o(unused_marks[3]));
  end

  if (MAXIMUM != 0) begin : g_maximum
    wire unused = ^row;
    assign {result_valid, result_ends_fold, result} = {beat_valid, ends_fold, beat};
  end else begin : g_sum
    o2h_rescale #(
        .LANES(OUT_LANES), .SUM_BITS(SUM_BITS), .OUT_BITS(OUT_BITS), .ROWS(DRAIN_ROWS),
        `include "o2h_rescale_forward.svh"
        .RESCALE_STYLE(RESCALE_STYLE), .RESCALE_FILE(RESCALE_FILE)
    ) u_rescale (
        .clk_i, .rst_i, .tag_i(ends_fold), .valid_i(beat_valid), .index_i(row), .sums_i(beat),
        .valid_o(result_valid), .tag_o(result_ends_fold), .codes_o(result));
  end
  endgenerate

  o2h_result_queue #(
      .WIDTH(OUT_LANES * OUT_BITS), .CREDITS(QUEUE_CREDITS), .BEATS(FOLD_BEATS), .STYLE(QUEUE_STYLE)
  ) u_queue (
      .clk_i, .rst_i, .credit_o(credit), .spend_i(spend), .valid_i(result_valid),
      .last_i(result_ends_fold), .data_i(result), .out_valid_o, .out_ready_i, .out_data_o);
endmodule
