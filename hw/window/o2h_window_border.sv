// Follows a window along one axis of the image, and says which of COUNT reads at constant OFFSETS
// from its position lie in the padding. The position counts from the start of the padding, and
// moves by JUMPS[level_i] after each beat; it never passes LAST.
module o2h_window_border #(
    parameter int SIZE = 1,  // of the image
    parameter int PAD = 1,  // in front of it
    parameter int LAST = 1,
    parameter logic [8*32-1:0] JUMPS = 256'd0,  // 32 bits each, the first one lowest
    parameter int COUNT = 1,
    parameter logic [COUNT*32-1:0] OFFSETS = '0
) (
    input  logic             clk_i,
    input  logic             rst_i,
    input  logic             valid_i,
    input  logic [      2:0] level_i,
    output logic [COUNT-1:0] outside_o
);
  localparam int BITS = LAST > 0 ? $clog2(LAST + 1) : 1;

  // A comparison with a constant, spelled out in gates, which take less than a carry chain.
  function automatic logic reaches(input logic [BITS-1:0] position, input int limit);
    reaches = 1'b1;
    for (int b = 0; b < BITS; b++)
      reaches = limit[b] ? position[b] && reaches : position[b] || reaches;
    if (limit <= 0) reaches = 1'b1;
    if (limit > LAST) reaches = 1'b0;
  endfunction

  logic [BITS-1:0] position_q;
  always_ff @(posedge clk_i)
    if (rst_i) position_q <= '0;
    else if (valid_i) position_q <= position_q + JUMPS[{level_i, 5'd0}+:BITS];

  genvar r;
  generate
  for (r = 0; r < COUNT; r = r + 1) begin : g_read
    localparam int FIRST_INSIDE = PAD - OFFSETS[32*r+:32];
    assign outside_o[r] =
        !reaches(position_q, FIRST_INSIDE) || reaches(position_q, FIRST_INSIDE + SIZE);
  end
  endgenerate
endmodule
