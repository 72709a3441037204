// 2^FRACTION_BITS * log2(total / 2^ONE_BIT), for a total of at least 2^ONE_BIT: the place of its
// highest bit, plus a table of the bits below that. The result is loaded by `load_i`, which must
// come four cycles after the total, and stays until the next.
module o2h_logarithm #(
    parameter int IN_BITS = 26,
    parameter int FRACTION_BITS = 4,
    parameter int ONE_BIT = 22,
    parameter FILE = "",
    parameter logic [8*16-1:0] STYLE = "logic",
    // Derived from the above; do not set.
    parameter int EXPONENT_BITS = $clog2(IN_BITS - ONE_BIT + 1)
) (
    input  logic                                   clk_i,
    input  logic [                    IN_BITS-1:0] total_i,
    input  logic                                   load_i,
    output logic [EXPONENT_BITS+FRACTION_BITS-1:0] logarithm_o
);
  localparam int DROPPED = ONE_BIT - FRACTION_BITS;

  logic [IN_BITS-DROPPED-1:0] total_q;
  logic [EXPONENT_BITS-1:0] exponent_q, late_exponent;
  logic [FRACTION_BITS-1:0] mantissa_q;
  logic [FRACTION_BITS:0] entry, entry_q;

  o2h_rom #(
      .WIDTH(FRACTION_BITS + 1), .DEPTH(1 << FRACTION_BITS), .FILE(FILE), .STYLE(STYLE)
  ) entries (
      .clk_i, .enable_i(1'b1), .address_i(mantissa_q), .data_o(entry));
  o2h_operand_delay #(.WIDTH(EXPONENT_BITS), .STAGES(3)) exponents (
      .clk_i, .data_i(exponent_q), .data_o(late_exponent));

  always_ff @(posedge clk_i) begin
    total_q <= total_i[IN_BITS-1:DROPPED];
    exponent_q <= '0;
    for (int i = 1; i < IN_BITS - ONE_BIT; i++)
      if (total_i[ONE_BIT+i]) exponent_q <= EXPONENT_BITS'(i);
    mantissa_q <= FRACTION_BITS'(total_q >> exponent_q);
    entry_q <= entry;
    if (load_i)
      logarithm_o <= {
        late_exponent + EXPONENT_BITS'(entry_q[FRACTION_BITS]), entry_q[FRACTION_BITS-1:0]
      };
  end
endmodule
