// The operators that FINN's and QONNX's transformations write. Their quantizers are in qonnx.c.
#include "base/integers.h"
#include "frontend/onnx/ops/image.h"
#include "frontend/onnx/ops/tools/standard.h"
#include "frontend/onnx/ops/tools/thresholds.h"
#include "ir/ops/operator.h"
#include "ir/ops/pool.h"

#include <math.h>

// Without a layout, QONNX takes three axes for NWC, and any others for channels first.
static int channel_axis(Importer *im, int rank) {
    const Onnx__AttributeProto *layout = attribute(im, "data_layout", STRING);
    if (!layout || !layout->s.len)
        return checked_axis(im, rank == 3 ? 2 : 1, rank);
    const uint8_t *letter = memchr(layout->s.data, 'C', layout->s.len);
    return checked_axis(im, letter ? letter - layout->s.data : 1, rank);
}

static const Value *import_multi_threshold(Importer *im) {
    const Value *thresholds = constant_input(im, 1, "thresholds");
    const Value *x = input(im, 0);
    int last = x->dims.rank - 1;
    // One row of thresholds serves all channels, wherever they are.
    int axis = thresholds->dims.sizes[0] == 1 ? checked_axis(im, -1, x->dims.rank)
                                              : channel_axis(im, x->dims.rank);
    const Value *y =
        value_thresholded(im, value_move_axis(im, x, axis, last), thresholds,
                          real_attribute(im, "out_scale", 1), real_attribute(im, "out_bias", 0));
    return value_move_axis(im, y, last, axis);
}

// Counts the places at which two vectors of 0 and 1 agree, by a product of -1 and 1.
static const Value *import_xnor_matmul(Importer *im) {
    const Value *two = constant_scalar(im, 2), *zero = constant_scalar(im, 0);
    const Value *minus_one = constant_scalar(im, -1);
    QuantizedLevels signs = {constant_scalar(im, 1), zero, -1, 1, ROUND_HALF_EVEN};
    const Value *weights =
        value_round_to_levels(im, constant_input(im, 1, "weights"), two, minus_one, &signs);
    const Value *x = value_round_to_levels(im, input(im, 0), two, minus_one, &signs);
    const Value *sum = matrix_product(im, x, weights, 1);
    double length = (double)x->dims.sizes[x->dims.rank - 1];
    QuantizedLevels counts = {signs.scale, zero, 0, length, ROUND_HALF_EVEN};
    return value_round_to_levels(im, sum, constant_scalar(im, 0.5), constant_scalar(im, length / 2),
                                 &counts);
}

// Replaces an axis by the taps of each window along it, window after window.
static const Value *unfolded(Importer *im, const Value *x, int axis, Slide *slide) {
    int64_t length = x->dims.sizes[axis];
    int64_t room = length + slide->pad_before + slide->pad_after - slide_span(slide);
    if (room < 0)
        refuse(im, "its window is larger than its padded input");
    slide->outputs = room / slide->stride + 1;
    int64_t count = dims_check(im, &DIMS(slide->outputs, slide->size));
    int64_t *taps = import_new(im, int64_t, count);
    for (int64_t i = 0; i < count; i++) {
        int64_t tap =
            i / slide->size * slide->stride + i % slide->size * slide->dilation - slide->pad_before;
        taps[i] = tap >= 0 && tap < length ? tap : PADDING;
    }
    return value_select(im, x, axis, taps, count);
}

// Each pixel of the result holds one window of an NHWC image, as rows x columns x channels.
static const Value *import_im2col(Importer *im) {
    const Value *x = input(im, 0);
    int64_t sizes[] = {1, 1}, strides[] = {1, 1}, dilations[] = {1, 1};
    require_attribute(im, "kernel_size");
    read_spatial(im, "kernel_size", 4, 1, sizes);
    read_spatial(im, "stride", 4, 1, strides);
    read_spatial(im, "dilations", 4, 1, dilations);
    Integers pads = integers_attribute(im, "pad_amount");
    if (x->dims.rank != 4 || (pads.count && pads.count != 4))
        refuse(im, "it needs an NHWC image, and four entries in pad_amount");
    int64_t batch = x->dims.sizes[0], channels = x->dims.sizes[3];
    x = value_with_fill(im, x, (double)integer_attribute(im, "pad_value", 0));
    Slide slides[2];
    for (int i = 0; i < 2; i++) {
        slides[i] = (Slide){sizes[i],
                            strides[i],
                            dilations[i],
                            pads.count ? pads.at[i] : 0,
                            pads.count ? pads.at[2 + i] : 0,
                            0};
        x = unfolded(im, x, 1 + i, &slides[i]);
    }
    int64_t rows = slides[0].outputs, columns = slides[1].outputs;
    x = value_reshape(im, x, DIMS(batch, rows, sizes[0], columns, sizes[1], channels));
    return value_reshape(im, value_move_axis(im, x, 3, 2),
                         DIMS(batch, rows, columns, sizes[0] * sizes[1] * channels));
}

// Sums square windows of `ibits`-bit integers, and drops low bits until `obits` are left.
static const Value *import_quant_average_pool(Importer *im) {
    int64_t side = integer_attribute(im, "kernel", 0), stride = integer_attribute(im, "stride", 0);
    int64_t input_bits = integer_attribute(im, "ibits", 0),
            bits = integer_attribute(im, "obits", 0);
    bool is_last = choice_attribute(im, "data_layout", "NCHW NHWC", 0);
    const Value *x = is_last ? to_channels_first(im, input(im, 0)) : input(im, 0);
    if (x->dims.rank != 4 || side < 1 || side > MIN(x->dims.sizes[2], x->dims.sizes[3]) ||
        stride < 1 || stride > MAX_WINDOW_SIZE || input_bits < 1 || input_bits > 32 || bits < 1 ||
        bits > MAX_BITS)
        refuse(im, "its kernel, stride, ibits or obits do not suit its input of shape %s",
               shape_in_words(im, &x->dims));
    Slide slides[2];
    for (int i = 0; i < 2; i++)
        slides[i] = (Slide){side, stride, 1, 0, 0, (x->dims.sizes[2 + i] - side) / stride + 1};
    Node *node = add_sliding_node(im, &pool_operator, x, slides, x->dims.sizes[1]);
    *(Pool *)node->params = (Pool){POOL_SUM, image_window(im, slides), 1, NULL};
    int sum_bits = unsigned_bits(((INT64_C(1) << input_bits) - 1) * side * side);
    double low = flag_attribute(im, "signed", false) ? -ldexp(1, (int)bits - 1) : 0;
    QuantizedLevels levels = {constant_scalar(im, 1), constant_scalar(im, 0), low,
                              low + ldexp(1, (int)bits) - 1, ROUND_FLOOR};
    const Value *gain = constant_scalar(im, ldexp(1, (int)MIN(bits - sum_bits, 0)));
    const Value *y = value_round_to_levels(im, image_result(im, node, x), gain, NULL, &levels);
    return is_last ? to_channels_last(im, y) : y;
}

static const Value *import_marker(Importer *im) {
    return input_as_is(im, 0);
}

// Its weights have their channels last too.
static const Value *import_conv_last(Importer *im) {
    const Value *weights = to_channels_first(im, constant_input(im, 1, "weights"));
    const Value *bias = has_input(im, 2) ? constant_input(im, 2, "bias") : NULL;
    return to_channels_last(im,
                            convolution(im, to_channels_first(im, input(im, 0)), weights, bias));
}

static const Value *import_max_pool_last(Importer *im) {
    return to_channels_last(im, IMPORT_AS(im, "MaxPool", to_channels_first(im, input(im, 0))));
}

static const Value *import_batch_norm_last(Importer *im) {
    const Value *inputs[5] = {to_channels_first(im, input(im, 0))};
    for (size_t i = 1; i < G_N_ELEMENTS(inputs); i++)
        inputs[i] = constant_input(im, (int)i, "parameters");
    return to_channels_last(im, import_as(im, "BatchNormalization", inputs, G_N_ELEMENTS(inputs)));
}

#define FINN(name, import, inputs, attributes, axes)                                               \
    { name, import, inputs, attributes, axes, .domain = DOMAIN_QONNX }
#define LAST(name, import, inputs, attributes)                                                     \
    {                                                                                              \
        name, import, inputs, attributes, AXES_CHANGE, "of `qonnx.custom_op.channels_last`",       \
            .domain = DOMAIN_CHANNELS_LAST                                                         \
    }

const OperatorFamily finn_family = {
    "FINN and QONNX's transformations",
    (const OnnxOperator[]){
        {"MultiThreshold", import_multi_threshold, 2, "data_layout out_bias out_dtype out_scale",
         AXES_STAY, "constant thresholds; uneven ones cost a comparison each",
         .domain = DOMAIN_QONNX},
        FINN("DebugMarker", import_marker, 1, "export_debug_name", AXES_STAY),
        FINN("Im2Col", import_im2col, 1,
             "depthwise dilations input_shape kernel_size pad_amount pad_value stride",
             AXES_CHANGE),
        FINN("MaxPoolNHWC", import_max_pool_last, 1, POOL_ATTRIBUTES " storage_order", AXES_CHANGE),
        FINN("QuantAvgPool2d", import_quant_average_pool, 1,
             "data_layout ibits kernel obits signed stride", AXES_CHANGE),
        FINN("XnorPopcountMatMul", import_xnor_matmul, 2, NULL, AXES_CHANGE),
        LAST("BatchNormalization", import_batch_norm_last, 5, "epsilon momentum training_mode"),
        LAST("Conv", import_conv_last, 3, CONV_ATTRIBUTES),
        LAST("MaxPool", import_max_pool_last, 1, POOL_ATTRIBUTES " storage_order"),
        {0},
    },
};
