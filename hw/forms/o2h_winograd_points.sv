// The input transform of Winograd's F(2, 3) along one axis, in one cycle. Four neighbours d become
//   d0 - d2,   d1 - d3,   d1 + d2 - CENTRE,   d2 - d1
// and are multiplied by g0, -g2, g0 + g1 + g2 and g0 - g1 + g2.
//
// The transform is linear, so a value may be a pack of two (o2h_spread) whose fields have room for
// the results. CENTRE is 0 for signed values. For codes it has all their bits set, which brings the
// third point into the range of the others.
module o2h_winograd_points #(
    parameter int BITS = 9,
    parameter logic [BITS-1:0] CENTRE = 9'd255
) (
    input  logic              clk_i,
    input  logic [4*BITS-1:0] values_i,
    output logic [4*BITS-1:0] points_o
);
  logic [BITS-1:0] d0, d1, d2, d3;
  assign {d3, d2, d1, d0} = values_i;
  wire [BITS-1:0] sum = CENTRE == 0 ? d1 + d2 : d1 - (d2 ^ CENTRE);
  always_ff @(posedge clk_i) points_o <= {d2 - d1, sum, d1 - d3, d0 - d2};
endmodule
