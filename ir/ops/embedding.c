#include "ir/ops/embedding.h"

#include "ir/finish.h"
#include "ir/ops/affine.h"
#include "ir/quant/state.h"

#include <string.h>

static const Member members[] = {
    SCALAR_MEMBER("rows", Embedding, rows, MEMBER_INT, 1, MAX_EMBEDDING_ROWS),
    FLOAT_MEMBER(Embedding, values),
    ARRAY_MEMBER("codes", Embedding, codes, MEMBER_CODE, embedding_table_size),
    {0},
};

static const char *check(const Node *node) {
    const Embedding *embedding = node->params;
    const Node *input = node->inputs[0];
    if (!shape_equal(input->shape, (Shape){node->shape.height, node->shape.width, 1}))
        return "its input does not have one index for each pixel";
    if (embedding_table_size(node) > MAX_TENSOR_SIZE)
        return "its table has more than 2^30 elements";
    if (!node->format.bits)
        return NULL;
    if (input->format.scale[0] != 1 || input->format.zero[0] != 0)
        return "the codes of its input are not the indices";
    bool fits = codes_fit(embedding->codes, embedding_table_size(node), node->format.bits);
    return fits ? NULL : "a code is too large";
}

static void evaluate(const Node *node, const void *prepared G_GNUC_UNUSED,
                     const float *const *inputs, float *result) {
    const Embedding *embedding = node->params;
    int64_t channels = node->shape.channels;
    for (int64_t pixel = 0; pixel < shape_pixels(node->shape); pixel++) {
        int64_t row = llrint(range_nearest((Range){0, embedding->rows - 1}, inputs[0][pixel]));
        memcpy(result + pixel * channels, embedding->values + row * channels,
               channels * sizeof *result);
    }
}

static void bound(const Node *node, const Range *const *inputs G_GNUC_UNUSED, Range *result) {
    const Embedding *embedding = node->params;
    int channels = node->shape.channels;
    for (int c = 0; c < channels; c++)
        result[c] = EMPTY_RANGE;
    for (int64_t at = 0; at < embedding_table_size(node); at += channels)
        for (int c = 0; c < channels; c++)
            result[c] = range_include(result[c], embedding->values[at + c]);
}

// Gives codes to the whole numbers in the range, and to 0 if there is room. With more numbers than
// codes, those that can be indices are kept.
static void pin_to_numbers(Grid *grid, Range numbers) {
    if (range_width(range_include(numbers, 0)) <= UINT16_MAX)
        numbers = range_include(numbers, 0);
    if (!(range_width(numbers) <= UINT16_MAX))
        numbers = (Range){0, UINT16_MAX};
    if (grid->kind == GRID_FREE)
        grid_pin(grid, 1, (int32_t)-numbers.low, MAX((int)range_width(numbers), 1));
}

// Makes the offsets and clamps on the way of the indices exact.
static void pin_index_arithmetic(QuantState *state, const Node *node) {
    if (!node_traits(node).moves && node->op != &affine_operator)
        return;
    for (int k = 0; k < node->input_count; k++)
        pin_index_arithmetic(state, node->inputs[k]);
    if (node->op != &affine_operator)
        return;
    const Affine *affine = node->params;
    Range numbers = EMPTY_RANGE;
    for (int c = 0; c < node->shape.channels; c++)
        numbers = range_join(numbers, range_affine(quant_grid(state, node->inputs[0], c)->range,
                                                   affine->gain[c], affine->bias[c]));
    numbers = range_clamp(numbers, (Range){node->low, node->high});
    // A plain copy is a format change, which was put in to drop the codes below 0.
    if (affine_is_identity(node) && !node_is_clamped(node))
        numbers.low = 0;
    for (int c = 0; c < node->shape.channels; c++)
        pin_to_numbers(quant_grid(state, node, c), (Range){floor(numbers.low), ceil(numbers.high)});
}

// A table of whole numbers, such as class labels, keeps them exactly.
static void pin_whole_table(QuantState *state, const Node *node) {
    const Embedding *embedding = node->params;
    Range numbers = EMPTY_RANGE;
    for (int64_t i = 0; i < embedding_table_size(node); i++) {
        if (embedding->values[i] != rintf(embedding->values[i]))
            return;
        numbers = range_include(numbers, embedding->values[i]);
    }
    bool fits = range_width(numbers) <= UINT16_MAX && range_magnitude(numbers) <= 1 << 24;
    for (int c = 0; fits && c < node->shape.channels; c++)
        pin_to_numbers(quant_grid(state, node, c), numbers);
}

static bool link(QuantState *state, const Node *node) {
    pin_whole_table(state, node);
    pin_index_arithmetic(state, node->inputs[0]);
    Grid *indices = quant_grid(state, node->inputs[0], 0);
    pin_to_numbers(indices, (Range){0, ((const Embedding *)node->params)->rows - 1});
    return indices->kind == GRID_PINNED && indices->scale == 1 && indices->zero == 0;
}

static void quantize(QuantState *state, Node *node) {
    Embedding *embedding = node->params;
    int channels = node->shape.channels;
    g_autofree const Grid **grids = g_new(const Grid *, channels);
    for (int c = 0; c < channels; c++)
        grids[c] = grid_settle(quant_grid(state, node, c));
    embedding->codes = g_new(Code, embedding_table_size(node));
    for (int64_t at = 0; at < embedding_table_size(node); at += channels)
        for (int c = 0; c < channels; c++)
            embedding->codes[at + c] = grid_encode(grids[c], embedding->values[at + c]);
}

const Operator embedding_operator = {
    .name = "embedding",
    .input_count = 1,
    OPERATOR_PARAMS(Embedding, members),
    .traits = {.adapts = true, .input_use = USE_STREAMED},
    .check = check,
    .evaluate = evaluate,
    .bound = bound,
    .link = link,
    .quantize = quantize,
    .kernel = &embedding_kernel,
};
