// The sum or the maximum of each channel over a whole frame, kept as it runs. The results leave
// while the last pixel comes in, so only its beats spend credits.
//
// Stages: 0 and 1 fetch the running value, 2 combine, 3 store. A beat may hold several whole
// pixels. A tree between stages 1 and 2 then reduces them to one, which the rest calls a pixel.
module o2h_global_pool #(
    parameter int LANES = 2,
    parameter int BEATS = 3,  // per pixel
    parameter int IN_BITS = 8,
    parameter int LEVEL_BITS = IN_BITS,  // more if floating codes are summed
    parameter int OUT_BITS = 8,
    parameter int BEAT_PIXELS = 1,  // if more, BEATS is 1
    parameter int PIXELS = 4,  // of a frame, after the tree
    parameter int SUM = 1,
    parameter int TOTAL_BITS = 10,
    parameter logic [8*16-1:0] TOTALS_STYLE = "logic",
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
    output logic [           LANES*OUT_BITS-1:0] out_data_o
);
  localparam int WIDTH = LANES * TOTAL_BITS;
  localparam int BEAT_BITS = BEATS > 1 ? $clog2(BEATS) : 1;
  localparam int COMBINE_STAGE = 2 + $clog2(BEAT_PIXELS);

  logic last_beat, last_pixel, first_pixel_q;
  // Bit s is of the beat that was taken s + 1 cycles ago.
  logic [COMBINE_STAGE:0] valid_q, is_result_q;
  logic [COMBINE_STAGE-1:0] is_first_q;
  logic [BEAT_BITS-1:0] beat;
  logic [(PIXELS > 1 ? $clog2(PIXELS) : 1)-1:0] unused_pixel;
  logic [BEAT_PIXELS*LANES*IN_BITS-1:0] codes_q;
  logic [WIDTH-1:0] running, totals_q;
  wire take = in_valid_i && in_ready_o;
  wire spend = take && last_pixel;
  wire combines = valid_q[COMBINE_STAGE-1];
  wire finished = is_result_q[COMBINE_STAGE];

  o2h_counter #(.COUNT(BEATS)) beats (
      .clk_i, .rst_i, .step_i(take), .value_o(beat), .last_o(last_beat));
  o2h_counter #(.COUNT(PIXELS)) pixels (
      .clk_i, .rst_i, .step_i(take && last_beat), .value_o(unused_pixel),
      .last_o(last_pixel));

  always_ff @(posedge clk_i)
    if (rst_i) first_pixel_q <= 1'b1;
    else if (take && last_beat) first_pixel_q <= last_pixel;

  always_ff @(posedge clk_i) begin
    valid_q <= rst_i ? '0 : {valid_q[COMBINE_STAGE-1:0], take};
    is_result_q <= rst_i ? '0 : {is_result_q[COMBINE_STAGE-1:0], spend};
    is_first_q <= {is_first_q[COMBINE_STAGE-2:0], first_pixel_q};
    codes_q <= in_data_i;
  end

  genvar l, p;
  generate
  for (l = 0; l < LANES; l = l + 1) begin : g_lane
    wire [TOTAL_BITS-1:0] so_far = running[l*TOTAL_BITS+:TOTAL_BITS];
    logic [BEAT_PIXELS*LEVEL_BITS-1:0] levels, levels_q;
    logic [TOTAL_BITS-1:0] code, total_q;

    for (p = 0; p < BEAT_PIXELS; p = p + 1) begin : g_pixel
      o2h_unpack #(.CODE_BITS(IN_BITS), .LEVEL_BITS(LEVEL_BITS)) unpack (
          .code_i(codes_q[(p*LANES+l)*IN_BITS+:IN_BITS]),
          .level_o(levels[p*LEVEL_BITS+:LEVEL_BITS]));
    end
    o2h_operand_delay #(.WIDTH(BEAT_PIXELS * LEVEL_BITS)) unpacked (
        .clk_i, .data_i(levels), .data_o(levels_q));
    o2h_reduce_tree #(
        .COUNT(BEAT_PIXELS), .IN_BITS(LEVEL_BITS), .OUT_BITS(TOTAL_BITS), .SUM(SUM)
    ) tree (
        .clk_i, .values_i(levels_q), .result_o(code));

    assign totals_q[l*TOTAL_BITS+:TOTAL_BITS] = total_q;
    always_ff @(posedge clk_i)
      if (combines) total_q <= SUM != 0 ? so_far + code : so_far > code ? so_far : code;
  end

  // A value takes four cycles to come round through the memory.
  if (BEATS >= 4) begin : g_memory
    logic [BEAT_BITS-1:0] stored_beat;
    logic [WIDTH-1:0] fetched;
    logic unused_last;
    wire unused = is_first_q[1];
    wire store = valid_q[COMBINE_STAGE];
    o2h_counter #(.COUNT(BEATS)) stores (
        .clk_i, .rst_i, .step_i(store), .value_o(stored_beat), .last_o(unused_last));
    o2h_ram #(.WIDTH(WIDTH), .DEPTH(BEATS), .STYLE(TOTALS_STYLE)) totals (
        .clk_i, .write_i(store), .write_address_i(stored_beat), .write_data_i(totals_q),
        .read_i(1'b1), .read_address_i(beat), .read_data_o(fetched));
    always_ff @(posedge clk_i) running <= is_first_q[0] ? WIDTH'(0) : fetched;
  end else begin : g_registers
    // The totals of a pixel's beats move up with each beat, so the oldest is that of the next one.
    logic [BEATS*WIDTH-1:0] earlier_q;
    wire [BEATS*WIDTH-1:0] totals = (BEATS * WIDTH)'({earlier_q, totals_q});
    wire [WIDTH-1:0] oldest = totals[BEATS*WIDTH-1-:WIDTH];
    wire unused = &{beat, valid_q[COMBINE_STAGE], earlier_q};
    always_ff @(posedge clk_i) if (combines) earlier_q <= totals;
    assign running = is_first_q[COMBINE_STAGE-1] ? WIDTH'(0) : oldest;
  end

  if (SUM != 0) begin : g_rescale
    logic [LANES*(TOTAL_BITS+1)-1:0] sums;
    for (l = 0; l < LANES; l = l + 1) begin : g_lane
      assign sums[l*(TOTAL_BITS+1)+:TOTAL_BITS+1] = {1'b0, totals_q[l*TOTAL_BITS+:TOTAL_BITS]};
    end
    o2h_sum_stream #(
        .LANES(LANES), .BEATS(BEATS), .SUM_BITS(TOTAL_BITS + 1), .OUT_BITS(OUT_BITS),
        .QUEUE_CREDITS(QUEUE_CREDITS), .QUEUE_STYLE(QUEUE_STYLE),
        `include "o2h_rescale_forward.svh"
        .RESCALE_STYLE(RESCALE_STYLE), .RESCALE_FILE(RESCALE_FILE)
    ) rescale (
        .credit_o(in_ready_o),
        .spend_i(spend),
        .valid_i(finished),
        .sums_i(sums),
        .*
    );
  end else begin : g_maximum
    o2h_result_queue #(.WIDTH(WIDTH), .CREDITS(QUEUE_CREDITS), .STYLE(QUEUE_STYLE)) results (
        .credit_o(in_ready_o), .spend_i(spend), .valid_i(finished), .last_i(1'b1),
        .data_i(totals_q), .*);
  end
  endgenerate
endmodule
