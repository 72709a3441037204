// The sum or the maximum of COUNT unsigned values, clog2(COUNT) cycles after them.
module o2h_reduce_tree #(
    parameter int COUNT = 3,
    parameter int IN_BITS = 8,
    parameter int OUT_BITS = 10,
    parameter int SUM = 1
) (
    input  logic                     clk_i,
    input  logic [COUNT*IN_BITS-1:0] values_i,
    output logic [     OUT_BITS-1:0] result_o
);
  localparam int LEVELS = $clog2(COUNT);

  genvar l, n;
  generate
  for (l = 0; l <= LEVELS; l = l + 1) begin : g_level
    localparam int GROWN_BITS = SUM != 0 ? IN_BITS + l : IN_BITS;
    localparam int BITS = GROWN_BITS < OUT_BITS ? GROWN_BITS : OUT_BITS;
    for (n = 0; (n << l) < COUNT; n = n + 1) begin : g_node
      logic [BITS-1:0] value;
      if (l == 0) begin : g_leaf
        assign value = values_i[n*IN_BITS+:IN_BITS];
      end else if (((2 * n + 1) << (l - 1)) >= COUNT) begin : g_odd
        always_ff @(posedge clk_i) value <= BITS'(g_level[l-1].g_node[2*n].value);
      end else begin : g_pair
        wire [BITS-1:0] left = BITS'(g_level[l-1].g_node[2*n].value);
        wire [BITS-1:0] right = BITS'(g_level[l-1].g_node[2*n+1].value);
        always_ff @(posedge clk_i) value <= SUM != 0 ? left + right : left > right ? left : right;
      end
    end
  end
  endgenerate

  wire unused = clk_i;
  assign result_o = OUT_BITS'(g_level[LEVELS].g_node[0].value);
endmodule
