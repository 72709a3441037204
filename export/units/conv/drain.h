// The C side of o2h_drain, which hands the sums of a fold to the rescale, a few at a time.
#pragma once

#include "export/units/parts/constant_table.h"
#include "export/units/window/sweep.h"

// The results of a tile leave in folds of `outputs` channels, `lanes` at a time. A beat with more
// lanes than that holds `beat_pixels` whole pixels, and there is only one fold.
typedef struct {
    int lanes, outputs, beat_pixels;
    int groups, group_channels;
    int tile_pixels, row_pixels;
    int tile_rows; // whose results go side by side, each in `lanes` lanes
} Drain;

Drain drain_new(const Unit *unit);

// The channels of the beats that leave. It points to `drain`.
LaneMap drain_map(const Drain *drain);

// Cycles from `start_i` of the last fold of a tile until its last beat is at the drain's output.
int drain_latency(const Plan *plan);

// Describes the o2h_result_queue of an engine with one pixel per tile and a credit for each fold.
// The plan's latency must count sweep_latency, drain_latency and QUEUE_LATENCY.
void drain_describe_queue(const Unit *unit, const Sweep *sweep, Instance *instance);

// The same for an engine without a window, whose folds take `fold_cycles`. The plan's latency
// counts `start_cycles` from the last input that a fold awaits to the spending of its credit.
void drain_describe_fold_queue(const Unit *unit, int64_t fold_cycles, int start_cycles,
                               Instance *instance);

// Sets the parameters of o2h_drain, for results of `bits` bits.
void drain_describe(const Drain *drain, int bits, Instance *instance);

// The fewest lanes that divide `outputs` and drain `pixels` times as many results in `cycles`.
// `pixels` must not exceed `cycles`.
int drain_lanes(int outputs, int pixels, int64_t cycles);
