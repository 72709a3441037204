// Sorts an instruction's pixels into tiles: at most one pixel for each lane, and no two that read
// the same bank.
//
// A walk passes one pixel a cycle to the queue of its output's bank, and rests while any queue is
// full. A tile is offered when every queue has a pixel or the walk cannot go on, so tiles never
// depend on timing. It has each queue's first pixel, unless a lower lane's reads the same bank.
//
// The outputs for the lanes change three cycles after `take_i`, and the next tile can be taken four
// cycles after it. compute_time.c follows this module cycle by cycle.
module o2h_tile_former #(
    parameter int PIXELS = 3,
    parameter int ADDRESS_BITS = 10,
    // Derived from the above; do not set.
    parameter int BANK_BITS = PIXELS > 1 ? $clog2(PIXELS) : 1
) (
    input  logic                           clk_i,
    input  logic                           rst_i,
    input  logic                           start_i,
    input  logic                           finish_i,  // clears exhausted_o
    input  logic [               6*32-1:0] rows_i,  // an InstructionAxis
    input  logic [               6*32-1:0] columns_i,
    input  logic [               9*32-1:0] input_walk_i,
    input  logic [               9*32-1:0] output_walk_i,
    input  logic [               9*32-1:0] operand_walk_i,
    output logic                           offered_o,
    input  logic                           take_i,
    output logic                           exhausted_o,  // all tiles have been taken
    output logic [             PIXELS-1:0] active_o,
    output logic [   PIXELS*BANK_BITS-1:0] input_banks_o,
    output logic [PIXELS*ADDRESS_BITS-1:0] input_offsets_o,
    output logic [PIXELS*ADDRESS_BITS-1:0] output_offsets_o,
    output logic [PIXELS*ADDRESS_BITS-1:0] operand_offsets_o,
    output logic [          PIXELS*16-1:0] input_rows_o,
    output logic [          PIXELS*16-1:0] input_columns_o
);
  wire unused = ^{rows_i, columns_i};

  // The walk

  logic walks, has_begun, has_ended, ends_row, is_last_row;
  o2h_loop u_columns (
      .clk_i, .restart_i(start_i), .count_i(columns_i[14:0]), .step_i(walks), .last_o(ends_row));
  o2h_loop u_rows (
      .clk_i, .restart_i(start_i), .count_i(rows_i[14:0]), .step_i(walks && ends_row),
      .last_o(is_last_row));

  logic [BANK_BITS-1:0] input_bank, lane;
  logic [ADDRESS_BITS-1:0] input_offset, output_offset, operand_offset;
  logic [15:0] row, column;
  logic lane_wraps;
  o2h_input_walk #(.BANKS(PIXELS), .ADDRESS_BITS(ADDRESS_BITS)) u_input (
      .clk_i, .walk_i(input_walk_i), .first_row_i(rows_i[32+:16]), .row_stride_i(rows_i[64+:16]),
      .first_column_i(columns_i[32+:16]), .column_stride_i(columns_i[64+:16]),
      .restart_i(start_i), .step_i(walks), .ends_row_i(ends_row), .bank_o(input_bank),
      .offset_o(input_offset), .row_o(row), .column_o(column));
  o2h_bank_walk #(.BANKS(PIXELS)) u_lane (
      .clk_i, .walk_i(output_walk_i), .restart_i(start_i), .step_i(walks), .ends_row_i(ends_row),
      .bank_o(lane), .wraps_o(lane_wraps));
  o2h_offset_walk #(.ADDRESS_BITS(ADDRESS_BITS)) u_output (
      .clk_i, .walk_i(output_walk_i), .restart_i(start_i), .step_i(walks), .ends_row_i(ends_row),
      .bank_wraps_i(lane_wraps), .offset_o(output_offset));
  o2h_offset_walk #(.ADDRESS_BITS(ADDRESS_BITS)) u_operand (
      .clk_i, .walk_i(operand_walk_i), .restart_i(start_i), .step_i(walks), .ends_row_i(ends_row),
      .bank_wraps_i(lane_wraps), .offset_o(operand_offset));

  logic [PIXELS-1:0] filled, nearly_full, full;
  wire ends = walks && ends_row && is_last_row;
  wire fills = walks && nearly_full[lane];
  always_ff @(posedge clk_i)
    if (rst_i || finish_i) begin
      {walks, has_begun, has_ended} <= '0;
    end else begin
      walks <= start_i || (has_begun && !has_ended && !ends && !fills && full == '0);
      if (start_i) has_begun <= 1'b1;
      if (ends) has_ended <= 1'b1;
    end

  // The tiles

  logic taken, leaves;  // one and two cycles after take_i
  wire has_tile = &filled || full != '0 || (has_ended && filled != '0);
  always_ff @(posedge clk_i)
    if (rst_i) begin
      {offered_o, taken, leaves, exhausted_o} <= '0;
    end else begin
      offered_o <= offered_o ? !take_i : has_tile && !taken && !leaves;
      taken <= take_i;
      leaves <= taken;
      exhausted_o <= has_ended && filled == '0;
    end

  genvar l, lower;
  generate
  for (l = 0; l < PIXELS; l = l + 1) begin : g_lane
    logic [BANK_BITS-1:0] bank;
    logic [l:0] clashes;  // with each lower lane
    logic pops;
    o2h_lane_queue #(.BANK_BITS(BANK_BITS), .REST_BITS(3 * ADDRESS_BITS + 32)) u_queue (
        .clk_i, .rst_i, .push_i(walks && lane == BANK_BITS'(l)), .bank_i(input_bank),
        .rest_i({input_offset, output_offset, operand_offset, row, column}), .look_i(leaves),
        .pop_i(pops), .filled_o(filled[l]), .nearly_full_o(nearly_full[l]), .full_o(full[l]),
        .bank_o(bank),
        .rest_o({
          input_offsets_o[l*ADDRESS_BITS+:ADDRESS_BITS],
          output_offsets_o[l*ADDRESS_BITS+:ADDRESS_BITS],
          operand_offsets_o[l*ADDRESS_BITS+:ADDRESS_BITS],
          input_rows_o[l*16+:16],
          input_columns_o[l*16+:16]
        }));

    assign clashes[l] = 1'b0;
    for (lower = 0; lower < l; lower = lower + 1) begin : g_lower
      logic clash;
      always_ff @(posedge clk_i) clash <= filled[lower] && g_lane[lower].bank == bank;
      assign clashes[lower] = clash;
    end

    always_ff @(posedge clk_i) begin
      pops <= !rst_i && taken && filled[l] && clashes == '0;
      if (leaves) begin
        active_o[l] <= pops;
        input_banks_o[l*BANK_BITS+:BANK_BITS] <= pops ? bank : '0;
      end
    end
  end
  endgenerate
endmodule
