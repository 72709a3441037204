// The weights of a layer, read in a cycle of DEPTH words. `word_o` shows the word of a step two
// cycles after it, skewed in ranks of RANK_BITS as o2h_skew would. With IS_ADDRESSED there are no
// steps, and it shows the word at `address_i` as late.
//
// The word is cut into memories of MEMORY_BITS, a whole number of ranks, and each is read as late
// as its first rank is needed. Memory m is filled from the file FILE + m + ".mem".
//
// With LOADABLE the words come through `load_i` instead; see o2h_weight_loader. Until `loaded_o`
// the address belongs to the load, and neither a step nor a reset moves it: a layer may run without
// input, on padding or on a frame from before. A reset must follow the load.
//
// STYLE is that of o2h_rom or o2h_ram, or "large" for UltraRAM or SPRAM. A ROM may have tiers
// (o2h_tiers.svh), and its files then hold the rows.
module o2h_weights #(
    parameter int WIDTH = 8,
    parameter int DEPTH = 2,
    parameter int RANK_BITS = 8,
    parameter int MEMORY_BITS = 8,
    parameter FILE = "",
    parameter logic [8*16-1:0] STYLE = "logic",
    parameter int LOADABLE = 0,
    parameter int IS_ADDRESSED = 0,
    // Derived from the above; do not set.
    parameter int ADDRESS_BITS = DEPTH > 1 ? $clog2(DEPTH) : 1
) (
    input  logic                    clk_i,
    input  logic                    rst_i,
    input  logic                    step_i,
    input  logic [ADDRESS_BITS-1:0] address_i,
    output logic [       WIDTH-1:0] word_o,
    input  logic [            33:0] load_i,
    output logic                    loaded_o
);
  // A block is slow to its output and gets a second register. Other memories are read later.
  localparam bit IN_BLOCKS = STYLE != "logic" && STYLE != "lut_ram";
  `include "o2h_tiers.svh"
  localparam int ROW_BITS = TIER_WORDS > 1 ? $clog2(TIER_WORDS) : 1;

  logic [ADDRESS_BITS-1:0] address;
  logic [WIDTH-1:0] loaded_word;
  logic step, last_word, clear, write;
  o2h_delay #(.STAGES(IN_BLOCKS ? 0 : 1)) u_step (
      .clk_i, .rst_i, .data_i(step_i), .data_o(step));
  o2h_counter #(.COUNT(DEPTH)) u_address (
      .clk_i, .rst_i(clear || (loaded_o && rst_i)), .step_i(loaded_o ? step : write),
      .value_o(address), .last_o(last_word));

  genvar m;
  generate
  if (LOADABLE == 0) begin : g_fixed
    wire unused = ^{load_i, last_word, loaded_word};
    assign {clear, write, loaded_o} = 3'b001;
    assign loaded_word = WIDTH'(0);
  end else begin : g_loadable
    o2h_weight_loader #(.WIDTH(WIDTH)) u_loader (
        .clk_i, .load_i, .last_word_i(last_word), .clear_o(clear), .write_o(write),
        .word_o(loaded_word), .loaded_o);
  end

  for (m = 0; m * MEMORY_BITS < WIDTH; m = m + 1) begin : g_memory
    localparam int FIRST = m * MEMORY_BITS;
    localparam int BITS = WIDTH - FIRST < MEMORY_BITS ? WIDTH - FIRST : MEMORY_BITS;
    logic [ADDRESS_BITS-1:0] read_address;
    logic [TIERS*BITS-1:0] fetched;
    if (m == 0 && IS_ADDRESSED != 0) begin : g_addressed
      wire unused = ^address;
      o2h_delay #(.WIDTH(ADDRESS_BITS), .STAGES(IN_BLOCKS ? 0 : 1)) u_later (
          .clk_i, .rst_i(1'b0), .data_i(address_i), .data_o(read_address));
    end else if (m == 0) begin : g_first
      wire unused = ^address_i;
      assign read_address = address;
    end else begin : g_later
      o2h_delay #(.WIDTH(ADDRESS_BITS), .STAGES(2 * MEMORY_BITS / RANK_BITS)) u_later (
          .clk_i, .rst_i(1'b0), .data_i(g_memory[m-1].read_address), .data_o(read_address));
    end

    if (LOADABLE == 0) begin : g_rom
      localparam logic [7:0] DIGIT = 8'd48 + 8'(m);
      o2h_rom #(
          .WIDTH(TIERS * BITS), .DEPTH(TIER_WORDS), .FILE(FILE == "" ? 0 : {FILE, DIGIT, ".mem"}),
          .STYLE(STYLE)
      ) u_rom (
          .clk_i, .enable_i(1'b1), .address_i(read_address[ROW_BITS-1:0]), .data_o(fetched));
    end else if (STYLE == "large") begin : g_single_port
      (* ram_style = "ultra" *) logic [BITS-1:0] words[0:DEPTH-1];
      wire [ADDRESS_BITS-1:0] port_address = write ? address : read_address;
      always_ff @(posedge clk_i)
        if (write) words[port_address] <= loaded_word[FIRST+:BITS];
        else fetched <= words[port_address];
    end else begin : g_ram
      o2h_ram #(.WIDTH(BITS), .DEPTH(DEPTH), .STYLE(STYLE)) u_ram (
          .clk_i, .write_i(write), .write_address_i(address),
          .write_data_i(loaded_word[FIRST+:BITS]), .read_i(1'b1), .read_address_i(read_address),
          .read_data_o(fetched));
    end

    logic [BITS-1:0] word;
    if (IN_BLOCKS) begin : g_output_register
      logic [TIER_BITS-1:0] tier;
      o2h_delay #(.WIDTH(TIER_BITS), .STAGES(2)) u_tier (
          .clk_i, .rst_i(1'b0), .data_i(TIER_BITS'(read_address >> ROW_BITS)), .data_o(tier));
      // Yosys would move this register into the DSPs, and leave the route there behind the block.
`ifdef YOSYS
      (* keep *)
`endif
      logic [TIERS*BITS-1:0] row_q;
      always_ff @(posedge clk_i) row_q <= fetched;
      o2h_select #(.WIDTH(BITS), .COUNT(TIERS)) u_word (
          .items_i(row_q), .index_i(tier), .item_o(word));
    end else begin : g_at_once
      assign word = fetched;
    end
    o2h_skew #(.WIDTH(BITS), .RANK_BITS(RANK_BITS)) u_skew (
        .clk_i, .word_i(word), .word_o(word_o[FIRST+:BITS]));
  end
  endgenerate
endmodule
