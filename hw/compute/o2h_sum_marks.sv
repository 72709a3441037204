// Tells the accumulators and the maxima of o2h_pixel_sums what to do with a beat of o2h_sequencer,
// whose products are added up LATENCY cycles later. All outputs come from registers.
module o2h_sum_marks #(
    parameter int LATENCY = 16,
    parameter int MOST_SHIFT = 1
) (
    input  logic       clk_i,
    input  logic       rst_i,
    input  logic       start_i,
    input  logic       takes_maximum_i,
    input  logic       resumes_i,
    input  logic       suspends_i,
    input  logic       beat_i,
    input  logic [1:0] shift_i,
    input  logic       ends_tap_i,      // for a maximum, each input chunk counts as a tap
    input  logic       ends_run_i,
    output logic [1:0] shift_o,         // these four as in o2h_accumulator
    output logic       adds_o,
    output logic       ends_sum_o,
    output logic       clears_o,
    output logic       has_tap_o,       // a cycle after ends_sum_o
    output logic       is_first_tap_o,  // with has_tap_o
    output logic       ends_maximum_o   // a cycle after the last has_tap_o
);
  o2h_operand_delay #(.WIDTH(2), .STAGES(LATENCY)) u_shift (
      .clk_i, .data_i(shift_i), .data_o(shift_o));

  logic adds, ends_tap, ends_run;
  o2h_delay #(.WIDTH(3), .STAGES(MOST_SHIFT > 1 ? LATENCY : LATENCY - 1)) u_marks (
      .clk_i, .rst_i, .data_i({beat_i, ends_tap_i, ends_run_i && !suspends_i}),
      .data_o({adds, ends_tap, ends_run}));

  wire starts_anew = start_i && !resumes_i;
  wire ends_sum = takes_maximum_i ? ends_tap : ends_run;
  logic [1:0] ended_run;
  always_ff @(posedge clk_i) begin
    adds_o <= adds;
    ends_sum_o <= ends_sum;
    clears_o <= starts_anew || ends_sum;
    has_tap_o <= ends_sum_o;
    {ends_maximum_o, ended_run} <= {ended_run, ends_run};
    if (starts_anew) is_first_tap_o <= 1'b1;
    else if (has_tap_o) is_first_tap_o <= ended_run[1];
  end
endmodule
