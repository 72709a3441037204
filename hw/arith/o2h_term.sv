// One operand of one lane of o2h_elementwise: level * multiplier + offset, STAGES cycles later.
// The result is known to fit TERM_BITS.
module o2h_term #(
    parameter int LEVEL_BITS = 8,
    parameter int TERM_BITS = 12,
    parameter int ROW_BITS = 1,
    parameter int POSITION = 0,  // of this term's stored bits in `row_i`
    // Its two o2h_table_constant.
    parameter int MULTIPLIER_BITS = 4,
    parameter int MULTIPLIER_STORED_BITS = 0,
    parameter logic [95:0] MULTIPLIER_SHARED = 96'd0,
    parameter int OFFSET_BITS = 4,
    parameter int OFFSET_STORED_BITS = 0,
    parameter logic [95:0] OFFSET_SHARED = 96'd0,
    // Its o2h_scale.
    parameter int DIGITS = 2,
    parameter int STAGES = 2,
    parameter int A_PORT = 0,
    parameter int B_PORT = 0
) (
    input  logic                         clk_i,
    input  logic        [LEVEL_BITS-1:0] level_i,
    input  logic        [  ROW_BITS-1:0] row_i,
    output logic signed [ TERM_BITS-1:0] term_o
);
  logic [MULTIPLIER_BITS-1:0] multiplier;
  logic [OFFSET_BITS-1:0] offset;

  o2h_table_constant #(
      .BITS(MULTIPLIER_BITS), .STORED_BITS(MULTIPLIER_STORED_BITS), .SHARED(MULTIPLIER_SHARED),
      .POSITION(POSITION), .ROW_BITS(ROW_BITS)
  ) multipliers (
      .clk_i, .row_i, .value_o(multiplier));
  o2h_table_constant #(
      .BITS(OFFSET_BITS), .STORED_BITS(OFFSET_STORED_BITS), .SHARED(OFFSET_SHARED),
      .POSITION(POSITION + MULTIPLIER_STORED_BITS), .ROW_BITS(ROW_BITS)
  ) offsets (
      .clk_i, .row_i, .value_o(offset));
  o2h_scale #(
      .VALUE_BITS(LEVEL_BITS + 1), .MULTIPLIER_BITS(MULTIPLIER_BITS), .OFFSET_BITS(OFFSET_BITS),
      .RESULT_BITS(TERM_BITS), .DIGITS(DIGITS), .STAGES(STAGES), .A_PORT(A_PORT), .B_PORT(B_PORT)
  ) scale (
      .clk_i, .value_i({1'b0, level_i}), .multiplier_i(multiplier), .offset_i(offset),
      .result_o(term_o));
endmodule
