// The steps of prepare_transformers, in its order. Each names its file. They append their new nodes
// to the graph, so it needs graph_sort afterwards.
#pragma once

#include "ir/quant/rewrites/survey.h"

// projections.c: a dense layer that yields queries, keys and values at once becomes one for each.
void split_projections(Graph *graph);

// operands.c: puts an affine in front of each operand of a product, so that one scale suits all of
// its channels and heads. graph_fuse then folds most of them into the layers around.
void balance_operands(Graph *graph, const Survey *survey);

// normalization.c: whether the node is the mean of the squares of each pixel's channels.
bool is_mean_square(const Node *node);

// normalization.c: finds the mean squares for which linear codes of the squares will do.
void judge_mean_squares(Graph *graph, const Survey *survey);

// centring.c: drops the subtractions of a pixel's mean that the weights before them can do.
void centre_producers(Graph *graph);

// masks.c: gives the huge numbers that hide scores a size that codes can hold beside those.
bool tame_masks(Graph *graph, const Samples *samples, GError **error);

// weighting.c: spells a softmax whose results weigh the rows of a matrix with other operators.
void spell_attention_softmax(Graph *graph);

// normalization.c: takes the means over channels with convolutions.
void spell_normalizations(Graph *graph);

// selection.c: where only some tokens are read in the end, computes the last layers for those
// alone.
void select_tokens_early(Graph *graph);

// residuals.c: keeps wide what adds up to the input of a normalisation.
void widen_residuals(Graph *graph);

// residuals.c: does the same for the activation functions in front of the layers that add to it.
void widen_activations(Graph *graph);
