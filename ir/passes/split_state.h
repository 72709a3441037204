// Models often stack all their state into one tensor, and slice it apart again in the next frame.
// A slice of a delayed tensor is the delayed slice, so each piece can have a backward edge of its
// own, from the layer that makes it to those that read it. The pieces then keep their own widths
// and scales, nothing is reordered, and no layer waits for another's state.
#pragma once

#include "ir/graph.h"

// Returns whether it changed the graph.
bool graph_split_state(Graph *graph);
