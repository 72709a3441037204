// Counts the places that are free at the end of a pipeline, COUNT after a reset. A step spends one
// before it starts, so the pipeline behind it never has to stop, and the place is refunded when the
// result has left. `spend_i` may be high only while `available_o` is, which is a register.
module o2h_credits #(
    parameter int COUNT = 2
) (
    input  logic clk_i,
    input  logic rst_i,
    input  logic spend_i,
    input  logic refund_i,
    output logic available_o
);
  localparam int BITS = $clog2(COUNT) + 1;

  // Minus the credits, so that its sign says whether there are any.
  logic [BITS-1:0] negated_q;
  assign available_o = negated_q[BITS-1];

  always_ff @(posedge clk_i)
    if (rst_i) negated_q <= BITS'(-COUNT);
    else negated_q <= negated_q + {BITS{refund_i}} + BITS'(spend_i);
endmodule
