// The stored bits of every lane's o2h_table_constant, LANE_BITS for each lane, one cycle after
// `index_i`. There is no memory if LANE_BITS is 0.
module o2h_table_rom #(
    parameter int LANES = 2,
    parameter int LANE_BITS = 3,
    parameter int ROWS = 2,
    parameter FILE = "",
    parameter logic [8*16-1:0] STYLE = "logic",
    // Derived from the above; do not set.
    parameter int INDEX_BITS = ROWS > 1 ? $clog2(ROWS) : 1,
    parameter int WIDTH = LANES * (LANE_BITS > 0 ? LANE_BITS : 1)
) (
    input  logic                  clk_i,
    input  logic                  enable_i,
    input  logic [INDEX_BITS-1:0] index_i,
    output logic [     WIDTH-1:0] rows_o
);
  generate
  if (LANE_BITS == 0) begin : g_none
    wire unused = &{clk_i, enable_i, index_i};
    assign rows_o = '0;
  end else begin : g_rom
    o2h_rom #(
        .WIDTH(WIDTH),
        .DEPTH(ROWS),
        .FILE (FILE),
        .STYLE(STYLE)
    ) rom (
        .address_i(index_i),
        .data_o(rows_o),
        .*
    );
  end
  endgenerate
endmodule
