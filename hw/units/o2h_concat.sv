// Passes a run of beats from each input in turn, with its codes widened to OUT_BITS.
// Lists have 32 bits per input, the first one lowest.
module o2h_concat #(
    `include "o2h_queue_declare.svh"
    parameter int INPUTS = 2,
    parameter int LANES = 2,
    parameter int OUT_BITS = 8,
    parameter int IN_WIDTH = 24,  // of all inputs
    parameter logic [INPUTS*32-1:0] IN_BITS = {32'd4, 32'd8},
    parameter logic [INPUTS*32-1:0] POSITIONS = {32'd16, 32'd0},  // in in_data_i
    parameter logic [INPUTS*32-1:0] BEATS = {32'd3, 32'd2},
    parameter int BEAT_BITS = 2
) (
    input  logic                      clk_i,
    input  logic                      rst_i,
    input  logic [        INPUTS-1:0] in_valid_i,
    output logic [        INPUTS-1:0] in_ready_o,
    input  logic [      IN_WIDTH-1:0] in_data_i,
    output logic                      out_valid_o,
    input  logic                      out_ready_i,
    output logic [LANES*OUT_BITS-1:0] out_data_o
);
  localparam int WIDTH = LANES * OUT_BITS;

  logic [(INPUTS > 1 ? $clog2(INPUTS) : 1)-1:0] source;
  logic [BEAT_BITS-1:0] beat_q;
  logic [INPUTS-1:0] turn_q;  // `source`, one-hot
  logic [INPUTS-1:0] is_single, ends_next;  // per input: its run is one beat; one more beat is left
  logic [INPUTS*WIDTH-1:0] widened;
  logic [WIDTH-1:0] chosen, chosen_q;
  logic credit, run_ends_q, valid_q, unused_last;
  wire [INPUTS-1:0] following = INPUTS'({turn_q, turn_q[INPUTS-1]});
  wire take = credit && |(in_valid_i & turn_q);

  assign in_ready_o = credit ? turn_q : '0;

  genvar i, l;
  generate
  for (i = 0; i < INPUTS; i = i + 1) begin : g_input
    localparam int BITS = IN_BITS[32*i+:32], POSITION = POSITIONS[32*i+:32];
    assign is_single[i] = BEATS[32*i+:32] == 1;
    assign ends_next[i] = beat_q == BEAT_BITS'(BEATS[32*i+:32] - 2);
    for (l = 0; l < LANES; l = l + 1) begin : g_lane
      assign widened[i*WIDTH+l*OUT_BITS+:OUT_BITS] = OUT_BITS'(in_data_i[POSITION+l*BITS+:BITS]);
    end
  end
  endgenerate

  o2h_counter #(.COUNT(INPUTS)) sources (
      .clk_i, .rst_i, .step_i(take && run_ends_q), .value_o(source), .last_o(unused_last));
  o2h_select #(.WIDTH(WIDTH), .COUNT(INPUTS)) select (
      .items_i(widened), .index_i(source), .item_o(chosen));

  always_ff @(posedge clk_i)
    if (rst_i) begin
      turn_q <= INPUTS'(1);
      beat_q <= '0;
      run_ends_q <= is_single[0];
    end else if (take) begin
      if (run_ends_q) turn_q <= following;
      beat_q <= run_ends_q ? '0 : beat_q + 1'b1;
      run_ends_q <= run_ends_q ? |(is_single & following) : |(ends_next & turn_q);
    end

  always_ff @(posedge clk_i) begin
    valid_q  <= take && !rst_i;
    chosen_q <= chosen;
  end

  o2h_result_queue #(.WIDTH(WIDTH), .CREDITS(QUEUE_CREDITS), .STYLE(QUEUE_STYLE)) u_queue (
      .clk_i, .rst_i, .credit_o(credit), .spend_i(take), .valid_i(valid_q), .last_i(1'b1),
      .data_i(chosen_q), .out_valid_o, .out_ready_i, .out_data_o);
endmodule
