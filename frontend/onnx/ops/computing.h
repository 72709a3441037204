// Operators that other operators are built from: QLinearConv from Conv, for example. Those of the
// first group read their attributes from the node being imported.
#pragma once

#include "frontend/onnx/node_reader.h"
#include "frontend/onnx/values/arithmetic.h"

#define CONV_ATTRIBUTES "auto_pad dilations group kernel_shape pads strides"
#define POOL_ATTRIBUTES "auto_pad ceil_mode dilations kernel_shape pads strides"

// `bias` may be NULL.
const Value *convolution(Importer *im, const Value *x, const Value *weights, const Value *bias);
// With `count_include_pad`, the taps that `ceil_mode` adds beyond the padding count only if
// `overhang_counts`, as they do in ONNX Runtime's QLinearAveragePool.
const Value *average_pool(Importer *im, const Value *x, bool overhang_counts);
const Value *global_average_pool(Importer *im, const Value *x);
const Value *reduce_mean(Importer *im, const Value *x, Integers axes);
// alpha * A * B, each transposed if the node says so.
const Value *gemm_product(Importer *im, const Value *a, const Value *b);
// Along the node's `axis`.
const Value *concatenation(Importer *im, const Value *const *operands, int count);
// Before opset 13, it works on all axes from `axis` on as one.
const Value *softmax(Importer *im, const Value *x, bool logarithm, int64_t opset);

// These read no attributes.

const Value *value_concat(Importer *im, const Value *const *operands, int count, int64_t along);
// gain * A * B, with the broadcasting of MatMul.
const Value *matrix_product(Importer *im, const Value *a, const Value *b, double gain);
const Value *softmax_along(Importer *im, const Value *x, int axis, bool logarithm);
// The entries along an axis that a constant input of the node names, as in Gather.
const Value *gather_by_constant(Importer *im, const Value *x, int axis, int indices_input);
// (x - mean) / sqrt(variance + epsilon) over a set of axes (see `reduce`), without scale and bias.
const Value *layer_normalized(Importer *im, const Value *x, unsigned axes, double epsilon);
// x / sqrt(mean square + epsilon), in the same way.
const Value *rms_normalized(Importer *im, const Value *x, unsigned axes, double epsilon);

// A constant matrix, a product with which is a sliding sum of `taps` elements. Column j has
// `weight` in those of the rows j + first .. j + first + taps - 1 that exist, and 0 elsewhere.
const Value *band_matrix(Importer *im, int64_t rows, int64_t columns, int64_t first, int64_t taps,
                         double weight);

// The index of the first largest entry along the axis, which stays with size 1.
const Value *value_argmax(Importer *im, const Value *x, int axis);
// `x` over its L1 or L2 norm along the axis, as `power` says. Zeros stay zeros.
const Value *divided_by_norm(Importer *im, const Value *x, int axis, int power);

// Returns `x`, or refuses it if it has no axis of channels after the batch.
const Value *require_channels(Importer *im, const Value *x);

typedef enum { REDUCE_SUM, REDUCE_MEAN, REDUCE_MAX, REDUCE_PRODUCT } Reduction;
// Sets of axes, as one bit for each. The spatial ones follow the batch and the channels.
#define AXES_FROM(axis) (~0U << (axis))
#define ALL_AXES AXES_FROM(0)
#define SPATIAL_AXES AXES_FROM(2)
// Reduces a set of axes, and keeps them with size 1.
const Value *reduce(Importer *im, Reduction reduction, const Value *x, unsigned axes);
