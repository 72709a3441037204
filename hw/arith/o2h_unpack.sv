// The level that a code stands for (ir/golden/floating.h), without a register. The code is floating
// if LEVEL_BITS exceeds CODE_BITS, and otherwise its own level.
module o2h_unpack #(
    parameter int CODE_BITS  = 16,
    parameter int LEVEL_BITS = 27
) (
    input  logic [ CODE_BITS-1:0] code_i,
    output logic [LEVEL_BITS-1:0] level_o
);
  generate
  if (LEVEL_BITS == CODE_BITS) begin : g_linear
    assign level_o = code_i;
  end else begin : g_floating
    localparam int MANTISSA_BITS = CODE_BITS - 4;
    wire [3:0] exponent = code_i[CODE_BITS-1:MANTISSA_BITS];
    wire [MANTISSA_BITS-1:0] mantissa = code_i[MANTISSA_BITS-1:0];
    // The one behind the mantissa gives the middle of the levels that have this code.
    wire [LEVEL_BITS+1:0] shifted = (LEVEL_BITS + 2)'({1'b1, mantissa, 1'b1}) << exponent;
    wire unused = &shifted[1:0];
    assign level_o = exponent == 0 ? LEVEL_BITS'(mantissa) : shifted[LEVEL_BITS+1:2];
  end
  endgenerate
endmodule
