// Counts steps from 0 to COUNT - 1 and starts over. Both outputs are registers.
module o2h_counter #(
    parameter int COUNT = 2,
    // Derived from the above; do not set.
    parameter int BITS = COUNT > 1 ? $clog2(COUNT) : 1
) (
    input  logic            clk_i,
    input  logic            rst_i,
    input  logic            step_i,
    output logic [BITS-1:0] value_o,
    output logic            last_o
);
  generate
  if (COUNT == 1) begin : g_constant
    logic unused;
    assign unused  = ^{clk_i, rst_i, step_i};
    assign value_o = '0;
    assign last_o  = 1'b1;
  end else if (COUNT == 2) begin : g_toggle
    assign last_o = value_o;
    always_ff @(posedge clk_i) value_o <= !rst_i && value_o != step_i;
  end else begin : g_count
    // No lower value has all the ones of this one, so its zeros need no comparing.
    localparam logic [BITS-1:0] BEFORE_LAST = BITS'(COUNT - 2);
    localparam bit OVERFLOWS_TO_ZERO = COUNT == 1 << BITS;
    always_ff @(posedge clk_i)
      if (rst_i || (step_i && last_o && !OVERFLOWS_TO_ZERO)) begin
        value_o <= '0;
        last_o  <= 1'b0;
      end else if (step_i) begin
        value_o <= value_o + 1'b1;
        last_o  <= &(value_o | ~BEFORE_LAST) && !(last_o && OVERFLOWS_TO_ZERO);
      end
  end
  endgenerate
endmodule
