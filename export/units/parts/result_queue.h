// The o2h_result_queue at the end of a unit.
#pragma once

#include "export/units/parts/links.h"

// Cycles from a result to its leaving the queue.
enum { QUEUE_LATENCY = FIFO_LATENCY };

// How a pipeline uses its credits.
typedef struct {
    int width;        // bits of a beat
    int beats;        // that a credit pays for, at most
    int64_t period;   // cycles from one credit to the next, at full rate
    int64_t pipeline; // cycles from spending a credit to the queue's `valid_i` for its last beat
} CreditUse;

// Sets QUEUE_CREDITS to the fewest that keep up the full rate, and QUEUE_STYLE.
void result_queue_describe(Instance *instance, CreditUse use);

// The same for a unit that spends a credit on each beat, at most the plan's latency before the
// beat leaves.
void beat_queue_describe(Instance *instance, const Unit *unit);
