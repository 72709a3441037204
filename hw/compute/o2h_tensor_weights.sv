// Makes weights of a tensor's codes, for a product of two activations. It says where each word of a
// load goes in the weight memory; LoadTarget in export/shared/program/instructions.h has the layouts.
// The settings come with `start_i`, at least three cycles before the first word. The outputs follow
// a word by one cycle.
//
// A word is also written to the later terms or columns of its block, so that a block which the
// tensor does not fill holds nothing old. o2h_weight_memory gives those later terms zeros.
module o2h_tensor_weights #(
    parameter int TERMS = 4,
    parameter int OUTPUTS = 8,  // TERMS, or twice as many
    parameter int ROW_BITS = 9
) (
    input  logic                clk_i,
    input  logic                start_i,
    input  logic                pixels_are_outputs_i,
    input  logic                has_two_planes_i,
    input  logic [ROW_BITS-1:0] first_row_i,
    input  logic [ROW_BITS-1:0] fold_rows_i,
    input  logic [        14:0] pixel_words_i,
    input  logic                valid_i,
    input  logic [ 8*TERMS-1:0] word_i,
    output logic                valid_o,
    output logic [ROW_BITS-1:0] row_o,
    output logic [   TERMS-1:0] terms_o,      // that are written
    output logic [ OUTPUTS-1:0] columns_o,    // likewise
    output logic                is_column_o,  // byte k is for term k; else all are for one term
    output logic [ 8*TERMS-1:0] word_o
);
  localparam logic [OUTPUTS-1:0] FIRST_HALF = OUTPUTS'({TERMS{1'b1}});

  logic has_two_planes, restarts;
  logic [14:0] pixel_words;
  logic [ROW_BITS-1:0] chunk_step, block_step;
  wire [ROW_BITS-1:0] planes = ROW_BITS'(1) << has_two_planes_i;
  always_ff @(posedge clk_i) begin
    restarts <= start_i;
    if (start_i) begin
      {is_column_o, has_two_planes} <= {pixels_are_outputs_i, has_two_planes_i};
      pixel_words <= pixel_words_i;
      chunk_step <= pixels_are_outputs_i ? planes : fold_rows_i;
      block_step <= pixels_are_outputs_i ? fold_rows_i : planes;
    end
  end

  // A block is the pixels that share rows: TERMS or OUTPUTS of them.
  logic [OUTPUTS-1:0] pixels_left;  // a bit for this pixel of the block, and for each later one
  logic [ROW_BITS-1:0] block_row, next_block_row, chunk_row;
  logic is_high_plane, is_second_half, ends_pixel, ends_block;
  wire ends_chunk = is_high_plane == has_two_planes;
  wire leaves_row = OUTPUTS == TERMS || is_column_o || is_second_half;
  o2h_loop u_words (
      .clk_i, .restart_i(restarts), .count_i(pixel_words), .step_i(valid_i), .last_o(ends_pixel));

  always_ff @(posedge clk_i) begin
    next_block_row <= block_row + block_step;
    if (start_i) begin
      {block_row, chunk_row} <= {2{first_row_i}};
      pixels_left <= {OUTPUTS{1'b1}};
      {is_high_plane, is_second_half, ends_block} <= '0;
    end else if (valid_i) begin
      is_high_plane <= !ends_chunk;
      if (ends_pixel) begin
        if (ends_block) block_row <= next_block_row;
        chunk_row <= ends_block ? next_block_row : block_row;
        pixels_left <= ends_block ? {OUTPUTS{1'b1}} : pixels_left << 1;
        ends_block <= !ends_block && !(is_column_o ? pixels_left[OUTPUTS-3] : pixels_left[TERMS-3]);
        is_second_half <= 1'b0;
      end else if (ends_chunk) begin
        if (leaves_row) chunk_row <= chunk_row + chunk_step;
        is_second_half <= !leaves_row;
      end
    end
  end

  always_ff @(posedge clk_i) begin
    valid_o <= valid_i;
    row_o <= chunk_row + ROW_BITS'(is_high_plane);
    terms_o <= is_column_o ? {TERMS{1'b1}} : pixels_left[TERMS-1:0];
    columns_o <= is_column_o ? pixels_left : is_second_half ? ~FIRST_HALF : FIRST_HALF;
    word_o <= word_i ^ {TERMS{8'h80}};  // a byte less 128
  end
endmodule
