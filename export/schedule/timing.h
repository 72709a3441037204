// The timing model. Actors take steps, and each edge between two of them is a buffer.
// docs/hardware.md shows why buffers sized here keep the frame interval and cannot deadlock.
#pragma once

#include "export/units/unit.h"

typedef struct {
    const Unit *unit; // NULL for a mover, which passes one pixel per step unchanged
    int64_t steps;
    double step_cycles;
    double latency; // from the end of a step until its last result is offered
    // Movers:
    int64_t elements;
    int lanes;         // results come in multiples of this many elements
    bool is_sink;      // an output port, with room for everything
    double head_start; // cycles before the last result of a tile at which its first pixel is there
    // Nothing that reaches it comes from the first input, so it may as well run late.
    bool may_wait;
} Actor;

typedef struct {
    int from, to; // actors; `from` is the lower
    int input;    // of `to`
    double latency;
    int64_t capacity; // elements; set by timing_size_buffers
} Edge;

// Edges are in the order of their `to`.
typedef struct {
    GArray *actors, *edges;
} Timing;

static inline Actor *timing_actor(const Timing *timing, int index) {
    return &g_array_index(timing->actors, Actor, index);
}

// Sizes every buffer for one frame each `interval` cycles.
void timing_size_buffers(Timing *timing, int64_t interval);

// Cycles from the first input beat to the last output beat of a lone frame.
int64_t timing_latency(const Timing *timing);
