// Read-only memory with a registered output, filled from the hex image FILE.
// STYLE is "logic" for LUTs, or "block".
//
// Vivado reads `rom_style`, and Quartus reads `romstyle`. Yosys takes "distributed" to mean LUT
// RAM, which not every family has, but it looks at `rom_block` first.
module o2h_rom #(
    parameter int WIDTH = 8,
    parameter int DEPTH = 2,
    parameter FILE = "",
    parameter logic [8*16-1:0] STYLE = "logic",
    // Derived from the above; do not set.
    parameter int ADDRESS_BITS = DEPTH > 1 ? $clog2(DEPTH) : 1
) (
    input  logic                    clk_i,
    input  logic                    enable_i,
    input  logic [ADDRESS_BITS-1:0] address_i,
    output logic [       WIDTH-1:0] data_o
);
  // An empty folder name in front of FILE is a zero byte, and some simulators then find no file.
  localparam int FILE_BITS = $bits(FILE);
  localparam int NAME_BITS =
      FILE_BITS > 8 && FILE >> (FILE_BITS - 8) == 0 ? FILE_BITS - 8 : FILE_BITS;
  localparam logic [NAME_BITS-1:0] NAME = FILE[NAME_BITS-1:0];

  generate
  if (STYLE == "logic") begin : g_logic
    (* rom_block = "logic", rom_style = "distributed", romstyle = "logic" *)
    logic [WIDTH-1:0] words[0:DEPTH-1];
    initial if (FILE != "") $readmemh(NAME, words);
    always_ff @(posedge clk_i) if (enable_i) data_o <= words[address_i];
  end else begin : g_block
    (* rom_style = "block", romstyle = "M20K" *) logic [WIDTH-1:0] words[0:DEPTH-1];
    initial if (FILE != "") $readmemh(NAME, words);
    always_ff @(posedge clk_i) if (enable_i) data_o <= words[address_i];
  end
  endgenerate
endmodule
