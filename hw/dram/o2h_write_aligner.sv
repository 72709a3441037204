// Packs slices of up to a word into beats with strobes, for a queue of o2h_write_port. Within a
// piece each slice starts where the last one ended, and each piece has beats of its own.
//
// It takes a slice a cycle, and one more cycle where a piece's last slice spans two beats.
module o2h_write_aligner #(
    parameter int BEAT_BYTES = 8,
    parameter int WORD_BYTES = 4
) (
    input  logic                          clk_i,
    input  logic                          rst_i,
    input  logic                          slice_valid_i,
    output logic                          slice_ready_o,
    input  logic [$clog2(BEAT_BYTES)-1:0] slice_lane_i,   // of its first byte
    input  logic [  $clog2(WORD_BYTES):0] slice_bytes_i,
    input  logic [                   1:0] slice_beats_i,  // that it completes
    input  logic [      WORD_BYTES*8-1:0] slice_i,
    output logic                          push_o,
    output logic [      BEAT_BYTES*9-1:0] beat_o,         // {strobes, data}
    input  logic                          freed_i
);
  logic has_room, owes_beat_q;
  assign slice_ready_o = has_room && !owes_beat_q;
  wire take = slice_valid_i && slice_ready_o;
  wire completes = take ? slice_beats_i != 2'd0 : owes_beat_q && has_room;

  o2h_credits #(.COUNT(32)) room (
      .clk_i, .rst_i, .spend_i(completes), .refund_i(freed_i), .available_o(has_room));

  // Each byte of the slice goes to all the lanes that are a whole number of words from its own.
  logic [WORD_BYTES*8-1:0] turned, turned_q;
  o2h_rotate #(.WIDTH(8), .COUNT(WORD_BYTES), .UP(1)) rotate (
      .items_i(slice_i), .amount_i(slice_lane_i[$clog2(WORD_BYTES)-1:0]), .items_o(turned));

  // The lanes that the slice fills in the open beat and in the next, and those filled before it.
  logic [BEAT_BYTES-1:0] fills_q, spills_q, filled_q;
  logic completes_q;
  wire [WORD_BYTES-1:0] is_real = ~({WORD_BYTES{1'b1}} << slice_bytes_i);

  always_ff @(posedge clk_i) begin
    owes_beat_q <= !rst_i && (take ? slice_beats_i[1] : owes_beat_q && !has_room);
    completes_q <= !rst_i && completes;
    turned_q <= turned;
    if (rst_i || !take) {spills_q, fills_q} <= '0;
    else {spills_q, fills_q} <= (2 * BEAT_BYTES)'(is_real) << slice_lane_i;

    push_o <= !rst_i && completes_q;
    beat_o[BEAT_BYTES*8+:BEAT_BYTES] <= filled_q | fills_q;
    if (rst_i) filled_q <= '0;
    else filled_q <= completes_q ? spills_q : filled_q | fills_q;
  end

  genvar b;
  generate
  for (b = 0; b < BEAT_BYTES; b = b + 1) begin : g_lane
    logic [7:0] kept_q;
    wire [7:0] fresh = turned_q[b%WORD_BYTES*8+:8];
    always_ff @(posedge clk_i) begin
      if (fills_q[b] || spills_q[b]) kept_q <= fresh;
      beat_o[b*8+:8] <= filled_q[b] ? kept_q : fills_q[b] ? fresh : 8'd0;
    end
  end
  endgenerate
endmodule
