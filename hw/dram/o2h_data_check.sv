// Compares the CRC of each job's beats with the one that was announced for it, at least a cycle
// before its last beat. Up to four jobs may be announced and not yet judged.
//
// Four cycles after a job's last beat, either passed_o is high for a cycle, or damaged_o rises.
// That stays until a reset, and no later job passes.
module o2h_data_check #(
    parameter int BEAT_BYTES = 8
) (
    input  logic                    clk_i,
    input  logic                    rst_i,
    input  logic                    announce_i,
    input  logic                    is_checked_i,     // else any data passes
    input  logic [            31:0] crc_i,
    input  logic                    beat_valid_i,
    input  logic                    beat_ends_job_i,
    input  logic [BEAT_BYTES*8-1:0] beat_i,
    output logic                    passed_o,
    output logic                    damaged_o
);
  logic [31:0] crc, expected;
  logic has_crc, is_checked, unused_is_announced, is_judged_q, is_wrong_q;

  o2h_crc #(.WIDTH(BEAT_BYTES * 8)) sum (
      .clk_i, .rst_i, .valid_i(beat_valid_i), .is_last_i(beat_ends_job_i), .data_i(beat_i),
      .crc_valid_o(has_crc), .crc_o(crc));
  o2h_beat_queue #(.WIDTH(33), .DEPTH(4)) jobs (
      .clk_i, .rst_i, .push_i(announce_i), .data_i({is_checked_i, crc_i}),
      .valid_o(unused_is_announced), .pop_i(has_crc), .data_o({is_checked, expected}));

  always_ff @(posedge clk_i) begin
    is_judged_q <= !rst_i && has_crc;
    is_wrong_q <= is_checked && crc != expected;
    passed_o <= !rst_i && is_judged_q && !is_wrong_q && !damaged_o;
    damaged_o <= !rst_i && (damaged_o || (is_judged_q && is_wrong_q));
  end
endmodule
