// One lane of o2h_epilogue_table, from a position to its result, in 5 + STAGES cycles.
//
// A position lies between an even and an odd entry, in either order. The lane starts from the even
// one, and moves towards the odd one by the position's distance. That needs no swap of the two.
module o2h_epilogue_table_lane #(
    parameter int POSITION_BITS = 16,
    parameter int SHIFT_BITS = 3,
    parameter int INDEX_BITS = 11,
    parameter int FRACTION_BITS = 7,
    parameter int CODE_BITS = 16,
    parameter int ENTRY_BITS = 16,
    parameter int RESULT_BITS = 16,  // the larger of those two
    parameter int STAGES = 4,  // these three are of its o2h_multiply_add
    parameter int WIDE_PORT = 25,
    parameter int NARROW_PORT = 18
) (
    input logic clk_i,

    // Steady.
    input logic                  is_bypassed_i,  // the result is the code in the position
    input logic [SHIFT_BITS-1:0] fraction_bits_i,
    input logic [INDEX_BITS-1:0] last_index_i,
    input logic [ENTRY_BITS-1:0] last_entry_i,

    input  logic [POSITION_BITS-1:0] position_i,
    input  logic                     is_idle_i,       // the index is 0, whatever the position
    input  logic [   INDEX_BITS-2:0] first_pair_i,    // a cycle after the position
    output logic [   INDEX_BITS-2:0] even_address_o,  // these two, two cycles after it
    output logic [   INDEX_BITS-2:0] odd_address_o,
    input  logic [   ENTRY_BITS-1:0] even_entry_i,    // these two, four cycles after it
    input  logic [   ENTRY_BITS-1:0] odd_entry_i,
    output logic [  RESULT_BITS-1:0] result_o
);
  localparam int PLACE_BITS = INDEX_BITS + FRACTION_BITS;

  logic [INDEX_BITS-1:0] index_q;
  logic [FRACTION_BITS-1:0] fraction_q;
  logic [FRACTION_BITS:0] back_q, back;  // minus the distance from the even entry
  logic [CODE_BITS-1:0] code;
  logic is_last;
  logic [RESULT_BITS-1:0] start_q;
  logic [ENTRY_BITS:0] drop_q;  // from the even entry to the odd one
  logic [3*(FRACTION_BITS/2+1)-1:0] digits;

  wire [PLACE_BITS+POSITION_BITS-1:0] place =
      (PLACE_BITS + POSITION_BITS)'(position_i) << FRACTION_BITS >> fraction_bits_i;
  wire is_even = !index_q[0];
  wire [INDEX_BITS-1:0] next_index = {first_pair_i, 1'b1} + index_q;
  wire [ENTRY_BITS-1:0] even_entry = is_last ? last_entry_i : even_entry_i;
  wire [RESULT_BITS-1:0] start = is_bypassed_i ? RESULT_BITS'(code) : RESULT_BITS'(even_entry);
  wire unused = &{place, next_index[0]};

  always_ff @(posedge clk_i) begin
    {index_q, fraction_q} <= is_idle_i ? '0 : place[PLACE_BITS-1:0];

    even_address_o <= next_index[INDEX_BITS-1:1];
    odd_address_o <= first_pair_i + index_q[INDEX_BITS-1:1];
    back_q <= ({index_q[0], fraction_q} ^ {(FRACTION_BITS + 1) {is_even}}) +
        (FRACTION_BITS + 1)'(is_even);

    start_q <= start;
    drop_q <= is_bypassed_i ? '0 : {1'b0, start[ENTRY_BITS-1:0]} - {1'b0, odd_entry_i};
  end

  o2h_operand_delay #(.WIDTH(1), .STAGES(3)) last_delay (
      .clk_i, .data_i(index_q == last_index_i), .data_o(is_last));
  o2h_operand_delay #(.WIDTH(CODE_BITS), .STAGES(4)) code_delay (
      .clk_i, .data_i(position_i[CODE_BITS-1:0]), .data_o(code));
  o2h_operand_delay #(.WIDTH(FRACTION_BITS + 1), .STAGES(3)) back_delay (
      .clk_i, .data_i(back_q), .data_o(back));
  o2h_booth_digits #(.MULTIPLIER_BITS(FRACTION_BITS + 1), .STAGES(STAGES)) cut_back (
      .clk_i, .multiplier_i(back), .digits_o(digits));
  o2h_multiply_add #(
      .VALUE_BITS(ENTRY_BITS + 1), .MULTIPLIER_BITS(FRACTION_BITS + 1),
      .TOTAL_BITS(RESULT_BITS + FRACTION_BITS), .DROPPED_BITS(FRACTION_BITS), .STAGES(STAGES),
      .WIDE_PORT(WIDE_PORT), .NARROW_PORT(NARROW_PORT)
  ) interpolate (
      .clk_i, .value_i(drop_q), .digits_i(digits),
      .addend_i({start_q, FRACTION_BITS'(1 << (FRACTION_BITS - 1))}), .total_o(result_o));
endmodule
