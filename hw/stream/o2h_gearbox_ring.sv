// Turns beats of IN items into beats of OUT; a run of IN_RUN or OUT_RUN items ends a beat on its
// side. Items are dealt round a ring of banks, so that any beat touches each bank at most once.
// A beat is offered three cycles after its last item came. All outputs are registers.
module o2h_gearbox_ring #(
    parameter int WIDTH = 8,
    parameter int IN = 3,
    parameter int IN_RUN = 7,
    parameter int OUT = 2,
    parameter int OUT_RUN = 21,
    parameter logic [8*16-1:0] STYLE = "logic"
) (
    input  logic                 clk_i,
    input  logic                 rst_i,
    input  logic                 in_valid_i,
    output logic                 in_ready_o,
    input  logic [ IN*WIDTH-1:0] in_data_i,
    output logic                 out_valid_o,
    input  logic                 out_ready_i,
    output logic [OUT*WIDTH-1:0] out_data_o
);
  localparam int BANKS = IN > OUT ? IN : OUT;
  localparam int IN_REST = (IN_RUN - 1) % IN + 1;
  localparam int OUT_REST = (OUT_RUN - 1) % OUT + 1;
  // The slower side never waits if there is room for a wide beat, for three cycles at its own
  // rate, and for what the short beats of both sides fall behind their average.
  localparam int NEEDED = BANKS + 3 * (IN + OUT - BANKS) + IN - IN_REST + OUT - OUT_REST;
  localparam int ROWS = (NEEDED + BANKS - 1) / BANKS;
  localparam int BANK_BITS = $clog2(BANKS);
  localparam int ROW_BITS = $clog2(ROWS);
  localparam int COUNT_BITS = $clog2(ROWS * BANKS) + 1;

  logic in_ends_run, out_ends_run, next_out_ends_run, unused_next_in_ends_run;
  logic was_read_q, fetched_is_valid_q, fetched_is_short_q;
  logic [BANK_BITS-1:0] in_first, out_first, fetched_first_q;
  logic [BANKS-1:0] in_banks, out_banks;
  logic [BANKS*ROW_BITS-1:0] in_rows, out_rows;
  logic [BANKS*WIDTH-1:0] dealt, fetched, aligned;

  // Two counts whose signs are the flags: by how many items a whole beat would overfill the ring,
  // less one, and how many items there are beyond those of the next beat out.
  logic [COUNT_BITS-1:0] excess_q, surplus_q;
  assign in_ready_o = excess_q[COUNT_BITS-1];
  wire has_beat = !surplus_q[COUNT_BITS-1];

  wire advance = out_ready_i || !out_valid_o;
  wire may_read = advance || !fetched_is_valid_q;
  wire write = in_valid_i && in_ready_o;
  wire read = has_beat && may_read;

  // The items that a cycle adds, as a table of constants, which takes no adders.
  function automatic logic [COUNT_BITS-1:0] gain(input logic comes, comes_short, goes, goes_short);
    gain = '0;
    for (int i = 0; i < 16; i++)
      if ({comes, comes_short, goes, goes_short} == 4'(i))
        gain = COUNT_BITS'((i[3] ? (i[2] ? IN_REST : IN) : 0) -
                           (i[1] ? (i[0] ? OUT_REST : OUT) : 0));
  endfunction

  // `read` comes late in the cycle, so it only picks one of two sums, and frees room a cycle later.
  wire [COUNT_BITS-1:0] if_kept = surplus_q + gain(write, in_ends_run, 1'b0, 1'b0);
  wire [COUNT_BITS-1:0] if_read = surplus_q + gain(write, in_ends_run, 1'b1, next_out_ends_run);
  wire was_short_read = was_read_q && fetched_is_short_q;
  always_ff @(posedge clk_i)
    if (rst_i) begin
      excess_q <= COUNT_BITS'(IN - ROWS * BANKS - 1);
      surplus_q <= COUNT_BITS'(-OUT);
      was_read_q <= 1'b0;
      fetched_is_valid_q <= 1'b0;
      out_valid_o <= 1'b0;
    end else begin
      excess_q <= excess_q + gain(write, in_ends_run, was_read_q, was_short_read);
      surplus_q <= if_read & {COUNT_BITS{read}} | if_kept & {COUNT_BITS{!read}};
      was_read_q <= read;
      fetched_is_valid_q <= has_beat || !may_read;
      out_valid_o <= fetched_is_valid_q || !advance;
    end

  always_ff @(posedge clk_i)
    if (read) begin
      fetched_first_q <= out_first;
      fetched_is_short_q <= out_ends_run;
    end

  o2h_ring_cursor #(.BANKS(BANKS), .ROWS(ROWS), .LANES(IN), .RUN(IN_RUN)) writer (
      .step_i(write), .ends_run_o(in_ends_run), .next_ends_run_o(unused_next_in_ends_run),
      .first_bank_o(in_first), .banks_o(in_banks), .rows_o(in_rows), .*);
  o2h_ring_cursor #(.BANKS(BANKS), .ROWS(ROWS), .LANES(OUT), .RUN(OUT_RUN)) reader (
      .step_i(read), .ends_run_o(out_ends_run), .next_ends_run_o(next_out_ends_run),
      .first_bank_o(out_first), .banks_o(out_banks), .rows_o(out_rows), .*);

  genvar b;
  generate
  // A side whose beats are whole rows needs no rotator.
  if (IN_RUN == BANKS && IN == BANKS) begin : g_whole_rows_in
    wire unused = &in_first;
    assign dealt = in_data_i;
  end else begin : g_deal
    o2h_rotate #(.WIDTH(WIDTH), .COUNT(BANKS), .UP(1)) deal (
        .items_i((BANKS * WIDTH)'(in_data_i)), .amount_i(in_first), .items_o(dealt));
  end
  if (OUT_RUN == BANKS && OUT == BANKS) begin : g_whole_rows_out
    wire unused = &fetched_first_q;
    assign aligned = fetched;
  end else begin : g_align
    o2h_rotate #(.WIDTH(WIDTH), .COUNT(BANKS), .UP(0)) align (
        .items_i(fetched), .amount_i(fetched_first_q), .items_o(aligned));
  end

  for (b = 0; b < BANKS; b = b + 1) begin : g_bank
    o2h_ram #(
        .WIDTH(WIDTH),
        .DEPTH(ROWS),
        .STYLE(STYLE)
    ) bank (
        .clk_i,
        .write_i(write && in_banks[b]),
        .write_address_i(in_rows[b*ROW_BITS+:ROW_BITS]),
        .write_data_i(dealt[b*WIDTH+:WIDTH]),
        .read_i(read && out_banks[b]),
        .read_address_i(out_rows[b*ROW_BITS+:ROW_BITS]),
        .read_data_o(fetched[b*WIDTH+:WIDTH])
    );
  end
  endgenerate

  // The idle lanes of a short beat could come from banks that were never read. They keep the items
  // of the beat before, which is a whole one.
  wire unused = &aligned;
  genvar l;
  generate
  for (l = 0; l < OUT; l = l + 1) begin : g_lane
    always_ff @(posedge clk_i)
      if (advance && fetched_is_valid_q && !(l >= OUT_REST && fetched_is_short_q))
        out_data_o[l*WIDTH+:WIDTH] <= aligned[l*WIDTH+:WIDTH];
  end
  endgenerate
endmodule
