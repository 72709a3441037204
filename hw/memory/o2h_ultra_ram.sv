// An o2h_ram in UltraRAM. Those blocks have a single shape, 72 bits wide, so narrow words share a
// row: each takes 8, 16 or 32 bits of it, and is written through the byte enables.
module o2h_ultra_ram #(
    parameter int WIDTH = 8,
    parameter int DEPTH = 20,
    // Derived from the above; do not set.
    parameter int ADDRESS_BITS = DEPTH > 1 ? $clog2(DEPTH) : 1
) (
    input  logic                    clk_i,
    input  logic                    write_i,
    input  logic [ADDRESS_BITS-1:0] write_address_i,
    input  logic [       WIDTH-1:0] write_data_i,
    input  logic                    read_i,
    input  logic [ADDRESS_BITS-1:0] read_address_i,
    output logic [       WIDTH-1:0] read_data_o
);
  localparam int SLOTS = WIDTH <= 8 ? 8 : WIDTH <= 16 ? 4 : WIDTH <= 32 ? 2 : 1;
  localparam int SLOT_WIDTH = SLOTS > 1 ? 64 / SLOTS : WIDTH;
  localparam int SLOT_BITS = SLOTS > 1 ? $clog2(SLOTS) : 1;
  localparam int ROWS = (DEPTH + SLOTS - 1) / SLOTS;
  localparam int ROW_BITS = ROWS > 1 ? $clog2(ROWS) : 1;

  (* ram_style = "ultra" *) logic [SLOTS*SLOT_WIDTH-1:0] rows[0:ROWS-1];
  logic [SLOTS*SLOT_WIDTH-1:0] row_q;
  logic [SLOT_BITS-1:0] slot_q;
  logic [SLOT_WIDTH-1:0] word;
  wire [ROW_BITS-1:0] write_row = ROW_BITS'(write_address_i >> $clog2(SLOTS));
  wire [ROW_BITS-1:0] read_row = ROW_BITS'(read_address_i >> $clog2(SLOTS));

  always_ff @(posedge clk_i)
    for (int i = 0; i < SLOTS; i++)
      if (write_i && (SLOTS == 1 || SLOT_BITS'(write_address_i) == SLOT_BITS'(i)))
        rows[write_row][i*SLOT_WIDTH+:SLOT_WIDTH] <= SLOT_WIDTH'(write_data_i);

  always_ff @(posedge clk_i)
    if (read_i) begin
      row_q  <= rows[read_row];
      slot_q <= SLOT_BITS'(read_address_i);
    end

  o2h_select #(.WIDTH(SLOT_WIDTH), .COUNT(SLOTS)) select (
      .items_i(row_q), .index_i(slot_q), .item_o(word));
  wire unused = &word;
  assign read_data_o = word[WIDTH-1:0];
endmodule
