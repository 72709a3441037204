// The output register of a window, which replaces the words that lie outside the image.
//
// With one CODE for all channels, that is the register's synchronous set or reset: `words_i` comes
// a cycle after `outside_i`, and `codes_o` a cycle later. With PER_CHANNEL the codes come from a
// ROM of WORDS words, whose address moves by WORD_JUMPS[level_i] after each beat, and `codes_o`
// takes one cycle more.
module o2h_window_padding #(
    parameter int BITS = 8,
    parameter int LANES = 1,
    parameter int READS = 1,
    parameter int CODE = 0,
    parameter int PER_CHANNEL = 0,
    parameter int WORDS = 1,
    parameter logic [8*32-1:0] WORD_JUMPS = 256'd0,
    parameter FILE = "",
    parameter logic [8*16-1:0] STYLE = "logic",
    // Derived from the above; do not set.
    parameter int WORD_BITS = LANES * BITS
) (
    input  logic                       clk_i,
    input  logic                       rst_i,
    input  logic                       valid_i,
    input  logic [                2:0] level_i,
    input  logic [          READS-1:0] outside_i,
    input  logic [READS*WORD_BITS-1:0] words_i,
    output logic [READS*WORD_BITS-1:0] codes_o
);
  logic [READS-1:0] outside_q, outside;
  logic [WORD_BITS-1:0] pad_word;
  logic [READS*WORD_BITS-1:0] words;
  always_ff @(posedge clk_i) outside_q <= outside_i;

  genvar r;
  generate
  if (PER_CHANNEL == 0) begin : g_one_code
    wire unused = ^{rst_i, valid_i, level_i};
    assign pad_word = {LANES{BITS'(CODE)}};
    assign outside = outside_q;
    assign words = words_i;
  end else begin : g_code_per_channel
    localparam int INDEX_BITS = WORDS > 1 ? $clog2(WORDS) : 1;
    logic [INDEX_BITS-1:0] index_q;
    logic [WORD_BITS-1:0] stored_word;
    o2h_rom #(.WIDTH(WORD_BITS), .DEPTH(WORDS), .FILE(FILE), .STYLE(STYLE)) u_codes (
        .clk_i, .enable_i(1'b1), .address_i(index_q), .data_o(stored_word));
    always_ff @(posedge clk_i) begin
      if (rst_i) index_q <= '0;
      else if (valid_i) index_q <= index_q + WORD_JUMPS[{level_i, 5'd0}+:INDEX_BITS];
      pad_word <= stored_word;
      outside <= outside_q;
      words <= words_i;
    end
  end

  for (r = 0; r < READS; r = r + 1) begin : g_read
    always_ff @(posedge clk_i)
      codes_o[r*WORD_BITS+:WORD_BITS] <= outside[r] ? pad_word : words[r*WORD_BITS+:WORD_BITS];
  end
  endgenerate
endmodule
