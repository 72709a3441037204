// What the steps in this folder recognise nodes with, and build them from. New nodes are appended
// to the graph, under the name of the node that they serve and a suffix.
#pragma once

#include "ir/graph.h"
#include "ir/ops/elementwise.h"

// Puts appended nodes in front of their readers, and drops the nodes that are no longer needed.
void graph_sort(Graph *graph);

// By id: an array of the nodes that read it, once for each input, with a NULL for each output port.
GPtrArray *graph_list_readers(const Graph *graph);

static inline const GPtrArray *readers_of(const GPtrArray *lists, const Node *node) {
    return lists->pdata[node->id];
}

// NULL unless just one node reads it.
Node *sole_reader(const GPtrArray *lists, const Node *node);

// Whether the node has that operator, and neither a clamp nor a quantizer.
bool is_plain(const Node *node, const Operator *op);

bool is_combination(const Node *node, Combine combine);

// Whether each pixel of a gather or reshape is a whole pixel of its input.
bool moves_whole_pixels(const Node *node);

// Whether each channel of a gather's pixel i is element i of its input.
bool is_pixel_broadcast(const Node *node);

// If the node is the mean of each pixel's channels, as the importer spells that: whose. Else NULL.
Node *channel_mean_source(const Node *node);

// 0, step, 2 * step and so on, for a gather.
int32_t *offsets_in_steps(int count, int step);

Node *append_node(Graph *graph, const Node *served, const char *suffix, const Operator *op,
                  Shape shape, Node *input, void *params);

// An affine that changes nothing, until its params are set.
Node *append_copy(Graph *graph, Node *input, const char *suffix);

// The sum of each pixel's channels times `weight`, by a conv.
Node *append_channel_sum(Graph *graph, const Node *served, const char *suffix, Node *input,
                         float weight);

// Moves the node's operator, inputs and finish to a new node, which is returned. The old one keeps
// its name and its readers, and must be given another operator.
Node *append_contents(Graph *graph, Node *node, const char *suffix);

// Makes a node the plain sum or product of two others of its shape.
void become_combination(Node *node, Combine combine, Node *first, Node *second);

// Makes a node an affine of another, that changes nothing until its params are set.
void become_copy(Node *node, Node *input);
