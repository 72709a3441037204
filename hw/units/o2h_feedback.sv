// Closes a loop: passes on the tensor that comes back, a frame or a pixel later. It passes a beat
// per cycle, one cycle after it came. What waits for its turn is in the FIFO in front of it.
//
// Over frames, the first one after a reset has the initial codes. Over steps, each sequence starts
// with an initial pixel. That takes the place of the last pixel of the sequence before, which is
// dropped.
//
// With two inputs, the first brings the initial pixels. The last input is the one that comes back.
module o2h_feedback #(
    parameter int INPUTS = 1,
    parameter int LANES = 2,
    parameter int BITS = 8,
    parameter int GIVEN_BITS = 0,  // of the first of two inputs
    parameter int RETURNED_BITS = 8,
    parameter int BEATS = 3,  // of a pixel
    parameter int PIXELS = 4,  // of a sequence, or of a frame
    parameter bit RESTARTS = 1,  // it is over steps
    // The initial code of each channel, as o2h_table_constant takes it.
    parameter int INITIAL_CODE_STORED_BITS = 0,
    parameter logic [95:0] INITIAL_CODE_SHARED = 96'd0,
    parameter logic [8*16-1:0] INITIAL_STYLE = "logic",
    parameter INITIAL_FILE = ""
) (
    input  logic                                        clk_i,
    input  logic                                        rst_i,
    input  logic [                          INPUTS-1:0] in_valid_i,
    output logic [                          INPUTS-1:0] in_ready_o,
    input  logic [LANES*(GIVEN_BITS+RETURNED_BITS)-1:0] in_data_i,
    output logic                                        out_valid_o,
    input  logic                                        out_ready_i,
    output logic [                      LANES*BITS-1:0] out_data_o
);
  localparam int ROW_BITS = INITIAL_CODE_STORED_BITS > 0 ? INITIAL_CODE_STORED_BITS : 1;

  logic starts_q;  // this pixel is an initial one
  logic fresh_q;  // and nothing has come back yet
  logic [1:0] primed_q;
  logic room, has_given, reads_last_beat, last_beat_q, ends_pixel_q, last_pixel;
  wire has_returned = fresh_q || in_valid_i[INPUTS-1];
  wire may_take = primed_q[1] && has_given && has_returned;
  wire take = may_take && room;
  assign in_ready_o[INPUTS-1] = primed_q[1] && room && has_given && !fresh_q;

  // The initial codes are read two beats ahead.
  logic [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] read_beat;
  logic [LANES*ROW_BITS-1:0] rows, rows_q;
  wire advance = take || !primed_q[1];
  o2h_counter #(.COUNT(BEATS)) beats (
      .clk_i, .rst_i, .step_i(advance), .value_o(read_beat), .last_o(reads_last_beat));
  o2h_table_rom #(
      .LANES(LANES), .LANE_BITS(INITIAL_CODE_STORED_BITS), .ROWS(BEATS), .FILE(INITIAL_FILE),
      .STYLE(INITIAL_STYLE)
  ) initial_codes (
      .clk_i, .enable_i(advance), .index_i(read_beat), .rows_o(rows));
  always_ff @(posedge clk_i)
    if (advance) begin
      rows_q <= rows;
      last_beat_q <= reads_last_beat;
      ends_pixel_q <= last_beat_q;
    end

  logic [(PIXELS > 1 ? $clog2(PIXELS) : 1)-1:0] unused_pixel;
  o2h_counter #(.COUNT(PIXELS)) pixels (
      .clk_i, .rst_i, .step_i(take && ends_pixel_q), .value_o(unused_pixel), .last_o(last_pixel));

  always_ff @(posedge clk_i)
    if (rst_i) begin
      primed_q <= '0;
      starts_q <= 1'b1;
      fresh_q  <= 1'b1;
    end else begin
      primed_q <= {primed_q[0], 1'b1};
      if (take && ends_pixel_q) begin
        starts_q <= RESTARTS ? last_pixel : starts_q && !last_pixel;
        fresh_q  <= !RESTARTS && fresh_q && !last_pixel;
      end
    end

  logic [LANES*BITS-1:0] first, chosen;
  genvar l;
  generate
  if (INPUTS > 1) begin : g_given
    wire unused = &rows_q;
    assign has_given = !starts_q || in_valid_i[0];
    assign in_ready_o[0] = primed_q[1] && room && has_returned && starts_q;
    for (l = 0; l < LANES; l = l + 1) begin : g_lane
      assign first[l*BITS+:BITS] = BITS'(in_data_i[l*GIVEN_BITS+:GIVEN_BITS]);
    end
  end else begin : g_constant
    assign has_given = 1'b1;
    for (l = 0; l < LANES; l = l + 1) begin : g_lane
      o2h_table_constant #(
          .BITS(BITS), .STORED_BITS(INITIAL_CODE_STORED_BITS), .SHARED(INITIAL_CODE_SHARED),
          .POSITION(0), .ROW_BITS(ROW_BITS)
      ) code (
          .clk_i, .row_i(rows_q[l*ROW_BITS+:ROW_BITS]), .value_o(first[l*BITS+:BITS]));
    end
  end

  for (l = 0; l < LANES; l = l + 1) begin : g_choice
    localparam int POSITION = LANES * GIVEN_BITS + l * RETURNED_BITS;
    assign chosen[l*BITS+:BITS] =
        starts_q ? first[l*BITS+:BITS] : BITS'(in_data_i[POSITION+:RETURNED_BITS]);
  end
  endgenerate

  o2h_skid #(.WIDTH(LANES * BITS)) slice (
      .clk_i, .rst_i, .in_valid_i(may_take), .in_ready_o(room), .in_data_i(chosen),
      .out_valid_o, .out_ready_i, .out_data_o);
endmodule
