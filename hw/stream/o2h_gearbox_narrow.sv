// Hands out the items of each beat one by one; each run of RUN items ends a beat. The beat waits
// at the input until its last item is taken.
module o2h_gearbox_narrow #(
    parameter int WIDTH = 8,
    parameter int LANES = 3,
    parameter int RUN   = 7
) (
    input  logic                   clk_i,
    input  logic                   rst_i,
    input  logic                   in_valid_i,
    output logic                   in_ready_o,
    input  logic [LANES*WIDTH-1:0] in_data_i,
    output logic                   out_valid_o,
    input  logic                   out_ready_i,
    output logic [      WIDTH-1:0] out_data_o
);
  logic [$clog2(LANES)-1:0] lane;
  logic [WIDTH-1:0] item;
  logic ends_beat;
  wire advance = out_ready_i || !out_valid_o;
  wire take = in_valid_i && advance;
  assign in_ready_o = advance && ends_beat;

  o2h_lane_counter #(
      .LANES(LANES),
      .RUN  (RUN)
  ) position (
      .step_i(take),
      .lane_o(lane),
      .ends_beat_o(ends_beat),
      .*
  );
  o2h_select #(
      .WIDTH(WIDTH),
      .COUNT(LANES)
  ) select (
      .items_i(in_data_i),
      .index_i(lane),
      .item_o (item)
  );

  always_ff @(posedge clk_i)
    if (rst_i) out_valid_o <= 1'b0;
    else if (advance) out_valid_o <= in_valid_i;

  always_ff @(posedge clk_i) if (take) out_data_o <= item;
endmodule
