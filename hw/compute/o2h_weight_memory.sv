// The weights of the array. Each term has a memory of its own, which is read as late as the term's
// rank in the cascades needs (o2h_skew). The first rank's weights come LATENCY cycles after a beat
// of o2h_sequencer.
//
// A port writes its share of a row beat by beat. `part_i` numbers those beats. With HAS_PRODUCTS,
// o2h_tensor_weights writes single bytes too, but never in the same cycle as a port.
module o2h_weight_memory #(
    parameter int TERMS = 4,
    parameter int OUTPUTS = 8,
    parameter int RANK_TERMS = 2,
    parameter int PACK_OUTPUTS = 2,
    parameter int ROWS = 512,
    parameter int PIECE_ROWS = 512,  // this and STYLE as in o2h_deep_ram
    parameter logic [8*16-1:0] STYLE = "block",
    parameter int PORTS = 2,
    parameter int BEAT_BYTES = 4,
    parameter int LATENCY = 9,
    parameter int HAS_PRODUCTS = 1,
    // Derived from the above; do not set.
    parameter int ROW_BITS = ROWS > 1 ? $clog2(ROWS) : 1,
    parameter int PACK_BITS = PACK_OUTPUTS > 1 ? 18 : 8,
    parameter int PACKS = OUTPUTS / PACK_OUTPUTS
) (
    input  logic                             clk_i,
    input  logic [                PORTS-1:0] write_i,
    input  logic [             PORTS*32-1:0] row_i,
    input  logic [              PORTS*8-1:0] part_i,
    input  logic [   PORTS*8*BEAT_BYTES-1:0] data_i,
    input  logic                             tensor_valid_i,
    input  logic [             ROW_BITS-1:0] tensor_row_i,
    input  logic [                TERMS-1:0] tensor_terms_i,
    input  logic [              OUTPUTS-1:0] tensor_columns_i,
    input  logic                             tensor_is_column_i,
    input  logic [              8*TERMS-1:0] tensor_word_i,
    input  logic                             is_diagonal_i,
    input  logic                             has_ones_i,
    input  logic [             ROW_BITS-1:0] first_row_i,
    input  logic                             restart_i,  // overrides a step
    input  logic                             step_i,     // this beat is its weights' last
    output logic [PACKS*TERMS*PACK_BITS-1:0] packs_o     // [pack][term]
);
  localparam int COLUMN_BITS = $clog2(OUTPUTS);
  localparam int READ_CYCLES = ROWS > PIECE_ROWS ? 3 : 2;
  localparam int SHARE_BYTES = TERMS * OUTPUTS / PORTS;
  localparam int SLICE_BYTES = OUTPUTS < BEAT_BYTES ? OUTPUTS : BEAT_BYTES;
  localparam int SLICE_LANES = HAS_PRODUCTS != 0 ? SLICE_BYTES : 1;  // with a write enable each

  // Counted a cycle after the beat.
  logic restarts, steps;
  logic [ROW_BITS-1:0] next_row;
  logic [COLUMN_BITS-1:0] next_column;
  always_ff @(posedge clk_i) begin
    {restarts, steps} <= {restart_i, step_i};
    if (restarts) begin
      next_row <= first_row_i;
      next_column <= '0;
    end else if (steps) begin
      if (!is_diagonal_i || &next_column) next_row <= next_row + 1'b1;
      next_column <= next_column + 1'b1;
    end
  end

  logic [PORTS*32-1:0] write_rows;
  logic [PORTS*8*BEAT_BYTES-1:0] beats;
  wire takes_tensor = HAS_PRODUCTS != 0 && tensor_valid_i;
  always_ff @(posedge clk_i) begin
    write_rows <= takes_tensor ? {PORTS{32'(tensor_row_i)}} : row_i;
    beats <= takes_tensor ? {(PORTS * BEAT_BYTES / TERMS) {tensor_word_i}} : data_i;
  end
  wire [TERMS-1:0] later_terms = tensor_terms_i << 1;
  wire unused = ^{write_rows, tensor_columns_i};

  genvar r, t, s, p;
  generate
  for (r = 0; r * RANK_TERMS < TERMS; r = r + 1) begin : g_rank
    logic [ROW_BITS-1:0] row;
    logic [COLUMN_BITS-1:0] column;
    if (r == 0) begin : g_first
      o2h_operand_delay #(.WIDTH(ROW_BITS), .STAGES(LATENCY - 2 - READ_CYCLES)) u_row (
          .clk_i, .data_i(next_row), .data_o(row));
      o2h_operand_delay #(.WIDTH(COLUMN_BITS), .STAGES(LATENCY - 2)) u_column (
          .clk_i, .data_i(next_column), .data_o(column));
    end else begin : g_later
      o2h_delay #(.WIDTH(ROW_BITS + COLUMN_BITS), .STAGES(2)) u_place (
          .clk_i, .rst_i(1'b0), .data_i({g_rank[r-1].row, g_rank[r-1].column}),
          .data_o({row, column}));
    end
  end

  for (t = 0; t < TERMS; t = t + 1) begin : g_term
    logic [8*OUTPUTS-1:0] bytes;
    // In place of its part of a beat, all columns of the term may get one byte of a tensor, or zero.
    logic takes_byte;
    logic [7:0] own_byte;
    always_ff @(posedge clk_i) begin
      takes_byte <= takes_tensor && (tensor_is_column_i || later_terms[t]);
      own_byte   <= tensor_is_column_i ? tensor_word_i[8*t+:8] : 8'b0;
    end
    // A term that is wider than a beat is cut into slices.
    for (s = 0; s < OUTPUTS / SLICE_BYTES; s = s + 1) begin : g_slice
      localparam int FIRST_BYTE = t * OUTPUTS + s * SLICE_BYTES;  // in the row
      localparam int PORT = FIRST_BYTE / SHARE_BYTES;
      localparam int PART = FIRST_BYTE % SHARE_BYTES / BEAT_BYTES;
      localparam int BEAT_BYTE = FIRST_BYTE % SHARE_BYTES % BEAT_BYTES;
      logic [SLICE_LANES-1:0] writes;
      logic [8*SLICE_BYTES-1:0] unused_data;
      wire [8*SLICE_BYTES-1:0] new_bytes = HAS_PRODUCTS != 0 && takes_byte ?
          {SLICE_BYTES{own_byte}} : beats[8*(PORT*BEAT_BYTES+BEAT_BYTE)+:8*SLICE_BYTES];
      always_ff @(posedge clk_i)
        if (takes_tensor && tensor_terms_i[t])
          writes <= tensor_columns_i[s*SLICE_BYTES+:SLICE_LANES];
        else writes <= {SLICE_LANES{write_i[PORT] && part_i[8*PORT+:8] == 8'(PART)}};
      o2h_deep_ram #(
          .WIDTH(8 * SLICE_BYTES), .DEPTH(ROWS), .PIECE_WORDS(PIECE_ROWS), .STYLE(STYLE),
          .LANES(SLICE_LANES)
      ) u_ram (
          .clk_i, .a_address_i(g_rank[t/RANK_TERMS].row),
          .a_data_o(bytes[8*s*SLICE_BYTES+:8*SLICE_BYTES]),
          .b_address_i(write_rows[32*PORT+:ROW_BITS]), .b_write_i(writes), .b_data_i(new_bytes),
          .b_data_o(unused_data));
    end

    logic [PACKS*PACK_BITS-1:0] packs;
    o2h_term_weights #(.OUTPUTS(OUTPUTS), .TERM(t), .PACK_OUTPUTS(PACK_OUTPUTS)) u_packs (
        .clk_i, .is_diagonal_i, .has_ones_i, .bytes_i(bytes),
        .column_i(g_rank[t/RANK_TERMS].column), .packs_o(packs));
    for (p = 0; p < PACKS; p = p + 1) begin : g_pack
      assign packs_o[(p*TERMS+t)*PACK_BITS+:PACK_BITS] = packs[p*PACK_BITS+:PACK_BITS];
    end
  end
  endgenerate
endmodule
