#include "frontend/onnx/sequences/steps.h"

#include "frontend/onnx/values/stream.h"
#include "ir/loops.h"
#include "ir/ops/feedback.h"

StepStart step_start(Importer *im, const Value *initial, Shape shape) {
    if (!initial->node && constant_repeats(im, initial, shape.channels))
        return (StepStart){.constant = initial};
    return (StepStart){value_stream(im, initial, (Shape){1, shape.height, shape.channels}), NULL};
}

void set_step_feedback(Importer *im, Node *node, StepStart start) {
    Feedback *feedback = node->params;
    feedback->edge = im->edges++;
    feedback->steps = node->shape.width;
    if (start.constant) {
        feedback->initial = import_new_for_graph(im, float, node->shape.channels);
        constant_to_floats(im, start.constant, node->shape.channels, feedback->initial);
    }
}

Node *add_step_feedback(Importer *im, StepStart start, Shape shape) {
    Node *node =
        import_add_node(im, &feedback_operator, shape, &start.pixels, start.pixels ? 1 : 0);
    set_step_feedback(im, node, start);
    return node;
}

void add_carry(Importer *im, const Node *feedback, Node *source) {
    import_charge(im, (int64_t)strlen(feedback->name));
    graph_add_carry(im->graph, feedback, source);
}

const Value *value_reversed(Importer *im, const Value *value, int axis) {
    int64_t length = value->dims.sizes[axis];
    return value_slice(im, value, axis, length - 1, length, -1);
}
