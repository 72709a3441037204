// The operators into which ONNX Runtime's optimizer fuses convolutions, products and activations.
// Each is taken apart again, since the passes fuse what suits the hardware.
#include "frontend/onnx/ops/tools/standard.h"

#include <math.h>

// The first entries of the list in `activated`. The others are functions of ONNX.
enum {
    ACTIVATION_NONE,
    ACTIVATION_RELU,
    ACTIVATION_CLIP,
    ACTIVATION_SCALED_TANH,
    ACTIVATION_PARAMETRIC_SOFTPLUS
};

// `parameters` are the function's attributes in the order of its row, or NaN for their defaults.
static const Value *activated(Importer *im, const Value *x, const double parameters[2]) {
    static const char names[] = "None Relu Clip ScaledTanh ParametricSoftplus Celu Elu HardSigmoid "
                                "HardSwish LeakyRelu Selu Sigmoid Softplus Softsign Tanh "
                                "ThresholdedRelu";
    int choice = choice_attribute(im, "activation", names, ACTIVATION_NONE);
    char **words = g_strsplit(names, " ", -1);
    const char *name = import_text(im, "%s", words[choice]);
    g_strfreev(words);
    double alpha = parameters[0], beta = parameters[1];
    switch (choice) {
    case ACTIVATION_NONE:
        return x;
    case ACTIVATION_RELU:
        return value_clamp(im, x, 0, INFINITY);
    case ACTIVATION_CLIP:
        return value_clamp(im, x, alpha, beta);
    case ACTIVATION_SCALED_TANH:
    case ACTIVATION_PARAMETRIC_SOFTPLUS:
        name = choice == ACTIVATION_SCALED_TANH ? "Tanh" : "Softplus";
        return value_scale(im, value_function(im, name, value_scale(im, x, beta), 0, 0), alpha);
    default: {
        const double *defaults = standard_row(name)->defaults;
        return value_function(im, name, x, isnan(alpha) ? defaults[0] : alpha,
                              isnan(beta) ? defaults[1] : beta);
    }
    }
}

// Input 3 is added before the activation.
static const Value *import_fused_conv(Importer *im) {
    const Value *weights = constant_input(im, 1, "weights");
    const Value *bias = has_input(im, 2) ? constant_input(im, 2, "bias") : NULL;
    const Value *y = convolution(im, input(im, 0), weights, bias);
    const Value *given = floats_attribute(im, "activation_params");
    double parameters[2] = {NAN, NAN};
    for (int i = 0; given && i < MIN(value_size(given), 2); i++)
        parameters[i] = constant_at(given, i);
    return activated(im, plus_input(im, y, 3), parameters);
}

static const Value *import_nhwc_max_pool(Importer *im) {
    const Value *x = to_channels_first(im, input_to_move(im, 0));
    return to_channels_last(im, IMPORT_AS(im, "MaxPool", x));
}

static const Value *import_fused_gemm(Importer *im) {
    const Value *a = input(im, 0);
    const Value *b = input(im, 1);
    const Value *y = IMPORT_AS(im, "Gemm", a, b, optional_input(im, 2));
    // Selu's second parameter is its gamma.
    double second =
        real_attribute(im, "activation_beta", real_attribute(im, "activation_gamma", NAN));
    return activated(im, y, (double[]){real_attribute(im, "activation_alpha", NAN), second});
}

static const Value *matmul_operand(Importer *im, int index, const char *batch_flag,
                                   const char *flag) {
    const Value *x = input(im, index);
    int rank = x->dims.rank;
    if (rank > 2 && flag_attribute(im, batch_flag, false))
        x = value_move_axis(im, x, 0, rank - 2);
    return rank > 1 && flag_attribute(im, flag, false) ? value_move_axis(im, x, rank - 1, rank - 2)
                                                       : x;
}

static const Value *import_fused_matmul(Importer *im) {
    const Value *a = matmul_operand(im, 0, "transBatchA", "transA");
    const Value *b = matmul_operand(im, 1, "transBatchB", "transB");
    return value_scale(im, IMPORT_AS(im, "MatMul", a, b), real_attribute(im, "alpha", 1));
}

// These two have an optional bias.
static const Value *import_gelu(Importer *im) {
    return value_function(im, "Gelu", plus_input(im, input(im, 0), 1), 0, 0);
}

static const Value *import_fast_gelu(Importer *im) {
    return value_function(im, "GeluTanh", plus_input(im, input(im, 0), 1), 0, 0);
}

static const Value *import_gemm_fast_gelu(Importer *im) {
    const Value *x = input(im, 0);
    const Value *y = matrix_product(im, x, input(im, 1), 1);
    return value_function(im, "GeluTanh", plus_input(im, y, 2), 0, 0);
}

static const Value *import_quick_gelu(Importer *im) {
    return value_function(im, "Swish", input(im, 0), real_attribute(im, "alpha", 1.702), 0);
}

static const Value *import_bias_add(Importer *im) {
    return plus_input(im, plus_input(im, input(im, 0), 1), 2);
}

#define FUSED(name, import, inputs, attributes, axes)                                              \
    { name, import, inputs, attributes, axes, .domain = DOMAIN_MICROSOFT }

const OperatorFamily runtime_fused_family = {
    "ONNX Runtime's fused layers",
    (const OnnxOperator[]){
        FUSED("FusedConv", import_fused_conv, 4, CONV_ATTRIBUTES " activation activation_params",
              AXES_ARE_IMAGE),
        FUSED("NhwcMaxPool", import_nhwc_max_pool, 1, POOL_ATTRIBUTES, AXES_CHANGE),
        FUSED(
            "FusedGemm", import_fused_gemm, 3,
            "activation activation_alpha activation_beta activation_gamma alpha beta transA transB",
            AXES_CHANGE),
        FUSED("FusedMatMul", import_fused_matmul, 2, "alpha transA transB transBatchA transBatchB",
              AXES_CHANGE),
        FUSED("TransposeMatMul", import_fused_matmul, 2, "alpha transA transB", AXES_CHANGE),
        FUSED("BiasAdd", import_bias_add, 3, NULL, AXES_STAY),
        FUSED("BiasGelu", import_gelu, 2, NULL, AXES_STAY),
        FUSED("FastGelu", import_fast_gelu, 2, NULL, AXES_STAY),
        FUSED("Gelu", import_gelu, 1, NULL, AXES_STAY),
        FUSED("GemmFastGelu", import_gemm_fast_gelu, 3, NULL, AXES_CHANGE),
        FUSED("QuickGelu", import_quick_gelu, 1, "alpha", AXES_STAY),
        {0},
    },
};
