// The nodes of a graph that one stage builds. They keep their ids.
#pragma once

#include "ir/graph.h"
#include "ir/ops/reshape.h"

typedef struct {
    const Graph *graph;
    GPtrArray *nodes;            // const Node *, in the graph's order
    GPtrArray *inputs, *outputs; // const Node *: whose tensors its streams carry; never reshapes
} Subgraph;

static inline void subgraph_clear(Subgraph *part) {
    g_ptr_array_unref(part->nodes);
    g_ptr_array_unref(part->inputs);
    g_ptr_array_unref(part->outputs);
}

// A reshape changes no code and no order, so its readers read its input.
static inline const Node *source_of(const Node *node) {
    while (node->op == &reshape_operator)
        node = node->inputs[0];
    return node;
}
