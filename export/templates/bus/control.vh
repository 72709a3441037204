  wire bus_write, bus_read;
  reg [31:0] bus_read_data;
  wire [11:0] write_offset = {s_axi_awaddr[11:2], 2'b00};
  wire [11:0] read_offset = {s_axi_araddr[11:2], 2'b00};
  wire [31:0] write_mask = {
    {8{s_axi_wstrb[3]}}, {8{s_axi_wstrb[2]}}, {8{s_axi_wstrb[1]}}, {8{s_axi_wstrb[0]}}
  };
  wire [31:0] write_ones = s_axi_wdata & write_mask;
  wire unused = &{bus_read, s_axi_awaddr[1:0], s_axi_araddr[1:0]};
  assign s_axi_bresp = 2'b00;
  assign s_axi_rresp = 2'b00;

  o2h_axi_lite slave (
      .clk_i(aclk),
      .rst_i(!aresetn),
      .awvalid_i(s_axi_awvalid),
      .awready_o(s_axi_awready),
      .wvalid_i(s_axi_wvalid),
      .wready_o(s_axi_wready),
      .bvalid_o(s_axi_bvalid),
      .bready_i(s_axi_bready),
      .arvalid_i(s_axi_arvalid),
      .arready_o(s_axi_arready),
      .rvalid_o(s_axi_rvalid),
      .rready_i(s_axi_rready),
      .rdata_o(s_axi_rdata),
      .write_o(bus_write),
      .read_o(bus_read),
      .read_data_i(bus_read_data)
  );

@REGISTERS@
  wire core_reset, sending, loaded, loader_reset;
  wire [INPUTS-1:0] input_done, input_short, input_long;
  wire [OUTPUTS-1:0] output_done;

  o2h_control #(
      .INPUTS (INPUTS),
      .OUTPUTS(OUTPUTS)
  ) control (
      .clk_i(aclk),
      .rst_i(!aresetn),
      .soft_reset_i(command_reset || loader_reset),
      .loaded_i(loaded),
      .core_reset_o(core_reset),
      .ready_o(status_ready),
      .sending_o(sending),
      .inside_frame_i(|input_beats),
      .input_done_i(input_done),
      .output_done_i(output_done),
      .frame_done_o(events_frame_done_set),
      .busy_o(status_busy),
      .frames_in_o(frames_in),
      .frames_out_o(frames_out),
      .cycles_o(cycles)
  );

  assign id = 32'h4F324857;
  assign build = BUILD_HASH;
  assign status_resetting = core_reset;
  assign events_short_frame_set = |input_short;
  assign events_long_frame_set = |input_long;

  wire [3:0] events = {events_data_lost, events_long_frame, events_short_frame, events_frame_done};
  reg interrupt_q;
  always @(posedge aclk) interrupt_q <= aresetn && |(events & interrupts);
  assign irq = interrupt_q;
