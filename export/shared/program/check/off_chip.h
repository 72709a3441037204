// Checks the accesses of instructions to the caller's buffer in DRAM.
#pragma once

#include "export/shared/program/check/history.h"

typedef struct {
    const SharedEngine *engine;
    int64_t blob_start, blob_end;
    History outputs[MAX_ENGINE_STREAMS]; // the buffers for even frames
    History tensors;                     // all that follows the blob
    uint32_t posted_outputs;
} OffChip;

// For a program whose fields are in range.
void off_chip_init(OffChip *dram, const Program *program, const SharedEngine *engine,
                   int64_t blob_bytes, int64_t dram_bytes);
void off_chip_clear(OffChip *dram);

// `arrived_inputs` has a bit for each input that is certain to be there when the instruction
// starts.
bool off_chip_check(OffChip *dram, const Accessor *accessor, const void *instruction,
                    uint32_t arrived_inputs, GError **error);
