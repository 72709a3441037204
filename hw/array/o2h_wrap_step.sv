// Follows a sum that has outgrown its field, without a register: `wraps` are its upper bits, and
// the field holds the rest. The sum has moved by less than half the field's range, so it wrapped
// if the field's top bit fell while the sum rose, or the other way round.
module o2h_wrap_step #(
    parameter int BITS = 4  // at most 4
) (
    input  logic [BITS-1:0] wraps_i,
    input  logic            top_before_i,
    input  logic            top_after_i,
    input  logic            rose_i,        // matters only if the top bit changed
    output logic [BITS-1:0] wraps_o
);
  // One up or one down, in a form that takes a LUT per bit and no carry chain.
  wire wrapped = top_before_i == rose_i && top_after_i != rose_i;
  wire [2:0] carries = 3'(wraps_i) ^ {3{!rose_i}};
  wire [3:0] flips = {&carries, &carries[1:0], carries[0], 1'b1} & {4{wrapped}};
  wire unused = ^flips;
  assign wraps_o = wraps_i ^ flips[BITS-1:0];
endmodule
