// The rules of o2h_result_queue, for model_checker.h. The pipeline in front of it spends a credit
// whenever it likes, and delivers from one to BEATS beats for it after any delays.
//
// A beat carries a bit that turns from zero to one at a free moment, as in handshake_rules.sv, so
// an overflow shows as a wrong bit. It also carries its own mark of being the last.
module queue_rules #(
    parameter int CREDITS = 2,
    parameter int BEATS = 1,
    parameter int IS_IN_BLOCKS = 0
) (
    input  logic clk_i,
    input  logic reset_i,
    input  logic sabotage_i,  // the queue takes its output to be always ready
    input  logic wants_i,
    input  logic delivers_i,
    input  logic ends_i,
    input  logic turns_i,
    input  logic out_ready_i,
    output logic broken_o
);
  localparam int LATENCY = 3;

  logic started_q = 1'b0;
  wire rst_i = reset_i || !started_q;
  always_ff @(posedge clk_i) started_q <= 1'b1;

  // Credits that are spent and not yet available again, and those of them still in the pipeline.
  logic [3:0] spent_q, under_way_q;
  logic [3:0] inside_q, zeros_q;  // beats in the queue, and the zeros among them
  logic [1:0] beat_q, owed_q;
  logic has_turned_q, was_refunded_q, waiting_q;
  logic credit, out_valid, out_last, out_bit;

  wire spend = wants_i && credit;
  wire valid = delivers_i && (under_way_q != 0 || spend);
  wire last = ends_i || beat_q == BEATS - 1;
  wire in_bit = has_turned_q || turns_i;
  wire takes = out_valid && out_ready_i;

  o2h_result_queue #(
      .WIDTH(2), .CREDITS(CREDITS), .BEATS(BEATS), .STYLE(IS_IN_BLOCKS != 0 ? "block" : "logic")
  ) queue (
      .clk_i, .rst_i, .credit_o(credit), .spend_i(spend), .valid_i(valid), .last_i(last),
      .data_i({last, in_bit}), .out_valid_o(out_valid), .out_ready_i(out_ready_i || sabotage_i),
      .out_data_o({out_last, out_bit}));

  always_ff @(posedge clk_i)
    if (rst_i) begin
      {spent_q, under_way_q, inside_q, zeros_q, beat_q, owed_q} <= '0;
      {has_turned_q, was_refunded_q, waiting_q} <= '0;
    end else begin
      spent_q <= spent_q + spend - was_refunded_q;
      under_way_q <= under_way_q + spend - (valid && last);
      inside_q <= inside_q + valid - takes;
      zeros_q <= zeros_q + (valid && !in_bit) - (takes && zeros_q != 0);
      if (valid) beat_q <= last ? 0 : beat_q + 1;
      if (valid) has_turned_q <= in_bit;
      owed_q <= inside_q != 0 && !out_valid ? owed_q + 1 : 0;
      was_refunded_q <= takes && out_last;
      waiting_q <= out_valid && !takes;
    end

  wire miscounts = credit != spent_q < CREDITS;
  wire loses_a_credit = under_way_q == 0 && inside_q == 0 && spent_q != was_refunded_q;
  wire withdraws = waiting_q && !out_valid;
  wire invents = out_valid && (inside_q == 0 || out_bit != (zeros_q == 0));
  wire withholds = owed_q == LATENCY;
  assign broken_o =
      started_q && (miscounts || loses_a_credit || withdraws || invents || withholds);
endmodule
