// Where a code lies in a centred table (ir/ops/lookup.h), four cycles after it: ORIGIN, plus or
// minus the floating code of its distance from CENTRE. The floating code takes two of the cycles.
// The first drops bits in groups of four, and the second drops the rest.
module o2h_centred_position #(
    parameter int IN_BITS = 16,
    parameter int POSITION_BITS = 20,
    parameter int CENTRE = 100,
    parameter int ORIGIN = 262144
) (
    input  logic                     clk_i,
    input  logic [      IN_BITS-1:0] code_i,
    output logic [POSITION_BITS-1:0] position_o
);
  localparam int MANTISSA_BITS = IN_BITS - 1;
  localparam int GROUPS = (IN_BITS + 2) / 4;
  localparam int GROUP_BITS = GROUPS > 1 ? $clog2(GROUPS) : 1;

  logic is_below;
  logic [IN_BITS-1:0] distance_q;
  logic [GROUP_BITS-1:0] dropped_groups_q;
  logic [MANTISSA_BITS+3:0] rest_q;
  logic [MANTISSA_BITS+2:0] rest_code;
  logic [POSITION_BITS-1:0] reach_q;

  wire [IN_BITS:0] difference = {1'b0, code_i} - (IN_BITS + 1)'(CENTRE);
  wire [MANTISSA_BITS+4*GROUPS-1:0] level =
      (MANTISSA_BITS + 4 * GROUPS)'(distance_q) << (MANTISSA_BITS - 1);
  wire [GROUP_BITS+2:0] exponent =
      {1'b0, dropped_groups_q, 2'b0} + (GROUP_BITS + 3)'(rest_code[MANTISSA_BITS+:3]);

  o2h_pack #(.LEVEL_BITS(MANTISSA_BITS + 4), .MANTISSA_BITS(MANTISSA_BITS)) pack (
      .level_i(rest_q), .code_o(rest_code));
  o2h_operand_delay #(.WIDTH(1), .STAGES(3)) side (
      .clk_i, .data_i(difference[IN_BITS]), .data_o(is_below));

  always_ff @(posedge clk_i) begin
    distance_q <= difference[IN_BITS] ? IN_BITS'(CENTRE) - code_i : difference[IN_BITS-1:0];

    for (int g = 0; g < GROUPS; g++)
      if (g == 0 || |level[MANTISSA_BITS+4*g+:4]) begin
        dropped_groups_q <= GROUP_BITS'(g);
        rest_q <= level[4*g+:MANTISSA_BITS+4];
      end

    reach_q <= POSITION_BITS'({exponent, rest_code[MANTISSA_BITS-1:0]});
    position_o <= POSITION_BITS'(ORIGIN) + (reach_q ^ {POSITION_BITS{is_below}}) +
        POSITION_BITS'(is_below);
  end
endmodule
