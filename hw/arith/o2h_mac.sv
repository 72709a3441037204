// One DSP block: a signed product and the adder behind it, with every register that the block has.
// Nothing here has an enable or a reset, so synthesis can absorb all of it.
//
// `sum_o` holds a_i * b_i three cycles after the operands, or four with EXTRA_STAGE, plus the
// `sum_i` of the cycle before. With ACCUMULATES it adds to its own value instead, except in the
// cycle after `restart_i`. Sums wrap at SUM_BITS.
module o2h_mac #(
    parameter int A_BITS = 18,
    parameter int B_BITS = 8,
    parameter int SUM_BITS = 32,
    parameter int EXTRA_STAGE = 0,
    parameter int ACCUMULATES = 0,
    parameter int IN_LUTS = 0  // build it from adders, and take no DSP
) (
    input  logic                       clk_i,
    input  logic signed [  A_BITS-1:0] a_i,
    input  logic signed [  B_BITS-1:0] b_i,
    input  logic                       restart_i,
    input  logic signed [SUM_BITS-1:0] sum_i,
    output logic signed [SUM_BITS-1:0] sum_o
);
  logic signed [A_BITS-1:0] a;
  logic signed [B_BITS-1:0] b;
  generate
  if (EXTRA_STAGE != 0) begin : g_later
    always_ff @(posedge clk_i) begin
      a <= a_i;
      b <= b_i;
    end
  end else begin : g_at_once
    assign a = a_i;
    assign b = b_i;
  end
  endgenerate

  logic signed [A_BITS+B_BITS-1:0] product;
  generate
  if (IN_LUTS != 0) begin : g_luts
    o2h_multiply #(.A_BITS(A_BITS), .B_BITS(B_BITS), .A_PORT(0), .B_PORT(0)) u_multiply (
        .clk_i, .a_i(a), .b_i(b), .product_o(product));
  end else begin : g_dsp
    o2h_product #(.A_BITS(A_BITS), .B_BITS(B_BITS)) u_product (
        .clk_i, .a_i(a), .b_i(b), .product_o(product));
  end
  endgenerate

  wire unused = ^product;  // its top bits may only repeat the sign
  wire signed [SUM_BITS-1:0] addend = ACCUMULATES == 0 || restart_i ? sum_i : sum_o;
  always_ff @(posedge clk_i) sum_o <= addend + SUM_BITS'(product);
endmodule
