// The end of a pipeline that never stops: a FIFO for its results, and the credits for that FIFO.
//
// A credit pays for up to BEATS beats, of which the last is marked by `last_i`. The pipeline spends
// one while `credit_o` is high, and may then deliver those beats at any later time. The credit is
// available again two cycles after its last beat has left.
module o2h_result_queue #(
    parameter int WIDTH = 8,
    parameter int CREDITS = 2,
    parameter int BEATS = 1,
    parameter logic [8*16-1:0] STYLE = "logic"
) (
    input  logic             clk_i,
    input  logic             rst_i,
    output logic             credit_o,
    input  logic             spend_i,
    input  logic             valid_i,
    input  logic             last_i,
    input  logic [WIDTH-1:0] data_i,
    output logic             out_valid_o,
    input  logic             out_ready_i,
    output logic [WIDTH-1:0] out_data_o
);
  localparam int STORED_BITS = BEATS > 1 ? WIDTH + 1 : WIDTH;
  // The output register holds one of the beats. While it is empty, at most two are in the memory.
  localparam int MOST_BEATS = CREDITS * BEATS;
  localparam int WORDS = MOST_BEATS > 3 ? MOST_BEATS - 1 : MOST_BEATS > 2 ? 3 : 2;

  logic [STORED_BITS-1:0] stored;
  logic refund_q, unused_freed;
  wire unused = last_i;
  assign out_data_o = stored[WIDTH-1:0];
  always_ff @(posedge clk_i)
    refund_q <= !rst_i && out_valid_o && out_ready_i && (BEATS == 1 || stored[STORED_BITS-1]);

  o2h_credits #(.COUNT(CREDITS)) u_credits (
      .clk_i, .rst_i, .spend_i, .refund_i(refund_q), .available_o(credit_o));
  o2h_fifo_store #(.WIDTH(STORED_BITS), .DEPTH(WORDS), .STYLE(STYLE)) u_store (
      .clk_i, .rst_i, .write_i(valid_i), .data_i(STORED_BITS'({last_i, data_i})),
      .freed_o(unused_freed), .out_valid_o, .out_ready_i, .out_data_o(stored));
endmodule
