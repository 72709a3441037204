// The low BITS of the high sum of an o2h_chain, computed again in LUTs and in step with it. They
// tell the two sums apart where even a single product is wider than its field.
module o2h_low_bits #(
    parameter int LENGTH = 2,  // as in o2h_chain
    parameter int STAGES = 2,
    parameter int BITS = 4
) (
    input  logic                   clk_i,
    input  logic [LENGTH*BITS-1:0] highs_i,    // of each pack of activations, as it is stored
    input  logic [     LENGTH-1:0] borrows_i,  // the one that this lacks
    input  logic [LENGTH*BITS-1:0] weights_i,
    output logic [       BITS-1:0] sum_o
);
  // Rows of a product, added without a carry chain: at these widths a few LUTs do it all.
  function automatic logic [BITS-1:0] product(input logic [BITS-1:0] a, input logic [BITS-1:0] b);
    logic [BITS-1:0] carries, row, sum;
    product = '0;
    carries = '0;
    for (int i = 0; i < BITS; i++) begin
      row = (a & {BITS{b[i]}}) << i;
      sum = product ^ carries ^ row;
      carries = (product & carries | product & row | carries & row) << 1;
      product = sum;
    end
  endfunction

  genvar n;
  generate
  for (n = 0; n < STAGES; n = n + 1) begin : g_stage
    logic [BITS-1:0] earlier, sum_q;
    if (n == 0) begin : g_first
      assign earlier = '0;
    end else begin : g_later
      assign earlier = g_stage[n-1].sum_q;
    end
    if (n < LENGTH) begin : g_product
      logic [BITS-1:0] activation_q, weight_q, product_q, addend;
      always_ff @(posedge clk_i) begin
        activation_q <= highs_i[n*BITS+:BITS] + BITS'(borrows_i[n]);
        weight_q <= weights_i[n*BITS+:BITS];
        product_q <= product(activation_q, weight_q);
        sum_q <= earlier + addend;
      end
      o2h_delay #(.WIDTH(BITS), .STAGES(n % 2)) u_odd (
          .clk_i, .rst_i(1'b0), .data_i(product_q), .data_o(addend));
    end else begin : g_wait
      always_ff @(posedge clk_i) sum_q <= earlier;
    end
  end
  endgenerate
  assign sum_o = g_stage[STAGES-1].sum_q;
endmodule
