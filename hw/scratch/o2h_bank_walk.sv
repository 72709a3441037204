// The banks of a Walk. `bank_o` is that of the pixel which the next `step_i` leaves, and `wraps_o`
// says a cycle after a step whether it wrapped.
module o2h_bank_walk #(
    parameter int BANKS = 3,
    // Derived from the above; do not set.
    parameter int BANK_BITS = BANKS > 1 ? $clog2(BANKS) : 1
) (
    input  logic                 clk_i,
    input  logic [     9*32-1:0] walk_i,
    input  logic                 restart_i,   // overrides a step
    input  logic                 step_i,
    input  logic                 ends_row_i,
    output logic [BANK_BITS-1:0] bank_o,
    output logic                 wraps_o
);
  wire [BANK_BITS-1:0] first = walk_i[3*32+:BANK_BITS];
  wire [BANK_BITS-1:0] column_step = walk_i[5*32+:BANK_BITS];
  wire [BANK_BITS-1:0] row_step = walk_i[7*32+:BANK_BITS];
  wire unused = ^walk_i;

  // Both sums are made, since choosing the step first would lengthen the loop.
  logic [BANK_BITS-1:0] in_row, in_next_row;
  logic wraps_in_row, wraps_in_next_row;
  o2h_bank_add #(.BANKS(BANKS)) u_in_row (
      .bank_i(bank_o), .distance_i(column_step), .bank_o(in_row), .wraps_o(wraps_in_row));
  o2h_bank_add #(.BANKS(BANKS)) u_in_next_row (
      .bank_i(bank_o), .distance_i(row_step), .bank_o(in_next_row), .wraps_o(wraps_in_next_row));

  always_ff @(posedge clk_i) begin
    if (restart_i) bank_o <= first;
    else if (step_i) bank_o <= ends_row_i ? in_next_row : in_row;
    wraps_o <= ends_row_i ? wraps_in_next_row : wraps_in_row;
  end
endmodule
