// Finds inputs and outputs that look like the state of a streaming model. Nothing in a file says
// so, and a model may also be meant to take its state from the user, so this only gives advice.
#pragma once

#include "api/listener.h"
#include "ir/graph.h"

// Suggests the --state options, if there are any. The graph is as imported.
void note_likely_state(const Graph *graph, Listener *listener);
