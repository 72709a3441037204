// Rescales each code by the constants of its channel.
module o2h_affine #(
    parameter int LANES = 2,
    parameter int BEATS = 3,  // per pixel
    parameter int IN_BITS = 8,
    parameter int LEVEL_BITS = IN_BITS,  // more if the codes are floating
    parameter int OUT_BITS = 8,
    `include "o2h_queue_declare.svh"
    `include "o2h_rescale_declare.svh"
    parameter logic [8*16-1:0] RESCALE_STYLE = "logic",
    parameter RESCALE_FILE = ""
) (
    input  logic                      clk_i,
    input  logic                      rst_i,
    input  logic                      in_valid_i,
    output logic                      in_ready_o,
    input  logic [ LANES*IN_BITS-1:0] in_data_i,
    output logic                      out_valid_o,
    input  logic                      out_ready_i,
    output logic [LANES*OUT_BITS-1:0] out_data_o
);
  localparam int SUM_BITS = LEVEL_BITS + 1;

  logic [LANES*SUM_BITS-1:0] sums;
  wire take = in_valid_i && in_ready_o;

  genvar l;
  generate
  for (l = 0; l < LANES; l = l + 1) begin : g_lane
    logic [LEVEL_BITS-1:0] level;
    o2h_unpack #(.CODE_BITS(IN_BITS), .LEVEL_BITS(LEVEL_BITS)) unpack (
        .code_i(in_data_i[l*IN_BITS+:IN_BITS]), .level_o(level));
    assign sums[l*SUM_BITS+:SUM_BITS] = {1'b0, level};
  end
  endgenerate

  o2h_sum_stream #(
      .LANES(LANES), .BEATS(BEATS), .SUM_BITS(SUM_BITS), .OUT_BITS(OUT_BITS),
      .QUEUE_CREDITS(QUEUE_CREDITS), .QUEUE_STYLE(QUEUE_STYLE),
      `include "o2h_rescale_forward.svh"
      .RESCALE_STYLE(RESCALE_STYLE), .RESCALE_FILE(RESCALE_FILE)
  ) rescale (
      .credit_o(in_ready_o),
      .spend_i(take),
      .valid_i(take),
      .sums_i(sums),
      .*
  );
endmodule
