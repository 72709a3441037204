// Changes the bytes in a stream's beats from one power of two to another. Each frame starts a new beat
// on both sides.
module o2h_stream_resize #(
    parameter int IN_BYTES = 2,
    parameter int OUT_BYTES = 8,
    parameter logic [31:0] FRAME_BYTES = 32'd100
) (
    input  logic                   clk_i,
    input  logic                   rst_i,
    input  logic                   in_valid_i,
    output logic                   in_ready_o,
    input  logic [ IN_BYTES*8-1:0] in_data_i,
    output logic                   out_valid_o,
    input  logic                   out_ready_i,
    output logic [OUT_BYTES*8-1:0] out_data_o
);
  localparam int NARROW_BYTES = IN_BYTES < OUT_BYTES ? IN_BYTES : OUT_BYTES;
  localparam int NARROW_BEATS = (FRAME_BYTES + NARROW_BYTES - 1) / NARROW_BYTES;

  generate
  if (IN_BYTES == OUT_BYTES) begin : g_same
    wire unused = ^{clk_i, rst_i};
    assign out_valid_o = in_valid_i;
    assign in_ready_o  = out_ready_i;
    assign out_data_o  = in_data_i;
  end else begin : g_gearbox
    o2h_gearbox #(
        .BITS(NARROW_BYTES * 8),
        .IN_LANES(IN_BYTES / NARROW_BYTES),
        .IN_PERIOD(NARROW_BEATS),
        .OUT_LANES(OUT_BYTES / NARROW_BYTES),
        .OUT_PERIOD(NARROW_BEATS)
    ) gearbox (
        .*);
  end
  endgenerate
endmodule
