#include "ir/quant/transformers/transformers.h"

#include "ir/ops/product.h"
#include "ir/passes/simplify.h"
#include "ir/quant/transformers/editing.h"
#include "ir/quant/transformers/steps.h"

static bool is_product(const Node *node) {
    return node->op == &product_operator;
}

static bool has_node(const Graph *graph, bool (*is_wanted)(const Node *)) {
    for (guint id = 0; id < graph->nodes->len; id++)
        if (is_wanted(graph_node(graph, id)))
            return true;
    return false;
}

static void run_step(Graph *graph, void (*step)(Graph *)) {
    step(graph);
    graph_sort(graph);
}

// The steps that only change constants, once their results are fused.
static void move_scales_and_means(Graph *graph, const Samples *typical_samples) {
    run_step(graph, split_projections);
    graph_fuse(graph);
    g_autoptr(Survey) survey = typical_samples ? survey_new(graph, typical_samples) : NULL;
    if (survey) {
        judge_mean_squares(graph, survey);
        balance_operands(graph, survey);
        graph_sort(graph);
        graph_fuse(graph);
    }
    run_step(graph, centre_producers);
    graph_fuse(graph);
}

bool prepare_transformers(const QuantState *state, const Samples *samples, GError **error) {
    Graph *graph = state->graph;
    bool has_products = has_node(graph, is_product);
    if (!has_products && !has_node(graph, is_mean_square))
        return tame_masks(graph, samples, error); // which can only find a fault
    move_scales_and_means(graph, quant_can_validate(state) ? samples : NULL);
    // Nothing is fused from here on, since that would lose the nodes' FormatNeeds.
    if (!tame_masks(graph, samples, error))
        return false;
    graph_sort(graph);
    run_step(graph, spell_attention_softmax);
    run_step(graph, spell_normalizations);
    run_step(graph, select_tokens_early);
    if (has_products && !state->options->activation_bits)
        widen_activations(graph);
    run_step(graph, widen_residuals);
    return true;
}
