  // Only the handshakes and the start of the core's reset take the pin itself.
  reg bus_reset;
  always @(posedge aclk) bus_reset <= !aresetn;

  wire bus_write, bus_read;
  wire [11:0] write_offset, read_offset;
  wire [31:0] write_data;
  wire [3:0] write_bytes;
  reg [31:0] read_data;
  assign s_axi_bresp = 2'b00;
  assign s_axi_rresp = 2'b00;

  o2h_axi_lite slave (
      .clk_i(aclk),
      .rst_i(!aresetn),
      .awvalid_i(s_axi_awvalid),
      .awready_o(s_axi_awready),
      .awaddr_i(s_axi_awaddr),
      .wvalid_i(s_axi_wvalid),
      .wready_o(s_axi_wready),
      .wdata_i(s_axi_wdata),
      .wstrb_i(s_axi_wstrb),
      .bvalid_o(s_axi_bvalid),
      .bready_i(s_axi_bready),
      .arvalid_i(s_axi_arvalid),
      .arready_o(s_axi_arready),
      .araddr_i(s_axi_araddr),
      .rvalid_o(s_axi_rvalid),
      .rready_i(s_axi_rready),
      .rdata_o(s_axi_rdata),
      .write_o(bus_write),
      .write_offset_o(write_offset),
      .write_data_o(write_data),
      .write_bytes_o(write_bytes),
      .read_o(bus_read),
      .read_offset_o(read_offset),
      .read_data_i(read_data)
  );

@REGISTERS@
  wire core_reset, sending, loaded, loader_reset@ENGINE_WIRES@;
  wire core_resetting, clear_waits, clear_reset;
  wire [INPUTS-1:0] input_taken, input_done, input_short, input_long, input_hold;
  wire [OUTPUTS-1:0] output_done;

  o2h_control #(
      .INPUTS (INPUTS),
      .OUTPUTS(OUTPUTS)
  ) control (
      .clk_i(aclk),
      .rst_i(!aresetn),
      .soft_reset_i(command_reset || loader_reset || clear_reset@ENGINE_RESET@),
      .loaded_i(loaded),
      .core_reset_o(core_reset),
      .ready_o(status_ready),
      .sending_o(sending),
      .input_taken_i(input_taken),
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
@RESETTING@  assign status_resetting = core_resetting || clear_waits;
  assign events_short_frame_set = |input_short;
  assign events_long_frame_set = |input_long;

  wire [3:0] events = {events_data_lost, events_long_frame, events_short_frame, events_frame_done};
  reg interrupt_q;
  always @(posedge aclk) interrupt_q <= aresetn && !bus_reset && @INTERRUPT@;
  assign irq = interrupt_q;
