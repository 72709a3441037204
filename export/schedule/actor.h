// An actor of the timing model takes a fixed number of equal steps per frame. It is a unit, or a
// mover: a port, a gearbox or the reader of a buffer, which passes codes on unchanged. A mover's
// step is a pixel, or a beat if that holds more.
#pragma once

#include "export/units/unit.h"

typedef struct {
    const Unit *unit; // NULL for a mover
    int64_t steps;
    double step_cycles;
    double latency; // from the end of a step until its last result is offered
    // Movers:
    int64_t elements;  // per frame
    Beat step_codes;   // those of each step, as if it were a beat
    int lanes;         // results come in multiples of this many elements
    bool is_sink;      // an output port, with room for everything
    double head_start; // cycles before the last result of a tile at which its first pixel is there
    // It does not depend on the first input (it streams a constant, say), so it may start late.
    bool may_wait;
} Actor;

static inline bool actor_has_store(const Actor *actor) {
    return actor->unit && actor->unit->plan.kind->frees;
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
