// Turns the sums of the shared engine's array into codes: a rescale, then a table, then the
// combination with an operand and a second rescale. It takes PIXELS x LANES sums in every cycle and
// never stops. Lane l of pixel p is number p * LANES + l, and all pixels share lane l's record.
//
// The settings are EpilogueSettings (export/shared/epilogue/settings.h). They must be steady from 4
// cycles before an instruction's first sums until its last codes.
module o2h_epilogue #(
    `include "o2h_epilogue_declare.svh"
    parameter int PIXELS = 3,
    parameter int LANES = 2,
    parameter int WORD_BYTES = 8,
    parameter int SUM_BITS = 24
) (
    input logic         clk_i,
    input logic         rst_i,
    input logic [255:0] settings_i,

    input  logic                             early_valid_i,  // EPILOGUE_LEAD cycles before the sums
    input  logic [                     31:0] early_row_i,    // of the record memory
    input  logic [PIXELS*LANES*SUM_BITS-1:0] sums_i,
    input  logic [      PIXELS*LANES*16-1:0] operands_i,     // EPILOGUE_OPERAND_DELAY cycles after
    output logic [      PIXELS*LANES*16-1:0] codes_o,        // EPILOGUE_LATENCY cycles after

    // Words of records or of a table. The start comes at least a cycle before the first word, with
    // the first row or entry. A word must stay until it is taken.
    input  logic                    constant_start_i,
    input  logic                    constant_is_table_i,
    input  logic [            31:0] constant_first_i,
    input  logic                    constant_valid_i,
    output logic                    constant_ready_o,
    input  logic [8*WORD_BYTES-1:0] constant_data_i,
    output logic                    settled_o             // all words taken so far are written
);
  // A record has a bit that tells whether the channel is used, and then these three parts.
  localparam int SUM_RECORD_BITS =
      EPILOGUE_SUM_MULTIPLIER_BITS + EPILOGUE_SUM_TOTAL_BITS + EPILOGUE_SUM_SHIFT_BITS +
      EPILOGUE_SUM_ZERO_BITS + 2 * EPILOGUE_SUM_CLAMP_BITS;
  localparam int TERMS_RECORD_BITS =
      EPILOGUE_TERMS_FACTOR_BITS + EPILOGUE_TERMS_GAIN_BITS + EPILOGUE_TERMS_PRODUCT_BITS +
      EPILOGUE_TERMS_HAS_MAXIMUM * EPILOGUE_TERMS_COMBINED_BITS;
  localparam int RESULT_RECORD_BITS =
      EPILOGUE_RESULT_MULTIPLIER_BITS + EPILOGUE_RESULT_TOTAL_BITS + EPILOGUE_RESULT_SHIFT_BITS +
      EPILOGUE_RESULT_ZERO_BITS + 2 * EPILOGUE_RESULT_CLAMP_BITS;
  localparam int RECORD_BITS = 1 + SUM_RECORD_BITS + TERMS_RECORD_BITS + RESULT_RECORD_BITS;
  localparam int CHAINED_BITS =
      EPILOGUE_TABLE_ENTRIES > 0 && EPILOGUE_TABLE_ENTRY_BITS > EPILOGUE_SUM_CODE_BITS ?
      EPILOGUE_TABLE_ENTRY_BITS : EPILOGUE_SUM_CODE_BITS;

  wire looks_up = settings_i[0];
  wire is_centred = settings_i[1];
  wire combines = settings_i[2];
  wire reads_operand = settings_i[3];
  wire takes_maximum = settings_i[4];
  wire chained_is_floating = settings_i[5];
  wire operand_is_floating = settings_i[6];
  wire [31:0] sum_settings = settings_i[32+:32];
  wire [31:0] result_settings = settings_i[64+:32];
  wire [159:0] table_settings = settings_i[96+:160];

  logic ignores_operand_q, keeps_sum_q;  // these reset registers in all lanes
  logic loads_table_q, table_is_ready, table_is_settled, records_are_settled;
  logic [LANES*RECORD_BITS-1:0] records;
  logic [LANES*PIXELS*16-1:0] rescaled, chained;  // here the pixels of a lane follow each other
  wire unused = &settings_i[31:7];

  always_ff @(posedge clk_i) begin
    if (rst_i) loads_table_q <= 1'b0;
    else if (constant_start_i) loads_table_q <= constant_is_table_i;
    ignores_operand_q <= !reads_operand;
    keeps_sum_q <= !takes_maximum;
  end
  assign constant_ready_o = !loads_table_q || table_is_ready;
  assign settled_o = records_are_settled && table_is_settled;

  o2h_epilogue_records #(
      .WORD_BITS(8 * WORD_BYTES), .ROW_BITS(LANES * RECORD_BITS), .ROWS(EPILOGUE_RECORD_ROWS),
      .STYLE(EPILOGUE_RECORD_STYLE)
  ) record_memory (
      .clk_i, .rst_i, .start_i(constant_start_i), .first_row_i(constant_first_i),
      .word_valid_i(constant_valid_i && !loads_table_q), .word_i(constant_data_i),
      .settled_o(records_are_settled), .row_number_i(early_row_i), .row_o(records));

  genvar l, p;
  generate
  if (EPILOGUE_TABLE_ENTRIES > 0) begin : g_table
    o2h_epilogue_table #(
        .LANES(LANES * PIXELS), .WORD_BYTES(WORD_BYTES), .ENTRIES(EPILOGUE_TABLE_ENTRIES),
        .CODE_BITS(EPILOGUE_SUM_CODE_BITS), .ENTRY_BITS(EPILOGUE_TABLE_ENTRY_BITS),
        .FRACTION_BITS(EPILOGUE_TABLE_FRACTION_BITS), .CENTRED_BITS(EPILOGUE_TABLE_CENTRED_BITS),
        .LEAD(EPILOGUE_LEAD + EPILOGUE_SUM_END), .STAGES(EPILOGUE_SLOPE_STAGES),
        .WIDE_PORT(EPILOGUE_WIDE_PORT), .NARROW_PORT(EPILOGUE_NARROW_PORT)
    ) tables (
        .clk_i, .rst_i, .looks_up_i(looks_up), .is_centred_i(is_centred),
        .settings_i(table_settings), .early_valid_i, .codes_i(rescaled), .results_o(chained),
        .start_i(constant_start_i), .first_entry_i(constant_first_i),
        .word_valid_i(constant_valid_i && loads_table_q), .word_ready_o(table_is_ready),
        .word_i(constant_data_i), .settled_o(table_is_settled));
  end else begin : g_no_table
    wire unused_inputs = &{
        looks_up, is_centred, table_settings, early_valid_i, 32'(EPILOGUE_LEAD),
        32'(EPILOGUE_SUM_END), 32'(EPILOGUE_SLOPE_STAGES), 32'(EPILOGUE_TABLE_FRACTION_BITS),
        32'(EPILOGUE_TABLE_CENTRED_BITS)};
    assign chained = rescaled;
    assign {table_is_ready, table_is_settled} = 2'b11;
  end

  for (l = 0; l < LANES; l = l + 1) begin : g_lane
    wire [RECORD_BITS-1:0] record = records[l*RECORD_BITS+:RECORD_BITS];
    logic [PIXELS*SUM_BITS-1:0] sums;
    logic [PIXELS*16-1:0] operands, results;
    logic is_unused;

    o2h_epilogue_rescale #(
        .PIXELS(PIXELS), .VALUE_BITS(SUM_BITS), .MULTIPLIER_BITS(EPILOGUE_SUM_MULTIPLIER_BITS),
        .TOTAL_BITS(EPILOGUE_SUM_TOTAL_BITS), .SHIFT_BITS(EPILOGUE_SUM_SHIFT_BITS),
        .CODE_BITS(EPILOGUE_SUM_CODE_BITS), .ZERO_BITS(EPILOGUE_SUM_ZERO_BITS),
        .CLAMP_BITS(EPILOGUE_SUM_CLAMP_BITS), .PACKS(EPILOGUE_SUM_PACKS),
        .STAGES(EPILOGUE_SUM_STAGES), .WIDE_PORT(EPILOGUE_WIDE_PORT),
        .NARROW_PORT(EPILOGUE_NARROW_PORT)
    ) rescale_sums (
        .clk_i, .settings_i(sum_settings), .record_i(record[1+:SUM_RECORD_BITS]), .values_i(sums),
        .codes_o(rescaled[l*PIXELS*16+:PIXELS*16]));
    o2h_operand_delay #(.WIDTH(1), .STAGES(EPILOGUE_LATENCY - 1)) wait_for_codes (
        .clk_i, .data_i(!record[0]), .data_o(is_unused));

    if (EPILOGUE_TERMS_CHAINED_BITS > 0) begin : g_combine
      logic [PIXELS*EPILOGUE_TERMS_COMBINED_BITS-1:0] combined;
      logic [RESULT_RECORD_BITS-1:0] result_record;

      o2h_epilogue_terms #(
          .PIXELS(PIXELS), .CHAINED_BITS(EPILOGUE_TERMS_CHAINED_BITS),
          .OPERAND_BITS(EPILOGUE_TERMS_OPERAND_BITS), .PRODUCT_BITS(EPILOGUE_TERMS_PRODUCT_BITS),
          .FACTOR_BITS(EPILOGUE_TERMS_FACTOR_BITS), .GAIN_BITS(EPILOGUE_TERMS_GAIN_BITS),
          .COMBINED_BITS(EPILOGUE_TERMS_COMBINED_BITS), .HAS_MAXIMUM(EPILOGUE_TERMS_HAS_MAXIMUM),
          .PRODUCT_STAGES(EPILOGUE_PRODUCT_STAGES), .FACTOR_STAGES(EPILOGUE_FACTOR_STAGES),
          .GAIN_STAGES(EPILOGUE_GAIN_STAGES), .WIDE_PORT(EPILOGUE_WIDE_PORT),
          .NARROW_PORT(EPILOGUE_NARROW_PORT), .OPERAND_CYCLE(EPILOGUE_OPERAND_DELAY),
          .CHAINED_CYCLE(EPILOGUE_TABLE_END), .RESULT_CYCLE(EPILOGUE_TERMS_END)
      ) terms (
          .clk_i, .ignores_operand_i(ignores_operand_q), .keeps_sum_i(keeps_sum_q),
          .chained_is_floating_i(chained_is_floating), .operand_is_floating_i(operand_is_floating),
          .record_i(record[1+SUM_RECORD_BITS+:TERMS_RECORD_BITS]), .operands_i(operands),
          .chained_i(chained[l*PIXELS*16+:PIXELS*16]), .combined_o(combined));
      o2h_operand_delay #(.WIDTH(RESULT_RECORD_BITS), .STAGES(EPILOGUE_TERMS_END)) wait_for_terms (
          .clk_i, .data_i(record[RECORD_BITS-1-:RESULT_RECORD_BITS]), .data_o(result_record));
      o2h_epilogue_rescale #(
          .PIXELS(PIXELS), .VALUE_BITS(EPILOGUE_TERMS_COMBINED_BITS),
          .MULTIPLIER_BITS(EPILOGUE_RESULT_MULTIPLIER_BITS),
          .TOTAL_BITS(EPILOGUE_RESULT_TOTAL_BITS), .SHIFT_BITS(EPILOGUE_RESULT_SHIFT_BITS),
          .CODE_BITS(EPILOGUE_RESULT_CODE_BITS), .ZERO_BITS(EPILOGUE_RESULT_ZERO_BITS),
          .CLAMP_BITS(EPILOGUE_RESULT_CLAMP_BITS), .PACKS(EPILOGUE_RESULT_PACKS),
          .STAGES(EPILOGUE_RESULT_STAGES), .WIDE_PORT(EPILOGUE_WIDE_PORT),
          .NARROW_PORT(EPILOGUE_NARROW_PORT)
      ) rescale_terms (
          .clk_i, .settings_i(result_settings), .record_i(result_record), .values_i(combined),
          .codes_o(results));
    end else begin : g_no_combine
      wire unused_inputs = &{
          ignores_operand_q, keeps_sum_q, chained_is_floating, operand_is_floating,
          result_settings, operands, 32'(EPILOGUE_OPERAND_DELAY), 32'(EPILOGUE_TERMS_END),
          32'(EPILOGUE_TERMS_OPERAND_BITS), 32'(EPILOGUE_PRODUCT_STAGES),
          32'(EPILOGUE_FACTOR_STAGES), 32'(EPILOGUE_GAIN_STAGES), 32'(EPILOGUE_RESULT_STAGES),
          32'(EPILOGUE_RESULT_CODE_BITS), 32'(EPILOGUE_RESULT_PACKS)};
      assign results = '0;
    end

    for (p = 0; p < PIXELS; p = p + 1) begin : g_pixel
      localparam int NUMBER = p * LANES + l;
      logic [CHAINED_BITS-1:0] bypassed;
      logic [15:0] code_q;
      wire unused_bits = &chained[(l*PIXELS+p)*16+:16];

      o2h_delay #(.WIDTH(CHAINED_BITS), .STAGES(EPILOGUE_LATENCY - 1 - EPILOGUE_TABLE_END)) bypass (
          .clk_i, .rst_i(1'b0), .data_i(chained[(l*PIXELS+p)*16+:CHAINED_BITS]), .data_o(bypassed));
      always_ff @(posedge clk_i)
        if (is_unused) code_q <= '0;
        else if (EPILOGUE_TERMS_CHAINED_BITS > 0 && combines) code_q <= results[p*16+:16];
        else code_q <= 16'(bypassed);

      assign sums[p*SUM_BITS+:SUM_BITS] = sums_i[NUMBER*SUM_BITS+:SUM_BITS];
      assign operands[p*16+:16] = operands_i[NUMBER*16+:16];
      assign codes_o[NUMBER*16+:16] = code_q;
    end
  end
  endgenerate
endmodule
