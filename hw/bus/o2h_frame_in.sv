// Takes frames of CODES codes from an AXI4-Stream, a byte per code or two above 8 bits, and hands
// them to the core at LANES codes per beat. It passes a beat per cycle, one cycle after it came.
// TREADY is a register, and so is all that goes to the core.
//
// Each packet makes exactly one frame: one that ends early is filled up with zeros, and the rest of
// one that runs on is dropped. With unframed_i, TLAST and TKEEP are ignored and beats are counted.
module o2h_frame_in #(
    parameter int BUS_BITS = 32,
    parameter int CODE_BITS = 8,
    parameter int LANES = 4,
    parameter int CODES = 10
) (
    input logic clk_i,
    input logic rst_i,
    input logic unframed_i,
    input logic hold_i,      // start no frame from the next cycle on

    input  logic                  tvalid_i,
    output logic                  tready_o,
    input  logic [  BUS_BITS-1:0] tdata_i,
    input  logic [BUS_BITS/8-1:0] tkeep_i,
    input  logic                  tlast_i,

    output logic                       valid_o,
    input  logic                       ready_i,
    output logic [LANES*CODE_BITS-1:0] data_o,

    output logic [30:0] position_o,  // bus beats of the current frame so far
    output logic        taken_o,     // a beat moves on the bus
    output logic        done_o,      // these three are pulses
    output logic        short_o,
    output logic        long_o
);
  localparam int SLOT_BITS = CODE_BITS > 8 ? 16 : 8;
  localparam int BUS_BYTES = BUS_BITS / 8;
  localparam int BYTES = CODES * (SLOT_BITS / 8);
  localparam int BEATS = (BYTES + BUS_BYTES - 1) / BUS_BYTES;
  localparam int LAST_BYTES = BYTES - (BEATS - 1) * BUS_BYTES;
  localparam int LAST_LANES = (CODES - 1) % LANES + 1;

  logic [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] position;
  logic last, room, code_complete, filling_q, dropping_q;
  logic [LANES*SLOT_BITS-1:0] slots;
  logic [LANES*CODE_BITS-1:0] codes;

  assign taken_o = tvalid_i && tready_o;
  wire used = taken_o && !dropping_q;
  wire step = used || (filling_q && room);
  wire ends = unframed_i ? last : tlast_i;
  wire bytes_lack = !unframed_i && !(&tkeep_i[LAST_BYTES-1:0]);
  wire will_fill = step ? !last && (filling_q || ends) : filling_q;
  wire will_drop = taken_o ? !tlast_i && !unframed_i && (dropping_q || last) : dropping_q;
  wire will_hold = hold_i && !will_drop && (step ? last : position == '0);
  wire will_lack_room = valid_o && !ready_i && (!room || (step && code_complete));
  wire unused = &{tdata_i, tkeep_i, slots};

  o2h_counter #(
      .COUNT(BEATS)
  ) beats (
      .clk_i,
      .rst_i,
      .step_i(step),
      .value_o(position),
      .last_o(last)
  );
  assign position_o = 31'(position);

  always_ff @(posedge clk_i)
    if (rst_i) begin
      tready_o <= 1'b0;
      filling_q <= 1'b0;
      dropping_q <= 1'b0;
      done_o <= 1'b0;
      short_o <= 1'b0;
      long_o <= 1'b0;
    end else begin
      tready_o  <= !will_fill && !will_lack_room && !will_hold;
      filling_q <= will_fill;
      dropping_q <= will_drop;
      done_o  <= step && last;
      short_o <= used && ends && (!last || bytes_lack);
      long_o  <= used && last && !ends;
    end

  genvar lane;
  generate
  if (SLOT_BITS > BUS_BITS) begin : g_two_beats
    logic [7:0] low_q;
    always_ff @(posedge clk_i) if (step) low_q <= tdata_i;
    assign slots = {tdata_i, low_q};
    assign code_complete = position[0];
  end else begin : g_one_beat
    assign slots = tdata_i[LANES*SLOT_BITS-1:0];
    assign code_complete = 1'b1;
  end

  for (lane = 0; lane < LANES; lane = lane + 1) begin : g_lane
    wire idle = filling_q || (lane >= LAST_LANES && last);
    assign codes[lane*CODE_BITS+:CODE_BITS] = idle ? '0 : slots[lane*SLOT_BITS+:CODE_BITS];
  end
  endgenerate

  o2h_skid #(
      .WIDTH(LANES * CODE_BITS)
  ) slice (
      .clk_i,
      .rst_i,
      .in_valid_i (step && code_complete),
      .in_ready_o (room),
      .in_data_i  (codes),
      .out_valid_o(valid_o),
      .out_ready_i(ready_i),
      .out_data_o (data_o)
  );
endmodule
