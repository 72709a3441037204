// Picks the PIXELS items of a beat of o2h_gather from the window of its store. For each beat of a
// row, a table says how far each pixel lies beyond the read address, or that it is fill.
module o2h_gather_pixels #(
    parameter int PIXELS = 2,
    parameter int ITEM_BITS = 8,
    parameter int WINDOW_ITEMS = 4,  // a power of two
    parameter int COLUMNS = 2,  // beats of a row
    // The constants of a pixel, as o2h_table_constant takes them.
    parameter int DISTANCE_STORED_BITS = 1,
    parameter logic [95:0] DISTANCE_SHARED = 96'd0,
    parameter int FILL_STORED_BITS = 0,
    parameter logic [95:0] FILL_SHARED = 96'd0,
    parameter FILE = "",
    parameter logic [8*16-1:0] STYLE = "logic",
    // Derived from the above; do not set.
    parameter int PLACE_BITS = $clog2(WINDOW_ITEMS)
) (
    input  logic                              clk_i,
    input  logic                              rst_i,
    input  logic                              read_i,
    input  logic [            PLACE_BITS-1:0] place_i,   // in the window, a cycle after the read
    input  logic [WINDOW_ITEMS*ITEM_BITS-1:0] window_i,  // three cycles after the read
    output logic [      PIXELS*ITEM_BITS-1:0] items_o,   // four cycles after it
    output logic [                PIXELS-1:0] is_fill_o  // likewise
);
  localparam int STORED_BITS = DISTANCE_STORED_BITS + FILL_STORED_BITS;
  localparam int ROW_BITS = STORED_BITS > 0 ? STORED_BITS : 1;

  logic [(COLUMNS > 1 ? $clog2(COLUMNS) : 1)-1:0] column;
  logic [PIXELS*ROW_BITS-1:0] rows;
  logic [PLACE_BITS-1:0] place_q;
  logic unused_last;

  o2h_counter #(.COUNT(COLUMNS)) u_columns (
      .clk_i, .rst_i, .step_i(read_i), .value_o(column), .last_o(unused_last));
  o2h_table_rom #(
      .LANES(PIXELS), .LANE_BITS(STORED_BITS), .ROWS(COLUMNS), .FILE(FILE), .STYLE(STYLE)
  ) u_table (
      .clk_i, .enable_i(1'b1), .index_i(column), .rows_o(rows));

  always_ff @(posedge clk_i) place_q <= place_i;

  genvar p;
  generate
  for (p = 0; p < PIXELS; p = p + 1) begin : g_pixel
    logic [PLACE_BITS-1:0] distance, own_place_q;
    logic [ITEM_BITS-1:0] item, item_q;
    o2h_table_constant #(
        .BITS(PLACE_BITS), .STORED_BITS(DISTANCE_STORED_BITS), .SHARED(DISTANCE_SHARED),
        .ROW_BITS(ROW_BITS), .DELAY(1)
    ) u_distance (
        .clk_i, .row_i(rows[p*ROW_BITS+:ROW_BITS]), .value_o(distance));
    o2h_table_constant #(
        .BITS(1), .STORED_BITS(FILL_STORED_BITS), .SHARED(FILL_SHARED),
        .POSITION(DISTANCE_STORED_BITS), .ROW_BITS(ROW_BITS), .DELAY(3)
    ) u_fill (
        .clk_i, .row_i(rows[p*ROW_BITS+:ROW_BITS]), .value_o(is_fill_o[p]));
    o2h_select #(.WIDTH(ITEM_BITS), .COUNT(WINDOW_ITEMS)) u_select (
        .items_i(window_i), .index_i(own_place_q), .item_o(item));

    always_ff @(posedge clk_i) begin
      own_place_q <= place_q + distance;
      item_q <= item;
    end
    assign items_o[p*ITEM_BITS+:ITEM_BITS] = item_q;
  end
  endgenerate
endmodule
