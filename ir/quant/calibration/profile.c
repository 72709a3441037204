// A first run of the float model on all samples: where each channel's values lie, and how close a
// classifier's decisions are.
#include "ir/quant/accuracy/metric.h"
#include "ir/quant/calibration/summary.h"
#include "ir/quant/steps.h"
#include "ir/run/frame.h"
#include "ir/run/sample_work.h"

// A channel whose deviation is below this share of its mean shows only the rounding of floats.
static const double least_variation = 0x1p-20;

typedef struct {
    QuantState *state;
    const PreparedGraph *prepared_graph;
} Profiler;

static bool profile_sample(void *context, int64_t sample, void **result, GError **error) {
    const Profiler *profiler = context;
    const QuantState *state = profiler->state;
    const Graph *graph = state->graph;
    g_autoptr(Frame) frame = frame_new(profiler->prepared_graph);
    g_autoptr(GPtrArray) summaries = g_ptr_array_new_with_free_func(g_free);
    if (!frame_load(frame, state->samples, sample, error))
        return false;
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        frame_step(frame, node);
        g_ptr_array_add(summaries, summary_new(node, frame->values[id]));
        if (!node_traits(node).moves &&
            !summary_check(summaries->pdata[id], state, node, sample, error))
            return false;
        for (guint r = 0; r < state->metrics->len; r++) {
            Metric *metric = quant_metric(state, r);
            if (metric->node == node && metric->decisions)
                decisions_observe(metric->decisions, node->shape, frame->values[id]);
        }
    }
    frame_pass_state_on(frame);
    *result = g_steal_pointer(&summaries);
    return true;
}

// Until all samples are in, `variance` holds the mean square.
static void add_summaries(void *context, void *result) {
    const QuantState *state = ((const Profiler *)context)->state;
    g_autoptr(GPtrArray) summaries = result;
    for (guint id = 0; id < summaries->len; id++) {
        const Summary *summary = summaries->pdata[id];
        Shape shape = graph_node(state->graph, id)->shape;
        double values = (double)(shape_pixels(shape) * state->samples->count);
        TensorState *tensor = &state->tensors[id];
        double peak = 0;
        for (int c = 0; c < shape.channels; c++) {
            ChannelProfile *profile = &tensor->profile[c];
            Range seen = {-summary->extreme[LOW_SIDE][c], summary->extreme[HIGH_SIDE][c]};
            profile->seen = range_join(profile->seen, seen);
            profile->mean += summary->sum[c] / values;
            profile->variance += summary->squares[c] / values;
            peak = greater(peak, range_magnitude(seen));
        }
        if (peak > 0 && (tensor->least_peak == 0 || peak < tensor->least_peak))
            tensor->least_peak = peak;
    }
}

static void finish_profile(ChannelProfile *profile) {
    // Padding that a maximum ignores is minus infinity, and says nothing of the data.
    if (!isfinite(profile->variance))
        *profile = (ChannelProfile){0};
    profile->variance -= profile->mean * profile->mean;
    if (profile->variance <= pow(least_variation * profile->mean, 2))
        profile->variance = 0;
}

bool quant_profile(QuantState *state, GError **error) {
    const Graph *graph = state->graph;
    for (guint id = 0; id < graph->nodes->len; id++) {
        int channels = graph_node(graph, id)->shape.channels;
        state->tensors[id].profile = g_new(ChannelProfile, channels);
        for (int c = 0; c < channels; c++)
            state->tensors[id].profile[c] = (ChannelProfile){.seen = EMPTY_RANGE};
    }
    g_autoptr(PreparedGraph) prepared_graph = prepared_graph_new(graph, IN_FLOAT);
    SampleWork work = {
        profile_sample,           add_summaries, &(Profiler){state, prepared_graph}, "profiling",
        state->options->progress, graph};
    if (!for_each_sample(&work, state->samples->count, error))
        return false;
    for (guint id = 0; id < graph->nodes->len; id++)
        for (int c = 0; c < graph_node(graph, id)->shape.channels; c++)
            finish_profile(&state->tensors[id].profile[c]);
    return true;
}

Range quant_seen_range(const QuantState *state, const Node *node) {
    Range seen = EMPTY_RANGE;
    for (int c = 0; c < node->shape.channels; c++)
        seen = range_join(seen, quant_tensor(state, node)->profile[c].seen);
    return seen;
}

static int compare_doubles(const void *a, const void *b) {
    return compare_numbers(*(const double *)a, *(const double *)b);
}

double quant_median_width(const QuantState *state, const Node *node) {
    int channels = node->shape.channels;
    g_autofree double *widths = g_new(double, channels);
    for (int c = 0; c < channels; c++)
        widths[c] = range_width(quant_tensor(state, node)->profile[c].seen);
    qsort(widths, channels, sizeof *widths, compare_doubles);
    return widths[channels / 2];
}

double quant_signal(const QuantState *state, const Node *node, const bool *channels) {
    const ChannelProfile *profile = quant_tensor(state, node)->profile;
    double variation = 0;
    double level = 0;
    for (int c = 0; c < node->shape.channels; c++) {
        if (channels && !channels[c])
            continue;
        variation += profile[c].variance;
        level += profile[c].mean * profile[c].mean;
    }
    return (variation > 0 ? variation : level) * (double)shape_pixels(node->shape);
}
