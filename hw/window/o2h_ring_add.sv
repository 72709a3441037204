// Moves a place in a ring of SIZE places forward by one of several constant DISTANCES, each less
// than SIZE. If SIZE is no power of two, the sum and the wrapped sum are formed side by side.
module o2h_ring_add #(
    parameter int SIZE = 3,
    parameter int CHOICE_BITS = 1,
    parameter logic [(32<<CHOICE_BITS)-1:0] DISTANCES = 0,  // 32 bits each, the first one lowest
    // Derived from the above; do not set.
    parameter int BITS = SIZE > 1 ? $clog2(SIZE) : 1
) (
    input  logic [       BITS-1:0] place_i,
    input  logic [CHOICE_BITS-1:0] choice_i,
    output logic [       BITS-1:0] place_o,
    output logic                   wraps_o
);
  // Each distance with as much more as makes the sum carry when it reaches SIZE.
  function automatic logic [(32<<CHOICE_BITS)-1:0] raised(input int more);
    for (int c = 0; c < 1 << CHOICE_BITS; c++) raised[32*c+:32] = DISTANCES[32*c+:32] + more;
  endfunction
  localparam logic [(32<<CHOICE_BITS)-1:0] RAISED = raised((1 << BITS) - SIZE);

  logic [BITS-1:0] wrapped;
  assign {wraps_o, wrapped} = {1'b0, place_i} + {1'b0, RAISED[{choice_i, 5'd0}+:BITS]};
  assign place_o = SIZE == 1 << BITS || wraps_o ? wrapped :
                   place_i + DISTANCES[{choice_i, 5'd0}+:BITS];
endmodule
