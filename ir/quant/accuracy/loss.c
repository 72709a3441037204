// How far the golden model is from the float model, layer by layer and metric by metric.
#include "ir/quant/accuracy/metric.h"
#include "ir/quant/steps.h"
#include "ir/run/encoding.h"
#include "ir/run/frame.h"
#include "ir/run/sample_work.h"

typedef struct {
    QuantState *state;
    Round round;
    const Samples *samples;
    const PreparedGraph *floats, *fixed;
} Comparison;

VECTORIZED static double squared_distance(const float *exact, const float *got, int64_t count) {
    enum { RUN = 64 }; // sums that run side by side
    double sums[RUN] = {0};
    for (int64_t at = 0; at < count; at += RUN)
        for (int64_t i = 0; i < MIN(RUN, count - at); i++) {
            double error = (double)exact[at + i] - got[at + i];
            sums[i] += error * error;
        }
    double total = 0;
    for (int i = 0; i < RUN; i++)
        total += sums[i];
    return total;
}

// One sample's losses.
typedef struct {
    Loss *tensors, *metrics;
} Losses;

// What the quantizer saturates on purpose is clamped in the float values too, so that it counts as
// no error.
static void compare_node(const QuantState *state, const Node *node, const float *exact,
                         const Code *codes, Losses losses) {
    int64_t size = shape_size(node->shape);
    Range unsaturated = quant_tensor(state, node)->unsaturated;
    g_autofree float *clamped = NULL;
    if (isfinite(unsaturated.low) || isfinite(unsaturated.high)) {
        clamped = g_memdup2(exact, size * sizeof *exact);
        clamp_values(clamped, size, (float)unsaturated.low, (float)unsaturated.high);
        exact = clamped;
    }
    g_autofree float *decoded = g_new(float, size);
    node_decode(node, codes, decoded);
    g_autofree Code *nearest = g_new(Code, size);
    losses.tensors[node->id] = (Loss){.noise = squared_distance(exact, decoded, size),
                                      .clipped = (double)node_encode(node, exact, nearest),
                                      .values = (double)size};
    for (guint r = 0; r < state->metrics->len; r++)
        if (quant_metric(state, r)->node == node)
            losses.metrics[r] = metric_loss(quant_metric(state, r), exact, decoded);
}

// Both lists lie in one block.
static Losses losses_at(const QuantState *state, Loss *block) {
    return (Losses){block, block + state->graph->nodes->len};
}

static bool compare_sample(void *context, int64_t sample, void **result, GError **error) {
    const Comparison *comparison = context;
    const QuantState *state = comparison->state;
    const Graph *graph = state->graph;
    g_autoptr(Frame) floats = frame_new(comparison->floats);
    g_autoptr(Frame) fixed = frame_new(comparison->fixed);
    if (!frame_load(floats, comparison->samples, sample, error) ||
        !frame_load(fixed, comparison->samples, sample, error))
        return false;
    *result = g_new0(Loss, graph->nodes->len + state->metrics->len);
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        frame_step(floats, node);
        frame_step(fixed, node);
        compare_node(state, node, floats->values[id], fixed->values[id], losses_at(state, *result));
    }
    frame_pass_state_on(floats);
    frame_pass_state_on(fixed);
    return true;
}

void loss_add(Loss *total, Loss sample) {
    total->noise += sample.noise;
    total->changed += sample.changed;
    total->clipped += sample.clipped;
    total->values += sample.values;
    total->samples++;
    total->squared_noise += sample.noise * sample.noise;
}

static void add_losses(void *context, void *result) {
    const Comparison *comparison = context;
    const QuantState *state = comparison->state;
    Losses losses = losses_at(state, result);
    for (guint id = 0; id < state->graph->nodes->len; id++)
        loss_add(&state->tensors[id].losses[comparison->round], losses.tensors[id]);
    for (guint r = 0; r < state->metrics->len; r++)
        loss_add(&quant_metric(state, r)->losses[comparison->round], losses.metrics[r]);
    g_free(result);
}

bool quant_measure(QuantState *state, Round round, const Samples *samples, GError **error) {
    for (guint id = 0; id < state->graph->nodes->len; id++)
        state->tensors[id].losses[round] = (Loss){0};
    for (guint r = 0; r < state->metrics->len; r++)
        quant_metric(state, r)->losses[round] = (Loss){0};
    g_autoptr(PreparedGraph) floats = prepared_graph_new(state->graph, IN_FLOAT);
    g_autoptr(PreparedGraph) fixed = prepared_graph_new(state->graph, IN_FIXED_POINT);
    Comparison comparison = {state, round, samples, floats, fixed};
    return for_each_sample(&(SampleWork){compare_sample, add_losses, &comparison,
                                         "measuring accuracy", state->options->progress,
                                         state->graph},
                           samples->count, error);
}

double loss_snr_db(Loss loss, double signal) {
    const Range limits = {-200, 200}; // JSON has no infinity
    return loss.noise == 0 ? limits.high
                           : range_nearest(limits, 10 * log10(signal * loss.samples / loss.noise));
}

Loss loss_with_margin(Loss loss) {
    if (loss.samples < 2)
        return loss;
    double scatter = fmax(loss.squared_noise - loss.noise * loss.noise / loss.samples, 0);
    loss.noise += 2 * sqrt(scatter * loss.samples / (loss.samples - 1));
    return loss;
}

double quant_measured_snr_db(const QuantState *state, const Node *node) {
    return loss_snr_db(quant_tensor(state, node)->losses[FINAL_ROUND],
                       quant_signal(state, node, NULL));
}

double quant_estimated_snr_db(const QuantState *state, const Node *node) {
    const Loss *losses = quant_tensor(state, node)->losses;
    double signal = quant_signal(state, node, NULL);
    return fmin(loss_snr_db(losses[VALIDATION_ROUND], signal),
                loss_snr_db(loss_with_margin(losses[FINAL_ROUND]), signal));
}
