// Writes a stage of a design into the design's schedule.
#pragma once

#include "base/allocations.h"
#include "export/schedule/network.h"
#include "export/schedule/schedule.h"

// Sets what the options decide, in a schedule that is still all zero.
void summarize_options(const DesignOptions *options, Schedule *schedule, Allocations *allocations);

// Completes the schedule of a design that is one dataflow stage.
void summarize_all_dataflow(const Network *network, Schedule *schedule, Allocations *allocations);

// The rest serves designs of several stages.

// Appends a dataflow stage with its layers, units and streams, and adds its footprint and products
// to the totals.
void summarize_dataflow(const Network *network, Schedule *schedule, Allocations *allocations);

// Appends a stage of `count` layers, which are all zero, and returns it.
ScheduledStage *summary_add_stage(StageKind kind, int count, int64_t cycles, Schedule *schedule,
                                  Allocations *allocations);

// Each appends one, and returns its index.
int summary_add_stream(ScheduledStream stream, Schedule *schedule, Allocations *allocations);
int summary_add_unit(ScheduledUnit unit, Schedule *schedule, Allocations *allocations);

void footprint_add_instance(Footprint *footprint, const Instance *instance);

// The index of the stage's layer with the most cycles.
int summary_slowest_layer(const Schedule *schedule, const ScheduledStage *stage);
