#include "ir/quant/constants/floating.h"

#include "ir/finish.h"
#include "ir/ops/affine.h"
#include "ir/ops/conv.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/lookup.h"
#include "ir/ops/pool.h"
#include "ir/ops/softmax.h"
#include "ir/quant/calibration/covariance.h"
#include "ir/quant/calibration/statistics.h"
#include "ir/quant/constants/lookup_value.h"
#include "ir/quant/steps.h"

enum {
    STEEP = 16,   // a function is steep where it has this many times its average slope
    HEADROOM = 8, // codes reach this many times the largest value seen, at no loss of precision
    LEAST_RECIPROCAL_BITS = 7, // that the reciprocal of the largest input keeps
};

static bool may_have_pole(const Formula *formula) {
    static const char *const names[] = {"Div", "Log", "Log1p", "Pow", "Reciprocal", "Sqrt", NULL};
    for (int i = 0; i < formula->step_count; i++)
        if (g_strv_contains(names, formula->steps[i].function->name))
            return true;
    return false;
}

// The stretch at the low end of a range on which steepness is judged.
static double first_step(Range inputs) {
    return range_width(inputs) / 4096;
}

bool lookup_is_steep(const Node *node, Range inputs) {
    if (node->op != &lookup_operator || !may_have_pole(&((const Lookup *)node->params)->formula) ||
        !(range_width(inputs) > 0 && isfinite(inputs.high)))
        return false;
    double step = first_step(inputs);
    double second = lookup_value(node, inputs.low + step);
    double first_slope = fabs(second - lookup_value(node, inputs.low)) / step;
    double mean_slope = fabs(lookup_value(node, inputs.high) - second) / range_width(inputs);
    return !(first_slope <= STEEP * mean_slope); // true too where the function is undefined
}

static bool none_is_negative(const float *values, int count) {
    for (int i = 0; i < count; i++)
        if (values[i] < 0)
            return false;
    return true;
}

bool keeps_values_small(const Node *node) {
    int channels = node->shape.channels;
    if (node->op == &affine_operator)
        return none_is_negative(((const Affine *)node->params)->gain, channels);
    if (node->op == &elementwise_operator) {
        const Term *terms = ((const Elementwise *)node->params)->terms;
        return none_is_negative(terms[0].gain, channels) &&
               none_is_negative(terms[1].gain, channels);
    }
    if (node->op == &lookup_operator)
        return fabs(lookup_value(node, 0)) * STEEP < fabs(lookup_value(node, 1));
    return node->op == &pool_operator || node_traits(node).moves;
}

// Nodes that pass the same codes on to one another, and so are floating together or not at all.
// They form a union-find set, whose root holds the facts.
typedef struct CodeSharers CodeSharers;
struct CodeSharers {
    CodeSharers *parent; // NULL for the root
    Range seen, bounds;
    bool must_be_linear;
    bool needs_floating;
    bool is_reciprocal; // the result of a function that falls from a pole
};

typedef struct {
    QuantState *state;
    CodeSharers *sharers; // by node id
} FloatingSurvey;

static CodeSharers *sharers_of(const FloatingSurvey *survey, const Node *node) {
    CodeSharers *sharers = &survey->sharers[node->id];
    while (sharers->parent)
        sharers = sharers->parent;
    return sharers;
}

static bool is_floating(const FloatingSurvey *survey, const Node *node) {
    const CodeSharers *sharers = sharers_of(survey, node);
    return sharers->needs_floating && !sharers->must_be_linear && sharers->seen.low >= 0;
}

static Range channel_seen(const QuantState *state, const Node *node, int channel) {
    const TensorState *tensor = quant_tensor(state, node);
    if (!quant_is_free(state, node) || !tensor->statistics)
        return tensor->bounds[channel];
    return range_clamp(channel_extremes(tensor->statistics, channel), finish_limits(node, channel));
}

static void add_to_sharers(const FloatingSurvey *survey, const Node *node) {
    const QuantState *state = survey->state;
    CodeSharers *sharers = sharers_of(survey, node);
    Traits traits = node_traits(node);
    sharers->bounds = range_join(sharers->bounds, quant_tensor_bounds(state, node));
    sharers->must_be_linear |= quant_tensor(state, node)->activation_is_pinned ||
                               !(traits.moves || traits.rescales || node->op == &lookup_operator);
    for (int c = 0; !traits.moves && c < node->shape.channels; c++) {
        const Grid *grid = quant_grid(state, node, c);
        sharers->seen = range_join(sharers->seen, channel_seen(state, node, c));
        sharers->must_be_linear |= grid->settled || grid->required.low < 0 ||
                                   (grid->kind != GRID_FREE && node->op != &softmax_operator);
    }
    for (int k = 0; !traits.moves && k < node->input_count; k++)
        sharers_of(survey, node->inputs[k])->must_be_linear |= !traits.reads_floating;
    // The step of a given format, such as a mask's, is too coarse to align floating levels with.
    if (node->op != &elementwise_operator ||
        ((const Elementwise *)node->params)->combine == COMBINE_MUL)
        return;
    for (int k = 0; k < node->input_count; k++)
        sharers_of(survey, node->inputs[k])->must_be_linear |=
            quant_tensor(state, node->inputs[1 - k])->is_pinned;
}

static void find_sharers(const FloatingSurvey *survey) {
    const Graph *graph = survey->state->graph;
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        CodeSharers *sharers = &survey->sharers[id];
        *sharers = (CodeSharers){.seen = EMPTY_RANGE, .bounds = EMPTY_RANGE};
        for (int k = 0; node_traits(node).moves && k < node->input_count; k++)
            if (sharers_of(survey, node->inputs[k]) != sharers)
                sharers_of(survey, node->inputs[k])->parent = sharers;
    }
    for (guint id = 0; id < graph->nodes->len; id++)
        add_to_sharers(survey, graph_node(graph, id));
    for (guint i = 0; i < graph->outputs->len; i++)
        sharers_of(survey, graph_output(graph, i)->node)->must_be_linear = true;
}

static void mark_steep_lookup(const FloatingSurvey *survey, const Node *node) {
    CodeSharers *input = sharers_of(survey, node->inputs[0]);
    CodeSharers *own = sharers_of(survey, node);
    Range inputs = {fmax(input->bounds.low, 0), input->seen.high};
    if (input->seen.low < 0 || !lookup_is_steep(node, inputs))
        return;
    input->needs_floating = true;
    double last = lookup_value(node, inputs.high);
    if (last > 0 && lookup_value(node, inputs.low + first_step(inputs)) > STEEP * last) {
        own->needs_floating = true;
        own->is_reciprocal = true;
    }
}

// The clamp that cuts a band (rewrites/bands.h) for a conv with floating results; NULL for other
// nodes.
static const Node *band_of(const FloatingSurvey *survey, const Node *conv) {
    const Node *band = conv->inputs[0];
    if (conv->op != &conv_operator || !is_floating(survey, conv) || band->op != &affine_operator)
        return NULL;
    const TensorState *tensor = quant_tensor(survey->state, band);
    return band->low == 0 && !tensor->is_shared && !tensor->is_pinned ? band : NULL;
}

static void mark_if_never_negative(const FloatingSurvey *survey, const Node *node) {
    CodeSharers *sharers = sharers_of(survey, node);
    sharers->needs_floating |= sharers->bounds.low >= 0;
}

// Passes the need for floating codes back from a node to the inputs that make its small values.
static void mark_inputs(const FloatingSurvey *survey, const Node *node) {
    const Node *band = band_of(survey, node);
    if (band)
        mark_if_never_negative(survey, band->inputs[0]);
    bool passes_on = is_floating(survey, node) && keeps_values_small(node);
    // A numerator is small where its denominator is.
    for (int k = 0; node->op == &elementwise_operator && k < node->input_count; k++)
        passes_on |= sharers_of(survey, node->inputs[k])->is_reciprocal &&
                     ((const Elementwise *)node->params)->combine == COMBINE_MUL;
    for (int k = 0; passes_on && k < node->input_count; k++)
        mark_if_never_negative(survey, node->inputs[k]);
}

// The largest value that a reciprocal gets a code for: twice the result for the smallest input
// step, or less if the result for the largest input would otherwise keep too few bits.
static double reciprocal_limit(const QuantState *state, const Node *node) {
    const Grid *input = quant_grid(state, node->inputs[0], 0);
    double least = lookup_value(node, input->range.high);
    return fmin(2 * lookup_value(node, input->scale),
                ldexp(least, FLOATING_LEVEL_BITS - LEAST_RECIPROCAL_BITS));
}

// What a node makes of all values that its only input has codes for.
static Range *ranges_from_input(const QuantState *state, const Node *node) {
    const Node *input = node->inputs[0];
    g_autofree Range *covered = g_new(Range, input->shape.channels);
    for (int c = 0; c < input->shape.channels; c++)
        covered[c] = quant_grid(state, input, c)->range;
    Range *ranges = g_new(Range, node->shape.channels);
    node->op->bound(node, (const Range *[]){covered}, ranges);
    return ranges;
}

// All channels get one scale, so that the weights of quiet ones keep their bits.
static void cover_band(const QuantState *state, const Node *band) {
    g_autofree Range *ranges = ranges_from_input(state, band);
    Range range = {0, 0};
    for (int c = 0; c < band->shape.channels; c++)
        range = range_include(range, finish_value(band, c, ranges[c].high));
    for (int c = 0; c < band->shape.channels; c++) {
        Grid *grid = quant_grid(state, band, c);
        if (!quant_tensor(state, band)->activation_is_pinned)
            grid->top = (1 << MAX_BITS) - 1;
        grid_cover(grid, range);
    }
}

// Gives a node's grids the levels of floating codes, and ranges from zero up.
static void cover_floating(const FloatingSurvey *survey, const Node *node) {
    QuantState *state = survey->state;
    TensorState *tensor = quant_tensor(state, node);
    const Node *band = band_of(survey, node);
    if (band)
        cover_band(state, band);
    g_autofree Range *reached = band ? ranges_from_input(state, node) : NULL;
    bool is_reciprocal = sharers_of(survey, node)->is_reciprocal && node->op == &lookup_operator;
    if (is_reciprocal)
        tensor->unsaturated.high = reciprocal_limit(state, node);
    for (int c = 0; c < node->shape.channels; c++) {
        Grid *grid = quant_grid(state, node, c);
        double seen = channel_seen(state, node, c).high;
        double bound = fmax(tensor->bounds[c].high, seen);
        double high = fmax(grid->range.high, fmin(HEADROOM * seen, bound));
        if (band)
            high = fmax(high, reached[c].high);
        if (is_reciprocal)
            high = fmin(tensor->unsaturated.high, bound);
        if (grid_is_floating(grid)) // it is shared with an earlier channel
            high = fmax(high, grid->range.high);
        grid->top = (1 << FLOATING_LEVEL_BITS) - 1;
        grid_cover(grid, (Range){0, high});
    }
    // Making up for the mean error of the weights would add an offset that swamps small sums.
    g_clear_pointer(&tensor->covariance, covariance_free);
}

void quant_choose_floating(QuantState *state) {
    const Graph *graph = state->graph;
    g_autofree CodeSharers *sharers = g_new0(CodeSharers, graph->nodes->len);
    FloatingSurvey survey = {state, sharers};
    find_sharers(&survey);
    for (guint id = 0; id < graph->nodes->len; id++)
        if (graph_node(graph, id)->op == &lookup_operator)
            mark_steep_lookup(&survey, graph_node(graph, id));
    for (guint id = graph->nodes->len; id-- > 0;)
        if (graph_node(graph, id)->input_count > 0)
            mark_inputs(&survey, graph_node(graph, id));
    for (guint id = 0; id < graph->nodes->len; id++) {
        Node *node = graph_node(graph, id);
        node->format.is_floating = is_floating(&survey, node);
        if (node->format.is_floating && !node_traits(node).moves)
            cover_floating(&survey, node);
    }
}
