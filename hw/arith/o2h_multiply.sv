// Signed product, two cycles after its operands.
//
// The operands are cut into near-equal pieces that fit signed ports of A_PORT and B_PORT bits, and
// each pair of pieces takes one DSP: ceil((A_BITS-1)/(A_PORT-1)) * ceil((B_BITS-1)/(B_PORT-1)) in
// all. Both operands need two bits or more. Yosys leaves a product of under 11 bits (9 on Xilinx
// parts) to LUTs. With several pieces `product_o` is their sum, which should go into a register.
// A_PORT = 0 builds the whole product from adders.
module o2h_multiply #(
    parameter int A_BITS = 20,
    parameter int B_BITS = 8,
    parameter int A_PORT = 18,
    parameter int B_PORT = 18
) (
    input  logic                            clk_i,
    input  logic signed [       A_BITS-1:0] a_i,
    input  logic signed [       B_BITS-1:0] b_i,
    output logic signed [A_BITS+B_BITS-1:0] product_o
);
  localparam int BITS = A_BITS + B_BITS;

  genvar p;
  generate
  if (A_PORT == 0 && A_BITS >= B_BITS) begin : g_rows_of_a
    o2h_shift_add #(.A_BITS(A_BITS), .B_BITS(B_BITS)) adders (
        .*);
  end else if (A_PORT == 0) begin : g_rows_of_b
    o2h_shift_add #(.A_BITS(B_BITS), .B_BITS(A_BITS)) adders (
        .a_i(b_i), .b_i(a_i), .*);
  end else begin : g_dsp
    localparam int A_PIECES = (A_BITS + A_PORT - 3) / (A_PORT - 1);
    localparam int B_PIECES = (B_BITS + B_PORT - 3) / (B_PORT - 1);
    localparam int A_STEP = (A_BITS + A_PIECES - 2) / A_PIECES;
    localparam int B_STEP = (B_BITS + B_PIECES - 2) / B_PIECES;

    // The top piece of an operand is signed and the others are unsigned.
    for (p = 0; p < A_PIECES * B_PIECES; p = p + 1) begin : g_piece
      localparam int I = p % A_PIECES;
      localparam int J = p / A_PIECES;
      wire signed [A_STEP:0] a = I == A_PIECES - 1 ?
          (A_STEP + 1)'(a_i >>> (I * A_STEP)) : {1'b0, A_STEP'(a_i >> (I * A_STEP))};
      wire signed [B_STEP:0] b = J == B_PIECES - 1 ?
          (B_STEP + 1)'(b_i >>> (J * B_STEP)) : {1'b0, B_STEP'(b_i >> (J * B_STEP))};
      logic signed [A_STEP+B_STEP+1:0] product;
      logic signed [BITS-1:0] sum;
      o2h_product #(.A_BITS(A_STEP + 1), .B_BITS(B_STEP + 1)) dsp (
          .clk_i, .a_i(a), .b_i(b), .product_o(product));
      if (p == 0) begin : g_first
        assign sum = BITS'(product);
      end else begin : g_later
        assign sum = g_piece[p-1].sum + (BITS'(product) << (I * A_STEP + J * B_STEP));
      end
    end

    assign product_o = g_piece[A_PIECES*B_PIECES-1].sum;
  end
  endgenerate
endmodule
