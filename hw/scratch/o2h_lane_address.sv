// Where one lane of the array reads: its pixel's place plus the tap's, or the padding. `bank_o`
// comes a cycle after the pixel and the tap, and `address_o` three cycles after them.
module o2h_lane_address #(
    parameter int BANKS = 3,
    parameter int ADDRESS_BITS = 10,
    // Derived from the above; do not set.
    parameter int BANK_BITS = BANKS > 1 ? $clog2(BANKS) : 1
) (
    input  logic                    clk_i,
    input  logic [        3*32-1:0] ring_i,
    input  logic [            16:0] row_extent_i,
    input  logic [            16:0] column_extent_i,
    input  logic [   BANK_BITS-1:0] pixel_bank_i,
    input  logic [ADDRESS_BITS-1:0] pixel_offset_i,
    input  logic [            15:0] pixel_row_i,
    input  logic [            15:0] pixel_column_i,
    input  logic [   BANK_BITS-1:0] tap_bank_i,
    input  logic [ADDRESS_BITS-1:0] tap_offset_i,
    input  logic [            15:0] tap_row_i,
    input  logic [            15:0] tap_column_i,
    // Two cycles later: the address of the beat's word at offset 0 of the ring, and in the padding.
    input  logic [ADDRESS_BITS-1:0] ring_word_i,
    input  logic [ADDRESS_BITS-1:0] pad_word_i,
    output logic [   BANK_BITS-1:0] bank_o,
    output logic [ADDRESS_BITS-1:0] address_o
);
  logic [BANK_BITS-1:0] bank;
  logic wraps, has_wrapped;
  o2h_bank_add #(.BANKS(BANKS)) u_bank (
      .bank_i(pixel_bank_i), .distance_i(tap_bank_i), .bank_o(bank), .wraps_o(wraps));

  logic [ADDRESS_BITS:0] sum;
  logic [15:0] row, column;
  always_ff @(posedge clk_i) begin
    bank_o <= bank;
    has_wrapped <= wraps;
    sum <= {1'b0, pixel_offset_i} + {1'b0, tap_offset_i};
    row <= pixel_row_i + tap_row_i;
    column <= pixel_column_i + tap_column_i;
  end

  logic [ADDRESS_BITS-1:0] plain;
  logic [ADDRESS_BITS:0] less;
  logic is_padding;
  o2h_offset_sum #(.ADDRESS_BITS(ADDRESS_BITS)) u_offset (
      .clk_i, .ring_i, .offset_i(sum), .bank_wraps_i(has_wrapped), .plain_o(plain), .less_o(less));
  always_ff @(posedge clk_i)
    is_padding <= {1'b0, row} >= row_extent_i || {1'b0, column} >= column_extent_i;

  wire [ADDRESS_BITS-1:0] offset = less[ADDRESS_BITS] ? plain : less[ADDRESS_BITS-1:0];
  always_ff @(posedge clk_i) address_o <= is_padding ? pad_word_i : ring_word_i + offset;
endmodule
