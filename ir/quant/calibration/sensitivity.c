// The sensitivity of the outputs to an error in each channel, propagated backwards through the
// graph. Errors are taken to be independent, so their powers add up on the way, and clamps are
// ignored. That is crude, but it only has to compare the channels of one tensor, whose sizes a
// batch norm may have set far apart.
#include "ir/loops.h"
#include "ir/ops/affine.h"
#include "ir/ops/conv.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/feedback.h"
#include "ir/ops/pool.h"
#include "ir/quant/accuracy/metric.h"
#include "ir/quant/steps.h"

static double squared(double value) {
    return value * value;
}

static double seen_width(const QuantState *state, const Node *node) {
    return fmax(range_width(quant_seen_range(state, node)), 1e-20);
}

static void start_at_metric(QuantState *state, const Metric *metric) {
    ChannelProfile *profile = quant_tensor(state, metric->node)->profile;
    for (int c = 0; metric->channels && c < metric->node->shape.channels; c++)
        if (metric->channels[c])
            profile[c].sensitivity += 1 / metric->signal;
}

static void pass_through_conv(const Node *node, const ChannelProfile *result,
                              ChannelProfile *input) {
    const Conv *conv = node->params;
    const float *weight = conv->weights;
    int group_inputs = conv_group_inputs(node);
    for (int o = 0; o < node->shape.channels; o++) {
        ChannelProfile *group = input + conv_first_input(node, o);
        for (int tap = 0; tap < window_taps(conv->window); tap++)
            for (int c = 0; c < group_inputs; c++)
                group[c].sensitivity += result[o].sensitivity * squared(*weight++);
    }
}

// In a product, an error is multiplied by the other factor, so its power by that one's mean square.
static double elementwise_gain(const QuantState *state, const Node *node, int k, int channel) {
    const Elementwise *elementwise = node->params;
    const Term *own = &elementwise->terms[k];
    const Term *other = &elementwise->terms[1 - k];
    if (elementwise->combine != COMBINE_MUL)
        return squared(own->gain[channel]);
    ChannelProfile factor = quant_tensor(state, node->inputs[1 - k])->profile[channel];
    double mean = other->gain[channel] * factor.mean + other->bias[channel];
    return squared(own->gain[channel]) *
           (squared(mean) + squared(other->gain[channel]) * factor.variance);
}

// The power of the error in a channel of the result, for one of power 1 in that channel of input
// number `k`. A function is taken to have its mean slope everywhere.
static double power_gain(const QuantState *state, const Node *node, int k, int channel,
                         double mean_slope) {
    if (node->op == &affine_operator)
        return squared(((const Affine *)node->params)->gain[channel]);
    if (node->op == &elementwise_operator)
        return elementwise_gain(state, node, k, channel);
    if (node->op != &pool_operator)
        return squared(mean_slope);
    const Pool *pool = node->params;
    return squared(pool->gain) * window_taps(pool->window);
}

static void pass_through_channels(const QuantState *state, const Node *node, int k) {
    const Node *input = node->inputs[k];
    const ChannelProfile *result = quant_tensor(state, node)->profile;
    double mean_slope = seen_width(state, node) / seen_width(state, input);
    for (int c = 0; c < input->shape.channels; c++)
        quant_tensor(state, input)->profile[c].sensitivity +=
            result[c % node->shape.channels].sensitivity *
            power_gain(state, node, k, c, mean_slope);
}

typedef struct {
    const QuantState *state;
    const Node *node;
} SensitivityMove;

static void pass_to_source(void *context, int channel, int input, int source_channel) {
    const SensitivityMove *move = context;
    quant_tensor(move->state, move->node->inputs[input])->profile[source_channel].sensitivity +=
        quant_tensor(move->state, move->node)->profile[channel].sensitivity;
}

static void pass_to_inputs(const QuantState *state, const Node *node) {
    if (node_traits(node).moves)
        node->op->sources(node, pass_to_source, &(SensitivityMove){state, node});
    else if (node->op == &conv_operator)
        pass_through_conv(node, quant_tensor(state, node)->profile,
                          quant_tensor(state, node->inputs[0])->profile);
    else
        for (int k = 0; k < node->input_count; k++)
            pass_through_channels(state, node, k);
}

static void pass_back_from_metrics(QuantState *state) {
    for (guint r = 0; r < state->metrics->len; r++)
        start_at_metric(state, quant_metric(state, r));
    for (guint id = state->graph->nodes->len; id-- > 0;)
        pass_to_inputs(state, graph_node(state->graph, id));
}

// An error in a carry reaches the outputs through its feedback. So a graph with loops is passed
// through again, with the carries as sensitive as the first pass found their feedbacks.
void quant_find_sensitivity(QuantState *state) {
    const Graph *graph = state->graph;
    pass_back_from_metrics(state);
    if (!graph_has_loops(graph))
        return;
    for (guint id = graph->nodes->len; id-- > 0;) {
        const Node *node = graph_node(graph, id);
        for (int c = 0; c < node->shape.channels; c++)
            state->tensors[id].profile[c].sensitivity =
                node->op == &carry_operator
                    ? quant_tensor(state, state->partners[id])->profile[c].sensitivity
                    : 0;
    }
    pass_back_from_metrics(state);
}
