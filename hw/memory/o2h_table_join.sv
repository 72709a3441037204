// Holds a word back until the constants for it have come from an o2h_table_rom. The word and
// `rows_o` leave from registers, one cycle after `index_i`, or two if STYLE is "block".
module o2h_table_join #(
    parameter int WIDTH = 8,
    parameter int LANES = 2,
    parameter int LANE_BITS = 3,
    parameter int ROWS = 2,
    parameter FILE = "",
    parameter logic [8*16-1:0] STYLE = "logic",
    // Derived from the above; do not set.
    parameter int INDEX_BITS = ROWS > 1 ? $clog2(ROWS) : 1,
    parameter int ROWS_BITS = LANES * (LANE_BITS > 0 ? LANE_BITS : 1)
) (
    input  logic                  clk_i,
    input  logic [INDEX_BITS-1:0] index_i,
    input  logic [     WIDTH-1:0] data_i,
    output logic [     WIDTH-1:0] data_o,
    output logic [ ROWS_BITS-1:0] rows_o
);
  // A block's output comes too late in the cycle for anything but a register.
  localparam int OUTPUT_STAGES = STYLE == "block" ? 1 : 0;

  logic [ROWS_BITS-1:0] rows;

  o2h_table_rom #(
      .LANES(LANES), .LANE_BITS(LANE_BITS), .ROWS(ROWS), .FILE(FILE), .STYLE(STYLE)
  ) constants (
      .clk_i, .enable_i(1'b1), .index_i, .rows_o(rows));
  o2h_delay #(.WIDTH(ROWS_BITS), .STAGES(OUTPUT_STAGES)) output_register (
      .clk_i, .rst_i(1'b0), .data_i(rows), .data_o(rows_o));
  o2h_operand_delay #(.WIDTH(WIDTH), .STAGES(1 + OUTPUT_STAGES)) waiting (
      .clk_i, .data_i, .data_o);
endmodule
