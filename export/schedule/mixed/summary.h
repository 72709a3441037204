// Writes a compiled mixture into the design's schedule.
#pragma once

#include "base/allocations.h"
#include "export/schedule/mixed/mixture.h"
#include "export/schedule/schedule.h"

// The schedule's stream at each port of the core.
typedef struct {
    int *inputs, *outputs;
} PortStreams;

// Completes a schedule that has only what summarize_options sets. All lists go into `allocations`.
PortStreams summarize_mixture(const MixContext *context, const Mixture *mixture, Schedule *schedule,
                              Allocations *allocations);
