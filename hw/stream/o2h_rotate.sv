// Rotates COUNT items by `amount_i` places: toward the first item, or with UP toward the last.
module o2h_rotate #(
    parameter int WIDTH = 8,
    parameter int COUNT = 3,
    parameter int UP = 0
) (
    input  logic [  COUNT*WIDTH-1:0] items_i,
    input  logic [$clog2(COUNT)-1:0] amount_i,
    output logic [  COUNT*WIDTH-1:0] items_o
);
  localparam int STAGES = $clog2(COUNT);

  for (genvar s = 0; s <= STAGES; s++) begin : g_stage
    logic [COUNT*WIDTH-1:0] items;
    if (s == 0) begin : g_input
      assign items = items_i;
    end else begin : g_turn
      localparam int PLACES = 1 << (s - 1);
      localparam int CUT = (UP != 0 ? COUNT - PLACES : PLACES) * WIDTH;
      wire [COUNT*WIDTH-1:0] earlier = g_stage[s-1].items;
      assign items = amount_i[s-1] ? {earlier[CUT-1:0], earlier[COUNT*WIDTH-1:CUT]} : earlier;
    end
  end
  assign items_o = g_stage[STAGES].items;
endmodule
