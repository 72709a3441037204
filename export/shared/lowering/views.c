#include "export/shared/lowering/views.h"

#include "ir/ops/affine.h"
#include "ir/ops/lookup.h"
#include "ir/ops/operator.h"
#include "ir/ops/pool.h"
#include "ir/ops/reshape.h"

static bool is_shared(const Lowering *lowering, const Node *node, const Operator *op) {
    return node->op == op && lowering->request->is_shared[node->id];
}

const Node *pooled_channels_source(const Lowering *lowering, const Node *node) {
    if (!is_shared(lowering, node, &pool_operator) ||
        !is_shared(lowering, node->inputs[0], &reshape_operator))
        return NULL;
    const Node *rows = node->inputs[0], *source = rows->inputs[0];
    Window window = ((const Pool *)node->params)->window;
    int channels = source->shape.channels;
    bool spans_channels = rows->shape.channels == 1 && rows->shape.width == channels &&
                          window.columns.size == channels && window.columns.dilation == 1;
    bool keeps_pixels = window.rows.size == 1 && window.rows.stride == 1 &&
                        shape_size(node->shape) == rows->shape.height;
    bool is_plain = !window_is_padded(node, window) && channels <= MAX_INSTRUCTION_COUNT &&
                    node_planes(rows) == node_planes(source);
    return spans_channels && keeps_pixels && is_plain ? source : NULL;
}

bool reshapes_for_pool(const Lowering *lowering, const Node *node) {
    const Node *reader = lowering_only_reader(lowering, node);
    return reader && pooled_channels_source(lowering, reader);
}

bool reshapes_in_place(const Lowering *lowering, const Node *node) {
    if (!is_shared(lowering, node, &reshape_operator))
        return false;
    const Node *input = node->inputs[0];
    bool is_computed =
        lowering->request->is_shared[input->id] && input->input_count > 0 && !node_is_move(input);
    return is_computed && node->shape.channels == input->shape.channels &&
           node_planes(node) == node_planes(input);
}

Shape view_shape(const Lowering *lowering, const Node *node) {
    while (is_shared(lowering, node, &lookup_operator) ||
           is_shared(lowering, node, &affine_operator) || reshapes_in_place(lowering, node))
        node = node->inputs[0];
    const Node *source = pooled_channels_source(lowering, node);
    return source ? (Shape){source->shape.height, source->shape.width, 1} : node->shape;
}
