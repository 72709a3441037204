// The timing model. Actors take steps, and each edge between two of them is a buffer.
// docs/hardware.md shows why buffers sized here keep the frame interval and cannot deadlock.
#pragma once

#include "export/schedule/actor.h"

typedef struct {
    int from, to;  // actors; `from` is the lower unless the edge has a delay
    int input;     // of `to`
    int64_t delay; // at a feedback: what it needs for a step, it takes so many steps later
    double latency;
    int64_t least_capacity; // elements
    int64_t capacity;       // elements; set by timing_size_buffers
} Edge;

// Edges are in the order of their `to`.
typedef struct {
    GArray *actors, *edges;
    int64_t work; // the steps and beats that it took to time its loops
} Timing;

static inline Actor *timing_actor(const Timing *timing, int index) {
    return &g_array_index(timing->actors, Actor, index);
}

static inline Edge *timing_edge(const Timing *timing, guint index) {
    return &g_array_index(timing->edges, Edge, index);
}

static inline bool edge_is_in_loop(const Timing *timing, const Edge *edge) {
    return timing_actor(timing, edge->from)->group == timing_actor(timing, edge->to)->group;
}

// Sizes every buffer for one frame each `interval` cycles. The loops must have been run.
void timing_size_buffers(Timing *timing, int64_t interval);
