// An actor of the timing model takes a fixed number of equal steps per frame. It is a unit, or a
// mover: a port, a gearbox or the reader of a buffer, which passes codes on unchanged. A mover's
// step is a pixel, or a beat if that holds more.
#pragma once

#include "export/units/unit.h"

// How an actor of a loop runs while nothing outside holds the loop up. Its steps are not evenly
// spaced: each lies between `earliest_start` and `latest_end` after its place in an even spacing.
// Those are shares of a frame's cycles, and have the same origin for all actors of the loop.
typedef struct {
    int64_t cycles; // per frame; 0 for an actor that is on no loop
    double earliest_start, latest_end;
} LoopPace;

typedef struct {
    const Unit *unit; // NULL for a mover
    int64_t steps;
    double step_cycles;
    double latency; // from the end of a step until its last result is offered
    // Movers:
    int64_t elements;  // per frame
    Beat beat;         // of its stream
    Beat step_codes;   // those of each step, as if it were a beat
    int lanes;         // results come in multiples of this many elements
    bool is_sink;      // an output port, with room for everything
    double head_start; // cycles before the last result of a tile at which its first pixel is there
    // It does not depend on the first input (it streams a constant, say), so it may start late.
    bool may_wait;
    // Only the actors of one loop share a group, and no edge leads to a lower one.
    int group;
    LoopPace loop;
} Actor;

static inline bool actor_has_store(const Actor *actor) {
    return actor->unit && actor->unit->plan.kind->frees;
}

// From the end of a step until the buffers in front of it show the room.
static inline double actor_freeing_cycles(const Actor *actor) {
    // A store frees its input at most MOST_READ_STAGES into its unit's pipeline.
    enum { READY_LATENCY = 3, MOST_READ_STAGES = 8 };
    return READY_LATENCY + (actor_has_store(actor) ? MIN(actor->latency, MOST_READ_STAGES) : 0);
}

static inline int64_t mover_share(const Actor *actor, int64_t step) {
    return beat_codes(actor->step_codes, step + 1);
}

// The counts of UnitKind, for movers too.
static inline int64_t actor_needs(const Actor *actor, int input, int64_t step) {
    return actor->unit ? unit_needs(actor->unit, input, step) : mover_share(actor, step);
}

static inline int64_t actor_makes(const Actor *actor, int64_t step) {
    if (step < 0)
        return 0;
    if (actor->unit)
        return unit_makes(actor->unit, step);
    return MIN(actor->elements, ceil_div(mover_share(actor, step), actor->lanes) * actor->lanes);
}

static inline int64_t actor_frees(const Actor *actor, int input, int64_t step) {
    return actor_has_store(actor) ? actor->unit->plan.kind->frees(actor->unit, input, step)
                                  : actor_needs(actor, input, step);
}

// Follows a producer to the step that makes each element. Step -1 ends the frame before.
typedef struct {
    const Actor *producer;
    int64_t step, made;
} Cursor;

// Moves on to the first step by whose end `elements` have been made, and returns it.
static inline int64_t cursor_reach(Cursor *cursor, int64_t elements) {
    while (cursor->made < elements)
        cursor->made = actor_makes(cursor->producer, ++cursor->step);
    return cursor->step;
}
