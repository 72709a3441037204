// Sends the core's frames of CODES codes as AXI4-Stream packets, a byte per code or two above
// 8 bits. It passes a beat per cycle, one cycle after it came. TLAST is counted out, and on that
// beat TKEEP marks the low bytes that are in use; the others are zero. All that goes to the bus
// is a register.
module o2h_frame_out #(
    parameter int BUS_BITS = 32,
    parameter int CODE_BITS = 8,
    parameter int LANES = 4,
    parameter int CODES = 10
) (
    input logic clk_i,
    input logic rst_i,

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
  localparam int DATA_BITS = SLOT_BITS > BUS_BITS ? BUS_BITS : LANES * SLOT_BITS;

  logic [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] entered, sent;
  logic room, last, unused_last, more_follow;
  logic [LANES*SLOT_BITS-1:0] slots;
  logic [DATA_BITS-1:0] entering_data, data;

  genvar lane;
  generate
  for (lane = 0; lane < LANES; lane = lane + 1) begin : g_lane
    wire idle = lane >= LAST_LANES && last;
    assign slots[lane*SLOT_BITS+:SLOT_BITS] =
        idle ? '0 : SLOT_BITS'(data_i[lane*CODE_BITS+:CODE_BITS]);
  end

  if (SLOT_BITS > BUS_BITS) begin : g_two_beats
    assign ready_o = room && entered[0];
    assign entering_data = entered[0] ? slots[15:8] : slots[7:0];
  end else begin : g_one_beat
    assign ready_o = room;
    assign entering_data = slots;
  end
  endgenerate
  wire unused = &entered;

  o2h_counter #(
      .COUNT(BEATS)
  ) beats_entered (
      .clk_i,
      .rst_i,
      .step_i(valid_i && room),
      .value_o(entered),
      .last_o(last)
  );

  // `last` travels in both polarities, so that TKEEP needs no inverter.
  o2h_skid #(
      .WIDTH(2 + DATA_BITS)
  ) slice (
      .clk_i,
      .rst_i,
      .in_valid_i (valid_i),
      .in_ready_o (room),
      .in_data_i  ({last, !last, entering_data}),
      .out_valid_o(tvalid_o),
      .out_ready_i(tready_i),
      .out_data_o ({tlast_o, more_follow, data})
  );
  assign tdata_o = BUS_BITS'(data);
  assign tkeep_o = BUS_BYTES'({LAST_BYTES{1'b1}}) | {BUS_BYTES{more_follow}};

  wire step = tvalid_o && tready_i;
  o2h_counter #(
      .COUNT(BEATS)
  ) beats_sent (
      .clk_i,
      .rst_i,
      .step_i(step),
      .value_o(sent),
      .last_o(unused_last)
  );
  assign position_o = 31'(sent);
  always_ff @(posedge clk_i) done_o <= !rst_i && step && tlast_o;
endmodule
