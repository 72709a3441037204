// The drain's reads of operands and writes of codes, on the second port of the scratch memory. Each
// plane of a chunk claims a cycle of o2h_scratch_port.
//
// Operands are read at once. Codes are written in the first free cycles after `writes_chunk_i`.
// Chunks are at least as many cycles apart as they have planes, so the next one never comes too
// soon.
module o2h_drain_access #(
    parameter int PIXELS = 3,
    parameter int ADDRESS_BITS = 10,
    parameter int TILES = 16  // as in o2h_tile_words
) (
    input  logic                           clk_i,
    input  logic                           rst_i,
    input  logic                           start_i,
    input  logic [                    1:0] operand_planes_i,
    input  logic [       ADDRESS_BITS-1:0] operand_base_i,
    input  logic                           has_two_output_planes_i,
    input  logic [       ADDRESS_BITS-1:0] output_base_i,
    input  logic                           push_tile_i,
    input  logic [             PIXELS-1:0] active_i,
    input  logic [PIXELS*ADDRESS_BITS-1:0] operand_offsets_i,
    input  logic [PIXELS*ADDRESS_BITS-1:0] output_offsets_i,
    // These four come a cycle before the chunk's earliest claim.
    input  logic                           reads_chunk_i,
    input  logic                           reads_tile_i,  // the chunk is a tile's first
    input  logic                           writes_chunk_i,
    input  logic                           writes_tile_i,
    output logic                           claim_o,
    // These three come three cycles after it.
    output logic [             PIXELS-1:0] writes_o,
    output logic                           is_high_plane_o,
    output logic [PIXELS*ADDRESS_BITS-1:0] addresses_o
);
  // The planes that are still to be claimed, the next one lowest.
  logic [1:0] unread, unwritten;
  logic read_opens, write_opens, is_high_plane;
  wire reads = unread[0];
  wire writes = unwritten[0] && !reads;
  assign claim_o = reads || unwritten[0];

  always_ff @(posedge clk_i)
    if (rst_i) begin
      {unread, unwritten, read_opens, write_opens, is_high_plane} <= '0;
    end else begin
      unread <= reads_chunk_i ? {operand_planes_i[1], operand_planes_i != '0} : unread >> 1;
      read_opens <= reads_tile_i;
      if (writes_chunk_i) begin
        unwritten <= {has_two_output_planes_i, 1'b1};
        {write_opens, is_high_plane} <= {writes_tile_i, 1'b0};
      end else if (writes) begin
        unwritten <= unwritten >> 1;
        {write_opens, is_high_plane} <= 2'b01;
      end
    end

  logic has_read, has_written, opened_operand, opened_output, is_write;
  always_ff @(posedge clk_i) begin
    {has_read, opened_operand} <= {reads, read_opens};
    {has_written, opened_output} <= {writes && !rst_i, writes && write_opens};
    is_write <= has_written && !rst_i;
  end
  o2h_operand_delay #(.STAGES(3)) u_plane (
      .clk_i, .data_i(is_high_plane), .data_o(is_high_plane_o));

  logic [PIXELS*ADDRESS_BITS-1:0] operand_offsets, output_offsets;
  logic [ADDRESS_BITS-1:0] operand_word, output_word;
  logic [PIXELS-1:0] active;
  o2h_tile_words #(
      .TILE_BITS(PIXELS * ADDRESS_BITS), .TILES(TILES), .ADDRESS_BITS(ADDRESS_BITS)
  ) u_operand (
      .clk_i, .start_i, .base_i(operand_base_i), .push_i(push_tile_i), .tile_i(operand_offsets_i),
      .step_i(has_read), .opens_tile_i(opened_operand), .tile_o(operand_offsets),
      .word_o(operand_word));
  o2h_tile_words #(
      .TILE_BITS(PIXELS * (ADDRESS_BITS + 1)), .TILES(TILES), .ADDRESS_BITS(ADDRESS_BITS)
  ) u_output (
      .clk_i, .start_i, .base_i(output_base_i), .push_i(push_tile_i),
      .tile_i({active_i, output_offsets_i}), .step_i(has_written), .opens_tile_i(opened_output),
      .tile_o({active, output_offsets}), .word_o(output_word));

  wire [ADDRESS_BITS-1:0] word = is_write ? output_word : operand_word;
  wire [PIXELS*ADDRESS_BITS-1:0] offsets = is_write ? output_offsets : operand_offsets;
  always_ff @(posedge clk_i) begin
    writes_o <= is_write && !rst_i ? active : '0;
    for (int l = 0; l < PIXELS; l++)
      addresses_o[l*ADDRESS_BITS+:ADDRESS_BITS] <= word + offsets[l*ADDRESS_BITS+:ADDRESS_BITS];
  end
endmodule
