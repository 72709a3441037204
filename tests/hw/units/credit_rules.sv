// The rule of o2h_credits, for model_checker.h: a credit is available exactly while fewer than
// COUNT are spent, however late they are refunded.
module credit_rules #(
    parameter int COUNT = 2
) (
    input  logic clk_i,
    input  logic reset_i,
    input  logic sabotage_i,  // refunds are lost
    input  logic wants_i,
    input  logic returns_i,
    output logic broken_o
);
  logic started_q = 1'b0;
  logic [4:0] spent_q;
  logic available;
  wire rst_i = reset_i || !started_q;
  wire spend = wants_i && available;
  wire refund = returns_i && spent_q != 0;

  o2h_credits #(.COUNT(COUNT)) credits (
      .clk_i, .rst_i, .spend_i(spend), .refund_i(refund && !sabotage_i), .available_o(available));

  always_ff @(posedge clk_i) begin
    started_q <= 1'b1;
    spent_q   <= rst_i ? 0 : spent_q + spend - refund;
  end
  assign broken_o = started_q && available != spent_q < COUNT;
endmodule
