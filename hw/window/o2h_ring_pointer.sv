// A position in a ring whose places are dealt round TURNS memories of DEPTH words, WORDS to a
// place. Each step makes one of eight constant jumps: jump j goes PLACES[j] places and OFFSETS[j]
// words on, and either may be negative.
//
// `turn_o` is the memory of the position before the present step. `address_o` is that position's
// address: at once if there is one memory, and else a cycle later.
module o2h_ring_pointer #(
    parameter int TURNS = 1,
    parameter int DEPTH = 2,
    parameter int WORDS = 1,
    parameter int FIRST_PLACE = 0,
    parameter logic [8*32-1:0] PLACES = 256'd0,  // 32 bits per jump, the first one lowest
    parameter logic [8*32-1:0] OFFSETS = 256'd0,
    // Derived from the above; do not set.
    parameter int TURN_BITS = TURNS > 1 ? $clog2(TURNS) : 1,
    parameter int ADDRESS_BITS = DEPTH > 1 ? $clog2(DEPTH) : 1
) (
    input  logic                    clk_i,
    input  logic                    rst_i,
    input  logic                    step_i,
    input  logic [             2:0] jump_i,
    output logic [   TURN_BITS-1:0] turn_o,
    output logic [ADDRESS_BITS-1:0] address_o
);
  // Moves of some places and words, as {address moves if the turn wraps, address moves, turn
  // moves}.
  function automatic logic [24*32-1:0] moves(input logic [8*32-1:0] places,
                                             input logic [8*32-1:0] offsets);
    int place, new_turn, forward;
    for (int j = 0; j < 8; j++) begin
      place = places[32*j+:32];  // on their own, so that every tool takes them as signed
      forward = offsets[32*j+:32];
      new_turn = (place % TURNS + TURNS) % TURNS;
      forward = (forward + (place - new_turn) / TURNS * WORDS) % DEPTH + DEPTH;
      moves[32*j+:32] = new_turn;
      moves[32*(8+j)+:32] = forward % DEPTH;
      moves[32*(16+j)+:32] = (forward + WORDS) % DEPTH;
    end
  endfunction
  localparam logic [24*32-1:0] MOVES = moves(PLACES, OFFSETS);
  localparam logic [24*32-1:0] TO_FIRST = moves(256'(FIRST_PLACE), 256'd0);

  logic step, unused_wraps;
  logic [3:0] move;
  logic [ADDRESS_BITS-1:0] next_address;
  generate
  if (TURNS == 1) begin : g_one_memory
    assign turn_o = 1'b0;
    assign step = step_i;
    assign move = {1'b0, jump_i};
  end else begin : g_turns
    logic wraps;
    logic [TURN_BITS-1:0] next_turn;
    o2h_ring_add #(.SIZE(TURNS), .CHOICE_BITS(3), .DISTANCES(MOVES[0+:8*32])) u_turn (
        .place_i(turn_o), .choice_i(jump_i), .place_o(next_turn), .wraps_o(wraps));
    always_ff @(posedge clk_i) begin
      if (rst_i) turn_o <= TO_FIRST[0+:TURN_BITS];
      else if (step_i) turn_o <= next_turn;
      step <= !rst_i && step_i;
      move <= {wraps, jump_i};
    end
  end
  endgenerate

  o2h_ring_add #(.SIZE(DEPTH), .CHOICE_BITS(4), .DISTANCES(MOVES[8*32+:16*32])) u_address (
      .place_i(address_o), .choice_i(move), .place_o(next_address), .wraps_o(unused_wraps));
  always_ff @(posedge clk_i)
    if (rst_i) address_o <= TO_FIRST[8*32+:ADDRESS_BITS];
    else if (step) address_o <= next_address;
endmodule
