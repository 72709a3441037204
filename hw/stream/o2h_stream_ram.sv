// The memory of a queue, and the stream that leaves it. While `has_word_i` says that the word at
// `read_address_i` is there, it is read in each cycle with `may_read_o`.
//
// Block RAM is slow to read, so a second register follows it. The other styles save that register,
// and are read a cycle later: `mark_o` is the `mark_i` of a write, in the cycle before its word may
// be read. So a beat is offered three cycles after it came, in any style.
//
// STYLE is that of o2h_ram or o2h_tiers.svh, or "large_pair" for an o2h_single_port_pair.
module o2h_stream_ram #(
    parameter int WIDTH = 8,
    parameter int DEPTH = 2,
    parameter int MARK_BITS = 1,
    parameter logic [8*16-1:0] STYLE = "logic",
    // Derived from the above; do not set.
    parameter int ADDRESS_BITS = DEPTH > 1 ? $clog2(DEPTH) : 1
) (
    input  logic                    clk_i,
    input  logic                    rst_i,
    input  logic                    write_i,
    input  logic [ADDRESS_BITS-1:0] write_address_i,
    input  logic [       WIDTH-1:0] write_data_i,
    input  logic [   MARK_BITS-1:0] mark_i,
    output logic [   MARK_BITS-1:0] mark_o,
    input  logic                    has_word_i,
    input  logic [ADDRESS_BITS-1:0] read_address_i,
    output logic                    may_read_o,
    output logic                    out_valid_o,
    input  logic                    out_ready_i,
    output logic [       WIDTH-1:0] out_data_o
);
  localparam bit IS_IN_BLOCKS = STYLE != "logic" && STYLE != "lut_ram";

  wire advance = out_ready_i || !out_valid_o;
  o2h_delay #(.WIDTH(MARK_BITS), .STAGES(IS_IN_BLOCKS ? 0 : 1)) u_mark (
      .clk_i, .rst_i, .data_i(mark_i), .data_o(mark_o));

  `include "o2h_tiers.svh"
  `include "o2h_slices.svh"
  genvar s;
  generate
  if (IS_IN_BLOCKS) begin : g_second_register
    logic [TIERS*WIDTH-1:0] row, row_q;
    logic [TIER_BITS-1:0] tier, tier_q;
    logic row_is_valid_q;
    wire read_i = has_word_i && may_read_o;
    assign may_read_o = advance || !row_is_valid_q;
    always_ff @(posedge clk_i) begin
      row_is_valid_q <= !rst_i && (has_word_i || !may_read_o);
      out_valid_o <= !rst_i && (row_is_valid_q || !advance);
    end

    if (STYLE == "large_pair") begin : g_pair
      assign tier = '0;
      o2h_single_port_pair #(.WIDTH(WIDTH), .DEPTH(DEPTH)) memory (.read_data_o(row), .*);
    end else begin : g_ram
      o2h_tier_ram #(
          .WIDTH(WIDTH), .TIER_WORDS(TIER_WORDS), .TIERS(TIERS), .ADDRESS_BITS(ADDRESS_BITS),
          .STYLE(STYLE)
      ) memory (
          .row_o(row), .tier_o(tier), .*);
    end
    o2h_output_register #(.WIDTH(TIER_BITS + TIERS * WIDTH)) u_row (
        .clk_i, .offered_i(row_is_valid_q), .data_i({tier, row}), .out_valid_i(out_valid_o),
        .out_ready_i, .data_o({tier_q, row_q}));
    o2h_select #(.WIDTH(WIDTH), .COUNT(TIERS)) u_word (
        .items_i(row_q), .index_i(tier_q), .item_o(out_data_o));
  end else begin : g_late_read
    logic [SLICES-1:0] reads;
    assign may_read_o = advance;
    always_ff @(posedge clk_i) out_valid_o <= !rst_i && (has_word_i || !advance);
    o2h_load_enables #(.COUNT(SLICES)) u_reads (
        .offered_i(has_word_i), .out_valid_i(out_valid_o), .out_ready_i, .loads_o(reads));
    for (s = 0; s < SLICES; s = s + 1) begin : g_slice
      localparam int FIRST = s * SLICE_BITS;
      localparam int BITS = WIDTH - FIRST < SLICE_BITS ? WIDTH - FIRST : SLICE_BITS;
      o2h_ram #(.WIDTH(BITS), .DEPTH(DEPTH), .STYLE(STYLE)) memory (
          .clk_i, .write_i, .write_address_i, .write_data_i(write_data_i[FIRST+:BITS]),
          .read_i(reads[s]), .read_address_i, .read_data_o(out_data_o[FIRST+:BITS]));
    end
  end
  endgenerate
endmodule
