// Loop and Scan, in which exporters spell out the recurrent layers that they do not recognise; and
// ReverseSequence, which they put around those that run backward.
#include "frontend/onnx/ops/computing.h"
#include "frontend/onnx/ops/control.h"
#include "frontend/onnx/sequences/roll.h"
#include "frontend/onnx/sequences/state.h"
#include "frontend/onnx/sequences/steps.h"

typedef struct {
    const char *key; // in Importer.values
    void *value;
    bool existed;
} HiddenTensor;

static HiddenTensor hide(Importer *im, const char *name) {
    HiddenTensor hidden = {.key = scoped(im, text_or_empty(name))};
    hidden.existed = g_hash_table_lookup_extended(im->values, hidden.key, NULL, &hidden.value);
    return hidden;
}

// Fills body->outputs. The body's inputs may have the names of tensors around it, which get their
// own values back afterwards.
static void import_steps(Importer *im, Body *body) {
    const Onnx__GraphProto *graph = body->graph;
    HiddenTensor *hidden = import_new(im, HiddenTensor, (int64_t)graph->n_input);
    for (size_t i = 0; i < graph->n_input; i++)
        hidden[i] = hide(im, graph->input[i]->name);
    body->outputs = import_new(im, const Value *, body->carried + body->result_count);
    add_initializers(im, graph);
    if (!body_roll(im, body))
        body_unroll(im, body);
    for (size_t i = 0; i < graph->n_input; i++)
        if (hidden[i].existed)
            g_hash_table_insert(im->values, (char *)hidden[i].key, hidden[i].value);
        else
            g_hash_table_remove(im->values, hidden[i].key);
}

// The node's inputs from `first_carried` on are the carried values, and then the sequences.
static Body read_body(Importer *im, int first_carried, int64_t sequence_count) {
    require_attribute(im, "body");
    Body body = {.graph = attribute(im, "body", GRAPH)->g, .is_scan = first_carried == 0};
    int64_t given = MAX(input_count(im) - first_carried, 0), carried = given - sequence_count;
    int64_t outputs = (int64_t)body.graph->n_output - (body.is_scan ? 0 : 1);
    if (sequence_count < 0 || carried < 0 ||
        (int64_t)body.graph->n_input != first_carried + given || outputs < MAX(carried, 1) ||
        outputs < (int64_t)im->node->n_output)
        refuse(im, "its body does not match its inputs and outputs");
    body.carried = (int)carried;
    body.sequence_count = (int)sequence_count;
    body.result_count = (int)(outputs - carried);
    body.initial = import_new(im, const Value *, carried);
    for (int i = 0; i < body.carried; i++) {
        body.initial[i] = input(im, first_carried + i);
        note_use_as_state(im, body.initial[i]);
    }
    return body;
}

static const Value *set_outputs(Importer *im, const Body *body) {
    for (int i = 1; i < body->carried + body->result_count; i++)
        set_output(im, i, body->outputs[i]);
    return body->outputs[0];
}

static const Value *import_loop(Importer *im) {
    Body body = read_body(im, LOOP_INPUTS, 0);
    double most_steps = scalar_input(im, STEP_NUMBER_INPUT, "number of steps", MAX_TENSOR_SIZE);
    bool starts = scalar_input(im, CONDITION_INPUT, "condition", 1) != 0 && most_steps > 0;
    body.most_steps = starts ? (int64_t)MIN(most_steps, MAX_TENSOR_SIZE) : 0;
    body.has_condition = has_input(im, CONDITION_INPUT);
    if (!body.has_condition && !has_input(im, STEP_NUMBER_INPUT))
        refuse(im, "it has neither a number of steps nor a condition, and so never ends");
    import_steps(im, &body);
    return set_outputs(im, &body);
}

static int64_t entry_or_zero(Importer *im, const char *list, int index) {
    Integers entries = integers_attribute(im, list);
    return index < entries.count ? entries.at[index] : 0;
}

static const Value *import_scan(Importer *im) {
    if (im->opset < 9)
        refuse(im, "its form of opset 8 is not supported; export the model for a later opset");
    Body body = read_body(im, 0, integer_attribute(im, "num_scan_inputs", 0));
    body.sequences = import_new(im, const Value *, body.sequence_count);
    for (int i = 0; i < body.sequence_count; i++) {
        const Value *sequence = input(im, body.carried + i);
        int axis = checked_axis(im, entry_or_zero(im, "scan_input_axes", i), sequence->dims.rank);
        if (i > 0 && sequence->dims.sizes[axis] != body.most_steps)
            refuse(im, "its sequences differ in length");
        body.most_steps = sequence->dims.sizes[axis];
        if (entry_or_zero(im, "scan_input_directions", i))
            sequence = value_reversed(im, sequence, axis);
        body.sequences[i] = value_move_axis(im, sequence, axis, 0);
    }
    import_steps(im, &body);
    for (int i = 0; i < body.result_count; i++) {
        const Value **result = &body.outputs[body.carried + i];
        int axis = checked_axis(im, entry_or_zero(im, "scan_output_axes", i), (*result)->dims.rank);
        if (entry_or_zero(im, "scan_output_directions", i))
            *result = value_reversed(im, *result, 0);
        *result = value_move_axis(im, *result, 0, axis);
    }
    return set_outputs(im, &body);
}

static const Value *import_reverse_sequence(Importer *im) {
    const Value *x = input_to_move(im, 0);
    Integers lengths = integers_input(im, 1, "sequence_lens");
    int64_t batch_axis = integer_attribute(im, "batch_axis", 1);
    int64_t time_axis = integer_attribute(im, "time_axis", 0);
    if (x->dims.rank < 2 || MIN(batch_axis, time_axis) != 0 || MAX(batch_axis, time_axis) != 1 ||
        lengths.count != x->dims.sizes[batch_axis])
        refuse(im, "its axes or its sequence_lens do not suit its input");
    x = value_move_axis(im, x, (int)batch_axis, 0);
    int64_t steps = x->dims.sizes[1], rows = axes_product(&x->dims, 0, 2);
    int64_t *sources = import_new(im, int64_t, rows);
    for (int64_t row = 0; row < rows; row++) {
        int64_t step = row % steps, length = lengths.at[row / steps];
        if (length < 0 || length > steps)
            refuse(im, "one of its sequence_lens is out of range");
        sources[row] = step < length ? row - step + (length - 1 - step) : row;
    }
    const Value *flat = value_reshape(im, x, DIMS(rows, axes_product(&x->dims, 2, x->dims.rank)));
    x = value_reshape(im, value_select(im, flat, 0, sources, rows), x->dims);
    return value_move_axis(im, x, 0, (int)batch_axis);
}

#define NOTE "a fixed number of steps; see [Loop and Scan](recurrent.md#loop-and-scan)"

const OperatorFamily loop_family = {
    "Loops",
    (const OnnxOperator[]){
        {"Loop", import_loop, ANY_NUMBER, "body", .note = NOTE},
        {"Scan", import_scan, ANY_NUMBER,
         "body directions num_scan_inputs scan_input_axes scan_input_directions scan_output_axes "
         "scan_output_directions",
         .note = NOTE},
        {"ReverseSequence", import_reverse_sequence, 2, "batch_axis time_axis",
         .note = "constant lengths"},
        {0},
    },
};
