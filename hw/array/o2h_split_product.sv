// One product of packed operands, taken apart: a leaf of o2h_dot where no cascade is at hand. It
// comes two cycles after its operands, or three with EXTRA_STAGE, which a product of several DSPs
// needs for adding their pieces.
//
// Each field is given unsigned, 2^(LEAF_BITS-1) too large. A negative field has borrowed one from
// the field above it, and that one's bit of `borrows_o` must still be added.
module o2h_split_product #(
    parameter int A_BITS = 4,
    parameter int B_BITS = 12,
    parameter int A_PORT = 18,  // as in o2h_multiply
    parameter int B_PORT = 18,
    parameter int FIELDS = 2,
    parameter int FIELD_BITS = 8,
    parameter int LEAF_BITS = 8,  // at most FIELD_BITS
    parameter int EXTRA_STAGE = 0
) (
    input  logic                        clk_i,
    input  logic [          A_BITS-1:0] a_i,
    input  logic [          B_BITS-1:0] b_i,
    output logic [FIELDS*LEAF_BITS-1:0] fields_o,
    output logic [          FIELDS-1:0] borrows_o
);
  localparam int BITS = (FIELDS - 1) * FIELD_BITS + LEAF_BITS;
  localparam logic [LEAF_BITS-1:0] HALF = LEAF_BITS'(1) << (LEAF_BITS - 1);

  logic signed [A_BITS+B_BITS-1:0] product;
  logic [BITS-1:0] fields;
  wire unused = ^{product, fields};  // some bits only repeat a sign
  o2h_multiply #(.A_BITS(A_BITS), .B_BITS(B_BITS), .A_PORT(A_PORT), .B_PORT(B_PORT)) u_multiply (
      .clk_i, .a_i, .b_i, .product_o(product));
  o2h_delay #(.WIDTH(BITS), .STAGES(EXTRA_STAGE)) u_fields (
      .clk_i, .rst_i(1'b0), .data_i(BITS'(product)), .data_o(fields));

  assign borrows_o[0] = 1'b0;
  genvar f;
  generate
  for (f = 0; f < FIELDS; f = f + 1) begin : g_field
    assign fields_o[f*LEAF_BITS+:LEAF_BITS] = fields[f*FIELD_BITS+:LEAF_BITS] ^ HALF;
    if (f > 0) begin : g_borrow
      assign borrows_o[f] = fields[f*FIELD_BITS-1];
    end
  end
  endgenerate
endmodule
