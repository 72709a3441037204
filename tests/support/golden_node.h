// Quantized nodes made by hand, and their results in the golden model.
#pragma once

#include "ir/graph.h"

// Appends a node with a format of `bits` bits. It takes over `params`.
Node *quantized_node(Graph *graph, const Operator *op, Shape shape, int bits, Node *const *inputs,
                     int input_count, void *params);
Node *quantized_input(Graph *graph, Shape shape, int bits);

// Gives the node a random rounding and random constants, such that sums of up to `sum_bits` bits
// and a sign land both inside and outside the range of its codes. Each constant is as likely to be
// the same in all channels as not, and always is with `uniform`.
void random_rescale(GRand *rand, Node *node, int sum_bits, bool uniform);

// Computes the node's result for one sample.
void golden_run_node(const Node *node, const Code *const *inputs, Code *result);
