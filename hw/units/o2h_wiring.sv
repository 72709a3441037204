// Makes each beat from one beat of every input, by wires alone: for concatenations, selections and
// shuffles of channels at one or more whole pixels per beat.
//
// Lists have 32 bits per lane, the first one lowest.
module o2h_wiring #(
    parameter int INPUTS = 2,
    parameter int IN_WIDTH = 12,  // of all inputs
    parameter int LANES = 2,
    parameter int OUT_BITS = 8,
    parameter logic [LANES*32-1:0] POSITIONS = {32'd0, 32'd8},  // of its code in in_data_i
    parameter logic [LANES*32-1:0] IN_BITS = {32'd8, 32'd4},  // of that code; 0 if it is fill
    parameter logic [LANES*32-1:0] FILL_CODES = {32'd0, 32'd0}
) (
    input  logic                      clk_i,
    input  logic                      rst_i,
    input  logic [        INPUTS-1:0] in_valid_i,
    output logic [        INPUTS-1:0] in_ready_o,
    input  logic [      IN_WIDTH-1:0] in_data_i,
    output logic                      out_valid_o,
    input  logic                      out_ready_i,
    output logic [LANES*OUT_BITS-1:0] out_data_o
);
  wire unused = &{clk_i, rst_i, in_data_i};

  assign out_valid_o = &in_valid_i;
  assign in_ready_o  = {INPUTS{out_valid_o && out_ready_i}};

  genvar l;
  generate
  for (l = 0; l < LANES; l = l + 1) begin : g_lane
    localparam int BITS = IN_BITS[32*l+:32];
    localparam int POSITION = POSITIONS[32*l+:32];
    if (BITS == 0) begin : g_fill
      assign out_data_o[l*OUT_BITS+:OUT_BITS] = FILL_CODES[32*l+:OUT_BITS];
    end else begin : g_copy
      assign out_data_o[l*OUT_BITS+:OUT_BITS] = OUT_BITS'(in_data_i[POSITION+:BITS]);
    end
  end
  endgenerate
endmodule
