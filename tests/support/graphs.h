// Small float graphs with seeded random weights, and samples for them.
#pragma once

#include "ir/ops/elementwise.h"
#include "ir/ops/pool.h"
#include "ir/quant/quantize.h"

// g_malloc'ed values, uniform in low..high.
float *random_floats(GRand *random, int64_t count, double low, double high);

// Samples whose values are uniform in low..high, and whole numbers for integer ports.
Samples *random_samples(const Graph *graph, int64_t count, double low, double high, guint32 seed);

// Each of these appends a node named after its id. The first also adds its port.
Node *add_input(Graph *graph, Shape shape);
// The padding after the input equals that before it.
Node *add_conv(Graph *graph, GRand *random, Node *input, int outputs, Window window, int groups);
Node *add_pool(Graph *graph, Node *input, PoolKind kind, Window window);
Node *add_affine(Graph *graph, Node *input, float gain, float bias);
Node *add_elementwise(Graph *graph, Combine combine, Node *first, Node *second);
Node *add_lookup(Graph *graph, Node *input, const char *function);
Node *add_softmax(Graph *graph, Node *input, bool logarithm);
Node *add_reshape(Graph *graph, Node *input, Shape shape);
Node *add_node(Graph *graph, const Operator *op, Shape shape, Node *const *inputs, int input_count,
               void *params);

// A square window that keeps the size at stride 1, if the size is odd.
Window square_window(int size, int stride);

// Quantizes to `bits` on 16 random samples in -1..1, and asserts that this works.
void quantize_randomly(Graph *graph, int bits, guint32 seed);
