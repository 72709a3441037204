// The valid bits of a pipeline that moves as a whole on `enable_i`. Bit s of `advance_o` loads the
// data of stage s, and stays low for a bubble, which saves power and simulation time.
module o2h_pipeline #(
    parameter int STAGES = 2
) (
    input  logic              clk_i,
    input  logic              rst_i,
    input  logic              enable_i,
    input  logic              valid_i,
    output logic [STAGES-1:0] advance_o,
    output logic              valid_o
);
  logic [STAGES-1:0] valid_q;
  wire  [STAGES-1:0] valid_d = STAGES'({valid_q, valid_i});

  assign advance_o = enable_i ? valid_d : '0;
  assign valid_o   = valid_q[STAGES-1];

  always_ff @(posedge clk_i)
    if (rst_i) valid_q <= '0;
    else if (enable_i) valid_q <= valid_d;
endmodule
