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
  localparam int LAST_LANES = (RUN - 1) % LANES + 1;
  localparam int BEATS = LAST_LANES == LANES ? 1 : RUN / LANES + 1;

  logic [LANES-1:0] is_next_q;  // one bit is set: that of the lane which takes the next item
  logic [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] unused_beat;
  logic last_beat;

  assign in_ready_o = out_ready_i || !out_valid_o;
  wire take = in_valid_i && in_ready_o;
  wire ends_beat = is_next_q[LANES-1] || (last_beat && is_next_q[LAST_LANES-1]);

  o2h_counter #(.COUNT(BEATS)) beats (
      .clk_i, .rst_i, .step_i(take && ends_beat), .value_o(unused_beat), .last_o(last_beat));

  always_ff @(posedge clk_i) out_valid_o <= !rst_i && (!in_ready_o || (in_valid_i && ends_beat));

  genvar l;
  generate
  // A lane copies the input until its item has come. Only the first is ever next while a beat
  // waits at the output, so the enables of the others come straight from flip-flops.
  for (l = 0; l < LANES; l = l + 1) begin : g_lane
    logic follows;
    if (l == 0) begin : g_first
      assign follows = ends_beat;
    end else begin : g_later
      assign follows = is_next_q[l-1] && !(l == LAST_LANES && last_beat);
    end
    wire is_free = l > 0 || in_ready_o;
    always_ff @(posedge clk_i) begin
      if (rst_i) is_next_q[l] <= l == 0;
      else if (take) is_next_q[l] <= follows;
      if (is_next_q[l] && is_free) out_data_o[l*WIDTH+:WIDTH] <= in_data_i;
    end
  end
  endgenerate
endmodule
