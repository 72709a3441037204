// Checks the accesses of instructions to the engine's own memories.
#pragma once

#include "export/shared/program/check/history.h"

typedef struct {
    const SharedEngine *engine;
    History banks[MAX_ENGINE_PIXELS], weights, records, tables;
    History weights_port; // one place, since only one track can write weights at a time
    const ComputeInstruction *suspended; // whose sums the array holds, or NULL
    // Of the last load of indices: how many it brought, and its own index in the track.
    uint32_t indices, indices_load;
} OnChip;

void on_chip_init(OnChip *chip, const SharedEngine *engine);
void on_chip_clear(OnChip *chip);

// For an instruction whose fields are in range.
bool on_chip_check(OnChip *chip, const Accessor *accessor, const void *instruction, GError **error);
