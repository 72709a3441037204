// An o2h_ram whose read gives a word of each of TIERS tiers, and says which one was asked for. See
// o2h_tiers.svh. With one tier it is a plain o2h_ram.
module o2h_tier_ram #(
    parameter int WIDTH = 8,
    parameter int TIER_WORDS = 512,  // a power of two, if there are several
    parameter int TIERS = 3,
    parameter int ADDRESS_BITS = 11,
    parameter logic [8*16-1:0] STYLE = "tiers_512",
    // Derived from the above; do not set.
    parameter int TIER_BITS = TIERS > 1 ? $clog2(TIERS) : 1
) (
    input  logic                    clk_i,
    input  logic                    write_i,
    input  logic [ADDRESS_BITS-1:0] write_address_i,
    input  logic [       WIDTH-1:0] write_data_i,
    input  logic                    read_i,
    input  logic [ADDRESS_BITS-1:0] read_address_i,
    output logic [ TIERS*WIDTH-1:0] row_o,
    output logic [   TIER_BITS-1:0] tier_o
);
  localparam int ROW_BITS = $clog2(TIER_WORDS);

  generate
  if (TIERS == 1) begin : g_plain
    assign tier_o = '0;
    o2h_ram #(.WIDTH(WIDTH), .DEPTH(TIER_WORDS), .STYLE(STYLE)) u_ram (
        .read_data_o(row_o), .*);
  end else begin : g_tiers
    (* no_rw_check, ram_style = "block" *) logic [TIERS*WIDTH-1:0] rows[0:TIER_WORDS-1];
    always_ff @(posedge clk_i)
      for (int tier = 0; tier < TIERS; tier++)
        if (write_i && write_address_i[ROW_BITS+:TIER_BITS] == TIER_BITS'(tier))
          rows[write_address_i[ROW_BITS-1:0]][tier*WIDTH+:WIDTH] <= write_data_i;
    always_ff @(posedge clk_i)
      if (read_i) begin
        row_o  <= rows[read_address_i[ROW_BITS-1:0]];
        tier_o <= read_address_i[ROW_BITS+:TIER_BITS];
      end
  end
  endgenerate
endmodule
