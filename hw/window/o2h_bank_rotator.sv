// Rotates the words of BANKS memories toward the first by `turn_i` times BANKS / TURNS places.
// Up to 6 turns take one multiplexer and no cycle. More take a coarse multiplexer, a register and a
// fine one. Synthesis drops the parts whose results are not read.
module o2h_bank_rotator #(
    parameter int WIDTH = 8,
    parameter int BANKS = 4,
    parameter int TURNS = 2,
    // Derived from the above; do not set.
    parameter int TURN_BITS = $clog2(TURNS)
) (
    input  logic                   clk_i,
    input  logic [  TURN_BITS-1:0] turn_i,
    input  logic [BANKS*WIDTH-1:0] words_i,
    output logic [BANKS*WIDTH-1:0] words_o
);
  localparam int STEP = BANKS / TURNS;
  localparam int FINE_BITS = TURNS <= 6 ? TURN_BITS : TURNS <= 32 ? 2 : 3;
  localparam int FINE_TURNS = TURNS <= 6 ? TURNS : 1 << FINE_BITS;

  logic [FINE_BITS-1:0] fine_turn;
  logic [BANKS*WIDTH-1:0] coarse;
  generate
  if (TURNS <= 6) begin : g_one_stage
    wire unused = clk_i;
    assign fine_turn = turn_i;
    assign coarse = words_i;
  end else begin : g_two_stages
    logic [BANKS*WIDTH-1:0] turned;
    o2h_bank_turn #(
        .WIDTH(WIDTH), .BANKS(BANKS), .TURNS((TURNS + FINE_TURNS - 1) / FINE_TURNS),
        .STEP(STEP * FINE_TURNS)
    ) u_coarse (.turn_i(turn_i[TURN_BITS-1:FINE_BITS]), .words_i, .words_o(turned));
    always_ff @(posedge clk_i) begin
      fine_turn <= turn_i[FINE_BITS-1:0];
      coarse <= turned;
    end
  end
  endgenerate
  o2h_bank_turn #(.WIDTH(WIDTH), .BANKS(BANKS), .TURNS(FINE_TURNS), .STEP(STEP)) u_fine (
      .turn_i(fine_turn), .words_i(coarse), .words_o);
endmodule
