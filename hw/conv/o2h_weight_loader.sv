// Gathers the words of a layer's weights from `load_i` = {clear, valid, 32 bits}. After a clear,
// each word comes as whole 32-bit pieces, the lowest first, at most one every other cycle.
// `loaded_o` rises once a word has been written while `last_word_i` was high.
module o2h_weight_loader #(
    parameter int WIDTH = 40
) (
    input  logic             clk_i,
    input  logic [     33:0] load_i,
    input  logic             last_word_i,
    output logic             clear_o,
    output logic             write_o,
    output logic [WIDTH-1:0] word_o,
    output logic             loaded_o
);
  localparam int PIECES = (WIDTH + 31) / 32;

  logic [(PIECES > 1 ? $clog2(PIECES) : 1)-1:0] unused_piece;
  logic [PIECES*32-1:0] pieces_q;
  logic last_piece;
  wire take = load_i[32] && !loaded_o;
  wire unused = ^pieces_q;  // the last piece may be partly filled
  assign clear_o = load_i[33];
  assign word_o  = pieces_q[WIDTH-1:0];

  o2h_counter #(.COUNT(PIECES)) u_piece (
      .clk_i, .rst_i(clear_o), .step_i(take), .value_o(unused_piece), .last_o(last_piece));
  always_ff @(posedge clk_i) begin
    if (load_i[32]) pieces_q <= (PIECES * 32)'({load_i[31:0], pieces_q} >> 32);
    write_o <= take && last_piece && !clear_o;
    if (clear_o) loaded_o <= 1'b0;
    else if (write_o && last_word_i) loaded_o <= 1'b1;
  end
endmodule
