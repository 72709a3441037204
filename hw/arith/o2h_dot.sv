// TERMS multipliers whose products are summed over a run of beats, the last of which is marked.
//
// A multiplier's product may hold FIELDS signed products, FIELD_BITS apart, as o2h_array packs
// them. The first PACKED_LEVELS of the adder tree add such words whole, so a field is that many
// bits wider than a product. Then the fields are split, and each has a tree of its own.
//
// A negative field has borrowed one from the field above it, so each split value comes with a
// `borrow` bit that must still be added. An adder of two values adds the borrow of one as its
// carry-in and passes that of the other on, and the accumulator adds the last.
//
// `valid_i` and `last_i` come 2 + clog2(TERMS) enabled cycles after their operands. `sums_o`
// changes in the cycle after a last beat. Sums wrap at SUM_BITS.
module o2h_dot #(
    parameter int TERMS = 1,
    parameter int A_BITS = 8,
    parameter int WEIGHT_BITS = 8,
    parameter int A_PORT = 0,
    parameter int B_PORT = 0,
    parameter int PACK_PIXELS = 1,
    parameter int PACK_OUTPUTS = 1,
    parameter int PRODUCT_BITS = 16,  // of one field
    parameter int PACKED_LEVELS = 0,
    parameter int SUM_BITS = 24,
    localparam int FIELDS = PACK_PIXELS * PACK_OUTPUTS,
    localparam int PACK_BITS = PACK_OUTPUTS * WEIGHT_BITS
) (
    input  logic                       clk_i,
    input  logic                       rst_i,
    input  logic                       enable_i,
    input  logic [   TERMS*A_BITS-1:0] a_i  /*verilator public_flat_rd*/,
    input  logic [TERMS*PACK_BITS-1:0] weights_i  /*verilator public_flat_rd*/,
    input  logic                       valid_i,
    input  logic                       last_i,
    output logic [FIELDS*SUM_BITS-1:0] sums_o
);
  localparam int LEVELS = $clog2(TERMS);
  localparam int FIELD_BITS = PRODUCT_BITS + PACKED_LEVELS;
  localparam int B_BITS = (FIELDS - PACK_PIXELS) * FIELD_BITS + WEIGHT_BITS;
  localparam int BELOW_TOP = (FIELDS - 1) * FIELD_BITS;

  function automatic int nodes(input int level);
    nodes = (TERMS + (1 << level) - 1) >> level;
  endfunction

  for (genvar l = 0; l <= PACKED_LEVELS; l++) begin : g_packed
    localparam int BITS = BELOW_TOP + PRODUCT_BITS + l;
    for (genvar n = 0; n < nodes(l); n++) begin : g_node
      logic signed [BITS-1:0] sum;
      if (l == 0) begin : g_multiply
        logic signed [A_BITS+B_BITS-1:0] product;
        logic [B_BITS-1:0] b;
        logic unused;
        if (PACK_OUTPUTS == 1) begin : g_single
          assign b = weights_i[n*PACK_BITS+:WEIGHT_BITS];
        end else begin : g_pair
          logic signed [WEIGHT_BITS-1:0] low, high;
          assign {high, low} = weights_i[n*PACK_BITS+:PACK_BITS];
          assign b = {high, (B_BITS - WEIGHT_BITS)'(low)};
        end
        o2h_multiply #(
            .A_BITS(A_BITS), .B_BITS(B_BITS), .A_PORT(A_PORT), .B_PORT(B_PORT)
        ) u_multiply (
            .clk_i, .a_i(a_i[n*A_BITS+:A_BITS]), .b_i(b), .product_o(product));
        assign sum = BITS'(product);
        assign unused = ^product;  // its top bits may only repeat the sign
      end else if (2 * n + 1 < nodes(l - 1)) begin : g_add
        always_ff @(posedge clk_i)
          if (enable_i)
            sum <= BITS'(g_packed[l-1].g_node[2*n].sum) + BITS'(g_packed[l-1].g_node[2*n+1].sum);
      end else begin : g_pass
        always_ff @(posedge clk_i) if (enable_i) sum <= BITS'(g_packed[l-1].g_node[2*n].sum);
      end
    end
  end

  for (genvar f = 0; f < FIELDS; f++) begin : g_field
    for (genvar l = PACKED_LEVELS; l <= LEVELS; l++) begin : g_level
      localparam int BITS = PRODUCT_BITS + l;
      for (genvar n = 0; n < nodes(l); n++) begin : g_node
        logic signed [BITS-1:0] sum;
        logic borrow;
        if (l == PACKED_LEVELS) begin : g_split
          assign sum = g_packed[l].g_node[n].sum[f*FIELD_BITS+:BITS];
          assign borrow = f > 0 && g_packed[l].g_node[n].sum[f>0?f*FIELD_BITS-1 : 0];
          logic unused;
          assign unused = ^g_packed[l].g_node[n].sum;  // bits between the fields repeat a sign
        end else if (2 * n + 1 < nodes(l - 1)) begin : g_add
          always_ff @(posedge clk_i)
            if (enable_i) begin
              sum <= BITS'(g_level[l-1].g_node[2*n].sum) + BITS'(g_level[l-1].g_node[2*n+1].sum) +
                  BITS'(g_level[l-1].g_node[2*n].borrow);
              borrow <= g_level[l-1].g_node[2*n+1].borrow;
            end
        end else begin : g_pass
          always_ff @(posedge clk_i)
            if (enable_i) begin
              sum <= BITS'(g_level[l-1].g_node[2*n].sum);
              borrow <= g_level[l-1].g_node[2*n].borrow;
            end
        end
      end
    end

    logic [SUM_BITS-1:0] partial_q, total;
    logic unused;
    assign total = partial_q + SUM_BITS'(g_level[LEVELS].g_node[0].sum) +
        SUM_BITS'(g_level[LEVELS].g_node[0].borrow);
    assign unused = ^g_level[LEVELS].g_node[0].sum;  // may be wider than any sum
    always_ff @(posedge clk_i) begin
      if (rst_i || (enable_i && valid_i && last_i)) partial_q <= '0;
      else if (enable_i && valid_i) partial_q <= total;
      if (enable_i && valid_i && last_i) sums_o[f*SUM_BITS+:SUM_BITS] <= total;
    end
  end
endmodule
