// Offers each beat to every output at once, and takes the next when all have had it. No output's
// valid depends on any ready. It stores no data and adds no latency.
module o2h_fork #(
    parameter int WIDTH   = 8,
    parameter int OUTPUTS = 2
) (
    input  logic                     clk_i,
    input  logic                     rst_i,
    input  logic                     in_valid_i,
    output logic                     in_ready_o,
    input  logic [        WIDTH-1:0] in_data_i,
    output logic [      OUTPUTS-1:0] out_valid_o,
    input  logic [      OUTPUTS-1:0] out_ready_i,
    output logic [OUTPUTS*WIDTH-1:0] out_data_o
);
  logic [OUTPUTS-1:0] served_q;

  assign in_ready_o  = &(served_q | out_ready_i);
  assign out_valid_o = in_valid_i ? ~served_q : '0;
  assign out_data_o  = {OUTPUTS{in_data_i}};

  always_ff @(posedge clk_i)
    if (rst_i) served_q <= '0;
    else if (in_valid_i) served_q <= in_ready_o ? '0 : served_q | out_ready_i;
endmodule
