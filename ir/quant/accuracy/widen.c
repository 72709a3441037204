// Mixed precision: gives more bits to the layers that remove the most noise for their cost, as the
// trials (trials.h) have measured it.
#include "ir/loops.h"
#include "ir/ops/conv.h"
#include "ir/quant/accuracy/metric.h"
#include "ir/quant/accuracy/trials.h"
#include "ir/quant/steps.h"

enum { SELECTIVE_STEPS = 6 }; // after these, all layers are widened

// The noise of layers does not add up exactly, so the aim lies this far above the requirement.
static const double spare_db = 1;

// The samples of a stream are one short stretch of it, and an error lingers in the state for many
// frames. So a stream should have this much more than is required.
static const double stream_spare_db = 10;

struct Widener {
    QuantState *state;
    GArray *spans; // NodeSpan
    bool *is_wide; // [span]
    int steps;     // taken so far
};

Widener *widener_new(QuantState *state, const Samples *samples, GError **error) {
    GArray *spans = quant_try_spans(state, samples, error);
    if (!spans)
        return NULL;
    Widener *widener = g_new(Widener, 1);
    *widener = (Widener){.state = state, .spans = spans, .is_wide = g_new0(bool, spans->len)};
    return widener;
}

void widener_free(Widener *widener) {
    g_array_unref(widener->spans);
    g_free(widener->is_wide);
    g_free(widener);
}

// Gives at least `bits` bits to the weights and inputs of these nodes, unless the user pinned them.
// Returns whether anything changed.
static bool widen_nodes(QuantState *state, guint first, guint end, int bits) {
    bool changed = false;
    for (guint id = first; id < end; id++) {
        const Node *node = graph_node(state->graph, id);
        TensorState *tensor = &state->tensors[id];
        if (node->op == &conv_operator && !tensor->weight_is_pinned && tensor->weight_bits < bits) {
            tensor->weight_bits = bits;
            changed = true;
        }
        for (int k = 0; !node_keeps_codes(node) && k < node->input_count; k++) {
            TensorState *input = quant_tensor(state, node->inputs[k]);
            if (!input->activation_is_pinned && input->activation_bits < bits) {
                input->activation_bits = bits;
                changed = true;
            }
        }
    }
    return changed;
}

// The noise that a span adds to metric number `index`; 0 once it has been widened.
static double span_noise(const Widener *widener, guint span, guint index) {
    if (widener->is_wide[span])
        return 0;
    Loss loss = g_array_index(widener->spans, NodeSpan, span).losses[index];
    return metric_power(quant_metric(widener->state, index), loss);
}

// The span that removes the most noise for its cost, or -1 if none removes any. Noise beyond the
// `excess` that must go is no reason to pay more.
static int best_span(const Widener *widener, guint index, double excess) {
    int best = -1;
    double best_worth = 0;
    for (guint s = 0; s < widener->spans->len; s++) {
        double cost = g_array_index(widener->spans, NodeSpan, s).cost;
        double worth = fmin(span_noise(widener, s, index), excess) / cost;
        if (worth > best_worth) {
            best = (int)s;
            best_worth = worth;
        }
    }
    return best;
}

// Widens spans until the noise of the others has fallen by as much as metric number `index` lacks.
static bool widen_for_metric(Widener *widener, guint index) {
    const Metric *metric = quant_metric(widener->state, index);
    double shortfall = metric_estimated_shortfall_db(metric);
    double left = 0;
    for (guint s = 0; s < widener->spans->len; s++)
        left += span_noise(widener, s, index);
    double allowed = left * pow(10, -(shortfall + spare_db) / 10);
    bool changed = false;
    while (shortfall >= 0 && left > allowed) {
        int best = best_span(widener, index, left - allowed);
        if (best < 0)
            break;
        left -= span_noise(widener, best, index);
        widener->is_wide[best] = true;
        const NodeSpan *span = &g_array_index(widener->spans, NodeSpan, best);
        changed |= widen_nodes(widener->state, span->first, span->end, WIDE_BITS);
    }
    return changed;
}

bool widener_step(Widener *widener) {
    QuantState *state = widener->state;
    bool changed = false;
    for (guint k = 0; widener->steps < SELECTIVE_STEPS && k < state->metrics->len; k++)
        changed |= widen_for_metric(widener, k);
    widener->steps++;
    return changed || widen_nodes(state, 0, state->graph->nodes->len, WIDE_BITS) ||
           widen_nodes(state, 0, state->graph->nodes->len, MAX_BITS);
}

// The weights stay as they are. A stream's frames are small, so weights are what fills the part,
// and quiet passages are lost in the activations.
bool quant_widen_stream(QuantState *state) {
    if (!quant_guards_accuracy(state) || !graph_has_state(state->graph))
        return false;
    double shortfall = -INFINITY;
    for (guint r = 0; r < state->metrics->len; r++)
        shortfall = fmax(shortfall, metric_estimated_shortfall_db(quant_metric(state, r)));
    bool changed = false;
    for (guint id = 0; shortfall > -stream_spare_db && id < state->graph->nodes->len; id++) {
        TensorState *tensor = &state->tensors[id];
        if (!tensor->activation_is_pinned && tensor->activation_bits < MAX_BITS) {
            tensor->activation_bits = MAX_BITS;
            changed = true;
        }
    }
    return changed;
}
