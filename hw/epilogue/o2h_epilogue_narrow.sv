// One lane of o2h_epilogue_rescale, from its total to its code: shift, round, pack and clamp.
// It takes 2 cycles, 2 more with ZERO_BITS, 2 more with PACKS, and 1 more with CLAMPS.
module o2h_epilogue_narrow #(
    parameter int TOTAL_BITS = 30,
    parameter int SHIFT_BITS = 5,
    parameter int KEPT_BITS = 17,  // of the quotient, beside its sign; with more it is out of range
    parameter int CODE_BITS = 16,
    parameter int ZERO_BITS = 9,
    parameter int PACKS = 0,
    parameter int CLAMPS = 1
) (
    input logic clk_i,

    // Steady.
    input logic [         15:0] rounds_up_i,  // by {half, any bit below it, negative, odd}
    input logic [KEPT_BITS-1:0] top_level_i,
    input logic                 is_floating_i,

    // With the total. The masks mark its bits that put it out of range, and those below the half.
    input logic [TOTAL_BITS-1:0] total_i,
    input logic [SHIFT_BITS-1:0] shift_i,
    input logic [TOTAL_BITS-1:0] beyond_mask_i,
    input logic [TOTAL_BITS-1:0] below_half_mask_i,

    input logic               odd_shift_i,  // bit 0 of the shift, a cycle after the total
    input logic [KEPT_BITS:0] zero_i,       // two cycles after the total

    // The limits, two cycles before the code and again one cycle before it.
    input logic [CODE_BITS-1:0] early_low_i,
    input logic [CODE_BITS-1:0] early_high_i,
    input logic [CODE_BITS-1:0] low_i,
    input logic [CODE_BITS-1:0] high_i,

    output logic [CODE_BITS-1:0] code_o
);
  localparam logic ROUNDS = ZERO_BITS > 0;
  localparam int BITS = TOTAL_BITS > KEPT_BITS + 1 ? TOTAL_BITS : KEPT_BITS + 1;

  // Unless a zero point is added, a negative total is below all codes, whatever its other bits.
  wire extends_sign = ROUNDS && total_i[TOTAL_BITS-1];
  // With one more bit below the total, the shift leaves the half that rounding looks at.
  wire signed [BITS+1:0] doubled = {{(BITS - TOTAL_BITS + 1) {extends_sign}}, total_i, 1'b0};
  wire [SHIFT_BITS-1:0] even_shift = shift_i >> 1 << 1;

  logic [KEPT_BITS+1:0] coarse_q;
  logic is_negative_q, overflows_q;
  always_ff @(posedge clk_i) begin
    coarse_q <= (KEPT_BITS + 2)'(doubled >>> even_shift);
    is_negative_q <= total_i[TOTAL_BITS-1];
    overflows_q <= |((total_i ^ {TOTAL_BITS{extends_sign}}) & beyond_mask_i);
  end

  logic [KEPT_BITS-1:0] quotient;
  logic half;
  assign {quotient, half} = odd_shift_i ? coarse_q[KEPT_BITS+1:1] : coarse_q[KEPT_BITS:0];

  // Each value means nothing if it is below or above the range, and below overrules above.
  logic [KEPT_BITS-1:0] level;
  logic level_is_below, level_is_above;
  logic [CODE_BITS-1:0] code, kept;
  logic code_is_below, code_is_above, takes_low, takes_high;

  generate
  if (ROUNDS) begin : g_round
    logic sticky_q, rounds_up_q, overflowed_q, is_far_below_q, is_far_above_q;
    logic [KEPT_BITS:0] quotient_q;
    logic [KEPT_BITS+1:0] rounded_q;
    // The extra bit at the bottom carries the rounding into a single adder.
    wire [KEPT_BITS+2:0] sum =
        {quotient_q[KEPT_BITS], quotient_q, 1'b1} + {zero_i[KEPT_BITS], zero_i, rounds_up_q};
    wire unused = sum[0];

    always_ff @(posedge clk_i) begin
      sticky_q <= |(total_i & below_half_mask_i);

      quotient_q <= {is_negative_q, quotient};
      rounds_up_q <= rounds_up_i[{half, sticky_q, is_negative_q, quotient[0]}];
      overflowed_q <= overflows_q;

      rounded_q <= sum[KEPT_BITS+2:1];
      is_far_below_q <= overflowed_q && quotient_q[KEPT_BITS];
      is_far_above_q <= overflowed_q && !quotient_q[KEPT_BITS];
    end
    assign level = rounded_q[KEPT_BITS-1:0];
    assign level_is_below = is_far_below_q || (rounded_q[KEPT_BITS+1] && !is_far_above_q);
    assign level_is_above = is_far_above_q || rounded_q[KEPT_BITS] || |(level & ~top_level_i);
  end else begin : g_floor
    wire unused = &{rounds_up_i, top_level_i, below_half_mask_i, zero_i, half};
    assign level = quotient;
    assign level_is_below = is_negative_q;
    assign level_is_above = overflows_q;
  end

  if (PACKS != 0) begin : g_pack
    logic [26:0] level_q;
    logic [15:0] floating_code;
    wire unused = &level;
    o2h_pack pack (
        .level_i(level_q), .code_o(floating_code));
    o2h_delay #(.WIDTH(2), .STAGES(2)) flags (
        .clk_i, .rst_i(1'b0), .data_i({level_is_below, level_is_above}),
        .data_o({code_is_below, code_is_above}));
    always_ff @(posedge clk_i) begin
      level_q <= level[26:0];
      code <= is_floating_i ? floating_code : level_q[15:0];
    end
  end else begin : g_linear
    wire unused = &{is_floating_i, level};
    assign {code, code_is_below, code_is_above} =
        {level[CODE_BITS-1:0], level_is_below, level_is_above};
  end

  if (CLAMPS != 0) begin : g_clamp
    always_ff @(posedge clk_i) begin
      kept <= code;
      takes_low <= code_is_below || (!code_is_above && code < early_low_i);
      takes_high <= code_is_above || code > early_high_i;
    end
  end else begin : g_saturate
    wire unused = &{early_low_i, early_high_i};
    assign {kept, takes_low, takes_high} = {code, code_is_below, code_is_above};
  end
  endgenerate

  always_ff @(posedge clk_i) code_o <= takes_low ? low_i : takes_high ? high_i : kept;
endmodule
