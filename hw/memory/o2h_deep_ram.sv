// A memory of any depth in block RAM or UltraRAM, at full speed. Port A reads, and port B reads or
// writes. Reading the word that is being written gives an undefined result.
//
// It is cut into pieces of PIECE_WORDS, a depth that the blocks have; the last one may be a smaller
// power of two. Each piece's output goes straight into a register, and only then is the right one
// picked. Data comes two cycles after its address, or three if there are several pieces.
module o2h_deep_ram #(
    parameter int WIDTH = 8,
    parameter int DEPTH = 2048,
    parameter int PIECE_WORDS = 1024,
    parameter logic [8*16-1:0] STYLE = "block",  // or "large"
    parameter int LANES = 1,  // equal parts of a word, each with a write enable
    // Derived from the above; do not set.
    parameter int ADDRESS_BITS = DEPTH > 1 ? $clog2(DEPTH) : 1
) (
    input  logic                    clk_i,
    input  logic [ADDRESS_BITS-1:0] a_address_i,
    output logic [       WIDTH-1:0] a_data_o,
    input  logic [ADDRESS_BITS-1:0] b_address_i,
    input  logic [       LANES-1:0] b_write_i,
    input  logic [       WIDTH-1:0] b_data_i,
    output logic [       WIDTH-1:0] b_data_o
);
  localparam int PIECES = (DEPTH + PIECE_WORDS - 1) / PIECE_WORDS;
  localparam int LANE_BITS = WIDTH / LANES;
  localparam int WORD_BITS = $clog2(PIECE_WORDS);
  localparam int PIECE_BITS = PIECES > 1 ? $clog2(PIECES) : 1;

  logic [WORD_BITS-1:0] a_word, b_word;
  logic [PIECE_BITS-1:0] a_piece, b_piece;
  assign {a_piece, a_word} = (PIECE_BITS + WORD_BITS)'(a_address_i);
  assign {b_piece, b_word} = (PIECE_BITS + WORD_BITS)'(b_address_i);

  logic [PIECES*WIDTH-1:0] a_pieces, b_pieces;
  genvar p;
  generate
  for (p = 0; p < PIECES; p = p + 1) begin : g_piece
    localparam int REST = DEPTH - p * PIECE_WORDS;
    localparam int BITS = REST >= PIECE_WORDS ? WORD_BITS : REST > 1 ? $clog2(REST) : 1;
    logic [WIDTH-1:0] a_data, b_data;
    wire [LANES-1:0] writes = b_piece == PIECE_BITS'(p) ? b_write_i : '0;
    if (STYLE == "large") begin : g_large
      (* no_rw_check, ram_style = "ultra" *) logic [WIDTH-1:0] words[0:(1<<BITS)-1];
      always_ff @(posedge clk_i) a_data <= words[a_word[BITS-1:0]];
      always_ff @(posedge clk_i) begin
        for (int l = 0; l < LANES; l++)
          if (writes[l])
            words[b_word[BITS-1:0]][l*LANE_BITS+:LANE_BITS] <= b_data_i[l*LANE_BITS+:LANE_BITS];
        if (writes == '0) b_data <= words[b_word[BITS-1:0]];
      end
    end else begin : g_block
      (* no_rw_check, ram_style = "block", ramstyle = "no_rw_check, M20K" *)
      logic [WIDTH-1:0] words[0:(1<<BITS)-1];
      always_ff @(posedge clk_i) a_data <= words[a_word[BITS-1:0]];
      always_ff @(posedge clk_i) begin
        for (int l = 0; l < LANES; l++)
          if (writes[l])
            words[b_word[BITS-1:0]][l*LANE_BITS+:LANE_BITS] <= b_data_i[l*LANE_BITS+:LANE_BITS];
        if (writes == '0) b_data <= words[b_word[BITS-1:0]];
      end
    end
    always_ff @(posedge clk_i) begin
      a_pieces[p*WIDTH+:WIDTH] <= a_data;
      b_pieces[p*WIDTH+:WIDTH] <= b_data;
    end
  end

  if (PIECES == 1) begin : g_whole
    wire unused = ^{a_piece, a_word, b_word};
    assign a_data_o = a_pieces;
    assign b_data_o = b_pieces;
  end else begin : g_pick
    logic [PIECE_BITS-1:0] a_index, b_index;
    logic [WIDTH-1:0] a_picked, b_picked;
    o2h_delay #(.WIDTH(2 * PIECE_BITS), .STAGES(2)) u_indices (
        .clk_i, .rst_i(1'b0), .data_i({a_piece, b_piece}), .data_o({a_index, b_index}));
    o2h_tree_select #(.WIDTH(WIDTH), .COUNT(PIECES)) u_a (
        .items_i(a_pieces), .index_i(a_index), .item_o(a_picked));
    o2h_tree_select #(.WIDTH(WIDTH), .COUNT(PIECES)) u_b (
        .items_i(b_pieces), .index_i(b_index), .item_o(b_picked));
    always_ff @(posedge clk_i) begin
      a_data_o <= a_picked;
      b_data_o <= b_picked;
    end
  end
  endgenerate
endmodule
