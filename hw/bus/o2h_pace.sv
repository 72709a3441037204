// Lets one frame of a stream pass for each frame that has begun on another. An output that depends
// on no input would otherwise repeat as fast as it is taken. It may lag by fewer than 2^16 frames.
module o2h_pace #(
    parameter int LEADER_BEATS = 3,
    parameter int BEATS = 2
) (
    input  logic clk_i,
    input  logic rst_i,
    input  logic leader_step_i,  // a beat moves on the other stream
    input  logic in_valid_i,
    output logic in_ready_o,
    output logic out_valid_o,
    input  logic out_ready_i
);
  logic [(LEADER_BEATS > 1 ? $clog2(LEADER_BEATS) : 1)-1:0] leader_position;
  logic [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] unused_position;
  logic [16:0] balance_q;  // minus the frames that are owed, so the sign bit says if any are
  logic last, unused_last;

  assign out_valid_o = in_valid_i && balance_q[16];
  assign in_ready_o  = out_ready_i && balance_q[16];
  wire step = out_valid_o && out_ready_i;
  wire begins = leader_step_i && leader_position == '0;
  wire ends = step && last;

  o2h_counter #(.COUNT(LEADER_BEATS)) leader (
      .clk_i, .rst_i, .step_i(leader_step_i), .value_o(leader_position), .last_o(unused_last));
  o2h_counter #(.COUNT(BEATS)) beats (
      .clk_i, .rst_i, .step_i(step), .value_o(unused_position), .last_o(last));

  always_ff @(posedge clk_i)
    if (rst_i) balance_q <= '0;
    else if (begins != ends) balance_q <= balance_q + (ends ? 17'd1 : '1);
endmodule
