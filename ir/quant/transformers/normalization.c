// LayerNorm and RMSNorm, however the file spells them. The importer takes a mean over channels with
// a pool, which needs one scale for all channels, and a table of squares needs that too. An outlier
// channel would leave the others no bits. So the squares become products of a tensor with itself,
// and the means become convolutions, whose weights take up each channel's own scale.
#include "ir/ops/affine.h"
#include "ir/ops/gather.h"
#include "ir/ops/lookup.h"
#include "ir/ops/reshape.h"
#include "ir/passes/rewrite.h"
#include "ir/quant/constants/lookup_value.h"
#include "ir/quant/transformers/editing.h"
#include "ir/quant/transformers/steps.h"

// The weights of a mean lie as far apart as the scales of its channels. These bits are two digits
// in the shared engine.
enum { MEAN_WEIGHT_BITS = 15 };

// Linear codes do for the squares if the mean of their channels' peaks is at most this many times
// the least mean square. That is then 16 of their steps or more.
enum { WIDEST_LINEAR_SPAN = 1024 };

static bool is_square(const Node *node) {
    static const double probes[] = {-1000.5, -3, -0.25, 0, 0.001, 0.75, 2, 77};
    bool squares = is_plain(node, &lookup_operator);
    for (size_t i = 0; squares && i < G_N_ELEMENTS(probes); i++) {
        double square = probes[i] * probes[i];
        squares = fabs(lookup_value(node, probes[i]) - square) <= 1e-6 * square;
    }
    return squares;
}

bool is_mean_square(const Node *node) {
    return is_square(channel_mean_source(node));
}

void judge_mean_squares(Graph *graph, const Survey *survey) {
    for (guint id = 0; id < survey->count; id++) {
        Node *node = graph_node(graph, id);
        if (!is_mean_square(node))
            continue;
        const Node *squares = channel_mean_source(node);
        double peak = 0;
        for (int c = 0; c < squares->shape.channels; c++)
            peak += survey->channels[squares->id][c].seen.high / squares->shape.channels;
        node->needs.is_never_small = peak <= WIDEST_LINEAR_SPAN * survey_range(survey, node).low;
    }
}

static bool is_pointwise(const Node *node) {
    return node->op == &lookup_operator || node->op == &affine_operator ||
           node->op == &elementwise_operator;
}

// Makes a node a reshape of another.
static void become_view(Node *node, Node *source) {
    rewrite_operator(node, &reshape_operator, NULL);
    node->inputs = g_renew(Node *, node->inputs, 1);
    node->input_count = 1;
    node->inputs[0] = source;
}

static void spell_mean(Graph *graph, Node *node) {
    Node *source = channel_mean_source(node);
    if (is_square(source)) {
        Node *root = source->inputs[0];
        source = append_node(graph, node, "squares", &reshape_operator, root->shape, root, NULL);
        become_combination(source, COMBINE_MUL, root, root);
        source->low = 0;
        source->needs.least_bits = MAX_BITS;
    }
    Node *mean = append_channel_sum(graph, node, "mean", source, 1 / (float)source->shape.channels);
    mean->needs = (FormatNeeds){.least_bits = MAX_BITS,
                                .least_weight_bits = MEAN_WEIGHT_BITS,
                                .is_never_small = node->needs.is_never_small};
    become_view(node, mean);
}

// The pool had a row for each pixel. What is computed from it gets the conv's shape, so that no
// reshape stays between them. `is_view` marks the reshapes that stand for such results.
static bool follow_views(Graph *graph, Node *node, const bool *is_view) {
    bool reads_views = is_pointwise(node);
    for (int k = 0; reads_views && k < node->input_count; k++)
        reads_views =
            is_view[node->inputs[k]->id] &&
            shape_equal(node->inputs[k]->inputs[0]->shape, node->inputs[0]->inputs[0]->shape);
    if (!reads_views)
        return false;
    Node *moved = append_contents(graph, node, "of_pixels");
    for (int k = 0; k < moved->input_count; k++)
        moved->inputs[k] = moved->inputs[k]->inputs[0];
    moved->shape = moved->inputs[0]->shape;
    moved->needs.least_bits = MAX_BITS;
    become_view(node, moved);
    return true;
}

// By id: whether the node is a mean square, or the mean of what one is computed from.
static bool *find_statistics(const Graph *graph) {
    g_autofree bool *is_normalized = g_new0(bool, graph->nodes->len);
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        if (!is_mean_square(node))
            continue;
        const Node *root = channel_mean_source(node)->inputs[0];
        is_normalized[root->id] = true;
        for (int k = 0; is_combination(root, COMBINE_ADD) && k < root->input_count; k++)
            is_normalized[root->inputs[k]->id] = true;
    }
    bool *is_statistic = g_new0(bool, graph->nodes->len);
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *source = channel_mean_source(graph_node(graph, id));
        is_statistic[id] = source && (is_square(source) || is_normalized[source->id]);
    }
    return is_statistic;
}

void spell_normalizations(Graph *graph) {
    guint count = graph->nodes->len;
    g_autofree bool *is_view = find_statistics(graph);
    for (guint id = 0; id < count; id++) {
        Node *node = graph_node(graph, id);
        if (is_view[id])
            spell_mean(graph, node);
        else if (follow_views(graph, node, is_view))
            is_view[id] = true;
        else if ((node->op == &gather_operator || node->op == &reshape_operator) &&
                 is_view[node->inputs[0]->id]) // these read their input as if it were flat
            node->inputs[0] = node->inputs[0]->inputs[0];
    }
}
