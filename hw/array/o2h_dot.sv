// TERMS multipliers whose products are summed over a run of DOT_RUN_BEATS consecutive beats.
//
// Each operand is a value or a pack of two (o2h_spread), so a product holds up to four fields:
//   sums_o[weight of the pack][activation of the pack], signed, wrapping at SUM_BITS
//
// Term t belongs to chain t mod LEAVES, and its operands come as late as o2h_skew delays them. A
// tree adds up the chains, or the single products if DOT_CHAIN is 0. These leaves are unsigned,
// half their range too large, and the accumulators start that much lower.
//
// `restart_i` and `done_i` come from o2h_run_marks. `sums_o` changes two cycles after `done_i`.
module o2h_dot #(
    parameter int TERMS = 2,
    parameter int ACTIVATION_BITS = 8,
    parameter int ACTIVATION_PACK_BITS = 8,
    parameter int WEIGHT_BITS = 8,
    parameter int PACK_OUTPUTS = 1,
    parameter int PRODUCT_BITS = 16,  // of one field
    `include "o2h_dot_declare.svh"
    parameter int SUM_BITS = 24,
    // Derived from the above; do not set.
    parameter int PACK_PIXELS = ACTIVATION_PACK_BITS > ACTIVATION_BITS ? 2 : 1,
    parameter int FIELDS = PACK_PIXELS * PACK_OUTPUTS,
    parameter int WEIGHT_PACK_BITS = PACK_OUTPUTS * WEIGHT_BITS
) (
    input  logic                                  clk_i,
    input  logic [TERMS*ACTIVATION_PACK_BITS-1:0] activations_i  /*verilator public_flat_rd*/,
    input  logic [    TERMS*WEIGHT_PACK_BITS-1:0] weights_i  /*verilator public_flat_rd*/,
    input  logic                                  restart_i,
    input  logic                                  done_i,
    output logic [           FIELDS*SUM_BITS-1:0] sums_o
);
  localparam int B_BITS = (FIELDS - PACK_PIXELS) * DOT_FIELD_BITS + WEIGHT_BITS;
  localparam int LEAVES = DOT_CHAIN > 0 ? (TERMS + DOT_CHAIN - 1) / DOT_CHAIN : TERMS;
  localparam int GROWN_BITS = PRODUCT_BITS + (DOT_CHAIN > 0 ? $clog2(DOT_CHAIN) : 0);
  localparam int LEAF_BITS = DOT_ACCUMULATES != 0 || GROWN_BITS > SUM_BITS ? SUM_BITS : GROWN_BITS;
  localparam int ADDED_BEATS = DOT_ACCUMULATES != 0 ? 1 : DOT_RUN_BEATS;
  localparam logic [SUM_BITS-1:0] START = -(SUM_BITS'(LEAVES * ADDED_BEATS) << (LEAF_BITS - 1));

  logic restart_q, done_q;
  o2h_operand_delay #(.WIDTH(2)) u_marks (
      .clk_i, .data_i({restart_i, done_i}), .data_o({restart_q, done_q}));
  wire unused = ^{restart_q, DOT_LATENCY};

  genvar t, l, n, f;
  generate
  for (t = 0; t < TERMS; t = t + 1) begin : g_term
    wire [ACTIVATION_PACK_BITS-1:0] activations =
        activations_i[t*ACTIVATION_PACK_BITS+:ACTIVATION_PACK_BITS];
    wire [WEIGHT_PACK_BITS-1:0] weights = weights_i[t*WEIGHT_PACK_BITS+:WEIGHT_PACK_BITS];
    logic [DOT_A_BITS-1:0] a;
    logic [B_BITS-1:0] b;
    o2h_spread #(
        .PACK_BITS(ACTIVATION_PACK_BITS), .LOW_BITS(ACTIVATION_BITS), .SPACING(DOT_FIELD_BITS),
        .OPERAND_BITS(DOT_A_BITS)
    ) u_a (
        .pack_i(activations), .operand_o(a));
    o2h_spread #(
        .PACK_BITS(WEIGHT_PACK_BITS), .LOW_BITS(WEIGHT_BITS),
        .SPACING(PACK_PIXELS * DOT_FIELD_BITS), .OPERAND_BITS(B_BITS)
    ) u_b (
        .pack_i(weights), .operand_o(b));
  end

  for (l = 0; l < LEAVES; l = l + 1) begin : g_leaf
    logic [FIELDS*LEAF_BITS-1:0] fields;
    logic [FIELDS-1:0] carries;  // a one that must still be added to each field
    if (DOT_CHAIN > 0) begin : g_chain
      localparam int LENGTH = (TERMS - l + LEAVES - 1) / LEAVES;
      logic [LENGTH*DOT_A_BITS-1:0] a;
      logic [LENGTH*B_BITS-1:0] b;
      logic [LENGTH-1:0] low_negative;
      for (n = 0; n < LENGTH; n = n + 1) begin : g_link
        assign a[n*DOT_A_BITS+:DOT_A_BITS] = g_term[n*LEAVES+l].a;
        assign b[n*B_BITS+:B_BITS] = g_term[n*LEAVES+l].b;
        assign low_negative[n] =
            g_term[n*LEAVES+l].a[ACTIVATION_BITS-1] ^ g_term[n*LEAVES+l].b[WEIGHT_BITS-1];
      end
      o2h_chain #(
          .LENGTH(LENGTH), .STAGES(DOT_CHAIN), .A_BITS(DOT_A_BITS), .B_BITS(B_BITS),
          .FIELDS(FIELDS), .FIELD_BITS(DOT_FIELD_BITS), .PRODUCT_BITS(PRODUCT_BITS),
          .LEAF_BITS(LEAF_BITS), .WRAP_STAGE(DOT_WRAP_STAGE), .ACCUMULATES(DOT_ACCUMULATES),
          .IN_LUTS(DOT_A_PORT == 0 || DOT_B_PORT == 0 ? 1 : 0)
      ) u_chain (
          .clk_i, .restart_i(restart_q), .a_i(a), .b_i(b), .low_negative_i(low_negative),
          .fields_o(fields), .carries_o(carries));
    end else begin : g_product
      o2h_split_product #(
          .A_BITS(DOT_A_BITS), .B_BITS(B_BITS), .A_PORT(DOT_A_PORT), .B_PORT(DOT_B_PORT),
          .FIELDS(FIELDS), .FIELD_BITS(DOT_FIELD_BITS), .LEAF_BITS(LEAF_BITS),
          .EXTRA_STAGE(DOT_LATENCY - 2 - $clog2(LEAVES))
      ) u_product (
          .clk_i, .a_i(g_term[l].a), .b_i(g_term[l].b), .fields_o(fields), .borrows_o(carries));
    end
  end

  for (f = 0; f < FIELDS; f = f + 1) begin : g_field
    logic [LEAVES*LEAF_BITS-1:0] leaves;
    logic [LEAVES-1:0] carries;
    for (l = 0; l < LEAVES; l = l + 1) begin : g_value
      assign leaves[l*LEAF_BITS+:LEAF_BITS] = g_leaf[l].fields[f*LEAF_BITS+:LEAF_BITS];
      assign carries[l] = g_leaf[l].carries[f];
    end

    logic [LEAF_BITS+$clog2(LEAVES)-1:0] beat_sum;
    logic [SUM_BITS-1:0] partial, total;
    logic carry;
    wire unused_bits = ^beat_sum;  // may be wider than any sum
    o2h_adder_tree #(.COUNT(LEAVES), .BITS(LEAF_BITS)) u_tree (
        .clk_i, .values_i(leaves), .carries_i(carries), .sum_o(beat_sum), .carry_o(carry));
    assign total = partial + SUM_BITS'(beat_sum) + SUM_BITS'(carry);
    if (ADDED_BEATS == 1) begin : g_at_once
      assign partial = START;
    end else begin : g_running
      always_ff @(posedge clk_i) partial <= restart_q ? START : total;
    end
    always_ff @(posedge clk_i) if (done_q) sums_o[f*SUM_BITS+:SUM_BITS] <= total;
  end
  endgenerate
endmodule
