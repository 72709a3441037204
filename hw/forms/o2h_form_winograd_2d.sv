// Winograd's F(2 x 2, 3 x 3): four pixels from 16 products. A window of 4 x 4 codes is transformed
// down its columns and then along its rows, and each point is a set of the array. Two windows share
// each multiplier. PIXELS counts the columns of a tile, which is two rows high.
//
//   codes_i[window][row of 4][column of 4][lane]
//   weights_i[lane][point down][point along][output], two cycles after the codes
//   results_o[column][output][point down], from the cycle after `done_o`: for o2h_winograd_pixel
//
// The drain brings the results back in `drained_i`, and sums_o[row][lane] follows four cycles
// later.
module o2h_form_winograd_2d #(
    `include "o2h_form_declare.svh"
    `include "o2h_dot_declare.svh"
    // Of the points whose weights are sums of three, and of those whose weights are no sums.
    parameter int EDGE_PRODUCT_BITS = 16,
    parameter int CORNER_PRODUCT_BITS = 16,
    parameter int OUT_LANES = 1,
    // Derived from the above; do not set.
    parameter int PACKS = (PIXELS + 3) / 4,
    parameter int POINTS = 16,
    parameter int POINT_BITS = SUM_BITS + 2,
    parameter int RESULT_BITS = 4 * 3 * POINT_BITS
) (
    input  logic                                        clk_i,
    input  logic                                        rst_i,
    input  logic                                        valid_i,
    input  logic                                        last_i,
    input  logic [    2*PACKS*POINTS*LANES*IN_BITS-1:0] codes_i,
    input  logic [LANES*POINTS*OUTPUTS*WEIGHT_BITS-1:0] weights_i,
    output logic                                        done_o,
    output logic [     4*PACKS*OUTPUTS*RESULT_BITS-1:0] results_o,
    input  logic [           OUT_LANES*RESULT_BITS-1:0] drained_i,
    input  logic [                       OUT_LANES-1:0] second_i,   // column of a window
    output logic [            2*OUT_LANES*SUM_BITS-1:0] sums_o
);
  localparam int PACK_BITS = 2 * (IN_BITS + 2);

  logic [POINTS*PACKS*LANES*PACK_BITS-1:0] activations;
  genvar p, l, c, r;
  generate
  for (p = 0; p < PACKS; p = p + 1) begin : g_pack
    for (l = 0; l < LANES; l = l + 1) begin : g_lane
      for (c = 0; c < 4; c = c + 1) begin : g_column
        logic [4*PACK_BITS-1:0] codes, points;
        for (r = 0; r < 4; r = r + 1) begin : g_code
          localparam int LOW = (2 * p * POINTS + 4 * r + c) * LANES + l;
          localparam int HIGH = LOW + POINTS * LANES;
          assign codes[r*PACK_BITS+:PACK_BITS] =
              {2'b0, codes_i[HIGH*IN_BITS+:IN_BITS], 2'b0, codes_i[LOW*IN_BITS+:IN_BITS]};
        end
        o2h_winograd_points #(.BITS(PACK_BITS), .CENTRE({2{2'b0, {IN_BITS{1'b1}}}})) u_down (
            .clk_i, .values_i(codes), .points_o(points));
      end

      for (r = 0; r < 4; r = r + 1) begin : g_row
        logic [4*PACK_BITS-1:0] values, points;
        for (c = 0; c < 4; c = c + 1) begin : g_point
          assign values[c*PACK_BITS+:PACK_BITS] = g_column[c].points[r*PACK_BITS+:PACK_BITS];
          assign activations[(((4*r+c)*PACKS+p)*LANES+l)*PACK_BITS+:PACK_BITS] =
              points[c*PACK_BITS+:PACK_BITS];
        end
        o2h_winograd_points #(.BITS(PACK_BITS), .CENTRE(PACK_BITS'(0))) u_along (
            .clk_i, .values_i(values), .points_o(points));
      end
    end
  end
  endgenerate

  localparam logic [31:0] CORNER = 32'd0 + CORNER_PRODUCT_BITS, EDGE = 32'd0 + EDGE_PRODUCT_BITS;
  localparam logic [31:0] MIDDLE = 32'd0 + PRODUCT_BITS;
  localparam logic [127:0] OUTER_ROW = {EDGE, EDGE, CORNER, CORNER};
  localparam logic [127:0] INNER_ROW = {MIDDLE, MIDDLE, EDGE, EDGE};
  logic valid, last;
  logic [2*PACKS*POINTS*OUTPUTS*POINT_BITS-1:0] sums;
  wire unused = ^{TAP_ROWS, TAP_COLUMNS, PACK_PIXELS};
  o2h_delay #(.WIDTH(2), .STAGES(2)) u_marks (
      .clk_i, .rst_i, .data_i({valid_i, last_i}), .data_o({valid, last}));
  o2h_array #(
      .SETS(POINTS), .PIXELS(2 * PACKS), .OUTPUTS(OUTPUTS), .TERMS(LANES), .RANK_TERMS(RANK_TERMS),
      .ACTIVATION_BITS(IN_BITS + 2), .ACTIVATION_PACK_BITS(PACK_BITS), .WEIGHT_BITS(WEIGHT_BITS),
      .PACK_OUTPUTS(PACK_OUTPUTS), .KINDS(POINTS), .PRODUCT_BITS({{2{INNER_ROW}}, {2{OUTER_ROW}}}),
      `include "o2h_dot_forward.svh"
      .SUM_BITS(POINT_BITS)
  ) u_array (
      .clk_i, .rst_i, .valid_i(valid), .last_i(last), .activations_i(activations), .weights_i,
      .done_o, .sums_o(sums));

  genvar o, s;
  generate
  for (p = 0; p < 4 * PACKS; p = p + 1) begin : g_pixel
    for (o = 0; o < OUTPUTS; o = o + 1) begin : g_output
      for (s = 0; s < 4 * 3; s = s + 1) begin : g_sum
        localparam int POINT = s / 3 * 4 + (s % 3 == 0 ? p % 2 : s % 3 + 1);
        assign results_o[(p*OUTPUTS+o)*RESULT_BITS+s*POINT_BITS+:POINT_BITS] =
            sums[((p/2*POINTS+POINT)*OUTPUTS+o)*POINT_BITS+:POINT_BITS];
      end
    end
  end

  // Along the rows first: that halving is exact, since only the transform down was centred.
  for (l = 0; l < OUT_LANES; l = l + 1) begin : g_out_lane
    wire [SUM_BITS:0] along[0:3];
    for (r = 0; r < 4; r = r + 1) begin : g_along
      o2h_winograd_pixel #(.BITS(POINT_BITS)) u_pixel (
          .clk_i, .second_i(second_i[l]), .sums_i(drained_i[(4*l+r)*3*POINT_BITS+:3*POINT_BITS]),
          .pixel_o(along[r]));
    end
    for (r = 0; r < 2; r = r + 1) begin : g_down
      localparam bit IS_LOWER = r == 1;
      o2h_winograd_pixel #(.BITS(SUM_BITS + 1)) u_pixel (
          .clk_i, .second_i(IS_LOWER), .sums_i({along[3], along[2], along[r]}),
          .pixel_o(sums_o[(r*OUT_LANES+l)*SUM_BITS+:SUM_BITS]));
    end
  end
  endgenerate
endmodule
