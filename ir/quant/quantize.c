#include "ir/quant/quantize.h"

#include "ir/integers.h"
#include "ir/quant/covariance.h"
#include "ir/quant/statistics.h"
#include "ir/quant/steps.h"
#include "ir/quant/synthetic.h"

static void set_width(const FormatPlan *plan, Node *node) {
    int bits = 2;
    for (int c = 0; c < node->shape.channels; c++)
        bits = MAX(bits, unsigned_bits(plan_grid(plan, node, c)->top));
    for (int k = 0; node_traits(node).moves && k < node->input_count; k++)
        bits = MAX(bits, node->inputs[k]->format.bits);
    node->format.bits = bits;
}

static void set_format(const FormatPlan *plan, Node *node) {
    node->format.scale = g_new(double, node->shape.channels);
    node->format.zero = g_new(int32_t, node->shape.channels);
    for (int c = 0; c < node->shape.channels; c++) {
        const Grid *grid = grid_settle(plan_grid(plan, node, c));
        node->format.scale[c] = grid->scale;
        node->format.zero[c] = grid->zero;
    }
}

static void quantize_nodes(FormatPlan *plan, bool those_that_adapt) {
    for (guint id = 0; id < plan->graph->nodes->len; id++) {
        Node *node = graph_node(plan->graph, id);
        if (node->op->quantize && node_traits(node).adapts == those_that_adapt)
            node->op->quantize(plan, node);
    }
}

// Makes all formats and constants for the layers' present widths.
static bool make_fixed_point(FormatPlan *plan, bool is_first, GError **error) {
    const Graph *graph = plan->graph;
    plan_link(plan);
    plan_apply_widths(plan);
    plan_cover_ranges(plan);
    if (!plan_match_input_levels(plan, error) ||
        (is_first && !plan_gather_covariances(plan, error)))
        return false;
    for (guint id = 0; id < graph->nodes->len; id++) {
        Node *node = graph_node(graph, id);
        node_free_arrays(node, false);
        if (node->op->claim)
            node->op->claim(plan, node);
    }
    for (guint id = 0; id < graph->nodes->len; id++)
        set_width(plan, graph_node(graph, id));
    quantize_nodes(plan, false);
    quantize_nodes(plan, true);
    for (guint id = 0; id < graph->nodes->len; id++)
        set_format(plan, graph_node(graph, id));
    return true;
}

static double snr_of(const FormatPlan *plan, const Node *node) {
    return loss_snr_db(plan_layer(plan, node)->loss);
}

// NULL if all are good enough.
static const Port *failing_output(const FormatPlan *plan) {
    for (guint i = 0; i < plan->graph->outputs->len; i++)
        if (snr_of(plan, graph_output(plan->graph, i)->node) <= REQUIRED_SNR_DB)
            return graph_output(plan->graph, i);
    return NULL;
}

// The layer at which the way to a failing node first fails.
static const Node *first_failure(const FormatPlan *plan, const Node *node) {
    for (int k = 0; k < node->input_count;)
        if (snr_of(plan, node->inputs[k]) <= REQUIRED_SNR_DB) {
            node = node->inputs[k];
            k = 0;
        } else {
            k++;
        }
    return node;
}

static bool widen_until_accurate(FormatPlan *plan, const Samples *samples, GError **error) {
    if (!failing_output(plan))
        return true;
    g_autoptr(Widener) widener = widener_new(plan, samples, error);
    if (!widener)
        return false;
    for (const Port *output; (output = failing_output(plan));) {
        if (!widener_step(widener))
            return fail(error,
                        "output '%s' reaches only %.1f dB with the widest formats, and needs %d; "
                        "the accuracy is lost in layer '%s'. %s, end the hardware before that "
                        "layer with --stop-at, or accept the loss with --bits",
                        output->name, snr_of(plan, output->node), REQUIRED_SNR_DB,
                        first_failure(plan, output->node)->name,
                        plan->options->calibration ? "Check the calibration data"
                                                   : "Give samples with --calib");
        if (!make_fixed_point(plan, false, error) || !plan_measure(plan, samples, error))
            return false;
    }
    return true;
}

static bool run_stages(FormatPlan *plan, GError **error) {
    const QuantizeOptions *options = plan->options;
    if (!plan_choose_widths(plan, error) || !plan_find_bounds(plan, error))
        return false;
    g_autofree Range *ranges = g_new(Range, plan->graph->inputs->len);
    for (guint i = 0; i < plan->graph->inputs->len; i++)
        ranges[i] = (Range){graph_input(plan->graph, i)->range_low,
                            graph_input(plan->graph, i)->range_high};
    g_autoptr(Samples) synthetic = synthetic_samples_new(plan->graph, ranges);
    const Samples *samples = options->calibration ? options->calibration : synthetic;
    bool guards_accuracy = !options->weight_bits && !options->activation_bits && !plan->is_imported;
    if (!plan_gather_statistics(plan, samples, error) || !make_fixed_point(plan, true, error))
        return false;
    if ((options->calibration || guards_accuracy) && !plan_measure(plan, samples, error))
        return false;
    return !guards_accuracy || widen_until_accurate(plan, samples, error);
}

json_t *graph_quantize(Graph *graph, const QuantizeOptions *options, GError **error) {
    if (options->calibration && options->calibration->count < 1)
        return (void)fail(error, "the calibration data holds no samples"), NULL;
    if (!graph_verify(graph, error))
        return NULL;
    FormatPlan plan = {.graph = graph, .options = options};
    plan_lay_out(&plan);
    bool ok = run_stages(&plan, error) && graph_verify(graph, error);
    json_t *account = ok ? plan_account(&plan) : NULL;
    plan_free_layers(&plan);
    return account;
}
