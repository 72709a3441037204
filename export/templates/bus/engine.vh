
  wire [63:0] dram_base = {dram_high, dram_low[31:12], 12'd0};
  wire [2:0] engine_errors;

  o2h_engine_control engine_control (
      .clk_i(aclk),
      .rst_i(bus_reset),
      .enable_i(engine_enable),
      .core_reset_i(core_reset),
      .quiet_i(status_quiet),
      .hold_o(engine_hold),
      .resetting_o(core_resetting)
  );

  // After a short aresetn, the engine may show its old errors for a few cycles more.
  assign {events_bad_weights_set, events_bad_program_set, events_bus_error_set} =
      core_reset ? 3'd0 : engine_errors;
