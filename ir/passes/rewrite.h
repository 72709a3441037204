// The rules of graph_simplify, and what they work with. A rule looks at one node and its inputs,
// changes them in place, and returns whether it did. A "move" is a node that only rearranges
// values, and a "finish" is a node's clamp and quantizer (ir/finish.h).
#pragma once

#include "ir/finish.h"
#include "ir/graph.h"
#include "ir/ops/operator.h"

// All that is known of a channel's values: they are origin + n * step for integers n, or anything
// if step is 0, and lie within the range.
typedef struct {
    double step, origin;
    Range range;
} Levels;

typedef struct {
    Graph *graph;
    int *readers;        // by node id; may count too many
    Node **replacements; // by node id
    Levels **levels;     // by node id and channel; NULL where not yet known
    const Port **ports;  // of the input nodes, by id
} Rewriter;

static inline bool has_one_reader(const Rewriter *rewriter, const Node *node) {
    return rewriter->readers[node->id] == 1;
}

// Makes `input` the node's input number `index`, and keeps the counts of readers up to date.
void rewrite_input(Rewriter *rewriter, Node *node, int index, Node *input);

// Whoever reads `node` will read its only input instead.
void rewrite_bypass(Rewriter *rewriter, Node *node);

// The same, after that input has taken over the node's work. It also takes its name.
void rewrite_absorb(Rewriter *rewriter, Node *node);

// Gives a node another operator, which takes over `params`.
void rewrite_operator(Node *node, const Operator *op, void *params);

// Makes a node the plain sum of two others of its shape.
void rewrite_as_sum(Node *node, Node *first, Node *second);

// levels.c: the levels of each of a node's channels. The rewriter owns them.
const Levels *levels_of(Rewriter *rewriter, const Node *node);
bool levels_include(Levels levels, double value);

// levels.c: whether an affine's quantizer never has to round, and whether it and the clamp never
// clip.
bool affine_never_rounds(Rewriter *rewriter, const Node *affine);
bool affine_never_clips(Rewriter *rewriter, const Node *affine);

// fuse_affine.c
bool all_equal(const float *values, int count);
bool finish_is_uniform(const Node *node); // the same for all channels

// The rules of fuse_affine.c.
bool drop_identity_affine(Rewriter *rewriter, Node *node);      // one that changes no value
bool fuse_affine_into_producer(Rewriter *rewriter, Node *node); // as a batch norm into its conv
bool hoist_affine(Rewriter *rewriter, Node *node);              // past a move, towards a producer
bool fold_affine_into_reader(Rewriter *rewriter, Node *node);   // as a scaling into the next conv

// The rules of fuse_pointwise.c.
bool fuse_log_softmax(Rewriter *rewriter, Node *node);
bool fuse_pointwise(Rewriter *rewriter, Node *node); // as x * Sigmoid(x) into one lookup

// The rules of fuse_moves.c.
bool drop_identity_move(Rewriter *rewriter, Node *node); // one that keeps the elements' order
bool fold_padding(Rewriter *rewriter, Node *node);       // a Pad into the window that reads it
bool fold_channel_order(Rewriter *rewriter, Node *node); // a shuffle into a conv's weights
bool merge_moves(Rewriter *rewriter, Node *node);        // two gathers or reshapes into one
// A gather of whole pixels goes behind a 1 x 1 conv that has fewer channels, as in YOLO's boxes.
bool shrink_before_gather(Rewriter *rewriter, Node *node);
