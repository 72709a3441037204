// A cascade of LENGTH DSPs, each of which adds its product to the sum of those before it. The
// operands of DSP n come 2 * (n / 2) cycles after the first ones, and `fields_o` follows those by
// STAGES + 2 cycles, or by one more with WRAP_STAGE. STAGES is LENGTH or LENGTH + 1.
//
// A product holds FIELDS signed products, FIELD_BITS apart. Each of their sums starts at
// 2^(LEAF_BITS-1) and so is never negative, which keeps a field from borrowing from the next.
//
// With two fields, LEAF_BITS may exceed FIELD_BITS. The low sum's upper bits then wrap into the
// high one, and must be taken off it again. o2h_wrap_counter finds them if a single product fits
// its field. If not, the activations must be the packed operand, and o2h_low_bits finds them.
// Without WRAP_STAGE, a single bit of wraps is left to the next adder: it must add `carries_o` to
// the fields.
module o2h_chain #(
    parameter int LENGTH = 4,
    parameter int STAGES = 4,
    parameter int A_BITS = 8,
    parameter int B_BITS = 25,
    parameter int FIELDS = 2,
    parameter int FIELD_BITS = 16,
    parameter int PRODUCT_BITS = 15,  // of one field of one product
    parameter int LEAF_BITS = 17,  // of one field of the whole sum
    parameter int WRAP_STAGE = 1,  // needed if products overlap, or wraps take two bits
    parameter int ACCUMULATES = 0,  // as in o2h_mac, for a LENGTH of 1
    parameter int IN_LUTS = 0
) (
    input  logic                        clk_i,
    input  logic                        restart_i,
    input  logic [   LENGTH*A_BITS-1:0] a_i,
    input  logic [   LENGTH*B_BITS-1:0] b_i,
    input  logic [          LENGTH-1:0] low_negative_i,  // the sign of each lowest product
    output logic [FIELDS*LEAF_BITS-1:0] fields_o,
    output logic [          FIELDS-1:0] carries_o
);
  localparam int SUM_BITS = (FIELDS - 1) * FIELD_BITS + LEAF_BITS;
  localparam int WRAP_BITS = FIELDS > 1 && LEAF_BITS > FIELD_BITS ? LEAF_BITS - FIELD_BITS : 0;

  // Wraps are taken off by adding an inverted value, which is too large by a constant.
  function automatic logic [SUM_BITS-1:0] first_sum(input int wrap_bits);
    first_sum = SUM_BITS'(1 - (1 << wrap_bits)) << FIELD_BITS;
    for (int f = 0; f < FIELDS; f++)
      first_sum = first_sum + (SUM_BITS'(1) << (f * FIELD_BITS + LEAF_BITS - 1));
  endfunction
  localparam logic [SUM_BITS-1:0] FIRST_SUM = first_sum(WRAP_BITS);

  genvar n;
  generate
  for (n = 0; n < STAGES; n = n + 1) begin : g_stage
    logic [SUM_BITS-1:0] earlier, sum;
    if (n == 0) begin : g_first
      assign earlier = FIRST_SUM;
    end else begin : g_later
      assign earlier = g_stage[n-1].sum;
    end
    if (n < LENGTH) begin : g_dsp
      o2h_mac #(
          .A_BITS(A_BITS), .B_BITS(B_BITS), .SUM_BITS(SUM_BITS), .EXTRA_STAGE(n % 2),
          .ACCUMULATES(ACCUMULATES), .IN_LUTS(IN_LUTS)
      ) u_mac (
          .clk_i, .a_i(a_i[n*A_BITS+:A_BITS]), .b_i(b_i[n*B_BITS+:B_BITS]), .restart_i,
          .sum_i(earlier), .sum_o(sum));
    end else begin : g_wait
      always_ff @(posedge clk_i) sum <= earlier;
    end
  end
  endgenerate

  wire [SUM_BITS-1:0] total = g_stage[STAGES-1].sum;
  logic [FIELDS*LEAF_BITS-1:0] fields;
  genvar f;
  generate
  if (WRAP_BITS == 0) begin : g_apart
    wire unused = ^{low_negative_i, total};
    assign carries_o = '0;
    for (f = 0; f < FIELDS; f = f + 1) begin : g_field
      assign fields[f*LEAF_BITS+:LEAF_BITS] = total[f*FIELD_BITS+:LEAF_BITS];
    end
  end else if (PRODUCT_BITS <= FIELD_BITS) begin : g_wrapping
    logic [2*STAGES-1:0] tops;
    logic [WRAP_BITS-1:0] wraps;
    for (n = 0; n < STAGES; n = n + 1) begin : g_top
      assign tops[2*n+:2] = g_stage[n].sum[FIELD_BITS-1-:2];
    end
    o2h_wrap_counter #(
        .LENGTH(LENGTH), .STAGES(STAGES), .SPARE_BITS(FIELD_BITS - PRODUCT_BITS), .BITS(WRAP_BITS)
    ) u_wraps (
        .clk_i, .tops_i(tops), .negative_i(low_negative_i), .wraps_o(wraps));
    wire [WRAP_BITS-1:0] inverted = ~wraps;
    wire [LEAF_BITS-1:0] high = total[FIELD_BITS+:LEAF_BITS] +
                                (WRAP_STAGE != 0 ? LEAF_BITS'(inverted) : LEAF_BITS'(0));
    assign fields = {high, wraps, total[FIELD_BITS-1:0]};
    assign carries_o = {WRAP_STAGE == 0 && inverted[0], 1'b0};
  end else begin : g_overlapping
    logic [LENGTH*WRAP_BITS-1:0] highs, weights;
    logic [LENGTH-1:0] borrows;
    logic [WRAP_BITS-1:0] low_bits;
    wire unused = ^low_negative_i;
    assign carries_o = '0;
    for (n = 0; n < LENGTH; n = n + 1) begin : g_operands
      assign {highs[n*WRAP_BITS+:WRAP_BITS], borrows[n]} = a_i[n*A_BITS+FIELD_BITS-1+:WRAP_BITS+1];
      assign weights[n*WRAP_BITS+:WRAP_BITS] = b_i[n*B_BITS+:WRAP_BITS];
    end
    o2h_low_bits #(.LENGTH(LENGTH), .STAGES(STAGES), .BITS(WRAP_BITS)) u_low_bits (
        .clk_i, .highs_i(highs), .borrows_i(borrows), .weights_i(weights), .sum_o(low_bits));
    // Without its own low bits, the high field has the wraps in their place.
    wire [WRAP_BITS-1:0] inverted = ~low_bits;
    wire [LEAF_BITS-1:0] rest = total[FIELD_BITS+:LEAF_BITS] + LEAF_BITS'(inverted);
    assign fields =
        {rest[LEAF_BITS-1:WRAP_BITS], low_bits, rest[WRAP_BITS-1:0], total[FIELD_BITS-1:0]};
  end
  endgenerate

  o2h_delay #(.WIDTH(FIELDS * LEAF_BITS), .STAGES(WRAP_STAGE)) u_fields (
      .clk_i, .rst_i(1'b0), .data_i(fields), .data_o(fields_o));
endmodule
