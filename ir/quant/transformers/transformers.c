#include "ir/quant/transformers/transformers.h"

#include "ir/ops/product.h"
#include "ir/passes/simplify.h"
#include "ir/quant/transformers/editing.h"
#include "ir/quant/transformers/steps.h"

static bool has_transformer_layers(const Graph *graph) {
    for (guint id = 0; id < graph->nodes->len; id++)
        if (graph_node(graph, id)->op == &product_operator || is_mean_square(graph_node(graph, id)))
            return true;
    return false;
}

static void sort_and_fuse(Graph *graph) {
    graph_sort(graph);
    graph_fuse(graph);
}

// The steps that only change constants, once their results are fused.
static void move_scales_and_means(Graph *graph, const Samples *samples, bool is_typical) {
    split_projections(graph);
    sort_and_fuse(graph);
    g_autoptr(Survey) survey = is_typical ? survey_new(graph, samples) : NULL;
    if (survey) {
        judge_mean_squares(graph, survey);
        balance_operands(graph, survey);
        graph_sort(graph);
    }
    centre_producers(graph);
    sort_and_fuse(graph);
}

bool prepare_transformers(Graph *graph, const Samples *samples, bool is_typical, GError **error) {
    bool has_layers = has_transformer_layers(graph);
    if (has_layers)
        move_scales_and_means(graph, samples, is_typical);
    if (!tame_masks(graph, samples, error))
        return false;
    // Nothing is fused from here on, since that would lose the nodes' FormatNeeds.
    static void (*const steps[])(Graph *) = {spell_attention_softmax, spell_normalizations,
                                             widen_residuals};
    for (size_t i = 0; has_layers && i < G_N_ELEMENTS(steps); i++) {
        graph_sort(graph);
        steps[i](graph);
    }
    if (has_layers)
        graph_sort(graph);
    return true;
}
