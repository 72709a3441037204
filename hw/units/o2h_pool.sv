// Maximum, or rescaled sum, over a sliding window: one tap of LANES channels per cycle.
module o2h_pool #(
    parameter int MAXIMUM = 1,
    parameter int IN_BITS = 8,
    parameter int LEVEL_BITS = IN_BITS,  // more if floating codes are summed
    parameter int LANES = 1,
    `include "o2h_window_declare.svh"
    parameter int SUM_BITS = IN_BITS,  // with a sign bit for sums
    parameter int OUT_BITS = 8,
    parameter int OUT_LANES = 1,
    parameter int DRAIN_FOLDS = 1,  // see o2h_drain
    parameter int DRAIN_ROWS = 1,
    parameter int DRAIN_LAST_BEATS = 1,
    `include "o2h_queue_declare.svh"
    `include "o2h_rescale_declare.svh"
    parameter logic [8*16-1:0] RESCALE_STYLE = "logic",
    parameter RESCALE_FILE = ""
) (
    input  logic                          clk_i,
    input  logic                          rst_i,
    input  logic                          in_valid_i,
    output logic                          in_ready_o,
    input  logic [     LANES*IN_BITS-1:0] in_data_i,
    output logic                          out_valid_o,
    input  logic                          out_ready_i,
    output logic [OUT_LANES*OUT_BITS-1:0] out_data_o
);
  logic credit, spend, unused_ahead, valid, last, busy;
  logic [LANES*IN_BITS-1:0] codes;
  assign busy = valid;
  o2h_window #(
      `include "o2h_window_forward.svh"
      .BITS(IN_BITS), .LANES(LANES)
  ) u_window (
      .clk_i, .rst_i, .in_valid_i, .in_ready_o, .in_data_i, .credit_i(credit), .spend_o(spend),
      .ahead_o(unused_ahead), .valid_o(valid), .last_o(last), .codes_o(codes));

  logic [LANES*SUM_BITS-1:0] results_q;
  for (genvar l = 0; l < LANES; l++) begin : g_lane
    logic [LEVEL_BITS-1:0] level;
    logic [SUM_BITS-1:0] code, partial_q, total;
    o2h_unpack #(.CODE_BITS(IN_BITS), .LEVEL_BITS(LEVEL_BITS)) unpack (
        .code_i(codes[l*IN_BITS+:IN_BITS]), .level_o(level));
    assign code  = SUM_BITS'(level);
    assign total = MAXIMUM == 0 ? partial_q + code : code > partial_q ? code : partial_q;
    always_ff @(posedge clk_i) begin
      if (rst_i || (busy && last)) partial_q <= '0;
      else if (busy) partial_q <= total;
      if (busy && last) results_q[l*SUM_BITS+:SUM_BITS] <= total;
    end
  end

  logic drain_valid, ends_fold, result_valid, result_ends_fold;
  logic [3:0] unused_marks;
  logic [OUT_LANES*OUT_BITS-1:0] result;
  logic [OUT_LANES*SUM_BITS-1:0] drained;
  logic [(DRAIN_ROWS > 1 ? $clog2(DRAIN_ROWS) : 1)-1:0] row;
  o2h_drain #(
      .WIDTH(OUT_LANES * SUM_BITS), .BEATS(LANES / OUT_LANES), .ROWS(DRAIN_ROWS),
      .FOLDS(DRAIN_FOLDS), .LAST_BEATS(DRAIN_LAST_BEATS)
  ) u_drain (
      .clk_i, .rst_i, .start_i(valid && last), .beats_i(results_q),
      .valid_o(drain_valid), .beat_o(drained), .row_o(row), .ends_fold_o(ends_fold),
      .ends_tile_o(unused_marks[0]), .odd_pixel_o(unused_marks[1]), .place_o(unused_marks[2]),
      .in_order_o(unused_marks[3]));
  o2h_delay #(.STAGES(MAXIMUM != 0 ? 0 : RESCALE_LATENCY)) u_ends_fold (
      .clk_i, .rst_i(1'b0), .enable_i(1'b1), .data_i(ends_fold), .data_o(result_ends_fold));

  if (MAXIMUM != 0) begin : g_maximum
    logic unused;
    assign unused = ^row;
    assign result_valid = drain_valid;
    assign result = drained;
  end else begin : g_sum
    logic unused_tag;
    o2h_rescale #(
        .LANES(OUT_LANES), .SUM_BITS(SUM_BITS), .OUT_BITS(OUT_BITS), .ROWS(DRAIN_ROWS),
        `include "o2h_rescale_forward.svh"
        .RESCALE_STYLE(RESCALE_STYLE), .RESCALE_FILE(RESCALE_FILE)
    ) u_rescale (
        .clk_i, .rst_i, .tag_i(1'b0), .valid_i(drain_valid), .index_i(row), .sums_i(drained),
        .valid_o(result_valid), .tag_o(unused_tag), .codes_o(result));
  end

  o2h_result_queue #(
      .WIDTH(OUT_LANES * OUT_BITS), .CREDITS(QUEUE_CREDITS), .BEATS(LANES / OUT_LANES),
      .STYLE(QUEUE_STYLE)
  ) u_queue (
      .clk_i, .rst_i, .credit_o(credit), .spend_i(spend), .valid_i(result_valid),
      .last_i(result_ends_fold), .data_i(result), .out_valid_o, .out_ready_i, .out_data_o);
endmodule
