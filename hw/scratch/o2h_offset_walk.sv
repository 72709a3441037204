// The offsets of a Walk, two cycles after the banks of an o2h_bank_walk with the same inputs.
module o2h_offset_walk #(
    parameter int ADDRESS_BITS = 10
) (
    input  logic                    clk_i,
    input  logic [        9*32-1:0] walk_i,
    input  logic                    restart_i,
    input  logic                    step_i,
    input  logic                    ends_row_i,
    input  logic                    bank_wraps_i,  // from the o2h_bank_walk
    output logic [ADDRESS_BITS-1:0] offset_o
);
  wire [ADDRESS_BITS-1:0] first = walk_i[4*32+:ADDRESS_BITS];
  wire [ADDRESS_BITS-1:0] column_step = walk_i[6*32+:ADDRESS_BITS];
  wire [ADDRESS_BITS-1:0] row_step = walk_i[8*32+:ADDRESS_BITS];
  wire unused = ^walk_i;

  logic [ADDRESS_BITS-1:0] step, plain_step;
  logic [ADDRESS_BITS:0] less_step;
  always_ff @(posedge clk_i) step <= ends_row_i ? row_step : column_step;
  o2h_offset_sum #(.ADDRESS_BITS(ADDRESS_BITS)) u_step (
      .clk_i, .ring_i(walk_i[0+:3*32]), .offset_i({1'b0, step}), .bank_wraps_i,
      .plain_o(plain_step), .less_o(less_step));

  logic restarts, steps;
  o2h_delay #(.WIDTH(2), .STAGES(2)) u_marks (
      .clk_i, .rst_i(1'b0), .data_i({restart_i, step_i}), .data_o({restarts, steps}));

  wire [ADDRESS_BITS:0] less = {1'b0, offset_o} + less_step;
  always_ff @(posedge clk_i)
    if (restarts) offset_o <= first;
    else if (steps) offset_o <= less[ADDRESS_BITS] ? offset_o + plain_step : less[ADDRESS_BITS-1:0];
endmodule
