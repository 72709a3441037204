// Takes the weight blob word by word after start_i: BUILD_HASH, then WORDS words for the core, then
// the CRC-32 of all those. Only a blob that is right in every word raises loaded_o. The core then
// gets a reset, since it may have fetched weights before they were there.
// Words must be two cycles apart or more, as on AXI4-Lite, and each step takes one of the two.
module o2h_loader #(
    parameter int WORDS = 2,
    parameter logic [31:0] BUILD_HASH = 32'h0
) (
    input logic clk_i,
    input logic rst_i,

    input logic        start_i,
    input logic        word_valid_i,
    input logic [31:0] word_i,

    output logic        load_valid_o,
    output logic        load_first_o,
    output logic [31:0] load_data_o,

    output logic loaded_o,
    output logic failed_o,
    output logic reset_core_o
);
  localparam logic [31:0] POLYNOMIAL = 32'hEDB88320;
  localparam logic [31:0] RESIDUE = 32'hDEBB20E3;  // of any message followed by its CRC
  localparam int SETTLE_CYCLES = 16;  // for the last word to reach its memory
  localparam logic [2:0] IDLE = 0, HASH = 1, FIRST = 2, REST = 3, CHECKSUM = 4, SETTLE = 5;

  // The bits of a CRC whose XOR is its bit `index` after 32 shifts. Synthesis would leave the
  // shifts themselves as a long chain of gates.
  function automatic logic [31:0] crc_taps(input logic [4:0] index);
    logic [31:0] shifted;
    shifted = POLYNOMIAL;  // what bit 31 has become after the shifts
    for (int i = 31; i >= 0; i--) begin
      crc_taps[i] = shifted[index];
      shifted = (shifted >> 1) ^ (shifted[0] ? POLYNOMIAL : 32'h0);
    end
  endfunction

  logic [2:0] state_q;
  logic [31:0] crc_q, crc_with_word_q, next_crc;
  logic valid_q, is_hash_q, crc_is_right_q, last_word, settled;
  logic [(WORDS > 1 ? $clog2(WORDS) : 1)-1:0] unused_word;
  logic [$clog2(SETTLE_CYCLES)-1:0] unused_cycle;

  wire expects_weights = state_q == FIRST || state_q == REST;
  assign load_first_o = state_q == FIRST;
  assign load_valid_o = word_valid_i && expects_weights;
  assign load_data_o  = word_i;
  assign reset_core_o = state_q == SETTLE && settled;

  genvar b;
  generate
  for (b = 0; b < 32; b = b + 1) begin : g_crc
    localparam logic [31:0] TAPS = crc_taps(5'(b));
    assign next_crc[b] = ^(crc_with_word_q & TAPS);
  end
  endgenerate

  o2h_counter #(
      .COUNT(WORDS)
  ) words (
      .clk_i,
      .rst_i(start_i),
      .step_i(valid_q && expects_weights),
      .value_o(unused_word),
      .last_o(last_word)
  );
  o2h_counter #(
      .COUNT(SETTLE_CYCLES)
  ) settling (
      .clk_i,
      .rst_i(state_q != SETTLE),
      .step_i(1'b1),
      .value_o(unused_cycle),
      .last_o(settled)
  );

  always_ff @(posedge clk_i) begin
    valid_q <= word_valid_i;
    is_hash_q <= word_i == BUILD_HASH;
    crc_with_word_q <= crc_q ^ word_i;
    crc_is_right_q <= crc_q == RESIDUE;
    if (start_i) crc_q <= '1;
    else if (valid_q) crc_q <= next_crc;
  end

  always_ff @(posedge clk_i)
    if (rst_i || start_i) begin
      state_q  <= rst_i ? IDLE : HASH;
      loaded_o <= 1'b0;
      failed_o <= 1'b0;
    end else if (reset_core_o) begin
      state_q  <= IDLE;
      loaded_o <= crc_is_right_q;
      failed_o <= !crc_is_right_q;
    end else if (valid_q && state_q == HASH) begin
      state_q  <= is_hash_q ? FIRST : IDLE;
      failed_o <= !is_hash_q;
    end else if (valid_q && expects_weights) state_q <= last_word ? CHECKSUM : REST;
    else if (valid_q && state_q == CHECKSUM) state_q <= SETTLE;
endmodule
