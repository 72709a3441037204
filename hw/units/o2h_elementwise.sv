// Adds, multiplies or compares two streams, each as an o2h_term, and rescales the result.
module o2h_elementwise #(
    parameter int LANES = 2,
    parameter int BEATS = 3,  // per pixel
    parameter int A_BITS = 8,
    parameter int B_BITS = 8,
    parameter int A_LEVEL_BITS = A_BITS,  // more if the codes are floating
    parameter int B_LEVEL_BITS = B_BITS,
    parameter int OUT_BITS = 8,
    parameter logic [8*16-1:0] COMBINE = "add",  // or "multiply", "max", "min"
    parameter int A_TERM_BITS = 12,
    parameter int B_TERM_BITS = 12,
    parameter int SUM_BITS = 13,
    // The constants of the two terms, as o2h_table_constant takes them, and their o2h_scale.
    parameter int TERMS_A_MULTIPLIER_BITS = 4,
    parameter int TERMS_A_MULTIPLIER_STORED_BITS = 0,
    parameter logic [95:0] TERMS_A_MULTIPLIER_SHARED = 96'd0,
    parameter int TERMS_A_OFFSET_BITS = 4,
    parameter int TERMS_A_OFFSET_STORED_BITS = 0,
    parameter logic [95:0] TERMS_A_OFFSET_SHARED = 96'd0,
    parameter int A_SCALE_DIGITS = 2,
    parameter int A_SCALE_A_PORT = 0,
    parameter int A_SCALE_B_PORT = 0,
    parameter int TERMS_B_MULTIPLIER_BITS = 4,
    parameter int TERMS_B_MULTIPLIER_STORED_BITS = 0,
    parameter logic [95:0] TERMS_B_MULTIPLIER_SHARED = 96'd0,
    parameter int TERMS_B_OFFSET_BITS = 4,
    parameter int TERMS_B_OFFSET_STORED_BITS = 0,
    parameter logic [95:0] TERMS_B_OFFSET_SHARED = 96'd0,
    parameter int B_SCALE_DIGITS = 2,
    parameter int B_SCALE_A_PORT = 0,
    parameter int B_SCALE_B_PORT = 0,
    parameter int TERM_STAGES = 2,
    parameter logic [8*16-1:0] TERMS_STYLE = "logic",
    parameter TERMS_FILE = "",
    parameter int PRODUCT_A_PORT = 0,
    parameter int PRODUCT_B_PORT = 0,
    `include "o2h_queue_declare.svh"
    `include "o2h_rescale_declare.svh"
    parameter logic [8*16-1:0] RESCALE_STYLE = "logic",
    parameter RESCALE_FILE = ""
) (
    input  logic                             clk_i,
    input  logic                             rst_i,
    input  logic [                      1:0] in_valid_i,
    output logic [                      1:0] in_ready_o,
    input  logic [LANES*(A_BITS+B_BITS)-1:0] in_data_i,
    output logic                             out_valid_o,
    input  logic                             out_ready_i,
    output logic [       LANES*OUT_BITS-1:0] out_data_o
);
  localparam int A_STORED_BITS = TERMS_A_MULTIPLIER_STORED_BITS + TERMS_A_OFFSET_STORED_BITS;
  localparam int B_STORED_BITS = TERMS_B_MULTIPLIER_STORED_BITS + TERMS_B_OFFSET_STORED_BITS;
  localparam int TERMS_LANE_BITS = A_STORED_BITS + B_STORED_BITS;
  localparam int ROW_BITS = TERMS_LANE_BITS > 0 ? TERMS_LANE_BITS : 1;
  localparam int PAIR_BITS = A_LEVEL_BITS + B_LEVEL_BITS;
  localparam int TABLE_STAGES = TERMS_STYLE == "block" ? 2 : 1;
  localparam int COMBINE_STAGES = COMBINE == "add" ? 1 : COMBINE == "multiply" ? 3 : 2;

  logic credit, combined, unused_last;
  logic [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] beat;
  logic [LANES*PAIR_BITS-1:0] taken_levels, levels;
  logic [LANES*ROW_BITS-1:0] rows;
  logic [LANES*SUM_BITS-1:0] sums;
  wire take = credit && &in_valid_i;

  assign in_ready_o = {2{take}};

  o2h_delay #(.STAGES(TABLE_STAGES + TERM_STAGES + COMBINE_STAGES)) valids (
      .clk_i, .rst_i, .data_i(take), .data_o(combined));
  o2h_counter #(.COUNT(BEATS)) beats (
      .clk_i, .rst_i, .step_i(take), .value_o(beat), .last_o(unused_last));
  o2h_table_join #(
      .WIDTH(LANES * PAIR_BITS), .LANES(LANES), .LANE_BITS(TERMS_LANE_BITS), .ROWS(BEATS),
      .FILE(TERMS_FILE), .STYLE(TERMS_STYLE)
  ) constants (
      .clk_i, .index_i(beat), .data_i(taken_levels), .data_o(levels), .rows_o(rows));

  genvar l;
  generate
  for (l = 0; l < LANES; l = l + 1) begin : g_lane
    wire [ROW_BITS-1:0] row = rows[l*ROW_BITS+:ROW_BITS];
    wire [A_BITS-1:0] a_code = in_data_i[l*A_BITS+:A_BITS];
    wire [B_BITS-1:0] b_code = in_data_i[LANES*A_BITS+l*B_BITS+:B_BITS];
    wire [A_LEVEL_BITS-1:0] a_level = levels[l*PAIR_BITS+:A_LEVEL_BITS];
    wire [B_LEVEL_BITS-1:0] b_level = levels[l*PAIR_BITS+A_LEVEL_BITS+:B_LEVEL_BITS];
    logic signed [A_TERM_BITS-1:0] a;
    logic signed [B_TERM_BITS-1:0] b;
    logic signed [SUM_BITS-1:0] sum;
    assign sums[l*SUM_BITS+:SUM_BITS] = sum;

    o2h_unpack #(.CODE_BITS(A_BITS), .LEVEL_BITS(A_LEVEL_BITS)) a_unpack (
        .code_i(a_code), .level_o(taken_levels[l*PAIR_BITS+:A_LEVEL_BITS]));
    o2h_unpack #(.CODE_BITS(B_BITS), .LEVEL_BITS(B_LEVEL_BITS)) b_unpack (
        .code_i(b_code), .level_o(taken_levels[l*PAIR_BITS+A_LEVEL_BITS+:B_LEVEL_BITS]));
    o2h_term #(
        .LEVEL_BITS(A_LEVEL_BITS), .TERM_BITS(A_TERM_BITS), .ROW_BITS(ROW_BITS), .POSITION(0),
        .MULTIPLIER_BITS(TERMS_A_MULTIPLIER_BITS),
        .MULTIPLIER_STORED_BITS(TERMS_A_MULTIPLIER_STORED_BITS),
        .MULTIPLIER_SHARED(TERMS_A_MULTIPLIER_SHARED), .OFFSET_BITS(TERMS_A_OFFSET_BITS),
        .OFFSET_STORED_BITS(TERMS_A_OFFSET_STORED_BITS), .OFFSET_SHARED(TERMS_A_OFFSET_SHARED),
        .DIGITS(A_SCALE_DIGITS), .STAGES(TERM_STAGES), .A_PORT(A_SCALE_A_PORT),
        .B_PORT(A_SCALE_B_PORT)
    ) a_term (
        .clk_i, .level_i(a_level), .row_i(row), .term_o(a));
    o2h_term #(
        .LEVEL_BITS(B_LEVEL_BITS), .TERM_BITS(B_TERM_BITS), .ROW_BITS(ROW_BITS),
        .POSITION(A_STORED_BITS), .MULTIPLIER_BITS(TERMS_B_MULTIPLIER_BITS),
        .MULTIPLIER_STORED_BITS(TERMS_B_MULTIPLIER_STORED_BITS),
        .MULTIPLIER_SHARED(TERMS_B_MULTIPLIER_SHARED), .OFFSET_BITS(TERMS_B_OFFSET_BITS),
        .OFFSET_STORED_BITS(TERMS_B_OFFSET_STORED_BITS), .OFFSET_SHARED(TERMS_B_OFFSET_SHARED),
        .DIGITS(B_SCALE_DIGITS), .STAGES(TERM_STAGES), .A_PORT(B_SCALE_A_PORT),
        .B_PORT(B_SCALE_B_PORT)
    ) b_term (
        .clk_i, .level_i(b_level), .row_i(row), .term_o(b));

    if (COMBINE == "multiply") begin : g_multiply
      logic signed [A_TERM_BITS+B_TERM_BITS-1:0] product;
      wire unused = &product;
      o2h_multiply #(
          .A_BITS(A_TERM_BITS), .B_BITS(B_TERM_BITS), .A_PORT(PRODUCT_A_PORT),
          .B_PORT(PRODUCT_B_PORT)
      ) multiply (
          .clk_i, .a_i(a), .b_i(b), .product_o(product));
      always_ff @(posedge clk_i) sum <= SUM_BITS'(product);
    end else if (COMBINE == "add") begin : g_add
      always_ff @(posedge clk_i) sum <= SUM_BITS'(a) + SUM_BITS'(b);
    end else begin : g_pick
      logic signed [SUM_BITS-1:0] a_q, b_q;
      logic a_is_larger_q;
      always_ff @(posedge clk_i) begin
        a_q <= SUM_BITS'(a);
        b_q <= SUM_BITS'(b);
        a_is_larger_q <= SUM_BITS'(a) > SUM_BITS'(b);
        sum <= a_is_larger_q == (COMBINE == "max") ? a_q : b_q;
      end
    end
  end
  endgenerate

  o2h_sum_stream #(
      .LANES(LANES), .BEATS(BEATS), .SUM_BITS(SUM_BITS), .OUT_BITS(OUT_BITS),
      .QUEUE_CREDITS(QUEUE_CREDITS), .QUEUE_STYLE(QUEUE_STYLE),
      `include "o2h_rescale_forward.svh"
      .RESCALE_STYLE(RESCALE_STYLE), .RESCALE_FILE(RESCALE_FILE)
  ) rescale (
      .credit_o(credit),
      .spend_i(take),
      .valid_i(combined),
      .sums_i(sums),
      .*
  );
endmodule
