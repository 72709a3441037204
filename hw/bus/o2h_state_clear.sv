// Clears the state between two frames. After `start_i` no new frame may enter. Those that have
// begun at any input enter at all the others too, and once their results have left, it asks for a
// reset of the core. Any reset ends it.
module o2h_state_clear #(
    parameter int INPUTS = 2
) (
    input  logic              clk_i,
    input  logic              core_reset_i,
    input  logic              start_i,
    input  logic              busy_i,          // a frame is inside
    input  logic [INPUTS-1:0] input_ready_i,
    input  logic [INPUTS-1:0] input_taken_i,   // a beat moves
    input  logic [INPUTS-1:0] input_inside_i,  // it has part of a frame
    input  logic [INPUTS-1:0] input_done_i,
    output logic [INPUTS-1:0] input_hold_o,    // it must not start a frame
    output logic              waiting_o,
    output logic              reset_core_o
);
  // A beat takes three cycles to show in `busy_i`.
  logic [3:0] idle_q;
  logic [INPUTS-1:0] leads;
  logic unused_done, unused_uneven;
  logic [31:0] unused_count;

  o2h_frame_counter #(.PORTS(INPUTS)) frames (
      .clk_i, .rst_i(core_reset_i), .port_done_i(input_done_i), .done_o(unused_done),
      .uneven_o(unused_uneven), .leads_o(leads), .count_o(unused_count));

  // An input may catch up only from rest, when `leads` has counted all its frames.
  wire [INPUTS-1:0] resting = ~(input_taken_i | input_inside_i | input_done_i | leads);
  wire [INPUTS-1:0] behind = |{leads, input_inside_i} ? resting : '0;
  assign input_hold_o = waiting_o ? ~behind : '0;
  assign reset_core_o = idle_q[3];

  always_ff @(posedge clk_i) begin
    waiting_o <= !core_reset_i && (waiting_o || start_i);
    if (core_reset_i || !waiting_o || busy_i || |input_ready_i) idle_q <= '0;
    else idle_q <= {idle_q[2:0], 1'b1};
  end
endmodule
