// Whether the register at a stream's output takes a new beat. It is a module of its own so that
// synthesis keeps each copy; see o2h_load_enables.
(* keep_hierarchy = "yes" *)
module o2h_load_gate (
    input  logic offered_i,
    input  logic out_valid_i,
    input  logic out_ready_i,
    output logic loads_o
);
  assign loads_o = offered_i && (out_ready_i || !out_valid_i);
endmodule
