// All that surrounds the epilogue: it picks the array's sums, names their records, reads their
// operands and writes their codes. The first sums of a run reach the epilogue SUMS_STAGE cycles
// after the run's last beat, and every stage below counts from that beat too.
module o2h_array_drain #(
    parameter int PIXELS = 3,
    parameter int WORD_BYTES = 4,
    parameter int LANES = 2,
    parameter int ADDRESS_BITS = 10,
    parameter int READ_CYCLES = 2,  // of the scratch memory's banks
    parameter int SUMS_STAGE = 18,
    parameter int EPILOGUE_LEAD = 3,  // these three as in o2h_epilogue
    parameter int EPILOGUE_OPERAND_DELAY = 9,
    parameter int EPILOGUE_LATENCY = 24,
    // Derived from the above; do not set.
    parameter int GROUPS = WORD_BYTES / LANES,
    parameter int GROUP_BITS = $clog2(GROUPS)
) (
    input  logic                           clk_i,
    input  logic                           rst_i,
    input  logic                           start_i,
    // The instruction.
    input  logic [                    1:0] operand_planes_i,
    input  logic [       ADDRESS_BITS-1:0] operand_base_i,
    input  logic [                    1:0] output_planes_i,
    input  logic [       ADDRESS_BITS-1:0] output_base_i,
    input  logic                           takes_maximum_i,
    input  logic                           suspends_i,
    input  logic [                   31:0] first_record_row_i,
    output logic [                    4:0] chunk_cycles_o,  // a cycle after it
    // From o2h_sequencer, and two cycles later from o2h_tile_former.
    input  logic                           ends_run_i,
    input  logic                           is_first_fold_i,
    input  logic                           has_two_chunks_i,
    input  logic [             PIXELS-1:0] active_i,
    input  logic [PIXELS*ADDRESS_BITS-1:0] operand_offsets_i,
    input  logic [PIXELS*ADDRESS_BITS-1:0] output_offsets_i,
    output logic                           busy_o,  // as in o2h_drain_order
    // The array and the epilogue.
    output logic [           GROUP_BITS:0] sums_group_o,
    output logic                           record_valid_o,
    output logic [                   31:0] record_row_o,
    output logic [    PIXELS*LANES*16-1:0] operands_o,
    input  logic [    PIXELS*LANES*16-1:0] codes_i,
    // o2h_scratch_port, and the banks' answers.
    output logic                           claim_o,
    output logic [             PIXELS-1:0] writes_o,
    output logic                           is_high_plane_o,
    output logic [PIXELS*ADDRESS_BITS-1:0] addresses_o,
    output logic [PIXELS*8*WORD_BYTES-1:0] words_o,
    input  logic [PIXELS*8*WORD_BYTES-1:0] words_i
);
  localparam int WIDTH = 8 * WORD_BYTES;
  localparam int ORDER_STAGE = 2;
  localparam int RECORD_STAGE = SUMS_STAGE - EPILOGUE_LEAD - 1;
  localparam int OPERAND_WORD_STAGE = SUMS_STAGE + EPILOGUE_OPERAND_DELAY - 3;
  localparam int READ_STAGE = OPERAND_WORD_STAGE - READ_CYCLES - 5;
  localparam int LAST_CODES_STAGE = SUMS_STAGE + EPILOGUE_LATENCY + GROUPS - 1;  // of a chunk
  localparam int WRITE_STAGE = LAST_CODES_STAGE - 3;
  localparam int LEAST_TILE_CYCLES = 4;

  wire [4:0] planes = 5'(operand_planes_i) + 5'(output_planes_i);
  logic lacks_high_operand;
  always_ff @(posedge clk_i) begin
    chunk_cycles_o <= planes > 5'(GROUPS) ? planes : 5'(GROUPS);
    lacks_high_operand <= !operand_planes_i[1];
  end

  logic valid, opens_chunk, opens_tile;
  logic [GROUP_BITS:0] group;
  o2h_drain_order #(.GROUPS(GROUPS)) u_order (
      .clk_i, .rst_i, .chunk_cycles_i(chunk_cycles_o), .takes_maximum_i, .suspends_i, .ends_run_i,
      .is_first_fold_i, .has_two_chunks_i, .busy_o, .valid_o(valid), .group_o(group),
      .opens_chunk_o(opens_chunk), .opens_tile_o(opens_tile));
  o2h_operand_delay #(.WIDTH(GROUP_BITS + 1), .STAGES(SUMS_STAGE - 1 - ORDER_STAGE)) u_sums_group (
      .clk_i, .data_i(group), .data_o(sums_group_o));

  // Bit n is the mark at stage n.
  logic [LAST_CODES_STAGE:ORDER_STAGE+1] chunk_opened;
  logic [WRITE_STAGE:ORDER_STAGE+1] tile_opened;
  always_ff @(posedge clk_i) begin
    chunk_opened <= rst_i ? '0 : {chunk_opened[LAST_CODES_STAGE-1:ORDER_STAGE+1], opens_chunk};
    tile_opened <= rst_i ? '0 : {tile_opened[WRITE_STAGE-1:ORDER_STAGE+1], opens_tile};
  end

  logic needs_record;
  o2h_delay #(.STAGES(RECORD_STAGE - ORDER_STAGE)) u_needs_record (
      .clk_i, .rst_i, .data_i(valid), .data_o(needs_record));
  always_ff @(posedge clk_i) begin
    record_valid_o <= needs_record;
    if (needs_record)
      record_row_o <= tile_opened[RECORD_STAGE] ? first_record_row_i : record_row_o + 1'b1;
  end

  logic pushes_tile;
  o2h_delay #(.STAGES(2)) u_pushes_tile (
      .clk_i, .rst_i, .data_i(ends_run_i && is_first_fold_i), .data_o(pushes_tile));
  o2h_drain_access #(
      .PIXELS(PIXELS), .ADDRESS_BITS(ADDRESS_BITS),
      .TILES(1 << $clog2(LAST_CODES_STAGE / LEAST_TILE_CYCLES + 2))
  ) u_access (
      .clk_i, .rst_i, .start_i, .operand_planes_i, .operand_base_i,
      .has_two_output_planes_i(output_planes_i[1]), .output_base_i, .push_tile_i(pushes_tile),
      .active_i, .operand_offsets_i, .output_offsets_i, .reads_chunk_i(chunk_opened[READ_STAGE]),
      .reads_tile_i(tile_opened[READ_STAGE]), .writes_chunk_i(chunk_opened[WRITE_STAGE]),
      .writes_tile_i(tile_opened[WRITE_STAGE]), .claim_o, .writes_o, .is_high_plane_o,
      .addresses_o);

  logic [GROUP_BITS-1:0] operand_group;
  always_ff @(posedge clk_i)
    operand_group <= chunk_opened[OPERAND_WORD_STAGE] ? '0 : operand_group + 1'b1;

  genvar l;
  generate
  for (l = 0; l < PIXELS; l = l + 1) begin : g_lane
    o2h_operand_lane #(.WORD_BYTES(WORD_BYTES), .LANES(LANES)) u_operand (
        .clk_i, .lacks_high_i(lacks_high_operand), .word_i(words_i[l*WIDTH+:WIDTH]),
        .low_i(chunk_opened[OPERAND_WORD_STAGE]), .group_i(operand_group),
        .codes_o(operands_o[l*LANES*16+:LANES*16]));
    o2h_result_lane #(.WORD_BYTES(WORD_BYTES), .LANES(LANES)) u_result (
        .clk_i, .codes_i(codes_i[l*LANES*16+:LANES*16]),
        .ends_chunk_i(chunk_opened[LAST_CODES_STAGE]), .is_high_plane_i(is_high_plane_o),
        .word_o(words_o[l*WIDTH+:WIDTH]));
  end
  endgenerate
endmodule
