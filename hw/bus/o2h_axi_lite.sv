// The handshakes of an AXI4-Lite slave. Each access becomes a pulse on write_o or read_o, during
// which the bus holds its address and data. Every access is answered at once, so none can hang.
module o2h_axi_lite (
    input logic clk_i,
    input logic rst_i,

    input  logic        awvalid_i,
    output logic        awready_o,
    input  logic        wvalid_i,
    output logic        wready_o,
    output logic        bvalid_o,
    input  logic        bready_i,
    input  logic        arvalid_i,
    output logic        arready_o,
    output logic        rvalid_o,
    input  logic        rready_i,
    output logic [31:0] rdata_o,

    output logic        write_o,
    output logic        read_o,
    input  logic [31:0] read_data_i
);
  logic write_answer_q, read_answer_q;

  assign awready_o = write_o;
  assign wready_o  = write_o;
  assign arready_o = read_o;
  assign bvalid_o  = write_answer_q && !rst_i;
  assign rvalid_o  = read_answer_q && !rst_i;

  always_ff @(posedge clk_i)
    if (rst_i) begin
      write_o <= 1'b0;
      read_o <= 1'b0;
      write_answer_q <= 1'b0;
      read_answer_q <= 1'b0;
    end else begin
      write_o <= awvalid_i && wvalid_i && !write_o && (!write_answer_q || bready_i);
      read_o <= arvalid_i && !read_o && (!read_answer_q || rready_i);
      write_answer_q <= write_o || (write_answer_q && !bready_i);
      read_answer_q <= read_o || (read_answer_q && !rready_i);
    end

  always_ff @(posedge clk_i) if (read_o) rdata_o <= read_data_i;
endmodule
