// One of the nested loops of o2h_gather. Two enabled cycles after each position, it tells whether
// that position is fill, and how the pointers of the store move when this loop leaves it.
module o2h_gather_axis #(
    parameter int BITS = 8,  // of a move
    parameter int COUNT = 2,  // positions
    // The constants of a position, as o2h_table_constant takes them: three moves and two flags.
    parameter int ADDRESS_STORED_BITS = 0,
    parameter logic [95:0] ADDRESS_SHARED = 96'd0,
    parameter int SPARE_STORED_BITS = 0,
    parameter logic [95:0] SPARE_SHARED = 96'd0,
    parameter int HELD_STORED_BITS = 0,
    parameter logic [95:0] HELD_SHARED = 96'd0,
    parameter int FREES_STORED_BITS = 0,
    parameter logic [95:0] FREES_SHARED = 96'd0,
    parameter int FILL_STORED_BITS = 0,
    parameter logic [95:0] FILL_SHARED = 96'd0,
    parameter FILE = "",
    parameter logic [8*16-1:0] STYLE = "logic"
) (
    input  logic              clk_i,
    input  logic              rst_i,
    input  logic              enable_i,
    input  logic              step_i,
    output logic              wraps_o,         // at once: the next outer loop steps too
    output logic              last_o,
    output logic [3*BITS-1:0] moves_o,         // {held, spare, address}
    output logic              frees_inside_o,  // the `held` moves of the next inner loop count
    output logic              fill_o
);
  localparam int SPARE_POSITION = ADDRESS_STORED_BITS;
  localparam int HELD_POSITION = SPARE_POSITION + SPARE_STORED_BITS;
  localparam int FREES_POSITION = HELD_POSITION + HELD_STORED_BITS;
  localparam int FILL_POSITION = FREES_POSITION + FREES_STORED_BITS;
  localparam int STORED_BITS = FILL_POSITION + FILL_STORED_BITS;
  localparam int ROW_BITS = STORED_BITS > 0 ? STORED_BITS : 1;

  logic [(COUNT > 1 ? $clog2(COUNT) : 1)-1:0] index;
  logic [ROW_BITS-1:0] row, row_q;
  logic last, last_q;
  assign wraps_o = step_i && last;

  o2h_counter #(.COUNT(COUNT)) positions (
      .clk_i, .rst_i, .step_i, .value_o(index), .last_o(last));
  o2h_table_rom #(
      .LANES(1), .LANE_BITS(STORED_BITS), .ROWS(COUNT), .FILE(FILE), .STYLE(STYLE)
  ) entries (
      .clk_i, .enable_i, .index_i(index), .rows_o(row));
  o2h_table_constant #(
      .BITS(BITS), .STORED_BITS(ADDRESS_STORED_BITS), .SHARED(ADDRESS_SHARED), .POSITION(0),
      .ROW_BITS(ROW_BITS)
  ) address (
      .clk_i, .row_i(row_q), .value_o(moves_o[0+:BITS]));
  o2h_table_constant #(
      .BITS(BITS), .STORED_BITS(SPARE_STORED_BITS), .SHARED(SPARE_SHARED),
      .POSITION(SPARE_POSITION), .ROW_BITS(ROW_BITS)
  ) spare (
      .clk_i, .row_i(row_q), .value_o(moves_o[BITS+:BITS]));
  o2h_table_constant #(
      .BITS(BITS), .STORED_BITS(HELD_STORED_BITS), .SHARED(HELD_SHARED), .POSITION(HELD_POSITION),
      .ROW_BITS(ROW_BITS)
  ) held (
      .clk_i, .row_i(row_q), .value_o(moves_o[2*BITS+:BITS]));
  o2h_table_constant #(
      .BITS(1), .STORED_BITS(FREES_STORED_BITS), .SHARED(FREES_SHARED), .POSITION(FREES_POSITION),
      .ROW_BITS(ROW_BITS)
  ) frees_inside (
      .clk_i, .row_i(row_q), .value_o(frees_inside_o));
  o2h_table_constant #(
      .BITS(1), .STORED_BITS(FILL_STORED_BITS), .SHARED(FILL_SHARED), .POSITION(FILL_POSITION),
      .ROW_BITS(ROW_BITS)
  ) fill (
      .clk_i, .row_i(row_q), .value_o(fill_o));

  always_ff @(posedge clk_i)
    if (enable_i) begin
      row_q  <= row;
      last_q <= last;
      last_o <= last_q;
    end
endmodule
