// Arithmetic on two or more tensors, with broadcasting.
#include "frontend/onnx/ops/computing.h"

#include <math.h>

// Before opset 7, the second operand may be lined up at an axis instead of at the end.
static const Value *second_operand(Importer *im, const Value *a) {
    const Value *b = input(im, 1);
    if (!flag_attribute(im, "broadcast", false) || !find_attribute(im->node, "axis"))
        return b;
    Dims dims = b->dims;
    int axis = checked_axis(im, integer_attribute(im, "axis", 0), a->dims.rank);
    while (dims.rank < a->dims.rank - axis)
        dims.sizes[dims.rank++] = 1;
    return value_reshape(im, b, dims);
}

// The graph computes integers as real numbers, which neither wrap around nor drop a remainder. So
// computed integers of fewer than `least_integer_bits` are refused.
static const Value *first_operand(Importer *im, int least_integer_bits) {
    const Value *a = input(im, 0);
    if (value_is_integer(a) && data_type(a->type)->bits < least_integer_bits &&
        (a->node || input(im, 1)->node))
        refuse(im, "it computes in %s, which is not supported; cast its inputs to float first",
               data_type_name(a->type));
    return a;
}

enum { NO_INTEGERS = 65 }; // more bits than any type has

// Lets a constant result of a narrow integer type wrap around, as it does in ONNX Runtime.
static const Value *wrapped(Importer *im, const Value *y) {
    const DataType *type = data_type(y->type);
    if (y->node || !type->is_integer || type->bits >= WIDE_INTEGER_BITS)
        return y;
    return constant_cast(im, y, y->type);
}

static const Value *import_add(Importer *im) {
    const Value *a = first_operand(im, WIDE_INTEGER_BITS);
    return wrapped(im, value_add(im, a, second_operand(im, a)));
}

static const Value *import_sub(Importer *im) {
    const Value *a = first_operand(im, WIDE_INTEGER_BITS);
    return wrapped(im, value_subtract(im, a, second_operand(im, a)));
}

static const Value *import_mul(Importer *im) {
    const Value *a = first_operand(im, WIDE_INTEGER_BITS);
    return wrapped(im, value_combine(im, COMBINE_MUL, a, second_operand(im, a)));
}

static const Value *import_div(Importer *im) {
    const Value *a = first_operand(im, NO_INTEGERS);
    return value_divide(im, a, second_operand(im, a));
}

static const Value *import_pow(Importer *im) {
    const Value *a = first_operand(im, NO_INTEGERS);
    return value_retype(im, value_function_of_two(im, "Pow", a, second_operand(im, a)), a->type);
}

static const Value *combine_all(Importer *im, Combine combine) {
    const Value *y = input(im, 0);
    for (int i = 1; i < input_count(im); i++)
        y = value_combine(im, combine, y, input(im, i));
    return y;
}

static const Value *import_sum(Importer *im) {
    return combine_all(im, COMBINE_ADD);
}

static const Value *import_mean(Importer *im) {
    const Value *sum = import_sum(im);
    return value_scale(im, sum, 1.0 / input_count(im));
}

static const Value *import_max(Importer *im) {
    return combine_all(im, COMBINE_MAX);
}

static const Value *import_min(Importer *im) {
    return combine_all(im, COMBINE_MIN);
}

static const Value *import_prelu(Importer *im) {
    const Value *slope = constant_input(im, 1, "slope");
    const Value *x = input(im, 0);
    if (im->opset < 7 && slope->dims.rank == 1 && x->dims.rank > 1)
        slope = value_along_axis(im, slope, 1, x->dims.rank);
    if (constant_repeats(im, slope, 1))
        return value_function(im, "LeakyRelu", x, constant_at(slope, 0), 0);
    // For slopes up to 1, PRelu is max(x, slope * x), which takes fewer nodes than the sum below.
    if (constant_at(reduce(im, REDUCE_MAX, slope, ALL_AXES), 0) <= 1)
        return value_combine(im, COMBINE_MAX, x, value_affine(im, x, slope, NULL));
    const Value *below = value_affine(im, value_clamp(im, x, -INFINITY, 0), slope, NULL);
    return value_combine(im, COMBINE_ADD, value_clamp(im, x, 0, INFINITY), below);
}

#define ARITHMETIC(name, import, text)                                                             \
    { name, import, 2, "axis broadcast", AXES_STAY, .note = (text) }
#define WIDE_ONLY_NOTE "computed integers must have 32 or 64 bits"

const OperatorFamily binary_family = {
    "Arithmetic",
    (const OnnxOperator[]){
        ARITHMETIC("Add", import_add, WIDE_ONLY_NOTE),
        ARITHMETIC("Mul", import_mul, WIDE_ONLY_NOTE),
        ARITHMETIC("Sub", import_sub, WIDE_ONLY_NOTE),
        ARITHMETIC("Div", import_div, "no computed integers"),
        ARITHMETIC("Pow", import_pow, "base or exponent is one constant; no computed integers"),
        {"Max", import_max, ANY_NUMBER, .axes = AXES_STAY},
        {"Mean", import_mean, ANY_NUMBER, .axes = AXES_STAY},
        {"Min", import_min, ANY_NUMBER, .axes = AXES_STAY},
        {"Sum", import_sum, ANY_NUMBER, .axes = AXES_STAY},
        {"PRelu", import_prelu, 2, .axes = AXES_STAY, .note = "constant slope"},
        {0},
    },
};
