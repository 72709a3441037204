// Writes the beats of a stream into an o2h_banked_ring. A place is the pixels of one beat, and
// places are dealt round TURNS sets of banks. Each row is followed by GAP places that stay unused.
module o2h_ring_writer #(
    parameter int WIDTH = 8,
    parameter int TURNS = 1,
    parameter int DEPTH = 2,
    parameter int WORDS = 1,  // of a place
    parameter int GAP = 0,  // only with several TURNS
    parameter int FIRST_TURN = 0,
    // Derived from the above; do not set.
    parameter int ADDRESS_BITS = DEPTH > 1 ? $clog2(DEPTH) : 1
) (
    input  logic                    clk_i,
    input  logic                    rst_i,
    input  logic                    valid_i,
    input  logic                    ready_i,
    input  logic                    ends_place_i,
    input  logic                    ends_row_i,    // the place does
    input  logic [       WIDTH-1:0] data_i,
    output logic [       TURNS-1:0] write_o,
    output logic [ADDRESS_BITS-1:0] address_o,
    output logic [       WIDTH-1:0] data_o
);
  wire accept = valid_i && ready_i;

  generate
  if (TURNS == 1) begin : g_direct
    // The next word is free whenever there is room, so it may be written before its beat is valid.
    logic unused_last;
    wire unused = ^{ends_place_i, ends_row_i};
    assign write_o = ready_i;
    assign data_o  = data_i;
    o2h_counter #(.COUNT(DEPTH)) u_address (
        .clk_i, .rst_i, .step_i(accept), .value_o(address_o), .last_o(unused_last));
  end else begin : g_dealt
    localparam int TURN_BITS = $clog2(TURNS);
    logic [TURN_BITS-1:0] turn;
    // Jumps 0 and 2 go to the next word, 1 to the next place and 3 to the next row.
    o2h_ring_pointer #(
        .TURNS(TURNS), .DEPTH(DEPTH), .WORDS(WORDS), .FIRST_PLACE(FIRST_TURN),
        .PLACES({128'd0, 32'(1 + GAP), 32'd0, 32'd1, 32'd0}),
        .OFFSETS({128'd0, {2{32'(1 - WORDS), 32'd1}}})
    ) u_pointer (
        .clk_i, .rst_i, .step_i(accept), .jump_i({1'b0, GAP > 0 && ends_row_i, ends_place_i}),
        .turn_o(turn), .address_o);
    always_ff @(posedge clk_i) begin
      for (int t = 0; t < TURNS; t++) write_o[t] <= accept && turn == TURN_BITS'(t);
      data_o <= data_i;
    end
  end
  endgenerate
endmodule
