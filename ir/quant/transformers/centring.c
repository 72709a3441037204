// A LayerNorm first takes the mean of its channels off each pixel. If nothing but LayerNorms reads
// a residual stream, the layers that add to it can leave that mean out in the first place: each
// takes the mean of its filters off every filter. That is exact, and spares a sum and a pass.
#include "ir/ops/affine.h"
#include "ir/ops/concat.h"
#include "ir/ops/constant.h"
#include "ir/ops/conv.h"
#include "ir/ops/reshape.h"
#include "ir/passes/rewrite.h"
#include "ir/quant/transformers/editing.h"
#include "ir/quant/transformers/steps.h"

// Whether the node is a sum whose terms each have one gain for all channels.
static bool is_even_sum(const Node *node) {
    if (!is_combination(node, COMBINE_ADD))
        return false;
    const Term *terms = ((const Elementwise *)node->params)->terms;
    return all_equal(terms[0].gain, node->shape.channels) &&
           all_equal(terms[1].gain, node->shape.channels);
}

// Whether the node takes each pixel's mean off its first input.
static bool subtracts_mean(const Node *node) {
    if (!is_even_sum(node) || !is_pixel_broadcast(node->inputs[1]))
        return false;
    const Term *terms = ((const Elementwise *)node->params)->terms;
    return terms[0].gain[0] == -terms[1].gain[0] &&
           channel_mean_source(node->inputs[1]->inputs[0]) == node->inputs[0];
}

// Whether adding one number to all channels of an input's pixel does the same to the result.
static bool passes_shifts(const Node *node) {
    if (node->op == &concat_operator)
        return ((const Concat *)node->params)->axis == CONCAT_PIXELS;
    return moves_whole_pixels(node) || is_even_sum(node);
}

// Whether `reader` is the start of a mean that only such a subtraction reads.
static bool only_serves_subtraction(const GPtrArray *lists, const Node *reader) {
    const Node *mean = reader->op == &reshape_operator ? sole_reader(lists, reader) : NULL;
    const Node *repeated = mean && channel_mean_source(mean) ? sole_reader(lists, mean) : NULL;
    const Node *difference = repeated ? sole_reader(lists, repeated) : NULL;
    return difference && subtracts_mean(difference);
}

// By id: whether no output would change if a number were added to all channels of a pixel.
static bool *find_free_means(const Graph *graph) {
    g_autoptr(GPtrArray) lists = graph_list_readers(graph);
    bool *is_free = g_new0(bool, graph->nodes->len);
    for (guint id = graph->nodes->len; id-- > 0;) {
        const Node *node = graph_node(graph, id);
        const GPtrArray *readers = readers_of(lists, node);
        is_free[id] = readers->len > 0;
        for (guint i = 0; is_free[id] && i < readers->len; i++) {
            const Node *reader = readers->pdata[i];
            if (reader && subtracts_mean(reader))
                is_free[id] = reader->inputs[0] == node;
            else
                is_free[id] = reader && (only_serves_subtraction(lists, reader) ||
                                         (passes_shifts(reader) && is_free[reader->id]));
        }
    }
    return is_free;
}

// Takes their mean off `count` numbers that lie `stride` apart.
static void centre(float *values, int count, int64_t stride) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i * stride];
    for (int i = 0; i < count; i++)
        values[i * stride] -= (float)(sum / count);
}

// Gives each pixel of the result a mean of 0, if that can be done. The inputs are done already.
static bool centre_node(Node *node, const bool *is_centred) {
    int channels = node->shape.channels;
    if (is_plain(node, &conv_operator)) {
        Conv *conv = node->params;
        if (conv->groups > 1 || conv->weight_scale)
            return false;
        for (int64_t k = 0; k < conv_depth(node); k++)
            centre(conv->weights + k, channels, conv_depth(node));
        centre(conv->bias, channels, 1);
        return true;
    }
    if (node->op == &constant_operator) {
        for (int64_t at = 0; at < shape_size(node->shape); at += channels)
            centre(((Constant *)node->params)->values + at, channels, 1);
        return true;
    }
    bool centred = passes_shifts(node);
    for (int k = 0; centred && k < node->input_count; k++)
        centred = is_centred[node->inputs[k]->id];
    for (int k = 0; centred && node->op == &elementwise_operator && k < 2; k++)
        centre(((Elementwise *)node->params)->terms[k].bias, channels, 1);
    return centred;
}

// What stays of the subtraction is its gain and its biases.
static void drop_subtraction(Node *node) {
    const Term *terms = ((const Elementwise *)node->params)->terms;
    g_autofree float *biases = g_new(float, node->shape.channels);
    float gain = terms[0].gain[0];
    for (int c = 0; c < node->shape.channels; c++)
        biases[c] = terms[0].bias[c] + terms[1].bias[c];
    become_copy(node, node->inputs[0]);
    const Affine *affine = node->params;
    for (int c = 0; c < node->shape.channels; c++) {
        affine->gain[c] = gain;
        affine->bias[c] = biases[c];
    }
}

void centre_producers(Graph *graph) {
    g_autofree bool *is_free = find_free_means(graph);
    g_autofree bool *is_centred = g_new0(bool, graph->nodes->len);
    for (guint id = 0; id < graph->nodes->len; id++) {
        Node *node = graph_node(graph, id);
        if (subtracts_mean(node) && is_centred[node->inputs[0]->id])
            drop_subtraction(node);
        else if (is_free[id])
            is_centred[id] = centre_node(node, is_centred);
    }
}
