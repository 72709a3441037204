#include "ir/loops.h"

#include "ir/ops/affine.h"
#include "ir/ops/concat.h"
#include "ir/ops/conv.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/feedback.h"
#include "ir/ops/gather.h"
#include "ir/ops/lookup.h"
#include "ir/ops/operator.h"
#include "ir/ops/reshape.h"

#include <stdlib.h>

static int steps_of(const Node *feedback) {
    return ((const Feedback *)feedback->params)->steps;
}

bool node_is_state(const Node *node) {
    return node->op == &feedback_operator && steps_of(node) == 0;
}

bool node_starts_steps(const Node *node) {
    return node->op == &feedback_operator && steps_of(node) > 0;
}

bool graph_has_state(const Graph *graph) {
    for (guint id = 0; id < graph->nodes->len; id++)
        if (node_is_state(graph_node(graph, id)))
            return true;
    return false;
}

bool graph_has_loops(const Graph *graph) {
    for (guint id = 0; id < graph->nodes->len; id++)
        if (graph_node(graph, id)->op == &feedback_operator)
            return true;
    return false;
}

int graph_unused_edge(const Graph *graph) {
    int edge = 0;
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        if (node->op == &feedback_operator)
            edge = MAX(edge, ((const Feedback *)node->params)->edge + 1);
    }
    return edge;
}

Node *graph_add_feedback(Graph *graph, const char *name, Shape shape, int steps, Node *initial) {
    Feedback *feedback = g_new(Feedback, 1);
    *feedback = (Feedback){.edge = graph_unused_edge(graph), .steps = steps};
    return graph_add(graph, &feedback_operator, name, shape, &initial, initial ? 1 : 0, feedback);
}

Node *graph_add_carry(Graph *graph, const Node *feedback, Node *source) {
    Carry *carry = g_new(Carry, 1);
    carry->edge = ((const Feedback *)feedback->params)->edge;
    g_autofree char *name = g_strconcat(feedback->name, "/next", NULL);
    return graph_add(graph, &carry_operator, name, source->shape, &source, 1, carry);
}

static bool gathers_within_pixels(const Node *node) {
    const Gather *gather = node->params;
    int64_t channels = node->inputs[0]->shape.channels;
    for (int y = 0; y < node->shape.height; y++)
        if (gather->row_offsets[y] != y * channels * node->shape.width)
            return false;
    for (int x = 0; x < node->shape.width; x++)
        if (gather->column_offsets[x] != x * channels)
            return false;
    for (int c = 0; c < node->shape.channels; c++)
        if (gather->channel_offsets[c] >= channels)
            return false;
    return true;
}

static bool convolves_single_pixels(const Node *node) {
    Window window = ((const Conv *)node->params)->window;
    return window_taps(window) == 1 && window.rows.stride == 1 && window.columns.stride == 1 &&
           !window_is_padded(node, window);
}

bool node_is_pixelwise(const Node *node) {
    for (int k = 0; k < node->input_count; k++)
        if (shape_pixels(node->inputs[k]->shape) != shape_pixels(node->shape))
            return false;
    if (node->op == &conv_operator)
        return convolves_single_pixels(node);
    if (node->op == &gather_operator)
        return gathers_within_pixels(node);
    if (node->op == &concat_operator)
        return ((const Concat *)node->params)->axis == CONCAT_CHANNELS;
    return node->op == &affine_operator || node->op == &lookup_operator ||
           node->op == &elementwise_operator || node->op == &reshape_operator ||
           node->op == &carry_operator;
}

static int compare_ids(const void *a, const void *b) {
    return (*(const Node *const *)a)->id - (*(const Node *const *)b)->id;
}

// `owners` says, by id, which first feedback's loop a node was last put into.
static void join_loop(GPtrArray *loop, const Node **owners, Node *node) {
    const Node *first = loop->pdata[0];
    if (node->id > first->id && owners[node->id] != first) {
        owners[node->id] = first;
        g_ptr_array_add(loop, node);
    }
}

GPtrArray *graph_step_loops(const Graph *graph) {
    g_autofree Node **partners = graph_edge_partners(graph);
    g_autofree const Node **owners = g_new0(const Node *, graph->nodes->len);
    GPtrArray *loops = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint id = 0; id < graph->nodes->len; id++) {
        if (owners[id] || !node_starts_steps(graph_node(graph, id)))
            continue;
        GPtrArray *loop = g_ptr_array_new();
        g_ptr_array_add(loop, graph_node(graph, id));
        for (guint next = 0; next < loop->len; next++) {
            const Node *node = loop->pdata[next];
            if (node_starts_steps(node))
                join_loop(loop, owners, partners[node->id]);
            for (int k = 0; k < node->input_count; k++)
                join_loop(loop, owners, node->inputs[k]);
        }
        g_ptr_array_sort(loop, compare_ids);
        g_ptr_array_add(loops, loop);
    }
    return loops;
}

LoopMember *loop_members(const GPtrArray *loop, Node *const *partners) {
    LoopMember *members = g_new(LoopMember, loop->len);
    for (guint i = 0; i < loop->len; i++) {
        const Node *node = loop->pdata[i];
        members[i] = (LoopMember){node, NO_CARRY};
        if (node_starts_steps(node)) {
            void **carry =
                bsearch(&partners[node->id], loop->pdata, loop->len, sizeof(void *), compare_ids);
            members[i].carry = (int)(carry - loop->pdata);
        }
    }
    return members;
}

static bool passes_codes(const Node *from, const Node *to) {
    const Format *source = &from->format, *own = &to->format;
    for (int c = 0; own->bits && c < to->shape.channels; c++)
        if (own->scale[c] != source->scale[c] || own->zero[c] != source->zero[c])
            return false;
    return own->bits >= source->bits && !own->is_floating && !source->is_floating;
}

static const char *check_end(const Node *node, const Node *partner) {
    if (!partner)
        return "its backward edge lacks its other end";
    if (!shape_equal(node->shape, partner->shape) || node->format.bits != partner->format.bits ||
        !passes_codes(partner, node))
        return "the two ends of its backward edge differ";
    if (node->input_count > 0 && !passes_codes(node->inputs[0], node))
        return "it moves codes into another format";
    return NULL;
}

static const char *check_in_loop(const Node *node, const Node *first) {
    if (shape_pixels(node->shape) != shape_pixels(first->shape))
        return "it is in a loop with another number of steps";
    if (!node_starts_steps(node))
        return node_is_pixelwise(node) ? NULL : "it is in a loop, but cannot run step by step";
    bool starts_in_time = node->input_count == 0 || node->inputs[0]->id < first->id;
    return steps_of(node) == steps_of(first) && starts_in_time ? NULL
                                                               : "it does not start with its loop";
}

static bool accept(const Node *node, const char *fault, GError **error) {
    return !fault ||
           fail(error, "the %s layer '%s' is not valid: %s", node_kind(node), node->name, fault);
}

bool graph_verify_loops(const Graph *graph, GError **error) {
    g_autofree Node **partners = graph_edge_partners(graph);
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        if (node_traits(node).delays && !accept(node, check_end(node, partners[id]), error))
            return false;
        for (int k = 0; k < node->input_count; k++)
            if (node->inputs[k]->op == &carry_operator)
                return accept(node, "it reads a carry", error);
    }
    g_autoptr(GPtrArray) loops = graph_step_loops(graph);
    for (guint i = 0; i < loops->len; i++) {
        const GPtrArray *loop = loops->pdata[i];
        for (guint k = 0; k < loop->len; k++)
            if (!accept(loop->pdata[k], check_in_loop(loop->pdata[k], loop->pdata[0]), error))
                return false;
    }
    return true;
}
