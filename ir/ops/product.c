#include "ir/ops/product.h"

#include "ir/golden/matrix_tiling.h"
#include "ir/ops/operator.h"

static const Member members[] = {
    SCALAR_MEMBER("is_transposed", MatrixProduct, is_transposed, MEMBER_BOOL, 0, 1),
    {0},
};

static bool format_suits(const Node *operand) {
    const Format *format = &operand->format;
    for (int c = 0; c < operand->shape.channels; c++)
        if (format->zero[c] != product_zero_code(format->bits))
            return false;
    return format->bits == 8 || format->bits == MAX_BITS;
}

static const char *check(const Node *node) {
    const MatrixProduct *product = node->params;
    Shape result = node->shape;
    int depth = product_depth(node);
    Shape second = product->is_transposed ? (Shape){result.height, result.channels, depth}
                                          : (Shape){result.height, depth, result.channels};
    if (!shape_equal(node->inputs[0]->shape, (Shape){result.height, result.width, depth}) ||
        !shape_equal(node->inputs[1]->shape, second))
        return "the shapes of its matrices do not match";
    if (node->format.bits && !(format_suits(node->inputs[0]) && format_suits(node->inputs[1])))
        return "the codes of an operand are not centred bytes";
    return NULL;
}

static const void *prepare(const Node *node, Arena *arena) {
    return matrix_tiling_new(node, ONE_FLOAT, arena);
}

static void pack_second(const MatrixTiling *tiling, const float *second, float *weights) {
    for (int column = 0; column < tiling->columns; column++) {
        float *words = weights + matrix_column_start(tiling, column);
        for (int64_t k = 0; k < tiling->depth; k++)
            words[k * LANES] = second[column * tiling->column_stride + k * tiling->term_stride];
    }
}

VECTORIZED static void compute_panel(const MatrixTiling *tiling, Product panel, float gain,
                                     float *restrict result) {
    _Alignas(KERNEL_ALIGNMENT) float sums[PANEL_PIXELS][PANEL_CHANNELS];
    tiling->loops->multiply(&panel, sums);
    for (int p = 0; p < panel.pixels; p++, result += tiling->columns)
        for (int c = 0; c < panel.channels; c++)
            result[c] = gain * sums[p][c];
}

static void evaluate(const Node *node, const void *prepared, const float *const *inputs,
                     float *result) {
    const MatrixProduct *product = node->params;
    const MatrixTiling *tiling = prepared;
    Arena arena = {0};
    uint32_t *weights = matrix_weights_new(tiling, &arena);
    for (int64_t batch = 0; batch < node->shape.height; batch++) {
        const float *first = inputs[0] + batch * tiling->rows * tiling->depth;
        pack_second(tiling, inputs[1] + batch * tiling->depth * tiling->columns, (float *)weights);
        for (int row = 0; row < tiling->rows; row += PANEL_PIXELS)
            for (int column = 0; column < tiling->columns; column += PANEL_CHANNELS)
                compute_panel(tiling, matrix_panel(tiling, first, weights, row, column),
                              product->gain,
                              result + (batch * tiling->rows + row) * tiling->columns + column);
    }
    arena_clear(&arena);
}

const Operator product_operator = {
    .name = "product",
    .input_count = 2,
    OPERATOR_PARAMS(MatrixProduct, members),
    .traits = {.rescales = true, .finishes = true, .input_use = USE_STORED},
    .check = check,
    .prepare = prepare,
    .evaluate = evaluate,
    .kernel = &product_kernel,
};
