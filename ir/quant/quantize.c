// Post-training quantization, from the top:
//   1. Rewrite the float graph where fixed point would follow it badly (rewrites/).
//   2. Run it on the samples, to learn what each channel holds (calibration/).
//   3. Choose ranges and make the integer constants (constants/), measure the loss (accuracy/), and
//      widen layers until it is small enough.
// Step 3 runs twice: a validation round measures on samples that it has not fitted, and the final
// round fits all samples.
#include "ir/quant/quantize.h"

#include "base/integers.h"
#include "ir/quant/accuracy/metric.h"
#include "ir/quant/calibration/covariance.h"
#include "ir/quant/calibration/statistics.h"
#include "ir/quant/calibration/synthetic.h"
#include "ir/quant/constants/floating.h"
#include "ir/quant/rewrites/prepare.h"
#include "ir/quant/steps.h"
#include "ir/store/record.h"

// The bits of a node's codes: enough for its largest code, and for those of the inputs that it
// moves or delays. They only grow; returns whether they did.
static bool grow_width(const QuantState *state, Node *node) {
    const Node *partner = state->partners[node->id];
    int before = node->format.bits;
    int bits = MAX(before, partner ? MAX(partner->format.bits, 2) : 2);
    for (int c = 0; c < node->shape.channels; c++)
        bits = MAX(bits, unsigned_bits(quant_grid(state, node, c)->top));
    for (int k = 0; node_keeps_codes(node) && k < node->input_count; k++)
        bits = MAX(bits, node->inputs[k]->format.bits);
    node->format.bits = node->format.is_floating ? MAX_BITS : bits;
    return node->format.bits != before;
}

// A backward edge takes the bits of its carry to earlier nodes, so this repeats until none grows.
static void set_widths(const QuantState *state) {
    const Graph *graph = state->graph;
    for (guint id = 0; id < graph->nodes->len; id++)
        graph_node(graph, id)->format.bits = 0;
    for (bool grew = true; grew;) {
        grew = false;
        for (guint id = 0; id < graph->nodes->len; id++)
            grew |= grow_width(state, graph_node(graph, id));
    }
}

static void set_format(const QuantState *state, Node *node) {
    node->format.scale = g_new(double, node->shape.channels);
    node->format.zero = g_new(int32_t, node->shape.channels);
    for (int c = 0; c < node->shape.channels; c++) {
        const Grid *grid = grid_settle(quant_grid(state, node, c));
        node->format.scale[c] = grid->scale;
        node->format.zero[c] = grid->zero;
    }
}

static void quantize_nodes(QuantState *state, bool those_that_adapt) {
    for (guint id = 0; id < state->graph->nodes->len; id++) {
        Node *node = graph_node(state->graph, id);
        if (node->op->quantize && node_traits(node).adapts == those_that_adapt)
            node->op->quantize(state, node);
    }
}

// Makes all formats and constants for the layers' present widths. Covariances depend on the samples
// and not on the widths, so they are gathered only if `has_new_samples`.
static bool make_fixed_point(QuantState *state, bool has_new_samples, GError **error) {
    const Graph *graph = state->graph;
    quant_link(state);
    quant_apply_widths(state);
    quant_cover_ranges(state);
    if (state->calibration)
        quant_widen_shared_scales(state);
    if (!quant_match_input_levels(state, error))
        return false;
    if (has_new_samples && !quant_gather_covariances(state, error))
        return false;
    quant_choose_floating(state);
    for (guint id = 0; id < graph->nodes->len; id++) {
        Node *node = graph_node(graph, id);
        node_free_arrays(node, false);
        if (node->op->claim)
            node->op->claim(state, node);
    }
    quant_narrow_gate_terms(state);
    set_widths(state);
    quantize_nodes(state, false);
    quantize_nodes(state, true);
    for (guint id = 0; id < graph->nodes->len; id++)
        set_format(state, graph_node(graph, id));
    return true;
}

// Whether any metric is estimated to miss its requirement.
static bool is_in_doubt(const QuantState *state) {
    for (guint r = 0; r < state->metrics->len; r++) {
        const Metric *metric = quant_metric(state, r);
        if (metric_estimated_shortfall_db(metric) >= 0)
            return true;
    }
    return false;
}

// What the rounds share.
typedef struct {
    QuantState *state;
    Samples *patterns; // if there is no calibration
    Widener *widener;  // made when it is first needed
} Rounds;

static void rounds_clear(Rounds *rounds) {
    samples_free(rounds->patterns);
    g_clear_pointer(&rounds->widener, widener_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rounds, rounds_clear)

// Lays the graph out and learns what the float model does on the samples, or on patterns.
static bool study(Rounds *rounds, GError **error) {
    QuantState *state = rounds->state;
    quant_lay_out(state);
    if (!quant_choose_widths(state, error) || !quant_find_bounds(state, error))
        return false;
    if (!state->calibration)
        rounds->patterns = synthetic_samples_for_ports(state->graph);
    state->samples = state->calibration ? state->calibration : rounds->patterns;
    quant_find_scores(state);
    quant_list_decisions(state);
    if (!quant_profile(state, error))
        return false;
    quant_list_values(state);
    quant_find_sensitivity(state);
    return quant_choose_widths(state, error); // again, since the samples may have lost trust
}

// Studies the graph, and does so again after each rewrite of the lookups that the samples call for.
static bool study_and_adapt(Rounds *rounds, GError **error) {
    QuantState *state = rounds->state;
    if (!study(rounds, error))
        return false;
    if (!state->calibration)
        return true;
    if (quant_split_bends(state, 0) && !study(rounds, error))
        return false;
    if (quant_raise_faint_bins(state) && !study(rounds, error))
        return false;
    if (quant_give_own_scales(state) && !study(rounds, error))
        return false;
    return true;
}

static bool fit_and_measure(QuantState *state, Round round, const Samples *fitted,
                            const Samples *measured, GError **error) {
    state->samples = fitted;
    bool needs_losses = state->calibration || quant_guards_accuracy(state);
    if (!quant_gather_statistics(state, error) || !make_fixed_point(state, true, error))
        return false;
    return !needs_losses || quant_measure(state, round, measured, error);
}

static bool must_widen(const QuantState *state) {
    return quant_guards_accuracy(state) && is_in_doubt(state);
}

// Widens layers until the accuracy is beyond doubt or none is left.
static bool widen(Rounds *rounds, Round round, const Samples *measured, GError **error) {
    QuantState *state = rounds->state;
    if (quant_widen_stream(state) &&
        (!make_fixed_point(state, false, error) || !quant_measure(state, round, measured, error)))
        return false;
    while (must_widen(state)) {
        if (!rounds->widener)
            rounds->widener = widener_new(
                state, state->calibration ? state->calibration : rounds->patterns, error);
        if (!rounds->widener)
            return false;
        if (!widener_step(rounds->widener))
            return true;
        if (!make_fixed_point(state, false, error) || !quant_measure(state, round, measured, error))
            return false;
    }
    return true;
}

static bool validate(Rounds *rounds, GError **error) {
    QuantState *state = rounds->state;
    g_autoptr(Samples) fitted = selection_to_fit(state->calibration);
    g_autoptr(Samples) held_out = selection_to_hold_out(state->calibration);
    if (!fit_and_measure(state, VALIDATION_ROUND, fitted, held_out, error))
        return false;
    // Widening gains nothing beside a lookup whose shared scale cannot get as precise, so those are
    // split first.
    if (must_widen(state) && quant_split_bends(state, WIDE_BITS)) {
        if (!study(rounds, error) ||
            !fit_and_measure(state, VALIDATION_ROUND, fitted, held_out, error))
            return false;
    }
    return widen(rounds, VALIDATION_ROUND, held_out, error);
}

static bool run_rounds(QuantState *state, GError **error) {
    g_auto(Rounds) rounds = {.state = state};
    if (!study_and_adapt(&rounds, error))
        return false;
    const Samples *samples = state->samples;
    if (quant_can_validate(state) && !validate(&rounds, error))
        return false;
    if (!fit_and_measure(state, FINAL_ROUND, samples, samples, error) ||
        !widen(&rounds, FINAL_ROUND, samples, error))
        return false;
    quant_record_clipping(state);
    return !quant_guards_accuracy(state) || quant_check_accuracy(state, error);
}

Account *graph_quantize(Graph *graph, const QuantizeOptions *options, GError **error) {
    if (options->calibration && options->calibration->count < 1) {
        (void)fail(error, "the calibration data holds no samples");
        return NULL;
    }
    if (!graph_verify(graph, error))
        return NULL;
    g_autoptr(Samples) distinct_samples = NULL;
    if (options->calibration) {
        distinct_samples =
            selection_of_distinct(options->calibration, graph, options->progress, error);
        if (!distinct_samples)
            return NULL;
    }
    QuantState state = {.graph = graph, .options = options, .calibration = distinct_samples};
    if (!quant_prepare_graph(&state, error))
        return NULL;
    bool ok = run_rounds(&state, error) && graph_verify(graph, error);
    Account *account = ok ? quant_account(&state) : NULL;
    quant_free_tensors(&state);
    return account;
}
