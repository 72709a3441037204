// The range of each channel: its mean, and on each side its reach (reaches.h) times a margin that
// all channels of the tensor share. The methods of --clipping differ only in how they choose the
// margins. The default's constants were chosen with the accuracy table of docs/quantization.md in
// view.
#include "base/integers.h"
#include "ir/finish.h"
#include "ir/loops.h"
#include "ir/ops/embedding.h"
#include "ir/quant/calibration/quiet_channels.h"
#include "ir/quant/steps.h"

// A channel that is nearly always clamped, such as a dead ReLU, still gets this share of its reach
// on the open side of the clamp.
static const double least_opening = 0.3;

static const double default_quantile = 0.9999;

// The margins that are tried: 2^(i / MARGINS_PER_OCTAVE), from 1/8 to 2.8.
enum { MARGINS_PER_OCTAVE = 16, LEAST_MARGIN_INDEX = -48, MOST_MARGIN_INDEX = 24 };

enum { CHANNELS_IN_ESTIMATE = 256 }; // at most, for the mean step of a tensor

// The margins of one tensor while they are being chosen.
typedef struct {
    const Node *node;
    const TensorState *tensor;
    int top; // the largest code
    double margins[SIDES];
} MarginChoice;

static Range channel_range(const MarginChoice *choice, int channel) {
    const Statistics *statistics = choice->tensor->statistics;
    double mean = statistics->channels[channel].mean;
    double below = choice->margins[LOW_SIDE] * channel_reach(statistics, channel, LOW_SIDE);
    double above = choice->margins[HIGH_SIDE] * channel_reach(statistics, channel, HIGH_SIDE);
    Range limits = finish_limits(choice->node, channel);
    Range range = {lesser(mean - below, limits.high - least_opening * below),
                   greater(mean + above, limits.low + least_opening * above)};
    range = range_join(range, statistics->channels[channel].varied);
    Range seen = range_clamp(channel_extremes(statistics, channel), limits);
    return range_clamp(range, range_join(choice->tensor->bounds[channel], seen));
}

static double bin_centre(int bin) {
    return (bin + 0.5) / BINS_PER_REACH;
}

// The squared error that the margins would cause, in squared reaches and summed over all values:
// rounding noise of step^2 / 12, plus `penalty` times what is clipped on this side.
static double expected_error(const MarginChoice *choice, int side, double penalty) {
    const Statistics *statistics = choice->tensor->statistics;
    int channels = choice->node->shape.channels;
    int stride = 1 + channels / CHANNELS_IN_ESTIMATE;
    int counted = 0;
    double squared_steps = 0;
    double clipping = 0;
    for (int c = 0; c < channels; c += stride, counted++) {
        double step = range_width(channel_range(choice, c)) / choice->top /
                      channel_reach(statistics, c, side);
        squared_steps += step * step;
    }
    for (int bin = (int)(choice->margins[side] * BINS_PER_REACH); bin < TAIL_BINS; bin++) {
        // The bin that starts at 1 holds the values that equal an extreme.
        double excess = (bin == BINS_PER_REACH ? 1 : bin_centre(bin)) - choice->margins[side];
        if (statistics->tails[side][bin] && excess > 0)
            clipping += (double)statistics->tails[side][bin] * excess * excess;
    }
    return (double)statistics->unclamped * squared_steps / counted / 12 + penalty * clipping;
}

static double margin_of_least_error(MarginChoice choice, int side, double penalty) {
    double best = 1;
    double least = INFINITY;
    for (int i = MOST_MARGIN_INDEX; i >= LEAST_MARGIN_INDEX; i--) {
        choice.margins[side] = exp2((double)i / MARGINS_PER_OCTAVE);
        double error = expected_error(&choice, side, penalty);
        if (error < least) {
            least = error;
            best = choice.margins[side];
        }
    }
    return best;
}

// The least margin from 1/8 to 1 that leaves at most 1 - quantile of the values outside.
static double margin_at_quantile(const int64_t *tail, double values, double quantile) {
    double beyond = 0;
    int bin = BINS_PER_REACH;
    for (; bin > BINS_PER_REACH / 8; bin--) {
        beyond += (double)tail[bin];
        if (beyond > (1 - quantile) * values)
            break;
    }
    return fmin((bin + 1.0) / BINS_PER_REACH, 1);
}

// The Kullback-Leibler divergence between two histograms of `bins` bins: the tail with all that
// lies beyond clipped into the last bin, and the unclipped part merged into `levels` steps. Half a
// count is added to the latter, so that an empty bin does not make it infinite.
static double divergence(const int64_t *tail, int bins, int levels) {
    double kept = 0, total = 0, sum = 0;
    for (int bin = 0; bin < TAIL_BINS; bin++) {
        total += (double)tail[bin];
        kept += bin < bins ? (double)tail[bin] : 0;
    }
    int width = (int)ceil_div(bins, levels);
    for (int first = 0; first < bins; first += width) {
        int end = MIN(first + width, bins);
        double blurred = 0;
        for (int bin = first; bin < end; bin++)
            blurred += (double)tail[bin] / (end - first);
        for (int bin = first; bin < end; bin++) {
            double p = ((double)tail[bin] + (bin == bins - 1 ? total - kept : 0)) / total;
            sum += p > 0 ? p * log(p * (kept + 0.5) / (blurred + 0.5 / bins)) : 0;
        }
    }
    return sum;
}

static double margin_of_least_divergence(const int64_t *tail, int top) {
    int best = BINS_PER_REACH + 1;
    for (int bins = best - 1; bins >= BINS_PER_REACH / 4; bins--)
        if (divergence(tail, bins, (top + 1) / 2) < divergence(tail, best, (top + 1) / 2))
            best = bins;
    return fmin((double)best / BINS_PER_REACH, 1);
}

// The bits that are kept for data unlike the samples: a quarter of those beyond 8, or half if the
// samples are not to be trusted. A result that ends the network or a reduction is often wider than
// the values that it was computed from, and half of that excess holds nothing but their noise.
static double headroom_bits(const QuantState *state, const Node *node, int bits) {
    double headroom = (bits - 8) / (quant_trusts_samples(state) ? 4.0 : 2.0);
    int precision = 8;
    for (int k = 0; k < node->input_count; k++)
        precision = MAX(precision, quant_tensor(state, node->inputs[k])->activation_bits);
    bool is_last = quant_tensor(state, node)->use >= USE_REDUCED && node->input_count > 0;
    return is_last ? fmax(headroom, (bits - precision) / 2.0) : headroom;
}

// How much more a clipping error weighs than rounding noise of the same power. Such errors all have
// one sign and come in patches. In a tensor of one pixel they hit the strongest features, which
// carry the decision.
static double clipping_penalty(const Node *node, int bits) {
    if (bits < 6)
        return 1;
    return shape_pixels(node->shape) == 1 ? 16 : 2;
}

static double choose_margin(const MarginChoice *choice, int side, const QuantState *state) {
    const QuantizeOptions *options = state->options;
    const int64_t *tail = choice->tensor->statistics->tails[side];
    double values = (double)(shape_size(choice->node->shape) * state->samples->count);
    int bits = unsigned_bits(choice->top);
    switch (options->clipping) {
    case CLIP_NONE:
        return 1;
    case CLIP_MSE:
        return fmin(margin_of_least_error(*choice, side, 1), 1);
    case CLIP_KL:
        return margin_of_least_divergence(tail, choice->top);
    case CLIP_QUANTILE:
        return margin_at_quantile(tail, values,
                                  options->quantile > 0 ? options->quantile : default_quantile);
    default: {
        double margin = margin_of_least_error(*choice, side, clipping_penalty(choice->node, bits));
        if (state->samples->count == 1) // nothing could be held out, so nothing speaks for clipping
            margin = 1.5 * fmax(margin, 1);
        return bits > 8 ? fmax(margin, exp2(headroom_bits(state, choice->node, bits))) : margin;
    }
    }
}

static void calibrated_ranges(const QuantState *state, MarginChoice choice, Range *ranges) {
    // Each side's margin changes the step that the other side sees, so both are chosen twice.
    for (int pass = 0; pass < 2; pass++)
        for (int side = HIGH_SIDE; side >= LOW_SIDE; side--)
            choice.margins[side] = choose_margin(&choice, side, state);
    for (int c = 0; c < choice.node->shape.channels; c++)
        ranges[c] = channel_range(&choice, c);
    if (state->options->clipping == CLIP_DEFAULT && !node_is_clamped(choice.node))
        reserve_for_closed_gates(state, choice.node, unsigned_bits(choice.top), ranges);
}

// How many times wider than on the patterns a range is made: at 16 bits from 4 in the first layer
// to 32 in the last, and less for fewer bits. Real data excites a trained network more than
// patterns do, and the more so the deeper the layer; noise, on the other hand, does most harm in
// the first layers.
static double assumed_headroom(const QuantState *state, MarginChoice choice, double widest) {
    double depth = (choice.node->id + 1.0) / state->graph->nodes->len;
    double octaves = (2 + 3 * depth) * MAX(unsigned_bits(choice.top) - 7, 0) / (MAX_BITS - 7);
    double limit = quant_grid(state, choice.node, 0)->headroom_limit;
    return limit > 0 ? fmin(exp2(octaves), fmax(limit / widest, 2)) : exp2(octaves);
}

// Made-up patterns tell how large a tensor gets, but not which of its channels real data excites.
static void assumed_ranges(const QuantState *state, MarginChoice choice, Range *ranges) {
    const Statistics *statistics = choice.tensor->statistics;
    int channels = choice.node->shape.channels;
    double widest = 0;
    for (int c = 0; c < channels; c++)
        widest = fmax(widest, range_width(channel_extremes(statistics, c)));
    double headroom = assumed_headroom(state, choice, widest);
    for (int c = 0; c < channels; c++) {
        Range seen = channel_extremes(statistics, c);
        Range limits = finish_limits(choice.node, c);
        double spare = (headroom * fmax(range_width(seen), widest / 2) - range_width(seen)) / 2;
        Range range = {fmin(seen.low, limits.high) - spare, fmax(seen.high, limits.low) + spare};
        Range bounds = range_join(choice.tensor->bounds[c], range_clamp(seen, limits));
        range = range_clamp(range, bounds);
        // Bounds hold for all inputs, which is worth up to one bit of the headroom.
        bool is_affordable = range_width(bounds) <= range_width(range) * CLAMP(headroom / 2, 1, 2);
        ranges[c] = is_affordable ? bounds : range;
    }
}

// A channel that is constant, or nearly so, would get a step of zero. Its range is stretched to
// include zero, and if it is zero itself, to a sixteenth of the widest channel.
static void open_constant_channels(Range *ranges, int channels) {
    double widest = 0;
    for (int c = 0; c < channels; c++)
        widest = fmax(widest, range_width(ranges[c]));
    for (int c = 0; c < channels; c++) {
        if (range_width(ranges[c]) <= range_magnitude(ranges[c]) / 1024 &&
            range_width(ranges[c]) <= widest / 1024)
            ranges[c] = range_include(ranges[c], 0);
        if (range_width(ranges[c]) == 0)
            ranges[c].high = widest > 0 ? widest / 16 : 1;
    }
}

static void cover_node(QuantState *state, const Node *node) {
    int channels = node->shape.channels;
    const TensorState *tensor = quant_tensor(state, node);
    MarginChoice choice = {node, tensor, quant_grid(state, node, 0)->top, {1, 1}};
    g_autofree Range *ranges = g_new(Range, channels);
    if (state->calibration)
        calibrated_ranges(state, choice, ranges);
    else
        assumed_ranges(state, choice, ranges);
    // Constants, tables, and inputs of a stated range are known in full.
    bool is_known =
        (node->input_count == 0 && !node_traits(node).delays) || node->op == &embedding_operator;
    for (int c = 0; is_known && c < channels; c++)
        if (isfinite(range_width(tensor->bounds[c])))
            ranges[c] = tensor->bounds[c];
    for (int c = 0; node->needs.low < node->needs.high && c < channels; c++)
        ranges[c] = range_join(ranges[c], (Range){node->needs.low, node->needs.high});
    open_constant_channels(ranges, channels);
    for (int c = 0; c < channels; c++) {
        Grid *grid = quant_grid(state, node, c);
        tensor->own_widths[c] = range_width(ranges[c]);
        grid_cover(grid, range_join(grid->range, ranges[c]));
    }
}

// A long stream takes its state where the samples did not. So state that has bounds, as an LSTM's
// hidden state has, gets codes for all of them, if that costs its widest channel at most two bits.
static void cover_state(QuantState *state, const Node *node) {
    const TensorState *tensor = quant_tensor(state, node);
    double affordable = 4 * range_width(quant_seen_range(state, node));
    for (int c = 0; c < node->shape.channels; c++) {
        Grid *grid = quant_grid(state, node, c);
        if (range_width(tensor->bounds[c]) <= affordable)
            grid_cover(grid, range_join(grid->range, tensor->bounds[c]));
    }
}

// Lets scores (scores.c) reach their bounds, unless they are stored, where bits are expensive.
static void cover_scores(QuantState *state, const Node *node) {
    const TensorState *tensor = quant_tensor(state, node);
    bool has_transition = tensor->transition.low <= tensor->transition.high;
    for (int c = 0; (tensor->is_score || has_transition) && c < node->shape.channels; c++) {
        Grid *grid = quant_grid(state, node, c);
        Range needed = tensor->is_score ? tensor->bounds[c]
                                        : range_clamp(tensor->transition, tensor->bounds[c]);
        if (grid->kind == GRID_FREE && grid->use != USE_STORED && isfinite(range_width(needed)))
            grid_cover(grid, range_join(grid->range, needed));
    }
}

void quant_cover_ranges(QuantState *state) {
    for (guint id = 0; id < state->graph->nodes->len; id++)
        if (quant_is_free(state, graph_node(state->graph, id)))
            cover_node(state, graph_node(state->graph, id));
    for (guint id = 0; id < state->graph->nodes->len; id++)
        cover_scores(state, graph_node(state->graph, id));
    for (guint id = 0; id < state->graph->nodes->len; id++)
        if (node_is_state(graph_node(state->graph, id)))
            cover_state(state, graph_node(state->graph, id));
}
