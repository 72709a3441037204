// A FIFO without a ready: its writer must count the room. A beat is offered three cycles after it
// came, from a register. Until it is read into a register it takes one of DEPTH words of memory;
// `freed_o` is high in the cycle after that.
// STYLE is that of o2h_stream_ram.
module o2h_fifo_store #(
    parameter int WIDTH = 8,
    parameter int DEPTH = 2,  // at least 2
    parameter logic [8*16-1:0] STYLE = "logic"
) (
    input  logic             clk_i,
    input  logic             rst_i,
    input  logic             write_i,
    input  logic [WIDTH-1:0] data_i,
    output logic             freed_o,
    output logic             out_valid_o,
    input  logic             out_ready_i,
    output logic [WIDTH-1:0] out_data_o
);
  localparam bit IS_PAIR = STYLE == "large_pair";
  localparam bit IS_IN_BLOCKS = STYLE != "logic" && STYLE != "lut_ram";
  localparam int BITS = $clog2(IS_PAIR && DEPTH < 4 ? 4 : DEPTH);
  // Addresses are cheapest if they wrap by themselves. Up to this depth the spare words are free.
  localparam int FREE_DEPTH = IS_IN_BLOCKS ? 256 : STYLE == "lut_ram" ? 32 : 0;
  localparam int WORDS = DEPTH <= FREE_DEPTH ? 1 << BITS : IS_PAIR ? DEPTH + DEPTH % 2 : DEPTH;

  logic [BITS-1:0] write_address, read_address;
  logic arrives, may_read, unused_write_wraps, unused_read_wraps;

  // The words that have arrived, modulo 2^BITS. To keep `out_ready_i` away from the adder, a
  // word that is read counts for one more cycle, while `freed_o` is high.
  logic [BITS-1:0] count_q;
  logic has_word_q;
  wire is_only_word = count_q == BITS'({freed_o, !freed_o});
  wire read = has_word_q && may_read;

  always_ff @(posedge clk_i)
    if (rst_i) begin
      count_q <= '0;
      has_word_q <= 1'b0;
      freed_o <= 1'b0;
    end else begin
      count_q <= count_q + {BITS{freed_o}} + BITS'(arrives);
      has_word_q <= arrives || (has_word_q && !(may_read && is_only_word));
      freed_o <= read;
    end

  o2h_counter #(.COUNT(WORDS)) writes (
      .clk_i, .rst_i, .step_i(write_i), .value_o(write_address), .last_o(unused_write_wraps));
  o2h_counter #(.COUNT(WORDS)) reads (
      .clk_i, .rst_i, .step_i(read), .value_o(read_address), .last_o(unused_read_wraps));

  o2h_stream_ram #(.WIDTH(WIDTH), .DEPTH(WORDS), .STYLE(STYLE)) memory (
      .clk_i, .rst_i, .write_i, .write_address_i(write_address), .write_data_i(data_i),
      .mark_i(write_i), .mark_o(arrives), .has_word_i(has_word_q), .read_address_i(read_address),
      .may_read_o(may_read), .out_valid_o, .out_ready_i, .out_data_o);
endmodule
