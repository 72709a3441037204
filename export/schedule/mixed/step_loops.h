// A loop over steps lies in one stage: in a dataflow stage, or unrolled in the shared engine.
#pragma once

#include "ir/graph.h"

// The most nodes times steps of the loops that one engine unrolls. It bounds the compile's time.
enum { MOST_UNROLLED_NODES = 1 << 13 };

// By id: the first feedback of the loop over steps that each node is in, or NULL. A node that two
// loops need is in the first.
const Node **step_loop_leaders(const Graph *graph);

// By id: whether the node leads a loop that the engine can unroll, beside the earlier ones.
// Returns the nodes times steps of those loops.
int64_t mark_unrollable_loops(const Graph *graph, bool *is_unrollable);
