#include "ir/quant/rewrites/bands.h"

#include "ir/finish.h"
#include "ir/ops/affine.h"
#include "ir/ops/conv.h"
#include "ir/ops/elementwise.h"
#include "ir/passes/rewrite.h"
#include "ir/quant/constants/curves.h"
#include "ir/quant/constants/floating.h"
#include "ir/quant/rewrites/survey.h"

enum {
    // The largest value over the cut. Just above the cut, the upper band's steps are then 1/64 of
    // the value, and the lower band's are 69 dB of power below the largest.
    CUT_RATIO = 128,
    WIDE_RATIO = 64, // unless the largest sum is this many times the bias, no sum is small
};

// Whether the node is a conv without negative weights, whose input could have floating codes.
static bool is_filter_bank(const Node *node) {
    if (node->op != &conv_operator || node->quantizer || node->needs.is_never_small)
        return false;
    const Conv *conv = node->params;
    for (int64_t i = 0; i < conv_depth(node) * node->shape.channels; i++)
        if (conv->weights[i] < 0)
            return false;
    const Node *source = node->inputs[0];
    while (node_traits(source).moves)
        source = source->inputs[0];
    return !conv->pad_values && !source->quantizer && node_traits(source).reads_floating;
}

// By id: whether the node's small values reach a steep lookup. Without `survey`, any lookup counts
// that could be steep.
static bool *find_paths_to_steep_lookups(const Graph *graph, const Survey *survey) {
    bool *leads = g_new0(bool, graph->nodes->len);
    for (guint id = graph->nodes->len; id-- > 0;) {
        const Node *node = graph_node(graph, id);
        for (int k = 0; k < node->input_count; k++) {
            int input = node->inputs[k]->id;
            leads[input] |=
                (leads[id] && keeps_values_small(node)) ||
                lookup_is_steep(node, (Range){0, survey ? survey_range(survey, node->inputs[k]).high
                                                        : FAR_INPUT});
        }
    }
    return leads;
}

static bool needs_bands(const Node *node, const Survey *survey) {
    const Conv *conv = node->params;
    Range input = survey_range(survey, node->inputs[0]);
    float least_bias = INFINITY;
    for (int c = 0; c < node->shape.channels; c++)
        least_bias = fminf(least_bias, conv->bias[c]);
    return input.low >= 0 && input.high > 0 && isfinite(input.high) &&
           WIDE_RATIO * least_bias < survey_range(survey, node).high;
}

// Adds a conv of the part of the node's input between `low` and `high`, without the bias.
static Node *add_band(Graph *graph, const Node *node, const char *band_name, Range band,
                      GPtrArray *order) {
    Node *input = node->inputs[0];
    g_autofree char *input_name = g_strdup_printf("%s/%s_input", node->name, band_name);
    g_autofree char *name = g_strdup_printf("%s/%s", node->name, band_name);
    Affine *shift = affine_identity(input->shape.channels);
    for (int c = 0; c < input->shape.channels; c++)
        shift->bias[c] = (float)-band.low;
    Node *part = graph_add(graph, &affine_operator, input_name, input->shape, &input, 1, shift);
    part->low = 0;
    part->high = (float)range_width(band);

    const Conv *whole = node->params;
    int outputs = node->shape.channels;
    Conv *conv = g_new(Conv, 1);
    *conv = (Conv){.window = whole->window,
                   .groups = whole->groups,
                   .weights = g_memdup2(whole->weights, conv_depth(node) * outputs * sizeof(float)),
                   .bias = g_new0(float, outputs)};
    Node *sums = graph_add(graph, &conv_operator, name, node->shape, &part, 1, conv);
    sums->needs.least_weight_bits = node->needs.least_weight_bits;
    g_ptr_array_add(order, part);
    g_ptr_array_add(order, sums);
    return sums;
}

// The node becomes the sum of its bands, and keeps its name, bias and clamp.
static void split_conv(Graph *graph, Node *node, float cut, GPtrArray *order) {
    Node *lower = add_band(graph, node, "lower", (Range){0, cut}, order);
    Node *upper = add_band(graph, node, "upper", (Range){cut, INFINITY}, order);
    const Conv *conv = node->params;
    g_autofree float *bias = g_memdup2(conv->bias, node->shape.channels * sizeof *bias);
    rewrite_as_sum(node, lower, upper);
    memcpy(((Elementwise *)node->params)->terms[0].bias, bias, node->shape.channels * sizeof *bias);
}

void split_into_bands(Graph *graph, const Samples *samples) {
    guint count = graph->nodes->len;
    g_autofree bool *may_lead = find_paths_to_steep_lookups(graph, NULL);
    bool has_candidates = false;
    for (guint id = 0; id < count; id++)
        has_candidates |= may_lead[id] && is_filter_bank(graph_node(graph, id));
    g_autoptr(Survey) survey = has_candidates ? survey_new(graph, samples) : NULL;
    if (!survey)
        return;
    g_autofree bool *leads = find_paths_to_steep_lookups(graph, survey);
    GPtrArray *order = g_ptr_array_new();
    for (guint id = 0; id < count; id++) {
        Node *node = graph_node(graph, id);
        if (leads[id] && is_filter_bank(node) && needs_bands(node, survey))
            split_conv(graph, node, (float)(survey_range(survey, node->inputs[0]).high / CUT_RATIO),
                       order);
        g_ptr_array_add(order, node);
    }
    graph_reorder(graph, order);
}
