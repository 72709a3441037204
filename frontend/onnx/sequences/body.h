// The body of a Loop or a Scan, and what the two have in common.
#pragma once

#include "frontend/onnx/values/value.h"

// The body's inputs are: for a Loop, the number of the step and a condition; the carried values;
// and for a Scan, one step of each sequence. Its outputs are: for a Loop, the next condition; the
// next carried values; and one step of each result.
typedef struct {
    const Onnx__GraphProto *graph;
    bool is_scan;
    int carried, sequence_count, result_count;
    const Value **initial;   // [carried]
    const Value **sequences; // [sequence_count], with the steps as their first axis
    int64_t most_steps;
    bool has_condition; // which may end the loop earlier
    // [carried + result_count]: the last carried values, and the results with the steps first.
    const Value **outputs;
} Body;

enum { STEP_NUMBER_INPUT, CONDITION_INPUT, LOOP_INPUTS };

// `index` counts from the first carried value on, through the sequences or the results.
const char *body_input(const Body *body, int index);
const char *body_output(const Body *body, int index);

void bind_tensor(Importer *im, const char *name, const Value *value);

// Binds the step's number and its condition, if the body is a Loop's.
void body_start_step(Importer *im, const Body *body, int64_t step);
// Whether the step that has just been imported allows another.
bool body_goes_on(Importer *im, const Body *body);

// One step of a sequence whose first axis is the steps.
const Value *step_of(Importer *im, const Value *sequence, int64_t step);

// Fills body->outputs by importing the body once for each step. Refuses more than a few steps.
void body_unroll(Importer *im, const Body *body);
