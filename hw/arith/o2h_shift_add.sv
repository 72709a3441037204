// Signed product from LUTs, two cycles after its operands; b is the narrower one.
//
// Row 0 is a times bit 0 of b, and each later row is a times a Booth digit (-2 to 2) of two more
// bits. A negative row is inverted, and the one that it lacks is the carry into its adder.
// The adders of the tree work on slices, which keeps each on a carry chain of its own.
// The first stage makes the rows and adds them in pairs, and the second has the rest of the tree.
module o2h_shift_add #(
    parameter int A_BITS = 20,
    parameter int B_BITS = 7
) (
    input  logic                            clk_i,
    input  logic signed [       A_BITS-1:0] a_i,
    input  logic signed [       B_BITS-1:0] b_i,
    output logic signed [A_BITS+B_BITS-1:0] product_o
);
  localparam int ROWS = 1 + B_BITS / 2;
  localparam int LEVELS = $clog2(ROWS);

  // The lowest bit of b that a row stands for.
  function automatic integer place(input integer row);
    place = row == 0 ? 0 : 2 * (row < ROWS ? row : ROWS) - 1;
  endfunction

  wire signed [2*ROWS-2:0] b = (2 * ROWS - 1)'(b_i);
  wire signed [A_BITS:0] once = (A_BITS + 1)'(a_i);
  wire signed [A_BITS:0] twice = {a_i, 1'b0};

  genvar r, l, n;
  generate
  for (r = 0; r < ROWS; r = r + 1) begin : g_row
    logic signed [A_BITS:0] row;
    if (r == 0) begin : g_plain
      assign row = once & {(A_BITS + 1) {b[0]}};
    end else begin : g_booth
      wire [2:0] digit = {b[2*r], b[2*r-1], r > 1 && b[2*r-2]};
      // Masks in place of a case statement, whose branches a simulator would mispredict.
      wire is_once = digit[1] ^ digit[0];
      wire is_twice = (digit[2] ^ digit[1]) & ~is_once;
      wire is_negative = digit[2] & ~(digit[1] & digit[0]);
      logic carry;
      assign row = (once & {(A_BITS + 1) {is_once}} | twice & {(A_BITS + 1) {is_twice}}) ^
          {(A_BITS + 1) {is_negative}};
      if (r % 2 == 1) begin : g_first_stage
        assign carry = is_negative;
      end else begin : g_second_stage
        always_ff @(posedge clk_i) carry <= is_negative;
      end
    end
  end

  for (l = 0; l <= LEVELS; l = l + 1) begin : g_level
    for (n = 0; (n << l) < ROWS; n = n + 1) begin : g_node
      localparam int FIRST = n << l;
      localparam int MIDDLE = FIRST + (1 << l) / 2;
      localparam int BITS = A_BITS + place(FIRST + (1 << l)) - place(FIRST);
      logic signed [BITS-1:0] sum, result;
      if (l == 1) begin : g_register
        always_ff @(posedge clk_i) result <= sum;
      end else begin : g_wire
        assign result = sum;
      end

      if (l == 0) begin : g_leaf
        assign sum = BITS'(g_row[n].row);
      end else if (MIDDLE >= ROWS) begin : g_odd
        assign sum = g_level[l-1].g_node[2*n].result;
      end else begin : g_add
        localparam int SETTLED = place(MIDDLE) - place(FIRST);
        wire signed [A_BITS+SETTLED-1:0] low = g_level[l-1].g_node[2*n].result;
        wire signed [A_BITS-1:0] overlap = low[SETTLED+:A_BITS];
        logic [BITS-SETTLED-1:0] high;
        logic unused;
        assign {high, unused} = {(BITS - SETTLED)'(overlap), 1'b1} +
            {g_level[l-1].g_node[2*n+1].result, g_row[MIDDLE].g_booth.carry};
        assign sum = {high, low[SETTLED-1:0]};
      end
    end
  end
  endgenerate

  wire unused = &g_level[LEVELS].g_node[0].result;
  always_ff @(posedge clk_i) product_o <= (A_BITS + B_BITS)'(g_level[LEVELS].g_node[0].result);
endmodule
