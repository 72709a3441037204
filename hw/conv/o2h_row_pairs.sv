// Takes two rows of an image side by side, {lower, upper}, and gives them one after the other. Each
// waits in a FIFO. A row has ROW_BEATS beats; if ROWS is odd, the last lower row is dropped.
module o2h_row_pairs #(
    parameter int WIDTH = 8,
    parameter int ROW_BEATS = 2,
    parameter int ROWS = 3,
    parameter int UPPER_DEPTH = 2,
    parameter logic [8*16-1:0] UPPER_STYLE = "logic",
    parameter int LOWER_DEPTH = 2,  // at least ROW_BEATS
    parameter logic [8*16-1:0] LOWER_STYLE = "logic"
) (
    input  logic               clk_i,
    input  logic               rst_i,
    input  logic               in_valid_i,
    output logic               in_ready_o,
    input  logic [2*WIDTH-1:0] in_data_i,
    output logic               out_valid_o,
    input  logic               out_ready_i,
    output logic [  WIDTH-1:0] out_data_o
);
  localparam bit DROPS = ROWS % 2 == 1;
  localparam int PAIRS = DROPS ? (ROWS + 1) / 2 : 1;  // counted only to find a last, single row

  // Where the input (side 0) and the output (side 1) have come to.
  logic [1:0] moves, last_beat, last_pair;
  logic is_lower_q;
  assign moves = {out_valid_o && out_ready_i, in_valid_i && in_ready_o};
  genvar s;
  generate
  for (s = 0; s < 2; s = s + 1) begin : g_side
    logic [(ROW_BEATS > 1 ? $clog2(ROW_BEATS) : 1)-1:0] unused_beat;
    logic [(PAIRS > 1 ? $clog2(PAIRS) : 1)-1:0] unused_pair;
    wire ends_upper_row = moves[s] && last_beat[s] && (s == 0 || !is_lower_q);
    o2h_counter #(.COUNT(ROW_BEATS)) u_beat (
        .clk_i, .rst_i, .step_i(moves[s]), .value_o(unused_beat), .last_o(last_beat[s]));
    o2h_counter #(.COUNT(PAIRS)) u_pair (
        .clk_i, .rst_i, .step_i(ends_upper_row), .value_o(unused_pair), .last_o(last_pair[s]));
  end
  endgenerate
  always_ff @(posedge clk_i)
    if (rst_i) is_lower_q <= 1'b0;
    else if (moves[1] && last_beat[1]) is_lower_q <= !is_lower_q && !(DROPS && last_pair[1]);

  logic [1:0] ready, valid;
  logic [WIDTH-1:0] upper, lower;
  o2h_fifo #(.WIDTH(WIDTH), .DEPTH(UPPER_DEPTH), .STORE_STYLE(UPPER_STYLE)) u_upper (
      .clk_i, .rst_i, .in_valid_i(moves[0]), .in_ready_o(ready[0]), .in_data_i(in_data_i[0+:WIDTH]),
      .out_valid_o(valid[0]), .out_ready_i(out_ready_i && !is_lower_q), .out_data_o(upper));
  o2h_fifo #(.WIDTH(WIDTH), .DEPTH(LOWER_DEPTH), .STORE_STYLE(LOWER_STYLE)) u_lower (
      .clk_i, .rst_i, .in_valid_i(moves[0] && !(DROPS && last_pair[0])), .in_ready_o(ready[1]),
      .in_data_i(in_data_i[WIDTH+:WIDTH]), .out_valid_o(valid[1]),
      .out_ready_i(out_ready_i && is_lower_q), .out_data_o(lower));
  assign in_ready_o  = &ready;
  assign out_valid_o = valid[is_lower_q];
  assign out_data_o  = is_lower_q ? lower : upper;
endmodule
