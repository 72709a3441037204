// code = clamp(round((value * multiplier + offset) >> shift) + zero) for the PIXELS values of one
// channel. The record comes with the values, and all that depends on it alone is made once. The
// codes come after STAGES cycles and those of o2h_epilogue_narrow.
//
// The parameters are those of a RescaleShape, and the record and the settings are a RescaleRecord
// and RescaleSettings (export/shared/epilogue/).
module o2h_epilogue_rescale #(
    parameter int PIXELS = 2,
    parameter int VALUE_BITS = 24,
    parameter int MULTIPLIER_BITS = 6,
    parameter int TOTAL_BITS = 30,
    parameter int SHIFT_BITS = 5,
    parameter int CODE_BITS = 16,
    parameter int ZERO_BITS = 0,
    parameter int CLAMP_BITS = 0,
    parameter int PACKS = 0,
    parameter int STAGES = 3,  // these three are of its o2h_multiply_add
    parameter int WIDE_PORT = 25,
    parameter int NARROW_PORT = 18,
    // Derived from the above; do not set.
    parameter int RECORD_BITS =
        MULTIPLIER_BITS + TOTAL_BITS + SHIFT_BITS + ZERO_BITS + 2 * CLAMP_BITS
) (
    input  logic                         clk_i,
    input  logic [                 31:0] settings_i,
    input  logic [      RECORD_BITS-1:0] record_i,
    input  logic [PIXELS*VALUE_BITS-1:0] values_i,
    output logic [        PIXELS*16-1:0] codes_o
);
  localparam int LEVEL_BITS = PACKS != 0 ? 27 : CODE_BITS;
  localparam int KEPT_BITS =
      ZERO_BITS == 0 ? LEVEL_BITS : ZERO_BITS > LEVEL_BITS ? ZERO_BITS : LEVEL_BITS + 1;
  localparam int SHIFT_AT = MULTIPLIER_BITS + TOTAL_BITS;  // in the record
  localparam int ZERO_AT = SHIFT_AT + SHIFT_BITS;
  localparam int LOW_AT = ZERO_AT + ZERO_BITS;
  localparam int COMPARE_CYCLE = STAGES + 1 + (ZERO_BITS > 0 ? 2 : 0) + 2 * PACKS;

  wire [4:0] level_bits = settings_i[20:16];
  wire unused = &settings_i[31:21];

  logic [3*((MULTIPLIER_BITS+1)/2)-1:0] digits;
  o2h_booth_digits #(.MULTIPLIER_BITS(MULTIPLIER_BITS), .STAGES(STAGES)) multiplier (
      .clk_i, .multiplier_i(record_i[0+:MULTIPLIER_BITS]), .digits_o(digits));

  logic [SHIFT_BITS-1:0] early_shift, shift_q;
  o2h_operand_delay #(.WIDTH(SHIFT_BITS), .STAGES(STAGES - 1)) wait_for_totals (
      .clk_i, .data_i(record_i[SHIFT_AT+:SHIFT_BITS]), .data_o(early_shift));

  wire [6:0] first_beyond = 7'(early_shift) + (ZERO_BITS > 0 ? 7'(KEPT_BITS) : 7'(level_bits));
  logic [TOTAL_BITS-1:0] beyond_mask_q, below_half_mask_q;
  logic [KEPT_BITS-1:0] top_level_q;
  logic odd_shift_q, is_floating_q;

  always_ff @(posedge clk_i) begin
    top_level_q <= ~({KEPT_BITS{1'b1}} << level_bits);
    is_floating_q <= level_bits > 5'd16;

    shift_q <= early_shift;
    beyond_mask_q <= {TOTAL_BITS{1'b1}} << first_beyond;
    below_half_mask_q <= TOTAL_BITS'(~({(TOTAL_BITS + 1) {1'b1}} << early_shift) >> 1);
    odd_shift_q <= shift_q[0];
  end

  logic [KEPT_BITS:0] zero;
  logic [CODE_BITS-1:0] early_low, early_high, low, high;

  genvar p;
  generate
  if (ZERO_BITS > 0) begin : g_zero
    logic signed [ZERO_BITS-1:0] field;
    o2h_operand_delay #(.WIDTH(ZERO_BITS), .STAGES(STAGES + 2)) wait_for_quotients (
        .clk_i, .data_i(record_i[ZERO_AT+:ZERO_BITS]), .data_o(field));
    assign zero = (KEPT_BITS + 1)'(field);
  end else begin : g_no_zero
    assign zero = '0;
  end

  if (CLAMP_BITS > 0) begin : g_limits
    logic [CLAMP_BITS-1:0] low_field, high_gap;
    o2h_operand_delay #(.WIDTH(CLAMP_BITS), .STAGES(COMPARE_CYCLE)) low_delay (
        .clk_i, .data_i(record_i[LOW_AT+:CLAMP_BITS]), .data_o(low_field));
    o2h_delay #(.WIDTH(CLAMP_BITS), .STAGES(COMPARE_CYCLE - 1)) high_delay (
        .clk_i, .rst_i(1'b0), .data_i(record_i[LOW_AT+CLAMP_BITS+:CLAMP_BITS]), .data_o(high_gap));
    assign early_low = CODE_BITS'(low_field);
    always_ff @(posedge clk_i) begin
      early_high  <= top_level_q[CODE_BITS-1:0] & ~(CODE_BITS'(high_gap));
      {low, high} <= {early_low, early_high};
    end
  end else begin : g_no_limits
    assign {early_low, early_high, low} = '0;
    assign high = top_level_q[CODE_BITS-1:0];
  end

  for (p = 0; p < PIXELS; p = p + 1) begin : g_pixel
    logic [TOTAL_BITS-1:0] total;
    logic [CODE_BITS-1:0] code;
    o2h_multiply_add #(
        .VALUE_BITS(VALUE_BITS), .MULTIPLIER_BITS(MULTIPLIER_BITS), .TOTAL_BITS(TOTAL_BITS),
        .STAGES(STAGES), .WIDE_PORT(WIDE_PORT), .NARROW_PORT(NARROW_PORT)
    ) scale (
        .clk_i, .value_i(values_i[p*VALUE_BITS+:VALUE_BITS]), .digits_i(digits),
        .addend_i(record_i[MULTIPLIER_BITS+:TOTAL_BITS]), .total_o(total));
    o2h_epilogue_narrow #(
        .TOTAL_BITS(TOTAL_BITS), .SHIFT_BITS(SHIFT_BITS), .KEPT_BITS(KEPT_BITS),
        .CODE_BITS(CODE_BITS), .ZERO_BITS(ZERO_BITS), .PACKS(PACKS), .CLAMPS(CLAMP_BITS)
    ) narrow (
        .clk_i, .rounds_up_i(settings_i[15:0]), .top_level_i(top_level_q),
        .is_floating_i(is_floating_q), .total_i(total), .shift_i(shift_q),
        .beyond_mask_i(beyond_mask_q), .below_half_mask_i(below_half_mask_q),
        .odd_shift_i(odd_shift_q), .zero_i(zero), .early_low_i(early_low),
        .early_high_i(early_high), .low_i(low), .high_i(high), .code_o(code));
    assign codes_o[p*16+:16] = 16'(code);
  end
  endgenerate
endmodule
