// Cuts a signed multiplier into the digits that an o2h_multiply_add of the same STAGES takes. Digit
// r is the bits 2r + 1, 2r and 2r - 1, and stands for -2 to 2 times 4^r. For a multiplier built
// from adders it comes r cycles late. Lanes with the same multiplier share one of these.
module o2h_booth_digits #(
    parameter int MULTIPLIER_BITS = 6,
    parameter int STAGES = 3,
    // Derived from the above; do not set.
    parameter int ROWS = (MULTIPLIER_BITS + 1) / 2
) (
    input  logic                              clk_i,
    input  logic signed [MULTIPLIER_BITS-1:0] multiplier_i,
    output logic        [         3*ROWS-1:0] digits_o
);
  wire [2*ROWS:0] doubled = {(2 * ROWS)'(multiplier_i), 1'b0};

  genvar r;
  generate
  for (r = 0; r < ROWS; r = r + 1) begin : g_digit
    o2h_operand_delay #(.WIDTH(3), .STAGES(STAGES == ROWS ? r : 0)) skew (
        .clk_i, .data_i(doubled[2*r+:3]), .data_o(digits_o[3*r+:3]));
  end
  endgenerate
endmodule
