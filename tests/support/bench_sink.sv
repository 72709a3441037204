// Takes beats, pausing with a chance of `stall_i` percent, and stops the run at the first one that
// holds an X, differs from FILE or is withdrawn. Each word of FILE is {mask of busy lanes, beat}.
// It prints when each frame ends.
module bench_sink #(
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
    input  logic             valid_i,
    output logic             ready_o,
    input  logic [WIDTH-1:0] data_i,
    output logic             done_o
);
  logic [2*WIDTH-1:0] beats[0:BEATS*FRAMES-1];
  logic [WIDTH-1:0] mask, expected, waiting_data;
  logic waiting;
  integer taken, seed = SEED;

  initial $readmemh(FILE, beats);
  assign {mask, expected} = beats[taken];
  assign done_o = taken >= BEATS * FRAMES;

  always @(posedge clk_i) begin
    ready_o <= $unsigned($random(seed)) % 100 >= stall_i;
    waiting <= !rst_i && valid_i && !ready_o;
    waiting_data <= data_i;
    if (rst_i) taken <= 0;
    else if (valid_i === 1'bx) $fatal(1, "%s: valid is X in cycle %0d", FILE, cycle_i);
    else if (waiting && (!valid_i || data_i !== waiting_data))
      $fatal(1, "%s: beat %0d was withdrawn", FILE, taken);
    else if (valid_i && ready_o && !done_o) begin
      if (^data_i === 1'bx || (data_i & mask) != expected)
        $fatal(1, "%s: beat %0d is %h, not %h", FILE, taken, data_i, expected);
      taken <= taken + 1;
      if (taken % BEATS == BEATS - 1) $display("frame %0d", cycle_i);
    end
  end
endmodule
