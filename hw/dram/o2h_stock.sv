// Counts things that come and go one at a time, from none after a reset up to MOST. any_o is a
// register, and `remove_i` may be high only while there is a thing or one is just being added.
module o2h_stock #(
    parameter int MOST = 4
) (
    input  logic clk_i,
    input  logic rst_i,
    input  logic add_i,
    input  logic remove_i,
    output logic any_o
);
  localparam int BITS = $clog2(MOST) + 1;

  logic [BITS-1:0] negated_q;  // minus the count, so that its sign says whether there are any
  assign any_o = negated_q[BITS-1];

  always_ff @(posedge clk_i)
    if (rst_i) negated_q <= '0;
    else negated_q <= negated_q + {BITS{add_i}} + BITS'(remove_i);
endmodule
