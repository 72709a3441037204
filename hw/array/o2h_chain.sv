// A cascade of LENGTH DSPs, each of which adds its product to the sum of those before it. The
// operands of DSP n come 2 * (n / 2) cycles after the first ones, and `fields_o` follows those by
// STAGES + 2 cycles, or by one more with COUNTS_WRAPS. STAGES is LENGTH or LENGTH + 1.
//
// A product holds FIELDS signed products, FIELD_BITS apart. Each of their sums starts at
// 2^(LEAF_BITS-1) and so is never negative, which keeps a field from borrowing from the next.
//
// With two fields, LEAF_BITS may exceed FIELD_BITS. The low sum then wraps into the high one. A
// small counter in LUTs follows those wraps along the chain; they are the low sum's upper bits, and
// are taken off the high sum at the end.
module o2h_chain #(
    parameter int LENGTH = 4,
    parameter int STAGES = 4,
    parameter int A_BITS = 8,
    parameter int B_BITS = 25,
    parameter int FIELDS = 2,
    parameter int FIELD_BITS = 16,
    parameter int PRODUCT_BITS = 15,  // of one field of one product; at most FIELD_BITS
    parameter int LEAF_BITS = 17,  // of one field of the whole sum
    parameter int COUNTS_WRAPS = 1,  // must be set if LEAF_BITS exceeds FIELD_BITS
    parameter int ACCUMULATES = 0,  // as in o2h_mac, for a LENGTH of 1
    parameter int IN_LUTS = 0
) (
    input  logic                        clk_i,
    input  logic                        restart_i,
    input  logic [   LENGTH*A_BITS-1:0] a_i,
    input  logic [   LENGTH*B_BITS-1:0] b_i,
    input  logic [          LENGTH-1:0] low_negative_i,  // the sign of each lowest product
    output logic [FIELDS*LEAF_BITS-1:0] fields_o
);
  localparam int SUM_BITS = (FIELDS - 1) * FIELD_BITS + LEAF_BITS;
  localparam int WRAP_BITS = FIELDS > 1 && LEAF_BITS > FIELD_BITS ? LEAF_BITS - FIELD_BITS : 0;

  // Adding the inverted wraps takes them off, but for a constant that is taken off here.
  function automatic logic [SUM_BITS-1:0] first_sum(input int wrap_bits);
    first_sum = SUM_BITS'(1 - (1 << wrap_bits)) << FIELD_BITS;
    for (int f = 0; f < FIELDS; f++)
      first_sum = first_sum + (SUM_BITS'(1) << (f * FIELD_BITS + LEAF_BITS - 1));
  endfunction
  localparam logic [SUM_BITS-1:0] FIRST_SUM = first_sum(WRAP_BITS);

  for (genvar n = 0; n < STAGES; n++) begin : g_stage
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

  wire [SUM_BITS-1:0] total = g_stage[STAGES-1].sum;
  logic [FIELDS*LEAF_BITS-1:0] fields;
  if (WRAP_BITS == 0) begin : g_apart
    wire unused = ^{low_negative_i, total};
    for (genvar f = 0; f < FIELDS; f++) begin : g_field
      assign fields[f*LEAF_BITS+:LEAF_BITS] = total[f*FIELD_BITS+:LEAF_BITS];
    end
  end else begin : g_wrapping
    // If a product can fill half the field, its sign says which way the sum went. Otherwise the
    // field's second bit says so, and it is enough to look after every few products.
    localparam bit NEEDS_SIGNS = PRODUCT_BITS == FIELD_BITS;
    localparam int STRIDE = NEEDS_SIGNS ? 1 : 1 << (FIELD_BITS - PRODUCT_BITS - 1);
    localparam int LOOKS = (STAGES + STRIDE - 1) / STRIDE;
    wire unused = ^low_negative_i;

    for (genvar k = 0; k < LOOKS; k++) begin : g_look
      localparam int N = STAGES - 1 - (LOOKS - 1 - k) * STRIDE;
      wire [1:0] top = g_stage[N].sum[FIELD_BITS-1-:2] & {1'b1, !NEEDS_SIGNS};
      logic [1:0] top_before;
      logic [WRAP_BITS-1:0] wraps_before, wraps;
      logic rose;
      wire unused_bits = top[0] ^ top_before[0];
      if (k == 0) begin : g_first
        assign {wraps_before, top_before} = (WRAP_BITS + 2)'(1 << (WRAP_BITS + 1));
      end else begin : g_later
        o2h_operand_delay #(.WIDTH(WRAP_BITS + 2), .STAGES(STRIDE)) u_before (
            .clk_i, .data_i({g_look[k-1].wraps, g_look[k-1].top}),
            .data_o({wraps_before, top_before}));
      end
      if (NEEDS_SIGNS && N < LENGTH) begin : g_by_sign
        o2h_operand_delay #(.STAGES(3 + N % 2)) u_sign (
            .clk_i, .data_i(!low_negative_i[N]), .data_o(rose));
      end else begin : g_by_second_bit
        assign rose = top_before[0];
      end
      o2h_wrap_step #(.BITS(WRAP_BITS)) u_step (
          .wraps_i(wraps_before), .top_before_i(top_before[1]), .top_after_i(top[1]),
          .rose_i(rose), .wraps_o(wraps));
    end

    wire [WRAP_BITS-1:0] wraps = g_look[LOOKS-1].wraps;
    wire [WRAP_BITS-1:0] inverted = ~wraps;
    wire [LEAF_BITS-1:0] high = total[FIELD_BITS+:LEAF_BITS] + LEAF_BITS'(inverted);
    assign fields = {high, wraps, total[FIELD_BITS-1:0]};
  end

  o2h_delay #(.WIDTH(FIELDS * LEAF_BITS), .STAGES(COUNTS_WRAPS)) u_fields (
      .clk_i, .rst_i(1'b0), .enable_i(1'b1), .data_i(fields), .data_o(fields_o));
endmodule
