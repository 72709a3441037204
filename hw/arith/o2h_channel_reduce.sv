// The sum or the maximum of the CHANNELS unsigned values of each pixel, which come LANES to a beat.
// `last_i` says that the beat ends its pixel. The result is valid for one cycle, clog2(LANES) + 2
// cycles after that beat. `values_i` goes straight into a register.
module o2h_channel_reduce #(
    parameter int LANES = 2,
    parameter int CHANNELS = 5,
    parameter int IN_BITS = 8,
    parameter int OUT_BITS = 8,
    parameter int SUM = 0
) (
    input  logic                     clk_i,
    input  logic                     rst_i,
    input  logic                     valid_i,
    input  logic                     last_i,
    input  logic [LANES*IN_BITS-1:0] values_i,
    output logic                     valid_o,
    output logic [     OUT_BITS-1:0] result_o
);
  localparam int LAST_LANES = (CHANNELS - 1) % LANES + 1;

  logic [LANES*IN_BITS-1:0] values_q;
  logic [OUT_BITS-1:0] of_beat;
  logic reduced, ends_pixel;

  always_ff @(posedge clk_i)
    values_q <= last_i ? (LANES * IN_BITS)'(values_i[LAST_LANES*IN_BITS-1:0]) : values_i;

  o2h_reduce_tree #(.COUNT(LANES), .IN_BITS(IN_BITS), .OUT_BITS(OUT_BITS), .SUM(SUM)) tree (
      .clk_i, .values_i(values_q), .result_o(of_beat));
  o2h_delay #(.WIDTH(2), .STAGES($clog2(LANES) + 1)) marks (
      .clk_i, .rst_i, .data_i({valid_i, valid_i && last_i}), .data_o({reduced, ends_pixel}));

  always_ff @(posedge clk_i) valid_o <= !rst_i && ends_pixel;

  generate
  if (CHANNELS <= LANES) begin : g_one_beat
    wire unused = reduced;
    always_ff @(posedge clk_i) result_o <= of_beat;
  end else begin : g_accumulate
    logic is_first_q;
    always_ff @(posedge clk_i) if (rst_i || reduced) is_first_q <= rst_i || ends_pixel;

    if (SUM != 0) begin : g_sum
      always_ff @(posedge clk_i) if (reduced) result_o <= (is_first_q ? '0 : result_o) + of_beat;
    end else begin : g_maximum
      // This loop is the slowest path. The borrow drives gates, which are quicker to reach than the
      // register's enable.
      wire [OUT_BITS:0] difference = {1'b0, result_o} - {1'b0, of_beat};
      wire [OUT_BITS-1:0] replaces = {OUT_BITS{is_first_q || difference[OUT_BITS]}};
      wire unused = &difference;
      always_ff @(posedge clk_i) if (reduced) result_o <= of_beat & replaces | result_o & ~replaces;
    end
  end
  endgenerate
endmodule
