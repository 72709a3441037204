// Holds one beat, and offers it a cycle after it came, with every output a register. It passes a
// beat every second cycle, for half the flip-flops of o2h_skid and none of its LUTs. It is not
// ready during a reset, nor in the cycle after.
module o2h_mailbox #(
    parameter int WIDTH = 8
) (
    input  logic             clk_i,
    input  logic             rst_i,
    input  logic             in_valid_i,
    output logic             in_ready_o,
    input  logic [WIDTH-1:0] in_data_i,
    output logic             out_valid_o,
    input  logic             out_ready_i,
    output logic [WIDTH-1:0] out_data_o
);
  wire will_hold = out_valid_o ? !out_ready_i : in_valid_i && in_ready_o;

  always_ff @(posedge clk_i) begin
    in_ready_o  <= !rst_i && !will_hold;
    out_valid_o <= !rst_i && will_hold;
    if (in_ready_o) out_data_o <= in_data_i;
  end
endmodule
