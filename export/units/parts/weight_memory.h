// The C side of o2h_weights.
#pragma once

#include "export/units/unit.h"

// Cycles from a step, or an address, to its word.
enum { WEIGHT_MEMORY_STAGES = 2 };

// Puts `depth` words of `width` bits where they are cheapest, skewed in ranks of `rank_bits`. Sets
// WEIGHTS_STYLE and LOADABLE, adds the cost, and leaves a blank image WEIGHTS_IMAGE. Returns the
// bits of a word that go into each memory.
int64_t weight_memory_describe(Instance *instance, int64_t depth, int64_t width, int64_t rank_bits);
