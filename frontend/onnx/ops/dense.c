// Gemm and MatMul. A product with a constant matrix is a 1x1 convolution, whose pixels are the rows
// of the other matrix. One of two computed matrices is the operator `product`.
#include "frontend/onnx/ops/image.h"
#include "ir/ops/conv.h"
#include "ir/ops/product.h"
#include "ir/ops/softmax.h"

// `x` is ... x (groups * inputs), and `weights` is (groups * outputs) x inputs.
static const Value *add_dense(Importer *im, const Value *x, const Value *weights, int64_t groups,
                              double gain) {
    int last = x->dims.rank - 1;
    // After a flatten, take the elements as they arrive and permute the weights instead.
    const int64_t *arrival = groups == 1 ? axis_arrival(im, x, last) : NULL;
    x = value_by_arrival(im, x, last, arrival);
    StreamOrder order = stream_order_ending_in(im, x, last);
    Shape pixels = order.outer;
    Node *source =
        value_stream(im, value_in_order(im, x, &order),
                     shape_checked(im, pixels.height, pixels.width, x->dims.sizes[last]));
    Dims dims = x->dims;
    dims.sizes[last] = weights->dims.sizes[0];
    Shape shape = shape_checked(im, pixels.height, pixels.width, dims.sizes[last]);
    Node *node = import_add_node(im, &conv_operator, shape, &source, 1);
    Conv *conv = node->params;
    conv->window = POINT_WINDOW;
    conv->groups = (int)groups;
    conv_set_weights(im, node, value_by_arrival(im, weights, 1, arrival), NULL, gain);
    return value_from_order(im, node, x->type, dims, &order);
}

static const Value *swap_last_axes(Importer *im, const Value *matrix) {
    return value_move_axis(im, matrix, matrix->dims.rank - 1, matrix->dims.rank - 2);
}

static Dims leading_dims(const Value *matrix) {
    Dims dims = matrix->dims;
    dims.rank -= 2;
    return dims;
}

static Dims matrix_dims(Dims leading, int64_t rows, int64_t columns) {
    leading.sizes[leading.rank++] = rows;
    leading.sizes[leading.rank++] = columns;
    return leading;
}

// gain * A * B for a constant B. Both have two axes or more. If B is a stack of matrices, each
// becomes one group of the convolution.
static const Value *times_constant(Importer *im, const Value *a, const Value *b, double gain) {
    Dims a_stack = leading_dims(a);
    Dims b_stack = leading_dims(b);
    Dims stack = dims_broadcast(im, &a_stack, &b_stack);
    int64_t rows = a->dims.sizes[a_stack.rank], inputs = b->dims.sizes[b_stack.rank];
    int64_t outputs = b->dims.sizes[b_stack.rank + 1];
    a = value_broadcast(im, a, matrix_dims(stack, rows, inputs));
    if (value_size(b) == inputs * outputs)
        return add_dense(im, a, value_reshape(im, swap_last_axes(im, b), DIMS(outputs, inputs)), 1,
                         gain);
    int64_t groups = axes_product(&stack, 0, stack.rank);
    b = swap_last_axes(im, value_broadcast(im, b, matrix_dims(stack, inputs, outputs)));
    a = value_move_axis(im, value_reshape(im, a, DIMS(groups, rows, inputs)), 0, 1);
    const Value *y = add_dense(im, value_reshape(im, a, DIMS(rows, groups * inputs)),
                               value_reshape(im, b, DIMS(groups * outputs, inputs)), groups, gain);
    y = value_move_axis(im, value_reshape(im, y, DIMS(rows, groups, outputs)), 1, 0);
    return value_reshape(im, y, matrix_dims(stack, rows, outputs));
}

// Whether the elements of each row of a matrix lie closer together in its node than those of each
// column, so that the rows can be pixels.
static bool streams_by_rows(const Value *matrix) {
    int64_t rows = matrix->dims.sizes[matrix->dims.rank - 2];
    int64_t columns = matrix->dims.sizes[matrix->dims.rank - 1];
    if (rows == 1 || columns == 1)
        return rows == 1;
    int64_t first = map_at(matrix->map, 0);
    return llabs(map_at(matrix->map, 1) - first) <= llabs(map_at(matrix->map, columns) - first);
}

// A node whose rows are one sample's part of the stack of matrices.
static Node *stream_matrices(Importer *im, const Value *matrix, Dims stack) {
    int64_t count = axes_product(&stack, 0, stack.rank);
    int64_t rows = matrix->dims.sizes[matrix->dims.rank - 2];
    int64_t columns = matrix->dims.sizes[matrix->dims.rank - 1];
    if (count % im->batch)
        refuse_interacting_samples(im);
    return value_stream(im, value_broadcast(im, matrix, matrix_dims(stack, rows, columns)),
                        shape_checked(im, count / im->batch, rows, columns));
}

// gain * A * B for two computed operands, with two axes or more.
static const Value *times_computed(Importer *im, const Value *a, const Value *b, double gain) {
    Dims a_stack = leading_dims(a);
    Dims b_stack = leading_dims(b);
    Dims stack = dims_broadcast(im, &a_stack, &b_stack);
    int64_t rows = a->dims.sizes[a_stack.rank], columns = b->dims.sizes[b_stack.rank + 1];
    bool is_transposed = !streams_by_rows(b);
    Node *operands[2];
    operands[0] = stream_matrices(im, a, stack);
    operands[1] = stream_matrices(im, is_transposed ? swap_last_axes(im, b) : b, stack);
    Shape shape = shape_checked(im, operands[0]->shape.height, rows, columns);
    Node *node = import_add_node(im, &product_operator, shape, operands, 2);
    MatrixProduct *product = node->params;
    product->is_transposed = is_transposed;
    constant_to_floats(im, constant_scalar(im, gain), 1, &product->gain);
    return value_of_node(im, node, a->type, matrix_dims(stack, rows, columns));
}

// Whether B' * A' suits better than A * B. A constant must come second. Attention's weights should
// come first, and else the operand that need not be transposed for that.
static bool is_better_reversed(const Value *a, const Value *b) {
    if (!a->node || !b->node)
        return b->node;
    if (a->node->op == &softmax_operator || b->node->op == &softmax_operator)
        return a->node->op != &softmax_operator;
    return !streams_by_rows(a) && !streams_by_rows(b);
}

static const Value *times(Importer *im, const Value *a, const Value *b, double gain) {
    return b->node ? times_computed(im, a, b, gain) : times_constant(im, a, b, gain);
}

const Value *matrix_product(Importer *im, const Value *a, const Value *b, double gain) {
    bool a_is_vector = a->dims.rank == 1, b_is_vector = b->dims.rank == 1;
    if (!a->dims.rank || !b->dims.rank || !value_size(a) || !value_size(b) ||
        a->dims.sizes[a->dims.rank - 1] != b->dims.sizes[MAX(b->dims.rank - 2, 0)])
        refuse(im, "matrices of shapes %s and %s cannot be multiplied; check the input's size",
               shape_in_words(im, &a->dims), shape_in_words(im, &b->dims));
    if (a_is_vector)
        a = value_reshape(im, a, DIMS(1, value_size(a)));
    if (b_is_vector)
        b = value_reshape(im, b, DIMS(value_size(b), 1));
    const Value *y;
    if (is_better_reversed(a, b)) { // A * B is the transpose of B' * A'
        y = times(im, swap_last_axes(im, b), swap_last_axes(im, a), gain);
        y = swap_last_axes(im, y);
    } else {
        y = times(im, a, b, gain);
    }
    Dims dims = leading_dims(y);
    if (!a_is_vector)
        dims.sizes[dims.rank++] = y->dims.sizes[y->dims.rank - 2];
    if (!b_is_vector)
        dims.sizes[dims.rank++] = y->dims.sizes[y->dims.rank - 1];
    return value_reshape(im, y, dims);
}

const Value *band_matrix(Importer *im, int64_t rows, int64_t columns, int64_t first, int64_t taps,
                         double weight) {
    double *elements;
    const Value *band = constant_new(im, TYPE_FLOAT, DIMS(rows, columns), &elements);
    for (int64_t j = 0; j < columns; j++)
        for (int64_t i = MAX(j + first, 0); i < MIN(j + first + taps, rows); i++)
            elements[i * columns + j] = weight;
    return band;
}

const Value *gemm_product(Importer *im, const Value *a, const Value *b) {
    if (a->dims.rank != 2 || b->dims.rank != 2)
        refuse(im, "it multiplies matrices, not tensors of shapes %s and %s",
               shape_in_words(im, &a->dims), shape_in_words(im, &b->dims));
    if (flag_attribute(im, "transA", false))
        a = swap_last_axes(im, a);
    if (flag_attribute(im, "transB", false))
        b = swap_last_axes(im, b);
    return matrix_product(im, a, b, real_attribute(im, "alpha", 1));
}

static const Value *import_gemm(Importer *im) {
    const Value *a = input(im, 0);
    const Value *product = gemm_product(im, a, input(im, 1));
    double beta = real_attribute(im, "beta", 1);
    if (!has_input(im, 2) || beta == 0)
        return product;
    return value_combine(im, COMBINE_ADD, product,
                         value_broadcast(im, value_scale(im, input(im, 2), beta), product->dims));
}

static const Value *import_matmul(Importer *im) {
    const Value *a = input(im, 0);
    return matrix_product(im, a, input(im, 1), 1);
}

const OperatorFamily dense_family = {
    "Dense layers",
    (const OnnxOperator[]){
        {"Gemm", import_gemm, 3, .attributes = "alpha beta broadcast transA transB"},
        {"MatMul", import_matmul, .max_inputs = 2},
        {0},
    },
};
