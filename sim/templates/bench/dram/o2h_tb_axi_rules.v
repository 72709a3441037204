// Checks what an AXI master does on one port. The master may use the BYTES bytes from `base` on,
// with INCR bursts of at most 16 whole beats. Reports its first finding.
module o2h_tb_axi_rules #(
    parameter PORT = 0,
    parameter BEAT_BYTES = 8,
    parameter ADDRESS_BITS = 32,
    parameter LENGTH_BITS = 4,
    parameter [63:0] BYTES = 4096
) (
    input wire        clk,
    input wire        resetn,
    input wire [63:0] base,

    input wire                    awvalid, awready,
    input wire [ADDRESS_BITS-1:0] awaddr,
    input wire [ LENGTH_BITS-1:0] awlen,
    input wire [             2:0] awsize,
    input wire [             1:0] awburst,
    input wire                    wvalid, wready, wlast,
    input wire [8*BEAT_BYTES-1:0] wdata,
    input wire [  BEAT_BYTES-1:0] wstrb,
    input wire                    expected_wlast,
    input wire                    bready,
    input wire                    arvalid, arready,
    input wire [ADDRESS_BITS-1:0] araddr,
    input wire [ LENGTH_BITS-1:0] arlen,
    input wire [             2:0] arsize,
    input wire [             1:0] arburst,
    input wire                    rready,

    output reg failed
);
  localparam INCR = 2'b01, MOST_BEATS = 16, PAGE_BYTES = 4096;

  reg wrong = 0, was_reset = 0;
  reg aw_waited = 0, w_waited = 0, ar_waited = 0;
  reg [ADDRESS_BITS+LENGTH_BITS-1:0] aw_offered, ar_offered;
  reg [8*BEAT_BYTES-1:0] offered_wdata;
  reg [BEAT_BYTES:0] offered_marks;
  initial failed = 0;

  task complain(input [8*48-1:0] finding);
    begin
      if (!wrong) $display("FAIL: DRAM port %0d: %0s", PORT, finding);
      wrong = 1;
    end
  endtask

  task refuse_burst(input is_write, input [63:0] address, input [8*40-1:0] finding);
    begin
      if (!wrong)
        $display("FAIL: DRAM port %0d: the %0s at 0x%0h %0s (the buffer has %0d bytes at 0x%0h)",
                 PORT, is_write ? "write" : "read", address, finding, BYTES, base);
      wrong = 1;
    end
  endtask

  task check_burst(input is_write, input [63:0] address, input [63:0] length, input [2:0] size,
                   input [1:0] kind);
    reg [63:0] bytes;
    begin
      bytes = (length + 1) * BEAT_BYTES;
      if (^{address, length, size, kind} === 1'bx) refuse_burst(is_write, address, "is unknown");
      else if (kind != INCR) refuse_burst(is_write, address, "is not INCR");
      else if (1 << size != BEAT_BYTES || address % BEAT_BYTES != 0)
        refuse_burst(is_write, address, "is not of whole beats");
      else if (length >= MOST_BEATS) refuse_burst(is_write, address, "has over 16 beats");
      else if (address % PAGE_BYTES + bytes > PAGE_BYTES)
        refuse_burst(is_write, address, "crosses 4 KiB");
      else if (address < base || address + bytes > base + BYTES)
        refuse_burst(is_write, address, "is outside the buffer");
    end
  endtask

  task check_handshakes;
    begin
      if (^{awvalid, wvalid, arvalid, bready, rready} === 1'bx)
        complain("a valid or a ready is unknown");
      if (was_reset && (awvalid || wvalid || arvalid)) complain("a valid was high in the reset");
      if (aw_waited && (!awvalid || {awaddr, awlen} !== aw_offered))
        complain("a write address changed while it waited");
      if (ar_waited && (!arvalid || {araddr, arlen} !== ar_offered))
        complain("a read address changed while it waited");
      if (w_waited && (!wvalid || wdata !== offered_wdata || {wstrb, wlast} !== offered_marks))
        complain("write data changed while it waited");
    end
  endtask

  always @(posedge clk) begin
    if (resetn) begin
      check_handshakes;
      if (awvalid && !aw_waited) check_burst(1, awaddr, awlen, awsize, awburst);
      if (arvalid && !ar_waited) check_burst(0, araddr, arlen, arsize, arburst);
      if (wvalid && wready) begin
        if (wlast !== expected_wlast) complain("WLAST is wrong");
        if (^wstrb === 1'bx) complain("WSTRB is unknown");
      end
    end
    was_reset = !resetn;
    aw_waited = resetn && awvalid && !awready;
    ar_waited = resetn && arvalid && !arready;
    w_waited  = resetn && wvalid && !wready;
    if (aw_waited) aw_offered = {awaddr, awlen};
    if (ar_waited) ar_offered = {araddr, arlen};
    if (w_waited) begin
      offered_wdata = wdata;
      offered_marks = {wstrb, wlast};
    end
    failed <= wrong;
  end
endmodule
