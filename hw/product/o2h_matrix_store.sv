// Holds an operand of o2h_matrix_product: matrices of LINES lines, each of which comes as BEATS beats.
//
// Line l goes into bank l mod BANKS, so that one read gives the same beat of BANKS lines. Its word
// there has the offset l / BANKS * BEATS + beat in its matrix. The matrices follow each other round
// a ring of DEPTH words, so the next ones arrive while the oldest is read.
//
// `words_o` shows the oldest matrix's words at `offset_i` three cycles later. `free_i` drops that
// matrix, and may come with its last read. Codes are lowered by EXCESS on their way in, which puts
// their zero at half their range. The idle lanes of a line's last beat read as that zero, and the
// banks behind a matrix's last line repeat that line.
module o2h_matrix_store #(
    parameter int BITS = 8,
    parameter int EXCESS = 0,
    parameter int LANES = 2,
    parameter int LAST_LANES = 1,  // those of a line's last beat that are not idle
    parameter int BEATS = 2,
    parameter int LINES = 3,
    parameter int BANKS = 2,
    parameter int DEPTH = 10,  // a multiple of BEATS, and at least WORDS
    parameter logic [8*16-1:0] STYLE = "logic",
    // Derived from the above; do not set.
    parameter int WORDS = (LINES + BANKS - 1) / BANKS * BEATS,  // of a matrix, in each bank
    parameter int OFFSET_BITS = WORDS > 1 ? $clog2(WORDS) : 1
) (
    input  logic                        clk_i,
    input  logic                        rst_i,
    input  logic                        in_valid_i,
    output logic                        in_ready_o,
    input  logic [      LANES*BITS-1:0] in_data_i,
    output logic                        has_matrix_o,
    input  logic [     OFFSET_BITS-1:0] offset_i,
    input  logic                        free_i,
    output logic [BANKS*LANES*BITS-1:0] words_o
);
  localparam int WIDTH = LANES * BITS;
  localparam int ADDRESS_BITS = DEPTH > 1 ? $clog2(DEPTH) : 1;
  localparam int ROOM_BITS = $clog2(DEPTH) + 1;
  localparam logic [BITS-1:0] ZERO = BITS'(1) << (BITS - 1);

  // ---- Writing. A line that starts a round of the banks claims its words in all of them.

  logic [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] beat;
  logic [(LINES > 1 ? $clog2(LINES) : 1)-1:0] unused_line;
  logic [BANKS-1:0] open_banks_q;  // the line's bank, and all behind it
  logic [ROOM_BITS-1:0] negated_room_q;  // so that its sign says whether there is any
  logic [ADDRESS_BITS-1:0] round_q, next_round;  // where the lines of this round start
  logic last_beat, last_line, unused_round_wraps;
  wire take = in_valid_i && in_ready_o;
  wire ends_line = take && last_beat;
  wire ends_round = last_line || open_banks_q << 1 == BANKS'(0);
  wire [ROOM_BITS-1:0] freed_words = free_i ? ROOM_BITS'(-WORDS) : ROOM_BITS'(0);
  assign in_ready_o = negated_room_q[ROOM_BITS-1] || (BANKS > 1 && !open_banks_q[0]);

  o2h_counter #(.COUNT(BEATS)) u_beat (
      .clk_i, .rst_i, .step_i(take), .value_o(beat), .last_o(last_beat));
  o2h_counter #(.COUNT(LINES)) u_line (
      .clk_i, .rst_i, .step_i(ends_line), .value_o(unused_line), .last_o(last_line));
  o2h_ring_add #(.SIZE(DEPTH), .DISTANCES(64'(BEATS) % 64'(DEPTH))) u_next_round (
      .place_i(round_q), .choice_i(1'b0), .place_o(next_round), .wraps_o(unused_round_wraps));
  o2h_stock #(.MOST(DEPTH / WORDS)) u_matrices (
      .clk_i, .rst_i, .add_i(ends_line && last_line), .remove_i(free_i), .any_o(has_matrix_o));

  always_ff @(posedge clk_i) begin
    if (rst_i) negated_room_q <= ROOM_BITS'(-DEPTH);
    else negated_room_q <= negated_room_q + freed_words + ROOM_BITS'(take && open_banks_q[0]);
    if (rst_i || (ends_line && ends_round)) open_banks_q <= {BANKS{1'b1}};
    else if (ends_line) open_banks_q <= open_banks_q << 1;
    if (rst_i) round_q <= '0;
    else if (ends_line && ends_round) round_q <= next_round;
  end

  logic [BANKS-1:0] writes_q;
  logic [ADDRESS_BITS-1:0] write_address_q;
  logic [WIDTH-1:0] word_q;
  always_ff @(posedge clk_i) begin
    writes_q <= take ? open_banks_q : BANKS'(0);
    write_address_q <= round_q + ADDRESS_BITS'(beat);
  end

  // ---- Reading.

  logic [ADDRESS_BITS-1:0] oldest_q, next_oldest, read_address_q;
  logic unused_oldest_wraps;
  wire [ADDRESS_BITS:0] place = {1'b0, oldest_q} + (ADDRESS_BITS + 1)'(offset_i);
  wire [ADDRESS_BITS:0] wrapped = place - (ADDRESS_BITS + 1)'(DEPTH);
  // A ring of whole matrices ends where one of them does.
  wire wraps = DEPTH % WORDS != 0 && !wrapped[ADDRESS_BITS];

  o2h_ring_add #(.SIZE(DEPTH), .DISTANCES(64'(WORDS) % 64'(DEPTH))) u_next_oldest (
      .place_i(oldest_q), .choice_i(1'b0), .place_o(next_oldest), .wraps_o(unused_oldest_wraps));
  always_ff @(posedge clk_i) begin
    if (rst_i) oldest_q <= '0;
    else if (free_i) oldest_q <= next_oldest;
    read_address_q <= wraps ? wrapped[ADDRESS_BITS-1:0] : place[ADDRESS_BITS-1:0];
  end

  genvar l, b;
  generate
  for (l = 0; l < LANES; l = l + 1) begin : g_lane
    always_ff @(posedge clk_i)
      if (l >= LAST_LANES && last_beat) word_q[l*BITS+:BITS] <= ZERO;
      else word_q[l*BITS+:BITS] <= in_data_i[l*BITS+:BITS] - BITS'(EXCESS);
  end

  for (b = 0; b < BANKS; b = b + 1) begin : g_bank
    logic [WIDTH-1:0] fetched;
    // Yosys would move this register into the DSPs, and leave the route there behind a block RAM.
`ifdef YOSYS
    (* keep *)
`endif
    logic [WIDTH-1:0] fetched_q;
    o2h_ram #(.WIDTH(WIDTH), .DEPTH(DEPTH), .STYLE(STYLE)) u_ram (
        .clk_i, .write_i(writes_q[b]), .write_address_i(write_address_q), .write_data_i(word_q),
        .read_i(1'b1), .read_address_i(read_address_q), .read_data_o(fetched));
    always_ff @(posedge clk_i) fetched_q <= fetched;
    assign words_o[b*WIDTH+:WIDTH] = fetched_q;
  end
  endgenerate
endmodule
