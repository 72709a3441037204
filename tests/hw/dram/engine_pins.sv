// o2h_engine with its default parameters, and the names of pins that cocotbext-axi looks for.
// It has two AXI3 ports of 8 bytes, and a stream each way with frames of 100 bytes.
`define AXI_PINS(N) \
    output m_axi``N``_awvalid, m_axi``N``_wvalid, m_axi``N``_wlast, m_axi``N``_bready, \
    output m_axi``N``_arvalid, m_axi``N``_rready, m_axi``N``_awid, m_axi``N``_arid, \
    output [39:0] m_axi``N``_awaddr, m_axi``N``_araddr, \
    output [7:0] m_axi``N``_awlen, m_axi``N``_arlen, m_axi``N``_wstrb, \
    output [2:0] m_axi``N``_awsize, m_axi``N``_arsize, \
    output [1:0] m_axi``N``_awburst, m_axi``N``_arburst, \
    output [63:0] m_axi``N``_wdata, \
    input m_axi``N``_awready, m_axi``N``_wready, m_axi``N``_bvalid, m_axi``N``_bid, \
    input m_axi``N``_arready, m_axi``N``_rvalid, m_axi``N``_rlast, m_axi``N``_rid, \
    input [1:0] m_axi``N``_bresp, m_axi``N``_rresp, \
    input [63:0] m_axi``N``_rdata
`define BOTH(SIGNAL) {m_axi1_``SIGNAL, m_axi0_``SIGNAL}

module engine_pins (
    input clk_i, bus_rst_i, rst_i,
    input [63:0] base_i,
    output quiet_o,
    output [2:0] errors_o,
    input s_axis_tvalid, m_axis_tready,
    output s_axis_tready, m_axis_tvalid,
    input [7:0] s_axis_tdata,
    output [7:0] m_axis_tdata,
    `AXI_PINS(0),
    `AXI_PINS(1)
);
  wire [7:0] awlen, arlen;
  assign `BOTH(awlen) = {4'd0, awlen[7:4], 4'd0, awlen[3:0]};
  assign `BOTH(arlen) = {4'd0, arlen[7:4], 4'd0, arlen[3:0]};
  assign {`BOTH(awid), `BOTH(arid)} = 0;
  assign {`BOTH(awsize), `BOTH(arsize)} = {4{3'd3}};
  assign {`BOTH(awburst), `BOTH(arburst)} = {4{2'd1}};

  o2h_engine engine (
      .clk_i, .bus_rst_i, .rst_i, .base_i, .quiet_o, .errors_o,
      .in_valid_i(s_axis_tvalid), .in_ready_o(s_axis_tready), .in_data_i(s_axis_tdata),
      .out_valid_o(m_axis_tvalid), .out_ready_i(m_axis_tready), .out_data_o(m_axis_tdata),
      .m_axi_awvalid_o(`BOTH(awvalid)), .m_axi_awready_i(`BOTH(awready)),
      .m_axi_awaddr_o(`BOTH(awaddr)), .m_axi_awlen_o(awlen),
      .m_axi_wvalid_o(`BOTH(wvalid)), .m_axi_wready_i(`BOTH(wready)), .m_axi_wdata_o(`BOTH(wdata)),
      .m_axi_wstrb_o(`BOTH(wstrb)), .m_axi_wlast_o(`BOTH(wlast)),
      .m_axi_bvalid_i(`BOTH(bvalid)), .m_axi_bready_o(`BOTH(bready)), .m_axi_bresp_i(`BOTH(bresp)),
      .m_axi_arvalid_o(`BOTH(arvalid)), .m_axi_arready_i(`BOTH(arready)),
      .m_axi_araddr_o(`BOTH(araddr)), .m_axi_arlen_o(arlen),
      .m_axi_rvalid_i(`BOTH(rvalid)), .m_axi_rready_o(`BOTH(rready)), .m_axi_rdata_i(`BOTH(rdata)),
      .m_axi_rresp_i(`BOTH(rresp)), .m_axi_rlast_i(`BOTH(rlast)));
endmodule
