// The four tracks, up to where they hand an instruction to the part that runs it. A frame begins
// when the reset ends. Each track is a client of an o2h_read_port. Vectors have the tracks in the
// order weights, load, compute, store, the first one lowest.
module o2h_tracks #(
    parameter int BEAT_BYTES = 8,
    parameter int COMPUTE_WORDS = 73,
    parameter int INPUTS = 1,
    parameter logic [31:0] BLOB_OFFSET = 32'd0,
    parameter logic [31:0] KEY = 32'd0
) (
    input  logic                        clk_i,
    input  logic                        rst_i,
    output logic [                 3:0] burst_valid_o,
    input  logic [                 3:0] burst_taken_i,
    output logic [            4*38-1:0] bursts_o,
    input  logic [                 3:0] beat_valid_i,
    input  logic [    BEAT_BYTES*8-1:0] beat_i,
    input  logic                        has_failed_i,   // no more instructions may start
    input  logic [          INPUTS-1:0] has_arrived_i,
    output logic [                 3:0] valid_o,
    input  logic [                 3:0] ready_i,
    output logic [           11*32-1:0] weights_o,
    output logic [           28*32-1:0] load_o,
    output logic [COMPUTE_WORDS*32-1:0] compute_o,
    output logic [           25*32-1:0] store_o,
    input  logic [                 3:0] ended_i,
    output logic [                 3:0] finished_o,
    output logic                        damaged_o
);
  localparam int WEIGHTS = 0, LOAD = 1, COMPUTE = 2;
  localparam int HEADER_STRIDE = 64;
  localparam int BURST_BEATS = BEAT_BYTES > 8 ? 8 : 16;

  logic [4*24-1:0] ended_counts;
  logic [3:0] is_damaged;
  logic has_inputs_q;
  wire [INPUTS-1:0] awaited_inputs = load_o[4*32+:INPUTS];
  wire [3:0] may_start = has_failed_i ? 4'd0 : {2'b11, has_inputs_q, 1'b1};
  assign damaged_o = |is_damaged;

  always_ff @(posedge clk_i) has_inputs_q <= &(has_arrived_i | ~awaited_inputs);

  genvar t;
  generate
  for (t = 0; t < 4; t = t + 1) begin : g_track
    localparam int WORDS = t == WEIGHTS ? 11 : t == LOAD ? 28 : t == COMPUTE ? COMPUTE_WORDS : 25;
    // Room for a whole instruction, and for the burst that brings its end.
    localparam int LEAST_BEATS = WORDS * 4 / BEAT_BYTES + BURST_BEATS;
    logic [WORDS*32-1:0] instruction;

    o2h_track #(
        .BEAT_BYTES(BEAT_BYTES),
        .WORDS(WORDS),
        .BURST_BEATS(BURST_BEATS),
        .BUFFER_BEATS(LEAST_BEATS > 32 ? 1 << $clog2(LEAST_BEATS) : 32),
        .HEADER_OFFSET(BLOB_OFFSET + 32'(t * HEADER_STRIDE)),
        .KEY(KEY)
    ) track (
        .clk_i,
        .rst_i,
        .burst_valid_o(burst_valid_o[t]),
        .burst_taken_i(burst_taken_i[t]),
        .burst_o(bursts_o[t*38+:38]),
        .beat_valid_i(beat_valid_i[t]),
        .beat_i,
        .ended_counts_i(ended_counts),
        .may_start_i(may_start[t]),
        .valid_o(valid_o[t]),
        .ready_i(ready_i[t]),
        .instruction_o(instruction),
        .ended_i(ended_i[t]),
        .ended_count_o(ended_counts[t*24+:24]),
        .finished_o(finished_o[t]),
        .damaged_o(is_damaged[t])
    );
  end
  endgenerate

  assign weights_o = g_track[0].instruction;
  assign load_o = g_track[1].instruction;
  assign compute_o = g_track[2].instruction;
  assign store_o = g_track[3].instruction;
endmodule
