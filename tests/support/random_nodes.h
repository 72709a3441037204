// A maker of small random nodes for each kind of unit.
#pragma once

#include "export/units/unit.h"
#include "ir/ops/pool.h"

typedef struct {
    const UnitKind *kind;
    Node *(*make)(Graph *graph, GRand *rand);
} NodeMaker;

extern const NodeMaker affine_maker, argmax_maker, concat_maker, constant_maker, elementwise_maker,
    embedding_maker, gather_maker, global_pool_maker, lookup_maker, product_maker, repeat_maker,
    run_pool_maker, softmax_maker, wiring_maker;

// A random embedding with an input of its own.
Node *make_embedding(Graph *graph, GRand *rand);

// An input of random bits, which may be floating.
Node *random_operand(Graph *graph, GRand *rand, Shape shape);

// A random rescale, into a floating format for some nodes. Its levels then fall on both sides of
// the format's range.
void random_result(GRand *rand, Node *node, int sum_bits);

// Random nodes that read the given inputs.
Node *random_affine(Graph *graph, GRand *rand, Node *input);
Node *random_lookup(Graph *graph, GRand *rand, Node *input);
Node *random_elementwise(Graph *graph, GRand *rand, Node *const *inputs);

// A pooling over all of `input`. A sum gets a random rescale, and may make the input floating.
Node *random_global_pool(Graph *graph, GRand *rand, Node *input, PoolKind kind);

// An input of 8 or 16 bits with the zero that a product needs. Whoever feeds it must keep to codes
// from product_least_code on.
Node *product_operand(Graph *graph, Shape shape, int bits);

// A product of such inputs, and one with small random inputs of its own.
Node *random_product(Graph *graph, GRand *rand, Node *const *inputs, bool is_transposed);
Node *make_product(Graph *graph, GRand *rand);

// low..high, both included.
static inline int between(GRand *rand, int low, int high) {
    return g_rand_int_range(rand, low, high + 1);
}

// How many seeds a test tries: `usual`, times the environment's ONNX2HW_TEST_EFFORT.
int seed_count(int usual);
