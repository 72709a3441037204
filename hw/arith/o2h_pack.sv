// The floating code of a level (ir/golden/floating.h), without a register: the place of its leading
// one, then the MANTISSA_BITS below that one. Levels that fit the mantissa are their own codes.
module o2h_pack #(
    parameter int LEVEL_BITS = 27,
    parameter int MANTISSA_BITS = 12,
    // Derived from the above; do not set.
    parameter int EXPONENT_BITS = $clog2(LEVEL_BITS - MANTISSA_BITS + 1)
) (
    input  logic [                 LEVEL_BITS-1:0] level_i,
    output logic [EXPONENT_BITS+MANTISSA_BITS-1:0] code_o
);
  localparam int PLACES = LEVEL_BITS - MANTISSA_BITS;

  logic [EXPONENT_BITS-1:0] exponent, dropped;
  wire [PLACES-1:0] upper = level_i[LEVEL_BITS-1:MANTISSA_BITS];

  always @* begin
    exponent = '0;
    dropped  = '0;
    for (int i = 0; i < PLACES; i++)
      if (upper[i]) begin
        exponent = EXPONENT_BITS'(i + 1);
        dropped  = EXPONENT_BITS'(i);
      end
  end

  assign code_o = {exponent, MANTISSA_BITS'(level_i >> dropped)};
endmodule
