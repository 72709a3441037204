// Counts steps in laps of COUNT, and says only when the next step is the last of a lap. It starts
// so far below a power of two that the flag is the top bit of the count, and needs no comparator.
module o2h_lap_counter #(
    parameter int COUNT = 2,
    parameter int DONE = 0  // steps of the first lap that count as taken; less than COUNT
) (
    input  logic clk_i,
    input  logic rst_i,
    input  logic step_i,
    output logic last_o
);
  generate
  if (COUNT == 1) begin : g_always_last
    wire unused = ^{clk_i, rst_i, step_i};
    assign last_o = 1'b1;
  end else if (COUNT <= 4) begin : g_one_hot
    logic [COUNT-1:0] place_q;
    assign last_o = place_q[COUNT-1];
    always_ff @(posedge clk_i)
      if (rst_i) place_q <= COUNT'(1) << DONE;
      else if (step_i) place_q <= {place_q[COUNT-2:0], last_o};
  end else begin : g_binary
    localparam int TOP = $clog2(COUNT - 1);
    localparam int START = (1 << TOP) - COUNT + 1;
    logic [TOP:0] count_q;
    assign last_o = count_q[TOP];
    always_ff @(posedge clk_i)
      if (rst_i || (step_i && last_o)) count_q <= (TOP + 1)'(rst_i ? START + DONE : START);
      else if (step_i) count_q <= count_q + 1'b1;
  end
  endgenerate
endmodule
