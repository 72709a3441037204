// A signed count that gains one of four constants and loses one of four others in every cycle.
// `enough_o` is a register, and says that the count is not negative.
module o2h_tally #(
    parameter int BITS = 4,  // with the sign
    parameter int START = 0,
    parameter logic [4*32-1:0] GAINS = 128'd0,  // 32 bits each, the first one lowest
    parameter logic [4*32-1:0] LOSSES = 128'd0
) (
    input  logic       clk_i,
    input  logic       rst_i,
    input  logic [1:0] gain_i,
    input  logic [1:0] loss_i,
    output logic       enough_o
);
  // The count is kept as its complement, whose sign bit is the output.
  function automatic logic [16*32-1:0] changes(input int count);
    for (int i = 0; i < count; i++) changes[32*i+:32] = LOSSES[32*(i%4)+:32] - GAINS[32*(i/4)+:32];
  endfunction
  localparam logic [16*32-1:0] CHANGES = changes(16);

  logic [BITS-1:0] complement_q;
  assign enough_o = complement_q[BITS-1];
  always_ff @(posedge clk_i)
    if (rst_i) complement_q <= BITS'(~START);
    else complement_q <= complement_q + CHANGES[{gain_i, loss_i, 5'd0}+:BITS];
endmodule
