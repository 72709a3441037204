// The o2h_rescale at the end of a unit, which turns sums into codes.
#pragma once

#include "export/units/parts/constant_table.h"
#include "export/units/unit.h"

// Cycles from a sum to its code, on any family and plan. It takes a pass over the channels.
int rescale_latency(const Node *node);

typedef struct {
    LaneMap map;             // its LANES and ROWS, and the node's channel for each
    int sum_bits;            // signed; at least 2
    const int64_t *sum_bias; // [channel] or NULL: the true sum is the delivered one plus this
    // Cycles that the stages in front took less than planned, which the rescale makes up.
    int spare_stages;
} RescaleInput;

// Sets the parameters whose names start with RESCALE_. The unit's template passes LANES, ROWS,
// SUM_BITS and OUT_BITS itself.
void rescale_describe(Instance *instance, const Node *node, const RescaleInput *input);

// Cycles from a sum until its code has left an o2h_sum_stream.
int sum_stream_latency(const Node *node);

// Describes the o2h_sum_stream that ends the unit, and sets LANES and OUT_BITS. `beats` is 1 if all
// channels share their constants. The map of `input` is left empty.
void sum_stream_describe(Instance *instance, const Unit *unit, int beats, RescaleInput input);
