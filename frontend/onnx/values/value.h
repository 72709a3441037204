// A Value is an ONNX tensor during import. Like a NumPy array it is a view: a shape and an index
// map over the data of a constant, or over the result of a node of the graph.
//
// Operators that only move elements make another view and add nothing to the graph. So they are
// written once for constants and computed tensors, and a transpose and its inverse cancel. Values
// never change, and last until the import ends.
#pragma once

#include "frontend/onnx/data_types.h"
#include "frontend/onnx/values/index_map.h"

// A shape. A file's tensors have at most MAX_RANK axes; the views that put one into the order of a
// stream may have one for each digit of its index map.
typedef struct {
    int rank;
    int64_t sizes[MAX_DIGITS];
} Dims;

// Literals: DIMS(1, 3, 8, 8) is a shape, and ORDER(0, 2, 3, 1) is an order for value_transpose.
#define DIMS(...) ((Dims){G_N_ELEMENTS(((int64_t[]){__VA_ARGS__})), {__VA_ARGS__}})
#define ORDER(...) ((const int[]){__VA_ARGS__})

// Product of the sizes of axes first..end-1.
int64_t axes_product(const Dims *dims, int first, int end);
bool dims_equal(const Dims *a, const Dims *b);
// Such as "1x3x8x8".
const char *shape_in_words(Importer *im, const Dims *dims);
// Returns the number of elements, or refuses sizes that are negative or past the limit.
int64_t dims_check(Importer *im, const Dims *dims);
// The shape that both broadcast to.
Dims dims_broadcast(Importer *im, const Dims *a, const Dims *b);

// The stored elements of a constant.
typedef struct {
    int type; // in which `data` is stored; the value's own type may differ
    const void *data;
    const float *scales; // if the file quantized the elements, the scale of each; else NULL
} Buffer;

typedef struct Value Value;

// integer = real / scale + zero
typedef struct {
    const Value *scale, *zero; // constants that broadcast to the value
    bool is_dynamic; // the file chooses them for each sample, so here the integers are not rounded
} QuantParams;

struct Value {
    int type; // as in the file; see data_types.h
    Dims dims;
    IndexMap map; // into the node's result, or into `buffer`
    Node *node;   // NULL for a constant
    Buffer buffer;
    double fill; // the element wherever the map gives PADDING
    // Set on the integer result of a quantizer. A dequantizer almost always follows, so the node
    // and `fill` hold the real numbers that the integers stand for ("fake quantization"), and these
    // parameters give the integers. NULL for all other values.
    const QuantParams *fake_quant;
    bool may_be_undefined; // comes straight from a function such as Log, so may be NaN or infinite
};

static inline int64_t value_size(const Value *value) {
    return axes_product(&value->dims, 0, value->dims.rank);
}

static inline bool value_is_integer(const Value *value) {
    return data_type(value->type)->is_integer;
}

Value *value_copy(Importer *im, const Value *value);
// Changes the type's label only: nothing is rounded or converted.
const Value *value_retype(Importer *im, const Value *value, int type);

// Constants.

Value *constant_from_buffer(Importer *im, int type, Dims dims, Buffer buffer);
// The caller fills in `*elements`.
Value *constant_new(Importer *im, int type, Dims dims, double **elements);
const Value *constant_scalar(Importer *im, double number);
double constant_at(const Value *constant, int64_t index);
// All elements, in row-major order.
const double *constant_elements(Importer *im, const Value *constant);
// Converts the first `count` elements, and refuses those that are not finite as floats.
void constant_to_floats(Importer *im, const Value *constant, int64_t count, float *floats);
// Whether the constant consists of copies of its first `period` elements.
bool constant_repeats(Importer *im, const Value *constant, int64_t period);

// Views. The caller checks that axes are in range; these functions check the sizes.

const Value *value_reshape(Importer *im, const Value *value, Dims dims);
// Axis i of the result is axis order[i].
const Value *value_transpose(Importer *im, const Value *value, const int *order);
const Value *value_move_axis(Importer *im, const Value *value, int from, int to);
const Value *value_broadcast(Importer *im, const Value *value, Dims dims);
// Takes entries along an axis. An index of PADDING yields the value's fill.
const Value *value_select(Importer *im, const Value *value, int axis, const int64_t *indices,
                          int64_t count);
const Value *value_slice(Importer *im, const Value *value, int axis, int64_t first, int64_t count,
                         int64_t step);
// A vector, shaped so that it broadcasts along `axis` of a tensor of `rank` axes.
const Value *value_along_axis(Importer *im, const Value *vector, int axis, int rank);
