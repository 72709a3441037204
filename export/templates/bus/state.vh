  wire [INPUTS-1:0] input_inside;
  genvar input_number;
  generate
    for (input_number = 0; input_number < INPUTS; input_number = input_number + 1) begin : g_inside
      assign input_inside[input_number] = |input_beats[31*input_number+:31];
    end
  endgenerate

  o2h_state_clear #(
      .INPUTS(INPUTS)
  ) state_clear (
      .clk_i(aclk),
      .core_reset_i(core_reset),
      .start_i(command_clear_state),
      .busy_i(status_busy),
      .input_ready_i(input_ready),
      .input_taken_i(input_taken),
      .input_inside_i(input_inside),
      .input_done_i(input_done),
      .input_hold_o(input_hold),
      .waiting_o(clear_waits),
      .reset_core_o(clear_reset)
  );
