// Divides a signed total by 2^(LEAST_SHIFT + shift), rounds it and adds `zero`, or packs it into a
// floating code. The flags tell of a result below or above all codes, and `code_o` then means
// nothing. `below_o` overrules `above_o`.
//
// The first stage shifts. It is the only one for "floor", where `zero` is part of the total. Other
// roundings take a second stage, and `zero_i` comes a cycle after `total_i` and `shift_i`.
module o2h_round #(
    parameter logic [8*16-1:0] ROUNDING = "floor",  // as RESCALE_ROUNDING of o2h_rescale
    parameter int TOTAL_BITS = 20,
    parameter int LEAST_SHIFT = 6,
    parameter int SHIFT_BITS = 2,
    parameter int ZERO_BITS = 1,
    parameter int CODE_BITS = 8
) (
    input  logic                         clk_i,
    input  logic signed [TOTAL_BITS-1:0] total_i,
    input  logic        [SHIFT_BITS-1:0] shift_i,
    input  logic signed [ ZERO_BITS-1:0] zero_i,
    output logic        [ CODE_BITS-1:0] code_o,
    output logic                         below_o,
    output logic                         above_o
);
  localparam logic ADDS = ROUNDING != "floor" && ROUNDING != "floating";
  localparam int MANTISSA_BITS = CODE_BITS - 4;  // of a floating code, below an exponent of 0 to 15
  // Only so many bits of the quotient are kept, beside its sign. With more it is out of range,
  // whatever is added.
  localparam int KEPT_BITS =
      ROUNDING == "floor" ? CODE_BITS :
      ROUNDING == "floating" ? MANTISSA_BITS + 15 :
      ZERO_BITS > CODE_BITS + 1 ? ZERO_BITS : CODE_BITS + 1;
  localparam int BITS = TOTAL_BITS > LEAST_SHIFT + KEPT_BITS ? TOTAL_BITS : LEAST_SHIFT + KEPT_BITS;

  // With one more bit below the total, the shift leaves the half that rounding looks at.
  wire signed [BITS:0] doubled = {BITS'(total_i), 1'b0};
  wire signed [BITS-LEAST_SHIFT:0] upper = doubled[BITS:LEAST_SHIFT];
  wire negative = total_i[TOTAL_BITS-1];
  wire [BITS:0] from_half = ({(BITS + 1) {1'b1}} << LEAST_SHIFT) << shift_i;
  wire [BITS:0] beyond_kept = from_half << (KEPT_BITS + 1);
  // Unless something is added, a negative total is below all codes, however large it is.
  wire [BITS-1:0] magnitude = doubled[BITS-1:0] ^ {BITS{ADDS && negative}};

  logic [KEPT_BITS-1:0] quotient_q;
  logic negative_q, overflows_q;
  logic half_q, sticky_q;  // the highest bit shifted out, and whether any below it is set

  always_ff @(posedge clk_i) begin
    {quotient_q, half_q} <= (KEPT_BITS + 1)'(upper >>> shift_i);
    sticky_q <= |(doubled & ~from_half);
    negative_q <= negative;
    overflows_q <= |({1'b0, magnitude} & beyond_kept);
  end

  generate
  if (ROUNDING == "floor") begin : g_floor
    wire unused = &{zero_i, half_q, sticky_q};
    assign code_o  = quotient_q;
    assign below_o = negative_q;
    assign above_o = overflows_q;
  end else if (ROUNDING == "floating") begin : g_floating
    logic [CODE_BITS-1:0] code;
    wire unused = &{zero_i, half_q, sticky_q};
    o2h_pack #(.LEVEL_BITS(KEPT_BITS), .MANTISSA_BITS(MANTISSA_BITS)) pack (
        .level_i(quotient_q), .code_o(code));
    always_ff @(posedge clk_i) begin
      code_o  <= code;
      below_o <= negative_q;
      above_o <= overflows_q;
    end
  end else begin : g_add
    localparam int SUM_BITS = KEPT_BITS + 2;
    logic round_up, far_below_q, far_above_q;
    logic [SUM_BITS-1:0] rounded_q;
    wire signed [KEPT_BITS:0] quotient = {negative_q, quotient_q};
    wire odd = quotient_q[0];

    always_comb
      case (ROUNDING)
        "half_even": round_up = half_q && (sticky_q || odd);
        "half_away": round_up = half_q && (sticky_q || !negative_q);
        "half_toward_zero": round_up = half_q && (sticky_q || negative_q);
        "toward_zero": round_up = (half_q || sticky_q) && negative_q;
        default: round_up = (half_q || sticky_q) && !negative_q;  // "away"
      endcase

    // The extra bit at the bottom carries `round_up` into a single adder.
    wire [SUM_BITS:0] sum = {SUM_BITS'(quotient), 1'b1} + {SUM_BITS'(zero_i), round_up};
    wire unused = sum[0];
    always_ff @(posedge clk_i) begin
      rounded_q   <= sum[SUM_BITS:1];
      far_below_q <= overflows_q && negative_q;
      far_above_q <= overflows_q && !negative_q;
    end
    assign code_o  = rounded_q[CODE_BITS-1:0];
    assign below_o = far_below_q || (rounded_q[SUM_BITS-1] && !far_above_q);
    assign above_o = far_above_q || |rounded_q[SUM_BITS-2:CODE_BITS];
  end
  endgenerate
endmodule
