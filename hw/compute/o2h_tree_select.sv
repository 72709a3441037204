// Picks one of COUNT items, the first one lowest, without a register. It is a tree of
// o2h_one_of_four, which takes a third fewer LUTs than Yosys makes of a large o2h_select.
module o2h_tree_select #(
    parameter int WIDTH = 8,
    parameter int COUNT = 6,
    // Derived from the above; do not set.
    parameter int INDEX_BITS = COUNT > 1 ? $clog2(COUNT) : 1
) (
    input  logic [COUNT*WIDTH-1:0] items_i,
    input  logic [ INDEX_BITS-1:0] index_i,
    output logic [      WIDTH-1:0] item_o
);
  localparam int LEVELS = ($clog2(COUNT) + 1) / 2;

  wire [2*LEVELS:0] index = (2 * LEVELS + 1)'(index_i);
  wire unused = ^index;

  genvar l, n, c;
  generate
  for (l = 0; l <= LEVELS; l = l + 1) begin : g_level
    for (n = 0; (n << 2 * l) < COUNT; n = n + 1) begin : g_node
      logic [WIDTH-1:0] item;
      if (l == 0) begin : g_leaf
        assign item = items_i[n*WIDTH+:WIDTH];
      end else begin : g_choice
        localparam int BELOW = ((COUNT - 1) >> 2 * (l - 1)) + 1 - 4 * n;
        localparam int CHOICES = BELOW < 4 ? BELOW : 4;
        logic [CHOICES*WIDTH-1:0] choices;
        for (c = 0; c < CHOICES; c = c + 1) begin : g_below
          assign choices[c*WIDTH+:WIDTH] = g_level[l-1].g_node[4*n+c].item;
        end
        if (CHOICES > 2) begin : g_lut
          o2h_one_of_four #(.WIDTH(WIDTH), .COUNT(CHOICES)) u_choice (
              .index_i(index[2*(l-1)+:2]), .items_i((4 * WIDTH)'(choices)), .item_o(item));
        end else begin : g_few
          assign item = index[2*(l-1)] ? choices[(CHOICES-1)*WIDTH+:WIDTH] : choices[0+:WIDTH];
        end
      end
    end
  end
  endgenerate
  assign item_o = g_level[LEVELS].g_node[0].item;
endmodule
