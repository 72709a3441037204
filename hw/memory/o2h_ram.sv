// Memory with one write port and one registered read port. Reading the word that is being written
// gives an undefined result. STYLE is "logic" for flip-flops, "lut_ram", "block", or "large" for
// UltraRAM.
//
// Vivado and Yosys read `ram_style`, and Quartus reads `ramstyle`.
module o2h_ram #(
    parameter int WIDTH = 8,
    parameter int DEPTH = 2,
    parameter logic [8*16-1:0] STYLE = "logic",
    // Derived from the above; do not set.
    parameter int ADDRESS_BITS = DEPTH > 1 ? $clog2(DEPTH) : 1
) (
    input  logic                    clk_i,
    input  logic                    write_i,
    input  logic [ADDRESS_BITS-1:0] write_address_i,
    input  logic [       WIDTH-1:0] write_data_i,
    input  logic                    read_i,
    input  logic [ADDRESS_BITS-1:0] read_address_i,
    output logic [       WIDTH-1:0] read_data_o
);
  generate
  if (STYLE == "logic") begin : g_logic
    (* no_rw_check, ram_style = "registers", ramstyle = "logic" *)
    logic [WIDTH-1:0] words[0:DEPTH-1];
    always_ff @(posedge clk_i) if (write_i) words[write_address_i] <= write_data_i;
    always_ff @(posedge clk_i) if (read_i) read_data_o <= words[read_address_i];
  end else if (STYLE == "lut_ram") begin : g_lut_ram
    (* no_rw_check, ram_style = "distributed", ramstyle = "no_rw_check, MLAB" *)
    logic [WIDTH-1:0] words[0:DEPTH-1];
    always_ff @(posedge clk_i) if (write_i) words[write_address_i] <= write_data_i;
    always_ff @(posedge clk_i) if (read_i) read_data_o <= words[read_address_i];
  end else if (STYLE == "large") begin : g_large
    o2h_ultra_ram #(.WIDTH(WIDTH), .DEPTH(DEPTH)) memory (
        .*);
  end else begin : g_block
    (* no_rw_check, ram_style = "block", ramstyle = "no_rw_check, M20K" *)
    logic [WIDTH-1:0] words[0:DEPTH-1];
    always_ff @(posedge clk_i) if (write_i) words[write_address_i] <= write_data_i;
    always_ff @(posedge clk_i) if (read_i) read_data_o <= words[read_address_i];
  end
  endgenerate
endmodule
