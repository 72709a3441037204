// Picks one of COUNT items, the first one lowest. Items are spread to a power-of-two stride, since
// synthesis may spend a DSP on `index * WIDTH`.
module o2h_select #(
    parameter int WIDTH = 8,
    parameter int COUNT = 3,
    // Derived from the above; do not set.
    parameter int INDEX_BITS = COUNT > 1 ? $clog2(COUNT) : 1
) (
    input  logic [COUNT*WIDTH-1:0] items_i,
    input  logic [ INDEX_BITS-1:0] index_i,
    output logic [      WIDTH-1:0] item_o
);
  localparam int STRIDE_BITS = $clog2(WIDTH);
  localparam int STRIDE = 1 << STRIDE_BITS;

  genvar i;
  generate
  if (COUNT == 1) begin : g_only
    wire unused = index_i;
    assign item_o = items_i;
  end else begin : g_choose
    logic [COUNT*STRIDE-1:0] spread;
    if (STRIDE == WIDTH) begin : g_aligned
      assign spread = items_i;
    end else begin : g_padded
      for (i = 0; i < COUNT; i = i + 1) begin : g_item
        assign spread[i*STRIDE+:STRIDE] = STRIDE'(items_i[i*WIDTH+:WIDTH]);
      end
    end
    assign item_o = spread[(INDEX_BITS+STRIDE_BITS)'(index_i)<<STRIDE_BITS+:WIDTH];
  end
  endgenerate
endmodule
