// The word that each lane reads for a beat of o2h_sequencer. The tile's pixels come two cycles
// after the beat, the banks leave three cycles after it, and the addresses five.
module o2h_beat_addresses #(
    parameter int PIXELS = 3,
    parameter int ADDRESS_BITS = 10,
    // Derived from the above; do not set.
    parameter int BANK_BITS = PIXELS > 1 ? $clog2(PIXELS) : 1
) (
    input  logic                           clk_i,
    input  logic                           start_i,
    input  logic [               6*32-1:0] rows_i,  // an InstructionAxis
    input  logic [               6*32-1:0] columns_i,
    input  logic [               3*32-1:0] ring_i,
    input  logic [               4*32-1:0] tap_steps_i,  // two Places: to the next column and row
    input  logic [       ADDRESS_BITS-1:0] pad_address_i,
    input  logic [       ADDRESS_BITS-1:0] fold_words_i,
    input  logic                           has_two_planes_i,
    input  logic                           plane_i,
    input  logic                           is_last_tap_column_i,
    input  logic                           ends_chunk_i,
    input  logic                           ends_tap_i,
    input  logic                           ends_run_i,
    input  logic                           ends_tile_i,
    input  logic [             PIXELS-1:0] pixel_active_i,
    input  logic [   PIXELS*BANK_BITS-1:0] pixel_banks_i,
    input  logic [PIXELS*ADDRESS_BITS-1:0] pixel_offsets_i,
    input  logic [          PIXELS*16-1:0] pixel_rows_i,
    input  logic [          PIXELS*16-1:0] pixel_columns_i,
    output logic [             PIXELS-1:0] active_o,  // with the banks
    output logic [   PIXELS*BANK_BITS-1:0] banks_o,
    output logic [PIXELS*ADDRESS_BITS-1:0] addresses_o
);
  wire unused = ^{rows_i, columns_i};
  always_ff @(posedge clk_i) active_o <= pixel_active_i;

  logic [BANK_BITS-1:0] early_tap_bank, tap_bank;
  logic [ADDRESS_BITS-1:0] tap_offset;
  logic [15:0] tap_row, tap_column;
  o2h_input_walk #(.BANKS(PIXELS), .ADDRESS_BITS(ADDRESS_BITS)) u_taps (
      .clk_i, .walk_i({tap_steps_i, 64'b0, ring_i}), .first_row_i(16'b0),
      .row_stride_i(rows_i[4*32+:16]), .first_column_i(16'b0),
      .column_stride_i(columns_i[4*32+:16]), .restart_i(start_i || ends_run_i),
      .step_i(ends_tap_i), .ends_row_i(is_last_tap_column_i), .bank_o(early_tap_bank),
      .offset_o(tap_offset), .row_o(tap_row), .column_o(tap_column));
  o2h_delay #(.WIDTH(BANK_BITS), .STAGES(2)) u_tap_bank (
      .clk_i, .rst_i(1'b0), .data_i(early_tap_bank), .data_o(tap_bank));

  // The word within the pixel. Its two parts are counted two cycles after the beat.
  logic plane, ends_chunk, clears_chunk, ends_run, clears_fold;
  o2h_delay #(.WIDTH(5), .STAGES(2)) u_marks (
      .clk_i, .rst_i(1'b0),
      .data_i({plane_i, ends_chunk_i, start_i || ends_tap_i, ends_run_i, start_i || ends_tile_i}),
      .data_o({plane, ends_chunk, clears_chunk, ends_run, clears_fold}));

  logic [ADDRESS_BITS-1:0] chunk_word, fold_word, word, ring_word, pad_word;
  always_ff @(posedge clk_i) begin
    if (clears_chunk) chunk_word <= '0;
    else if (ends_chunk) chunk_word <= chunk_word + (ADDRESS_BITS'(1) << has_two_planes_i);
    if (clears_fold) fold_word <= '0;
    else if (ends_run) fold_word <= fold_word + fold_words_i;
    word <= fold_word + (chunk_word | ADDRESS_BITS'(plane));
    ring_word <= ring_i[ADDRESS_BITS-1:0] + word;
    pad_word <= pad_address_i + word;
  end

  genvar l;
  generate
  for (l = 0; l < PIXELS; l = l + 1) begin : g_lane
    o2h_lane_address #(.BANKS(PIXELS), .ADDRESS_BITS(ADDRESS_BITS)) u_address (
        .clk_i, .ring_i, .row_extent_i(rows_i[5*32+:17]), .column_extent_i(columns_i[5*32+:17]),
        .pixel_bank_i(pixel_banks_i[l*BANK_BITS+:BANK_BITS]),
        .pixel_offset_i(pixel_offsets_i[l*ADDRESS_BITS+:ADDRESS_BITS]),
        .pixel_row_i(pixel_rows_i[l*16+:16]), .pixel_column_i(pixel_columns_i[l*16+:16]),
        .tap_bank_i(tap_bank), .tap_offset_i(tap_offset), .tap_row_i(tap_row),
        .tap_column_i(tap_column), .ring_word_i(ring_word), .pad_word_i(pad_word),
        .bank_o(banks_o[l*BANK_BITS+:BANK_BITS]),
        .address_o(addresses_o[l*ADDRESS_BITS+:ADDRESS_BITS]));
  end
  endgenerate
endmodule
