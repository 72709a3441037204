// Loops over the steps of sequences (ir/ops/feedback.h), for the operators that make them. In a
// loop's nodes each sequence is a row and each step a pixel.
#pragma once

#include "frontend/onnx/values/value.h"

// What a feedback starts from. Make this for all states of a loop before its first feedback.
typedef struct {
    Node *pixels;          // one for each sequence; or NULL, if all start from
    const Value *constant; // the first elements of this
} StepStart;

// `initial` holds, in row-major order, the first pixel of each sequence of a loop of this shape.
StepStart step_start(Importer *im, const Value *initial, Shape shape);

Node *add_step_feedback(Importer *im, StepStart start, Shape shape);
// The same for a node that has just become a feedback. Its input is left to the caller.
void set_step_feedback(Importer *im, Node *node, StepStart start);

void add_carry(Importer *im, const Node *feedback, Node *source);

// The value with an axis running backward.
const Value *value_reversed(Importer *im, const Value *value, int axis);
