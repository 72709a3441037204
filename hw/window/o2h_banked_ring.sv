// The memory of a line buffer. Pixel n of the ring lies in bank n mod BANKS, at address (n div
// BANKS) * WORDS mod DEPTH. A write fills BEAT_PIXELS neighbouring banks. A read gives a word of
// READS pixels at constant OFFSETS from a position, so no two different offsets may fall in the
// same bank. Positions are multiples of BANKS / TURNS, and are given as by o2h_ring_pointer.
//
// Several banks are read a cycle after `read_address_i`, and a single one at once. The words follow
// a cycle later, one more with REGISTERS_WORDS, and then pass an o2h_bank_rotator if TURNS > 1.
// A STYLE with tiers (o2h_tiers.svh) needs REGISTERS_WORDS.
module o2h_banked_ring #(
    parameter int WIDTH = 8,
    parameter int BANKS = 1,
    parameter int TURNS = 1,
    parameter int BEAT_PIXELS = 1,
    parameter int WORDS = 1,
    parameter int DEPTH = 2,
    parameter logic [8*16-1:0] STYLE = "logic",
    parameter int REGISTERS_WORDS = 0,
    parameter int READS = 1,
    parameter logic [READS*32-1:0] OFFSETS = '0,
    // Derived from the above; do not set.
    parameter int TURN_BITS = TURNS > 1 ? $clog2(TURNS) : 1,
    parameter int ADDRESS_BITS = DEPTH > 1 ? $clog2(DEPTH) : 1
) (
    input  logic                         clk_i,
    input  logic [BANKS/BEAT_PIXELS-1:0] write_i,
    input  logic [     ADDRESS_BITS-1:0] write_address_i,
    input  logic [BEAT_PIXELS*WIDTH-1:0] write_data_i,
    input  logic [        TURN_BITS-1:0] read_turn_i,
    input  logic [     ADDRESS_BITS-1:0] read_address_i,
    output logic [      READS*WIDTH-1:0] words_o
);
  localparam int STEP = BANKS / TURNS;
  `include "o2h_tiers.svh"

  // For each turn of the position: how far past its address `bank` is read.
  function automatic logic [(32<<TURN_BITS)-1:0] reaches(input int bank);
    int position;
    reaches = (32 << TURN_BITS)'(0);
    for (int r = 0; r < READS; r++) begin
      position = (bank + BANKS - OFFSETS[32*r+:32] % BANKS) % BANKS;
      if (position % STEP == 0)
        reaches[32*(position/STEP)+:32] = (position + OFFSETS[32*r+:32]) / BANKS * WORDS % DEPTH;
    end
  endfunction

  logic [TURN_BITS-1:0] address_turn;
  o2h_delay #(.WIDTH(TURN_BITS), .STAGES(TURNS > 1 ? 1 : 0)) u_address_turn (
      .clk_i, .rst_i(1'b0), .data_i(read_turn_i), .data_o(address_turn));

  logic [BANKS*WIDTH-1:0] fetched, rotated;
  genvar b;
  generate
  for (b = 0; b < BANKS; b = b + 1) begin : g_bank
    logic [ADDRESS_BITS-1:0] address;
    if (BANKS == 1) begin : g_direct
      assign address = read_address_i;
    end else begin : g_offset
      logic [ADDRESS_BITS-1:0] reached;
      logic unused_wraps;
      o2h_ring_add #(.SIZE(DEPTH), .CHOICE_BITS(TURN_BITS), .DISTANCES(reaches(b))) u_reach (
          .place_i(read_address_i), .choice_i(address_turn), .place_o(reached),
          .wraps_o(unused_wraps));
      always_ff @(posedge clk_i) address <= reached;
    end

    logic [TIERS*WIDTH-1:0] row, row_q;
    logic [TIER_BITS-1:0] tier, tier_q;
    o2h_tier_ram #(
        .WIDTH(WIDTH), .TIER_WORDS(TIER_WORDS), .TIERS(TIERS), .ADDRESS_BITS(ADDRESS_BITS),
        .STYLE(STYLE)
    ) u_ram (
        .clk_i, .write_i(write_i[b/BEAT_PIXELS]), .write_address_i,
        .write_data_i(write_data_i[b%BEAT_PIXELS*WIDTH+:WIDTH]), .read_i(1'b1),
        .read_address_i(address), .row_o(row), .tier_o(tier));
    o2h_delay #(.WIDTH(TIER_BITS + TIERS * WIDTH), .STAGES(REGISTERS_WORDS)) u_row (
        .clk_i, .rst_i(1'b0), .data_i({tier, row}), .data_o({tier_q, row_q}));
    o2h_select #(.WIDTH(WIDTH), .COUNT(TIERS)) u_word (
        .items_i(row_q), .index_i(tier_q), .item_o(fetched[b*WIDTH+:WIDTH]));
  end
  endgenerate

  genvar r;
  generate
  if (TURNS == 1) begin : g_fixed
    wire unused_turn = address_turn;
    assign rotated = fetched;
  end else begin : g_rotating
    logic [TURN_BITS-1:0] turn;
    o2h_operand_delay #(.WIDTH(TURN_BITS), .STAGES(2 + REGISTERS_WORDS)) u_turn (
        .clk_i, .data_i(address_turn), .data_o(turn));
    o2h_bank_rotator #(.WIDTH(WIDTH), .BANKS(BANKS), .TURNS(TURNS)) u_rotator (
        .clk_i, .turn_i(turn), .words_i(fetched), .words_o(rotated));
  end

  for (r = 0; r < READS; r = r + 1) begin : g_read
    assign words_o[r*WIDTH+:WIDTH] = rotated[OFFSETS[32*r+:32]%BANKS*WIDTH+:WIDTH];
  end
  endgenerate
  wire unused = ^rotated;  // there may be more banks than reads
endmodule
