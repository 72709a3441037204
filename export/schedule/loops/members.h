// Which nodes are on a loop, and which of their plans suit one.
#pragma once

#include "export/units/unit.h"

enum { NO_LOOP = -1 };

// By id: the loop among `nodes` that each is on, numbered in the order of their first nodes. A
// feedback whose carry does not depend on it is only a delay, and on no loop.
int *loop_numbers(const Graph *graph, const GPtrArray *nodes);

// Drops the plans that wait for a later pixel before they finish one, unless there are no others.
// In a loop over steps that pixel would never come.
void keep_plans_for_loop(const Node *node, GArray *plans);
