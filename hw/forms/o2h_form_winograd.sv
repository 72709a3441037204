// Winograd's F(2, 3) along the row: two pixels of a kernel three wide from four products. Each
// point of o2h_winograd_points is a set of the array.
//
//   codes_i[window][tap row][column of 4][lane]
//   weights_i[tap row][lane][point][output], a cycle after the codes
//   results_o[pixel][output], from the cycle after `done_o`: the sums that o2h_winograd_pixel takes
//
// The drain brings the results back in `drained_i`, and `sums_o` follows two cycles later.
module o2h_form_winograd #(
    `include "o2h_form_declare.svh"
    `include "o2h_dot_declare.svh"
    parameter int EDGE_PRODUCT_BITS = 16,  // of points 0 and 1, whose weights are no sums
    parameter int OUT_LANES = 1,
    // Derived from the above; do not set.
    parameter int WINDOWS = (PIXELS + 1) / 2,
    parameter int TERMS = TAP_ROWS * LANES,
    parameter int POINTS = 4,  // and so is TAP_COLUMNS
    parameter int POINT_BITS = SUM_BITS + 1
) (
    input  logic                                        clk_i,
    input  logic                                        rst_i,
    input  logic                                        valid_i,
    input  logic                                        last_i,
    input  logic [    WINDOWS*TERMS*POINTS*IN_BITS-1:0] codes_i,
    input  logic [TERMS*POINTS*OUTPUTS*WEIGHT_BITS-1:0] weights_i,
    output logic                                        done_o,
    output logic [  2*WINDOWS*OUTPUTS*3*POINT_BITS-1:0] results_o,
    input  logic [          OUT_LANES*3*POINT_BITS-1:0] drained_i,
    input  logic [                       OUT_LANES-1:0] second_i,   // pixel of a window
    output logic [              OUT_LANES*SUM_BITS-1:0] sums_o
);
  localparam int PACKS = WINDOWS / PACK_PIXELS;
  localparam int PACK_BITS = PACK_PIXELS * (IN_BITS + 1);

  logic [POINTS*PACKS*TERMS*PACK_BITS-1:0] activations;
  genvar p, t, c;
  generate
  for (p = 0; p < PACKS; p = p + 1) begin : g_pack
    for (t = 0; t < TERMS; t = t + 1) begin : g_term
      logic [POINTS*PACK_BITS-1:0] columns, points;
      for (c = 0; c < POINTS; c = c + 1) begin : g_column
        localparam int ROW = p * PACK_PIXELS * TAP_ROWS + t / LANES;
        localparam int LOW = (ROW * POINTS + c) * LANES + t % LANES;
        localparam int HIGH = LOW + (PACK_PIXELS - 1) * TERMS * POINTS;
        assign columns[c*PACK_BITS+:PACK_BITS] =
            PACK_BITS'(codes_i[LOW*IN_BITS+:IN_BITS]) |
            PACK_BITS'(codes_i[HIGH*IN_BITS+:IN_BITS]) << (IN_BITS + 1);
        assign activations[((c*PACKS+p)*TERMS+t)*PACK_BITS+:PACK_BITS] =
            points[c*PACK_BITS+:PACK_BITS];
      end
      o2h_winograd_points #(.BITS(PACK_BITS), .CENTRE({PACK_PIXELS{1'b0, {IN_BITS{1'b1}}}})) u_row (
          .clk_i, .values_i(columns), .points_o(points));
    end
  end
  endgenerate

  localparam logic [31:0] MIDDLE = 32'd0 + PRODUCT_BITS, EDGE = 32'd0 + EDGE_PRODUCT_BITS;
  logic valid, last;
  logic [WINDOWS*POINTS*OUTPUTS*POINT_BITS-1:0] sums;
  wire unused = ^TAP_COLUMNS;
  o2h_delay #(.WIDTH(2)) u_marks (
      .clk_i, .rst_i, .data_i({valid_i, last_i}), .data_o({valid, last}));
  o2h_array #(
      .SETS(POINTS), .PIXELS(WINDOWS), .OUTPUTS(OUTPUTS), .TERMS(TERMS), .RANK_TERMS(RANK_TERMS),
      .ACTIVATION_BITS(IN_BITS + 1), .ACTIVATION_PACK_BITS(PACK_BITS), .WEIGHT_BITS(WEIGHT_BITS),
      .PACK_OUTPUTS(PACK_OUTPUTS), .KINDS(POINTS), .PRODUCT_BITS({MIDDLE, MIDDLE, EDGE, EDGE}),
      `include "o2h_dot_forward.svh"
      .SUM_BITS(POINT_BITS)
  ) u_array (
      .clk_i, .rst_i, .valid_i(valid), .last_i(last), .activations_i(activations), .weights_i,
      .done_o, .sums_o(sums));

  genvar o, s, l;
  generate
  for (p = 0; p < 2 * WINDOWS; p = p + 1) begin : g_pixel
    for (o = 0; o < OUTPUTS; o = o + 1) begin : g_output
      for (s = 0; s < 3; s = s + 1) begin : g_sum
        localparam int POINT = s == 0 ? p % 2 : s + 1;
        assign results_o[((p*OUTPUTS+o)*3+s)*POINT_BITS+:POINT_BITS] =
            sums[((p/2*POINTS+POINT)*OUTPUTS+o)*POINT_BITS+:POINT_BITS];
      end
    end
  end

  for (l = 0; l < OUT_LANES; l = l + 1) begin : g_lane
    o2h_winograd_pixel #(.BITS(POINT_BITS)) u_pixel (
        .clk_i, .second_i(second_i[l]), .sums_i(drained_i[l*3*POINT_BITS+:3*POINT_BITS]),
        .pixel_o(sums_o[l*SUM_BITS+:SUM_BITS]));
  end
  endgenerate
endmodule
