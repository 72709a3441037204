// How far the golden model is from the float model, layer by layer.
#include "ir/finish.h"
#include "ir/frame.h"
#include "ir/ops/argmax.h"
#include "ir/ops/softmax.h"
#include "ir/quant/steps.h"

typedef struct {
    FormatPlan *plan;
    Round round;
    const Samples *samples;
    const Program *floats, *fixed;
} Comparison;

VECTORIZED Loss loss_between(const float *exact, const float *got, int64_t count) {
    enum { RUN = 64 }; // sums that run side by side
    double signal[RUN] = {0}, noise[RUN] = {0};
    for (int64_t at = 0; at < count; at += RUN)
        for (int64_t i = 0; i < MIN(RUN, count - at); i++) {
            double value = exact[at + i], error = value - got[at + i];
            signal[i] += value * value;
            noise[i] += error * error;
        }
    Loss loss = {.values = (double)count};
    for (int i = 0; i < RUN; i++) {
        loss.signal += signal[i];
        loss.noise += noise[i];
    }
    return loss;
}

static Loss compare_node(const Node *node, Range distinct, const float *exact, const Code *codes) {
    int64_t size = shape_size(node->shape);
    g_autofree float *clamped = NULL;
    if (isfinite(distinct.low) || isfinite(distinct.high)) {
        exact = clamped = g_memdup2(exact, size * sizeof *exact);
        clamp_values(clamped, size, (float)distinct.low, (float)distinct.high);
    }
    g_autofree float *decoded = g_new(float, size);
    node_decode(node, codes, decoded);
    Loss loss = loss_between(exact, decoded, size);
    g_autofree Code *nearest = g_new(Code, size);
    loss.clipped = (double)node_encode(node, exact, nearest);
    return loss;
}

static bool compare_sample(void *context, int64_t sample, void **result, GError **error) {
    const Comparison *comparison = context;
    const Graph *graph = comparison->plan->graph;
    g_autoptr(Frame) floats = frame_new(comparison->floats);
    g_autoptr(Frame) fixed = frame_new(comparison->fixed);
    if (!frame_load(floats, comparison->samples, sample, error) ||
        !frame_load(fixed, comparison->samples, sample, error))
        return false;
    Loss *losses = *result = g_new(Loss, graph->nodes->len);
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        frame_step(floats, node);
        frame_step(fixed, node);
        losses[id] = compare_node(node, comparison->plan->layers[id].distinct, floats->values[id],
                                  fixed->values[id]);
    }
    return true;
}

static void add_losses(void *context, void *result) {
    const Comparison *comparison = context;
    const FormatPlan *plan = comparison->plan;
    g_autofree Loss *losses = result;
    for (guint id = 0; id < plan->graph->nodes->len; id++) {
        Loss *total = &plan->layers[id].losses[comparison->round];
        total->signal += losses[id].signal;
        total->noise += losses[id].noise;
        total->clipped += losses[id].clipped;
        total->values += losses[id].values;
        total->samples++;
        total->squared_noise += losses[id].noise * losses[id].noise;
    }
}

bool plan_measure(FormatPlan *plan, Round round, const Samples *samples, GError **error) {
    for (guint id = 0; id < plan->graph->nodes->len; id++)
        plan->layers[id].losses[round] = (Loss){0};
    g_autoptr(Program) floats = program_new(plan->graph, IN_FLOAT);
    g_autoptr(Program) fixed = program_new(plan->graph, IN_FIXED_POINT);
    Comparison comparison = {plan, round, samples, floats, fixed};
    return for_each_sample(&(SampleWork){compare_sample, add_losses, &comparison,
                                         "measuring accuracy", plan->options->progress},
                           samples->count, error);
}

double loss_snr_db(Loss loss) {
    const double limit = 200; // JSON has no infinity
    return loss.noise == 0
               ? limit
               : range_nearest((Range){-limit, limit}, 10 * log10(loss.signal / loss.noise));
}

// Where a few samples hold most of the noise, as a classifier's borderline ones do, other data may
// well hold more. So the noise gets two standard errors added.
static Loss with_margin(Loss loss) {
    if (loss.samples < 2)
        return loss;
    double scatter = fmax(loss.squared_noise - loss.noise * loss.noise / loss.samples, 0);
    loss.noise += 2 * sqrt(scatter * loss.samples / (loss.samples - 1));
    return loss;
}

double plan_layer_snr_db(const FormatPlan *plan, const Node *node) {
    const Loss *losses = plan_layer(plan, node)->losses;
    return fmin(loss_snr_db(losses[REHEARSAL]), loss_snr_db(with_margin(losses[FINAL_ROUND])));
}

// The input of the softmax or argmax that makes an output, or NULL if none does.
static const Node *class_scores(const Port *output) {
    const Node *scores = NULL;
    for (const Node *node = output->node; node->input_count == 1; node = node->inputs[0])
        if (node->op == &softmax_operator || node->op == &argmax_operator)
            scores = node->inputs[0];
        else if (!node_traits(node).moves)
            break;
    return scores;
}

// Samples of a clear class show no noise, and all of a few may be such. Their scores do.
double plan_output_snr_db(const FormatPlan *plan, const Port *output) {
    const Node *scores = class_scores(output);
    double snr = plan_layer_snr_db(plan, output->node);
    return scores ? fmin(snr, plan_layer_snr_db(plan, scores)) : snr;
}

// Widening stops at the first estimate that passes, and a classifier's may pass by luck.
double widened_snr_db(const Port *output) {
    return REQUIRED_SNR_DB + (class_scores(output) ? 2 : 0);
}
