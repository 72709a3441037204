// Thresholds that come from a quantizer are evenly spaced, so their count is floor(gain * x +
// bias), clamped. That is a quantizer again, and costs only a rescale. Other thresholds take a
// comparison each.
#include "frontend/onnx/ops/tools/thresholds.h"

#include "frontend/onnx/ops/computing.h"
#include "ir/ops/affine.h"
#include "ir/ops/constant.h"
#include "ir/ops/conv.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/gather.h"
#include "ir/ops/input.h"
#include "ir/ops/operator.h"

#include <stdlib.h>

// Layers between a quantizer and the thresholds through which whole numbers are followed.
enum { LAYERS_SEARCHED = 8 };

static bool all_whole(const float *values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (values[i] != rintf(values[i]))
            return false;
    return true;
}

static bool term_is_whole(const float *gain, const float *bias, const Node *node) {
    return all_whole(gain, node->shape.channels) && all_whole(bias, node->shape.channels);
}

// Whether whole inputs give the node whole results.
static bool keeps_whole(Importer *im, const Node *node) {
    if (node->op == &conv_operator) {
        const Conv *conv = node->params;
        import_charge(im, conv_depth(node) * node->shape.channels);
        return all_whole(conv->weights, conv_depth(node) * node->shape.channels) &&
               all_whole(conv->bias, node->shape.channels);
    }
    if (node->op == &affine_operator) {
        const Affine *affine = node->params;
        return term_is_whole(affine->gain, affine->bias, node) &&
               all_whole((float[]){node->low, node->high}, 2);
    }
    if (node->op == &elementwise_operator) {
        const Term *terms = ((const Elementwise *)node->params)->terms;
        return term_is_whole(terms[0].gain, terms[0].bias, node) &&
               term_is_whole(terms[1].gain, terms[1].bias, node);
    }
    if (node->op == &constant_operator)
        return all_whole(((const Constant *)node->params)->values, shape_size(node->shape));
    if (node->op == &gather_operator)
        return all_whole(&((const Gather *)node->params)->fill, 1);
    return node_traits(node).moves;
}

static bool input_is_whole(const Graph *graph, const Node *node) {
    for (guint i = 0; i < graph->inputs->len; i++)
        if (graph_input(graph, i)->node == node)
            return data_type(graph_input(graph, i)->type)->is_integer;
    return false;
}

static bool yields_whole_numbers(Importer *im, const Node *node, int depth) {
    import_charge(im, node->shape.channels);
    if (node->op == &input_operator)
        return input_is_whole(im->graph, node);
    for (int c = 0; node->quantizer && c < node->shape.channels; c++)
        if (node->quantizer->scale[c] != rint(node->quantizer->scale[c]))
            return false;
    if (node->quantizer)
        return true;
    if (depth == 0 || !keeps_whole(im, node))
        return false;
    for (int k = 0; k < node->input_count; k++)
        if (!yields_whole_numbers(im, node->inputs[k], depth - 1))
            return false;
    return true;
}

// Has the quantizer keep the whole weights of the layer in front, so that its sums are exact.
static void keep_whole_weights(Importer *im, const Node *node) {
    while (node->op != &conv_operator && node->input_count == 1 && !node->quantizer)
        node = node->inputs[0];
    Conv *conv = node->params;
    if (node->op != &conv_operator || conv->weight_scale)
        return;
    conv->weight_scale = import_new_for_graph(im, double, node->shape.channels);
    for (int c = 0; c < node->shape.channels; c++)
        conv->weight_scale[c] = 1;
}

// The range of step[k] - spacing * k, which has no width if the steps have just that spacing.
static Range offsets_from_line(const double *steps, int64_t count, double spacing) {
    Range offsets = EMPTY_RANGE;
    for (int64_t k = 0; k < count; k++)
        offsets = range_include(offsets, steps[k] - spacing * (double)k);
    return offsets;
}

// The spacing that leaves the narrowest offsets. Their width is convex in it.
static double best_spacing(const double *steps, int64_t count) {
    enum { ROUNDS = 90 }; // (2/3)^90 is below the precision of a double
    Range spacing = {0, 2 * (steps[count - 1] - steps[0]) / (double)(count - 1)};
    for (int round = 0; round < ROUNDS; round++) {
        double third = range_width(spacing) / 3;
        if (range_width(offsets_from_line(steps, count, spacing.low + third)) <
            range_width(offsets_from_line(steps, count, spacing.high - third)))
            spacing.high -= third;
        else
            spacing.low += third;
    }
    return spacing.high;
}

// Finds a gain and a bias for which floor(gain * x + bias) becomes k + 1 at steps[k], which are
// sorted. For whole x they lie halfway between two numbers, and may move by less than a half.
static bool fit_line(const double *steps, int64_t count, bool is_whole, double *gain,
                     double *bias) {
    double spacing = count > 1 ? best_spacing(steps, count) : 1;
    if (is_whole)
        spacing = fmax(spacing, 0.25 / (double)count);
    Range offsets = offsets_from_line(steps, count, spacing);
    // The file's thresholds have single precision.
    double rounding = 4e-7 * fmax(fabs(steps[0]), fabs(steps[count - 1]));
    double tolerance = is_whole ? 1 - 4 * rounding - 1e-5 : fmin(rounding, spacing / 1000);
    if (!(spacing > 0 && range_width(offsets) <= tolerance))
        return false;
    *gain = 1 / spacing;
    *bias = 1 - (offsets.low + offsets.high) / 2 / spacing;
    return true;
}

// step * first, and the `most` levels above it.
static QuantizedLevels levels_from(Importer *im, double step, double first, int64_t most) {
    return (QuantizedLevels){constant_scalar(im, step), constant_scalar(im, 0), first,
                             first + (double)most, ROUND_HALF_EVEN};
}

// The level of the result for a count, which need not be whole.
static double level_for(const QuantizedLevels *levels, double count) {
    return constant_at(levels->scale, 0) * (levels->low + count);
}

// NULL if the steps of some channel are uneven.
static const Value *count_by_rounding(Importer *im, const Value *x, const Value *steps,
                                      bool is_whole, QuantizedLevels levels) {
    int64_t rows = steps->dims.sizes[0], count = steps->dims.sizes[1];
    const double *elements = constant_elements(im, steps);
    double *gains, *biases;
    const Value *gain = constant_new(im, TYPE_DOUBLE, DIMS(rows), &gains);
    const Value *bias = constant_new(im, TYPE_DOUBLE, DIMS(rows), &biases);
    for (int64_t row = 0; row < rows; row++) {
        if (!fit_line(elements + row * count, count, is_whole, &gains[row], &biases[row]))
            return NULL;
        gains[row] *= constant_at(levels.scale, 0);
        biases[row] = level_for(&levels, biases[row]);
    }
    levels.rounding = ROUND_FLOOR;
    return value_round_to_levels(im, x, gain, bias, &levels);
}

// Gives whole numbers exact codes, which end just beyond the steps, if 16 bits are enough.
static const Value *with_exact_codes(Importer *im, const Value *x, const Value *steps) {
    Range span = EMPTY_RANGE;
    for (int64_t i = 0, size = value_size(steps); i < size; i++)
        span = range_include(span, constant_at(steps, i));
    QuantizedLevels levels = {constant_scalar(im, 1), constant_scalar(im, 0), floor(span.low),
                              ceil(span.high), ROUND_HALF_EVEN};
    bool fits = levels.high - levels.low <= UINT16_MAX && range_magnitude(span) < 1 << 23;
    return fits ? value_round_to_levels(im, x, NULL, NULL, &levels) : x;
}

// Repeats each channel once for each step, compares, and sums each group of results.
static const Value *count_by_comparing(Importer *im, const Value *x, const Value *steps,
                                       QuantizedLevels levels) {
    int last = x->dims.rank - 1;
    int64_t channels = x->dims.sizes[last], count = steps->dims.sizes[1];
    int64_t copies = dims_check(im, &DIMS(channels, count));
    int64_t pixels = value_size(x) / channels;
    int64_t *sources = import_new(im, int64_t, copies);
    for (int64_t i = 0; i < copies; i++)
        sources[i] = i / count;
    steps = value_reshape(im, value_broadcast(im, steps, DIMS(channels, count)), DIMS(copies));
    QuantizedLevels reached = levels_from(im, 1, 0, 1);
    reached.rounding = ROUND_FLOOR;
    const Value *y =
        value_round_to_levels(im, value_select(im, x, last, sources, copies), NULL,
                              value_subtract(im, constant_scalar(im, 1), steps), &reached);
    y = value_move_axis(im, value_reshape(im, y, DIMS(pixels, channels, count)), 1, 0);
    y = matrix_product(im, y, value_broadcast(im, constant_scalar(im, 1), DIMS(channels, count, 1)),
                       1);
    if (y->node)
        keep_whole_weights(im, y->node);
    y = value_reshape(im, value_move_axis(im, y, 0, 1), x->dims);
    return value_round_to_levels(im, y, levels.scale, constant_scalar(im, level_for(&levels, 0)),
                                 &levels);
}

static int ascending(const void *a, const void *b) {
    return compare_numbers(*(const double *)a, *(const double *)b);
}

// The places at which the count steps up, sorted within each row. Whole numbers get them halfway
// between two, where no rounding error can matter.
static const Value *sorted_steps(Importer *im, const Value *thresholds, bool is_whole) {
    double *steps;
    const Value *result = constant_new(im, TYPE_DOUBLE, thresholds->dims, &steps);
    int64_t size = value_size(result), count = thresholds->dims.sizes[1];
    for (int64_t i = 0; i < size; i++) {
        // An infinite threshold is reached by all values, or by none.
        double threshold = constant_at(thresholds, i);
        if (isnan(threshold))
            refuse(im, "one of its thresholds is NaN");
        threshold = CLAMP(threshold, -1e30, 1e30);
        steps[i] = is_whole ? ceil(threshold) - 0.5 : threshold;
    }
    for (int64_t first = 0; first < size; first += count)
        qsort(steps + first, count, sizeof *steps, ascending);
    return result;
}

static const Value *counted(Importer *im, const Value *x, const Value *thresholds,
                            QuantizedLevels levels) {
    bool is_whole =
        x->node && x->fill == rint(x->fill) && yields_whole_numbers(im, x->node, LAYERS_SEARCHED);
    if (is_whole)
        keep_whole_weights(im, x->node);
    x = value_retype(im, x, TYPE_FLOAT);
    const Value *steps = sorted_steps(im, thresholds, is_whole);
    const Value *y = count_by_rounding(im, x, steps, is_whole, levels);
    return y ? y
             : count_by_comparing(im, is_whole ? with_exact_codes(im, x, steps) : x, steps, levels);
}

static bool is_level(double value, double step) {
    return step > 0 && fabs(remainder(value, step)) < 1e-5 * step &&
           fabs(value) <= UINT16_MAX * step;
}

const Value *value_thresholded(Importer *im, const Value *x, const Value *thresholds, double scale,
                               double bias) {
    const int64_t *sizes = thresholds->dims.sizes;
    if (thresholds->dims.rank != 2 || !value_size(thresholds) || !value_size(x) ||
        (sizes[0] != 1 && sizes[0] != x->dims.sizes[x->dims.rank - 1]))
        refuse(im,
               "its thresholds of shape %s need one row, or one for each channel; check its "
               "data_layout",
               shape_in_words(im, &thresholds->dims));
    int64_t most = sizes[1];
    if (is_level(bias, scale))
        return counted(im, x, thresholds, levels_from(im, scale, rint(bias / scale), most));
    const Value *count = counted(im, x, thresholds, levels_from(im, 1, 0, most));
    const Value *gain = constant_scalar(im, scale), *offset = constant_scalar(im, bias);
    if (!is_level(bias, scale / 2))
        return value_affine(im, count, gain, offset);
    // Bipolar values are every second level of a quantizer.
    QuantizedLevels halves = levels_from(im, scale / 2, rint(2 * bias / scale), 2 * most);
    return value_round_to_levels(im, count, gain, offset, &halves);
}
