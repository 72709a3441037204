// Functions of one element. Most are a row here and a row of the scalar functions in ir/ops.
#include "frontend/onnx/ops/computing.h"
#include "ir/ops/argmax.h"

#include <math.h>

// The row's attributes, in their order, are the function's alpha and beta.
static const Value *import_function(Importer *im) {
    double parameters[2] = {im->row->defaults[0], im->row->defaults[1]};
    for (size_t i = 0; i < im->node->n_attribute; i++) {
        const char *name = im->node->attribute[i]->name;
        parameters[word_index(im->row->attributes, name)] = real_attribute(im, name, 0);
    }
    return value_function(im, im->row->name, input(im, 0), parameters[0], parameters[1]);
}

static const Value *import_gelu(Importer *im) {
    bool approximate = choice_attribute(im, "approximate", "none tanh", 0);
    return value_function(im, approximate ? "GeluTanh" : "Gelu", input(im, 0), 0, 0);
}

// Not of ONNX, but tf2onnx leaves it in Keras' GELU.
static const Value *import_erfc(Importer *im) {
    return value_subtract(im, constant_scalar(im, 1),
                          value_function(im, "Erf", input(im, 0), 0, 0));
}

static const Value *import_relu(Importer *im) {
    return value_clamp(im, input(im, 0), 0, INFINITY);
}

static const Value *import_neg(Importer *im) {
    return value_scale(im, input(im, 0), -1);
}

static const Value *import_clip(Importer *im) {
    double low = scalar_input(im, 1, "min", real_attribute(im, "min", -INFINITY));
    double high = scalar_input(im, 2, "max", real_attribute(im, "max", INFINITY));
    return value_clamp(im, input(im, 0), low, high);
}

static const Value *import_identity(Importer *im) {
    return input_as_is(im, 0);
}

static const Value *import_dropout(Importer *im) {
    if (scalar_input(im, 2, "training_mode", 0) && scalar_input(im, 1, "ratio", 0.5))
        refuse(im, "it is in training mode; export the model in evaluation mode");
    const Value *x = input_as_is(im, 0);
    const Value *mask = value_broadcast(im, constant_scalar(im, 1), x->dims);
    set_output(im, 1, value_retype(im, mask, im->opset < 10 ? x->type : TYPE_BOOL));
    return x;
}

// Whether no integer that `x` can hold would wrap around in `type`. Wide ones are taken not to.
static bool integers_fit(const Value *x, const DataType *type) {
    const DataType *own = data_type(x->type);
    if (x->node->op == &argmax_operator)
        return x->node->inputs[0]->shape.channels - 1 <= type->high;
    return (own->low >= type->low && own->high <= type->high) ||
           (type->bits >= WIDE_INTEGER_BITS && type->low < 0);
}

static const Value *cast(Importer *im, const Value *x, int64_t to) {
    const DataType *type = data_type(to);
    if (!type || to == TYPE_BFLOAT16)
        refuse(im, "it casts to %s, which is not supported", data_type_name(to));
    if (!type->is_integer || to == x->type)
        return value_retype(im, x, (int)to);
    if (!x->node)
        return constant_cast(im, x, (int)to);
    if (to == TYPE_BOOL) {
        const Value *sign = value_function(im, "Sign", value_retype(im, x, TYPE_FLOAT), 0, 0);
        return value_retype(im, value_function(im, "Abs", sign, 0, 0), TYPE_BOOL);
    }
    if (value_is_integer(x) && !integers_fit(x, type))
        refuse(im,
               "it casts a computed tensor from %s to %s, which is not supported; end the "
               "network before it",
               data_type_name(x->type), type->name);
    return value_is_integer(x) ? value_retype(im, x, (int)to) : value_to_integers(im, x, (int)to);
}

static const Value *import_cast(Importer *im) {
    require_attribute(im, "to");
    return cast(im, input(im, 0), integer_attribute(im, "to", 0));
}

static const Value *import_cast_like(Importer *im) {
    int type = input_as_is(im, 1)->type;
    return cast(im, input(im, 0), type);
}

// Rows for import_function: without attributes, and with attributes and their defaults.
#define PLAIN(name)                                                                                \
    { name, import_function, 1, .axes = AXES_STAY }
#define WITH_ATTRIBUTES(name, attributes, ...)                                                     \
    {                                                                                              \
        name, import_function, 1, attributes, AXES_STAY, .defaults = { __VA_ARGS__ }               \
    }
#define CAST_NOTE                                                                                  \
    "not to bfloat16; a computed tensor not to a narrower integer; float16 is not rounded"

const OperatorFamily pointwise_family = {
    "Pointwise functions",
    (const OnnxOperator[]){
        PLAIN("Abs"),
        PLAIN("Acos"),
        PLAIN("Acosh"),
        PLAIN("Asin"),
        PLAIN("Asinh"),
        PLAIN("Atan"),
        PLAIN("Atanh"),
        PLAIN("Ceil"),
        WITH_ATTRIBUTES("Celu", "alpha", 1),
        PLAIN("Cos"),
        PLAIN("Cosh"),
        WITH_ATTRIBUTES("Elu", "alpha", 1),
        PLAIN("Erf"),
        {"Erfc", import_erfc, 1, .axes = AXES_STAY},
        PLAIN("Exp"),
        PLAIN("Expm1"),
        PLAIN("Floor"),
        {"Gelu", import_gelu, 1, "approximate", .axes = AXES_STAY},
        WITH_ATTRIBUTES("HardSigmoid", "alpha beta", 0.2, 0.5),
        PLAIN("HardSwish"),
        {"Identity", import_identity, 1, .axes = AXES_STAY},
        WITH_ATTRIBUTES("LeakyRelu", "alpha", 0.01),
        PLAIN("Log"),
        PLAIN("Log1p"),
        PLAIN("Mish"),
        {"Neg", import_neg, 1, .axes = AXES_STAY},
        PLAIN("Reciprocal"),
        {"Relu", import_relu, 1, .axes = AXES_STAY},
        PLAIN("Round"),
        WITH_ATTRIBUTES("Selu", "alpha gamma", 1.6732631921768188, 1.0507010221481323),
        WITH_ATTRIBUTES("Shrink", "lambd bias", 0.5, 0),
        PLAIN("Sigmoid"),
        PLAIN("Sign"),
        PLAIN("Sin"),
        PLAIN("Sinh"),
        PLAIN("Softplus"),
        PLAIN("Softsign"),
        PLAIN("Sqrt"),
        WITH_ATTRIBUTES("Swish", "alpha", 1),
        PLAIN("Tan"),
        PLAIN("Tanh"),
        WITH_ATTRIBUTES("ThresholdedRelu", "alpha", 1),
        {"Clip", import_clip, 3, "max min", AXES_STAY, .note = "constant bounds"},
        {"Dropout", import_dropout, 3, "is_test ratio seed", AXES_STAY,
         .note = "not in training mode"},
        {"Cast", import_cast, 1, "round_mode saturate to", AXES_STAY, .note = CAST_NOTE},
        {"CastLike", import_cast_like, 2, "round_mode saturate", AXES_STAY, .note = CAST_NOTE},
        {0},
    },
};
