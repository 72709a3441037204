// Adds up signed values, each times 256^shift_i, and wraps at SUM_BITS. The marks come with the
// value, but a cycle after it if MOST_SHIFT is above 1.
module o2h_accumulator #(
    parameter int VALUE_BITS = 18,
    parameter int SUM_BITS = 32,
    parameter int MOST_SHIFT = 1
) (
    input  logic                  clk_i,
    input  logic [VALUE_BITS-1:0] value_i,
    input  logic [           1:0] shift_i,
    input  logic                  adds_i,
    input  logic                  ends_i,    // `sum_o` takes the sum that includes this value
    input  logic                  clears_i,  // the next value starts a new sum
    output logic [  SUM_BITS-1:0] sum_o
);
  wire [SUM_BITS-1:0] value = SUM_BITS'({{SUM_BITS{value_i[VALUE_BITS-1]}}, value_i});
  wire [SUM_BITS-1:0] by_low_bit = MOST_SHIFT > 0 && shift_i[0] ? value << 8 : value;
  wire [SUM_BITS-1:0] by_both_bits = (MOST_SHIFT > 2 ? by_low_bit : value) << 16;
  wire [SUM_BITS-1:0] shifted = MOST_SHIFT > 1 && shift_i[1] ? by_both_bits : by_low_bit;

  logic [SUM_BITS-1:0] addend, partial;
  o2h_delay #(.WIDTH(SUM_BITS), .STAGES(MOST_SHIFT > 1 ? 1 : 0)) u_addend (
      .clk_i, .rst_i(1'b0), .data_i(shifted), .data_o(addend));

  wire [SUM_BITS-1:0] total = partial + addend;
  always_ff @(posedge clk_i) begin
    if (clears_i) partial <= '0;
    else if (adds_i) partial <= total;
    if (ends_i) sum_o <= total;
  end
endmodule
