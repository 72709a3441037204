// QONNX's quantizers, as Brevitas exports them. They take and yield real numbers.
#include "frontend/onnx/ops/computing.h"

#include <math.h>

static Rounding read_rounding(Importer *im, int fallback) {
    static const Rounding roundings[] = {
        ROUND_HALF_EVEN, ROUND_FLOOR,       ROUND_HALF_EVEN, ROUND_CEIL,
        ROUND_AWAY,      ROUND_TOWARD_ZERO, ROUND_HALF_AWAY, ROUND_HALF_TOWARD_ZERO};
    return roundings[choice_attribute(
        im, "rounding_mode", "ROUND FLOOR HALF_EVEN CEIL UP DOWN HALF_UP HALF_DOWN", fallback)];
}

static int read_bits(Importer *im, int index) {
    double bits = scalar_input(im, index, "bit width", 0);
    if (!(bits >= 1 && bits <= 64) || bits != floor(bits))
        refuse(im, "its bit width must be a whole number from 1 to 64");
    return (int)bits;
}

static const Value *parameter(Importer *im, int index, const char *role) {
    return value_retype(im, constant_input(im, index, role), TYPE_DOUBLE);
}

static Grid grid_of_width(Importer *im, const Value *scale, int bits, bool narrow_by_default) {
    bool is_signed = flag_attribute(im, "signed", true);
    bool narrow = flag_attribute(im, "narrow", narrow_by_default);
    double count = ldexp(1, bits - is_signed);
    return (Grid){scale, constant_scalar(im, 0), is_signed ? narrow - count : 0,
                  count - 1 - (narrow && !is_signed), ROUND_HALF_EVEN};
}

// Holds integers of either signedness, for operators that do not say which they have.
static Grid grid_of_any_sign(Importer *im, const Value *scale, int bits, Rounding rounding) {
    return (Grid){scale, constant_scalar(im, 0), -ldexp(1, bits - 1), ldexp(1, bits) - 1, rounding};
}

static bool all_multiples(Importer *im, const Value *constant, double of) {
    const double *elements = constant_elements(im, constant);
    for (int64_t i = 0, size = value_size(constant); i < size; i++)
        if (fmod(elements[i], of) != 0)
            return false;
    return true;
}

// Takes the zero point off a value that lies on `grid`, which has none.
static const Value *without_zero(Importer *im, const Value *y, Grid grid, const Value *zero) {
    const Value *shift = value_scale(im, value_combine(im, COMBINE_MUL, zero, grid.scale), -1);
    grid.zero = zero;
    grid.rounding = ROUND_HALF_EVEN;
    if (!all_multiples(im, zero, 1))
        return value_affine(im, y, NULL, shift);
    bool is_zero = constant_repeats(im, zero, 1) && constant_at(zero, 0) == 0;
    return is_zero ? y : value_to_grid(im, y, NULL, shift, &grid);
}

// QONNX rounds after it has added the zero point, which matters at ties.
static const Value *round_with_zero(Importer *im, const Value *x, Grid grid, const Value *zero) {
    if (grid.rounding == ROUND_HALF_EVEN && all_multiples(im, zero, 2)) {
        grid.zero = zero;
        return value_to_grid(im, x, NULL, NULL, &grid);
    }
    const Value *shift = value_combine(im, COMBINE_MUL, zero, grid.scale);
    return without_zero(im, value_to_grid(im, x, NULL, shift, &grid), grid, zero);
}

// Rounding down to 0 or -2 steps and adding one step sends 0 up, as QONNX does.
static const Value *bipolar(Importer *im, const Value *x, const Value *scale, const Value *zero) {
    Grid halves = {value_scale(im, scale, 2), constant_scalar(im, 0), -1, 0, ROUND_FLOOR};
    Grid signs = {scale, halves.zero, -1, 1, ROUND_HALF_EVEN};
    x = value_to_grid(im, x, NULL, value_combine(im, COMBINE_MUL, zero, scale), &halves);
    return without_zero(im, value_to_grid(im, x, NULL, scale, &signs), signs, zero);
}

static const Value *import_bipolar(Importer *im) {
    const Value *scale = parameter(im, 1, "scale");
    return value_retype(im, bipolar(im, input(im, 0), scale, constant_scalar(im, 0)), TYPE_FLOAT);
}

static const Value *import_quant(Importer *im) {
    const Value *scale = parameter(im, 1, "scale"), *zero = parameter(im, 2, "zero point");
    int bits = read_bits(im, 3);
    Grid grid = grid_of_width(im, scale, bits, true);
    grid.rounding = read_rounding(im, 0);
    const Value *x = input(im, 0);
    bool is_bipolar = bits == 1 && flag_attribute(im, "signed", true);
    return value_retype(
        im, is_bipolar ? bipolar(im, x, scale, zero) : round_with_zero(im, x, grid, zero),
        TYPE_FLOAT);
}

// Version 1 has five inputs and drops bits. Version 2 has a scale for its output, and saturates.
static const Value *import_trunc(Importer *im) {
    const Value *scale = parameter(im, 1, "scale"), *zero = parameter(im, 2, "zero point");
    bool saturates = input_count(im) == 6;
    int from = read_bits(im, 3), to = read_bits(im, saturates ? 5 : 4);
    const Value *output_scale = saturates ? parameter(im, 4, "output scale") : scale;
    const Value *dropped = constant_scalar(im, from - to);
    if (saturates) {
        dropped = value_function(im, "Log", value_divide(im, output_scale, scale), 0, 0);
        dropped = value_function(im, "Round", value_scale(im, dropped, 1 / G_LN2), 0, 0);
    }
    const Value *divisor = value_function_of_two(im, "Pow", constant_scalar(im, 2), dropped);

    Rounding rounding = read_rounding(im, 1);
    Grid fine = grid_of_any_sign(im, scale, from, ROUND_HALF_EVEN);
    const Value *shift = value_combine(im, COMBINE_MUL, zero, scale);
    const Value *y = value_to_grid(im, input(im, 0), NULL, shift, &fine);
    Grid coarse = saturates ? grid_of_width(im, output_scale, to, false)
                            : grid_of_any_sign(im, scale, to, rounding);
    coarse.rounding = rounding;
    const Value *gain = value_divide(im, value_divide(im, output_scale, scale), divisor);
    y = value_to_grid(im, y, gain, NULL, &coarse);
    y = without_zero(im, y, coarse, saturates ? value_divide(im, zero, divisor) : zero);
    return value_retype(im, y, TYPE_FLOAT);
}

#define QONNX(name, import, inputs, attributes)                                                    \
    {                                                                                              \
        name, import, inputs, attributes, AXES_STAY, "constant scales, zero points and widths",    \
            .domain = DOMAIN_QONNX                                                                 \
    }

const OperatorFamily qonnx_family = {
    "QONNX",
    (const OnnxOperator[]){
        QONNX("BipolarQuant", import_bipolar, 2, NULL),
        QONNX("IntQuant", import_quant, 4, "narrow rounding_mode signed"),
        QONNX("Quant", import_quant, 4, "narrow rounding_mode signed"),
        QONNX("Trunc", import_trunc, 6, "narrow rounding_mode signed"),
        {0},
    },
};
