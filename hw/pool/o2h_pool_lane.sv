// One channel of one pixel of o2h_pool: the maximum or the sum of a window that comes TAPS codes
// per cycle. Floating codes take a cycle to become levels, and a tree joins the taps. If a window
// takes SEVERAL_PASSES, a sum then takes one more cycle and a maximum two. `result_o` holds for one
// cycle.
module o2h_pool_lane #(
    parameter int MAXIMUM = 1,
    parameter int TAPS = 1,
    parameter int SEVERAL_PASSES = 1,
    parameter int IN_BITS = 8,
    parameter int LEVEL_BITS = IN_BITS,
    parameter int SUM_BITS = IN_BITS
) (
    input  logic                    clk_i,
    input  logic [TAPS*IN_BITS-1:0] codes_i,
    input  logic                    continues_i,  // the tree's result is not a window's first
    output logic [    SUM_BITS-1:0] result_o
);
  logic [TAPS*LEVEL_BITS-1:0] unpacked, levels;
  logic [SUM_BITS-1:0] value;
  genvar t;
  generate
  for (t = 0; t < TAPS; t = t + 1) begin : g_tap
    o2h_unpack #(.CODE_BITS(IN_BITS), .LEVEL_BITS(LEVEL_BITS)) u_unpack (
        .code_i(codes_i[t*IN_BITS+:IN_BITS]), .level_o(unpacked[t*LEVEL_BITS+:LEVEL_BITS]));
  end
  endgenerate
  o2h_delay #(.WIDTH(TAPS * LEVEL_BITS), .STAGES(LEVEL_BITS > IN_BITS ? 1 : 0)) u_levels (
      .clk_i, .rst_i(1'b0), .data_i(unpacked), .data_o(levels));
  o2h_reduce_tree #(
      .COUNT(TAPS), .IN_BITS(LEVEL_BITS), .OUT_BITS(SUM_BITS), .SUM(MAXIMUM == 0 ? 1 : 0)
  ) u_tree (.clk_i, .values_i(levels), .result_o(value));

  generate
  if (SEVERAL_PASSES == 0) begin : g_one_pass
    wire unused = continues_i;
    assign result_o = value;
  end else if (MAXIMUM == 0) begin : g_sum
    always_ff @(posedge clk_i) result_o <= (continues_i ? result_o : '0) + value;
  end else begin : g_maximum
    // No comparator lies in the loop. A value is compared both with the one before it and with the
    // maximum before that one, and a cycle later it is known which of the two counts.
    logic [SUM_BITS-1:0] value_q;
    logic continues_q, beats_previous_q, beats_earlier_q, took_q;
    wire takes = !continues_q || (took_q ? beats_previous_q : beats_earlier_q);
    always_ff @(posedge clk_i) begin
      value_q <= value;
      continues_q <= continues_i;
      beats_previous_q <= value > value_q;
      beats_earlier_q <= value > result_o;
      took_q <= takes;
      if (takes) result_o <= value_q;
    end
  end
  endgenerate
endmodule
