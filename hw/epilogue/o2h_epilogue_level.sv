// The level that a code stands for. If LEVEL_BITS has room for floating codes, the level comes a
// cycle after the code. Otherwise it is the code itself, at once.
module o2h_epilogue_level #(
    parameter int LEVEL_BITS = 27
) (
    input  logic                  clk_i,
    input  logic                  is_floating_i,
    input  logic [          15:0] code_i,
    output logic [LEVEL_BITS-1:0] level_o
);
  generate
  if (LEVEL_BITS > 16) begin : g_floating
    logic [LEVEL_BITS-1:0] unpacked;
    o2h_unpack #(.LEVEL_BITS(LEVEL_BITS)) unpack (
        .code_i, .level_o(unpacked));
    always_ff @(posedge clk_i) level_o <= is_floating_i ? unpacked : LEVEL_BITS'(code_i);
  end else begin : g_linear
    wire unused = &{clk_i, is_floating_i, code_i};
    assign level_o = code_i[LEVEL_BITS-1:0];
  end
  endgenerate
endmodule
