// Finds the backward edges of a graph (ir/ops/feedback.h), and the loops that they close.
#pragma once

#include "ir/golden/step_loop.h"
#include "ir/graph.h"

// Whether the node is a feedback that delays by a frame, or by a step of a sequence.
bool node_is_state(const Node *node);
bool node_starts_steps(const Node *node);

// Whether a frame's results depend on the frames before it.
bool graph_has_state(const Graph *graph);

// Whether it has a backward edge of either kind.
bool graph_has_loops(const Graph *graph);

int graph_unused_edge(const Graph *graph);

// Appends the two ends of an edge. `initial` may be NULL; `steps` is as in Feedback.
Node *graph_add_feedback(Graph *graph, const char *name, Shape shape, int steps, Node *initial);
Node *graph_add_carry(Graph *graph, const Node *feedback, Node *source);

// Whether each pixel of the node is made from the same pixel of its inputs, and alike for all, so
// that it can lie in a loop over steps.
bool node_is_pixelwise(const Node *node);

// The loops over steps, in the order of their first feedbacks. Each is a GPtrArray of the nodes
// that must run step by step, in the graph's order: that feedback, and what its carries depend on
// from there on.
GPtrArray *graph_step_loops(const Graph *graph);

// One such loop as ir/golden/step_loop.h takes it. `partners` is of graph_edge_partners.
LoopMember *loop_members(const GPtrArray *loop, Node *const *partners);

// Checks what ir/ops/feedback.h says of edges, in a graph whose nodes are each valid.
bool graph_verify_loops(const Graph *graph, GError **error);
