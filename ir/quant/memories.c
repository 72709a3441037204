// A memory is a value that goes round a loop through sums and products alone, as an LSTM's cell
// state does in c = f * c + i * g. With f near 1, its rounding errors add up over thousands of
// steps, and so do those of f and of i * g. All of these get the most bits, whatever width is
// chosen. A value that passes a layer with weights or a function is made anew in each step, and
// needs no more bits than others.
#include "ir/finish.h"
#include "ir/ops/affine.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/feedback.h"
#include "ir/ops/lookup.h"
#include "ir/quant/steps.h"

// How the value of a feedback reaches a node. A later one includes the earlier.
typedef enum { NOT_REACHED, MOVED, ACCUMULATED } Reach;

static bool does_arithmetic(const Node *node) {
    return node->op == &elementwise_operator || node->op == &affine_operator;
}

// By id, less the feedback's.
static Reach *trace_forward(const Graph *graph, const Node *feedback, const Node *carry) {
    int first = feedback->id;
    Reach *reaches = g_new0(Reach, carry->id - first + 1);
    reaches[0] = MOVED;
    for (int id = first + 1; id <= carry->id; id++) {
        const Node *node = graph_node(graph, id);
        Reach *reach = &reaches[id - first];
        for (int k = 0; k < node->input_count; k++)
            if (node->inputs[k]->id >= first)
                *reach = MAX(*reach, reaches[node->inputs[k]->id - first]);
        if (*reach && !node_keeps_codes(node))
            *reach = does_arithmetic(node) ? ACCUMULATED : NOT_REACHED;
    }
    return reaches;
}

// Widens the carry and the sums and products that make it, back to the gates' functions. Layers
// with weights are left alone.
static void widen_terms(QuantState *state, Node *carry) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_ptr_array_add(pending, carry);
    for (guint next = 0; next < pending->len; next++) {
        const Node *node = pending->pdata[next];
        bool passes_on = does_arithmetic(node) || node_keeps_codes(node);
        if (passes_on || node->op == &lookup_operator)
            quant_tensor(state, node)->activation_bits = MAX_BITS;
        // A clamp is a function too: the hard sigmoid of a gate, say.
        bool is_function = node_is_clamped(node) && node != carry->inputs[0];
        for (int k = 0; passes_on && !is_function && k < node->input_count; k++)
            if (g_hash_table_add(seen, node->inputs[k]))
                g_ptr_array_add(pending, node->inputs[k]);
    }
}

void quant_widen_memories(QuantState *state) {
    const Graph *graph = state->graph;
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *feedback = graph_node(graph, id);
        if (feedback->op != &feedback_operator)
            continue;
        Node *carry = state->partners[id];
        g_autofree Reach *reaches = trace_forward(graph, feedback, carry);
        if (reaches[carry->id - feedback->id] == ACCUMULATED)
            widen_terms(state, carry);
    }
}
