// The ring of o2h_gather. It is written a word at a time, and its read address counts items, of
// which a word has WORD_ITEMS, a power of two.
//
// A read gives the word that holds the address. Where a word has several items it gives the next
// word too, so that WORD_ITEMS + 1 items from any address on are there at once. Even and odd words
// then lie in two banks, and `window_o` has the even one lowest, whichever comes first.
module o2h_gather_store #(
    parameter int ITEM_BITS = 8,
    parameter int WORD_ITEMS = 2,
    parameter int DEPTH = 6,  // in words; even if there are two banks
    parameter logic [8*16-1:0] STYLE = "logic",
    parameter int FIRST_ADDRESS = 0,
    // Derived from the above; do not set.
    parameter int BANKS = WORD_ITEMS > 1 ? 2 : 1,
    parameter int WORD_BITS = WORD_ITEMS * ITEM_BITS,
    parameter int ADDRESS_BITS = $clog2(DEPTH * WORD_ITEMS)
) (
    input  logic                       clk_i,
    input  logic                       rst_i,
    input  logic                       has_room_i,  // the next word may be overwritten
    input  logic                       write_i,     // only with room
    input  logic [      WORD_BITS-1:0] word_i,
    input  logic                       read_i,
    input  logic [   ADDRESS_BITS-1:0] move_i,      // of the address, after this read
    output logic [   ADDRESS_BITS-1:0] address_o,   // of the read, one cycle after it
    output logic [BANKS*WORD_BITS-1:0] window_o     // three cycles after it
);
  localparam int SIZE = DEPTH * WORD_ITEMS;
  localparam int ROW_BITS = $clog2(DEPTH / BANKS);

  logic [$clog2(DEPTH)-1:0] next_word;
  logic unused_wraps;
  o2h_counter #(.COUNT(DEPTH)) u_writes (
      .clk_i, .rst_i, .step_i(write_i), .value_o(next_word), .last_o(unused_wraps));

  // An address is moved both with and without a wrap at once, and the sign picks one.
  logic read_q;
  logic [ADDRESS_BITS-1:0] move_q;
  logic [ADDRESS_BITS:0] wrapping_move_q;
  always_ff @(posedge clk_i) begin
    read_q <= read_i && !rst_i;
    move_q <= move_i;
    wrapping_move_q <= {1'b0, move_i} - (ADDRESS_BITS + 1)'(SIZE);
  end

  genvar b;
  generate
  for (b = 0; b < BANKS; b = b + 1) begin : g_bank
    // The even bank runs a word ahead, so it is in its next row while the address is in an odd one.
    localparam int START = (FIRST_ADDRESS + (BANKS - 1 - b) * WORD_ITEMS) % SIZE;
    logic [ADDRESS_BITS-1:0] address_q;
    logic [WORD_BITS-1:0] word, word_q;
    wire [ADDRESS_BITS:0] wrapped = {1'b0, address_q} + wrapping_move_q;

    always_ff @(posedge clk_i)
      if (rst_i) address_q <= ADDRESS_BITS'(START);
      else if (read_q)
        address_q <= wrapped[ADDRESS_BITS] ? address_q + move_q : ADDRESS_BITS'(wrapped);

    // A free word is written on every cycle, so that the enable does not wait for the valid bit.
    o2h_ram #(.WIDTH(WORD_BITS), .DEPTH(DEPTH / BANKS), .STYLE(STYLE)) u_ram (
        .clk_i, .write_i(has_room_i && (BANKS == 1 || next_word[0] == 1'(b))),
        .write_address_i(next_word[BANKS-1+:ROW_BITS]), .write_data_i(word_i), .read_i(read_q),
        .read_address_i(address_q[ADDRESS_BITS-1-:ROW_BITS]), .read_data_o(word));

    always_ff @(posedge clk_i) word_q <= word;
    assign window_o[b*WORD_BITS+:WORD_BITS] = word_q;
  end
  endgenerate

  assign address_o = g_bank[BANKS-1].address_q;
endmodule
