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

  logic [STORED_BITS-1:0] stored;
  logic refund_q, unused_ready;
  wire unused = last_i;
  assign out_data_o = stored[WIDTH-1:0];
  always_ff @(posedge clk_i)
    refund_q <= !rst_i && out_valid_o && out_ready_i && (BEATS == 1 || stored[STORED_BITS-1]);

  o2h_credits #(.COUNT(CREDITS)) u_credits (
      .clk_i, .rst_i, .spend_i, .refund_i(refund_q), .available_o(credit_o));
  o2h_fifo #(.WIDTH(STORED_BITS), .DEPTH(CREDITS * BEATS), .STORE_STYLE(STYLE)) u_fifo (
      .clk_i, .rst_i, .in_valid_i(valid_i), .in_ready_o(unused_ready),
      .in_data_i(STORED_BITS'({last_i, data_i})), .out_valid_o, .out_ready_i, .out_data_o(stored));
endmodule
