// value * multiplier + addend, modulo 2^TOTAL_BITS, STAGES cycles after the value and the addend.
// The multiplier comes through an o2h_booth_digits.
//
// With a stage for each digit, each stage adds one multiple of the value, in one six-input LUT per
// bit. If there are more digits than stages, the product is made in DSPs, and STAGES must be 4.
module o2h_multiply_add #(
    parameter int VALUE_BITS = 20,
    parameter int MULTIPLIER_BITS = 6,
    parameter int TOTAL_BITS = 26,
    parameter int DROPPED_BITS = 0,  // low bits of the total that nothing reads
    parameter int STAGES = 3,
    parameter int WIDE_PORT = 25,  // of a DSP, for the value
    parameter int NARROW_PORT = 18,
    // Derived from the above; do not set.
    parameter int ROWS = (MULTIPLIER_BITS + 1) / 2
) (
    input  logic                                    clk_i,
    input  logic signed [           VALUE_BITS-1:0] value_i,
    input  logic        [               3*ROWS-1:0] digits_i,
    input  logic        [           TOTAL_BITS-1:0] addend_i,
    output logic        [TOTAL_BITS-1:DROPPED_BITS] total_o
);
  localparam int BITS = TOTAL_BITS > 2 * ROWS ? TOTAL_BITS : 2 * ROWS;

  // The low bits are finished early, and only wait. They must not end in a slow shift register.
  logic [BITS-1:0] last_total;
  wire unused_bits = &last_total;
  o2h_operand_delay #(.WIDTH(TOTAL_BITS - DROPPED_BITS), .STAGES(1)) last_stage (
      .clk_i, .data_i(last_total[TOTAL_BITS-1:DROPPED_BITS]), .data_o(total_o));

  genvar r;
  generate
  if (STAGES == ROWS) begin : g_adders
    for (r = 0; r < ROWS; r = r + 1) begin : g_row
      localparam int ROW_BITS = BITS - 2 * r;
      logic signed [VALUE_BITS-1:0] value;
      logic [BITS-1:0] earlier, total;
      logic [ROW_BITS-1:0] upper;
      logic unused_borrow;

      if (r == 0) begin : g_first
        assign value   = value_i;
        assign earlier = BITS'(addend_i);
        assign total   = upper;
      end else begin : g_later
        always_ff @(posedge clk_i) {value, earlier} <= {g_row[r-1].value, g_row[r-1].total};
        assign total = {upper, earlier[2*r-1:0]};
      end

      // The row is subtracted, which makes synthesis feed the carry chain from `earlier`, with no
      // LUT of its own. A positive row is inverted for that, and the borrow makes up the rest.
      wire [2:0] digit = digits_i[3*r+:3];
      wire is_once = digit[1] ^ digit[0];
      wire is_twice = (digit[2] ^ digit[1]) & ~is_once;
      wire is_positive = ~digit[2];
      wire [ROW_BITS-1:0] once = ROW_BITS'(value);
      wire [ROW_BITS-1:0] multiple = once & {ROW_BITS{is_once}} | once << 1 & {ROW_BITS{is_twice}};
      wire unused = &value;
      assign {upper, unused_borrow} =
          {earlier[BITS-1:2*r], 1'b0} - {multiple ^ {ROW_BITS{is_positive}}, is_positive};
    end

    assign last_total = g_row[ROWS-1].total;
  end else begin : g_dsps
    logic [2*ROWS-1:0] multiplier;
    logic signed [VALUE_BITS+MULTIPLIER_BITS-1:0] product;
    logic [TOTAL_BITS-1:0] product_q, addend;
    wire unused = &{digits_i, multiplier, product};

    for (r = 0; r < ROWS; r = r + 1) begin : g_digit
      assign multiplier[2*r+:2] = digits_i[3*r+1+:2];
    end
    o2h_multiply #(
        .A_BITS(VALUE_BITS), .B_BITS(MULTIPLIER_BITS), .A_PORT(WIDE_PORT), .B_PORT(NARROW_PORT)
    ) multiply (
        .clk_i, .a_i(value_i), .b_i(multiplier[MULTIPLIER_BITS-1:0]), .product_o(product));
    o2h_operand_delay #(.WIDTH(TOTAL_BITS), .STAGES(3)) wait_for_product (
        .clk_i, .data_i(addend_i), .data_o(addend));

    always_ff @(posedge clk_i) product_q <= TOTAL_BITS'(product);
    wire [TOTAL_BITS-1:0] total = product_q + addend;
    assign last_total = BITS'(total);
  end
  endgenerate
endmodule
