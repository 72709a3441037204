// Holds at least DEPTH beats and passes one per cycle, three cycles after it came. in_ready_o and
// all outputs come from registers.
module o2h_fifo #(
    parameter int WIDTH = 8,
    parameter int DEPTH = 2,
    parameter logic [8*16-1:0] STORE_STYLE = "logic"
) (
    input  logic             clk_i,
    input  logic             rst_i,
    input  logic             in_valid_i,
    output logic             in_ready_o,
    input  logic [WIDTH-1:0] in_data_i,
    output logic             out_valid_o,
    input  logic             out_ready_i,
    output logic [WIDTH-1:0] out_data_o
);
  localparam int WORDS = DEPTH > 4 ? DEPTH : 4;  // at full rate a word is in use for four cycles

  logic freed;
  wire  write = in_valid_i && in_ready_o;

  o2h_credits #(.COUNT(WORDS)) room (
      .clk_i, .rst_i, .spend_i(write), .refund_i(freed), .available_o(in_ready_o));
  o2h_fifo_store #(.WIDTH(WIDTH), .DEPTH(WORDS), .STYLE(STORE_STYLE)) store (
      .write_i(write), .data_i(in_data_i), .freed_o(freed), .*);
endmodule
