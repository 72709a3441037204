// One side of o2h_gearbox_ring: where its next beat lies among the banks. A beat has LANES items,
// or what is left of a run of RUN.
module o2h_ring_cursor #(
    parameter int BANKS = 3,
    parameter int ROWS = 4,
    parameter int LANES = 2,
    parameter int RUN = 7,
    // Derived from the above; do not set.
    parameter int BANK_BITS = $clog2(BANKS),
    parameter int ROW_BITS = $clog2(ROWS)
) (
    input  logic                      clk_i,
    input  logic                      rst_i,
    input  logic                      step_i,
    output logic                      ends_run_o,
    output logic                      next_ends_run_o,  // the same for the beat after
    output logic [     BANK_BITS-1:0] first_bank_o,
    output logic [         BANKS-1:0] banks_o,          // those that the beat touches
    output logic [BANKS*ROW_BITS-1:0] rows_o            // the next row of each bank
);
  localparam int BEATS = (RUN + LANES - 1) / LANES;
  localparam int REST = RUN - (BEATS - 1) * LANES;
  localparam int BEAT_BITS = BEATS > 1 ? $clog2(BEATS) : 1;
  localparam int THIRD_LAST_BEAT = (3 * BEATS - 3) % BEATS;

  logic [BEAT_BITS-1:0] beat;
  o2h_counter #(.COUNT(BEATS)) beats (
      .value_o(beat), .last_o(ends_run_o), .*);
  always_ff @(posedge clk_i)
    if (rst_i) next_ends_run_o <= BEATS <= 2;
    else if (step_i) next_ends_run_o <= beat == BEAT_BITS'(THIRD_LAST_BEAT);

  genvar b;
  generate
  if (RUN == BANKS && LANES == BANKS) begin : g_whole_rows
    assign first_bank_o = '0;
    assign banks_o = '1;
  end else begin : g_moving
    // A table of constants is shallower than an adder and a comparator.
    logic [BANK_BITS-1:0] next_first_bank;
    always @* begin
      next_first_bank = '0;
      for (int i = 0; i < BANKS; i++)
        if (first_bank_o == BANK_BITS'(i))
          next_first_bank = BANK_BITS'(ends_run_o ? (i + REST) % BANKS : (i + LANES) % BANKS);
    end
    wire [BANKS-1:0] lanes = ends_run_o ? BANKS'({REST{1'b1}}) : BANKS'({LANES{1'b1}});
    assign banks_o = BANKS'(({lanes, lanes} << first_bank_o) >> BANKS);

    always_ff @(posedge clk_i)
      if (rst_i) first_bank_o <= '0;
      else if (step_i) first_bank_o <= next_first_bank;
  end

  for (b = 0; b < BANKS; b = b + 1) begin : g_bank
    logic [ROW_BITS-1:0] row_q;
    always_ff @(posedge clk_i)
      if (rst_i) row_q <= '0;
      else if (step_i && banks_o[b]) row_q <= row_q == ROW_BITS'(ROWS - 1) ? '0 : row_q + 1'b1;
    assign rows_o[b*ROW_BITS+:ROW_BITS] = row_q;
  end
  endgenerate
endmodule
