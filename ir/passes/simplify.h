#pragma once

#include "ir/graph.h"

// Fuses and folds a float graph without changing what it computes, and drops unused nodes.
bool graph_simplify(Graph *graph, GError **error);
