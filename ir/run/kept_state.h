// What a graph with state keeps from one frame for the next (ir/ops/feedback.h).
#pragma once

#include "ir/graph.h"
#include "ir/run/arithmetic.h"

typedef struct KeptState KeptState;

// The state after a reset. A graph without state has one too, which keeps nothing.
KeptState *kept_state_new(const Graph *graph);
void kept_state_free(KeptState *kept);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KeptState, kept_state_free)

void kept_state_clear(KeptState *kept);

// `values` are a frame's tensors, by node id. The first copies those of the carries from a frame
// that has run. The second gives copies to the feedbacks of a new frame; after a reset it gives
// nothing, and they then yield their initial values.
void kept_state_take(KeptState *kept, void *const *values, Arithmetic arithmetic);
void kept_state_give(const KeptState *kept, void **values);
