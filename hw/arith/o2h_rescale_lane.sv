// One lane of o2h_rescale: o2h_scale, o2h_round, a stage that compares with the limits if there
// are any, and one that clamps. Spare stages make up the latency at the end, where the data is
// narrowest.
//
// Roundings that are the same as adding a constant come as "floor", with that constant and `zero`
// in the offset.
module o2h_rescale_lane #(
    parameter int SUM_BITS = 16,
    parameter int OUT_BITS = 8,
    parameter int TABLE_STAGES = 1,  // the part of RESCALE_LATENCY that has passed before `sum_i`
    `include "o2h_rescale_declare.svh"
    parameter int ROW_BITS = 1
) (
    input  logic                       clk_i,
    input  logic signed [SUM_BITS-1:0] sum_i,
    input  logic        [ROW_BITS-1:0] row_i,
    output logic        [OUT_BITS-1:0] code_o
);
  // A limit at the end of the code's range needs no comparator.
  localparam logic HAS_LOW = RESCALE_LOW_STORED_BITS != 0 || RESCALE_LOW_SHARED[OUT_BITS-1:0] != '0;
  localparam logic HAS_HIGH =
      RESCALE_HIGH_STORED_BITS != 0 || !(&RESCALE_HIGH_SHARED[OUT_BITS-1:0]);

  // Cycles after `sum_i` until each result is there.
  localparam int SCALED = RESCALE_SCALE_STAGES;
  localparam int ROUNDED = SCALED + (RESCALE_ROUNDING == "floor" ? 1 : 2);
  localparam int CLAMPED = ROUNDED + (HAS_LOW || HAS_HIGH ? 2 : 1);

  // Rounding down does not look at the bits that every channel shifts out.
  localparam int DROPPED_BITS =
      RESCALE_ROUNDING == "floor" || RESCALE_ROUNDING == "floating" ? RESCALE_LEAST_SHIFT : 0;

  // Where the stored bits of each constant start in `row_i`.
  localparam int OFFSET_POSITION = RESCALE_MULTIPLIER_STORED_BITS;
  localparam int SHIFT_POSITION = OFFSET_POSITION + RESCALE_OFFSET_STORED_BITS;
  localparam int ZERO_POSITION = SHIFT_POSITION + RESCALE_SHIFT_STORED_BITS;
  localparam int LOW_POSITION = ZERO_POSITION + RESCALE_ZERO_STORED_BITS;
  localparam int HIGH_POSITION = LOW_POSITION + RESCALE_LOW_STORED_BITS;

  logic [RESCALE_MULTIPLIER_BITS-1:0] multiplier;
  logic [RESCALE_OFFSET_BITS-1:0] offset;
  logic [RESCALE_SHIFT_BITS-1:0] shift;
  logic [RESCALE_ZERO_BITS-1:0] zero;
  logic [OUT_BITS-1:0] low, high;

  o2h_table_constant #(
      .BITS(RESCALE_MULTIPLIER_BITS), .STORED_BITS(RESCALE_MULTIPLIER_STORED_BITS),
      .SHARED(RESCALE_MULTIPLIER_SHARED), .POSITION(0), .ROW_BITS(ROW_BITS)
  ) multipliers (
      .clk_i, .row_i, .value_o(multiplier));
  o2h_table_constant #(
      .BITS(RESCALE_OFFSET_BITS), .STORED_BITS(RESCALE_OFFSET_STORED_BITS),
      .SHARED(RESCALE_OFFSET_SHARED), .POSITION(OFFSET_POSITION), .ROW_BITS(ROW_BITS)
  ) offsets (
      .clk_i, .row_i, .value_o(offset));
  o2h_table_constant #(
      .BITS(RESCALE_SHIFT_BITS), .STORED_BITS(RESCALE_SHIFT_STORED_BITS),
      .SHARED(RESCALE_SHIFT_SHARED), .POSITION(SHIFT_POSITION), .ROW_BITS(ROW_BITS), .DELAY(SCALED)
  ) shifts (
      .clk_i, .row_i, .value_o(shift));
  o2h_table_constant #(
      .BITS(RESCALE_ZERO_BITS), .STORED_BITS(RESCALE_ZERO_STORED_BITS),
      .SHARED(RESCALE_ZERO_SHARED), .POSITION(ZERO_POSITION), .ROW_BITS(ROW_BITS),
      .DELAY(SCALED + 1)
  ) zeros (
      .clk_i, .row_i, .value_o(zero));
  o2h_table_constant #(
      .BITS(OUT_BITS), .STORED_BITS(RESCALE_LOW_STORED_BITS), .SHARED(RESCALE_LOW_SHARED),
      .POSITION(LOW_POSITION), .ROW_BITS(ROW_BITS), .DELAY(ROUNDED)
  ) lows (
      .clk_i, .row_i, .value_o(low));
  o2h_table_constant #(
      .BITS(OUT_BITS), .STORED_BITS(RESCALE_HIGH_STORED_BITS), .SHARED(RESCALE_HIGH_SHARED),
      .POSITION(HIGH_POSITION), .ROW_BITS(ROW_BITS), .DELAY(ROUNDED)
  ) highs (
      .clk_i, .row_i, .value_o(high));

  logic [RESCALE_TOTAL_BITS-DROPPED_BITS-1:0] total;
  logic [OUT_BITS-1:0] rounded, code_q;
  logic below, above;

  o2h_scale #(
      .VALUE_BITS(SUM_BITS), .MULTIPLIER_BITS(RESCALE_MULTIPLIER_BITS),
      .OFFSET_BITS(RESCALE_OFFSET_BITS), .RESULT_BITS(RESCALE_TOTAL_BITS),
      .DROPPED_BITS(DROPPED_BITS), .DIGITS(RESCALE_DIGITS), .STAGES(SCALED),
      .A_PORT(RESCALE_A_PORT), .B_PORT(RESCALE_B_PORT)
  ) scale (
      .clk_i, .value_i(sum_i), .multiplier_i(multiplier), .offset_i(offset), .result_o(total));
  o2h_round #(
      .ROUNDING(RESCALE_ROUNDING), .TOTAL_BITS(RESCALE_TOTAL_BITS - DROPPED_BITS),
      .LEAST_SHIFT(RESCALE_LEAST_SHIFT - DROPPED_BITS), .SHIFT_BITS(RESCALE_SHIFT_BITS),
      .ZERO_BITS(RESCALE_ZERO_BITS), .CODE_BITS(OUT_BITS)
  ) round (
      .clk_i, .total_i(total), .shift_i(shift), .zero_i(zero), .code_o(rounded), .below_o(below),
      .above_o(above));

  generate
  if (HAS_LOW || HAS_HIGH) begin : g_limits
    logic [OUT_BITS-1:0] rounded_q, low_q, high_q;
    logic below_q, above_q, under_low_q, over_high_q;
    always_ff @(posedge clk_i) begin
      {rounded_q, low_q, high_q, below_q, above_q} <= {rounded, low, high, below, above};
      under_low_q <= HAS_LOW && rounded < low;
      over_high_q <= HAS_HIGH && rounded > high;
      if (below_q || (under_low_q && !above_q)) code_q <= low_q;
      else code_q <= above_q || over_high_q ? high_q : rounded_q;
    end
  end else begin : g_whole_range
    always_ff @(posedge clk_i) code_q <= below ? low : above ? high : rounded;
  end
  endgenerate

  o2h_delay #(.WIDTH(OUT_BITS), .STAGES(RESCALE_LATENCY - TABLE_STAGES - CLAMPED)) spare_stages (
      .clk_i, .rst_i(1'b0), .data_i(code_q), .data_o(code_o));
endmodule
