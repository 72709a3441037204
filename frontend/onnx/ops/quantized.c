// ONNX's and ONNX Runtime's quantized operators. Each is its float operator between dequantizers
// and a quantizer, which keep the file's scales in the graph.
#include "frontend/onnx/ops/quantized.h"

#include "frontend/onnx/ops/tools/standard.h"
#include "ir/ops/embedding.h"

// Spreads a scale or zero point so that it broadcasts to `x`. One number becomes a scalar.
static const Value *spread(Importer *im, const Value *parameter, const Value *x, int64_t axis) {
    parameter = value_retype(im, parameter, TYPE_DOUBLE);
    if (value_size(parameter) == 1)
        return value_reshape(im, parameter, (Dims){0});
    int along = checked_axis(im, axis, x->dims.rank);
    int64_t block = integer_attribute(im, "block_size", 0);
    int64_t length = x->dims.sizes[along];
    if (block > 0 && parameter->dims.rank == x->dims.rank &&
        parameter->dims.sizes[along] == (length + block - 1) / block) {
        int64_t *blocks = import_new(im, int64_t, length);
        for (int64_t i = 0; i < length; i++)
            blocks[i] = i / block;
        parameter = value_select(im, parameter, along, blocks, length);
    } else if (parameter->dims.rank == 1) {
        parameter = value_along_axis(im, parameter, along, x->dims.rank);
    }
    value_broadcast(im, parameter, x->dims);
    return parameter;
}

static const Value *zero_input(Importer *im, int index, const Value *x, int64_t axis) {
    const Value *zero =
        has_input(im, index) ? constant_input(im, index, "zero point") : constant_scalar(im, 0);
    return spread(im, zero, x, axis);
}

// The scale at input `index` and the zero point after it, for `x`. They may vary along `axis`.
static QuantParams quant_params_inputs(Importer *im, int index, const Value *x, int64_t axis) {
    const Value *scale = spread(im, constant_input(im, index, "scale"), x, axis);
    return (QuantParams){.scale = scale, .zero = zero_input(im, index + 1, x, axis)};
}

static bool same_constant(Importer *im, const Value *a, const Value *b) {
    return dims_equal(&a->dims, &b->dims) &&
           memcmp(constant_elements(im, a), constant_elements(im, b),
                  value_size(a) * sizeof(double)) == 0;
}

static QuantizedLevels levels_of(QuantParams params, int type) {
    return (QuantizedLevels){params.scale, params.zero, data_type(type)->low, data_type(type)->high,
                             ROUND_HALF_EVEN};
}

// The result keeps its scales, so that a layer can use the file's integers as its weights.
static const Value *dequantize_constant(Importer *im, const Value *integers, QuantParams params) {
    double *reals;
    Value *result = constant_new(im, TYPE_FLOAT, integers->dims, &reals);
    int64_t size = value_size(result);
    float *scales = import_new(im, float, size);
    constant_to_floats(im, value_broadcast(im, params.scale, result->dims), size, scales);
    const Value *zero = value_broadcast(im, params.zero, result->dims);
    bool positive = true;
    for (int64_t i = 0; i < size; i++) {
        reals[i] = (constant_at(integers, i) - constant_at(zero, i)) * scales[i];
        positive = positive && scales[i] > 0;
    }
    result->buffer.scales = positive ? scales : NULL;
    return result;
}

static const Value *dequantize(Importer *im, const Value *x, QuantParams params) {
    if (!value_is_integer(x))
        refuse(im, "it takes integers, not %s", data_type_name(x->type));
    if (!x->node && !x->fake_quant)
        return dequantize_constant(im, x, params);
    // The usual case: it undoes the quantizer before it, whose node already holds the real numbers.
    if (x->fake_quant && same_constant(im, x->fake_quant->scale, params.scale) &&
        same_constant(im, x->fake_quant->zero, params.zero)) {
        Value *real = value_copy(im, x);
        real->type = TYPE_FLOAT;
        real->fake_quant = NULL;
        return real;
    }
    QuantizedLevels levels = levels_of(params, x->type);
    const Value *bias =
        value_scale(im, value_combine(im, COMBINE_MUL, params.zero, params.scale), -1);
    x = value_retype(im, value_true_integers(im, x), TYPE_FLOAT);
    // The rows of a quantized table are weights, and say nothing about the activations' formats.
    if (x->node->op == &embedding_operator)
        return value_affine(im, x, params.scale, bias);
    return value_round_to_levels(im, x, params.scale, bias, &levels);
}

static const Value *quantize(Importer *im, const Value *x, QuantParams params, int64_t type) {
    if (!data_type(type) || !data_type(type)->is_integer)
        refuse(im, "it quantizes to %s; only integers are supported", data_type_name(type));
    QuantizedLevels levels = levels_of(params, (int)type);
    const Value *real =
        value_round_to_levels(im, value_retype(im, x, TYPE_FLOAT), NULL, NULL, &levels);
    if (!real->node) {
        real = value_function(im, "Round", value_divide(im, real, params.scale), 0, 0);
        return value_retype(im, value_affine(im, real, NULL, params.zero), (int)type);
    }
    QuantParams *kept = import_new(im, QuantParams, 1);
    *kept = params;
    Value *integers = value_copy(im, real);
    integers->type = (int)type;
    integers->fake_quant = kept;
    return integers;
}

const Value *dequantized_input(Importer *im, int index, int scale_index, int zero_index,
                               int64_t axis) {
    const Value *x = input_as_is(im, index);
    const Value *scale = spread(im, constant_input(im, scale_index, "scale"), x, axis);
    return dequantize(im, x,
                      (QuantParams){.scale = scale, .zero = zero_input(im, zero_index, x, axis)});
}

// Dequantizes the input at `index` by the scale and zero point in the two inputs that follow.
static const Value *real_input(Importer *im, int index, int64_t axis) {
    return dequantized_input(im, index, index + 1, index + 2, axis);
}

// Quantizes by the scale at `index` and the zero point after it, whose type wins over `type`.
static const Value *quantized(Importer *im, const Value *y, int index, int64_t axis, int64_t type) {
    QuantParams params = quant_params_inputs(im, index, y, axis);
    return quantize(im, y, params, has_input(im, index + 1) ? input(im, index + 1)->type : type);
}

// The same for ONNX Runtime's operators, whose result has the type of their first input.
static const Value *requantized(Importer *im, const Value *y, int index) {
    return quantized(im, y, index, 1, input_as_is(im, 0)->type);
}

static const Value *import_quantize(Importer *im) {
    int64_t type = integer_attribute(im, "output_dtype", 0);
    return quantized(im, input(im, 0), 1, integer_attribute(im, "axis", 1),
                     type ? type : TYPE_UINT8);
}

static const Value *import_dequantize(Importer *im) {
    const Value *y = real_input(im, 0, integer_attribute(im, "axis", 1));
    int64_t type = integer_attribute(im, "output_dtype", 0);
    type = type ? type : input(im, 1)->type;
    return value_retype(im, y, type == TYPE_FLOAT16 ? TYPE_FLOAT16 : TYPE_FLOAT);
}

static const Value *channels_first(Importer *im, const Value *x) {
    return flag_attribute(im, "channels_last", false) ? to_channels_first(im, x) : x;
}

static const Value *channels_back(Importer *im, const Value *y) {
    return flag_attribute(im, "channels_last", false) ? to_channels_last(im, y) : y;
}

// The scale of an integer bias is that of the data, input 1, times that of the weights, input 4.
static const Value *real_bias(Importer *im, int index) {
    const Value *bias = value_retype(im, constant_input(im, index, "bias"), TYPE_DOUBLE);
    bias = value_combine(im, COMBINE_MUL, bias, constant_input(im, 1, "scale"));
    return value_combine(im, COMBINE_MUL, bias, constant_input(im, 4, "scale"));
}

// Inputs 0 to 2 are x with its scale and zero point, and 3 to 5 the weights with theirs. Inputs 6
// and 7 are the output's scale and zero point, and 8 is the bias.
static const Value *import_qlinear_conv(Importer *im) {
    constant_input(im, 3, "weights");
    const Value *x = channels_first(im, real_input(im, 0, 1));
    const Value *weights = real_input(im, 3, 0);
    const Value *y = convolution(im, x, weights, has_input(im, 8) ? real_bias(im, 8) : NULL);
    return requantized(im, channels_back(im, y), 6);
}

static const Value *import_qlinear_matmul(Importer *im) {
    const Value *a = real_input(im, 0, -2);
    return quantized(im, matrix_product(im, a, real_input(im, 3, -1), 1), 6, -2, TYPE_UINT8);
}

static const Value *import_qgemm(Importer *im) {
    const Value *a = real_input(im, 0, 0);
    int output_axis = flag_attribute(im, "transB", false) ? 0 : 1;
    const Value *y = gemm_product(im, a, real_input(im, 3, output_axis));
    if (has_input(im, 6))
        y = value_affine(im, y, NULL,
                         value_scale(im, real_bias(im, 6), real_attribute(im, "alpha", 1)));
    return has_input(im, 7) ? requantized(im, y, 7) : y;
}

// The input at `index` less its zero point, which comes two inputs later.
static const Value *centred_input(Importer *im, int index, int64_t axis) {
    const Value *x = input_as_is(im, index);
    return dequantize(
        im, x,
        (QuantParams){.scale = constant_scalar(im, 1), .zero = zero_input(im, index + 2, x, axis)});
}

// Sums of dynamically quantized numbers are real numbers here.
static const Value *as_sums(Importer *im, const Value *y) {
    const QuantParams *params = input_as_is(im, 0)->fake_quant;
    return value_retype(im, y, params && params->is_dynamic ? TYPE_FLOAT : TYPE_INT32);
}

static const Value *import_conv_integer(Importer *im) {
    constant_input(im, 1, "weights");
    const Value *x = centred_input(im, 0, 1);
    return as_sums(im, convolution(im, x, centred_input(im, 1, 0), NULL));
}

static const Value *import_matmul_integer(Importer *im) {
    const Value *a = centred_input(im, 0, -2);
    return as_sums(im, matrix_product(im, a, centred_input(im, 1, -1), 1));
}

static const Value *qlinear_combine(Importer *im, Combine combine) {
    const Value *a = real_input(im, 0, 1);
    return requantized(im, value_combine(im, combine, a, real_input(im, 3, 1)), 6);
}

static const Value *import_qlinear_add(Importer *im) {
    return qlinear_combine(im, COMBINE_ADD);
}

static const Value *import_qlinear_mul(Importer *im) {
    return qlinear_combine(im, COMBINE_MUL);
}

static const Value *import_qlinear_sigmoid(Importer *im) {
    return requantized(im, value_function(im, "Sigmoid", real_input(im, 0, 1), 0, 0), 3);
}

static const Value *import_qlinear_leaky_relu(Importer *im) {
    double alpha = real_attribute(im, "alpha", 0.01);
    return requantized(im, value_function(im, "LeakyRelu", real_input(im, 0, 1), alpha, 0), 3);
}

static const Value *import_qlinear_average_pool(Importer *im) {
    const Value *x = channels_first(im, real_input(im, 0, 1));
    return requantized(im, channels_back(im, average_pool(im, x, true)), 3);
}

static const Value *import_qlinear_global_pool(Importer *im) {
    const Value *x = channels_first(im, real_input(im, 0, 1));
    return requantized(im, channels_back(im, global_average_pool(im, x)), 3);
}

static const Value *import_qlinear_reduce_mean(Importer *im) {
    Integers axes = integers_attribute(im, "axes");
    return requantized(im, reduce_mean(im, real_input(im, 0, 1), axes), 3);
}

static const Value *import_qlinear_softmax(Importer *im) {
    int64_t opset = integer_attribute(im, "opset", im->opset);
    return requantized(im, softmax(im, real_input(im, 0, 1), false, opset), 3);
}

// The inputs are the output's scale and zero point, then a tensor, scale and zero point for each
// operand. Operands are requantized to the output's scale first, so that joining only moves them.
static const Value *import_qlinear_concat(Importer *im) {
    int count = input_count(im) / 3;
    const Value **operands = import_new(im, const Value *, count);
    for (int i = 0; i < count; i++) {
        const Value *integers = quantized(im, real_input(im, 2 + 3 * i, 1), 0, 1, TYPE_UINT8);
        operands[i] = dequantize(im, integers, quant_params_inputs(im, 0, integers, 1));
    }
    return quantized(im, concatenation(im, operands, count), 0, 1, TYPE_UINT8);
}

#define QUANTIZE_NOTE "integer types; per tensor, axis or block; constant scales"
#define WEIGHTS_NOTE "constant weights and scales"
#define RUNTIME(name, import, inputs, attributes, axes)                                            \
    { name, import, inputs, attributes, axes, "constant scales", .domain = DOMAIN_MICROSOFT }

const OperatorFamily quantized_family = {
    "Quantized",
    (const OnnxOperator[]){
        {"DequantizeLinear", import_dequantize, 3, "axis block_size output_dtype", AXES_STAY,
         .note = QUANTIZE_NOTE},
        {"QuantizeLinear", import_quantize, 3, "axis block_size output_dtype precision saturate",
         AXES_STAY, .note = QUANTIZE_NOTE},
        {"ConvInteger", import_conv_integer, 4, CONV_ATTRIBUTES, AXES_ARE_IMAGE,
         .note = WEIGHTS_NOTE},
        {"MatMulInteger", import_matmul_integer, 4, .note = WEIGHTS_NOTE},
        {"QLinearConv", import_qlinear_conv, 9, CONV_ATTRIBUTES, AXES_ARE_IMAGE,
         .note = WEIGHTS_NOTE},
        {"QLinearMatMul", import_qlinear_matmul, 8, .note = WEIGHTS_NOTE},
        RUNTIME("DequantizeLinear", import_dequantize, 3, "axis", AXES_STAY),
        RUNTIME("QGemm", import_qgemm, 9, "alpha transA transB", AXES_CHANGE),
        RUNTIME("QLinearAdd", import_qlinear_add, 8, NULL, AXES_STAY),
        RUNTIME("QLinearAveragePool", import_qlinear_average_pool, 5,
                POOL_ATTRIBUTES " channels_last count_include_pad", AXES_ARE_IMAGE),
        RUNTIME("QLinearConcat", import_qlinear_concat, ANY_NUMBER, "axis", AXES_STAY),
        RUNTIME("QLinearConv", import_qlinear_conv, 9, CONV_ATTRIBUTES " channels_last",
                AXES_ARE_IMAGE),
        RUNTIME("QLinearGlobalAveragePool", import_qlinear_global_pool, 5, "channels_last",
                AXES_ARE_IMAGE),
        RUNTIME("QLinearLeakyRelu", import_qlinear_leaky_relu, 5, "alpha", AXES_STAY),
        RUNTIME("QLinearMul", import_qlinear_mul, 8, NULL, AXES_STAY),
        RUNTIME("QLinearReduceMean", import_qlinear_reduce_mean, 5, "axes keepdims", AXES_CHANGE),
        RUNTIME("QLinearSigmoid", import_qlinear_sigmoid, 5, NULL, AXES_STAY),
        RUNTIME("QLinearSoftmax", import_qlinear_softmax, 5, "axis opset", AXES_STAY),
        RUNTIME("QuantizeLinear", import_quantize, 3, "axis", AXES_STAY),
        {0},
    },
};
