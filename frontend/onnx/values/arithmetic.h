// Element-wise arithmetic on values. If all operands are constants, the result is computed at once.
// Otherwise a node is added, which works in the stream order that its operand already has. Operands
// broadcast, and results take the type of the first.
#pragma once

#include "frontend/onnx/values/stream_order.h"
#include "ir/ops/elementwise.h"

// Applies `combine` to each pair of elements, and rounds the results to `type`.
const Value *constant_combine(Importer *im, double (*combine)(double, double), int type,
                              const Value *a, const Value *b);
// To bool, or to integers by truncation; narrow ones wrap around.
const Value *constant_cast(Importer *im, const Value *constant, int type);

const Value *value_combine(Importer *im, Combine combine, const Value *a, const Value *b);
// A sum in which a constant may be a mask: where that meets a computed tensor, its minus infinity
// becomes HIDDEN_SCORE (ir/ops/softmax.h).
const Value *value_add(Importer *im, const Value *a, const Value *b);
// That replacement alone. Any other value is returned as it is.
const Value *value_with_finite_mask(Importer *im, const Value *value);
const Value *value_subtract(Importer *im, const Value *a, const Value *b);
const Value *value_divide(Importer *im, const Value *a, const Value *b);
const Value *value_scale(Importer *im, const Value *x, double gain);
const Value *value_clamp(Importer *im, const Value *x, double low, double high);
// gain * x + bias. Each of the two is a constant, or NULL.
const Value *value_affine(Importer *im, const Value *x, const Value *gain, const Value *bias);

// Functions are named as in ir/ops/formula.h.
const Value *value_function(Importer *im, const char *name, const Value *x, double alpha,
                            double beta);
// A function of two operands. Both are constants, or one is a constant with one number throughout.
const Value *value_function_of_two(Importer *im, const char *name, const Value *a, const Value *b);

// The numbers scale * (integer - zero), for integers in low..high.
typedef struct {
    const Value *scale, *zero; // constants
    double low, high;
    Rounding rounding;
} QuantizedLevels;

// Rounds gain * x + bias to one of the levels; the result is still a real number. `gain` and `bias`
// may be NULL. A constant result keeps the scales in its buffer.
const Value *value_round_to_levels(Importer *im, const Value *x, const Value *gain,
                                   const Value *bias, const QuantizedLevels *levels);

// Drops the fraction, and saturates.
const Value *value_to_integers(Importer *im, const Value *x, int type);

// Turns a fake-quantized value into the integers that the file means. Any other value is returned
// as it is.
const Value *value_true_integers(Importer *im, const Value *value);
