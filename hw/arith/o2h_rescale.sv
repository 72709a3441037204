// Turns signed sums into codes, RESCALE_LATENCY cycles later:
//   code = clamp(round((sum * multiplier + offset) / 2^shift) + zero, low, high)
// `index_i` comes with the sums and picks the row of constants. The tag only travels along.
module o2h_rescale #(
    parameter int LANES = 1,
    parameter int SUM_BITS = 16,
    parameter int OUT_BITS = 8,
    parameter int ROWS = 1,
    parameter int TAG_BITS = 1,
    `include "o2h_rescale_declare.svh"
    parameter logic [8*16-1:0] RESCALE_STYLE = "logic",
    parameter RESCALE_FILE = "",
    // Derived from the above; do not set.
    parameter int INDEX_BITS = ROWS > 1 ? $clog2(ROWS) : 1
) (
    input  logic                      clk_i,
    input  logic                      rst_i,
    input  logic                      valid_i,
    input  logic [      TAG_BITS-1:0] tag_i,
    input  logic [    INDEX_BITS-1:0] index_i,
    input  logic [LANES*SUM_BITS-1:0] sums_i,
    output logic                      valid_o,
    output logic [      TAG_BITS-1:0] tag_o,
    output logic [LANES*OUT_BITS-1:0] codes_o
);
  localparam int LANE_BITS =
      RESCALE_MULTIPLIER_STORED_BITS + RESCALE_OFFSET_STORED_BITS + RESCALE_SHIFT_STORED_BITS +
      RESCALE_ZERO_STORED_BITS + RESCALE_LOW_STORED_BITS + RESCALE_HIGH_STORED_BITS;
  localparam int ROW_BITS = LANE_BITS > 0 ? LANE_BITS : 1;
  localparam int TABLE_STAGES = RESCALE_STYLE == "block" ? 2 : 1;

  logic [LANES*SUM_BITS-1:0] sums;
  logic [LANES*ROW_BITS-1:0] rows;

  o2h_delay #(.STAGES(RESCALE_LATENCY)) valids (
      .clk_i, .rst_i, .data_i(valid_i), .data_o(valid_o));
  o2h_delay #(.WIDTH(TAG_BITS), .STAGES(RESCALE_LATENCY)) tags (
      .clk_i, .rst_i(1'b0), .data_i(tag_i), .data_o(tag_o));
  o2h_table_join #(
      .WIDTH(LANES * SUM_BITS), .LANES(LANES), .LANE_BITS(LANE_BITS), .ROWS(ROWS),
      .FILE(RESCALE_FILE), .STYLE(RESCALE_STYLE)
  ) constants (
      .clk_i, .index_i, .data_i(sums_i), .data_o(sums), .rows_o(rows));

  genvar l;
  generate
  for (l = 0; l < LANES; l = l + 1) begin : g_lane
    o2h_rescale_lane #(
        .SUM_BITS(SUM_BITS),
        .OUT_BITS(OUT_BITS),
        .TABLE_STAGES(TABLE_STAGES),
        `include "o2h_rescale_forward.svh"
        .ROW_BITS(ROW_BITS)
    ) lane (
        .clk_i,
        .sum_i(sums[l*SUM_BITS+:SUM_BITS]),
        .row_i(rows[l*ROW_BITS+:ROW_BITS]),
        .code_o(codes_o[l*OUT_BITS+:OUT_BITS])
    );
  end
  endgenerate
endmodule
