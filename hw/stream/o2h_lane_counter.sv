// The lane of each item when runs of RUN items are laid out LANES to a beat.
module o2h_lane_counter #(
    parameter int LANES = 3,
    parameter int RUN = 7,
    // Derived from the above; do not set.
    parameter int LANE_BITS = LANES > 1 ? $clog2(LANES) : 1
) (
    input  logic                 clk_i,
    input  logic                 rst_i,
    input  logic                 step_i,
    output logic [LANE_BITS-1:0] lane_o,
    output logic                 ends_beat_o
);
  localparam int COUNT = RUN % LANES == 0 ? 1 : RUN;

  logic [(COUNT > 1 ? $clog2(COUNT) : 1)-1:0] unused_item;
  logic last_item, last_lane;
  wire cut_short = COUNT > 1 && last_item;
  assign ends_beat_o = last_lane || cut_short;

  o2h_counter #(.COUNT(COUNT)) items (
      .value_o(unused_item), .last_o (last_item), .*);
  o2h_counter #(.COUNT(LANES)) lanes (
      .rst_i (rst_i || (step_i && cut_short)), .value_o(lane_o), .last_o (last_lane), .*);
endmodule
