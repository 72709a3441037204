// The handshake of a unit, for model_checker.h: it keeps to what its descriptor tells the timing
// model, under any stalls and in every frame. Codes are left to simulation.
//
// Counts are in beats. Lists have 8 bits per entry, the first one lowest.
module unit_rules #(
    parameter int INPUTS = 1,  // a constant counts as having one, of which it needs nothing
    parameter int IN_WIDTH = 1,
    parameter int OUT_WIDTH = 1,
    parameter int OUT_BEATS = 1,  // of a frame
    parameter logic [255:0] NEEDS = 1,  // [output beat][input]: up to the end of that beat's step
    parameter logic [31:0] ENDS_STEP = 1,  // a bit per output beat
    parameter int PATIENCE = 4,  // cycles that a result may take
    parameter int MOST_AHEAD = 8  // that an input may be ahead of the output's frame
) (
    input  logic              clk_i,
    input  logic              reset_i,
    input  logic              sabotage_i,  // the unit takes its output to be always ready
    input  logic [INPUTS-1:0] offer_i,
    input  logic              ready_i,
    output logic              broken_o
);
  localparam int COUNT_BITS = $clog2(MOST_AHEAD + 2);

  logic started_q = 1'b0;
  wire rst_i = reset_i || !started_q;
  always_ff @(posedge clk_i) started_q <= 1'b1;

  logic [INPUTS-1:0] in_valid_i, in_ready_o;
  logic out_valid_o;
  logic [OUT_WIDTH-1:0] out_data_o;
  wire [IN_WIDTH-1:0] in_data_i = '0;
  wire out_ready_i = ready_i || sabotage_i;
  dut dut (.*);

  logic [$clog2(OUT_BEATS+1)-1:0] beat_q;  // the next of the output
  logic [INPUTS-1:0] sends, has_enough, runs_ahead;
  wire takes = out_valid_o && ready_i;
  wire ends_frame = takes && beat_q == OUT_BEATS - 1;

  for (genvar i = 0; i < INPUTS; i++) begin : g_input
    localparam int FRAME_BEATS = NEEDS[8*((OUT_BEATS-1)*INPUTS+i)+:8];
    logic [COUNT_BITS-1:0] sent_q;  // since the start of the output's frame
    assign sends[i] = FRAME_BEATS > 0 && in_valid_i[i] && in_ready_o[i];
    logic [COUNT_BITS-1:0] needed;
    always @* begin
      needed = 0;
      for (int b = 0; b < OUT_BEATS; b++) if (beat_q == b) needed = NEEDS[8*(b*INPUTS+i)+:8];
    end
    assign has_enough[i] = sent_q + in_valid_i[i] >= needed;
    assign runs_ahead[i] = sent_q > MOST_AHEAD;
    always_ff @(posedge clk_i) begin
      if (rst_i || !in_valid_i[i] || sends[i]) in_valid_i[i] <= offer_i[i] && !rst_i;
      sent_q <= rst_i ? 0 : sent_q + sends[i] - (ends_frame ? FRAME_BEATS : 0);
    end
  end

  // The unit owes a move if its next result has its input, or if every input offers a beat.
  logic [$clog2(PATIENCE+2)-1:0] owed_q;
  logic waiting_q;
  wire owes = &has_enough || (&in_valid_i && !(|sends));
  always_ff @(posedge clk_i) begin
    owed_q <= !rst_i && owes && !out_valid_o ? owed_q + 1 : 0;
    waiting_q <= !rst_i && out_valid_o && !takes;
    if (rst_i || ends_frame) beat_q <= 0;
    else if (takes) beat_q <= beat_q + 1;
  end

  // A constant has no input to count its beats against, so a lost one must show in its codes.
  logic [OUT_WIDTH-1:0] waiting_data_q;
  always_ff @(posedge clk_i) waiting_data_q <= out_data_o;
  wire changes = NEEDS == 0 && out_data_o != waiting_data_q;

  wire withdraws = waiting_q && (!out_valid_o || changes);
  wire invents = out_valid_o && ENDS_STEP[beat_q] && !(&has_enough);
  wire withholds = owed_q > PATIENCE;
  assign broken_o = started_q && (withdraws || invents || withholds || |runs_ahead);
endmodule
