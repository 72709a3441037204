// Picks the item whose bit is set in `choice_i`, or zero if none is. The first item is lowest.
module o2h_one_hot_select #(
    parameter int WIDTH = 8,
    parameter int COUNT = 3
) (
    input  logic [COUNT*WIDTH-1:0] items_i,
    input  logic [      COUNT-1:0] choice_i,
    output logic [      WIDTH-1:0] item_o
);
  genvar i;
  generate
  for (i = 0; i < COUNT; i = i + 1) begin : g_item
    wire [WIDTH-1:0] masked = choice_i[i] ? items_i[i*WIDTH+:WIDTH] : WIDTH'(0);
    logic [WIDTH-1:0] so_far;
    if (i == 0) begin : g_first
      assign so_far = masked;
    end else begin : g_later
      assign so_far = g_item[i-1].so_far | masked;
    end
  end
  endgenerate
  assign item_o = g_item[COUNT-1].so_far;
endmodule
