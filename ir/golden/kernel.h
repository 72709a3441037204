// The golden model: the exact integer arithmetic of each operator, as its header in ir/ops defines
// it. The hardware must give the same codes.
#pragma once

#include "ir/golden/arena.h"
#include "ir/node.h"

typedef struct {
    // Optional: makes, once, what `run` needs for every sample, such as packed weights.
    const void *(*prepare)(const Node *node, Arena *arena);
    void (*run)(const Node *node, const void *prepared, const Code *const *inputs, Code *result);
} Kernel;

extern const Kernel affine_kernel, argmax_kernel, concat_kernel, constant_kernel, conv_kernel,
    elementwise_kernel, embedding_kernel, gather_kernel, lookup_kernel, pool_kernel, product_kernel,
    reshape_kernel, softmax_kernel;

// A feedback's kernel yields only what comes first: the frame after a reset, or on one pixel the
// first step of a sequence. Whoever runs the graph supplies the rest (step_loop.h).
extern const Kernel carry_kernel, feedback_kernel;
