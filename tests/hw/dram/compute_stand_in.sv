// Takes the place of o2h_compute, with plain arrays of bytes and as little help as its contract
// allows: it pauses at random, reads late and writes late.
//
// Its instruction is a Probe; see track_case.h.
module o2h_compute #(
    `include "o2h_epilogue_declare.svh"
    `include "o2h_compute_declare.svh"
    parameter int INSTRUCTION_WORDS = 73
) (
    input  logic                                 clk_i,
    input  logic                                 rst_i,
    input  logic                                 instruction_valid_i,
    output logic                                 instruction_ready_o,
    input  logic [         INSTRUCTION_WORDS*32-1:0] instruction_i,
    output logic                                 done_o,
    input  logic [             WEIGHT_PORTS-1:0] weight_valid_i,
    input  logic [          WEIGHT_PORTS*32-1:0] weight_row_i,
    input  logic [           WEIGHT_PORTS*8-1:0] weight_part_i,
    input  logic [WEIGHT_PORTS*BEAT_BYTES*8-1:0] weight_data_i,
    input  logic                                 load_valid_i,
    output logic                                 load_ready_o,
    input  logic [                   PIXELS-1:0] load_banks_i,
    input  logic [                         31:0] load_address_i,
    input  logic [             WORD_BYTES*8-1:0] load_data_i,
    input  logic                                 read_valid_i,
    output logic                                 read_ready_o,
    input  logic [                          7:0] read_bank_i,
    input  logic [                         31:0] read_address_i,
    output logic                                 read_data_valid_o,
    output logic [             WORD_BYTES*8-1:0] read_data_o,
    input  logic                                 constant_start_i,
    input  logic                                 constant_is_weights_i,
    input  logic                                 constant_has_two_planes_i,
    input  logic [                         31:0] constant_fold_rows_i,
    input  logic [                         14:0] constant_pixel_words_i,
    input  logic                                 constant_is_table_i,
    input  logic [                         31:0] constant_first_i,
    input  logic                                 constant_valid_i,
    output logic                                 constant_ready_o,
    input  logic [             WORD_BYTES*8-1:0] constant_data_i,
    output logic                                 settled_o
);
  `include "case.svh"
  localparam int ROW_BYTES = FOLD_CHUNKS * WORD_BYTES * WORD_BYTES;
  localparam int SLOTS = 32;

  logic [7:0] memory[0:CHIP_BYTES-1];  // the scratch memory, the weights, the records, the table
  integer stall = 0;  // percent
  integer seed = 1, cycle = 0, started = 0;

  function automatic integer dice(input integer sides);
    dice = $unsigned($random(seed)) % sides;
  endfunction

  // Words on their way, each in the slot of the cycle when it arrives.
  logic [WORD_BYTES*8-1:0] written_words[0:SLOTS-1], read_words[0:SLOTS-1];
  logic [PIXELS-1:0] written_banks[0:SLOTS-1];
  integer written_at[0:SLOTS-1];
  logic [SLOTS-1:0] is_read;
  integer last_write, last_read, constant_at;

  task automatic write_later(input [PIXELS-1:0] banks, input integer at,
                             input [WORD_BYTES*8-1:0] word);
    last_write = cycle + (stall != 0 ? 20 : 3);
    written_banks[last_write%SLOTS] = banks;
    written_at[last_write%SLOTS] = at;
    written_words[last_write%SLOTS] = word;
  endtask

  task automatic read_later(input integer at);
    integer due;
    due = cycle + (stall != 0 ? dice(16) : 6);
    last_read = due > last_read ? due : last_read + 1;
    is_read[last_read%SLOTS] = 1'b1;
    for (int k = 0; k < WORD_BYTES; k++) read_words[last_read%SLOTS][k*8+:8] = memory[at+k];
  endtask

  task automatic finish_accesses(input integer slot);
    logic [WORD_BYTES*8-1:0] word;
    logic [PIXELS-1:0] banks;
    word  = written_words[slot];
    banks = written_banks[slot];
    for (int bank = 0; bank < PIXELS; bank++)
      if (banks[bank])
        for (int k = 0; k < WORD_BYTES; k++)
          memory[written_at[slot]+bank*SCRATCH_WORDS*WORD_BYTES+k] = word[k*8+:8];
    written_banks[slot] = '0;
    read_data_valid_o <= is_read[slot];
    read_data_o <= is_read[slot] ? read_words[slot] : 'x;
    is_read[slot] = 1'b0;
  endtask

  task automatic write_weights(input integer port);
    integer at;
    at = WEIGHTS_AT + weight_row_i[port*32+:32] * ROW_BYTES + port * ROW_BYTES / WEIGHT_PORTS +
        weight_part_i[port*8+:8] * BEAT_BYTES;
    for (int k = 0; k < BEAT_BYTES; k++) memory[at+k] = weight_data_i[(port*BEAT_BYTES+k)*8+:8];
  endtask

  integer cycles_left, target;
  logic [7:0] sum;

  task automatic start_probe;
    cycles_left = instruction_i[4*32+:32];
    target = instruction_i[5*32+:32];
    sum = memory[target] + memory[instruction_i[6*32+:32]];
    for (int w = 7; w < INSTRUCTION_WORDS - 1; w++) sum = sum + instruction_i[w*32+:8];
    started = started + 1;
  endtask

  always @(posedge clk_i) begin
    cycle = cycle + 1;
    load_ready_o <= dice(100) >= stall;
    constant_ready_o <= dice(100) >= stall;
    read_ready_o <= dice(100) >= stall;
    done_o <= 1'b0;
    if (rst_i !== 1'b0) begin
      for (int slot = 0; slot < SLOTS; slot++) written_banks[slot] = '0;
      {is_read, last_write, last_read, cycles_left, started} = '0;
    end else begin
      if (^{instruction_valid_i, weight_valid_i, load_valid_i, read_valid_i, constant_start_i,
            constant_valid_i} === 1'bx)
        $fatal(1, "a valid is X");
      for (int port = 0; port < WEIGHT_PORTS; port++) if (weight_valid_i[port]) write_weights(port);
      if (load_valid_i && load_ready_o)
        write_later(load_banks_i, load_address_i * WORD_BYTES, load_data_i);
      if (constant_valid_i && constant_ready_o) begin
        write_later(1, constant_at, constant_data_i);
        constant_at = constant_at + WORD_BYTES;
      end
      if (constant_start_i)
        constant_at = constant_is_table_i ? TABLE_AT + 2 * constant_first_i
                                          : RECORDS_AT + RECORD_ROW_BYTES * constant_first_i;
      if (read_valid_i && read_ready_o)
        read_later((read_bank_i * SCRATCH_WORDS + read_address_i) * WORD_BYTES);

      if (cycles_left == 1) begin
        memory[target] = sum;
        done_o <= 1'b1;
      end
      if (cycles_left > 0) cycles_left = cycles_left - 1;
      if (instruction_valid_i && instruction_ready_o) start_probe();
    end
    finish_accesses(cycle % SLOTS);
    instruction_ready_o <= cycles_left == 0;
    settled_o <= cycle >= last_write;
  end
endmodule
