// A normalisation scales each pixel up to the same size, and its rounding errors with it. A few
// tokens of a transformer are many times larger than the rest, and every block adds to the same
// stream. So that stream is kept wide. No layer multiplies it: one that would gets a narrow copy.
#include "ir/ops/affine.h"
#include "ir/ops/conv.h"
#include "ir/ops/embedding.h"
#include "ir/ops/input.h"
#include "ir/ops/lookup.h"
#include "ir/ops/operator.h"
#include "ir/quant/transformers/editing.h"
#include "ir/quant/transformers/steps.h"

enum { ACTIVATION_INPUT_BITS = 14 };

// The mean of a normalisation, which is the only conv with weights of a set width.
static bool is_mean(const Node *node) {
    return node->op == &conv_operator && node->needs.least_weight_bits > 0;
}

static bool is_square(const Node *node) {
    return node->op == &elementwise_operator && node->inputs[0] == node->inputs[1];
}

static bool carries_stream(const Node *node) {
    return node_traits(node).moves || is_plain(node, &affine_operator) ||
           is_combination(node, COMBINE_ADD) || is_square(node);
}

// By id: whether the node's values are moved and added up into the input of a normalisation.
static bool *find_stream(const Graph *graph) {
    bool *is_stream = g_new0(bool, graph->nodes->len);
    for (guint id = graph->nodes->len; id-- > 0;) {
        const Node *node = graph_node(graph, id);
        for (int k = 0; k < node->input_count; k++)
            is_stream[node->inputs[k]->id] |=
                is_mean(node) || (is_stream[id] && carries_stream(node));
    }
    // Wide tables would double the size of a model, and inputs keep the width of their ports.
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        is_stream[id] &= node->op != &embedding_operator && node->op != &input_operator;
    }
    return is_stream;
}

void widen_residuals(Graph *graph) {
    guint count = graph->nodes->len;
    g_autofree bool *is_stream = find_stream(graph);
    g_autofree bool *is_wide = g_new0(bool, count);
    g_autofree Node **copies = g_new0(Node *, count);
    for (guint id = 0; id < count; id++) {
        Node *node = graph_node(graph, id);
        bool moves = node_traits(node).moves;
        is_wide[id] = is_stream[id] && !moves && !node->quantizer;
        if (is_wide[id])
            node->needs.least_bits = MAX_BITS;
        for (int k = 0; k < node->input_count; k++) {
            Node *input = node->inputs[k];
            is_wide[id] |= moves && is_wide[input->id];
            if (!is_wide[input->id] || node_macs(node) <= shape_size(input->shape))
                continue;
            if (!copies[input->id])
                copies[input->id] = append_copy(graph, input, "narrow");
            node->inputs[k] = copies[input->id];
        }
    }
}

// An activation function's result, or the product of one with another tensor, as in SwiGLU.
static bool is_activation(const Node *node) {
    if (is_combination(node, COMBINE_MUL))
        return node->inputs[0]->op == &lookup_operator || node->inputs[1]->op == &lookup_operator;
    return node->op == &lookup_operator;
}

// Most results of a GELU lie between -0.17 and 0, and a few in the same channel reach 20. In
// DeiT-Tiny, their 8-bit codes lose more than all other layers together.
void widen_activations(Graph *graph) {
    g_autofree bool *is_stream = find_stream(graph);
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        if (!is_stream[id] || node->op != &conv_operator || is_mean(node) ||
            !is_activation(node->inputs[0]))
            continue;
        Node *activation = node->inputs[0];
        activation->needs.least_bits = MAX_BITS;
        for (int k = 0; k < activation->input_count; k++)
            activation->inputs[k]->needs.least_bits = ACTIVATION_INPUT_BITS;
    }
}
