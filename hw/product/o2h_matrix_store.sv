// Holds an operand of o2h_matrix_product, and gives TERMS x COLUMNS of its values at once, in the
// form that o2h_array takes. With LINES_ARE_COLUMNS, a beat has TERMS terms of one column, and there
// is a bank for each of COLUMNS columns; else it is the other way round. o2h_matrix_ring has the
// order of the words.
//
//   values_o[term][column]: the codes less ZERO, signed; 0 for the idle lanes of a line's last beat
//
// They come three cycles after `offset_i`, skewed in ranks of RANK_TERMS as o2h_skew would. Most of
// that skew costs nothing, since each memory is read as late as its first term is needed.
//
// With PACK = 2, pairs of columns are packs (o2h_spread), and a value has one more bit. The borrows
// are taken off on the way in, which takes an adder for each lane and not for each multiplier.
module o2h_matrix_store #(
    parameter int BITS = 8,
    parameter int ZERO = 128,
    parameter int PACK = 2,
    parameter int TERMS = 3,
    parameter int COLUMNS = 2,
    parameter int LINES_ARE_COLUMNS = 1,
    parameter int LINE_CODES = 5,
    parameter int LINES = 3,
    parameter int RANK_TERMS = 1,
    parameter int MEMORY_TERMS = 2,  // whole ranks with LINES_ARE_COLUMNS; else 1
    parameter int DEPTH = 10,
    parameter logic [8*16-1:0] STYLE = "logic",
    // Derived from the above; do not set.
    parameter int LANES = LINES_ARE_COLUMNS != 0 ? TERMS : COLUMNS,
    parameter int BANKS = LINES_ARE_COLUMNS != 0 ? COLUMNS : TERMS,
    parameter int BEATS = (LINE_CODES + LANES - 1) / LANES,
    parameter int WORDS = (LINES + BANKS - 1) / BANKS * BEATS,
    parameter int OFFSET_BITS = WORDS > 1 ? $clog2(WORDS) : 1,
    parameter int VALUE_BITS = BITS + PACK - 1
) (
    input  logic                                clk_i,
    input  logic                                rst_i,
    input  logic                                in_valid_i,
    output logic                                in_ready_o,
    input  logic [              LANES*BITS-1:0] in_data_i,
    output logic                                has_matrix_o,
    input  logic [             OFFSET_BITS-1:0] offset_i,
    input  logic                                free_i,
    output logic [TERMS*COLUMNS*VALUE_BITS-1:0] values_o
);
  localparam bit BY_COLUMNS = LINES_ARE_COLUMNS != 0;
  localparam int ADDRESS_BITS = DEPTH > 1 ? $clog2(DEPTH) : 1;
  localparam int LAST_LANES = LINE_CODES - (BEATS - 1) * LANES;
  localparam int MEMORY_LANES = BY_COLUMNS ? MEMORY_TERMS : LANES;
  localparam int LAST_RANK = (TERMS - 1) / MEMORY_TERMS * MEMORY_TERMS / RANK_TERMS;  // read anew

  logic [BANKS-1:0] writes;
  logic [ADDRESS_BITS-1:0] write_address, read_address;
  logic last_beat, odd_line;
  o2h_matrix_ring #(
      .BEATS(BEATS), .LINES(LINES), .BANKS(BANKS), .DEPTH(DEPTH), .LATE_CYCLES(2 * LAST_RANK)
  ) u_ring (
      .clk_i, .rst_i, .in_valid_i, .in_ready_o, .last_beat_o(last_beat), .odd_line_o(odd_line),
      .writes_o(writes), .write_address_o(write_address), .has_matrix_o, .offset_i, .free_i,
      .read_address_o(read_address));

  // A negative value borrows one from that in the next column.
  logic [LANES-1:0] is_negative, borrows;
  logic [LANES*VALUE_BITS-1:0] word_q;
  wire unused = ^{is_negative, odd_line};
  genvar l, r, b, m;
  generate
  for (l = 0; l < LANES; l = l + 1) begin : g_lane
    wire [BITS-1:0] code = in_data_i[l*BITS+:BITS];
    wire [VALUE_BITS-1:0] value = VALUE_BITS'(code) - VALUE_BITS'(ZERO);
    assign is_negative[l] = value[VALUE_BITS-1];
    if (PACK > 1 && BY_COLUMNS) begin : g_from_line
      logic [BEATS-1:0] signs_q;
      always_ff @(posedge clk_i)
        if (in_valid_i && in_ready_o) signs_q <= BEATS'({signs_q, is_negative[l]});
      assign borrows[l] = odd_line && signs_q[BEATS-1];
    end else if (PACK > 1 && l % 2 == 1) begin : g_from_lane
      assign borrows[l] = is_negative[l-1];
    end else begin : g_none
      assign borrows[l] = 1'b0;
    end
    always_ff @(posedge clk_i)
      if (l >= LAST_LANES && last_beat) word_q[l*VALUE_BITS+:VALUE_BITS] <= '0;
      else word_q[l*VALUE_BITS+:VALUE_BITS] <= value - VALUE_BITS'(borrows[l]);
  end

  for (r = 0; r <= LAST_RANK; r = r + 1) begin : g_rank
    logic [ADDRESS_BITS-1:0] address;
    if (r == 0) begin : g_first
      assign address = read_address;
    end else begin : g_later
      o2h_delay #(.WIDTH(ADDRESS_BITS), .STAGES(2)) u_later (
          .clk_i, .rst_i(1'b0), .data_i(g_rank[r-1].address), .data_o(address));
    end
  end

  for (b = 0; b < BANKS; b = b + 1) begin : g_bank
    for (m = 0; m * MEMORY_LANES < LANES; m = m + 1) begin : g_memory
      localparam int FIRST = m * MEMORY_LANES;
      localparam int COUNT = LANES - FIRST < MEMORY_LANES ? LANES - FIRST : MEMORY_LANES;
      localparam int WIDTH = COUNT * VALUE_BITS;
      localparam int RANK = (BY_COLUMNS ? FIRST : b) / RANK_TERMS;
      logic [WIDTH-1:0] fetched, skewed;
      // Yosys would move this register into the DSPs, and leave the route there behind a block RAM.
`ifdef YOSYS
      (* keep *)
`endif
      logic [WIDTH-1:0] fetched_q;
      o2h_ram #(.WIDTH(WIDTH), .DEPTH(DEPTH), .STYLE(STYLE)) u_ram (
          .clk_i, .write_i(writes[b]), .write_address_i(write_address),
          .write_data_i(word_q[FIRST*VALUE_BITS+:WIDTH]), .read_i(1'b1),
          .read_address_i(g_rank[RANK].address), .read_data_o(fetched));
      always_ff @(posedge clk_i) fetched_q <= fetched;
      o2h_skew #(.WIDTH(WIDTH), .RANK_BITS(BY_COLUMNS ? RANK_TERMS * VALUE_BITS : WIDTH)) u_skew (
          .clk_i, .word_i(fetched_q), .word_o(skewed));

      for (l = 0; l < COUNT; l = l + 1) begin : g_value
        localparam int PLACE = BY_COLUMNS ? (FIRST + l) * COLUMNS + b : b * COLUMNS + l;
        assign values_o[PLACE*VALUE_BITS+:VALUE_BITS] = skewed[l*VALUE_BITS+:VALUE_BITS];
      end
    end
  end
  endgenerate
endmodule
