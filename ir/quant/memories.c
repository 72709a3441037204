// A memory is a value that goes round a loop through sums and products alone, as an LSTM's cell
// state does in c = f * c + i * g. With f near 1, its rounding errors add up over thousands of
// steps, and so do those of f and of i * g. All of these get the most bits, whatever width is
// chosen. A value that passes a layer with weights or a function is made anew in each step, and
// needs no more bits than others.
//
// The sum in front of a gate matters only over the few units in which the gate opens, but its terms
// may reach hundreds. They too get the most bits, which is cheap since they are only added.
#include "ir/finish.h"
#include "ir/ops/affine.h"
#include "ir/ops/conv.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/feedback.h"
#include "ir/ops/lookup.h"
#include "ir/quant/steps.h"

// How the value of a feedback reaches a node. A later one includes the earlier.
typedef enum { NOT_REACHED, MADE_ANEW, MOVED, ACCUMULATED } Reach;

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
        if (*reach >= MOVED && !node_keeps_codes(node))
            *reach = does_arithmetic(node) ? ACCUMULATED : MADE_ANEW;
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

static bool is_sum(const Node *node) {
    return node->op == &elementwise_operator &&
           ((const Elementwise *)node->params)->combine == COMBINE_ADD;
}

static void widen_gate_terms(QuantState *state, const Node *sum) {
    quant_tensor(state, sum)->is_sum_in_loop = true;
    for (int k = 0; k < sum->input_count; k++) {
        TensorState *term = quant_tensor(state, sum->inputs[k]);
        if (sum->inputs[k]->op == &conv_operator && !term->is_shared)
            term->activation_bits = MAX_BITS;
    }
}

static void widen_loop(QuantState *state, const Node *feedback, Node *carry) {
    g_autofree Reach *reaches = trace_forward(state->graph, feedback, carry);
    bool accumulates = reaches[carry->id - feedback->id] == ACCUMULATED;
    if (accumulates)
        widen_terms(state, carry);
    for (int id = feedback->id; id <= carry->id; id++) {
        Reach reach = reaches[id - feedback->id];
        state->tensors[id].is_memory |= accumulates && reach >= MOVED;
        if (reach != NOT_REACHED && is_sum(graph_node(state->graph, id)))
            widen_gate_terms(state, graph_node(state->graph, id));
    }
}

void quant_widen_loops(QuantState *state) {
    for (guint id = 0; id < state->graph->nodes->len; id++)
        if (graph_node(state->graph, id)->op == &feedback_operator)
            widen_loop(state, graph_node(state->graph, id), state->partners[id]);
}

// Beyond this range, term `k` saturates the sum whatever code the other term has.
static Range deciding_range(const QuantState *state, const Node *sum, int k, int channel) {
    const Term *terms = ((const Elementwise *)sum->params)->terms;
    const Term *own = &terms[k], *other = &terms[1 - k];
    Range added = range_affine(quant_grid(state, sum->inputs[1 - k], channel)->range,
                               other->gain[channel], other->bias[channel] + own->bias[channel]);
    Range open = quant_tensor(state, sum)->unsaturated;
    return range_affine((Range){open.low - added.high, open.high - added.low},
                        1 / own->gain[channel], 0);
}

// Only the wider term is narrowed, since each range is worked out from the other.
static void narrow_wider_term(QuantState *state, const Node *sum) {
    int k = range_width(quant_seen_range(state, sum->inputs[1])) >
            range_width(quant_seen_range(state, sum->inputs[0]));
    const Node *term = sum->inputs[k];
    TensorState *tensor = quant_tensor(state, term);
    if (term->op != &conv_operator || tensor->is_shared || !quant_is_free(state, term))
        return;
    Range deciding = EMPTY_RANGE;
    for (int c = 0; c < term->shape.channels; c++)
        deciding = range_join(deciding, deciding_range(state, sum, k, c));
    if (!(range_width(deciding) > 0))
        return;
    tensor->unsaturated = deciding;
    for (int c = 0; c < term->shape.channels; c++) {
        Grid *grid = quant_grid(state, term, c);
        Range narrowed = range_clamp(grid->range, deciding);
        if (range_width(narrowed) > 0)
            grid_cover(grid, narrowed);
    }
}

void quant_narrow_gate_terms(QuantState *state) {
    for (guint id = 0; id < state->graph->nodes->len; id++)
        if (state->tensors[id].is_sum_in_loop)
            narrow_wider_term(state, graph_node(state->graph, id));
}
