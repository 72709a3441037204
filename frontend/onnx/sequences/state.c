#include "frontend/onnx/sequences/state.h"

#include "frontend/onnx/node_reader.h"
#include "frontend/onnx/sequences/steps.h"
#include "frontend/onnx/values/arithmetic.h"
#include "ir/ops/feedback.h"
#include "ir/ops/operator.h"

Node *add_state_feedback(Importer *im, Shape shape) {
    Node *node = import_add_node(im, &feedback_operator, shape, NULL, 0);
    ((Feedback *)node->params)->edge = im->edges++;
    return node;
}

// The axes of a view that only transposes its node, slowest in the stream first.
static void find_stream_order(const Value *view, int *order) {
    int64_t strides[MAX_RANK] = {0};
    for (int axis = 0; axis < view->dims.rank; axis++) {
        if (view->dims.sizes[axis] > 1)
            strides[axis] = map_at(view->map, axes_product(&view->dims, axis + 1, view->dims.rank));
        int place = axis;
        for (; place > 0 && strides[order[place - 1]] < strides[axis]; place--)
            order[place] = order[place - 1];
        order[place] = axis;
    }
}

// Exporters are loose with axes of size 1, and those do not change the order of the elements.
static Dims without_single_axes(Dims dims) {
    Dims kept = {0};
    for (int axis = 0; axis < dims.rank; axis++)
        if (dims.sizes[axis] != 1)
            kept.sizes[kept.rank++] = dims.sizes[axis];
    return kept;
}

void close_state(Importer *im, const ModelInput *input) {
    const Value *before = tensor_value(im, input->name);
    const Value *after = value_true_integers(im, tensor_value(im, input->state_output));
    Dims wanted = without_single_axes(before->dims), given = without_single_axes(after->dims);
    if (!dims_equal(&wanted, &given))
        refuse(im,
               "its shape is %s, but that of the input %s is %s. State must keep its size, so a "
               "cache that grows has to be exported with a fixed length; or check the names in "
               "--state",
               shape_in_words(im, &after->dims), quoted(im, input->name),
               shape_in_words(im, &before->dims));
    int order[MAX_DIGITS] = {0};
    find_stream_order(before, order);
    after = value_transpose(im, value_reshape(im, after, before->dims), order);
    add_carry(im, before->node, value_stream(im, after, before->node->shape));
}

void note_use_as_state(Importer *im, const Value *value) {
    const Node *node = value->node;
    while (node && node_traits(node).moves)
        node = node->inputs[0];
    for (guint i = 0; i < im->graph->inputs->len; i++)
        graph_input(im->graph, i)->starts_recurrence |= graph_input(im->graph, i)->node == node;
}
