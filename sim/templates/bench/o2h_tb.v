// A self-checking bench in plain Verilog. Run it from this folder; it prints PASS, or lines that
// start with FAIL. Plusargs:
//   +frames=N        frames to send back to back (default: one per sample; with state, no more)
//   +samples=N       samples in inputK.bin and outputK.bin
//   +keep_sending    go on with more frames until those have come out, so the pipeline stays full
//   +stall=N         withhold each valid and ready in N of 65536 cycles (default: a quarter)
//   +seed=N
//   +reset_at=N      reset once, N cycles after the first beat, and start over
//   +short_frame=F   end the packets of frame F early
//   +long_frame=F    let the packets of frame F run on
//   +read_error=N    from N cycles after the first beat on, reads of DRAM get a bus error
//   +write_error=N   the same for writes
//   +trace           write trace.vcd
//   +log             print what `onnx2hw sim` reads
// Define NETLIST to run it on a synthesized top level, and EXTERNAL_CLOCK to drive `clk` yourself.
module o2h_tb (
`ifdef EXTERNAL_CLOCK
    input wire clk
`endif
);
  `include "o2h_bench.vh"

`ifndef EXTERNAL_CLOCK
  reg clk = 0;
  always #5 clk = !clk;
`endif

  integer frames, samples, stall, seed, reset_at, short_frame, long_frame, read_error, write_error;
  reg log, keep_sending;
  initial begin
    if (!$value$plusargs("samples=%d", samples)) samples = SAMPLES;
    if (!$value$plusargs("frames=%d", frames)) frames = samples;
    if (!$value$plusargs("stall=%d", stall)) stall = 16384;
    if (!$value$plusargs("seed=%d", seed)) seed = 1;
    if (!$value$plusargs("reset_at=%d", reset_at)) reset_at = -1;
    if (!$value$plusargs("short_frame=%d", short_frame)) short_frame = -1;
    if (!$value$plusargs("long_frame=%d", long_frame)) long_frame = -1;
    if (!$value$plusargs("read_error=%d", read_error)) read_error = -1;
    if (!$value$plusargs("write_error=%d", write_error)) write_error = -1;
    keep_sending = $test$plusargs("keep_sending") != 0;
    log = $test$plusargs("log") != 0;
    if (HAS_STATE && (frames > samples || short_frame >= 0 && short_frame != frames - 1)) begin
      $display("FAIL: with state, results are known for %0d frames, and none after a short one",
               samples);
      $finish;
    end
  end

  reg resetn = 0, report = 0;
  wire [INPUTS-1:0] in_valid, in_ready, in_last, pin_in_ready, host_in_ready;
  wire [INPUTS*BEAT_BITS-1:0] in_data;
  wire [INPUTS*BEAT_BITS/8-1:0] in_keep;
  wire [OUTPUTS-1:0] out_valid, out_ready, out_last, pin_out_valid, host_out_valid;
  wire [OUTPUTS*BEAT_BITS-1:0] out_data, pin_out_data, host_out_data;
  wire [OUTPUTS*BEAT_BITS/8-1:0] out_keep;
  wire [OUTPUTS-1:0] sink_done, sink_failed;
  wire awvalid, awready, wvalid, wready, bvalid, arvalid, arready, rvalid;
  wire [11:0] address;
  wire [31:0] wdata, rdata;
  wire host_loading, host_done, host_failed;
  wire [63:0] dram_base;
  wire dram_moves, dram_failed;
  reg fail_reads = 0, fail_writes = 0;

  // On the memory-mapped bus the host carries the streams through the registers.
  assign in_ready  = MEMORY_MAPPED ? host_in_ready : pin_in_ready;
  assign out_valid = MEMORY_MAPPED ? host_out_valid : pin_out_valid;
  assign out_data  = MEMORY_MAPPED ? host_out_data : pin_out_data;

  o2h_harness #(.HOLDS_BLOB(1)) harness (
      .clk(clk), .resetn(resetn), .report(report && log),
      .in_valid(in_valid), .in_ready(pin_in_ready), .in_data(in_data),
      .in_keep(in_keep), .in_last(in_last),
      .out_valid(pin_out_valid), .out_ready(out_ready), .out_data(pin_out_data),
      .out_keep(out_keep), .out_last(out_last),
      .s_axi_awvalid(awvalid), .s_axi_awready(awready), .s_axi_awaddr(address),
      .s_axi_wvalid(wvalid), .s_axi_wready(wready), .s_axi_wdata(wdata), .s_axi_wstrb(4'hF),
      .s_axi_bvalid(bvalid), .s_axi_bready(1'b1), .s_axi_bresp(),
      .s_axi_arvalid(arvalid), .s_axi_arready(arready), .s_axi_araddr(address),
      .s_axi_rvalid(rvalid), .s_axi_rready(1'b1), .s_axi_rdata(rdata), .s_axi_rresp(), .irq(),
      .fail_reads(fail_reads), .fail_writes(fail_writes),
      .dram_base(dram_base), .dram_moves(dram_moves), .dram_failed(dram_failed)
  );

  genvar k;
  generate
    for (k = 0; k < INPUTS; k = k + 1) begin : g_input
      o2h_tb_source #(
          .PORT(k), .WIDTH(BEAT_BITS),
          .BEAT_BYTES(INPUT_BEAT_BYTES[32*k+:32]), .FRAME_BYTES(INPUT_FRAME_BYTES[32*k+:32])
      ) source (
          .clk(clk), .resetn(resetn), .frames(keep_sending ? -1 : frames), .samples(samples),
          .stall(stall), .seed(seed), .short_frame(short_frame), .long_frame(long_frame),
          .valid(in_valid[k]), .ready(in_ready[k]), .data(in_data[k*BEAT_BITS+:BEAT_BITS]),
          .keep(in_keep[k*BEAT_BITS/8+:BEAT_BITS/8]), .last(in_last[k])
      );
    end

    for (k = 0; k < OUTPUTS; k = k + 1) begin : g_output
      o2h_tb_sink #(
          .PORT(k), .WIDTH(BEAT_BITS), .FRAMED(HAS_REGISTERS && !MEMORY_MAPPED),
          .BEAT_BYTES(OUTPUT_BEAT_BYTES[32*k+:32]), .FRAME_BYTES(OUTPUT_FRAME_BYTES[32*k+:32])
      ) sink (
          .clk(clk), .resetn(resetn), .frames(frames), .samples(samples), .stall(stall),
          .seed(seed), .unchecked_frame(short_frame), .more_follow(keep_sending), .log(log),
          .valid(out_valid[k]), .ready(out_ready[k]), .data(out_data[k*BEAT_BITS+:BEAT_BITS]),
          .keep(out_keep[k*BEAT_BITS/8+:BEAT_BITS/8]), .last(out_last[k]),
          .done(sink_done[k]), .failed(sink_failed[k])
      );
    end

    if (HAS_REGISTERS) begin : g_host
      o2h_tb_host #(
          .SOURCES(INPUTS), .SINKS(OUTPUTS), .WIDTH(BEAT_BITS)
      ) host (
          .clk(clk), .resetn(resetn), .frames(frames), .streams_done(&sink_done),
          .expect_short(short_frame >= 0), .expect_long(long_frame >= 0),
          .more_follow(keep_sending), .dram_base(dram_base),
          .in_valid(in_valid), .in_ready(host_in_ready), .in_data(in_data),
          .out_valid(host_out_valid), .out_ready(out_ready), .out_data(host_out_data),
          .awvalid(awvalid), .awready(awready), .wvalid(wvalid), .wready(wready), .bvalid(bvalid),
          .arvalid(arvalid), .arready(arready), .rvalid(rvalid),
          .address(address), .wdata(wdata), .rdata(rdata),
          .loading(host_loading), .done(host_done), .failed(host_failed)
      );
    end else begin : g_no_host
      assign {host_loading, host_done, host_failed} = {1'b0, &sink_done, 1'b0};
    end
  endgenerate

  integer reset_left = 16;
  reg [63:0] age = 0, quiet = 0;
  reg stuck = 0, reported = 0;
  wire moving = |(in_valid & in_ready) || |(out_valid & out_ready);

  always @(posedge clk) begin
    if (reset_left != 0) reset_left <= reset_left - 1;
    resetn <= reset_left == 0;
    if (resetn && (age != 0 || moving)) begin
      age <= age + 1;
      if (reset_at >= 0 && age == reset_at) reset_left <= 16;
      if (read_error >= 0 && age == read_error) fail_reads <= 1;
      if (write_error >= 0 && age == write_error) fail_writes <= 1;
    end

    quiet <= resetn && (moving || dram_moves || host_loading) !== 1'b1 ? quiet + 1 : 0;
    if (quiet == QUIET_CYCLES) begin
      $display("FAIL: no beat has moved for %0d cycles", QUIET_CYCLES);
      if (log) $display("@stuck");
      stuck <= 1;
    end

    if (resetn && (stuck || host_done || dram_failed)) report <= 1;
    reported <= report;
    if (reported) begin
      if (!stuck && !host_failed && !dram_failed && sink_failed == 0) $display("PASS");
      $finish;
    end
  end
endmodule
