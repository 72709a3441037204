// Turns the nodes of one step into a loop over all steps (ir/ops/feedback.h).
//
// The step is imported like any other part of a model, with stand-ins for the tensors that change
// from step to step. Its nodes then have a pixel for each sequence. If each of them works pixel by
// pixel, it serves just as well for a row of pixels for each sequence, and only its shape changes.
#pragma once

#include "frontend/onnx/values/value.h"

// A tensor that the step reads: a state if it has a `next`, and otherwise part of a sequence.
typedef struct {
    const Value *stand_in;
    const Value *given; // the initial state, or the sequence with the steps as its first axis
    const Value *next;
} StepInput;

// The stand-in for a tensor of that type and shape. NULL if it cannot have one.
const Value *stand_in_like(Importer *im, const Value *value);

// `first` is the id of the first stand-in. Each of `results` is replaced by its values in all
// steps, with the steps as the first axis. Returns false, and leaves the graph as valid as it was,
// if some node cannot run step by step.
bool stretch_over_steps(Importer *im, guint first, int64_t steps, const StepInput *inputs,
                        int input_count, const Value **results, int result_count);
