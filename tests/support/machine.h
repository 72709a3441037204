// An interpreter of the shared engine's instructions, on modelled memories. It is the reference
// for the hardware and the test of the compiler. An access outside a memory aborts.
#pragma once

#include "export/shared/program/program.h"

// Tests may read and write all members.
typedef struct {
    SharedEngine engine;
    uint8_t *dram; // the caller's buffer
    int64_t dram_bytes;
    uint8_t *scratch; // [bank][scratch_words][word_bytes]
    int8_t *weights;  // [weight_rows][term][output]
    uint8_t *records; // [record_rows][engine_record_row_bytes]
    Code *tables;     // [table_entries]
    Code indices[ENGINE_INDICES];
    int64_t *sums; // [bank][output]: what an instruction that suspends has left

    // Of the last compute instruction: the sum of the codes that it wrote for its node's channels.
    uint32_t written_sum;

    int64_t frame; // counts from 0
    int ended[TRACK_COUNT];
    uint32_t arrived_inputs, posted_outputs; // a bit for each stream
} Machine;

// All memories start with junk.
Machine *machine_new(const SharedEngine *engine, int64_t dram_bytes);
void machine_free(Machine *machine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_free)

uint8_t *machine_word(const Machine *machine, uint32_t bank, int64_t address);
uint8_t *machine_dram(const Machine *machine, int64_t address, int64_t bytes);

// Runs one instruction at once, whatever it waits for. No CRC is checked.
void machine_execute(Machine *machine, Track track, const void *instruction);

// Copies a stream's frame_bytes to its buffer for this frame, and marks it as arrived.
void machine_receive(Machine *machine, int input, const uint8_t *bytes);

// The output's buffer for this frame.
const uint8_t *machine_output(const Machine *machine, int output);

// Goes on with the frame, in a random order that the waits allow. True when all tracks have ended,
// false when none can go on: then an input is missing, or the program is stuck.
bool machine_run(Machine *machine, const Program *program, GRand *order);

void machine_next_frame(Machine *machine);
