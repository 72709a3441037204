// Turns pairs of words with two-byte codes into a word of low bytes and one of high bytes, or with
// JOINS the other way round. Without `has_two_planes_i` words pass unchanged, in two cycles. A pair
// comes out in the two cycles after its second word.
module o2h_plane_shuffle #(
    parameter int WORD_BYTES = 4,
    parameter bit JOINS = 1'b0
) (
    input  logic                    clk_i,
    input  logic                    rst_i,
    input  logic                    has_two_planes_i,
    input  logic                    valid_i,
    input  logic [WORD_BYTES*8-1:0] word_i,
    output logic                    valid_o,
    output logic [WORD_BYTES*8-1:0] word_o
);
  localparam int WIDTH = WORD_BYTES * 8;

  logic [WIDTH-1:0] kept_q;
  logic [2*WIDTH-1:0] shuffled;
  logic is_second_q, kept_is_due_q;
  wire [2*WIDTH-1:0] pair = {word_i, kept_q};

  genvar b;
  generate
  for (b = 0; b < 2 * WORD_BYTES; b = b + 1) begin : g_byte
    localparam int IN_PLANES = b % 2 * WORD_BYTES + b / 2;  // where byte b of the codes lies there
    if (JOINS) begin : g_join
      assign shuffled[b*8+:8] = pair[IN_PLANES*8+:8];
    end else begin : g_split
      assign shuffled[IN_PLANES*8+:8] = pair[b*8+:8];
    end
  end
  endgenerate

  always_ff @(posedge clk_i) begin
    if (valid_i) kept_q <= is_second_q ? shuffled[WIDTH+:WIDTH] : word_i;
    word_o <= is_second_q ? shuffled[0+:WIDTH] : kept_q;
    is_second_q <= !rst_i && (valid_i ? has_two_planes_i && !is_second_q : is_second_q);
    kept_is_due_q <= !rst_i && valid_i && (is_second_q || !has_two_planes_i);
    valid_o <= !rst_i && (kept_is_due_q || (valid_i && is_second_q));
  end
endmodule
