// Counts through the words of a tile's pixels in the output or the operand. Up to TILES tiles may
// lie between the array and here, so what is known of each waits in a queue. Both outputs change a
// cycle after `step_i`.
module o2h_tile_words #(
    parameter int TILE_BITS = 8,
    parameter int TILES = 16,  // a power of two
    parameter int ADDRESS_BITS = 10
) (
    input  logic                    clk_i,
    input  logic                    start_i,
    input  logic [ADDRESS_BITS-1:0] base_i,
    input  logic                    push_i,
    input  logic [   TILE_BITS-1:0] tile_i,
    input  logic                    step_i,
    input  logic                    opens_tile_i,  // this step is the first of the next tile
    output logic [   TILE_BITS-1:0] tile_o,
    output logic [ADDRESS_BITS-1:0] word_o         // its address at offset 0
);
  logic [$clog2(TILES)-1:0] first, free;
  always_ff @(posedge clk_i) begin
    if (start_i) begin
      {first, free} <= '0;
    end else begin
      if (push_i) free <= free + 1'b1;
      if (opens_tile_i) first <= first + 1'b1;
    end
    if (step_i) word_o <= opens_tile_i ? base_i : word_o + 1'b1;
  end

  o2h_ram #(.WIDTH(TILE_BITS), .DEPTH(TILES), .STYLE("lut_ram")) u_tiles (
      .clk_i, .write_i(push_i), .write_address_i(free), .write_data_i(tile_i),
      .read_i(opens_tile_i), .read_address_i(first), .read_data_o(tile_o));
endmodule
