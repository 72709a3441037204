// Where a code lies in its table (ir/ops/lookup.h), six cycles after it. In a plain table that is
// the code itself. A centred position counts as if the code had CENTRED_BITS.
module o2h_epilogue_position #(
    parameter int CODE_BITS = 16,
    parameter int CENTRED_BITS = 14,
    parameter int POSITION_BITS = 18
) (
    input  logic                     clk_i,
    input  logic                     is_plain_i,  // these three are steady
    input  logic [ CENTRED_BITS-1:0] centre_i,
    input  logic [POSITION_BITS-1:0] origin_i,
    input  logic [    CODE_BITS-1:0] code_i,
    output logic [POSITION_BITS-1:0] position_o
);
  logic [CENTRED_BITS:0] difference_q;
  logic [POSITION_BITS-1:0] reach, start_q;
  logic [CODE_BITS-1:0] late_code;
  logic goes_down;

  // A difference of zero leaves the position at its start.
  wire is_below = difference_q[CENTRED_BITS];
  wire [CENTRED_BITS-1:0] distance =
      (difference_q[CENTRED_BITS-1:0] ^ {CENTRED_BITS{is_below}}) + CENTRED_BITS'(is_below);

  o2h_centred_position #(
      .IN_BITS(CENTRED_BITS), .POSITION_BITS(POSITION_BITS), .CENTRE(0), .ORIGIN(0)
  ) from_centre (
      .clk_i, .code_i(distance), .position_o(reach));
  o2h_operand_delay #(.WIDTH(1), .STAGES(4)) side (
      .clk_i, .data_i(is_below), .data_o(goes_down));
  o2h_delay #(.WIDTH(CODE_BITS), .STAGES(4)) wait_for_reach (
      .clk_i, .rst_i(1'b0), .data_i(code_i), .data_o(late_code));

  // Subtracted for the same reason as the rows of o2h_multiply_add.
  wire [POSITION_BITS:0] position =
      {start_q, 1'b0} - {reach ^ {POSITION_BITS{!goes_down}}, !goes_down};
  wire unused = position[0];

  always_ff @(posedge clk_i) begin
    difference_q <= is_plain_i ? '0 : {1'b0, CENTRED_BITS'(code_i)} - {1'b0, centre_i};
    start_q <= is_plain_i ? POSITION_BITS'(late_code) : origin_i;
    position_o <= position[POSITION_BITS:1];
  end
endmodule
