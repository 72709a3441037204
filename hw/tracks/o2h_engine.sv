// The shared engine. So far only its ports: it makes no access and takes no input.
module o2h_engine #(
    parameter int PIXELS = 2,
    parameter int WORD_BYTES = 4,
    parameter int BEAT_BYTES = 8,
    parameter int PORTS = 2,
    parameter int ADDRESS_BITS = 40,
    parameter logic [31:0] KEY = 32'd0,  // engine_key
    parameter int INPUTS = 1,
    parameter int IN_WIDTH = 8,  // of all inputs
    // Lists have 32 bits per stream, the first one lowest.
    parameter logic [INPUTS*32-1:0] IN_BEAT_BYTES = 32'd1,
    parameter logic [INPUTS*32-1:0] IN_FRAME_BYTES = 32'd100,
    parameter int OUTPUTS = 1,
    parameter int OUT_WIDTH = 8,
    parameter logic [OUTPUTS*32-1:0] OUT_BEAT_BYTES = 32'd1,
    parameter logic [OUTPUTS*32-1:0] OUT_FRAME_BYTES = 32'd100
) (
    input  logic                          clk_i,
    input  logic                          bus_rst_i,
    input  logic                          rst_i,
    input  logic [                  63:0] base_i,
    output logic                          quiet_o,
    output logic [                   2:0] errors_o,
    input  logic [            INPUTS-1:0] in_valid_i,
    output logic [            INPUTS-1:0] in_ready_o,
    input  logic [          IN_WIDTH-1:0] in_data_i,
    output logic [           OUTPUTS-1:0] out_valid_o,
    input  logic [           OUTPUTS-1:0] out_ready_i,
    output logic [         OUT_WIDTH-1:0] out_data_o,
    output logic [             PORTS-1:0] m_axi_awvalid_o,
    input  logic [             PORTS-1:0] m_axi_awready_i,
    output logic [PORTS*ADDRESS_BITS-1:0] m_axi_awaddr_o,
    output logic [           PORTS*4-1:0] m_axi_awlen_o,
    output logic [             PORTS-1:0] m_axi_wvalid_o,
    input  logic [             PORTS-1:0] m_axi_wready_i,
    output logic [PORTS*BEAT_BYTES*8-1:0] m_axi_wdata_o,
    output logic [  PORTS*BEAT_BYTES-1:0] m_axi_wstrb_o,
    output logic [             PORTS-1:0] m_axi_wlast_o,
    input  logic [             PORTS-1:0] m_axi_bvalid_i,
    output logic [             PORTS-1:0] m_axi_bready_o,
    input  logic [           PORTS*2-1:0] m_axi_bresp_i,
    output logic [             PORTS-1:0] m_axi_arvalid_o,
    input  logic [             PORTS-1:0] m_axi_arready_i,
    output logic [PORTS*ADDRESS_BITS-1:0] m_axi_araddr_o,
    output logic [           PORTS*4-1:0] m_axi_arlen_o,
    input  logic [             PORTS-1:0] m_axi_rvalid_i,
    output logic [             PORTS-1:0] m_axi_rready_o,
    input  logic [PORTS*BEAT_BYTES*8-1:0] m_axi_rdata_i,
    input  logic [           PORTS*2-1:0] m_axi_rresp_i,
    input  logic [             PORTS-1:0] m_axi_rlast_i
);
  wire unused = ^{clk_i, bus_rst_i, rst_i, base_i, in_valid_i, in_data_i, out_ready_i, PIXELS,
                  WORD_BYTES, KEY, IN_BEAT_BYTES, IN_FRAME_BYTES, OUT_BEAT_BYTES, OUT_FRAME_BYTES,
                  m_axi_awready_i, m_axi_wready_i, m_axi_bvalid_i, m_axi_bresp_i, m_axi_arready_i,
                  m_axi_rvalid_i, m_axi_rdata_i, m_axi_rresp_i, m_axi_rlast_i};
  assign quiet_o = 1'b1;
  assign {errors_o, in_ready_o, out_valid_o, out_data_o} = '0;
  assign {m_axi_awvalid_o, m_axi_awaddr_o, m_axi_awlen_o, m_axi_bready_o} = '0;
  assign {m_axi_wvalid_o, m_axi_wdata_o, m_axi_wstrb_o, m_axi_wlast_o} = '0;
  assign {m_axi_arvalid_o, m_axi_araddr_o, m_axi_arlen_o, m_axi_rready_o} = '0;
endmodule
