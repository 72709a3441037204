// The ways to build a loop. A frame takes it as long as its turns, and a turn as long as the way
// through its layers, so their plans are chosen together.
#pragma once

#include "export/schedule/choices.h"

// One way to build a loop.
typedef struct {
    GArray *choices; // Choice, for each of Loop.layers
    Usage usage;     // of them all
    int64_t cycles;  // per frame
} Rung;

// The ways that take at most `cycles`, as a GPtrArray of Rung, which the loop owns. One that takes
// more DSPs than the problem's limit may be missing.
GPtrArray *loop_rungs(const Problem *problem, const Loop *loop, int64_t cycles);

// Infinite if there is none.
double loop_least_dsps(const Problem *problem, const Loop *loop, int64_t cycles);
