// A Walk over the input, with the coordinates that tell padding: over the windows' first taps, or
// over the taps of one window. The inputs and `bank_o` are as in o2h_bank_walk, and the other
// outputs come two cycles later.
module o2h_input_walk #(
    parameter int BANKS = 3,
    parameter int ADDRESS_BITS = 10,
    // Derived from the above; do not set.
    parameter int BANK_BITS = BANKS > 1 ? $clog2(BANKS) : 1
) (
    input  logic                    clk_i,
    input  logic [        9*32-1:0] walk_i,
    input  logic [            15:0] first_row_i,
    input  logic [            15:0] row_stride_i,
    input  logic [            15:0] first_column_i,
    input  logic [            15:0] column_stride_i,
    input  logic                    restart_i,
    input  logic                    step_i,
    input  logic                    ends_row_i,
    output logic [   BANK_BITS-1:0] bank_o,
    output logic [ADDRESS_BITS-1:0] offset_o,
    output logic [            15:0] row_o,
    output logic [            15:0] column_o
);
  logic bank_wraps;
  o2h_bank_walk #(.BANKS(BANKS)) u_bank (
      .clk_i, .walk_i, .restart_i, .step_i, .ends_row_i, .bank_o, .wraps_o(bank_wraps));
  o2h_offset_walk #(.ADDRESS_BITS(ADDRESS_BITS)) u_offset (
      .clk_i, .walk_i, .restart_i, .step_i, .ends_row_i, .bank_wraps_i(bank_wraps), .offset_o);

  logic restarts, steps, ends_row;
  o2h_delay #(.WIDTH(3), .STAGES(2)) u_marks (
      .clk_i, .rst_i(1'b0), .data_i({restart_i, step_i, ends_row_i}),
      .data_o({restarts, steps, ends_row}));

  always_ff @(posedge clk_i)
    if (restarts) begin
      row_o <= first_row_i;
      column_o <= first_column_i;
    end else if (steps) begin
      if (ends_row) row_o <= row_o + row_stride_i;
      column_o <= ends_row ? first_column_i : column_o + column_stride_i;
    end
endmodule
