// Sends the core's frames of CODES codes as AXI4-Stream packets, a byte per code or two above
// 8 bits. It passes a beat per cycle, one cycle after it came. TLAST is counted out, and on that
// beat TKEEP marks the low bytes that are in use; the others are zero.
module o2h_frame_out #(
    parameter int BUS_BITS = 32,
    parameter int CODE_BITS = 8,
    parameter int LANES = 4,
    parameter int CODES = 10
) (
    input logic clk_i,
    input logic rst_i,
    input logic enable_i,

    input  logic                       valid_i,
    output logic                       ready_o,
    input  logic [LANES*CODE_BITS-1:0] data_i,

    output logic                  tvalid_o,
    input  logic                  tready_i,
    output logic [  BUS_BITS-1:0] tdata_o,
    output logic [BUS_BITS/8-1:0] tkeep_o,
    output logic                  tlast_o,

    output logic [30:0] position_o,  // bus beats of the current frame so far
    output logic        done_o       // a pulse
);
  localparam int SLOT_BITS = CODE_BITS > 8 ? 16 : 8;
  localparam int BUS_BYTES = BUS_BITS / 8;
  localparam int BYTES = CODES * (SLOT_BITS / 8);
  localparam int BEATS = (BYTES + BUS_BYTES - 1) / BUS_BYTES;
  localparam int LAST_BYTES = BYTES - (BEATS - 1) * BUS_BYTES;
  localparam int LAST_LANES = (CODES - 1) % LANES + 1;

  logic [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] position;
  logic valid, code_complete;
  logic [LANES*CODE_BITS-1:0] codes;
  logic [LANES*SLOT_BITS-1:0] slots;

  assign tvalid_o = enable_i && valid;
  wire step = tvalid_o && tready_i;

  o2h_skid #(
      .WIDTH(LANES * CODE_BITS)
  ) slice (
      .clk_i,
      .rst_i,
      .in_valid_i (valid_i),
      .in_ready_o (ready_o),
      .in_data_i  (data_i),
      .out_valid_o(valid),
      .out_ready_i(step && code_complete),
      .out_data_o (codes)
  );

  o2h_counter #(
      .COUNT(BEATS)
  ) beats (
      .clk_i,
      .rst_i,
      .step_i(step),
      .value_o(position),
      .last_o(tlast_o)
  );
  assign position_o = 31'(position);
  assign tkeep_o = tlast_o ? BUS_BYTES'({LAST_BYTES{1'b1}}) : '1;
  always_ff @(posedge clk_i) done_o <= !rst_i && step && tlast_o;

  for (genvar lane = 0; lane < LANES; lane++) begin : g_lane
    wire idle = lane >= LAST_LANES && tlast_o;
    assign slots[lane*SLOT_BITS+:SLOT_BITS] =
        idle ? '0 : SLOT_BITS'(codes[lane*CODE_BITS+:CODE_BITS]);
  end

  if (SLOT_BITS > BUS_BITS) begin : g_two_beats
    assign code_complete = position[0];
    assign tdata_o = position[0] ? slots[15:8] : slots[7:0];
  end else begin : g_one_beat
    assign code_complete = 1'b1;
    assign tdata_o = BUS_BITS'(slots);
  end
endmodule
