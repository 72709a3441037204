#include "ir/quant/calibration/quiet_channels.h"

#include "ir/ops/elementwise.h"
#include "ir/ops/lookup.h"
#include "ir/quant/steps.h"

#include <stdlib.h>

// From this width on, a product has room for a gate that is wide open. Each bit less halves the
// room, since it costs precision wherever a gate is meant to stay almost closed.
enum { OPEN_GATE_BITS = 13 };

static int compare_doubles(const void *a, const void *b) {
    return compare_numbers(*(const double *)a, *(const double *)b);
}

// The width of the channel's values that get past the clamp.
static double used_width(const TensorState *tensor, int channel) {
    return fmin(range_width(channel_extremes(tensor->statistics, channel)),
                range_width(tensor->profile[channel].seen));
}

// For each channel, the width at which its noise would matter as much as the average channel's
// does. It is infinite where that is unknown.
static double *fair_widths(const TensorState *tensor, int channels) {
    double power = 0; // of the average channel's noise at the outputs, up to a factor
    double *widths = g_new(double, channels);
    for (int c = 0; c < channels; c++)
        power += tensor->profile[c].sensitivity * pow(used_width(tensor, c), 2) / channels;
    for (int c = 0; c < channels; c++)
        widths[c] = power > 0 ? sqrt(power / tensor->profile[c].sensitivity) : INFINITY;
    return widths;
}

// The largest of three floors: a share of the median channel's reach, which shrinks as a standard
// error does; the whole tensor's range, which counts only for a handful of values; and 2^-12 of the
// widest channel. The factors are empirical (docs/quantization.md, "With samples").
static double shared_least_reach(const Statistics *statistics, Shape shape, int64_t samples) {
    g_autofree double *widths = g_new(double, shape.channels);
    for (int c = 0; c < shape.channels; c++)
        widths[c] = range_width(channel_extremes(statistics, c));
    qsort(widths, shape.channels, sizeof *widths, compare_doubles);
    double values = (double)(shape_pixels(shape) * samples); // per channel
    double median_reach = widths[shape.channels / 2] / 2;
    double whole_width = range_width(range_include(tensor_extremes(statistics, shape.channels), 0));
    double reach = fmax(median_reach * 1.6 / sqrt(values), whole_width / (values * values));
    return fmax(reach, widths[shape.channels - 1] / 4096);
}

void reserve_least_reach(const QuantState *state, const Node *node) {
    const TensorState *tensor = quant_tensor(state, node);
    double shared = shared_least_reach(tensor->statistics, node->shape, state->samples->count);
    // A small channel to which the outputs are sensitive is in other units, and not a quiet one.
    g_autofree double *fair = fair_widths(tensor, node->shape.channels);
    for (int c = 0; c < node->shape.channels; c++)
        tensor->statistics->channels[c].least_reach = fmax(fmin(shared, fair[c]), 1e-20);
}

void reserve_by_patterns(Statistics *seen, const Statistics *patterns, int channels,
                         double weight) {
    g_autofree double *ratios = g_new(double, channels);
    int count = 0;
    for (int c = 0; c < channels; c++)
        if (range_width(channel_extremes(patterns, c)) > 0)
            ratios[count++] =
                range_width(channel_extremes(seen, c)) / range_width(channel_extremes(patterns, c));
    qsort(ratios, count, sizeof *ratios, compare_doubles);
    for (int c = 0; count > 0 && c < channels; c++)
        seen->channels[c].unseen =
            weight * ratios[count / 2] * range_width(channel_extremes(patterns, c)) / 2;
}

void reserve_by_sensitivity(const QuantState *state, const Node *node) {
    const TensorState *tensor = quant_tensor(state, node);
    // The inputs of a softmax share one range, so a quiet class has that of the loudest already.
    if (quant_grid(state, node, 0)->kind == GRID_CLAIMED && !node_is_function(node))
        return;
    int channels = node->shape.channels;
    double share = 2 / sqrt((double)shape_pixels(node->shape));
    double widest = 0;
    for (int c = 0; c < channels; c++)
        widest = fmax(widest, used_width(tensor, c));
    // The widest channels of a memory only count steps, and say nothing of what the others may do.
    if (tensor->is_memory)
        widest = quant_median_width(state, node);
    g_autofree double *fair = fair_widths(tensor, channels);
    for (int c = 0; c < channels; c++) {
        double *unseen = &tensor->statistics->channels[c].unseen;
        *unseen = hypot(*unseen, fmin(share * fair[c], widest));
    }
}

// Whether the node stays within -1 to 1 for any input, as a sigmoid does.
static bool is_gate(const QuantState *state, const Node *node) {
    for (int c = 0; c < node->shape.channels; c++)
        if (range_magnitude(quant_tensor(state, node)->bounds[c]) > 1)
            return false;
    return true;
}

// What each channel may hold: the bounds of a gate, or else what the samples show.
static Range *open_ranges(const QuantState *state, const Node *node) {
    const TensorState *tensor = quant_tensor(state, node);
    bool has_bounds = is_gate(state, node);
    Range *ranges = g_new(Range, node->shape.channels);
    for (int c = 0; c < node->shape.channels; c++)
        ranges[c] = has_bounds ? tensor->bounds[c] : tensor->profile[c].seen;
    return ranges;
}

// What a gate or a product with one holds when the gate is wide open; NULL for other nodes.
static Range *ranges_when_open(const QuantState *state, const Node *node) {
    if (node->op == &lookup_operator && is_gate(state, node))
        return open_ranges(state, node);
    if (node->op != &elementwise_operator ||
        ((const Elementwise *)node->params)->combine != COMBINE_MUL ||
        is_gate(state, node->inputs[0]) == is_gate(state, node->inputs[1]))
        return NULL;
    g_autofree Range *first = open_ranges(state, node->inputs[0]);
    g_autofree Range *second = open_ranges(state, node->inputs[1]);
    Range *products = g_new(Range, node->shape.channels);
    node->op->bound(node, (const Range *[]){first, second}, products);
    return products;
}

void reserve_for_closed_gates(const QuantState *state, const Node *node, int bits, Range *ranges) {
    g_autofree Range *open = ranges_when_open(state, node);
    double share = fmin(exp2(bits - OPEN_GATE_BITS), 1);
    for (int c = 0; open && c < node->shape.channels; c++) {
        Range room = range_affine(open[c], share, 0);
        ranges[c] = range_join(ranges[c], range_clamp(room, open[c]));
    }
}
