// Operators that work along axes: those axes become a pooling window, or the channels.
#include "frontend/onnx/ops/computing.h"
#include "ir/ops/argmax.h"
#include "ir/ops/operator.h"
#include "ir/ops/pool.h"
#include "ir/ops/softmax.h"

#include <math.h>

static double accumulate(Reduction reduction, double total, double element) {
    if (reduction == REDUCE_MAX)
        return fmax(total, element);
    return reduction == REDUCE_PRODUCT ? total * element : total + element;
}

// Reduces each row of a constant matrix.
static const Value *fold_rows(Importer *im, Reduction reduction, const Value *x) {
    int64_t rows = x->dims.sizes[0], length = x->dims.sizes[1];
    double *results;
    const Value *y = constant_new(im, x->type, DIMS(rows, 1), &results);
    const double *row = constant_elements(im, x);
    for (int64_t i = 0; i < rows; i++, row += length) {
        double total = row[0];
        for (int64_t j = 1; j < length; j++)
            total = accumulate(reduction, total, row[j]);
        if (reduction == REDUCE_MEAN)
            total /= (double)length;
        results[i] = value_is_integer(x) ? trunc(total) : total;
    }
    return y;
}

// Reduces each row of a computed matrix with a pool node. In the stream, a row of the matrix is one
// row of pixels, or all pixels if the reduction is global.
static const Value *pool_rows(Importer *im, Reduction reduction, const Value *x) {
    x = value_by_arrival(im, x, 1, axis_arrival(im, x, 1));
    StreamOrder order = stream_order_around(im, x, 1);
    int64_t length = x->dims.sizes[1];
    Shape shape = shape_checked(im, shape_size(order.outer), length, shape_size(order.inner));
    Shape result = {shape.height, 1, shape.channels}, own = x->node->shape;
    bool global = shape.height == 1 && shape_pixels(own) == length;
    if (global)
        shape = (Shape){own.height, own.width, shape.channels};
    if (shape.width > MAX_WINDOW_SIZE || (global && shape.height > MAX_WINDOW_SIZE))
        refuse(im, "it reduces more elements in a line than the limit of %d", MAX_WINDOW_SIZE);
    Node *source = value_stream(im, value_in_order(im, x, &order), shape);
    Node *node = import_add_node(im, &pool_operator, result, &source, 1);
    *(Pool *)node->params = (Pool){
        .kind = reduction == REDUCE_MAX ? POOL_MAX : POOL_SUM,
        .window = {{global ? shape.height : 1, 1, 1, 0}, {shape.width, 1, 1, 0}},
        .gain = reduction == REDUCE_MEAN ? 1 / (double)length : 1,
    };
    return value_from_order(im, node, x->type, DIMS(x->dims.sizes[0], 1), &order);
}

// The product of each row of a computed matrix, column by column.
static const Value *multiply_rows(Importer *im, const Value *x) {
    enum { MOST_FACTORS = 8 };
    if (x->dims.sizes[1] > MOST_FACTORS)
        refuse(im, "it multiplies more than %d computed factors; sum their logarithms instead",
               MOST_FACTORS);
    const Value *y = value_slice(im, x, 1, 0, 1, 1);
    for (int64_t column = 1; column < x->dims.sizes[1]; column++)
        y = value_combine(im, COMBINE_MUL, y, value_slice(im, x, 1, column, 1, 1));
    return y;
}

static bool has_axis(unsigned axes, int axis) {
    return axes >> axis & 1;
}

const Value *reduce(Importer *im, Reduction reduction, const Value *x, unsigned axes) {
    Dims dims = x->dims;
    // Make a matrix whose rows are the axes that stay and whose columns are the reduced ones.
    int order[MAX_DIGITS] = {0};
    int count = 0;
    for (int axis = 0; axis < dims.rank; axis++)
        if (!has_axis(axes, axis))
            order[count++] = axis;
    for (int axis = 0; axis < dims.rank; axis++)
        if (has_axis(axes, axis)) {
            order[count++] = axis;
            dims.sizes[axis] = 1;
        }
    if (value_size(x) == 0)
        refuse(im, "its input has no elements");
    int64_t rows = dims_check(im, &dims);
    int64_t length = value_size(x) / rows;
    if (length == 1)
        return x;
    x = value_reshape(im, value_transpose(im, x, order), DIMS(rows, length));
    if (x->node && reduction == REDUCE_PRODUCT)
        return value_reshape(im, multiply_rows(im, x), dims);
    const Value *y = x->node ? pool_rows(im, reduction, x) : fold_rows(im, reduction, x);
    return value_reshape(im, y, dims);
}

static const Value *apply_keepdims(Importer *im, const Value *y, unsigned axes) {
    if (flag_attribute(im, "keepdims", true))
        return y;
    Dims dims = {0};
    for (int axis = 0; axis < y->dims.rank; axis++)
        if (!has_axis(axes, axis))
            dims.sizes[dims.rank++] = y->dims.sizes[axis];
    return value_reshape(im, y, dims);
}

static const Value *reduce_axes(Importer *im, Reduction reduction, const Value *x, Integers axes) {
    if (x->node && value_is_integer(x) && reduction == REDUCE_MEAN)
        refuse(im, "it averages integers; cast them to float first");
    axes = checked_axes(im, axes, x->dims.rank, 0);
    unsigned mask = axes.count || flag_attribute(im, "noop_with_empty_axes", false) ? 0 : ALL_AXES;
    for (int i = 0; i < axes.count; i++)
        mask |= 1U << axes.at[i];
    return apply_keepdims(im, reduce(im, reduction, x, mask), mask);
}

const Value *reduce_mean(Importer *im, const Value *x, Integers axes) {
    return reduce_axes(im, REDUCE_MEAN, x, axes);
}

static const Value *reduce_as(Importer *im, Reduction reduction, const Value *x) {
    return reduce_axes(im, reduction, x, integers_from(im, "axes", 1));
}

static const Value *import_sum(Importer *im) {
    return reduce_as(im, REDUCE_SUM, input(im, 0));
}

static const Value *import_mean(Importer *im) {
    return reduce_as(im, REDUCE_MEAN, input(im, 0));
}

static const Value *import_max(Importer *im) {
    return reduce_as(im, REDUCE_MAX, input(im, 0));
}

static const Value *import_min(Importer *im) {
    return value_scale(im, reduce_as(im, REDUCE_MAX, value_scale(im, input(im, 0), -1)), -1);
}

static const Value *import_product(Importer *im) {
    return reduce_as(im, REDUCE_PRODUCT, input(im, 0));
}

static const Value *import_l1(Importer *im) {
    return reduce_as(im, REDUCE_SUM, value_function(im, "Abs", input(im, 0), 0, 0));
}

static const Value *import_sum_square(Importer *im) {
    const Value *x = input(im, 0);
    return reduce_as(im, REDUCE_SUM, value_combine(im, COMBINE_MUL, x, x));
}

static const Value *import_l2(Importer *im) {
    return value_function(im, "Sqrt", import_sum_square(im), 0, 0);
}

const Value *divided_by_norm(Importer *im, const Value *x, int axis, int power) {
    const double least_sum = 1e-30; // keeps a sum of 0 from giving 0 / 0
    const Value *terms =
        power == 1 ? value_function(im, "Abs", x, 0, 0) : value_combine(im, COMBINE_MUL, x, x);
    const Value *sum =
        value_clamp(im, reduce(im, REDUCE_SUM, terms, 1U << axis), least_sum, INFINITY);
    const Value *gain = value_function_of_two(im, "Pow", sum, constant_scalar(im, -1.0 / power));
    return value_combine(im, COMBINE_MUL, x, gain);
}

static const Value *import_lp_normalization(Importer *im) {
    int64_t power = integer_attribute(im, "p", 2);
    if (power != 1 && power != 2)
        refuse(im, "its p must be 1 or 2");
    const Value *x = input(im, 0);
    return divided_by_norm(im, x, checked_axis(im, integer_attribute(im, "axis", -1), x->dims.rank),
                           (int)power);
}

// Adds a node that has the axis as its channels and yields `outputs` of them.
static const Value *along_channels(Importer *im, const Operator *op, const Value *x, int axis,
                                   int64_t outputs) {
    StreamOrder order = stream_order_ending_in(im, x, axis);
    Shape shape = shape_checked(im, order.outer.height, order.outer.width, x->dims.sizes[axis]);
    Node *source = value_stream(im, value_in_order(im, x, &order), shape);
    Dims dims = x->dims;
    dims.sizes[axis] = outputs;
    shape.channels = (int)outputs;
    Node *node = import_add_node(im, op, shape, &source, 1);
    return value_from_order(im, node, x->type, dims, &order);
}

const Value *value_argmax(Importer *im, const Value *x, int axis) {
    if (x->dims.sizes[axis] > 1 << MAX_BITS)
        refuse(im, "it chooses among more entries than the limit of %d", 1 << MAX_BITS);
    return value_retype(im, along_channels(im, &argmax_operator, x, axis, 1), TYPE_INT64);
}

static const Value *index_of_largest(Importer *im, const Value *x) {
    int axis = checked_axis(im, integer_attribute(im, "axis", 0), x->dims.rank);
    const Value *y = value_argmax(im, x, axis);
    ((ArgMax *)y->node->params)->last_wins = flag_attribute(im, "select_last_index", false);
    return apply_keepdims(im, y, 1U << axis);
}

static const Value *import_argmax(Importer *im) {
    return index_of_largest(im, input_to_move(im, 0));
}

static const Value *import_argmin(Importer *im) {
    return index_of_largest(im, value_scale(im, input(im, 0), -1));
}

const Value *softmax_along(Importer *im, const Value *x, int axis, bool logarithm) {
    const int64_t *arrival = axis_arrival(im, x, axis);
    const Value *y = along_channels(im, &softmax_operator, value_by_arrival(im, x, axis, arrival),
                                    axis, x->dims.sizes[axis]);
    ((Softmax *)y->node->params)->logarithm = logarithm;
    return value_undo_arrival(im, y, axis, arrival);
}

const Value *softmax(Importer *im, const Value *x, bool logarithm, int64_t opset) {
    Dims dims = x->dims;
    bool flattens = opset < 13;
    int axis = checked_axis(im, integer_attribute(im, "axis", flattens ? 1 : -1), dims.rank);
    if (flattens) {
        x = value_reshape(im, x,
                          DIMS(axes_product(&dims, 0, axis), axes_product(&dims, axis, dims.rank)));
        axis = 1;
    }
    return value_reshape(im, softmax_along(im, x, axis, logarithm), dims);
}

static const Value *import_softmax(Importer *im) {
    return softmax(im, input(im, 0), false, im->opset);
}

static const Value *import_log_softmax(Importer *im) {
    return softmax(im, input(im, 0), true, im->opset);
}

#define REDUCE(name, import)                                                                       \
    { name, import, 2, "axes keepdims noop_with_empty_axes", .note = "any constant axes" }

const OperatorFamily reduction_family = {
    "Along axes",
    (const OnnxOperator[]){
        {"ArgMax", import_argmax, 1, .attributes = "axis keepdims select_last_index"},
        {"ArgMin", import_argmin, 1, .attributes = "axis keepdims select_last_index"},
        {"LpNormalization", import_lp_normalization, 1, "axis p", .axes = AXES_STAY},
        {"LogSoftmax", import_log_softmax, 1, "axis", .axes = AXES_STAY},
        {"Softmax", import_softmax, 1, "axis", .axes = AXES_STAY},
        REDUCE("ReduceL1", import_l1),
        REDUCE("ReduceL2", import_l2),
        REDUCE("ReduceMax", import_max),
        REDUCE("ReduceMean", import_mean),
        REDUCE("ReduceMin", import_min),
        REDUCE("ReduceSum", import_sum),
        REDUCE("ReduceSumSquare", import_sum_square),
        {"ReduceProd", import_product, 2, "axes keepdims noop_with_empty_axes",
         .note = "of up to 8 factors, or of constants"},
        {0},
    },
};
