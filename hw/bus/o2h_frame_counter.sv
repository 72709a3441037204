// Counts the frames that have passed all of PORTS ports. One port may lead another by fewer than
// 2^16 frames.
module o2h_frame_counter #(
    parameter int PORTS = 2
) (
    input  logic             clk_i,
    input  logic             rst_i,
    input  logic [PORTS-1:0] port_done_i,
    output logic             done_o,       // a pulse, in the cycle before count_o rises
    output logic             uneven_o,     // some port has passed a frame that is not counted yet
    output logic [PORTS-1:0] leads_o,      // the same for each port, a cycle later
    output logic [     31:0] count_o
);
  localparam int LEAD_BITS = PORTS > 1 ? 17 : 1;

  assign done_o   = &leads_o;
  assign uneven_o = |{leads_o, port_done_i};

  genvar port;
  generate
  for (port = 0; port < PORTS; port = port + 1) begin : g_port
    // Minus the port's lead, so that the sign bit says whether it has one.
    logic [LEAD_BITS-1:0] lag_q;
    assign leads_o[port] = lag_q[LEAD_BITS-1];
    always_ff @(posedge clk_i)
      if (rst_i) lag_q <= '0;
      else if (port_done_i[port] != done_o)
        lag_q <= lag_q + (port_done_i[port] ? '1 : LEAD_BITS'(1));
  end
  endgenerate

  always_ff @(posedge clk_i)
    if (rst_i) count_o <= '0;
    else if (done_o) count_o <= count_o + 1'b1;
endmodule
