// The record memory. It is written a word a cycle, row after row from `first_row_i` on, and gives a
// whole row three cycles after its number. Each word of a row has a RAM of its own.
module o2h_epilogue_records #(
    parameter int WORD_BITS = 64,
    parameter int ROW_BITS = 180,
    parameter int ROWS = 16,
    parameter logic [8*16-1:0] STYLE = "lut_ram"
) (
    input  logic                 clk_i,
    input  logic                 rst_i,
    input  logic                 start_i,
    input  logic [         31:0] first_row_i,
    input  logic                 word_valid_i,
    input  logic [WORD_BITS-1:0] word_i,
    output logic                 settled_o,
    input  logic [         31:0] row_number_i,
    output logic [ ROW_BITS-1:0] row_o
);
  localparam int WORDS = (ROW_BITS + WORD_BITS - 1) / WORD_BITS;
  localparam int ADDRESS_BITS = ROWS > 1 ? $clog2(ROWS) : 1;

  logic [WORDS-1:0] next_word_q, writes_q;  // one bit for each word of a row
  logic [ADDRESS_BITS-1:0] next_row_q, write_row_q, read_row_q;
  logic [WORD_BITS-1:0] word_q;
  wire unused = &{first_row_i, row_number_i, word_q};

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      next_word_q <= WORDS'(1);
      next_row_q  <= first_row_i[ADDRESS_BITS-1:0];
    end else if (word_valid_i) begin
      next_word_q <= WORDS'({next_word_q, next_word_q[WORDS-1]});
      next_row_q  <= next_row_q + ADDRESS_BITS'(next_word_q[WORDS-1]);
    end
    writes_q <= word_valid_i && !rst_i ? next_word_q : '0;
    settled_o <= !word_valid_i;
    write_row_q <= next_row_q;
    word_q <= word_i;
    read_row_q <= row_number_i[ADDRESS_BITS-1:0];
  end

  genvar w;
  generate
  for (w = 0; w < WORDS; w = w + 1) begin : g_word
    localparam int BITS = w < WORDS - 1 ? WORD_BITS : ROW_BITS - w * WORD_BITS;
    logic [BITS-1:0] read;
    o2h_ram #(.WIDTH(BITS), .DEPTH(ROWS), .STYLE(STYLE)) memory (
        .clk_i, .write_i(writes_q[w]), .write_address_i(write_row_q),
        .write_data_i(word_q[BITS-1:0]), .read_i(1'b1), .read_address_i(read_row_q),
        .read_data_o(read));
    o2h_operand_delay #(.WIDTH(BITS), .STAGES(1)) output_register (
        .clk_i, .data_i(read), .data_o(row_o[w*WORD_BITS+:BITS]));
  end
  endgenerate
endmodule
