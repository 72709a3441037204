
  reg [63:0] charged_at_reset, array_busy, array_idle;
  assign dram_bytes = charged_bytes - charged_at_reset;

  always @(posedge clk)
    if (resetting) begin
      charged_at_reset <= charged_bytes;
      {array_busy, array_idle} = 0;
    end else if (logging) begin
      if (dut.core.u_engine.compute.busy) array_busy = array_busy + 1;
      else array_idle = array_idle + 1;
      if (dut.core.u_engine.compute.done_o) begin
        $display("@done %0d %0d %0d %0d", dut.core.u_engine.compute.layer, array_busy, array_idle,
                 dut.core.u_engine.compute.written_sum);
        {array_busy, array_idle} = 0;
      end
    end

  localparam TRACKS = 4;
  integer track, begun[0:TRACKS-1], ended[0:TRACKS-1];
  wire [TRACKS-1:0] begins = dut.core.u_engine.offers & dut.core.u_engine.takes;

  always @(posedge clk)
    for (track = 0; track < TRACKS; track = track + 1) begin
      if (report) $display("@track %0d %0d %0d", track, begun[track], ended[track]);
      begun[track] = dut.core.u_engine.is_between_frames ? 0 : begun[track] + begins[track];
      ended[track] =
          dut.core.u_engine.is_between_frames ? 0 : ended[track] + dut.core.u_engine.ended[track];
    end
