// Seeded random graphs with every kind of node, in shapes and widths that no network would have.
#pragma once

#include "ir/graph.h"

// Simplified and quantized.
Graph *random_graph(GRand *random);
