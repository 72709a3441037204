// Makes affine nodes, and so batch norms, ReLUs and quantizers, part of their neighbours.
#include "ir/ops/affine.h"
#include "ir/ops/conv.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/embedding.h"
#include "ir/ops/gather.h"
#include "ir/ops/lookup.h"
#include "ir/ops/pool.h"
#include "ir/ops/product.h"
#include "ir/passes/rewrite.h"
#include "ir/whole_inputs.h"

bool all_equal(const float *values, int count) {
    for (int i = 1; i < count; i++)
        if (values[i] != values[0])
            return false;
    return true;
}

static bool all_are(const float *values, int count, float value) {
    return values[0] == value && all_equal(values, count);
}

static bool all_positive(const float *values, int count) {
    for (int i = 0; i < count; i++)
        if (!(values[i] > 0))
            return false;
    return true;
}

bool finish_is_uniform(const Node *node) {
    const Quantizer *quantizer = node->quantizer;
    for (int c = 1; quantizer && c < node->shape.channels; c++)
        if (quantizer->scale[c] != quantizer->scale[0] || quantizer->zero[c] != quantizer->zero[0])
            return false;
    return true;
}

static bool finish_changes_nothing(Rewriter *rewriter, const Node *affine) {
    return affine_never_rounds(rewriter, affine) && affine_never_clips(rewriter, affine);
}

bool drop_identity_affine(Rewriter *rewriter, Node *node) {
    if (node->op != &affine_operator || !affine_is_identity(node) ||
        !finish_changes_nothing(rewriter, node))
        return false;
    rewrite_bypass(rewriter, node);
    return true;
}

static void scale_pair(float *gains, float *biases, int channel, float gain, float bias) {
    gains[channel] *= gain;
    biases[channel] = (float)((double)biases[channel] * gain + bias);
}

static void scale_conv(Node *node, const Affine *affine) {
    Conv *conv = node->params;
    int64_t depth = conv_depth(node);
    for (int o = 0; o < node->shape.channels; o++) {
        for (int64_t k = o * depth; k < (o + 1) * depth; k++)
            conv->weights[k] *= affine->gain[o];
        conv->bias[o] = (float)((double)conv->bias[o] * affine->gain[o] + affine->bias[o]);
        if (conv->weight_scale && affine->gain[o] != 0)
            conv->weight_scale[o] *= fabsf(affine->gain[o]);
    }
}

// A product takes a gain into one factor, but no bias. A sum takes the gain into both terms and the
// bias into one. A maximum or minimum takes both into both, if the gain keeps the order.
static bool scale_elementwise(Node *node, const Affine *affine) {
    Elementwise *params = node->params;
    int channels = node->shape.channels;
    bool adds = params->combine == COMBINE_ADD;
    bool multiplies = params->combine == COMBINE_MUL;
    if (multiplies && !all_are(affine->bias, channels, 0))
        return false;
    if (!multiplies && !adds && !all_positive(affine->gain, channels))
        return false;
    const Term *first = &params->terms[0];
    const Term *second = &params->terms[1];
    for (int c = 0; c < channels; c++) {
        scale_pair(first->gain, first->bias, c, affine->gain[c], affine->bias[c]);
        if (!multiplies)
            scale_pair(second->gain, second->bias, c, affine->gain[c], adds ? 0 : affine->bias[c]);
    }
    return true;
}

static bool is_one_gain(const Affine *affine, int channels) {
    return all_equal(affine->gain, channels) && all_are(affine->bias, channels, 0);
}

// Applies the affine's gain and bias to what the node yields before its clamp. Returns false, with
// nothing changed, if the node cannot take them.
static bool scale_result(Node *node, const Affine *affine) {
    int channels = node->shape.channels;
    if (node->op == &conv_operator) {
        scale_conv(node, affine);
    } else if (node->op == &affine_operator) {
        const Affine *own = node->params;
        for (int c = 0; c < channels; c++)
            scale_pair(own->gain, own->bias, c, affine->gain[c], affine->bias[c]);
    } else if (node->op == &pool_operator && is_one_gain(affine, channels)) {
        ((Pool *)node->params)->gain *= affine->gain[0];
    } else if (node->op == &product_operator && is_one_gain(affine, channels)) {
        ((MatrixProduct *)node->params)->gain *= affine->gain[0];
    } else {
        return node->op == &elementwise_operator && scale_elementwise(node, affine);
    }
    return true;
}

static void narrow_clamp(Node *node, Range clamp) {
    Range range = range_clamp((Range){node->low, node->high}, clamp);
    node->low = (float)range.low;
    node->high = (float)range.high;
}

// A clamp behind a quantizer can move in front of it, if its limits are levels of that quantizer.
static bool fuse_behind_quantizer(Rewriter *rewriter, Node *producer, const Node *node) {
    if (!affine_is_identity(node) || !finish_is_uniform(node) ||
        !affine_never_rounds(rewriter, node))
        return false;
    Range limits = finish_limits(node, 0);
    for (int c = 0; c < node->shape.channels; c++) {
        Levels levels = levels_of(rewriter, producer)[c];
        if ((limits.low > levels.range.low && !levels_include(levels, limits.low)) ||
            (limits.high < levels.range.high && !levels_include(levels, limits.high)) ||
            limits.low > levels.range.high || limits.high < levels.range.low)
            return false;
    }
    narrow_clamp(producer, limits);
    return true;
}

// Whether the affine is just what the host does to encode a float input: it rounds to even and
// clamps to a power of two of codes.
static bool host_can_quantize(const Port *port, const Node *node) {
    int low, high;
    if (port_whole_numbers(port, &low, &high) || !node_is_pinned(node) || node_is_clamped(node) ||
        !affine_is_identity(node))
        return false;
    int top = node->quantizer->high - node->quantizer->low;
    return node->quantizer->rounding == ROUND_HALF_EVEN && top > 1 && (top & (top + 1)) == 0;
}

// For a producer without a quantizer. If it has a clamp, which is one for all channels, the affine
// must be uniform and keep the order of values.
static bool fuse_before_finish(Node *producer, Node *node) {
    const Affine *affine = node->params;
    int channels = node->shape.channels;
    if (!affine_is_identity(node)) {
        bool is_uniform = all_equal(affine->gain, channels) && all_equal(affine->bias, channels);
        if (node_is_clamped(producer) && !(is_uniform && affine->gain[0] > 0))
            return false;
        if (!scale_result(producer, affine))
            return false;
        if (node_is_clamped(producer)) {
            producer->low = producer->low * affine->gain[0] + affine->bias[0];
            producer->high = producer->high * affine->gain[0] + affine->bias[0];
        }
    }
    narrow_clamp(producer, (Range){node->low, node->high});
    producer->quantizer = g_steal_pointer(&node->quantizer);
    return true;
}

static void scale_table(Node *node, const Affine *affine) {
    float *values = ((Embedding *)node->params)->values;
    int channels = node->shape.channels;
    for (int64_t at = 0; at < embedding_table_size(node); at += channels)
        for (int c = 0; c < channels; c++)
            values[at + c] = values[at + c] * affine->gain[c] + affine->bias[c];
}

// An embedding has no finish, but its table can take a gain and a bias.
static bool fuse_into_table(Rewriter *rewriter, Node *node) {
    if (!has_one_reader(rewriter, node->inputs[0]) || node->quantizer || node_is_clamped(node))
        return false;
    scale_table(node->inputs[0], node->params);
    rewrite_absorb(rewriter, node);
    return true;
}

bool fuse_affine_into_producer(Rewriter *rewriter, Node *node) {
    if (node->op != &affine_operator)
        return false;
    Node *producer = node->inputs[0];
    if (producer->op == &embedding_operator)
        return fuse_into_table(rewriter, node);
    const Port *port = rewriter->ports[producer->id];
    if (!has_one_reader(rewriter, producer) || !node_traits(producer).finishes)
        return false;
    if (port && (producer->quantizer || !host_can_quantize(port, node)))
        return false;
    if (producer->op == &lookup_operator && !finish_is_uniform(node))
        return false;
    bool is_fused = producer->quantizer ? fuse_behind_quantizer(rewriter, producer, node)
                                        : fuse_before_finish(producer, node);
    if (!is_fused)
        return false;
    rewrite_absorb(rewriter, node);
    return true;
}

typedef struct {
    const Node *affine;
    int *channels; // by channel in front of the move: the affine's channel that it feeds, or -1
    bool agree;    // all channels that one feeds are treated alike
} ChannelOrigins;

static void find_origin(void *context, int channel, int input G_GNUC_UNUSED, int source_channel) {
    ChannelOrigins *origin = context;
    const Affine *affine = origin->affine->params;
    const Quantizer *quantizer = origin->affine->quantizer;
    int other = origin->channels[source_channel];
    origin->channels[source_channel] = channel;
    if (other >= 0)
        origin->agree &= affine->gain[other] == affine->gain[channel] &&
                         affine->bias[other] == affine->bias[channel] &&
                         (!quantizer || (quantizer->scale[other] == quantizer->scale[channel] &&
                                         quantizer->zero[other] == quantizer->zero[channel]));
}

// Gives the affine the values of channel `channels[c]` for each c < count.
static void rearrange_channels(Node *node, const int *channels, int count) {
    const Affine *old = node->params;
    Affine *affine = affine_identity(count);
    Quantizer *quantizer = node->quantizer ? quantizer_new(count) : NULL;
    for (int c = 0; c < count; c++) {
        int source = MAX(channels[c], 0);
        affine->gain[c] = old->gain[source];
        affine->bias[c] = old->bias[source];
        if (quantizer) {
            quantizer->scale[c] = node->quantizer->scale[source];
            quantizer->zero[c] = node->quantizer->zero[source];
        }
    }
    if (quantizer) {
        quantizer->low = node->quantizer->low;
        quantizer->high = node->quantizer->high;
        quantizer->rounding = node->quantizer->rounding;
    }
    quantizer_free(node->quantizer);
    node->quantizer = quantizer;
    rewrite_operator(node, &affine_operator, affine);
}

// Whether single-use moves lead back from the affine to a node that might take it in.
static bool is_worth_hoisting(const Rewriter *rewriter, const Node *affine) {
    const Node *node = affine->inputs[0];
    while (has_one_reader(rewriter, node) && node->input_count == 1 && node_traits(node).moves)
        node = node->inputs[0];
    if (node == affine->inputs[0] || !has_one_reader(rewriter, node) || node->quantizer)
        return false;
    if (rewriter->ports[node->id])
        return affine->quantizer != NULL;
    return node_traits(node).finishes && (!node_is_clamped(node) || affine_is_identity(affine));
}

// Swaps an affine with the move in front of it.
bool hoist_affine(Rewriter *rewriter, Node *node) {
    if (node->op != &affine_operator || !is_worth_hoisting(rewriter, node))
        return false;
    Node *mover = node->inputs[0];
    const Affine *affine = node->params;
    if ((mover->op == &gather_operator && gather_fills(mover)) ||
        (mover->op == &pool_operator && !all_positive(affine->gain, node->shape.channels)))
        return false;
    Shape shape = mover->inputs[0]->shape;
    g_autofree int *channels = g_new(int, shape.channels);
    for (int c = 0; c < shape.channels; c++)
        channels[c] = -1;
    ChannelOrigins origin = {node, channels, true};
    mover->op->sources(mover, find_origin, &origin);
    if (!origin.agree)
        return false;
    rearrange_channels(node, channels, shape.channels);
    // The two nodes exchange their contents, but for their places in the graph and their names.
    Node first = *node;
    Node second = *mover;
    first.shape = shape;
    first.id = mover->id;
    first.inputs = mover->inputs;
    first.name = mover->name;
    second.id = node->id;
    second.inputs = node->inputs;
    second.name = node->name;
    *mover = first;
    *node = second;
    g_clear_pointer(&rewriter->levels[mover->id], g_free);
    return true;
}

// Padding must be expressible in front of the affine, and the file's integer weights stay integers
// only if all inputs of a group have gains of one size.
static bool conv_can_take(const Node *node, const Affine *affine) {
    const Conv *conv = node->params;
    int group_inputs = conv_group_inputs(node);
    bool padded = window_is_padded(node, conv->window);
    for (int c = 0; c < node->inputs[0]->shape.channels; c++) {
        float gain = affine->gain[c];
        float new_pad = (conv_pad_value(conv, c) - affine->bias[c]) / gain;
        if (padded && !(fabsf(new_pad) < 1e12F))
            return false;
        float group_gain = affine->gain[c - c % group_inputs];
        if (conv->weight_scale && (gain == 0 || fabsf(gain) != fabsf(group_gain)))
            return false;
    }
    return true;
}

static void fold_into_conv(Node *node, const Affine *affine) {
    Conv *conv = node->params;
    int group_inputs = conv_group_inputs(node);
    int channels = node->inputs[0]->shape.channels;
    float *weight = conv->weights;
    for (int o = 0; o < node->shape.channels; o++) {
        int first = conv_first_input(node, o);
        double bias = conv->bias[o];
        for (int tap = 0; tap < window_taps(conv->window); tap++)
            for (int c = first; c < first + group_inputs; c++, weight++) {
                bias += (double)*weight * affine->bias[c];
                *weight *= affine->gain[c];
            }
        conv->bias[o] = (float)bias;
        if (conv->weight_scale)
            conv->weight_scale[o] *= fabsf(affine->gain[first]);
    }
    if (!window_is_padded(node, conv->window))
        return;
    if (!conv->pad_values)
        conv->pad_values = g_new0(float, channels);
    for (int c = 0; c < channels; c++)
        conv->pad_values[c] = (conv->pad_values[c] - affine->bias[c]) / affine->gain[c];
}

static void fold_into_pairs(float *gains, float *biases, const Node *node) {
    const Affine *affine = node->params;
    for (int c = 0; c < node->shape.channels; c++) {
        biases[c] = (float)((double)gains[c] * affine->bias[c] + biases[c]);
        gains[c] *= affine->gain[c];
    }
}

static void fold_into_input(Node *node, int index) {
    const Node *input = node->inputs[index];
    if (node->op == &conv_operator) {
        fold_into_conv(node, input->params);
    } else if (node->op == &affine_operator) {
        const Affine *own = node->params;
        fold_into_pairs(own->gain, own->bias, input);
    } else {
        const Term *term = &((const Elementwise *)node->params)->terms[index];
        fold_into_pairs(term->gain, term->bias, input);
    }
}

// A quantizer takes the affine in too, so that its values are not rounded on the way.
bool fold_affine_into_reader(Rewriter *rewriter, Node *node) {
    bool is_conv = node->op == &conv_operator;
    bool takes_affines = is_conv || node->op == &elementwise_operator ||
                         (node->op == &affine_operator && node_is_pinned(node));
    for (int k = 0; takes_affines && k < node->input_count; k++) {
        Node *input = node->inputs[k];
        if (input->op != &affine_operator || !finish_changes_nothing(rewriter, input) ||
            (is_conv && !conv_can_take(node, input->params)))
            continue;
        fold_into_input(node, k);
        rewrite_input(rewriter, node, k, input->inputs[0]);
        return true;
    }
    return false;
}
