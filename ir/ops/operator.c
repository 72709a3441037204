#include "ir/ops/operator.h"

#include "ir/ops/affine.h"
#include "ir/ops/argmax.h"
#include "ir/ops/concat.h"
#include "ir/ops/constant.h"
#include "ir/ops/conv.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/embedding.h"
#include "ir/ops/feedback.h"
#include "ir/ops/gather.h"
#include "ir/ops/input.h"
#include "ir/ops/lookup.h"
#include "ir/ops/pool.h"
#include "ir/ops/product.h"
#include "ir/ops/reshape.h"
#include "ir/ops/softmax.h"

static const Operator *const operators[] = {
    &affine_operator,   &argmax_operator,  &carry_operator,       &concat_operator,
    &constant_operator, &conv_operator,    &elementwise_operator, &embedding_operator,
    &feedback_operator, &gather_operator,  &input_operator,       &lookup_operator,
    &pool_operator,     &product_operator, &reshape_operator,     &softmax_operator,
};

const Operator *operator_find(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++)
        if (g_strcmp0(operators[i]->name, name) == 0)
            return operators[i];
    return NULL;
}

const char *check_same_shape(const Node *node) {
    for (int i = 0; i < node->input_count; i++)
        if (!shape_equal(node->inputs[i]->shape, node->shape))
            return "its shape differs from its input's";
    return NULL;
}

// Positions that the window covers, from the start of the padding.
static int64_t covered_length(WindowAxis axis, int outputs) {
    return (int64_t)(outputs - 1) * axis.stride + (int64_t)(axis.size - 1) * axis.dilation + 1;
}

const char *check_window(const Node *node, Window window) {
    Shape input = node->inputs[0]->shape;
    double height =
        MAX(covered_length(window.rows, node->shape.height), window.rows.pad + input.height);
    double width =
        MAX(covered_length(window.columns, node->shape.width), window.columns.pad + input.width);
    return height * width * input.channels > MAX_TENSOR_SIZE
               ? "its padded input has more than 2^30 elements"
               : NULL;
}

bool window_is_padded(const Node *node, Window window) {
    Shape input = node->inputs[0]->shape;
    return window.rows.pad || window.columns.pad ||
           covered_length(window.rows, node->shape.height) > input.height ||
           covered_length(window.columns, node->shape.width) > input.width;
}

bool codes_fit(const Code *codes, int64_t count, int bits) {
    for (int64_t i = 0; i < count; i++)
        if (codes[i] >> bits)
            return false;
    return true;
}

bool format_is_shared(const Node *node) {
    const Format *format = &node->format;
    for (int c = 1; format->bits && c < node->shape.channels; c++)
        if (format->scale[c] != format->scale[0] || format->zero[c] != format->zero[0])
            return false;
    return true;
}
