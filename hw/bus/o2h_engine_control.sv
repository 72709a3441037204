// Lengthens the core's reset for the shared engine: for as long as the engine is not enabled, and
// until it has finished the bursts that it had begun.
module o2h_engine_control (
    input  logic clk_i,
    input  logic rst_i,
    input  logic enable_i,
    input  logic core_reset_i,
    input  logic quiet_i,       // the engine has no burst open
    output logic hold_o,        // keeps the core in reset
    output logic resetting_o    // once this is low, the core runs, or else has let go of the DRAM
);
  // The engine may still begin a burst while the reset travels to its ports, so quiet_i is trusted
  // only after 8 cycles on end. That is less than the 16 for which any reset lasts.
  logic [3:0] quiet_cycles_q;  // of a reset; stops at 8

  always_ff @(posedge clk_i) begin
    if (rst_i || !core_reset_i || !quiet_i) quiet_cycles_q <= '0;
    else if (!quiet_cycles_q[3]) quiet_cycles_q <= quiet_cycles_q + 1'b1;
    hold_o <= !enable_i || (core_reset_i && !quiet_i);
  end

  assign resetting_o = enable_i ? core_reset_i : !(core_reset_i && quiet_cycles_q[3]);
endmodule
