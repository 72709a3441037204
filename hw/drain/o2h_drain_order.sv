// The order in which a run's sums leave the array: chunk by chunk, each in GROUPS consecutive
// cycles. The first group is announced two cycles after the run's last beat, or four if maxima are
// taken. Every later step of the drain follows these marks at a fixed distance.
module o2h_drain_order #(
    parameter int GROUPS = 2,  // in a chunk
    // Derived from the above; do not set.
    parameter int GROUP_BITS = $clog2(GROUPS)
) (
    input  logic                clk_i,
    input  logic                rst_i,
    input  logic [         4:0] chunk_cycles_i,  // from one chunk to the next; at least GROUPS
    input  logic                takes_maximum_i,
    input  logic                suspends_i,      // take the time, but announce nothing
    input  logic                ends_run_i,
    input  logic                is_first_fold_i,
    input  logic                has_two_chunks_i,
    output logic                busy_o,
    output logic                valid_o,
    output logic [GROUP_BITS:0] group_o,         // in the fold
    output logic                opens_chunk_o,
    output logic                opens_tile_o
);
  // ended[n] is the end of a run n cycles ago.
  logic [3:1] ended, was_first_fold;
  logic had_two_chunks;
  always_ff @(posedge clk_i) begin
    ended <= rst_i ? '0 : {ended[2], ended[1] && takes_maximum_i, ends_run_i};
    was_first_fold <= {was_first_fold[2:1], is_first_fold_i};
    had_two_chunks <= has_two_chunks_i;
  end
  wire opens_run = (ended[1] && !takes_maximum_i) || ended[3];
  wire is_first_fold = takes_maximum_i ? was_first_fold[3] : was_first_fold[1];

  logic is_draining, has_next_chunk, ends_chunk;
  wire opens_second = is_draining && ends_chunk && has_next_chunk;
  wire opens_chunk = opens_run || opens_second;
  o2h_loop #(.BITS(5)) u_cycles (
      .clk_i, .restart_i(opens_run), .count_i(chunk_cycles_i), .step_i(1'b1), .last_o(ends_chunk));

  always_ff @(posedge clk_i) begin
    if (opens_chunk) has_next_chunk <= opens_run && had_two_chunks;
    group_o <= opens_chunk ? {opens_second, GROUP_BITS'(0)} : group_o + 1'b1;
    if (rst_i) begin
      {is_draining, valid_o, opens_chunk_o, opens_tile_o} <= '0;
    end else begin
      is_draining <= opens_chunk || (is_draining && !ends_chunk);
      valid_o <= opens_chunk ? !suspends_i : valid_o && !(&group_o[GROUP_BITS-1:0]);
      opens_chunk_o <= opens_chunk && !suspends_i;
      opens_tile_o <= opens_run && is_first_fold && !suspends_i;
    end
  end
  assign busy_o = ended != '0 || is_draining;
endmodule
