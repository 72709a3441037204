// Runs o2h_engine on the simulated DRAM. track_bench.c writes the files that it includes and reads,
// and the script that calls its tasks.
module engine_bench;
  `include "case.svh"
  localparam int ADDRESS_BITS = 40;

  logic clk_i = 0, bus_rst_i = 1, rst_i = 0, fail_reads = 0, fail_writes = 0;
  logic [63:0] base_i = 64'h1_FFFF_F000;  // so that offsets carry past 4 GiB
  logic [63:0] dram_base = 64'h1_FFFF_F000;
  integer cycle = 0, stall = 0;
  always #1 clk_i = !clk_i;

  wire quiet_o, broke_rule;
  wire [2:0] errors_o;
  wire [INPUTS-1:0] in_valid_i, in_ready_o;
  wire [OUTPUTS-1:0] out_valid_o, out_ready_i, done;
  wire [IN_WIDTH-1:0] in_data_i;
  wire [OUT_WIDTH-1:0] out_data_o;
  wire [PORTS-1:0] m_axi_awvalid_o, m_axi_awready_i, m_axi_wvalid_o, m_axi_wready_i, m_axi_wlast_o;
  wire [PORTS-1:0] m_axi_bvalid_i, m_axi_bready_o, m_axi_arvalid_o, m_axi_arready_i;
  wire [PORTS-1:0] m_axi_rvalid_i, m_axi_rready_o, m_axi_rlast_i;
  wire [PORTS*2-1:0] m_axi_bresp_i, m_axi_rresp_i;
  wire [PORTS*4-1:0] m_axi_awlen_o, m_axi_arlen_o;
  wire [PORTS*ADDRESS_BITS-1:0] m_axi_awaddr_o, m_axi_araddr_o;
  wire [PORTS*DRAM_BEAT_BYTES*8-1:0] m_axi_wdata_o, m_axi_rdata_i;
  wire [PORTS*DRAM_BEAT_BYTES-1:0] m_axi_wstrb_o;
  wire [63:0] charged_bytes;
  wire [2:0] size = $clog2(DRAM_BEAT_BYTES);
  wire resets = rst_i || bus_rst_i;

  `include "instances.svh"

  o2h_tb_dram #(
      .PORTS(PORTS), .BEAT_BYTES(DRAM_BEAT_BYTES), .ADDRESS_BITS(ADDRESS_BITS),
      .BYTES_PER_1000_CYCLES(BYTES_PER_1000_CYCLES), .LATENCY(LATENCY), .BYTES(DRAM_BYTES)
  ) dram (
      .clk(clk_i), .resetn(!bus_rst_i), .base(dram_base), .stall(stall * 655), .seed(1),
      .dma_bytes(0), .fail_reads, .fail_writes,
      .awvalid(m_axi_awvalid_o), .awready(m_axi_awready_i), .awaddr(m_axi_awaddr_o),
      .awlen(m_axi_awlen_o), .awsize({PORTS{size}}), .awburst({PORTS{2'd1}}),
      .wvalid(m_axi_wvalid_o), .wready(m_axi_wready_i), .wdata(m_axi_wdata_o),
      .wstrb(m_axi_wstrb_o), .wlast(m_axi_wlast_o),
      .bvalid(m_axi_bvalid_i), .bready(m_axi_bready_o), .bresp(m_axi_bresp_i),
      .arvalid(m_axi_arvalid_o), .arready(m_axi_arready_i), .araddr(m_axi_araddr_o),
      .arlen(m_axi_arlen_o), .arsize({PORTS{size}}), .arburst({PORTS{2'd1}}),
      .rvalid(m_axi_rvalid_i), .rready(m_axi_rready_o), .rdata(m_axi_rdata_i),
      .rresp(m_axi_rresp_i), .rlast(m_axi_rlast_i), .charged_bytes, .failed(broke_rule));

  integer frames = 0, frame_cycles = 0, idle_cycles = 0;
  logic has_sent = 0;

  always @(posedge clk_i) begin
    cycle <= resets ? 0 : cycle + 1;
    frames <= resets ? 0 : frames + engine.frame_ends;
    frame_cycles <= engine.is_between_frames ? 0 : frame_cycles + 1;
    has_sent <= !resets && (has_sent || out_valid_o != 0);
    idle_cycles <= resets || m_axi_rvalid_i != 0 || m_axi_wready_i != 0 ? 0 : idle_cycles + 1;
    if (engine.frame_ends) $display("cycles %0d", frame_cycles);
    if (broke_rule) $fatal(1, "a rule of AXI was broken");
    if (idle_cycles > 20000) $fatal(1, "stuck in frame %0d with errors %b", frames, errors_o);
  end

  task automatic pause(input integer cycles);
    repeat (cycles) @(negedge clk_i);
  endtask

  // A reset of one cycle, which also moves the buffer. The memories are then filled anew.
  task automatic restart(input integer new_stall);
    rst_i = 1;
    if (!bus_rst_i) base_i = base_i ^ 64'h10_0000_1000;
    pause(bus_rst_i ? 3 : 1);
    {rst_i, bus_rst_i, fail_reads, fail_writes} = '0;
    while (!quiet_o) pause(1);
    if (m_axi_rvalid_i != 0 || m_axi_wvalid_o != 0 || m_axi_bvalid_i != 0) $fatal(1, "not quiet");
    pause(1);
    dram_base = base_i;
    stall = new_stall;
    engine.compute.stall = new_stall;
    $readmemh("dram_before", dram.memory);
    $readmemh("chip_before", engine.compute.memory);
  endtask

  task automatic expect_rest;
    logic [63:0] before_pause;
    before_pause = charged_bytes;
    pause(100);
    if (!quiet_o || charged_bytes != before_pause) $fatal(1, "the engine does not rest");
  endtask

  logic [7:0] chip_after[0:CHIP_BYTES-1];
  logic [7:0] dram_after[0:DRAM_BYTES-1];

  task automatic expect_results;
    while ((!(&done) || frames < FRAMES) && errors_o === 3'd0) pause(1);
    if (errors_o !== 3'd0) $fatal(1, "errors %b in frame %0d", errors_o, frames);
    expect_rest();
    if (out_valid_o != 0) $fatal(1, "a beat too many");
    $readmemh("chip_after", chip_after);
    $readmemh("dram_after", dram_after);
    for (int i = 0; i < CHIP_BYTES; i++)
      if (engine.compute.memory[i] !== chip_after[i])
        $fatal(1, "byte %0d on chip is %h, not %h", i, engine.compute.memory[i], chip_after[i]);
    for (int i = TENSORS_AT; i < DRAM_BYTES; i++)
      if (dram.peek(i) !== dram_after[i])
        $fatal(1, "byte %0d of DRAM is %h, not %h", i, dram.peek(i), dram_after[i]);
  endtask

  // The sinks check whatever is still sent.
  task automatic expect_errors(input [2:0] errors);
    while (errors_o === 3'd0) pause(1);
    while (idle_cycles < 300 + 2 * LATENCY || !quiet_o) pause(1);
    if (errors_o !== errors) $fatal(1, "errors %b, not %b", errors_o, errors);
  endtask

  task automatic expect_damage(input integer at, input [7:0] flips, input [2:0] errors,
                               input integer most_probes);
    dram.poke(at, dram.peek(at) ^ flips);
    expect_errors(errors);
    if (has_sent || frames != 0) $fatal(1, "the frame went on after damage at %0d", at);
    if (engine.compute.started > most_probes) $fatal(1, "a damaged instruction was started");
  endtask

  // The first burst from the given cycle on fails, or the first few.
  task automatic expect_bus_error(input bit is_write, input integer from_cycle);
    pause(from_cycle);
    {fail_writes, fail_reads} = {is_write, !is_write};
    do @(posedge clk_i);
    while ((is_write ? m_axi_awvalid_o & m_axi_awready_i : m_axi_arvalid_o & m_axi_arready_i) == 0);
    pause(1);
    {fail_writes, fail_reads} = '0;
    expect_errors(3'b001);
  endtask

  initial begin
    `include "script.svh"
    $finish;
  end
endmodule
