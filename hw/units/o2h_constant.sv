// Streams a fixed tensor of WORDS beats over and over. It has no input.
module o2h_constant #(
    `include "o2h_queue_declare.svh"
    parameter int WIDTH = 8,
    parameter int WORDS = 3,
    parameter CODES_FILE = "",
    parameter logic [8*16-1:0] CODES_STYLE = "logic"
) (
    input  logic             clk_i,
    input  logic             rst_i,
    output logic             out_valid_o,
    input  logic             out_ready_i,
    output logic [WIDTH-1:0] out_data_o
);
  logic [(WORDS > 1 ? $clog2(WORDS) : 1)-1:0] word;
  logic [WIDTH-1:0] beat, beat_q;
  logic [1:0] valid_q;
  logic credit, unused_last;

  o2h_counter #(.COUNT(WORDS)) words (
      .clk_i, .rst_i, .step_i(credit), .value_o(word), .last_o(unused_last));
  o2h_rom #(.WIDTH(WIDTH), .DEPTH(WORDS), .FILE(CODES_FILE), .STYLE(CODES_STYLE)) codes (
      .clk_i, .enable_i(1'b1), .address_i(word), .data_o(beat));

  always_ff @(posedge clk_i) begin
    valid_q <= rst_i ? '0 : {valid_q[0], credit};
    beat_q  <= beat;
  end

  o2h_result_queue #(.WIDTH(WIDTH), .CREDITS(QUEUE_CREDITS), .STYLE(QUEUE_STYLE)) u_queue (
      .clk_i, .rst_i, .credit_o(credit), .spend_i(credit), .valid_i(valid_q[1]), .last_i(1'b1),
      .data_i(beat_q), .out_valid_o, .out_ready_i, .out_data_o);
endmodule
