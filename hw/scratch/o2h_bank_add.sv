// The sum of two bank numbers, modulo BANKS, without a register.
module o2h_bank_add #(
    parameter int BANKS = 3,
    // Derived from the above; do not set.
    parameter int BANK_BITS = BANKS > 1 ? $clog2(BANKS) : 1
) (
    input  logic [BANK_BITS-1:0] bank_i,
    input  logic [BANK_BITS-1:0] distance_i,
    output logic [BANK_BITS-1:0] bank_o,
    output logic                 wraps_o
);
  localparam int SUMS = 2 << BANK_BITS;

  // A table takes one LUT for each bit, where a subtraction would take a second carry chain.
  function automatic logic [8*SUMS-1:0] remainders(input int banks);
    for (int sum = 0; sum < SUMS; sum++) remainders[8*sum+:8] = {sum >= banks, 7'(sum % banks)};
  endfunction
  localparam logic [8*SUMS-1:0] REMAINDERS = remainders(BANKS);

  wire [BANK_BITS:0] sum = {1'b0, bank_i} + {1'b0, distance_i};
  wire [7:0] entry = REMAINDERS[{sum, 3'b0}+:8];
  wire unused = ^entry;
  assign bank_o  = entry[BANK_BITS-1:0];
  assign wraps_o = entry[7];
endmodule
