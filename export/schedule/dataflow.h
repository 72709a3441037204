// A dataflow stage: the problem of some layers, and its solution.
#pragma once

#include "export/schedule/network.h"

typedef struct {
    Problem problem;
    Network *network; // NULL until it is solved
} DataflowStage;

// For the whole graph, or if `part` is not NULL for that. The result counts its references.
DataflowStage *dataflow_stage_new(const Graph *graph, const Subgraph *part,
                                  const DesignOptions *options, GError **error);
DataflowStage *dataflow_stage_ref(DataflowStage *stage);
void dataflow_stage_unref(DataflowStage *stage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DataflowStage, dataflow_stage_unref)

// Whether the weights alone are more than the device could hold. That takes no search to see.
bool dataflow_is_hopeless(const Graph *graph, const DesignOptions *options);
