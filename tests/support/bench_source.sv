// Offers the beats of FILE in order, pausing with a chance of `stall_i` percent. It prints when the
// last beat of the first frame is taken.
module bench_source #(
    parameter int WIDTH = 8,
    parameter int BEATS = 1,  // per frame
    parameter int FRAMES = 1,
    parameter FILE = "",
    parameter int SEED = 1
) (
    input  logic             clk_i,
    input  logic             rst_i,
    input  logic [     31:0] cycle_i,
    input  logic [     31:0] stall_i,
    output logic             valid_o,
    input  logic             ready_i,
    output logic [WIDTH-1:0] data_o
);
  logic [WIDTH-1:0] beats[0:BEATS*FRAMES-1];
  integer sent, seed = SEED;
  logic willing;

  initial $readmemh(FILE, beats);
  assign valid_o = !rst_i && willing && sent < BEATS * FRAMES;
  assign data_o  = valid_o ? beats[sent] : {WIDTH{1'bx}};

  always @(posedge clk_i) begin
    if (rst_i || !valid_o || ready_i) willing <= $unsigned($random(seed)) % 100 >= stall_i;
    if (rst_i) sent <= 0;
    else if (valid_o && ready_i === 1'bx) $fatal(1, "%s: ready is X in cycle %0d", FILE, cycle_i);
    else if (valid_o && ready_i) begin
      sent <= sent + 1;
      if (sent == BEATS - 1) $display("sent %0d", cycle_i);
    end
  end
endmodule
