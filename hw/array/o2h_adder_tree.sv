// Adds COUNT unsigned values in clog2(COUNT) cycles, and with each a bit worth one. An adder takes
// one such bit as its carry and passes the other on, so that one is left in `carry_o`.
module o2h_adder_tree #(
    parameter int COUNT = 3,
    parameter int BITS = 8,
    // Derived from the above; do not set.
    parameter int LEVELS = $clog2(COUNT)
) (
    input  logic                   clk_i,
    input  logic [ COUNT*BITS-1:0] values_i,
    input  logic [      COUNT-1:0] carries_i,
    output logic [BITS+LEVELS-1:0] sum_o,
    output logic                   carry_o
);
  genvar l, n;
  generate
  for (l = 0; l <= LEVELS; l = l + 1) begin : g_level
    for (n = 0; (n << l) < COUNT; n = n + 1) begin : g_node
      logic [BITS+l-1:0] sum;
      logic carry;
      if (l == 0) begin : g_leaf
        assign sum   = values_i[n*BITS+:BITS];
        assign carry = carries_i[n];
      end else if (((2 * n + 1) << (l - 1)) < COUNT) begin : g_add
        always_ff @(posedge clk_i) begin
          sum <= {1'b0, g_level[l-1].g_node[2*n].sum} + {1'b0, g_level[l-1].g_node[2*n+1].sum} +
              (BITS + l)'(g_level[l-1].g_node[2*n].carry);
          carry <= g_level[l-1].g_node[2*n+1].carry;
        end
      end else begin : g_pass
        always_ff @(posedge clk_i) begin
          sum   <= {1'b0, g_level[l-1].g_node[2*n].sum};
          carry <= g_level[l-1].g_node[2*n].carry;
        end
      end
    end
  end
  endgenerate

  wire unused = clk_i;
  assign sum_o   = g_level[LEVELS].g_node[0].sum;
  assign carry_o = g_level[LEVELS].g_node[0].carry;
endmodule
