// Seeded random graphs with every kind of node, in shapes and widths that no network would have.
#pragma once

#include "ir/graph.h"

typedef enum {
    GRAPH_SMALL,
    GRAPH_LONG, // one axis is longer than an instruction's counters reach
} GraphSize;

// Simplified and quantized.
Graph *random_graph(GRand *random, GraphSize size);
