// One stage of o2h_bank_rotator: rotates by `turn_i` times STEP places, for up to eight TURNS.
module o2h_bank_turn #(
    parameter int WIDTH = 8,
    parameter int BANKS = 4,
    parameter int TURNS = 2,
    parameter int STEP = 1,
    // Derived from the above; do not set.
    parameter int TURN_BITS = $clog2(TURNS)
) (
    input  logic [  TURN_BITS-1:0] turn_i,
    input  logic [BANKS*WIDTH-1:0] words_i,
    output logic [BANKS*WIDTH-1:0] words_o
);
  genvar b, t;
  generate
  for (b = 0; b < BANKS; b = b + 1) begin : g_bank
    wire [WIDTH-1:0] choices[0:7];
    for (t = 0; t < 8; t = t + 1) begin : g_choice
      assign choices[t] = t < TURNS ? words_i[(b+t*STEP)%BANKS*WIDTH+:WIDTH] : '0;
    end

    logic [WIDTH-1:0] lower;
    if (TURNS == 2) begin : g_two
      assign lower = turn_i ? choices[1] : choices[0];
    end else begin : g_four
      o2h_one_of_four #(.WIDTH(WIDTH), .COUNT(TURNS == 3 ? 3 : 4)) u_lower (
          .index_i(turn_i[1:0]), .items_i({choices[3], choices[2], choices[1], choices[0]}),
          .item_o(lower));
    end

    if (TURNS <= 4) begin : g_lower_only
      assign words_o[b*WIDTH+:WIDTH] = lower;
    end else if (TURNS <= 6) begin : g_up_to_six
      assign words_o[b*WIDTH+:WIDTH] =
          !turn_i[2] ? lower : TURNS == 6 && turn_i[0] ? choices[5] : choices[4];
    end else begin : g_up_to_eight
      logic [WIDTH-1:0] upper;
      o2h_one_of_four #(.WIDTH(WIDTH), .COUNT(TURNS - 4)) u_upper (
          .index_i(turn_i[1:0]), .items_i({choices[7], choices[6], choices[5], choices[4]}),
          .item_o(upper));
      assign words_o[b*WIDTH+:WIDTH] = turn_i[2] ? upper : lower;
    end
  end
  endgenerate
endmodule
