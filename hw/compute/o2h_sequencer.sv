// The loops of a ComputeInstruction, for one tile after the other. The beats of one fold are a run.
// They come in consecutive cycles, and the next run follows at once, unless it lacks its tile or
// this run's sums will take longer to drain than its beats take.
//
// All outputs describe the beat of this cycle, and the marks (`ends_*`) imply `beat_o`. The fields
// must be steady from a cycle before `start_i` on.
module o2h_sequencer #(
    parameter int FOLD_CHUNKS = 2
) (
    input  logic        clk_i,
    input  logic        rst_i,
    input  logic        start_i,
    input  logic        has_two_planes_i,
    input  logic [ 1:0] digits_i,
    input  logic [14:0] input_chunks_i,
    input  logic [14:0] tap_columns_i,
    input  logic [14:0] tap_rows_i,
    input  logic [14:0] output_chunks_i,
    input  logic        is_dense_i,
    input  logic [ 4:0] chunk_cycles_i,  // in which a chunk of sums drains; at least 2
    input  logic        tile_offered_i,
    output logic        take_tile_o,     // a cycle before the tile's first beat
    output logic        busy_o,          // a tile has begun, and has beats left
    output logic        beat_o,
    output logic        plane_o,
    output logic [ 1:0] digit_o,
    output logic        is_first_fold_o,
    output logic        has_two_chunks_o,  // the fold has
    output logic        is_last_tap_column_o,
    output logic        ends_weight_o,
    output logic        ends_chunk_o,
    output logic        ends_tap_o,
    output logic        ends_run_o,
    output logic        ends_tile_o
);
  wire pairs_chunks = FOLD_CHUNKS == 2 && is_dense_i;
  logic [14:0] folds;
  always_ff @(posedge clk_i)
    folds <= pairs_chunks ? (output_chunks_i >> 1) + 15'(output_chunks_i[0]) : output_chunks_i;

  logic is_last_plane, is_last_digit, is_last_chunk, is_last_tap_row, is_last_fold;
  assign ends_weight_o = beat_o && is_last_plane;
  assign ends_chunk_o = ends_weight_o && is_last_digit;
  assign ends_tap_o = ends_chunk_o && is_last_chunk;
  wire ends_tap_row = ends_tap_o && is_last_tap_column_o;
  assign ends_run_o = ends_tap_row && is_last_tap_row;
  assign ends_tile_o = ends_run_o && is_last_fold;
  assign has_two_chunks_o = pairs_chunks && !(is_last_fold && output_chunks_i[0]);

  o2h_loop #(.BITS(2)) u_planes (
      .clk_i, .restart_i(start_i), .count_i({has_two_planes_i, !has_two_planes_i}),
      .step_i(beat_o), .last_o(is_last_plane));
  o2h_loop #(.BITS(2)) u_digits (
      .clk_i, .restart_i(start_i), .count_i(digits_i), .step_i(ends_weight_o),
      .last_o(is_last_digit));
  o2h_loop u_chunks (
      .clk_i, .restart_i(start_i), .count_i(input_chunks_i), .step_i(ends_chunk_o),
      .last_o(is_last_chunk));
  o2h_loop u_tap_columns (
      .clk_i, .restart_i(start_i), .count_i(tap_columns_i), .step_i(ends_tap_o),
      .last_o(is_last_tap_column_o));
  o2h_loop u_tap_rows (
      .clk_i, .restart_i(start_i), .count_i(tap_rows_i), .step_i(ends_tap_row),
      .last_o(is_last_tap_row));
  o2h_loop u_folds (
      .clk_i, .restart_i(start_i), .count_i(folds), .step_i(ends_run_o), .last_o(is_last_fold));

  assign plane_o = has_two_planes_i && is_last_plane;
  always_ff @(posedge clk_i)
    if (start_i || ends_chunk_o) digit_o <= '0;
    else if (ends_weight_o) digit_o <= digit_o + 1'b1;

  // `has_rested` holds from the last cycle of the drain's time, counted from the run's first beat.
  logic is_first_beat, has_rested;
  logic [5:0] rest_cycles;
  wire [5:0] drain_cycles = has_two_chunks_o ? {chunk_cycles_i, 1'b0} : {1'b0, chunk_cycles_i};
  wire [5:0] cycles_left = is_first_beat ? drain_cycles : rest_cycles;
  always_ff @(posedge clk_i) rest_cycles <= cycles_left - 1'b1;

  wire may_begin = has_rested && (!beat_o || ends_run_o);
  wire needs_tile = beat_o ? is_last_fold : is_first_fold_o;
  wire begins = may_begin && (!needs_tile || tile_offered_i);
  assign take_tile_o = may_begin && needs_tile && tile_offered_i;
  assign busy_o = beat_o || !is_first_fold_o;

  always_ff @(posedge clk_i)
    if (rst_i) begin
      {beat_o, is_first_beat} <= '0;
      {has_rested, is_first_fold_o} <= 2'b11;
    end else begin
      beat_o <= begins || (beat_o && !ends_run_o);
      is_first_beat <= begins;
      has_rested <= !begins && (has_rested || cycles_left == 6'd2);
      if (ends_run_o) is_first_fold_o <= is_last_fold;
    end
endmodule
