// Offers the bursts of a Pattern, as one job of o2h_burst_splitter with a span for each piece.
// `start_i` may come while busy_o is low. The pattern must be steady from then until busy_o falls,
// which is before the bursts of the last piece have been taken.
//
// A piece waits for `may_step_i`, and step_o says that its bursts begin. While it waits, `jump_i`
// moves it to `jump_offset_i`.
module o2h_pattern_bursts #(
    parameter int BEAT_BYTES = 8,
    parameter int MOST_CREDITS = 32,
    parameter int FIRST_CREDITS = 32
) (
    input  logic            clk_i,
    input  logic            rst_i,
    input  logic            is_odd_frame_i,
    input  logic [7*32-1:0] pattern_i,
    input  logic            start_i,
    output logic            busy_o,
    input  logic            may_step_i,
    output logic            step_o,
    input  logic            jump_i,
    input  logic [    31:0] jump_offset_i,
    input  logic [     1:0] new_credits_i,
    output logic            burst_valid_o,
    input  logic            burst_taken_i,
    output logic [    37:0] burst_o
);
  logic [31:0] even_offset, odd_offset, rows, row_stride, pieces, piece_stride, piece_bytes;
  assign {piece_bytes, piece_stride, pieces, row_stride, rows, odd_offset, even_offset} = pattern_i;
  wire unused = ^{piece_bytes, pieces, rows};

  logic is_last_piece, is_last_row, span_ready;
  wire offers = busy_o && may_step_i;
  wire step = offers && span_ready;
  wire is_last = is_last_piece && is_last_row;
  assign step_o = step;

  o2h_loop piece_loop (
      .clk_i, .restart_i(!busy_o), .count_i(pieces[14:0]), .step_i(step),
      .last_o(is_last_piece));
  o2h_loop row_loop (
      .clk_i, .restart_i(!busy_o), .count_i(rows[14:0]), .step_i(step && is_last_piece),
      .last_o(is_last_row));

  // The offsets of the piece and of its row follow a cycle after a step, while the splitter is busy.
  logic [31:0] piece_q, row_q, next_q;
  logic stepped_q, ended_row_q;
  wire [31:0] first_offset = is_odd_frame_i ? odd_offset : even_offset;
  wire [31:0] new_offset = busy_o ? next_q : first_offset;

  always_ff @(posedge clk_i) begin
    busy_o <= !rst_i && (start_i || (busy_o && !(step && is_last)));
    stepped_q <= step;
    ended_row_q <= step && is_last_piece;
    next_q <= (is_last_piece ? row_q : piece_q) + (is_last_piece ? row_stride : piece_stride);
    if (jump_i) piece_q <= jump_offset_i;
    else if (!busy_o || stepped_q) piece_q <= new_offset;
    if (!busy_o || ended_row_q) row_q <= new_offset;
  end

  o2h_burst_splitter #(
      .BEAT_BYTES(BEAT_BYTES),
      .MOST_CREDITS(MOST_CREDITS),
      .FIRST_CREDITS(FIRST_CREDITS)
  ) splitter (
      .span_valid_i(offers), .span_ready_o(span_ready), .span_offset_i(piece_q),
      .span_bytes_i(piece_bytes[24:0]), .span_ends_job_i(is_last), .*);
endmodule
