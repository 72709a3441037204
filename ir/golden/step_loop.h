// Runs a loop over steps (ir/ops/feedback.h), in floats or in codes. Each of its nodes gets a copy
// whose tensors are one pixel, and the usual kernels run on those, pixel after pixel.
//
// Only the feedbacks' tensors are kept. Once they are known the loop is open, and its other nodes
// are computed like any others, a whole tensor at a time.
#pragma once

#include "ir/golden/arena.h"
#include "ir/node.h"

enum { NO_CARRY = -1 };

typedef struct {
    const Node *node;
    int carry; // of a feedback: the place of its carry among the members; else NO_CARRY
} LoopMember;

typedef struct {
    LoopMember member;
    Node pixel;
    int *sources;         // for each input: its place among the members, or -1 if it is outside
    int64_t offset;       // of its pixel, among those of all members
    const void *prepared; // for the caller: what the operator prepared for `pixel`
} StepNode;

typedef struct {
    int count;
    StepNode *nodes;
    int64_t channels; // of all members together
} StepLoop;

// The members are in the graph's order.
StepLoop *step_loop_new(const LoopMember *members, int count, Arena *arena);

// Computes node->pixel, finish and all.
typedef void StepFunction(const void *context, const StepNode *node, const void *const *inputs,
                          void *result);

// `values` is by node id. It holds the tensors that the loop reads, and room for those of the
// feedbacks, which this fills.
void step_loop_run(const StepLoop *loop, StepFunction *compute, const void *context,
                   size_t element_size, void *const *values);
