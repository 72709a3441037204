// An engine with a program for its tracks. A stand-in takes the place of o2h_compute.
#pragma once

#include "tests/support/machine.h"

// The instruction of the stand-in. It sets the byte `target` to the sum of itself, the byte
// `source` and the low bytes of the noise. Both count through the chip's memories, as ChipLayout
// has them.
typedef struct {
    Waits waits;
    uint32_t cycles; // from reading to writing; at least 1
    uint32_t target, source;
    uint32_t noise[sizeof(ComputeInstruction) / sizeof(uint32_t) - TRACK_COUNT - 4];
    uint32_t crc;
} Probe;

// Where each memory starts, after the scratch memory.
typedef struct {
    int weights, records, table, end;
} ChipLayout;

typedef struct {
    Track track;
    int index;
} Turn;

typedef struct {
    SharedEngine engine;
    Program *program;
    GArray *order;      // Turn: the instructions as they were added
    int constant_bytes; // of random data in the blob
    int64_t constants_at, tensors_at, dram_bytes;
} TrackCase;

// With no instructions yet.
TrackCase *track_case_new(const SharedEngine *engine, int constant_bytes, int tensor_bytes);
void track_case_free(TrackCase *track_case);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrackCase, track_case_free)

ChipLayout chip_layout(const SharedEngine *engine);

// The program must give the results of running its instructions in the order of these calls.
void track_case_add(TrackCase *track_case, Track track, const void *instruction);

// Seals the program. Returns a machine that has it and the constants in its DRAM.
Machine *track_case_start(TrackCase *track_case, GRand *random);

// Runs the instructions of one frame.
void track_case_execute(const TrackCase *track_case, Machine *machine);

// All the machine's memories on chip, as ChipLayout has them.
GByteArray *chip_bytes(const Machine *machine);
