// The compute track of the shared engine: the scratch memory, the weight memory, the array and the
// epilogue. It runs one ComputeInstruction (export/shared/program/instructions.h) at a time, in a
// number of cycles that depends on nothing else.
//
//   o2h_tile_former -> o2h_sequencer -> o2h_beat_addresses -> o2h_crossbar <-> the banks
//   -> o2h_pixel_sums, with o2h_weight_memory -> o2h_epilogue, with o2h_array_drain -> the banks
//
// A stage is a number of cycles after a beat of the sequencer. Unused high bits of the ports' wide
// numbers are ignored.
module o2h_compute #(
    `include "o2h_compute_declare.svh"
    `include "o2h_epilogue_declare.svh"
    // Fixed by ComputeInstruction; do not set.
    parameter int EPILOGUE_WORDS = 8,
    parameter int INSTRUCTION_WORDS = 65 + EPILOGUE_WORDS
) (
    input  logic                                 clk_i,
    input  logic                                 rst_i,
    input  logic                                 instruction_valid_i,
    output logic                                 instruction_ready_o,
    input  logic [     32*INSTRUCTION_WORDS-1:0] instruction_i,
    output logic                                 done_o,  // all results can be read
    // As in o2h_weight_memory. An instruction that is taken four cycles later can read them.
    input  logic [             WEIGHT_PORTS-1:0] weight_valid_i,
    input  logic [          WEIGHT_PORTS*32-1:0] weight_row_i,
    input  logic [           WEIGHT_PORTS*8-1:0] weight_part_i,
    input  logic [WEIGHT_PORTS*8*BEAT_BYTES-1:0] weight_data_i,
    // As in o2h_scratch_port.
    input  logic                                 load_valid_i,
    output logic                                 load_ready_o,
    input  logic [                   PIXELS-1:0] load_banks_i,
    input  logic [                         31:0] load_address_i,
    input  logic [             8*WORD_BYTES-1:0] load_data_i,
    input  logic                                 read_valid_i,
    output logic                                 read_ready_o,
    input  logic [                          7:0] read_bank_i,
    input  logic [                         31:0] read_address_i,
    output logic                                 read_data_valid_o,
    output logic [             8*WORD_BYTES-1:0] read_data_o,
    // As in o2h_epilogue, or with `constant_is_weights_i` as in o2h_tensor_weights. There
    // `constant_is_table_i` says that pixels are outputs.
    input  logic                                 constant_start_i,
    input  logic                                 constant_is_weights_i,
    input  logic                                 constant_has_two_planes_i,
    input  logic [                         31:0] constant_fold_rows_i,
    input  logic [                         14:0] constant_pixel_words_i,
    input  logic                                 constant_is_table_i,
    input  logic [                         31:0] constant_first_i,
    input  logic                                 constant_valid_i,
    output logic                                 constant_ready_o,
    input  logic [             8*WORD_BYTES-1:0] constant_data_i,
    output logic                                 settled_o  // earlier loads and constants are in
);
  localparam int WIDTH = 8 * WORD_BYTES;
  localparam int OUTPUTS = FOLD_CHUNKS * WORD_BYTES;
  localparam int BANK_BITS = PIXELS > 1 ? $clog2(PIXELS) : 1;
  localparam int ADDRESS_BITS = SCRATCH_WORDS > 1 ? $clog2(SCRATCH_WORDS) : 1;
  localparam int ROW_BITS = WEIGHT_ROWS > 1 ? $clog2(WEIGHT_ROWS) : 1;
  localparam int PACKS_BITS = WORD_BYTES * OUTPUTS * (PACK_OUTPUTS > 1 ? 9 : 8);
  localparam int RANK_TERMS =
      DOT_CHAIN > 1 ? 2 * ((WORD_BYTES + DOT_CHAIN - 1) / DOT_CHAIN) : WORD_BYTES;

  localparam int READ_CYCLES = SCRATCH_WORDS > SCRATCH_PIECE_WORDS ? 3 : 2;
  localparam int WORD_STAGE = 7 + READ_CYCLES;
  localparam int PRODUCTS_STAGE = WORD_STAGE + DOT_LATENCY + 1;
  localparam int SUMS_STAGE = PRODUCTS_STAGE + (MOST_SHIFT > 1 ? 3 : 2);

  // The instruction

  logic [32*INSTRUCTION_WORDS-1:0] instruction;
  always_ff @(posedge clk_i) if (instruction_ready_o) instruction <= instruction_i;
  wire unused = ^{instruction, load_address_i, read_bank_i, read_address_i, constant_fold_rows_i};

  wire [6*32-1:0] rows = instruction[32*4+:6*32];
  wire [6*32-1:0] columns = instruction[32*10+:6*32];
  wire [9*32-1:0] input_walk = instruction[32*16+:9*32];
  wire [4*32-1:0] tap_steps = instruction[32*25+:4*32];
  wire [ADDRESS_BITS-1:0] pad_address = instruction[32*29+:ADDRESS_BITS];
  wire [14:0] input_chunks = instruction[32*30+:15];
  wire has_two_input_planes = instruction[32*31+1];
  wire centres_high_plane = instruction[32*32];
  wire [ADDRESS_BITS-1:0] fold_input_words = instruction[32*33+:ADDRESS_BITS];
  wire [1:0] weight_mode = instruction[32*34+:2];
  wire [ROW_BITS-1:0] weight_row = instruction[32*35+:ROW_BITS];
  wire [1:0] digits = instruction[32*36+:2];
  wire [14:0] output_chunks = instruction[32*37+:15];
  wire [1:0] output_planes = instruction[32*38+:2];
  wire [9*32-1:0] output_walk = instruction[32*39+:9*32];
  wire [1:0] operand_planes = instruction[32*48+:2];
  wire [9*32-1:0] operand_walk = instruction[32*49+:9*32];
  wire takes_maximum = HAS_MAXIMUM != 0 && instruction[32*58];
  wire resumes = instruction[32*59];
  wire suspends = instruction[32*60];
  wire [31:0] record_row = instruction[32*61+:32];
  wire [32*EPILOGUE_WORDS-1:0] settings = instruction[32*62+:32*EPILOGUE_WORDS];
  wire [4:0] last_chunk_channels = instruction[32*(63+EPILOGUE_WORDS)+:5];

  // `start` is the first cycle with the instruction, and `started` the first with what follows
  // from it, such as `is_diagonal`.
  logic start, started, finishes, is_diagonal;
  always_ff @(posedge clk_i) begin
    is_diagonal <= weight_mode != '0;
    started <= start;
    start <= !rst_i && instruction_valid_i && instruction_ready_o;
    done_o <= !rst_i && finishes;
    instruction_ready_o <= rst_i || finishes || (instruction_ready_o && !instruction_valid_i);
  end

  logic has_no_tiles_left, is_in_tile, is_draining;
  logic [$clog2(FINISH_CYCLES-2)-1:0] unused_count;
  o2h_counter #(.COUNT(FINISH_CYCLES - 2)) u_finish (
      .clk_i, .rst_i(rst_i || !has_no_tiles_left || is_in_tile || is_draining), .step_i(1'b1),
      .value_o(unused_count), .last_o(finishes));

  // Tiles and beats

  logic tile_offered, take_tile;
  logic [PIXELS-1:0] active;
  logic [PIXELS*BANK_BITS-1:0] input_banks;
  logic [PIXELS*ADDRESS_BITS-1:0] input_offsets, output_offsets, operand_offsets;
  logic [PIXELS*16-1:0] input_rows, input_columns;
  o2h_tile_former #(.PIXELS(PIXELS), .ADDRESS_BITS(ADDRESS_BITS)) u_tiles (
      .clk_i, .rst_i, .start_i(start), .finish_i(finishes), .rows_i(rows), .columns_i(columns),
      .input_walk_i(input_walk), .output_walk_i(output_walk), .operand_walk_i(operand_walk),
      .offered_o(tile_offered), .take_i(take_tile), .exhausted_o(has_no_tiles_left),
      .active_o(active), .input_banks_o(input_banks), .input_offsets_o(input_offsets),
      .output_offsets_o(output_offsets), .operand_offsets_o(operand_offsets),
      .input_rows_o(input_rows), .input_columns_o(input_columns));

  logic beat, plane, is_first_fold, has_two_chunks, is_last_tap_column;
  logic ends_weight, ends_chunk, ends_tap, ends_run, ends_tile;
  logic [1:0] digit;
  logic [4:0] chunk_cycles;
  o2h_sequencer #(.FOLD_CHUNKS(FOLD_CHUNKS)) u_sequencer (
      .clk_i, .rst_i, .start_i(started), .has_two_planes_i(has_two_input_planes),
      .digits_i(digits), .input_chunks_i(input_chunks), .tap_columns_i(columns[3*32+:15]),
      .tap_rows_i(rows[3*32+:15]), .output_chunks_i(output_chunks), .is_dense_i(weight_mode == '0),
      .chunk_cycles_i(chunk_cycles), .tile_offered_i(tile_offered), .take_tile_o(take_tile),
      .busy_o(is_in_tile), .beat_o(beat), .plane_o(plane), .digit_o(digit),
      .is_first_fold_o(is_first_fold), .has_two_chunks_o(has_two_chunks),
      .is_last_tap_column_o(is_last_tap_column), .ends_weight_o(ends_weight),
      .ends_chunk_o(ends_chunk), .ends_tap_o(ends_tap), .ends_run_o(ends_run),
      .ends_tile_o(ends_tile));

  logic [PIXELS-1:0] lane_active;
  logic [PIXELS*BANK_BITS-1:0] lane_banks;
  logic [PIXELS*ADDRESS_BITS-1:0] lane_addresses;
  o2h_beat_addresses #(.PIXELS(PIXELS), .ADDRESS_BITS(ADDRESS_BITS)) u_addresses (
      .clk_i, .start_i(start), .rows_i(rows), .columns_i(columns), .ring_i(input_walk[0+:3*32]),
      .tap_steps_i(tap_steps), .pad_address_i(pad_address), .fold_words_i(fold_input_words),
      .has_two_planes_i(has_two_input_planes), .plane_i(plane),
      .is_last_tap_column_i(is_last_tap_column), .ends_chunk_i(ends_chunk), .ends_tap_i(ends_tap),
      .ends_run_i(ends_run), .ends_tile_i(ends_tile), .pixel_active_i(active),
      .pixel_banks_i(input_banks), .pixel_offsets_i(input_offsets), .pixel_rows_i(input_rows),
      .pixel_columns_i(input_columns), .active_o(lane_active), .banks_o(lane_banks),
      .addresses_o(lane_addresses));

  // The scratch memory. Port A of its banks is the array's, and port B serves all else.

  logic [PIXELS*ADDRESS_BITS-1:0] a_addresses, b_addresses, drain_addresses;
  logic [PIXELS*WIDTH-1:0] a_words, b_words, b_new_words, lane_words, drain_words;
  logic [PIXELS-1:0] b_writes, drain_writes;
  logic drain_claims, loads_settled, constants_settled;
  assign settled_o = loads_settled && constants_settled;

  o2h_crossbar #(
      .PIXELS(PIXELS), .WIDTH(WIDTH), .ADDRESS_BITS(ADDRESS_BITS), .READ_CYCLES(READ_CYCLES)
  ) u_port_a (
      .clk_i, .lane_active_i(lane_active), .lane_banks_i(lane_banks),
      .lane_addresses_i(lane_addresses), .bank_addresses_o(a_addresses), .bank_words_i(a_words),
      .lane_words_o(lane_words));
  o2h_scratch_port #(
      .BANKS(PIXELS), .WIDTH(WIDTH), .ADDRESS_BITS(ADDRESS_BITS), .READ_CYCLES(READ_CYCLES)
  ) u_port_b (
      .clk_i, .rst_i, .claim_i(drain_claims), .drain_writes_i(drain_writes),
      .drain_addresses_i(drain_addresses), .drain_words_i(drain_words), .load_valid_i,
      .load_ready_o, .load_banks_i, .load_address_i(load_address_i[ADDRESS_BITS-1:0]),
      .load_data_i, .settled_o(loads_settled), .read_valid_i, .read_ready_o,
      .read_bank_i(read_bank_i[BANK_BITS-1:0]), .read_address_i(read_address_i[ADDRESS_BITS-1:0]),
      .read_data_valid_o, .read_data_o, .bank_writes_o(b_writes), .bank_addresses_o(b_addresses),
      .bank_words_o(b_new_words), .bank_words_i(b_words));

  genvar b, l;
  generate
  for (b = 0; b < PIXELS; b = b + 1) begin : g_bank
    o2h_deep_ram #(
        .WIDTH(WIDTH), .DEPTH(SCRATCH_WORDS), .PIECE_WORDS(SCRATCH_PIECE_WORDS),
        .STYLE(SCRATCH_STYLE)
    ) u_ram (
        .clk_i, .a_address_i(a_addresses[b*ADDRESS_BITS+:ADDRESS_BITS]),
        .a_data_o(a_words[b*WIDTH+:WIDTH]), .b_address_i(b_addresses[b*ADDRESS_BITS+:ADDRESS_BITS]),
        .b_write_i(b_writes[b]), .b_data_i(b_new_words[b*WIDTH+:WIDTH]),
        .b_data_o(b_words[b*WIDTH+:WIDTH]));
  end
  endgenerate

  // The array

  logic loads_weights, epilogue_is_ready, tensor_valid, tensor_is_column;
  logic [ROW_BITS-1:0] tensor_row;
  logic [WORD_BYTES-1:0] tensor_terms;
  logic [OUTPUTS-1:0] tensor_columns;
  logic [WIDTH-1:0] tensor_word;
  wire starts_weights = HAS_PRODUCTS != 0 && constant_is_weights_i;
  always_ff @(posedge clk_i)
    if (rst_i || constant_start_i) loads_weights <= !rst_i && starts_weights;
  assign constant_ready_o = loads_weights || epilogue_is_ready;
  o2h_tensor_weights #(.TERMS(WORD_BYTES), .OUTPUTS(OUTPUTS), .ROW_BITS(ROW_BITS)) u_tensor (
      .clk_i, .start_i(constant_start_i), .pixels_are_outputs_i(constant_is_table_i),
      .has_two_planes_i(constant_has_two_planes_i), .first_row_i(constant_first_i[ROW_BITS-1:0]),
      .fold_rows_i(constant_fold_rows_i[ROW_BITS-1:0]), .pixel_words_i(constant_pixel_words_i),
      .valid_i(constant_valid_i && loads_weights), .word_i(constant_data_i),
      .valid_o(tensor_valid), .row_o(tensor_row), .terms_o(tensor_terms),
      .columns_o(tensor_columns), .is_column_o(tensor_is_column), .word_o(tensor_word));

  logic [PACKS_BITS-1:0] packs;
  o2h_weight_memory #(
      .TERMS(WORD_BYTES), .OUTPUTS(OUTPUTS), .RANK_TERMS(RANK_TERMS), .PACK_OUTPUTS(PACK_OUTPUTS),
      .ROWS(WEIGHT_ROWS), .PIECE_ROWS(WEIGHT_PIECE_ROWS), .STYLE(WEIGHT_STYLE),
      .PORTS(WEIGHT_PORTS), .BEAT_BYTES(BEAT_BYTES), .LATENCY(WORD_STAGE),
      .HAS_PRODUCTS(HAS_PRODUCTS)
  ) u_weights (
      .clk_i, .write_i(weight_valid_i), .row_i(weight_row_i), .part_i(weight_part_i),
      .data_i(weight_data_i), .tensor_valid_i(tensor_valid), .tensor_row_i(tensor_row),
      .tensor_terms_i(tensor_terms), .tensor_columns_i(tensor_columns),
      .tensor_is_column_i(tensor_is_column), .tensor_word_i(tensor_word),
      .is_diagonal_i(is_diagonal), .has_ones_i(weight_mode[1]),
      .first_row_i(weight_row), .restart_i(start || ends_tile), .step_i(ends_weight),
      .packs_o(packs));

  logic centres;
  o2h_operand_delay #(.STAGES(WORD_STAGE)) u_centres (
      .clk_i, .data_i(!plane || centres_high_plane), .data_o(centres));

  logic [1:0] shift;
  logic adds, ends_sum, clears, has_tap, is_first_tap, ends_maximum;
  o2h_sum_marks #(.LATENCY(PRODUCTS_STAGE), .MOST_SHIFT(MOST_SHIFT)) u_marks (
      .clk_i, .rst_i, .start_i(start), .takes_maximum_i(takes_maximum), .resumes_i(resumes),
      .suspends_i(suspends), .beat_i(beat), .shift_i(digit + 2'(plane)),
      .ends_tap_i(ends_chunk), .ends_run_i(ends_run),
      .shift_o(shift), .adds_o(adds), .ends_sum_o(ends_sum),
      .clears_o(clears), .has_tap_o(has_tap), .is_first_tap_o(is_first_tap),
      .ends_maximum_o(ends_maximum));

  logic [$clog2(WORD_BYTES/LANES):0] sums_group;
  logic [PIXELS*LANES*SUM_BITS-1:0] sums;
  wire unused_group = ^sums_group;  // its top bit, if a fold has one chunk
  generate
  for (l = 0; l < PIXELS; l = l + 1) begin : g_lane
    o2h_pixel_sums #(
        .TERMS(WORD_BYTES), .OUTPUTS(OUTPUTS), .LANES(LANES), .PACK_OUTPUTS(PACK_OUTPUTS),
        `include "o2h_dot_forward.svh"
        .RANK_TERMS(RANK_TERMS), .SUM_BITS(SUM_BITS), .MOST_SHIFT(MOST_SHIFT),
        .HAS_MAXIMUM(HAS_MAXIMUM)
    ) u_sums (
        .clk_i, .word_i(lane_words[l*WIDTH+:WIDTH]), .centres_i(centres), .packs_i(packs),
        .shift_i(shift), .adds_i(adds), .ends_sum_i(ends_sum), .clears_i(clears),
        .takes_maximum_i(takes_maximum), .has_tap_i(has_tap), .is_first_tap_i(is_first_tap),
        .ends_maximum_i(ends_maximum), .group_i(sums_group[$clog2(OUTPUTS/LANES)-1:0]),
        .sums_o(sums[l*LANES*SUM_BITS+:LANES*SUM_BITS]));
  end
  endgenerate

  // From sums to codes

  logic early_valid, is_high_plane;
  logic [31:0] early_row;
  logic [PIXELS*LANES*16-1:0] operands, codes;
  o2h_array_drain #(
      .PIXELS(PIXELS), .WORD_BYTES(WORD_BYTES), .LANES(LANES), .ADDRESS_BITS(ADDRESS_BITS),
      .READ_CYCLES(READ_CYCLES), .SUMS_STAGE(SUMS_STAGE), .EPILOGUE_LEAD(EPILOGUE_LEAD),
      .EPILOGUE_OPERAND_DELAY(EPILOGUE_OPERAND_DELAY), .EPILOGUE_LATENCY(EPILOGUE_LATENCY)
  ) u_drain (
      .clk_i, .rst_i, .start_i(start), .operand_planes_i(operand_planes),
      .operand_base_i(operand_walk[ADDRESS_BITS-1:0]), .output_planes_i(output_planes),
      .output_base_i(output_walk[ADDRESS_BITS-1:0]), .takes_maximum_i(takes_maximum),
      .suspends_i(suspends), .first_record_row_i(record_row), .chunk_cycles_o(chunk_cycles),
      .ends_run_i(ends_run), .is_first_fold_i(is_first_fold), .has_two_chunks_i(has_two_chunks),
      .active_i(active), .operand_offsets_i(operand_offsets), .output_offsets_i(output_offsets),
      .busy_o(is_draining), .sums_group_o(sums_group), .record_valid_o(early_valid),
      .record_row_o(early_row), .operands_o(operands), .codes_i(codes), .claim_o(drain_claims),
      .writes_o(drain_writes), .is_high_plane_o(is_high_plane), .addresses_o(drain_addresses),
      .words_o(drain_words), .words_i(b_words));

  o2h_epilogue #(
      `include "o2h_epilogue_forward.svh"
      .PIXELS(PIXELS), .LANES(LANES), .WORD_BYTES(WORD_BYTES), .SUM_BITS(SUM_BITS)
  ) u_epilogue (
      .clk_i, .rst_i, .settings_i(settings), .early_valid_i(early_valid), .early_row_i(early_row),
      .sums_i(sums), .operands_i(operands), .codes_o(codes),
      .constant_start_i(constant_start_i && !starts_weights), .constant_is_table_i,
      .constant_first_i, .constant_valid_i(constant_valid_i && !loads_weights),
      .constant_ready_o(epilogue_is_ready), .constant_data_i, .settled_o(constants_settled));

  // For the simulation's monitor. `written_sum` is complete with done_o.

  wire busy = !instruction_ready_o;
  wire [15:0] layer = instruction[32*(62+EPILOGUE_WORDS)+:16];
  logic [31:0] written_sum;
  wire unused_monitor = ^{busy, layer, written_sum};
  o2h_written_sum #(.PIXELS(PIXELS), .WORD_BYTES(WORD_BYTES)) u_written_sum (
      .clk_i, .start_i(start), .chunks_i(output_chunks),
      .last_chunk_channels_i(last_chunk_channels), .has_two_planes_i(output_planes[1]),
      .writes_i(drain_writes), .is_high_plane_i(is_high_plane), .words_i(drain_words),
      .sum_o(written_sum));
endmodule
