// The detours and the tail of a mixture. They are built for a short latency, as far as that takes
// little from the engine.
#pragma once

#include "export/schedule/dataflow.h"

// Remembers the stages that it has solved, since most cuts of a graph have the same ones.
typedef struct SideStages SideStages;

// `frame_cycles` is about what the whole design will take.
SideStages *side_stages_new(const DesignOptions *options, Usage limits, int64_t frame_cycles);
void side_stages_free(SideStages *stages);

// A new reference to the solved stage for the part.
DataflowStage *side_stages_get(SideStages *stages, const Subgraph *part, Shortfall *shortfall,
                               GError **error);
