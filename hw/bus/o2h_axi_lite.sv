// The handshakes of an AXI4-Lite slave, with a register on every signal. Each access becomes a
// pulse on write_o or read_o, with its offset. That leaves a cycle to decode it: the written data
// is there, and the data to be read is taken, in the cycle after the pulse. No access waits for the
// core, so none can hang.
module o2h_axi_lite (
    input logic clk_i,
    input logic rst_i,

    input  logic        awvalid_i,
    output logic        awready_o,
    input  logic [11:0] awaddr_i,
    input  logic        wvalid_i,
    output logic        wready_o,
    input  logic [31:0] wdata_i,
    input  logic [ 3:0] wstrb_i,
    output logic        bvalid_o,
    input  logic        bready_i,
    input  logic        arvalid_i,
    output logic        arready_o,
    input  logic [11:0] araddr_i,
    output logic        rvalid_o,
    input  logic        rready_i,
    output logic [31:0] rdata_o,

    output logic        write_o,
    output logic [11:0] write_offset_o,
    output logic [31:0] write_data_o,
    output logic [ 3:0] write_bytes_o,
    output logic        read_o,
    output logic [11:0] read_offset_o,
    input  logic [31:0] read_data_i
);
  logic fetching_q;
  wire unused = &{awaddr_i[1:0], araddr_i[1:0]};

  assign awready_o = write_o;
  assign wready_o  = write_o;
  assign arready_o = read_o;

  always_ff @(posedge clk_i)
    if (rst_i) begin
      write_o <= 1'b0;
      bvalid_o <= 1'b0;
      read_o <= 1'b0;
      fetching_q <= 1'b0;
      rvalid_o <= 1'b0;
    end else begin
      write_o <= awvalid_i && wvalid_i && !write_o && (!bvalid_o || bready_i);
      bvalid_o <= write_o || (bvalid_o && !bready_i);
      read_o <= arvalid_i && !read_o && !fetching_q && (!rvalid_o || rready_i);
      fetching_q <= read_o;
      rvalid_o <= fetching_q || (rvalid_o && !rready_i);
    end

  // The bus holds these from the cycle before the pulse to its end, so they need no enable.
  always_ff @(posedge clk_i) begin
    write_offset_o <= {awaddr_i[11:2], 2'b00};
    write_data_o <= wdata_i;
    write_bytes_o <= wstrb_i;
    read_offset_o <= {araddr_i[11:2], 2'b00};
  end

  always_ff @(posedge clk_i) if (fetching_q) rdata_o <= read_data_i;
endmodule
