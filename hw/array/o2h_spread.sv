// A multiplier's operand from one signed value, or from a pack of two, without a register.
//
// A pack {high, low} stands for high * 2^SPACING + low. Its `high` is stored one lower if `low` is
// negative, so the operand is only wiring.
module o2h_spread #(
    parameter int PACK_BITS = 16,
    parameter int LOW_BITS = 8,  // all of PACK_BITS for a single value
    parameter int SPACING = 16,
    parameter int OPERAND_BITS = 24
) (
    input  logic [   PACK_BITS-1:0] pack_i,
    output logic [OPERAND_BITS-1:0] operand_o
);
  localparam int HIGH_PLACE = PACK_BITS > LOW_BITS ? SPACING : OPERAND_BITS;
  localparam logic [OPERAND_BITS-1:0] ONES = {OPERAND_BITS{1'b1}};
  localparam logic [OPERAND_BITS-1:0] ABOVE_LOW = ONES << LOW_BITS & ~(ONES << HIGH_PLACE);
  localparam logic [OPERAND_BITS-1:0] ABOVE_HIGH = ONES << (HIGH_PLACE + PACK_BITS - LOW_BITS);

  // Spelt out, since Verilator 5.006 gets some sign extensions of a part of a wide word wrong.
  assign operand_o = OPERAND_BITS'(pack_i[LOW_BITS-1:0]) |
                     {OPERAND_BITS{pack_i[LOW_BITS-1]}} & ABOVE_LOW |
                     OPERAND_BITS'(pack_i) >> LOW_BITS << HIGH_PLACE |
                     {OPERAND_BITS{pack_i[PACK_BITS-1]}} & ABOVE_HIGH;
endmodule
