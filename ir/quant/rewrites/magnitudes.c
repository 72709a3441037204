// The magnitude of a spectrum, sqrt(re^2 + im^2), passes three lookups, whose channels share a
// scale. Speech is tens of times fainter in the high bins than in the low ones, and its quiet
// passages there fall below one step even of floating codes. Since
//   sqrt(re^2 + im^2) = sqrt((g re)^2 + (g im)^2) / g
// each faint bin can be raised by a gain g of its own on the way. That costs three rescales.
#include "ir/finish.h"
#include "ir/ops/affine.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/lookup.h"
#include "ir/quant/constants/lookup_value.h"
#include "ir/quant/steps.h"

// A raised bin stays this many times below the loudest, which leaves room for other sounds than
// those of the samples. The rescales must be worth a gain of `least_gain` to the median bin.
static const double spare_room = 4;
static const double least_gain = 2, most_gain = 64;

static bool has_no_finish(const Node *node) {
    return !node_is_clamped(node) && !node->quantizer;
}

// Whether the node is a lookup that yields a constant times |x|^power. Roots need no negative x.
static bool raises_to(const Node *node, double power) {
    static const double probes[] = {1e-6, 0.003, 0.7, 45, 1e5, -0.002, -30};
    if (node->op != &lookup_operator || !has_no_finish(node))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(probes); i++) {
        double expected = lookup_value(node, 1) * pow(fabs(probes[i]), power);
        bool is_needed = probes[i] > 0 || power > 1;
        if (is_needed && !(fabs(lookup_value(node, probes[i]) - expected) < 1e-6 * expected))
            return false;
    }
    return true;
}

static bool is_magnitude(const QuantState *state, const Node *root) {
    if (!raises_to(root, 0.5))
        return false;
    const Node *sum = root->inputs[0];
    const Elementwise *params = sum->params;
    if (sum->op != &elementwise_operator || params->combine != COMBINE_ADD || params->takes_sign ||
        !has_no_finish(sum) || quant_tensor(state, sum)->is_shared)
        return false;
    for (int k = 0; k < sum->input_count; k++) {
        if (!raises_to(sum->inputs[k], 2) || quant_tensor(state, sum->inputs[k])->is_shared)
            return false;
        for (int c = 0; c < sum->shape.channels; c++)
            if (params->terms[k].bias[c] != 0)
                return false;
    }
    return true;
}

// NULL if they are not worth their rescales.
static float *choose_gains(const QuantState *state, const Node *root) {
    double loudest = quant_seen_range(state, root).high;
    if (!(loudest > least_gain * spare_room * quant_median_width(state, root)))
        return NULL;
    float *gains = g_new(float, root->shape.channels);
    for (int c = 0; c < root->shape.channels; c++) {
        double own = quant_tensor(state, root)->profile[c].seen.high;
        gains[c] = (float)range_nearest((Range){1, most_gain}, loudest / (spare_room * own));
    }
    return gains;
}

// The rescales are in place, and the last of them follows the root.
static void set_gains(const Graph *graph, const Node *root, const float *gains) {
    Affine *lowering = graph_node(graph, root->id + 1)->params;
    const Node *sum = root->inputs[0];
    for (int c = 0; c < root->shape.channels; c++) {
        lowering->gain[c] = 1 / gains[c];
        for (int k = 0; k < sum->input_count; k++)
            ((Affine *)sum->inputs[k]->inputs[0]->params)->gain[c] = gains[c];
    }
}

bool quant_raise_faint_bins(QuantState *state) {
    Graph *graph = state->graph;
    g_autofree FormatChanges *changes = g_new0(FormatChanges, graph->nodes->len);
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    g_autoptr(GPtrArray) all_gains = g_ptr_array_new_with_free_func(g_free);
    for (guint id = 0; id < graph->nodes->len; id++) {
        Node *root = graph_node(graph, id);
        float *gains = is_magnitude(state, root) ? choose_gains(state, root) : NULL;
        if (!gains)
            continue;
        g_ptr_array_add(roots, root);
        g_ptr_array_add(all_gains, gains);
        changes[id].after = true;
        for (int k = 0; k < root->inputs[0]->input_count; k++)
            changes[root->inputs[0]->inputs[k]->id].before = true;
    }
    if (roots->len == 0)
        return false;
    quant_free_tensors(state);
    graph_insert_format_changes(graph, changes);
    for (guint i = 0; i < roots->len; i++)
        set_gains(graph, roots->pdata[i], all_gains->pdata[i]);
    return true;
}
