
  reg [63:0] charged_at_reset, array_busy, array_idle;
  assign dram_bytes = charged_bytes - charged_at_reset;

  always @(posedge clk)
    if (resetting) begin
      charged_at_reset <= charged_bytes;
      {array_busy, array_idle} = 0;
    end else if (logging) begin
      if (dut.core.engine.compute.busy) array_busy = array_busy + 1;
      else array_idle = array_idle + 1;
      if (dut.core.engine.compute.done_o) begin
        $display("@done %0d %0d %0d %0d", dut.core.engine.compute.layer, array_busy, array_idle,
                 dut.core.engine.compute.written_sum);
        {array_busy, array_idle} = 0;
      end
      if (report) $display("@array %b", dut.core.engine.compute.busy);
    end
