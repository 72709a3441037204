// Follows a Walk through the scratch memory, a word a cycle. A word's bank and address come three
// cycles after its step. The walk must be steady from `start_i` until the last of them.
module o2h_transfer_places #(
    parameter int PIXELS = 3,
    parameter int SCRATCH_BITS = 8
) (
    input  logic                    clk_i,
    input  logic                    rst_i,
    input  logic [        9*32-1:0] walk_i,
    input  logic                    start_i,
    input  logic                    step_i,
    input  logic                    ends_pixel_i,
    input  logic                    ends_row_i,
    input  logic                    is_last_i,
    output logic                    place_valid_o,
    output logic [             7:0] place_bank_o,
    output logic [SCRATCH_BITS-1:0] place_address_o,
    output logic                    place_is_last_o
);
  localparam int BANK_BITS = PIXELS > 1 ? $clog2(PIXELS) : 1;

  logic [BANK_BITS-1:0] bank;
  logic [SCRATCH_BITS-1:0] offset;
  logic [SCRATCH_BITS-1:0] word_q;  // its address at offset 0
  logic bank_wraps, stepped, moved;
  wire moves = step_i && ends_pixel_i;

  o2h_bank_walk #(.BANKS(PIXELS)) banks (
      .clk_i, .walk_i, .restart_i(start_i), .step_i(moves), .ends_row_i, .bank_o(bank),
      .wraps_o(bank_wraps));
  o2h_offset_walk #(.ADDRESS_BITS(SCRATCH_BITS)) offsets (
      .clk_i, .walk_i, .restart_i(start_i), .step_i(moves), .ends_row_i, .bank_wraps_i(bank_wraps),
      .offset_o(offset));
  o2h_delay #(.WIDTH(2), .STAGES(2)) to_offset (
      .clk_i, .rst_i, .data_i({step_i, moves}), .data_o({stepped, moved}));
  // The reset keeps this line out of a shift-register LUT, which is slow to read.
  o2h_delay #(.WIDTH(10), .STAGES(3)) to_address (
      .clk_i, .rst_i, .data_i({step_i, is_last_i, 8'(bank)}),
      .data_o({place_valid_o, place_is_last_o, place_bank_o}));

  always_ff @(posedge clk_i) begin
    if (start_i || moved) word_q <= walk_i[SCRATCH_BITS-1:0];  // the ring's base
    else if (stepped) word_q <= word_q + 1'b1;
    place_address_o <= word_q + offset;
  end
endmodule
