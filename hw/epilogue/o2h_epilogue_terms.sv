// Combines the chained level x with the operand's level b, for the PIXELS lanes of one channel:
//   sum = x * (b * product + factor) + addend,  addend = b * gain + lead
// For a maximum the result is max(sum, 0) - addend, and else the sum.
//
// The widths are those of a TermsShape, and the record is a TermsRecord (export/shared/epilogue/).
module o2h_epilogue_terms #(
    parameter int PIXELS = 2,
    parameter int CHAINED_BITS = 10,
    parameter int OPERAND_BITS = 8,
    parameter int PRODUCT_BITS = 2,
    parameter int FACTOR_BITS = 9,
    parameter int GAIN_BITS = 7,
    parameter int COMBINED_BITS = 20,
    parameter int HAS_MAXIMUM = 1,
    parameter int PRODUCT_STAGES = 1,  // these five are of its o2h_multiply_add
    parameter int FACTOR_STAGES = 5,
    parameter int GAIN_STAGES = 4,
    parameter int WIDE_PORT = 25,
    parameter int NARROW_PORT = 18,
    // Cycles after the record. They must leave each multiplier its stages.
    parameter int OPERAND_CYCLE = 0,
    parameter int CHAINED_CYCLE = 5,
    parameter int RESULT_CYCLE = 11,
    // Derived from the above; do not set.
    parameter int RECORD_BITS = FACTOR_BITS + GAIN_BITS + PRODUCT_BITS + HAS_MAXIMUM * COMBINED_BITS
) (
    input  logic                            clk_i,
    input  logic                            ignores_operand_i,  // these four are steady
    input  logic                            keeps_sum_i,  // no maximum
    input  logic                            chained_is_floating_i,
    input  logic                            operand_is_floating_i,
    input  logic [         RECORD_BITS-1:0] record_i,
    input  logic [           PIXELS*16-1:0] operands_i,
    input  logic [           PIXELS*16-1:0] chained_i,
    output logic [PIXELS*COMBINED_BITS-1:0] combined_o
);
  // When the levels are there, and when each multiplier starts.
  localparam int B_CYCLE = OPERAND_CYCLE + (OPERAND_BITS > 16 ? 2 : 1);
  localparam int X_CYCLE = CHAINED_CYCLE + (CHAINED_BITS > 16 ? 1 : 0);
  localparam int FACTOR_CYCLE = RESULT_CYCLE - HAS_MAXIMUM - FACTOR_STAGES;
  localparam int GAIN_CYCLE = FACTOR_CYCLE - GAIN_STAGES;
  localparam int PRODUCT_CYCLE = FACTOR_CYCLE - PRODUCT_STAGES;

  localparam int PRODUCT_AT = FACTOR_BITS + GAIN_BITS;  // in the record
  localparam int FACTOR_DIGIT_BITS = 3 * ((FACTOR_BITS + 1) / 2);

  logic [FACTOR_BITS-1:0] factor;
  logic [GAIN_BITS-1:0] gain;
  logic [3*((GAIN_BITS+1)/2)-1:0] gain_digits;
  logic [COMBINED_BITS-1:0] lead;
  logic [PIXELS*OPERAND_BITS-1:0] operand_levels;
  logic [PIXELS*FACTOR_DIGIT_BITS-1:0] factor_digits;

  o2h_operand_delay #(.WIDTH(FACTOR_BITS), .STAGES(PRODUCT_CYCLE)) factor_delay (
      .clk_i, .data_i(record_i[0+:FACTOR_BITS]), .data_o(factor));
  o2h_operand_delay #(.WIDTH(GAIN_BITS), .STAGES(GAIN_CYCLE)) gain_delay (
      .clk_i, .data_i(record_i[FACTOR_BITS+:GAIN_BITS]), .data_o(gain));
  o2h_booth_digits #(.MULTIPLIER_BITS(GAIN_BITS), .STAGES(GAIN_STAGES)) cut_gain (
      .clk_i, .multiplier_i(gain), .digits_o(gain_digits));

  genvar p;
  generate
  if (HAS_MAXIMUM != 0) begin : g_lead
    o2h_operand_delay #(.WIDTH(COMBINED_BITS), .STAGES(GAIN_CYCLE)) lead_delay (
        .clk_i, .data_i(record_i[PRODUCT_AT+PRODUCT_BITS+:COMBINED_BITS]), .data_o(lead));
  end else begin : g_no_lead
    wire unused = keeps_sum_i;
    assign lead = '0;
  end

  if (PRODUCT_BITS > 0) begin : g_own_factors
    logic [PRODUCT_BITS-1:0] product;
    logic [3*((PRODUCT_BITS+1)/2)-1:0] product_digits;
    o2h_operand_delay #(.WIDTH(PRODUCT_BITS), .STAGES(PRODUCT_CYCLE)) product_delay (
        .clk_i, .data_i(record_i[PRODUCT_AT+:PRODUCT_BITS]), .data_o(product));
    o2h_booth_digits #(.MULTIPLIER_BITS(PRODUCT_BITS), .STAGES(PRODUCT_STAGES)) cut_product (
        .clk_i, .multiplier_i(product), .digits_o(product_digits));

    for (p = 0; p < PIXELS; p = p + 1) begin : g_pixel
      logic [OPERAND_BITS-1:0] b;
      logic [FACTOR_BITS-1:0] own_factor;
      o2h_operand_delay #(.WIDTH(OPERAND_BITS), .STAGES(PRODUCT_CYCLE - B_CYCLE)) b_delay (
          .clk_i, .data_i(operand_levels[p*OPERAND_BITS+:OPERAND_BITS]), .data_o(b));
      o2h_multiply_add #(
          .VALUE_BITS(OPERAND_BITS + 1), .MULTIPLIER_BITS(PRODUCT_BITS), .TOTAL_BITS(FACTOR_BITS),
          .STAGES(PRODUCT_STAGES), .WIDE_PORT(WIDE_PORT), .NARROW_PORT(NARROW_PORT)
      ) times_product (
          .clk_i, .value_i({1'b0, b}), .digits_i(product_digits), .addend_i(factor),
          .total_o(own_factor));
      o2h_booth_digits #(.MULTIPLIER_BITS(FACTOR_BITS), .STAGES(FACTOR_STAGES)) cut_factor (
          .clk_i, .multiplier_i(own_factor),
          .digits_o(factor_digits[p*FACTOR_DIGIT_BITS+:FACTOR_DIGIT_BITS]));
    end
  end else begin : g_shared_factor
    logic [FACTOR_DIGIT_BITS-1:0] digits;
    wire unused = &operand_levels;
    o2h_booth_digits #(.MULTIPLIER_BITS(FACTOR_BITS), .STAGES(FACTOR_STAGES)) cut_factor (
        .clk_i, .multiplier_i(factor), .digits_o(digits));
    assign factor_digits = {PIXELS{digits}};
  end

  for (p = 0; p < PIXELS; p = p + 1) begin : g_pixel
    logic [15:0] operand_q;
    logic [OPERAND_BITS-1:0] early_b, b;
    logic [CHAINED_BITS-1:0] early_x, x;
    logic [COMBINED_BITS-1:0] addend, sum, combined;

    always_ff @(posedge clk_i) operand_q <= ignores_operand_i ? 16'd0 : operands_i[p*16+:16];
    o2h_epilogue_level #(.LEVEL_BITS(OPERAND_BITS)) operand_level (
        .clk_i, .is_floating_i(operand_is_floating_i), .code_i(operand_q), .level_o(early_b));
    o2h_operand_delay #(.WIDTH(OPERAND_BITS), .STAGES(GAIN_CYCLE - B_CYCLE)) b_delay (
        .clk_i, .data_i(early_b), .data_o(b));
    o2h_multiply_add #(
        .VALUE_BITS(OPERAND_BITS + 1), .MULTIPLIER_BITS(GAIN_BITS), .TOTAL_BITS(COMBINED_BITS),
        .STAGES(GAIN_STAGES), .WIDE_PORT(WIDE_PORT), .NARROW_PORT(NARROW_PORT)
    ) times_gain (
        .clk_i, .value_i({1'b0, b}), .digits_i(gain_digits), .addend_i(lead), .total_o(addend));

    o2h_epilogue_level #(.LEVEL_BITS(CHAINED_BITS)) chained_level (
        .clk_i, .is_floating_i(chained_is_floating_i), .code_i(chained_i[p*16+:16]),
        .level_o(early_x));
    o2h_operand_delay #(.WIDTH(CHAINED_BITS), .STAGES(FACTOR_CYCLE - X_CYCLE)) x_delay (
        .clk_i, .data_i(early_x), .data_o(x));
    o2h_multiply_add #(
        .VALUE_BITS(CHAINED_BITS + 1), .MULTIPLIER_BITS(FACTOR_BITS), .TOTAL_BITS(COMBINED_BITS),
        .STAGES(FACTOR_STAGES), .WIDE_PORT(WIDE_PORT), .NARROW_PORT(NARROW_PORT)
    ) times_factor (
        .clk_i, .value_i({1'b0, x}),
        .digits_i(factor_digits[p*FACTOR_DIGIT_BITS+:FACTOR_DIGIT_BITS]), .addend_i(addend),
        .total_o(sum));

    if (HAS_MAXIMUM != 0) begin : g_maximum
      logic [COMBINED_BITS-1:0] late_addend, taken_off_q;
      o2h_delay #(.WIDTH(COMBINED_BITS), .STAGES(FACTOR_STAGES - 1)) wait_for_sum (
          .clk_i, .rst_i(1'b0), .data_i(addend), .data_o(late_addend));
      wire sum_counts = keeps_sum_i || !sum[COMBINED_BITS-1];
      always_ff @(posedge clk_i) begin
        taken_off_q <= keeps_sum_i ? '0 : late_addend;
        combined <= (sum & {COMBINED_BITS{sum_counts}}) - taken_off_q;
      end
    end else begin : g_sum
      assign combined = sum;
    end

    assign operand_levels[p*OPERAND_BITS+:OPERAND_BITS] = early_b;
    assign combined_o[p*COMBINED_BITS+:COMBINED_BITS] = combined;
  end
  endgenerate
endmodule
