// A signed product, two cycles after its operands: one DSP with its input and product registers.
// The operands must fit the DSP's ports.
//
// Yosys does not move registers into an ECP5 multiplier, so for that family the scripts of syn/
// replace this module by the primitive.
module o2h_product #(
    parameter int A_BITS = 18,
    parameter int B_BITS = 18
) (
    input  logic                            clk_i,
    input  logic signed [       A_BITS-1:0] a_i,
    input  logic signed [       B_BITS-1:0] b_i,
    output logic signed [A_BITS+B_BITS-1:0] product_o
);
  logic signed [A_BITS-1:0] a_q;
  logic signed [B_BITS-1:0] b_q;

  always_ff @(posedge clk_i) begin
    a_q <= a_i;
    b_q <= b_i;
    product_o <= a_q * b_q;
  end
endmodule
