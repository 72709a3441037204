#include "export/units/conv/conv_form.h"

#include <stdlib.h>

// Yosys builds narrower products from LUTs.
enum { LEAST_DSP_PRODUCT_BITS = 11 };

// One point of the transform of three weights that lie `stride` apart.
static int winograd_weight(const int16_t *first, int64_t stride, int point) {
    int g0 = first[0], g1 = first[stride], g2 = first[2 * stride];
    const int points[WINOGRAD_POINTS] = {g0, g0 + g1 + g2, g0 - g1 + g2, -g2};
    return points[point];
}

int conv_weight(const Node *node, ConvForm form, int output, int row, int column, int input) {
    const Conv *params = node->params;
    int64_t inputs = conv_group_inputs(node);
    const int16_t *filter = params->weight_codes + output * conv_depth(node);
    const int16_t *first = filter + row * inputs * params->window.columns.size + input;
    return form == FORM_WINOGRAD ? winograd_weight(first, inputs, column) : first[column * inputs];
}

int64_t conv_sum_bias(const Node *node, ConvForm form, int output) {
    const Conv *params = node->params;
    int64_t size = conv_depth(node);
    int64_t total = 0;
    for (int64_t i = 0; i < size; i++)
        total += params->weight_codes[output * size + i];
    // Winograd centres its second point by 2^bits - 1, and then halves it, rounding down.
    int64_t codes = 1LL << node->inputs[0]->format.bits;
    int64_t twice = form == FORM_WINOGRAD ? (codes - 1) * total : codes * total;
    return (twice + (twice & 1)) / 2;
}

static void include_weight(ConvPlan *conv, int weight) {
    conv->weight_low = MIN(conv->weight_low, weight);
    conv->weight_high = MAX(conv->weight_high, weight);
}

static void include_winograd_weights(ConvPlan *conv, const Node *node, const int16_t *filter) {
    int64_t size = conv_depth(node);
    int64_t inputs = conv_group_inputs(node);
    for (int64_t row = 0; row < size; row += WINOGRAD_TAPS * inputs)
        for (int64_t i = row; i < row + inputs; i++)
            for (int point = 1; point < WINOGRAD_POINTS; point++)
                include_weight(conv, winograd_weight(filter + i, inputs, point));
}

// Sets weight_low, weight_high and sum_bits.
static void measure_weights(const Node *node, ConvPlan *conv) {
    const Conv *params = node->params;
    int64_t size = conv_depth(node);
    int64_t largest_sum = 0; // of a filter's absolute weights
    for (int output = 0; output < node->shape.channels; output++) {
        const int16_t *filter = params->weight_codes + output * size;
        int64_t sum = 0;
        for (int64_t i = 0; i < size; i++) {
            sum += abs(filter[i]);
            include_weight(conv, filter[i]);
        }
        largest_sum = MAX(largest_sum, sum);
        if (conv->form == FORM_WINOGRAD)
            include_winograd_weights(conv, node, filter);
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
                     .pack_outputs = 1};
    conv.sweep.groups = params->groups;
    if (form == FORM_WINOGRAD) {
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
    int columns = conv->form == FORM_WINOGRAD ? 1 : conv->sweep.tap_columns;
    int lanes = conv->form == FORM_DEPTHWISE ? 1 : conv->sweep.lanes;
    return conv->sweep.tap_rows * columns * lanes;
}

int conv_products(const ConvPlan *conv) {
    return conv->form == FORM_PAIRED ? (conv_terms(conv) + 1) / 2 : conv_terms(conv);
}

// In the paired form, both operands are the sum of an activation and a weight.
static Packing paired_widths(const Node *node, const ConvPlan *conv, const Family *family) {
    int weight_bits = MAX(2, signed_bits(conv->weight_low, conv->weight_high));
    int bits = MAX(node->inputs[0]->format.bits, weight_bits) + 1;
    bits = MAX(bits, (LEAST_DSP_PRODUCT_BITS + 1) / 2);
    return (Packing){.weight_bits = weight_bits,
                     .product_bits = 2 * bits,
                     .a_bits = bits,
                     .b_bits = bits,
                     .fits = bits <= family->narrow_port};
}

// Packed products lie so far apart that `levels` of the adder tree cannot make them overlap.
static Packing packed_widths(const Node *node, const ConvPlan *conv, const Family *family,
                             int levels) {
    int64_t codes = 1LL << node->inputs[0]->format.bits;
    int64_t lowest_activation = conv->form == FORM_WINOGRAD ? 1 - codes : -codes / 2;
    int largest_weight = MAX(-conv->weight_low, conv->weight_high);
    int64_t largest_product = -lowest_activation * MAX(1, largest_weight);

    // The upper operand of two in a port is one lower when the other is negative.
    int upper_outputs = conv->pack_outputs - 1;
    int upper_pixels = conv->pack_pixels - 1;
    int weight_bits = signed_bits(conv->weight_low - upper_outputs, conv->weight_high);
    int activation_bits = signed_bits(lowest_activation - upper_pixels, 1);

    Packing packing = {.weight_bits = MAX(2, weight_bits),
                       .product_bits = signed_bits(-largest_product, largest_product),
                       .packed_levels = levels};
    int spacing = packing.product_bits + levels;
    packing.b_bits = upper_outputs * conv->pack_pixels * spacing + packing.weight_bits;
    packing.a_bits = upper_pixels * spacing + activation_bits;
    packing.a_bits = MAX(packing.a_bits, LEAST_DSP_PRODUCT_BITS - packing.b_bits);
    packing.fits = MAX(packing.a_bits, packing.b_bits) <= family->wide_port &&
                   MIN(packing.a_bits, packing.b_bits) <= family->narrow_port;
    return packing;
}

Packing conv_packing(const Node *node, const ConvPlan *conv, const Family *family) {
    if (conv->form == FORM_PAIRED)
        return paired_widths(node, conv, family);
    // Adding two products before they are taken apart lets the DSP's own adder do it.
    Packing roomy = packed_widths(node, conv, family, 1);
    if (roomy.fits && conv_terms(conv) > 1)
        return roomy;
    return packed_widths(node, conv, family, 0);
}
