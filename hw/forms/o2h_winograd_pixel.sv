// The output transform of Winograd's F(2, 3) along one axis, in two cycles. The sums m of the four
// points (o2h_winograd_points) give the first and the second pixel of their window as
//   m0 + (m2 + m3) / 2   and   m1 + (m2 - m3) / 2.
// Sums wrap at BITS, and the halving costs the top bit.
module o2h_winograd_pixel #(
    parameter int BITS = 24
) (
    input  logic              clk_i,
    input  logic              second_i,
    input  logic [3*BITS-1:0] sums_i,    // {m3, m2, m0 or m1}
    output logic [  BITS-2:0] pixel_o
);
  logic [BITS-1:0] outer, m2, m3;
  logic [BITS-2:0] outer_q, half_q;
  assign {m3, m2, outer} = sums_i;

  // A subtraction either way, which takes one LUT per bit. The extra low bit makes its borrow.
  wire [BITS:0] middle = {m2, second_i} - {m3 ^ {BITS{!second_i}}, 1'b1};
  wire unused = ^{outer[BITS-1], middle[1:0]};
  always_ff @(posedge clk_i) begin
    half_q  <= middle[BITS:2];
    outer_q <= outer[BITS-2:0];
    pixel_o <= half_q + outer_q;
  end
endmodule
