// Winograd's F(2, 3) along the row: two pixels of a kernel three wide from four products. A window
// of four codes d and the weights g become the points
//   0: (d0 - d2) g0              2: (d1 + d2 - (2^IN_BITS - 1)) (g0 + g1 + g2)
//   1: (d1 - d3) (-g2)           3: (d2 - d1) (g0 - g1 + g2)
// and with their sums m, the pixels are m0 + (m2 + m3) / 2 and m1 + (m2 - m3) / 2.
//
//   codes_i[window][tap row][column of 4][lane]
//   weights_i[tap row][lane][point][output], a cycle after the codes
//   results_o[pixel][output], from the cycle after `done_o`: three sums of SUM_BITS + 1 each
//
// The drain brings the results back in `drained_i`, and `sums_o` follows two cycles later.
module o2h_form_winograd #(
    `include "o2h_form_declare.svh"
    `include "o2h_dot_declare.svh"
    parameter int EDGE_PRODUCT_BITS = 16,  // of points 0 and 1
    parameter int OUT_LANES = 1,
    localparam int WINDOWS = (PIXELS + 1) / 2,
    localparam int TERMS = TAP_ROWS * LANES,
    localparam int POINTS = 4,  // and so is TAP_COLUMNS
    localparam int POINT_BITS = SUM_BITS + 1  // the halving costs a bit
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
  localparam logic [PACK_BITS-1:0] CODE_MASK = {PACK_PIXELS{1'b0, {IN_BITS{1'b1}}}};

  // The codes of two windows are subtracted side by side, which makes their pack (o2h_spread).
  logic [POINTS*PACKS*TERMS*PACK_BITS-1:0] activations_q;
  for (genvar p = 0; p < PACKS; p++) begin : g_pack
    for (genvar t = 0; t < TERMS; t++) begin : g_term
      for (genvar c = 0; c < POINTS; c++) begin : g_column
        localparam int LOW = ((p * PACK_PIXELS * TAP_ROWS + t / LANES) * POINTS + c) * LANES +
                             t % LANES;
        localparam int HIGH = LOW + (PACK_PIXELS - 1) * TERMS * POINTS;
        wire [PACK_BITS-1:0] d = PACK_BITS'(codes_i[LOW*IN_BITS+:IN_BITS]) |
                                 PACK_BITS'(codes_i[HIGH*IN_BITS+:IN_BITS]) << (IN_BITS + 1);
      end
      localparam int FIRST = (p * TERMS + t) * PACK_BITS;
      localparam int POINT = PACKS * TERMS * PACK_BITS;
      always_ff @(posedge clk_i) begin
        activations_q[FIRST+:PACK_BITS] <= g_column[0].d - g_column[2].d;
        activations_q[FIRST+POINT+:PACK_BITS] <= g_column[1].d - g_column[3].d;
        activations_q[FIRST+2*POINT+:PACK_BITS] <= g_column[1].d - (g_column[2].d ^ CODE_MASK);
        activations_q[FIRST+3*POINT+:PACK_BITS] <= g_column[2].d - g_column[1].d;
      end
    end
  end

  logic valid, last;
  wire unused_columns = ^TAP_COLUMNS;
  logic [WINDOWS*POINTS*OUTPUTS*POINT_BITS-1:0] points;
  o2h_delay #(.WIDTH(2)) u_marks (
      .clk_i, .rst_i, .enable_i(1'b1), .data_i({valid_i, last_i}), .data_o({valid, last}));
  o2h_array #(
      .SETS(POINTS), .PIXELS(WINDOWS), .OUTPUTS(OUTPUTS), .TERMS(TERMS), .RANK_TERMS(RANK_TERMS),
      .ACTIVATION_BITS(IN_BITS + 1), .ACTIVATION_PACK_BITS(PACK_BITS), .WEIGHT_BITS(WEIGHT_BITS),
      .PACK_OUTPUTS(PACK_OUTPUTS), .PRODUCT_BITS(PRODUCT_BITS), .NARROW_SETS(2),
      .NARROW_PRODUCT_BITS(EDGE_PRODUCT_BITS),
      `include "o2h_dot_forward.svh"
      .SUM_BITS(POINT_BITS)
  ) u_array (
      .clk_i, .rst_i, .valid_i(valid), .last_i(last), .activations_i(activations_q), .weights_i,
      .done_o, .sums_o(points));

  // A second pixel takes m3 inverted, which costs nothing in the drain's multiplexer.
  for (genvar p = 0; p < 2 * WINDOWS; p++) begin : g_pixel
    for (genvar o = 0; o < OUTPUTS; o++) begin : g_output
      localparam int FIRST = p / 2 * POINTS * OUTPUTS + o;
      assign results_o[(p*OUTPUTS+o)*3*POINT_BITS+:3*POINT_BITS] = {
        points[(FIRST+p%2*OUTPUTS)*POINT_BITS+:POINT_BITS],
        points[(FIRST+2*OUTPUTS)*POINT_BITS+:POINT_BITS],
        points[(FIRST+3*OUTPUTS)*POINT_BITS+:POINT_BITS] ^ {POINT_BITS{p % 2 == 1}}
      };
    end
  end

  for (genvar l = 0; l < OUT_LANES; l++) begin : g_lane
    logic [POINT_BITS-1:0] outer, m2, m3;
    logic [SUM_BITS-1:0] outer_q, half_q;
    assign {outer, m2, m3} = drained_i[l*3*POINT_BITS+:3*POINT_BITS];
    wire [POINT_BITS-1:0] middle = m2 + m3 + POINT_BITS'(second_i[l]);
    wire unused = outer[SUM_BITS] ^ middle[0];
    always_ff @(posedge clk_i) begin
      half_q <= middle[SUM_BITS:1];
      outer_q <= outer[SUM_BITS-1:0];
      sums_o[l*SUM_BITS+:SUM_BITS] <= half_q + outer_q;
    end
  end
endmodule
