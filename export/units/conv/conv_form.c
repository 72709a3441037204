#include "export/units/conv/conv_form.h"

#include "export/units/parts/rescale.h"

#include <stdlib.h>

// One point of the transform of three weights.
static int transformed(const int g[WINOGRAD_TAPS], int point) {
    const int points[WINOGRAD_POINTS] = {g[0], -g[2], g[0] + g[1] + g[2], g[0] - g[1] + g[2]};
    return points[point];
}

// The same for three weights that lie `stride` apart.
static int transformed_row(const int16_t *first, int64_t stride, int point) {
    return transformed((int[]){first[0], first[stride], first[2 * stride]}, point);
}

// One point of the transform of a 3 x 3 kernel.
static int transformed_kernel(const int16_t *first, int64_t stride, int down, int along) {
    int rows[WINOGRAD_TAPS];
    for (int64_t row = 0; row < WINOGRAD_TAPS; row++)
        rows[row] = transformed_row(first + row * WINOGRAD_TAPS * stride, stride, along);
    return transformed(rows, down);
}

int conv_weight(const Node *node, ConvForm form, int output, int row, int column, int input) {
    const Conv *params = node->params;
    int64_t inputs = conv_group_inputs(node);
    const int16_t *kernel = params->weight_codes + output * conv_depth(node) + input;
    if (form == FORM_WINOGRAD_2D)
        return transformed_kernel(kernel, inputs, row, column);
    const int16_t *first = kernel + row * inputs * params->window.columns.size;
    return form == FORM_WINOGRAD ? transformed_row(first, inputs, column) : first[column * inputs];
}

int64_t conv_sum_bias(const Node *node, ConvForm form, int output) {
    const Conv *params = node->params;
    int64_t size = conv_depth(node);
    int64_t total = 0;
    for (int64_t i = 0; i < size; i++)
        total += params->weight_codes[output * size + i];
    // Winograd centres its third point by 2^bits - 1, and then halves it, rounding down.
    int64_t codes = 1LL << node->inputs[0]->format.bits;
    int64_t twice = winograd_axes(form) ? (codes - 1) * total : codes * total;
    return (twice + (twice & 1)) / 2;
}

static void include_weight(ConvPlan *conv, int weight, int summed_axes) {
    conv->weight_low = MIN(conv->weight_low, weight);
    conv->weight_high = MAX(conv->weight_high, weight);
    conv->largest_weights[summed_axes] = MAX(conv->largest_weights[summed_axes], abs(weight));
}

static void include_winograd_weights(ConvPlan *conv, const Node *node, int output) {
    int inputs = conv_group_inputs(node);
    bool is_2d = conv->form == FORM_WINOGRAD_2D;
    for (int row = 0; row < conv->sweep.window.rows.size; row++)
        for (int column = 0; column < WINOGRAD_POINTS; column++) {
            int summed_axes = (is_2d ? row / 2 : 0) + column / 2; // points 2 and 3 are sums
            for (int input = 0; input < inputs; input++)
                include_weight(conv, conv_weight(node, conv->form, output, row, column, input),
                               summed_axes);
        }
}

// Sets the range of the weights, and sum_bits.
static void measure_weights(const Node *node, ConvPlan *conv) {
    const Conv *params = node->params;
    int64_t size = conv_depth(node);
    int64_t largest_sum = 0; // of a filter's absolute weights
    for (int output = 0; output < node->shape.channels; output++) {
        const int16_t *filter = params->weight_codes + output * size;
        int64_t sum = 0;
        for (int64_t i = 0; i < size; i++) {
            sum += abs(filter[i]);
            include_weight(conv, filter[i], 0);
        }
        largest_sum = MAX(largest_sum, sum);
        if (winograd_axes(conv->form))
            include_winograd_weights(conv, node, output);
    }
    int64_t bound = (largest_sum << (node->inputs[0]->format.bits - 1)) + 1;
    if (conv->form == FORM_PAIRED) // its sums also hold the products of paired weights
        bound += largest_sum * MAX(-conv->weight_low, conv->weight_high) / 2;
    conv->sum_bits = signed_bits(-bound, bound);
}

ConvPlan conv_plan_new(const Node *node, ConvForm form) {
    const Conv *params = node->params;
    ConvPlan conv = {.form = form,
                     .sweep = sweep_new(node, params->window, params->pad_codes),
                     .pack_pixels = 1,
                     .pack_outputs = 1,
                     .rescale_latency = rescale_latency(node)};
    conv.sweep.groups = params->groups;
    if (form == FORM_WINOGRAD_2D) { // it sweeps pairs of rows
        conv.sweep.output.height = (int)ceil_div(node->shape.height, WINOGRAD_PIXELS);
        conv.sweep.window.rows.stride = WINOGRAD_PIXELS;
        conv.sweep.window.rows.size = WINOGRAD_POINTS;
        conv.sweep.tap_rows = WINOGRAD_POINTS;
    }
    if (winograd_axes(form)) {
        conv.sweep.pixels = WINOGRAD_PIXELS;
        conv.sweep.window.columns.stride = WINOGRAD_PIXELS;
        conv.sweep.window.columns.size = WINOGRAD_POINTS;
        conv.sweep.tap_columns = WINOGRAD_POINTS;
    }
    measure_weights(node, &conv);
    return conv;
}

int conv_terms(const ConvPlan *conv) {
    // Each Winograd point, and each lane of a depthwise layer, has a sum of its own.
    int lanes = conv->form == FORM_DEPTHWISE ? 1 : conv->sweep.lanes;
    return conv->sweep.tap_rows * conv->sweep.tap_columns / winograd_points(conv->form) * lanes;
}

int conv_rank_terms(const ConvPlan *conv) {
    int terms_per_product = conv->form == FORM_PAIRED ? 2 : 1;
    return dot_rank_products(&conv->dot) * terms_per_product;
}

int conv_weight_bits(const ConvPlan *conv) {
    // The upper weight of a pack is one lower when the other is negative.
    return MAX(2, signed_bits(conv->weight_low - (conv->pack_outputs - 1), conv->weight_high));
}

int conv_product_bits(const Node *node, ConvForm form, int largest_weight) {
    int64_t codes = 1LL << node->inputs[0]->format.bits;
    int64_t largest_activation =
        winograd_axes(form) ? winograd_axes(form) * (codes - 1) : codes / 2;
    int64_t largest_product = largest_activation * MAX(1, largest_weight);
    return signed_bits(-largest_product, largest_product);
}

Dot conv_dot(const Node *node, const ConvPlan *conv, const Family *family) {
    int code_bits = node->inputs[0]->format.bits;
    int axes = winograd_axes(conv->form);
    // Each axis of Winograd's transform adds a bit to the activations, and to the sums until they
    // are halved. A pack of codes that are only centred needs that bit for its borrow.
    DotOperands operands = {.products = conv_terms(conv),
                            .run_beats = sweep_window_cycles(&conv->sweep),
                            .pack_pixels = conv->pack_pixels,
                            .pack_outputs = conv->pack_outputs,
                            .activation_bits = MAX(2, code_bits + MAX(axes, conv->pack_pixels - 1)),
                            .weight_bits = conv_weight_bits(conv),
                            .product_bits = conv_product_bits(
                                node, conv->form, MAX(-conv->weight_low, conv->weight_high)),
                            .sum_bits = conv->sum_bits + axes};
    if (conv->form == FORM_PAIRED) { // both operands are the sum of an activation and a weight
        int factor_bits = MAX(code_bits, operands.weight_bits) + 1;
        operands.products = (operands.products + 1) / 2;
        operands.activation_bits = operands.weight_bits = factor_bits;
        operands.product_bits = 2 * factor_bits;
    }
    operands.least_field_bits = conv->form == FORM_WINOGRAD_2D
                                    ? conv_product_bits(node, conv->form, conv->largest_weights[0])
                                    : operands.product_bits;
    return dot_new(operands, family);
}
