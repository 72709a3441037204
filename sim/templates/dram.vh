
  reg [31:0] dram_stall, dram_seed;
  initial begin
    if (!$value$plusargs("stall=%d", dram_stall)) dram_stall = 16384;
    if (!$value$plusargs("seed=%d", dram_seed)) dram_seed = 1;
  end

  wire [63:0] charged_bytes;
  wire [31:0] dma_bytes = @DMA_BYTES@;
  assign dram_base = @BASE@;

  o2h_tb_dram #(
      @PARAMETERS@,
      .BLOB_FILE("../@BLOB_FILE@"), .HOLDS_BLOB(HOLDS_BLOB)
  ) dram (
      .clk(clk), .resetn(resetn), .base(dram_base), .stall(dram_stall), .seed(dram_seed),
      .dma_bytes(dma_bytes), .fail_reads(fail_reads), .fail_writes(fail_writes),
@CONNECTIONS@
      .charged_bytes(charged_bytes), .failed(dram_failed)
  );

  reg [63:0] charged_before = 0;
  always @(posedge clk) charged_before <= charged_bytes;
  assign dram_moves = charged_bytes != charged_before;

