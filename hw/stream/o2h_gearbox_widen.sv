// Gathers single items into beats of LANES; each run of RUN >= LANES items ends a beat.
module o2h_gearbox_widen #(
    parameter int WIDTH = 8,
    parameter int LANES = 3,
    parameter int RUN   = 7
) (
    input  logic                   clk_i,
    input  logic                   rst_i,
    input  logic                   in_valid_i,
    output logic                   in_ready_o,
    input  logic [      WIDTH-1:0] in_data_i,
    output logic                   out_valid_o,
    input  logic                   out_ready_i,
    output logic [LANES*WIDTH-1:0] out_data_o
);
  localparam int LANE_BITS = LANES > 1 ? $clog2(LANES) : 1;

  logic [LANE_BITS-1:0] lane;
  logic ends_beat;
  assign in_ready_o = out_ready_i || !out_valid_o;
  wire take = in_valid_i && in_ready_o;

  o2h_lane_counter #(
      .LANES(LANES),
      .RUN  (RUN)
  ) position (
      .step_i(take),
      .lane_o(lane),
      .ends_beat_o(ends_beat),
      .*
  );

  always_ff @(posedge clk_i)
    if (rst_i) out_valid_o <= 1'b0;
    else if (in_ready_o) out_valid_o <= in_valid_i && ends_beat;

  always_ff @(posedge clk_i)
    if (take)
      for (int i = 0; i < LANES; i++)
        if (lane == LANE_BITS'(i)) out_data_o[i*WIDTH+:WIDTH] <= in_data_i;
endmodule
