#include "ir/ops/feedback.h"

#include "ir/quant/state.h"

#include <string.h>

static const Member feedback_members[] = {
    SCALAR_MEMBER("edge", Feedback, edge, MEMBER_INT, 0, INT32_MAX),
    SCALAR_MEMBER("steps", Feedback, steps, MEMBER_INT, 0, MAX_TENSOR_SIZE),
    FLOAT_MEMBER(Feedback, initial),
    ARRAY_MEMBER("initial_codes", Feedback, initial_codes, MEMBER_CODE, count_channels),
    {0},
};

static const Member carry_members[] = {SCALAR_MEMBER("edge", Carry, edge, MEMBER_INT, 0, INT32_MAX),
                                       {0}};

// What concerns both ends is in graph_verify_loops.
static const char *check_feedback(const Node *node) {
    const Feedback *feedback = node->params;
    int64_t pixels = shape_pixels(node->shape);
    if (feedback->steps == 1 || (feedback->steps && pixels % feedback->steps))
        return "its pixels are not whole sequences";
    if (node->input_count > 0) {
        Shape initial = node->inputs[0]->shape;
        if (initial.channels != node->shape.channels ||
            shape_pixels(initial) * feedback->steps != pixels)
            return "its input is not one pixel for each sequence";
    }
    bool fits = !node->format.bits ||
                codes_fit(feedback->initial_codes, node->shape.channels, node->format.bits);
    return fits ? NULL : "an initial code is too large";
}

static float initial_value(const Node *node, int channel) {
    const Feedback *feedback = node->params;
    return feedback->initial ? feedback->initial[channel] : 0;
}

// As feedback_kernel, this yields only what comes first.
static void evaluate_feedback(const Node *node, const void *prepared G_GNUC_UNUSED,
                              const float *const *inputs, float *result) {
    for (int64_t i = 0; i < shape_size(node->shape); i++)
        result[i] =
            node->input_count ? inputs[0][i] : initial_value(node, (int)(i % node->shape.channels));
}

static void evaluate_carry(const Node *node, const void *prepared G_GNUC_UNUSED,
                           const float *const *inputs, float *result) {
    memcpy(result, inputs[0], shape_size(node->shape) * sizeof *result);
}

static void bound_carry(const Node *node, const Range *const *inputs, Range *result) {
    memcpy(result, inputs[0], node->shape.channels * sizeof *result);
}

static bool tie_tensors(QuantState *state, const Node *node, const Node *other) {
    bool ok = true;
    for (int c = 0; c < node->shape.channels; c++)
        ok &= grid_tie(quant_grid(state, node, c), quant_grid(state, other, c));
    return ok;
}

static bool link_feedback(QuantState *state, const Node *node) {
    if (node->input_count > 0)
        return tie_tensors(state, node, node->inputs[0]);
    for (int c = 0; c < node->shape.channels; c++)
        grid_require(quant_grid(state, node, c), initial_value(node, c));
    return true;
}

static bool link_carry(QuantState *state, const Node *node) {
    return tie_tensors(state, node, state->partners[node->id]) &&
           tie_tensors(state, node, node->inputs[0]);
}

static void quantize_feedback(QuantState *state, Node *node) {
    Feedback *feedback = node->params;
    feedback->initial_codes = quant_encode_channels(state, node, feedback->initial);
}

const Operator feedback_operator = {
    .name = "feedback",
    .input_count = OPTIONAL_INPUT,
    OPERATOR_PARAMS(Feedback, feedback_members),
    .traits = {.delays = true, .adapts = true, .input_use = USE_OUTPUT},
    .check = check_feedback,
    .evaluate = evaluate_feedback,
    .link = link_feedback,
    .quantize = quantize_feedback,
    .kernel = &feedback_kernel,
};

const Operator carry_operator = {
    .name = "carry",
    .input_count = 1,
    OPERATOR_PARAMS(Carry, carry_members),
    .traits = {.delays = true, .input_use = USE_OUTPUT},
    .check = check_same_shape,
    .evaluate = evaluate_carry,
    .bound = bound_carry,
    .link = link_carry,
    .kernel = &carry_kernel,
};
