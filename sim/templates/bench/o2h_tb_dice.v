// Says `go` in all but `stall` of 65536 cycles, the same way in every simulator.
module o2h_tb_dice #(
    parameter STREAM = 0
) (
    input  wire        clk,
    input  wire        resetn,
    input  wire [31:0] stall,
    input  wire [31:0] seed,
    output wire        go
);
  reg [63:0] state = 0;
  assign go = {16'd0, state[63:48]} >= stall;

  // Each stream has its own increment of Knuth's linear congruential generator.
  always @(posedge clk)
    if (!resetn) state <= {seed, ~seed} * 64'h9E3779B97F4A7C15;
    else state <= state * 64'd6364136223846793005 + 64'd1442695040888963407 * (2 * STREAM + 1);
endmodule
