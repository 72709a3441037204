// The rules of a link between streams, for model_checker.h.
//
// A link treats all codes alike, so codes of one bit will do. They are zeros up to a free moment
// and ones after it, and a lost, repeated or misplaced code shows for some choice of that moment.
module handshake_rules #(
    parameter int IN_LANES = 1,
    parameter int IN_PERIOD = 1,
    parameter int OUT_LANES = 1,
    parameter int OUT_PERIOD = 1,
    parameter int OUTPUTS = 1,
    parameter int HOLDS = 0  // codes that the link must take while its output stalls
) (
    input  logic                clk_i,
    input  logic                reset_i,
    input  logic                sabotage_i,  // the link takes its outputs to be always ready
    input  logic                offer_i,
    input  logic [IN_LANES-1:0] noise_i,
    input  logic [ OUTPUTS-1:0] out_ready_i,
    output logic                broken_o
);
  localparam int BITS = 5;  // of a signed count of codes

  logic started_q = 1'b0;
  wire rst_i = reset_i || !started_q;
  always_ff @(posedge clk_i) started_q <= 1'b1;

  logic was_reset_q;  // a link may need this cycle to become ready
  always_ff @(posedge clk_i) was_reset_q <= rst_i;

  logic in_valid_i, in_ready_o;
  logic [IN_LANES-1:0] in_data_i;
  logic [OUTPUTS-1:0] out_valid_o, faults;
  logic [OUTPUTS*OUT_LANES-1:0] out_data_o;
  dut dut (.out_ready_i(out_ready_i | {OUTPUTS{sabotage_i}}), .*);

  // A source that keeps the rules. Idle lanes, and all lanes between beats, carry noise.
  logic [IN_LANES-1:0] noise_q;
  logic signed [BITS-1:0] in_left_q, in_zeros;
  logic has_turned_q, has_turned;
  wire signed [BITS-1:0] in_count = in_left_q < IN_LANES ? in_left_q : IN_LANES;
  wire sends = in_valid_i && in_ready_o;

  always @* begin
    {in_data_i, has_turned, in_zeros} = {noise_q, has_turned_q, BITS'(0)};
    for (int l = 0; l < IN_LANES; l++)
      if (in_valid_i && l < in_count) begin
        has_turned = has_turned || noise_q[l];
        in_data_i[l] = has_turned;
        in_zeros = in_zeros + BITS'(!has_turned);
      end
  end

  always_ff @(posedge clk_i) begin
    if (rst_i || !in_valid_i || in_ready_o) {in_valid_i, noise_q} <= {offer_i && !rst_i, noise_i};
    if (rst_i) {has_turned_q, in_left_q} <= {1'b0, BITS'(IN_PERIOD)};
    else if (sends) begin
      has_turned_q <= has_turned;
      in_left_q <= in_left_q == in_count ? IN_PERIOD : in_left_q - in_count;
    end
  end

  for (genvar o = 0; o < OUTPUTS; o++) begin : g_output
    // Codes in the link, and the zeros among them; below zero while a beat is partly delivered.
    logic signed [BITS-1:0] inside_q, zeros_q, left_q;
    logic [OUT_LANES-1:0] waiting_data_q, wrong;
    logic [2:0] owed_q;
    logic waiting_q;
    wire valid = out_valid_o[o];
    wire takes = valid && out_ready_i[o];
    wire [OUT_LANES-1:0] data = out_data_o[o*OUT_LANES+:OUT_LANES];
    wire signed [BITS-1:0] count = left_q < OUT_LANES ? left_q : OUT_LANES;
    wire signed [BITS-1:0] offered = inside_q + (in_valid_i ? in_count : 0);
    wire signed [BITS-1:0] offered_zeros = zeros_q + in_zeros;
    wire signed [BITS-1:0] out_zeros = offered_zeros < count ? offered_zeros : count;
    wire available = offered >= count;

    for (genvar l = 0; l < OUT_LANES; l++) begin : g_lane
      assign wrong[l] = l < count && data[l] != l >= out_zeros;
    end

    always_ff @(posedge clk_i) begin
      waiting_q <= !rst_i && valid && !takes;
      waiting_data_q <= data;
      owed_q <= !rst_i && available && !valid ? owed_q + 1'b1 : '0;
      inside_q <= rst_i ? 0 : inside_q + (sends ? in_count : 0) - (takes ? count : 0);
      zeros_q <= rst_i ? 0 : zeros_q + (sends ? in_zeros : 0) - (takes ? out_zeros : 0);
      if (rst_i) left_q <= OUT_PERIOD;
      else if (takes) left_q <= left_q == count ? OUT_PERIOD : left_q - count;
    end

    wire withdraws = waiting_q && (!valid || data != waiting_data_q);
    wire invents = valid && (!available || |wrong);
    wire withholds = owed_q == 3'd4;
    wire refuses = HOLDS > 0 && inside_q < HOLDS && !in_ready_o && !was_reset_q;
    assign faults[o] = withdraws || invents || withholds || refuses;
  end

  // With every side willing, something moves within four cycles.
  logic [2:0] stuck_q;
  always_ff @(posedge clk_i)
    stuck_q <=
        !rst_i && in_valid_i && &out_ready_i && !sends && !(|out_valid_o) ? stuck_q + 1'b1 : '0;

  assign broken_o = started_q && (|faults || stuck_q == 3'd4);
endmodule
