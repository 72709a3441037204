// Gives the row of a table that each input code names, as BEATS beats. A code beyond the table
// names its last row. Word b * ROWS + r of the table is beat b of row r.
module o2h_embedding #(
    parameter int IN_BITS = 4,
    parameter int ROWS = 10,
    parameter int BEATS = 3,
    parameter int WIDTH = 8,
    `include "o2h_queue_declare.svh"
    // See o2h_weights.
    parameter WEIGHTS_FILE = "",
    parameter logic [8*16-1:0] WEIGHTS_STYLE = "logic",
    parameter int LOADABLE = 0
) (
    input  logic               clk_i,
    input  logic               rst_i,
    input  logic               in_valid_i,
    output logic               in_ready_o,
    input  logic [IN_BITS-1:0] in_data_i,
    output logic               out_valid_o,
    input  logic               out_ready_i,
    output logic [  WIDTH-1:0] out_data_o,
    input  logic [       33:0] load_i,
    output logic               loaded_o
);
  localparam int ADDRESS_BITS = ROWS * BEATS > 1 ? $clog2(ROWS * BEATS) : 1;
  localparam int STAGES = 4;  // the row, the address, and two of o2h_weights

  logic [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] unused_beat;
  logic credit, last_beat, has_beat;
  wire reads = in_valid_i && credit;
  assign in_ready_o = credit && last_beat;

  o2h_counter #(.COUNT(BEATS)) u_beat (
      .clk_i, .rst_i, .step_i(reads), .value_o(unused_beat), .last_o(last_beat));

  // `first_q` is the address of the next beat in row 0.
  logic [ADDRESS_BITS-1:0] first_q, read_first_q, row_q, address_q;
  wire is_beyond = ROWS < 1 << IN_BITS && in_data_i >= IN_BITS'(ROWS);
  always_ff @(posedge clk_i) begin
    if (rst_i || (reads && last_beat)) first_q <= '0;
    else if (reads) first_q <= first_q + ADDRESS_BITS'(ROWS);
    read_first_q <= first_q;
    row_q <= is_beyond ? ADDRESS_BITS'(ROWS - 1) : ADDRESS_BITS'(in_data_i);
    address_q <= read_first_q + row_q;
  end

  logic [WIDTH-1:0] beat;
  o2h_weights #(
      .WIDTH(WIDTH), .DEPTH(ROWS * BEATS), .RANK_BITS(WIDTH), .MEMORY_BITS(WIDTH),
      .FILE(WEIGHTS_FILE), .STYLE(WEIGHTS_STYLE), .LOADABLE(LOADABLE), .IS_ADDRESSED(1)
  ) u_table (
      .clk_i, .rst_i, .step_i(1'b0), .address_i(address_q), .word_o(beat), .load_i, .loaded_o);
  o2h_delay #(.STAGES(STAGES)) u_valid (.clk_i, .rst_i, .data_i(reads), .data_o(has_beat));
  o2h_result_queue #(.WIDTH(WIDTH), .CREDITS(QUEUE_CREDITS), .STYLE(QUEUE_STYLE)) u_queue (
      .clk_i, .rst_i, .credit_o(credit), .spend_i(reads), .valid_i(has_beat), .last_i(1'b1),
      .data_i(beat), .out_valid_o, .out_ready_i, .out_data_o);
endmodule
