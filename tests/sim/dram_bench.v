// Drives the memory model with one +scenario, and prints what dram_model_test.py checks.
module dram_bench;
  parameter BYTES = 65536;
  localparam PORTS = 2;
  localparam [39:0] BASE = 40'h8_0000_0000;

  reg clk = 0, resetn = 0, fail_reads = 0, fail_writes = 0;
  always #5 clk = !clk;

  // All ports share what they offer, and have their own valids.
  reg [PORTS-1:0] awvalid = 0, wvalid = 0, arvalid = 0, bready = 3;
  reg [39:0] address = BASE;
  reg [7:0] length = 0, wstrb = 8'hFF;
  reg [63:0] wdata = 64'h1122334455667788;
  reg [2:0] size = 3;
  reg [1:0] kind = 1;
  reg forgets_wlast = 0;
  wire [PORTS-1:0] awready, wready, bvalid, arready, rvalid, rlast;
  wire [2*PORTS-1:0] bresp, rresp;
  wire [64*PORTS-1:0] rdata;
  wire [63:0] charged_bytes;
  integer stall, dma_bytes, value, cycle = 0, asked_at;
  reg [31:0] read0 = 0, read1 = 0, written0 = 0, written1 = 0;
  wire [PORTS-1:0] wlast = {written1 % (length + 1) == length, written0 % (length + 1) == length};

  o2h_tb_dram #(
      .PORTS(PORTS), .BEAT_BYTES(8), .ADDRESS_BITS(40), .LENGTH_BITS(8),
      .BYTES_PER_1000_CYCLES(11500), .LATENCY(40), .BYTES(BYTES), .BLOB_FILE("blob.bin"),
      .BLOB_OFFSET(4096)
  ) dram (
      .clk(clk), .resetn(resetn), .base({24'd0, BASE}), .stall(stall), .seed(1),
      .dma_bytes(dma_bytes), .fail_reads(fail_reads), .fail_writes(fail_writes),
      .awvalid(awvalid), .awready(awready), .awaddr({PORTS{address}}), .awlen({PORTS{length}}),
      .awsize({PORTS{size}}), .awburst({PORTS{kind}}),
      .wvalid(wvalid), .wready(wready), .wdata({PORTS{wdata}}), .wstrb({PORTS{wstrb}}),
      .wlast(forgets_wlast ? 2'b00 : wlast), .bvalid(bvalid), .bready(bready), .bresp(bresp),
      .arvalid(arvalid), .arready(arready), .araddr({PORTS{address}}), .arlen({PORTS{length}}),
      .arsize({PORTS{size}}), .arburst({PORTS{kind}}),
      .rvalid(rvalid), .rready(2'b11), .rdata(rdata), .rresp(rresp), .rlast(rlast),
      .charged_bytes(charged_bytes), .failed()
  );

  always @(posedge clk) begin
    cycle <= cycle + 1;
    read0 <= read0 + rvalid[0];
    read1 <= read1 + rvalid[1];
    written0 <= written0 + (wvalid[0] && wready[0]);
    written1 <= written1 + (wvalid[1] && wready[1]);
  end

  // The tasks start and end between two rising edges.
  task read;
    begin
      arvalid = 1;
      while (!arready[0]) @(negedge clk);
      asked_at = cycle;
      @(negedge clk) arvalid = 0;
      while (!rvalid[0]) @(negedge clk);
      $display("read %h %0d %0d", rdata[63:0], rresp[1:0], cycle - asked_at);
      @(negedge clk);
    end
  endtask

  task write_without_response;
    begin
      {bready, awvalid, wvalid} = {2'd0, 2'd1, 2'd1};
      while (!awready[0]) @(negedge clk);
      @(negedge clk) awvalid = 0;
      while (!wready[0]) @(negedge clk);
      @(negedge clk) wvalid = 0;
      while (!bvalid[0]) @(negedge clk);
      $display("response %0d", bresp[1:0]);
    end
  endtask

  reg [8*16-1:0] scenario;
  initial begin
    if (!$value$plusargs("scenario=%s", scenario)) scenario = "read";
    if (!$value$plusargs("stall=%d", stall)) stall = 0;
    if (!$value$plusargs("dma_bytes=%d", dma_bytes)) dma_bytes = 0;
    if ($value$plusargs("offset=%d", value)) address = BASE + {{8{value[31]}}, value};
    if ($value$plusargs("beats=%d", value)) length = value - 1;
    if ($value$plusargs("size=%d", value)) size = value;
    if ($value$plusargs("kind=%d", value)) kind = value;
    if ($value$plusargs("strobes=%d", value)) wstrb = value;
    fail_reads = $test$plusargs("fail_reads") != 0;
    fail_writes = $test$plusargs("fail_writes") != 0;
    forgets_wlast = $test$plusargs("forgets_wlast") != 0;
    repeat (2) @(negedge clk);
    resetn = 1;
    repeat (500) @(negedge clk);

    if (scenario == "read") read;
    if (scenario == "write") begin
      write_without_response;
      read;
      bready = 1;
      @(negedge clk) read;
    end
    if (scenario == "flood") begin
      if ($value$plusargs("readers=%d", value)) arvalid = value;
      if ($value$plusargs("writers=%d", value)) {awvalid, wvalid} = {2{value[1:0]}};
      repeat (4000) @(negedge clk);
      $display("beats %0d %0d %0d %0d", read0, read1, written0, written1);
      $display("charged %0d", charged_bytes);
    end
    if (scenario == "withdraw") begin
      arvalid  = 1;
      asked_at = cycle;
      while (arready[0]) @(negedge clk);
      $display("opened %0d", cycle - asked_at);
      @(negedge clk) arvalid = 0;
    end
    repeat (2) @(negedge clk);
    $finish;
  end
endmodule
