// What quantization has cost, layer by layer.
#include "ir/finish.h"
#include "ir/frame.h"
#include "ir/ops/conv.h"
#include "ir/quant/steps.h"
#include "ir/store.h"

typedef struct {
    FormatPlan *plan;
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
    const FormatPlan *plan = ((const Comparison *)context)->plan;
    g_autofree Loss *losses = result;
    for (guint id = 0; id < plan->graph->nodes->len; id++) {
        Loss *total = &plan->layers[id].loss;
        total->signal += losses[id].signal;
        total->noise += losses[id].noise;
        total->clipped += losses[id].clipped;
        total->values += losses[id].values;
    }
}

bool plan_measure(FormatPlan *plan, const Samples *samples, GError **error) {
    for (guint id = 0; id < plan->graph->nodes->len; id++)
        plan->layers[id].loss = (Loss){0};
    g_autoptr(Program) floats = program_new(plan->graph, IN_FLOAT);
    g_autoptr(Program) fixed = program_new(plan->graph, IN_FIXED_POINT);
    Comparison comparison = {plan, samples, floats, fixed};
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

static void set_snr(json_t *entry, const FormatPlan *plan, const Node *node) {
    if (plan->options->calibration)
        json_object_set_new(
            entry, "snr_db",
            json_real(round(100 * loss_snr_db(plan_layer(plan, node)->loss)) / 100));
}

static json_t *layer_account(const FormatPlan *plan, const Node *node) {
    Range range = EMPTY_RANGE;
    for (int c = 0; c < node->shape.channels; c++)
        range = range_join(range, range_affine((Range){0, (1 << node->format.bits) - 1},
                                               node->format.scale[c],
                                               -node->format.scale[c] * node->format.zero[c]));
    int weight_bits = node->op == &conv_operator ? ((const Conv *)node->params)->weight_bits : 0;
    json_t *entry = json_pack("{si so si si sf sf}", "node", node->id, "name",
                              json_name(node->name), "bits", node->format.bits, "weight_bits",
                              weight_bits, "low", range.low, "high", range.high);
    Loss loss = plan_layer(plan, node)->loss;
    if (plan->options->calibration)
        json_object_set_new(entry, "clipped", json_real(loss.clipped / loss.values));
    set_snr(entry, plan, node);
    return entry;
}

json_t *plan_account(const FormatPlan *plan) {
    json_t *layers = json_array(), *outputs = json_array();
    for (guint id = 0; id < plan->graph->nodes->len; id++)
        json_array_append_new(layers, layer_account(plan, graph_node(plan->graph, id)));
    for (guint i = 0; i < plan->graph->outputs->len; i++) {
        const Port *port = graph_output(plan->graph, i);
        json_t *entry = json_pack("{so}", "name", json_name(port->name));
        set_snr(entry, plan, port->node);
        json_array_append_new(outputs, entry);
    }
    return json_pack("{so so}", "layers", layers, "outputs", outputs);
}
