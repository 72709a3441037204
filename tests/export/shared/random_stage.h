// A random graph as a request to the compiler, and its run in the interpreter.
#pragma once

#include "export/shared/stage.h"
#include "tests/export/shared/random_graph.h"

typedef struct {
    Graph *graph;
    SharedRequest request; // for all nodes that the engine can build
    SharedProblem *problem;
} RandomStage;

// NULL if the graph has nothing for the engine.
RandomStage *random_stage_new(GRand *random, GraphSize size);
// The same for a quantized graph, which it takes over.
RandomStage *random_stage_of(Graph *graph, GRand *random);
void random_stage_free(RandomStage *stage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RandomStage, random_stage_free)

// Runs two frames of random codes. NULL if all outputs are the golden model's; else the first
// difference, to be freed.
char *random_stage_run(const RandomStage *stage, const SharedStage *compiled, GRand *random);
