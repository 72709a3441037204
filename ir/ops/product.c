#include "ir/ops/product.h"

#include "ir/golden/matrix_tiling.h"
#include "ir/quant/constants/multiplier.h"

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

// Gives an operand one centred grid. That includes all channels of the layer that makes its codes,
// whose width is the operand's too.
static bool centre_operand(QuantState *state, const Node *operand) {
    const Node *source = operand;
    while (node_traits(source).moves && source->input_count == 1)
        source = source->inputs[0];
    // The host would encode an input with codes below the least.
    bool makes_codes =
        !node_traits(source).moves && source->op->quantize && !node_traits(source).delays;
    if (!makes_codes || !quant_tie_channels(state, source, 0, source->shape.channels))
        return false;
    Grid *grid = quant_grid(state, source, 0);
    grid->is_centred = grid->kind == GRID_FREE;
    return grid->is_centred && quant_tie_channels(state, operand, 0, operand->shape.channels);
}

static bool link(QuantState *state, const Node *node) {
    // Its channels are then pixels of the second operand, which samples tell little about.
    if (((const MatrixProduct *)node->params)->is_transposed)
        quant_tie_channels(state, node, 0, node->shape.channels);
    return centre_operand(state, node->inputs[0]) && centre_operand(state, node->inputs[1]);
}

static void quantize(QuantState *state, Node *node) {
    SumMeaning sum = {.unit = ((const MatrixProduct *)node->params)->gain,
                      .magnitude = product_depth(node)};
    for (int k = 0; k < 2; k++) {
        const Grid *grid = grid_settle(quant_grid(state, node->inputs[k], 0));
        sum.unit *= grid->scale;
        sum.magnitude *= grid->zero;
    }
    for (int c = 0; c < node->shape.channels; c++)
        quant_rescale(state, node, c, sum);
}

const Operator product_operator = {
    .name = "product",
    .input_count = 2,
    OPERATOR_PARAMS(MatrixProduct, members),
    .traits = {.rescales = true, .finishes = true, .input_use = USE_STORED},
    .check = check,
    .prepare = prepare,
    .evaluate = evaluate,
    .link = link,
    .quantize = quantize,
    .kernel = &product_kernel,
};
