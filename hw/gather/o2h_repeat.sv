// Offers each code of the input in all lanes of BEATS beats. It stores no data and adds no latency.
module o2h_repeat #(
    parameter int LANES = 2,
    parameter int BEATS = 3,
    parameter int IN_BITS = 8,
    parameter int OUT_BITS = 8  // at least IN_BITS
) (
    input  logic                      clk_i,
    input  logic                      rst_i,
    input  logic                      in_valid_i,
    output logic                      in_ready_o,
    input  logic [       IN_BITS-1:0] in_data_i,
    output logic                      out_valid_o,
    input  logic                      out_ready_i,
    output logic [LANES*OUT_BITS-1:0] out_data_o
);
  logic [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] unused_beat;
  logic last_beat;

  assign out_valid_o = in_valid_i;
  assign out_data_o  = {LANES{OUT_BITS'(in_data_i)}};
  assign in_ready_o  = out_ready_i && last_beat;

  o2h_counter #(.COUNT(BEATS)) u_beat (
      .clk_i, .rst_i, .step_i(in_valid_i && out_ready_i), .value_o(unused_beat),
      .last_o(last_beat));
endmodule
