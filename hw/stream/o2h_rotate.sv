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
  localparam int AMOUNT_BITS = $clog2(COUNT);
  localparam int STAGES = (AMOUNT_BITS + 1) / 2;

  genvar s;
  generate
  for (s = 0; s <= STAGES; s = s + 1) begin : g_stage
    logic [COUNT*WIDTH-1:0] items;
    if (s == 0) begin : g_input
      assign items = items_i;
    end else begin : g_turn
      localparam int LOW = 2 * (s - 1);
      localparam int BITS = AMOUNT_BITS - LOW > 1 ? 2 : 1;
      o2h_turn #(
          .WIDTH(WIDTH),
          .COUNT(COUNT),
          .PLACES(UP != 0 ? COUNT - (1 << LOW) : 1 << LOW),
          .AMOUNT_BITS(BITS)
      ) turn (
          .items_i (g_stage[s-1].items),
          .amount_i(amount_i[LOW+:BITS]),
          .items_o (items)
      );
    end
  end
  endgenerate
  assign items_o = g_stage[STAGES].items;
endmodule
