// The index of the largest channel of each pixel. It is the maximum of keys {code, position},
// with the position inverted if the first among equals is to win.
module o2h_argmax #(
    parameter int LANES = 2,
    parameter int CHANNELS = 5,
    parameter int IN_BITS = 8,
    parameter int OUT_BITS = 3,
    `include "o2h_queue_declare.svh"
    parameter int LAST_WINS = 0
) (
    input  logic                     clk_i,
    input  logic                     rst_i,
    input  logic                     in_valid_i,
    output logic                     in_ready_o,
    input  logic [LANES*IN_BITS-1:0] in_data_i,
    output logic                     out_valid_o,
    input  logic                     out_ready_i,
    output logic [     OUT_BITS-1:0] out_data_o
);
  localparam int LAST_BASE = (CHANNELS - 1) / LANES * LANES;
  localparam int BASE_BITS = LAST_BASE > 0 ? $clog2(LAST_BASE + 1) : 1;
  localparam int LANE_BITS = LANES > 1 ? $clog2(LANES) : 1;
  localparam int POSITION_BITS = BASE_BITS + LANE_BITS;
  localparam int KEY_BITS = IN_BITS + POSITION_BITS;
  localparam logic [POSITION_BITS-1:0] FLIP = {POSITION_BITS{LAST_WINS == 0}};

  logic [BASE_BITS-1:0] base_q;  // the channel of lane 0
  logic [LANES*KEY_BITS-1:0] keys;
  logic [KEY_BITS-1:0] best;
  logic found, is_last_q;
  wire unused = &best;
  wire [POSITION_BITS-1:0] position = best[POSITION_BITS-1:0] ^ FLIP;
  wire [OUT_BITS-1:0] index =
      OUT_BITS'(position[LANE_BITS+:BASE_BITS]) + OUT_BITS'(position[LANE_BITS-1:0]);
  wire take = in_valid_i && in_ready_o;

  always_ff @(posedge clk_i)
    if (rst_i || (take && is_last_q)) begin
      base_q <= '0;
      is_last_q <= LAST_BASE == 0;
    end else if (take) begin
      base_q <= base_q + BASE_BITS'(LANES);
      is_last_q <= base_q == BASE_BITS'(LAST_BASE - LANES);
    end

  genvar l;
  generate
  for (l = 0; l < LANES; l = l + 1) begin : g_lane
    wire [POSITION_BITS-1:0] rank = {base_q, LANE_BITS'(l)} ^ FLIP;
    assign keys[l*KEY_BITS+:KEY_BITS] = {in_data_i[l*IN_BITS+:IN_BITS], rank};
  end
  endgenerate

  o2h_channel_reduce #(
      .LANES(LANES), .CHANNELS(CHANNELS), .IN_BITS(KEY_BITS), .OUT_BITS(KEY_BITS), .SUM(0)
  ) largest (
      .clk_i, .rst_i, .valid_i(take), .last_i(is_last_q), .values_i(keys), .valid_o(found),
      .result_o(best));

  // Every beat waits for a credit, and the last of a pixel spends it.
  o2h_result_queue #(.WIDTH(OUT_BITS), .CREDITS(QUEUE_CREDITS), .STYLE(QUEUE_STYLE)) results (
      .credit_o(in_ready_o), .spend_i(take && is_last_q), .valid_i(found), .last_i(1'b1),
      .data_i(index), .*);
endmodule
