// Products of two matrices that both come as streams, the first one lowest in `in_data_i`:
//   stores -> array -> drain -> rescale -> queue
// The first is ROWS x INNER, and the second INNER x COLUMNS, or COLUMNS x INNER if TRANSPOSED.
//
// In each cycle, TERMS codes of a row of the first meet TERMS x FOLD_COLUMNS codes of the second. A
// fold of columns starts once that row and all of the second matrix are stored, and the queue has
// room for its results. Nothing behind that point ever stops.
//
// To the array, the row is a pixel and the second matrix is the weights.
module o2h_matrix_product #(
    parameter int ROWS = 2,
    parameter int INNER = 3,
    parameter int COLUMNS = 3,
    parameter int TRANSPOSED = 0,
    parameter int TERMS = 2,
    parameter int FOLD_COLUMNS = 2,
    // See o2h_matrix_store. To the first store, each row is a matrix.
    parameter int FIRST_BITS = 8,
    parameter int FIRST_ZERO = 128,
    parameter int FIRST_DEPTH = 4,
    parameter logic [8*16-1:0] FIRST_STYLE = "logic",
    parameter int SECOND_BITS = 8,
    parameter int SECOND_ZERO = 128,
    parameter int SECOND_MEMORY_TERMS = 1,
    parameter int SECOND_DEPTH = 8,
    parameter logic [8*16-1:0] SECOND_STYLE = "logic",
    // See o2h_array.
    parameter int PACK_COLUMNS = 1,  // that share a multiplier
    parameter int PRODUCT_BITS = 16,
    parameter int RANK_TERMS = 2,
    `include "o2h_dot_declare.svh"
    parameter int SUM_BITS = 24,
    // See o2h_drain.
    parameter int OUT_BITS = 8,
    parameter int OUT_LANES = 1,
    parameter int DRAIN_FOLDS = 2,
    parameter int DRAIN_ROWS = 4,
    parameter int DRAIN_LAST_BEATS = 1,
    `include "o2h_rescale_declare.svh"
    `include "o2h_queue_declare.svh"
    parameter logic [8*16-1:0] RESCALE_STYLE = "logic",
    parameter RESCALE_FILE = "",
    // Derived from the above; do not set.
    parameter int FIRST_WIDTH = TERMS * FIRST_BITS,
    parameter int SECOND_LANES = TRANSPOSED != 0 ? TERMS : FOLD_COLUMNS
) (
    input  logic                                            clk_i,
    input  logic                                            rst_i,
    input  logic [                                     1:0] in_valid_i,
    output logic [                                     1:0] in_ready_o,
    input  logic [FIRST_WIDTH+SECOND_LANES*SECOND_BITS-1:0] in_data_i,
    output logic                                            out_valid_o,
    input  logic                                            out_ready_i,
    output logic [                  OUT_LANES*OUT_BITS-1:0] out_data_o
);
  localparam int CHUNKS = (INNER + TERMS - 1) / TERMS;  // the cycles of a fold
  localparam int FOLDS = DRAIN_FOLDS;
  localparam int OFFSET_BITS = CHUNKS * FOLDS > 1 ? $clog2(CHUNKS * FOLDS) : 1;
  localparam int READ_STAGES = 3;  // of o2h_matrix_store
  localparam int BEATS = FOLD_COLUMNS / OUT_LANES;

  // ---- The loops: for each row, each fold, each chunk of terms.

  logic [(CHUNKS > 1 ? $clog2(CHUNKS) : 1)-1:0] chunk;
  logic [(FOLDS > 1 ? $clog2(FOLDS) : 1)-1:0] fold;
  logic [(ROWS > 1 ? $clog2(ROWS) : 1)-1:0] unused_row;
  logic [OFFSET_BITS-1:0] offset_q;  // in the second matrix
  logic credit, has_row, has_second, is_in_fold_q, last_chunk, last_fold, last_row;
  wire starts_fold = !is_in_fold_q && credit && has_row && has_second;
  wire reads = is_in_fold_q || starts_fold;
  wire ends_fold = CHUNKS == 1 ? reads : last_chunk;  // a fold that has begun never waits
  wire ends_row = ends_fold && last_fold;

  o2h_counter #(.COUNT(CHUNKS)) u_chunk (
      .clk_i, .rst_i, .step_i(reads), .value_o(chunk), .last_o(last_chunk));
  o2h_counter #(.COUNT(FOLDS)) u_fold (
      .clk_i, .rst_i, .step_i(ends_fold), .value_o(fold), .last_o(last_fold));
  o2h_counter #(.COUNT(ROWS)) u_row (
      .clk_i, .rst_i, .step_i(ends_row), .value_o(unused_row), .last_o(last_row));

  always_ff @(posedge clk_i) begin
    is_in_fold_q <= !rst_i && reads && !last_chunk;
    if (rst_i || ends_row) offset_q <= '0;
    else if (reads && TRANSPOSED != 0) offset_q <= offset_q + 1'b1;
    else if (ends_fold) offset_q <= OFFSET_BITS'(fold) + 1'b1;
    else if (reads) offset_q <= offset_q + OFFSET_BITS'(FOLDS);
  end

  // ---- The operands and the array. Idle terms add nothing, since the row has zeros there.

  localparam int WEIGHT_BITS = SECOND_BITS + PACK_COLUMNS - 1;
  logic [FIRST_WIDTH-1:0] row_values;
  logic [TERMS*FOLD_COLUMNS*WEIGHT_BITS-1:0] weights;
  o2h_matrix_store #(
      .BITS(FIRST_BITS), .ZERO(FIRST_ZERO), .PACK(1), .TERMS(TERMS), .COLUMNS(1),
      .LINES_ARE_COLUMNS(1), .LINE_CODES(INNER), .LINES(1), .RANK_TERMS(TERMS),
      .MEMORY_TERMS(TERMS), .DEPTH(FIRST_DEPTH), .STYLE(FIRST_STYLE)
  ) u_first (
      .clk_i, .rst_i, .in_valid_i(in_valid_i[0]), .in_ready_o(in_ready_o[0]),
      .in_data_i(in_data_i[FIRST_WIDTH-1:0]), .has_matrix_o(has_row), .offset_i(chunk),
      .free_i(ends_row), .values_o(row_values));
  o2h_matrix_store #(
      .BITS(SECOND_BITS), .ZERO(SECOND_ZERO), .PACK(PACK_COLUMNS), .TERMS(TERMS),
      .COLUMNS(FOLD_COLUMNS), .LINES_ARE_COLUMNS(TRANSPOSED),
      .LINE_CODES(TRANSPOSED != 0 ? INNER : COLUMNS), .LINES(TRANSPOSED != 0 ? COLUMNS : INNER),
      .RANK_TERMS(RANK_TERMS), .MEMORY_TERMS(SECOND_MEMORY_TERMS), .DEPTH(SECOND_DEPTH),
      .STYLE(SECOND_STYLE)
  ) u_second (
      .clk_i, .rst_i, .in_valid_i(in_valid_i[1]), .in_ready_o(in_ready_o[1]),
      .in_data_i(in_data_i[FIRST_WIDTH+:SECOND_LANES*SECOND_BITS]), .has_matrix_o(has_second),
      .offset_i(offset_q), .free_i(ends_row && last_row), .values_o(weights));

  logic [FOLD_COLUMNS*SUM_BITS-1:0] results;
  logic busy, last, done;
  o2h_delay #(.WIDTH(2), .STAGES(READ_STAGES)) u_marks (
      .clk_i, .rst_i, .data_i({reads, last_chunk}), .data_o({busy, last}));
  o2h_array #(
      .OUTPUTS(FOLD_COLUMNS), .TERMS(TERMS), .RANK_TERMS(RANK_TERMS), .ACTIVATION_BITS(FIRST_BITS),
      .ACTIVATION_PACK_BITS(FIRST_BITS), .WEIGHT_BITS(WEIGHT_BITS), .PACK_OUTPUTS(PACK_COLUMNS),
      .PRODUCT_BITS(PRODUCT_BITS),
      `include "o2h_dot_forward.svh"
      .SUM_BITS(SUM_BITS)
  ) u_array (
      .clk_i, .rst_i, .valid_i(busy), .last_i(last), .activations_i(row_values),
      .weights_i(weights), .done_o(done), .sums_o(results));

  // ---- From sums to codes.

  logic [OUT_LANES*SUM_BITS-1:0] sums;
  logic [(DRAIN_ROWS > 1 ? $clog2(DRAIN_ROWS) : 1)-1:0] constants_row;
  logic [3:0] unused_marks;
  logic has_sums, sums_end_fold;
  o2h_drain #(
      .WIDTH(OUT_LANES * SUM_BITS), .BEATS(BEATS), .ROWS(DRAIN_ROWS), .FOLDS(FOLDS),
      .LAST_BEATS(DRAIN_LAST_BEATS)
  ) u_drain (
      .clk_i, .rst_i, .start_i(done), .beats_i(results), .valid_o(has_sums), .beat_o(sums),
      .row_o(constants_row), .ends_fold_o(sums_end_fold), .ends_tile_o(unused_marks[0]),
      .odd_pixel_o(unused_marks[1]), .place_o(unused_marks[2]), .in_order_o(unused_marks[3]));

  logic [OUT_LANES*OUT_BITS-1:0] codes;
  logic has_codes, codes_end_fold;
  o2h_rescale #(
      .LANES(OUT_LANES), .SUM_BITS(SUM_BITS), .OUT_BITS(OUT_BITS), .ROWS(DRAIN_ROWS),
      `include "o2h_rescale_forward.svh"
      .RESCALE_STYLE(RESCALE_STYLE), .RESCALE_FILE(RESCALE_FILE)
  ) u_rescale (
      .clk_i, .rst_i, .valid_i(has_sums), .tag_i(sums_end_fold), .index_i(constants_row),
      .sums_i(sums), .valid_o(has_codes), .tag_o(codes_end_fold), .codes_o(codes));
  o2h_result_queue #(
      .WIDTH(OUT_LANES * OUT_BITS), .CREDITS(QUEUE_CREDITS), .BEATS(BEATS), .STYLE(QUEUE_STYLE)
  ) u_queue (
      .clk_i, .rst_i, .credit_o(credit), .spend_i(starts_fold), .valid_i(has_codes),
      .last_i(codes_end_fold), .data_i(codes), .out_valid_o, .out_ready_i, .out_data_o);
endmodule
