// The addresses and the flow control of o2h_matrix_store, for matrices of LINES lines, each of which
// comes as BEATS beats.
//
// Line l goes into bank l mod BANKS, and its words there have the offsets l / BANKS * BEATS + beat in
// their matrix. The matrices follow each other round a ring of DEPTH words. A line is also written to
// all banks behind its own, so that every word of a matrix is defined.
//
// The write's outputs follow a beat by a cycle, as does `read_address_o` the offset in the oldest
// matrix. `free_i` drops that matrix, and may come with its last offset. Its words may be read for
// LATE_CYCLES after their addresses.
module o2h_matrix_ring #(
    parameter int BEATS = 2,
    parameter int LINES = 3,
    parameter int BANKS = 2,
    parameter int DEPTH = 10,  // a multiple of BEATS, and at least WORDS
    parameter int LATE_CYCLES = 0,
    // Derived from the above; do not set.
    parameter int WORDS = (LINES + BANKS - 1) / BANKS * BEATS,  // of a matrix, in each bank
    parameter int OFFSET_BITS = WORDS > 1 ? $clog2(WORDS) : 1,
    parameter int ADDRESS_BITS = DEPTH > 1 ? $clog2(DEPTH) : 1
) (
    input  logic                    clk_i,
    input  logic                    rst_i,
    input  logic                    in_valid_i,
    output logic                    in_ready_o,
    output logic                    last_beat_o,  // these two are of the beat that is offered
    output logic                    odd_line_o,
    output logic [       BANKS-1:0] writes_o,
    output logic [ADDRESS_BITS-1:0] write_address_o,
    output logic                    has_matrix_o,
    input  logic [ OFFSET_BITS-1:0] offset_i,
    input  logic                    free_i,
    output logic [ADDRESS_BITS-1:0] read_address_o
);
  localparam int ROOM_BITS = $clog2(DEPTH) + 1;

  // ---- Writing. A line that starts a round of the banks claims its words in all of them.

  logic [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] beat;
  logic [(LINES > 1 ? $clog2(LINES) : 1)-1:0] line;
  logic [BANKS-1:0] open_banks_q;  // the line's bank, and all behind it
  logic [ROOM_BITS-1:0] negated_room_q;  // so that its sign says whether there is any
  logic [ADDRESS_BITS-1:0] round_q, next_round;  // where the lines of this round start
  logic last_line, is_freed, unused_round_wraps;
  wire unused = ^line;
  wire take = in_valid_i && in_ready_o;
  wire ends_line = take && last_beat_o;
  wire ends_round = last_line || open_banks_q << 1 == BANKS'(0);
  wire [ROOM_BITS-1:0] freed_words = is_freed ? ROOM_BITS'(-WORDS) : ROOM_BITS'(0);
  assign in_ready_o = negated_room_q[ROOM_BITS-1] || (BANKS > 1 && !open_banks_q[0]);
  assign odd_line_o = line[0];

  o2h_counter #(.COUNT(BEATS)) u_beat (
      .clk_i, .rst_i, .step_i(take), .value_o(beat), .last_o(last_beat_o));
  o2h_counter #(.COUNT(LINES)) u_line (
      .clk_i, .rst_i, .step_i(ends_line), .value_o(line), .last_o(last_line));
  o2h_ring_add #(.SIZE(DEPTH), .DISTANCES(64'(BEATS) % 64'(DEPTH))) u_next_round (
      .place_i(round_q), .choice_i(1'b0), .place_o(next_round), .wraps_o(unused_round_wraps));
  o2h_stock #(.MOST(DEPTH / WORDS)) u_matrices (
      .clk_i, .rst_i, .add_i(ends_line && last_line), .remove_i(free_i), .any_o(has_matrix_o));
  o2h_delay #(.STAGES(LATE_CYCLES)) u_freed (.clk_i, .rst_i, .data_i(free_i), .data_o(is_freed));

  always_ff @(posedge clk_i) begin
    if (rst_i) negated_room_q <= ROOM_BITS'(-DEPTH);
    else negated_room_q <= negated_room_q + freed_words + ROOM_BITS'(take && open_banks_q[0]);
    if (rst_i || (ends_line && ends_round)) open_banks_q <= {BANKS{1'b1}};
    else if (ends_line) open_banks_q <= open_banks_q << 1;
    if (rst_i) round_q <= '0;
    else if (ends_line && ends_round) round_q <= next_round;
    writes_o <= take ? open_banks_q : BANKS'(0);
    write_address_o <= round_q + ADDRESS_BITS'(beat);
  end

  // ---- Reading.

  logic [ADDRESS_BITS-1:0] oldest_q, next_oldest;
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
    read_address_o <= wraps ? wrapped[ADDRESS_BITS-1:0] : place[ADDRESS_BITS-1:0];
  end
endmodule
