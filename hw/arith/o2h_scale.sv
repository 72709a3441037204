// value * multiplier + offset, STAGES cycles after its operands, which come from registers. All
// are signed, and the result is known to fit RESULT_BITS. Its lowest DROPPED_BITS are left out.
//
// A narrow multiplier comes as DIGITS digits in base four, the lowest first. A digit is 0, 1 or 2,
// or 3 for -1. The sum starts at the offset, and each stage adds the value times one digit, so
// STAGES is at least DIGITS.
//
// With DIGITS = 0 the multiplier is a plain number, for an o2h_mac if it fits one DSP and
// otherwise for an o2h_multiply. STAGES is then at least 3.
module o2h_scale #(
    parameter int VALUE_BITS = 12,
    parameter int MULTIPLIER_BITS = 6,
    parameter int OFFSET_BITS = 14,
    parameter int RESULT_BITS = 18,
    parameter int DROPPED_BITS = 0,
    parameter int DIGITS = 3,
    parameter int STAGES = 3,
    parameter int A_PORT = 0,  // as in o2h_multiply
    parameter int B_PORT = 0
) (
    input  logic                                       clk_i,
    input  logic signed [              VALUE_BITS-1:0] value_i,
    input  logic        [         MULTIPLIER_BITS-1:0] multiplier_i,
    input  logic signed [             OFFSET_BITS-1:0] offset_i,
    output logic signed [RESULT_BITS-DROPPED_BITS-1:0] result_o
);
  localparam int KEPT_BITS = RESULT_BITS - DROPPED_BITS;
  localparam int DSP_SUM_BITS = 48;
  localparam logic FITS_ONE_DSP =
      VALUE_BITS <= A_PORT && MULTIPLIER_BITS <= B_PORT && RESULT_BITS <= DSP_SUM_BITS;

  // The bits of the offset plus a product.
  function automatic integer sum_bits(input integer multiplier_bits);
    sum_bits = VALUE_BITS + multiplier_bits;
    if (OFFSET_BITS > sum_bits) sum_bits = OFFSET_BITS;
    sum_bits = sum_bits + 1;
  endfunction

  // Each of the three forms below gives `result` after so many stages.
  localparam int FORM_STAGES = DIGITS > 0 ? DIGITS - 1 : FITS_ONE_DSP ? 3 : STAGES - 1;

  logic [RESULT_BITS-1:0] result;
  wire unused_dropped = &result;
  o2h_operand_delay #(.WIDTH(KEPT_BITS), .STAGES(STAGES - FORM_STAGES)) results (
      .clk_i, .data_i(result[DROPPED_BITS+:KEPT_BITS]), .data_o(result_o));

  genvar d;
  generate
  if (DIGITS > 0) begin : g_digits
    for (d = 0; d < DIGITS; d = d + 1) begin : g_stage
      localparam int BITS = sum_bits(2 * d + 2);
      localparam int ADDER_BITS = BITS - 2 * d;  // the bits below are settled
      logic signed [VALUE_BITS-1:0] value;
      logic [1:0] digit;
      logic signed [BITS-1:0] so_far, sum;

      o2h_operand_delay #(.WIDTH(2), .STAGES(d)) digit_line (
          .clk_i, .data_i(multiplier_i[2*d+:2]), .data_o(digit));

      if (d == 0) begin : g_first
        assign value  = value_i;
        assign so_far = BITS'(offset_i);
      end else begin : g_later
        logic signed [sum_bits(2*d)-1:0] sum_q;
        o2h_operand_delay #(.WIDTH(VALUE_BITS)) value_register (
            .clk_i, .data_i(g_stage[d-1].value), .data_o(value));
        always_ff @(posedge clk_i) sum_q <= g_stage[d-1].sum;
        assign so_far = BITS'(sum_q);
      end

      // The stage subtracts the negated row. Synthesis cannot swap the operands of a subtraction,
      // so on Xilinx parts the row shares the carry chain's LUTs. Negating is inverting and adding
      // one, which is the borrow from an extra bit at the bottom. Masks stand in for a case
      // statement, whose branches a simulator would mispredict.
      wire is_positive = digit[1] ^ digit[0];
      wire is_twice = digit[1] & ~digit[0];
      wire [ADDER_BITS-1:0] once = ADDER_BITS'(value);
      wire [ADDER_BITS-1:0] multiple =
          once & {ADDER_BITS{digit[0]}} | (once << 1) & {ADDER_BITS{is_twice}};
      wire [ADDER_BITS:0] difference =
          {so_far[BITS-1:2*d], 1'b0} - ({multiple, 1'b0} ^ {(ADDER_BITS + 1) {is_positive}});
      wire unused = difference[0];

      if (d == 0) begin : g_all
        assign sum = difference[ADDER_BITS:1];
      end else begin : g_upper
        assign sum = {difference[ADDER_BITS:1], so_far[2*d-1:0]};
      end
    end

    wire unused = &g_stage[DIGITS-1].sum;
    assign result = RESULT_BITS'(g_stage[DIGITS-1].sum);
  end else if (FITS_ONE_DSP) begin : g_one_dsp
    logic signed [OFFSET_BITS-1:0] offset;
    wire unused = &offset;

    o2h_delay #(.WIDTH(OFFSET_BITS), .STAGES(2)) offsets (
        .clk_i, .rst_i(1'b0), .data_i(offset_i), .data_o(offset));
    o2h_mac #(.A_BITS(VALUE_BITS), .B_BITS(MULTIPLIER_BITS), .SUM_BITS(RESULT_BITS)) mac (
        .clk_i, .a_i(value_i), .b_i(multiplier_i), .restart_i(1'b0), .sum_i(RESULT_BITS'(offset)),
        .sum_o(result));
  end else begin : g_multiply
    localparam int PRODUCT_BITS = VALUE_BITS + MULTIPLIER_BITS;
    logic signed [PRODUCT_BITS-1:0] early_product, product;
    logic signed [OFFSET_BITS-1:0] offset;
    wire unused = &{product, offset};

    o2h_multiply #(
        .A_BITS(VALUE_BITS), .B_BITS(MULTIPLIER_BITS), .A_PORT(A_PORT), .B_PORT(B_PORT)
    ) multiply (
        .clk_i, .a_i(value_i), .b_i(multiplier_i), .product_o(early_product));
    o2h_operand_delay #(.WIDTH(PRODUCT_BITS), .STAGES(STAGES - 3)) products (
        .clk_i, .data_i(early_product), .data_o(product));
    o2h_operand_delay #(.WIDTH(OFFSET_BITS), .STAGES(STAGES - 1)) offsets (
        .clk_i, .data_i(offset_i), .data_o(offset));
    assign result = RESULT_BITS'(product) + RESULT_BITS'(offset);
  end
  endgenerate
endmodule
