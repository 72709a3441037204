// One stage of o2h_rotate: turns COUNT items toward the first by `amount_i` times PLACES. With two
// bits of amount it is one six-input LUT per bit, and as a module of its own it stays that.
(* keep_hierarchy = "yes" *)
module o2h_turn #(
    parameter int WIDTH = 8,
    parameter int COUNT = 3,
    parameter int PLACES = 1,
    parameter int AMOUNT_BITS = 2
) (
    input  logic [COUNT*WIDTH-1:0] items_i,
    input  logic [AMOUNT_BITS-1:0] amount_i,
    output logic [COUNT*WIDTH-1:0] items_o
);
  genvar s;
  generate
  for (s = 0; s < AMOUNT_BITS; s = s + 1) begin : g_bit
    localparam int CUT = (PLACES << s) % COUNT * WIDTH;
    logic [COUNT*WIDTH-1:0] earlier, items;
    if (s == 0) begin : g_first
      assign earlier = items_i;
    end else begin : g_later
      assign earlier = g_bit[s-1].items;
    end
    assign items = amount_i[s] ? {earlier[CUT-1:0], earlier[COUNT*WIDTH-1:CUT]} : earlier;
  end
  endgenerate
  assign items_o = g_bit[AMOUNT_BITS-1].items;
endmodule
