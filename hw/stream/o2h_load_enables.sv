// The enables of a register at a stream's output: it takes an offered beat if it is empty or is being
// read. A wide register is cut into COUNT slices with a gate each, so that the ready signal reaches
// no net with many loads.
module o2h_load_enables #(
    parameter int COUNT = 2
) (
    input  logic             offered_i,
    input  logic             out_valid_i,
    input  logic             out_ready_i,
    output logic [COUNT-1:0] loads_o
);
  genvar s;
  generate
  if (COUNT == 1) begin : g_narrow
    assign loads_o = offered_i && (out_ready_i || !out_valid_i);
  end else begin : g_wide
    for (s = 0; s < COUNT; s = s + 1) begin : g_slice
      o2h_load_gate u_gate (.loads_o(loads_o[s]), .*);
    end
  end
  endgenerate
endmodule
