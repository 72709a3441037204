// Picks one of the first COUNT of four items, three or four. That is one six-input LUT per bit, and
// as a module of its own it stays that; flattened, Yosys makes two smaller LUTs of it.
(* keep_hierarchy = "yes" *)
module o2h_one_of_four #(
    parameter int WIDTH = 8,
    parameter int COUNT = 4
) (
    input  logic [        1:0] index_i,
    input  logic [4*WIDTH-1:0] items_i,
    output logic [  WIDTH-1:0] item_o
);
  wire [WIDTH-1:0] lower = index_i[0] ? items_i[WIDTH+:WIDTH] : items_i[0+:WIDTH];
  wire [WIDTH-1:0] upper =
      COUNT == 4 && index_i[0] ? items_i[3*WIDTH+:WIDTH] : items_i[2*WIDTH+:WIDTH];
  assign item_o = index_i[1] ? upper : lower;
endmodule
