// The engine has no loops, so its program spells out each step of a sequence. This rewrites a
// request so that every step has its own copy of the loop's nodes, each one pixel large.
#pragma once

#include "base/allocations.h"
#include "export/shared/stage.h"

// Yields one pixel of its input, which it reads from DRAM. Only an unrolled graph has such nodes.
extern const Operator step_operator;

typedef struct {
    int pixel;
} Step;

typedef struct {
    Graph graph;          // without ports; its nodes borrow all but their shapes and inputs
    GPtrArray *originals; // const Node *, by id: the node of the old graph that each is a part of
    Allocations *allocations;
} Unrolled;

// Makes the request one for a graph without loops, which the result owns. NULL if the stage has no
// loop, and then nothing has changed.
Unrolled *request_unroll(SharedRequest *request);
void unrolled_free(Unrolled *unrolled);
