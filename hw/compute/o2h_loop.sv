// Counts the turns of a loop whose length is known only at run time, and starts over after the
// last. `count_i` is at least 1, and steady from `restart_i` on. `last_o` is a register.
module o2h_loop #(
    parameter int BITS = 15
) (
    input  logic            clk_i,
    input  logic            restart_i,
    input  logic [BITS-1:0] count_i,
    input  logic            step_i,
    output logic            last_o
);
  logic [BITS-1:0] left;
  wire reloads = restart_i || last_o;
  always_ff @(posedge clk_i)
    if (restart_i || step_i) begin
      left   <= reloads ? count_i : left - 1'b1;
      last_o <= reloads ? count_i == BITS'(1) : left == BITS'(2);
    end
endmodule
