// Which values a tensor can take, as far as integer inputs, quantizers and clamps tell.
#include "ir/ops/affine.h"
#include "ir/ops/gather.h"
#include "ir/passes/rewrite.h"
#include "ir/whole_inputs.h"

// With a tolerance, since scales come from the file in single precision.
static bool is_nearly_whole(double value) {
    return fabs(value - rint(value)) <= 1e-4 + 1e-6 * fabs(value);
}

bool levels_include(Levels levels, double value) {
    return levels.step > 0 && is_nearly_whole((value - levels.origin) / levels.step);
}

typedef struct {
    Rewriter *rewriter;
    const Node *node;
    Levels *levels;
} LevelJoin;

static void join_source(void *context, int channel, int input, int source_channel) {
    const LevelJoin *join = context;
    Levels *levels = &join->levels[channel];
    Levels source = levels_of(join->rewriter, join->node->inputs[input])[source_channel];
    bool is_first = levels->range.low > levels->range.high;
    bool agree = is_first || (levels->step == source.step && levels->origin == source.origin);
    *levels =
        (Levels){agree ? source.step : 0, source.origin, range_join(levels->range, source.range)};
}

static void move_levels(Rewriter *rewriter, const Node *node, Levels *levels) {
    for (int c = 0; c < node->shape.channels; c++)
        levels[c].range = EMPTY_RANGE;
    node->op->sources(node, join_source, &(LevelJoin){rewriter, node, levels});
    if (node->op != &gather_operator || !gather_fills(node))
        return;
    double fill = ((const Gather *)node->params)->fill;
    for (int c = 0; c < node->shape.channels; c++) {
        levels[c].step = levels_include(levels[c], fill) ? levels[c].step : 0;
        levels[c].range = range_include(levels[c].range, fill);
    }
}

// Before the affine's clamp.
static Levels affine_levels(Rewriter *rewriter, const Node *node, int channel) {
    const Affine *affine = node->params;
    Levels input = levels_of(rewriter, node->inputs[0])[channel];
    double gain = affine->gain[channel];
    double bias = affine->bias[channel];
    return (Levels){fabs(gain) * input.step, gain * input.origin + bias,
                    range_affine(input.range, gain, bias)};
}

static Levels own_levels(Rewriter *rewriter, const Node *node, int channel) {
    const Port *port = rewriter->ports[node->id];
    Levels levels = {.range = finish_limits(node, channel)};
    int low, high;
    if (node->quantizer)
        levels.step = node->quantizer->scale[channel];
    else if (port && port_whole_numbers(port, &low, &high))
        levels = (Levels){1, 0, {low, high}};
    else if (node->op == &affine_operator && !node_is_clamped(node))
        levels = affine_levels(rewriter, node, channel);
    return levels;
}

const Levels *levels_of(Rewriter *rewriter, const Node *node) {
    if (rewriter->levels[node->id])
        return rewriter->levels[node->id];
    Levels *levels = g_new0(Levels, node->shape.channels);
    rewriter->levels[node->id] = levels;
    if (node_traits(node).moves)
        move_levels(rewriter, node, levels);
    else
        for (int c = 0; c < node->shape.channels; c++)
            levels[c] = own_levels(rewriter, node, c);
    return levels;
}

bool affine_never_rounds(Rewriter *rewriter, const Node *affine) {
    for (int c = 0; affine->quantizer && c < affine->shape.channels; c++) {
        Levels levels = affine_levels(rewriter, affine, c);
        double scale = affine->quantizer->scale[c];
        double steps = levels.step / scale; // of the quantizer, per step of the values
        if (steps < 0.5 || fabs(steps - rint(steps)) > 1e-6 * steps ||
            !is_nearly_whole(levels.origin / scale))
            return false;
    }
    return true;
}

bool affine_never_clips(Rewriter *rewriter, const Node *affine) {
    for (int c = 0; c < affine->shape.channels; c++) {
        Levels levels = affine_levels(rewriter, affine, c);
        Range limits = finish_limits(affine, c);
        double slack = levels.step / 100;
        if (levels.range.low < limits.low - slack || levels.range.high > limits.high + slack)
            return false;
    }
    return true;
}
