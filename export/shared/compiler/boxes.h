// Takes a gather apart into boxes: nests of loops with even steps in the source and in the result.
#pragma once

#include "ir/graph.h"

enum { MOST_BOX_LOOPS = 3 * 32 }; // each at least doubles the elements of its axis

// Steps and starts count elements.
typedef struct {
    int64_t count, source_step, result_step;
} BoxLoop;

typedef struct {
    int64_t source, result; // of the first element
    bool is_fill;           // the source is the gather's fill codes
    BoxLoop loops[MOST_BOX_LOOPS];
    int loop_count;
} Box;

typedef void BoxVisitor(void *context, const Box *box);

// The boxes have each element of the result once.
void gather_visit_boxes(const Node *node, BoxVisitor *visit, void *context);
