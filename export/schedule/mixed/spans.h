// What the timeline of a program says about each of its layers.
#pragma once

#include "export/schedule/schedule.h"
#include "export/shared/stage.h"

typedef struct {
    ScheduledSpan span;  // its `layer` counts among the stage's
    int64_t cycles;      // its share of the frame
    int64_t dram_cycles; // those of them in which the array waits
} LayerTime;

// One for each layer of the stage, to be freed.
LayerTime *layer_times(const SharedStage *stage, const Graph *graph);
