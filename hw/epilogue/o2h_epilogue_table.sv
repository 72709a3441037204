// Looks up the codes of all lanes, or passes them on, in 5 + STAGES cycles and 6 more with
// CENTRED_BITS. Even and odd entries lie in separate RAMs, so that both ends of an interval are
// read at once. Each RAM has two ports, so two lanes share one copy of the tables.
//
// The widths are those of a TableShape, and the settings are TableSettings
// (export/shared/epilogue/).
module o2h_epilogue_table #(
    parameter int LANES = 3,
    parameter int WORD_BYTES = 8,
    parameter int ENTRIES = 64,  // a power of two, from 8 on
    parameter int CODE_BITS = 12,
    parameter int ENTRY_BITS = 10,
    parameter int FRACTION_BITS = 7,
    parameter int CENTRED_BITS = 0,
    parameter int LEAD = 2,  // cycles from early_valid_i to the codes; at least 1
    parameter int STAGES = 4,  // these three are of its o2h_multiply_add
    parameter int WIDE_PORT = 25,
    parameter int NARROW_PORT = 18
) (
    input  logic                clk_i,
    input  logic                rst_i,
    input  logic                looks_up_i,  // these three are steady
    input  logic                is_centred_i,
    input  logic [       159:0] settings_i,
    input  logic                early_valid_i,
    input  logic [LANES*16-1:0] codes_i,
    output logic [LANES*16-1:0] results_o,

    input  logic                    start_i,
    input  logic [            31:0] first_entry_i,
    input  logic                    word_valid_i,
    output logic                    word_ready_o,
    input  logic [8*WORD_BYTES-1:0] word_i,
    output logic                    settled_o
);
  localparam int INDEX_BITS = $clog2(ENTRIES);
  localparam int PAIR_BITS = INDEX_BITS - 1;
  localparam int RESULT_BITS = CODE_BITS > ENTRY_BITS ? CODE_BITS : ENTRY_BITS;
  localparam int POSITION_BITS =
      CENTRED_BITS > 0 && CENTRED_BITS + 4 > CODE_BITS ? CENTRED_BITS + 4 : CODE_BITS;
  localparam int LARGEST_SHIFT =
      CENTRED_BITS - 2 > FRACTION_BITS ? CENTRED_BITS - 2 : FRACTION_BITS;
  localparam int SHIFT_BITS = $clog2(LARGEST_SHIFT + 1);

  wire [PAIR_BITS-1:0] table_pair = settings_i[1+:PAIR_BITS];
  wire [INDEX_BITS-1:0] last_index = settings_i[32+:INDEX_BITS];
  wire [POSITION_BITS-1:0] origin = settings_i[64+:POSITION_BITS];
  wire [15:0] centre = settings_i[96+:16];
  wire [SHIFT_BITS-1:0] fraction_bits = settings_i[112+:SHIFT_BITS];
  wire [ENTRY_BITS-1:0] last_entry = settings_i[128+:ENTRY_BITS];

  logic position_is_next, is_idle_q, is_bypassed_q, is_plain_q;
  logic [2*PAIR_BITS-1:0] first_pairs;
  logic [1:0] writes;
  logic [63:0] written;
  wire unused = &{settings_i, first_entry_i, codes_i, written, is_plain_q, origin, centre};

  o2h_delay #(.WIDTH(1), .STAGES(LEAD - 1 + (CENTRED_BITS > 0 ? 6 : 0))) valids (
      .clk_i, .rst_i, .data_i(early_valid_i), .data_o(position_is_next));
  always_ff @(posedge clk_i) begin
    is_idle_q <= !(position_is_next && looks_up_i);
    is_bypassed_q <= !looks_up_i;
    is_plain_q <= !is_centred_i;
  end

  o2h_epilogue_table_writer #(.WORD_BYTES(WORD_BYTES), .PAIR_BITS(PAIR_BITS)) writer (
      .clk_i, .rst_i, .start_i, .start_pair_i(first_entry_i[1+:PAIR_BITS]), .valid_i(word_valid_i),
      .ready_o(word_ready_o), .word_i, .settled_o, .is_idle_i(is_idle_q), .table_pair_i(table_pair),
      .first_pairs_o(first_pairs), .writes_o(writes), .entries_o(written));

  genvar copy, port;
  generate
  for (copy = 0; 2 * copy < LANES; copy = copy + 1) begin : g_copy
    logic [2*PAIR_BITS-1:0] even_addresses, odd_addresses;
    logic [2*ENTRY_BITS-1:0] even_entries, odd_entries;

    o2h_two_port_ram #(.WIDTH(ENTRY_BITS), .ADDRESS_BITS(PAIR_BITS)) even (
        .clk_i, .addresses_i(even_addresses), .writes_i(writes),
        .write_data_i({written[32+:ENTRY_BITS], written[0+:ENTRY_BITS]}),
        .read_data_o(even_entries));
    o2h_two_port_ram #(.WIDTH(ENTRY_BITS), .ADDRESS_BITS(PAIR_BITS)) odd (
        .clk_i, .addresses_i(odd_addresses), .writes_i(writes),
        .write_data_i({written[48+:ENTRY_BITS], written[16+:ENTRY_BITS]}),
        .read_data_o(odd_entries));

    for (port = 0; port < 2; port = port + 1) begin : g_port
      localparam int LANE = 2 * copy + port;
      wire [PAIR_BITS-1:0] first_pair = first_pairs[port*PAIR_BITS+:PAIR_BITS];

      if (LANE < LANES) begin : g_lane
        wire [CODE_BITS-1:0] code = codes_i[LANE*16+:CODE_BITS];
        logic [POSITION_BITS-1:0] position;
        logic [RESULT_BITS-1:0] result;

        if (CENTRED_BITS > 0) begin : g_centred
          o2h_epilogue_position #(
              .CODE_BITS(CODE_BITS), .CENTRED_BITS(CENTRED_BITS), .POSITION_BITS(POSITION_BITS)
          ) place (
              .clk_i, .is_plain_i(is_plain_q), .centre_i(centre[CENTRED_BITS-1:0]),
              .origin_i(origin), .code_i(code), .position_o(position));
        end else begin : g_even
          assign position = code;
        end

        o2h_epilogue_table_lane #(
            .POSITION_BITS(POSITION_BITS), .SHIFT_BITS(SHIFT_BITS), .INDEX_BITS(INDEX_BITS),
            .FRACTION_BITS(FRACTION_BITS), .CODE_BITS(CODE_BITS), .ENTRY_BITS(ENTRY_BITS),
            .RESULT_BITS(RESULT_BITS), .STAGES(STAGES), .WIDE_PORT(WIDE_PORT),
            .NARROW_PORT(NARROW_PORT)
        ) lane (
            .clk_i, .is_bypassed_i(is_bypassed_q), .fraction_bits_i(fraction_bits),
            .last_index_i(last_index), .last_entry_i(last_entry), .position_i(position),
            .is_idle_i(is_idle_q), .first_pair_i(first_pair),
            .even_address_o(even_addresses[port*PAIR_BITS+:PAIR_BITS]),
            .odd_address_o(odd_addresses[port*PAIR_BITS+:PAIR_BITS]),
            .even_entry_i(even_entries[port*ENTRY_BITS+:ENTRY_BITS]),
            .odd_entry_i(odd_entries[port*ENTRY_BITS+:ENTRY_BITS]), .result_o(result));
        assign results_o[LANE*16+:16] = 16'(result);
      end else begin : g_only_writes
        logic [PAIR_BITS-1:0] address_q;
        wire unused_entries = &{even_entries, odd_entries};
        always_ff @(posedge clk_i) address_q <= first_pair;
        assign even_addresses[PAIR_BITS+:PAIR_BITS] = address_q;
        assign odd_addresses[PAIR_BITS+:PAIR_BITS]  = address_q;
      end
    end
  end
  endgenerate
endmodule
