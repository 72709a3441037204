// Comparisons and Where. True and false are the numbers 1 and 0, so all of these are arithmetic.
// Exporters spell some activations as a choice between two functions of one tensor, and a later
// pass merges such arithmetic into one lookup table.
#include "frontend/onnx/ops/computing.h"
#include "ir/ops/softmax.h"

#include <math.h>

static double order_of(double a, double b) {
    if (a > b)
        return 1;
    return a < b ? -1 : 0;
}

// -1, 0 or 1, as the first input is less than, equal to or greater than the second.
static const Value *comparison(Importer *im) {
    const Value *a = input(im, 0);
    const Value *b = input(im, 1);
    if (!a->node && !b->node)
        return constant_combine(im, order_of, TYPE_FLOAT, a, b);
    const Value *difference =
        value_subtract(im, value_retype(im, a, TYPE_FLOAT), value_retype(im, b, TYPE_FLOAT));
    return value_function(im, "Sign", difference, 0, 0);
}

static const Value *as_bool(Importer *im, const Value *x) {
    return value_retype(im, x, TYPE_BOOL);
}

static const Value *negation(Importer *im, const Value *x) {
    return as_bool(im, value_subtract(im, constant_scalar(im, 1), x));
}

static const Value *import_greater(Importer *im) {
    return as_bool(im, value_clamp(im, comparison(im), 0, 1));
}

static const Value *import_less(Importer *im) {
    return as_bool(im, value_clamp(im, value_scale(im, comparison(im), -1), 0, 1));
}

static const Value *import_at_most(Importer *im) {
    return negation(im, import_greater(im));
}

static const Value *import_at_least(Importer *im) {
    return negation(im, import_less(im));
}

static const Value *import_xor(Importer *im) {
    return as_bool(im, value_function(im, "Abs", comparison(im), 0, 0));
}

static const Value *import_equal(Importer *im) {
    return negation(im, import_xor(im));
}

static const Value *import_not(Importer *im) {
    return negation(im, input(im, 0));
}

static double is_nan(double a, double unused G_GNUC_UNUSED) {
    return isnan(a) != 0;
}

// PyTorch tests the weights of masked attention with it. Fixed point has no NaN.
static const Value *import_is_nan(Importer *im) {
    const Value *x = input(im, 0);
    if (!x->node)
        return constant_combine(im, is_nan, TYPE_BOOL, x, x);
    if (x->node->op != &softmax_operator)
        refuse(im, "its input must be constant, or come from a Softmax, since fixed point has no "
                   "NaN; replace NaNs before the network");
    return as_bool(im, value_broadcast(im, constant_scalar(im, 0), x->dims));
}

static const Value *import_and(Importer *im) {
    const Value *a = input(im, 0);
    return value_combine(im, COMBINE_MIN, a, input(im, 1));
}

static const Value *import_or(Importer *im) {
    const Value *a = input(im, 0);
    return value_combine(im, COMBINE_MAX, a, input(im, 1));
}

// Whether a value is one number so far below any score that adding a score to it changes nothing.
static bool is_mask_value(Importer *im, const Value *value) {
    return !value->node && !value_is_integer(value) && constant_repeats(im, value, 1) &&
           constant_at(value, 0) <= -1e9;
}

// The choice of such a value is then a sum, which spares the product of the scores and the mask.
static const Value *hidden_where(Importer *im, const Value *scores, const Value *is_hidden,
                                 const Value *mask_value) {
    const Value *mask =
        value_combine(im, COMBINE_MUL, value_retype(im, is_hidden, scores->type), mask_value);
    return value_combine(im, COMBINE_ADD, scores, mask);
}

// condition * a + (1 - condition) * b. A NaN in the operand that is not chosen would spoil that.
static const Value *weighted_choice(Importer *im, const Value *condition, const Value *a,
                                    const Value *b) {
    if (a->may_be_undefined || b->may_be_undefined)
        refuse(im,
               "it chooses among results of Log, Sqrt, Pow or the like, which may be undefined; "
               "clip their input instead");
    a = value_with_finite_mask(im, a);
    b = value_with_finite_mask(im, b);
    if (is_mask_value(im, a))
        return hidden_where(im, b, condition, a);
    if (is_mask_value(im, b))
        return hidden_where(im, a, negation(im, condition), b);
    const Value *first = value_combine(im, COMBINE_MUL, a, condition);
    const Value *second = value_combine(im, COMBINE_MUL, b, negation(im, condition));
    return value_retype(im, value_combine(im, COMBINE_ADD, first, second), a->type);
}

static const Value *import_where(Importer *im) {
    const Value *condition = input(im, 0);
    const Value *a = input(im, 1);
    const Value *b = input(im, 2);
    Dims dims = dims_broadcast(im, &a->dims, &b->dims);
    dims = dims_broadcast(im, &dims, &condition->dims);
    if (!condition->node && constant_repeats(im, condition, 1))
        return value_broadcast(im, constant_at(condition, 0) ? a : b, dims);
    if (condition->node || a->node || b->node)
        return weighted_choice(im, condition, a, b);
    double *results;
    const Value *y = constant_new(im, a->type, dims, &results);
    condition = value_broadcast(im, condition, dims);
    a = value_broadcast(im, a, dims);
    b = value_broadcast(im, b, dims);
    for (int64_t i = 0, size = value_size(y); i < size; i++)
        results[i] = constant_at(constant_at(condition, i) ? a : b, i);
    return y;
}

const OperatorFamily logic_family = {
    "Comparing and choosing",
    (const OnnxOperator[]){
        {"And", import_and, 2, .axes = AXES_STAY},
        {"Equal", import_equal, 2, .axes = AXES_STAY},
        {"Greater", import_greater, 2, .axes = AXES_STAY},
        {"GreaterOrEqual", import_at_least, 2, .axes = AXES_STAY},
        {"Less", import_less, 2, .axes = AXES_STAY},
        {"LessOrEqual", import_at_most, 2, .axes = AXES_STAY},
        {"Not", import_not, 1, .axes = AXES_STAY},
        {"Or", import_or, 2, .axes = AXES_STAY},
        {"Xor", import_xor, 2, .axes = AXES_STAY},
        {"IsNaN", import_is_nan, 1, .axes = AXES_STAY, .note = "of constants, or of a `Softmax`"},
        {"Where", import_where, 3, .axes = AXES_STAY,
         .note = "not among computed results that may be undefined, as of `Log`, `Sqrt`, `Pow` and "
                 "`Div`"},
        {0},
    },
};
