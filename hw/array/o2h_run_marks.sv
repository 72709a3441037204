// Tells the o2h_dot of an array where their runs end. `valid_i` and `last_i` come with the operands
// of the first term, and LATENCY is that of the dots. `done_o` is high in the cycle before their
// sums change.
module o2h_run_marks #(
    parameter int LATENCY = 3
) (
    input  logic clk_i,
    input  logic rst_i,
    input  logic valid_i,
    input  logic last_i,
    output logic dot_restart_o,  // the next beat, if there is one, starts a run
    output logic dot_done_o,
    output logic done_o
);
  o2h_delay #(.STAGES(LATENCY - 1)) u_restart (
      .clk_i, .rst_i(1'b0), .data_i(last_i || !valid_i), .data_o(dot_restart_o));
  o2h_delay #(.STAGES(LATENCY - 1)) u_done (
      .clk_i, .rst_i, .data_i(last_i && valid_i), .data_o(dot_done_o));
  always_ff @(posedge clk_i) done_o <= dot_done_o && !rst_i;
endmodule
