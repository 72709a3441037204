// Files that quantize only their weights, or their activations anew for each sample, as ONNX
// Runtime's quantize_dynamic writes them. Hardware needs fixed scales, so the activations stay real
// numbers here, and are calibrated like those of a float model.
#include "base/integers.h"
#include "frontend/onnx/ops/quantized.h"
#include "frontend/onnx/ops/tools/standard.h"

// Yields its input, as "integers" with a scale of 1 and a zero point of 0. The operators that read
// them multiply by the scale, and so compute the float layer.
static const Value *import_dynamic_quantize(Importer *im) {
    QuantParams *params = import_new(im, QuantParams, 1);
    *params = (QuantParams){constant_scalar(im, 1), constant_scalar(im, 0), .is_dynamic = true};
    set_output(im, 1, value_retype(im, params->scale, TYPE_FLOAT));
    set_output(im, 2, value_retype(im, params->zero, TYPE_UINT8));
    Value *integers = value_copy(im, input(im, 0));
    integers->type = TYPE_UINT8;
    integers->fake_quant = params;
    return integers;
}

static const Value *import_dynamic_matmul(Importer *im) {
    const Value *weights = dequantized_input(im, 1, 2, 3, -1);
    return plus_input(im, matrix_product(im, input(im, 0), weights, 1), 4);
}

static const Value *import_matmul_to_float(Importer *im) {
    const Value *a = dequantized_input(im, 0, 2, 4, -2);
    const Value *b = dequantized_input(im, 1, 3, 5, -1);
    return plus_input(im, matrix_product(im, a, b, 1), 6);
}

// Its weights are directions x inputs x gates, with a scale for each direction, or for each gate of
// each direction.
static const Value *lstm_weights(Importer *im, int index, int scale_index) {
    const Value *weights = value_retype(im, constant_input(im, index, "weights"), TYPE_FLOAT);
    const Value *scale = constant_input(im, scale_index, "scale");
    const Value *zero = constant_input(im, scale_index + 1, "zero point");
    if (weights->dims.rank != 3 || !value_size(weights))
        refuse(im, "its weights must have three axes");
    int64_t directions = weights->dims.sizes[0];
    Dims spread = DIMS(directions, 1, value_size(scale) / directions);
    weights =
        value_subtract(im, weights, value_reshape(im, value_retype(im, zero, TYPE_FLOAT), spread));
    return value_move_axis(im, value_affine(im, weights, value_reshape(im, scale, spread), NULL), 2,
                           1);
}

static const Value *import_dynamic_lstm(Importer *im) {
    const Value *inputs[8];
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++)
        inputs[i] = optional_input(im, (int)i);
    inputs[1] = lstm_weights(im, 1, 8);
    inputs[2] = lstm_weights(im, 2, 10);
    return import_as(im, "LSTM", inputs, G_N_ELEMENTS(inputs));
}

// The rows of a constant of bytes, each unpacked into `columns` numbers of `bits`, low bits first.
static const Value *unpacked_rows(Importer *im, const Value *bytes, int64_t rows, int64_t columns,
                                  int bits) {
    int64_t row_bytes = ceil_div(columns * bits, 8);
    if (bytes->type != TYPE_UINT8 || value_size(bytes) != rows * row_bytes)
        refuse(im, "its packed weights or zero points do not suit its N, K and block_size");
    double *numbers;
    const Value *result = constant_new(im, TYPE_FLOAT, DIMS(rows, columns), &numbers);
    const double *packed = constant_elements(im, bytes);
    for (int64_t row = 0; row < rows; row++)
        for (int64_t bit = 0; bit < columns * bits; bit += bits)
            *numbers++ = (int)packed[row * row_bytes + bit / 8] >> bit % 8 & ((1 << bits) - 1);
    return result;
}

// Each output has its weights in blocks, with a scale and a zero point for each block.
static const Value *import_matmul_n_bits(Importer *im) {
    int64_t inputs = integer_attribute(im, "K", 0), outputs = integer_attribute(im, "N", 0);
    int64_t bits = integer_attribute(im, "bits", 4), block = integer_attribute(im, "block_size", 0);
    if ((bits != 2 && bits != 4 && bits != 8) || block < 1 || inputs < 1 || outputs < 1 ||
        has_input(im, 4))
        refuse(im, "it needs 2, 4 or 8 bits, a positive N, K and block_size, and no g_idx");
    int64_t blocks = ceil_div(inputs, block);
    Dims dims = DIMS(outputs, blocks, block), per_block = DIMS(outputs, blocks, 1);
    dims_check(im, &dims);
    const Value *weights =
        unpacked_rows(im, constant_input(im, 1, "weights"), outputs, blocks * block, (int)bits);
    const Value *zero = constant_scalar(im, 1 << (bits - 1));
    if (has_input(im, 3)) {
        zero = constant_input(im, 3, "zero points");
        if (value_is_integer(zero))
            zero = unpacked_rows(im, zero, outputs, blocks, (int)bits);
        zero = value_reshape(im, zero, per_block);
    }
    weights = value_subtract(im, value_reshape(im, weights, dims), zero);
    weights = value_affine(im, weights,
                           value_reshape(im, constant_input(im, 2, "scales"), per_block), NULL);
    weights =
        value_slice(im, value_reshape(im, weights, DIMS(outputs, blocks * block)), 1, 0, inputs, 1);
    return plus_input(im, matrix_product(im, input(im, 0), value_move_axis(im, weights, 1, 0), 1),
                      5);
}

#define NOTE "as a float layer with the file's weights"
#define DYNAMIC(name, import, inputs, attributes)                                                  \
    { name, import, inputs, attributes, AXES_CHANGE, NOTE, .domain = DOMAIN_MICROSOFT }

const OperatorFamily runtime_dynamic_family = {
    "Dynamically quantized",
    (const OnnxOperator[]){
        {"DynamicQuantizeLinear", import_dynamic_quantize, 1, .axes = AXES_STAY,
         .note = "its result must go into a quantized layer or a dequantizer, and is not rounded"},
        DYNAMIC(
            "DynamicQuantizeLSTM", import_dynamic_lstm, 12,
            "activation_alpha activation_beta activations clip direction hidden_size input_forget"),
        DYNAMIC("DynamicQuantizeMatMul", import_dynamic_matmul, 5, NULL),
        DYNAMIC("MatMulIntegerToFloat", import_matmul_to_float, 7, NULL),
        DYNAMIC("MatMulNBits", import_matmul_n_bits, 6, "K N accuracy_level bits block_size"),
        {0},
    },
};
