#include "frontend/onnx/sequences/body.h"

#include "frontend/onnx/ops/computing.h"
#include "frontend/onnx/ops/control.h"

enum { MOST_UNROLLED_STEPS = 32 };

const char *body_input(const Body *body, int index) {
    return text_or_empty(body->graph->input[(body->is_scan ? 0 : LOOP_INPUTS) + index]->name);
}

const char *body_output(const Body *body, int index) {
    return text_or_empty(body->graph->output[(body->is_scan ? 0 : 1) + index]->name);
}

void bind_tensor(Importer *im, const char *name, const Value *value) {
    g_hash_table_insert(im->values, (char *)scoped(im, text_or_empty(name)), (void *)value);
}

void body_start_step(Importer *im, const Body *body, int64_t step) {
    if (body->is_scan)
        return;
    bind_tensor(im, body->graph->input[STEP_NUMBER_INPUT]->name,
                value_retype(im, constant_scalar(im, (double)step), TYPE_INT64));
    bind_tensor(im, body->graph->input[CONDITION_INPUT]->name,
                value_retype(im, constant_scalar(im, 1), TYPE_BOOL));
}

bool body_goes_on(Importer *im, const Body *body) {
    if (!body->has_condition)
        return true;
    const Value *condition = tensor_value(im, text_or_empty(body->graph->output[0]->name));
    if (condition->node || value_size(condition) != 1)
        refuse(im, "the data decides when it ends, but hardware needs a fixed number of steps; "
                   "export one step as the model, and keep what it carries with --state");
    return constant_at(condition, 0) != 0;
}

const Value *step_of(Importer *im, const Value *sequence, int64_t step) {
    Dims dims = {.rank = sequence->dims.rank - 1};
    memcpy(dims.sizes, sequence->dims.sizes + 1, dims.rank * sizeof *dims.sizes);
    return value_reshape(im, value_slice(im, sequence, 0, step, 1, 1), dims);
}

static const Value *as_one_step(Importer *im, const Value *value) {
    Dims dims = {.rank = value->dims.rank + 1, .sizes = {1}};
    memcpy(dims.sizes + 1, value->dims.sizes, value->dims.rank * sizeof *dims.sizes);
    return value_reshape(im, value_true_integers(im, value), dims);
}

void body_unroll(Importer *im, const Body *body) {
    const Value **results =
        import_new(im, const Value *, (int64_t)body->result_count *MOST_UNROLLED_STEPS);
    memcpy(body->outputs, body->initial, body->carried * sizeof *body->outputs);
    int steps = 0;
    for (bool goes_on = true; goes_on && steps < body->most_steps; steps++) {
        if (steps == MOST_UNROLLED_STEPS)
            refuse(im,
                   "its body is not a cell of dense layers and element-wise operators, so each "
                   "step needs hardware of its own, and the limit for that is %d steps; export one "
                   "step as the model, and keep what it carries with --state",
                   MOST_UNROLLED_STEPS);
        body_start_step(im, body, steps);
        for (int i = 0; i < body->carried; i++)
            bind_tensor(im, body_input(body, i), body->outputs[i]);
        for (int i = 0; i < body->sequence_count; i++)
            bind_tensor(im, body_input(body, body->carried + i),
                        step_of(im, body->sequences[i], steps));
        import_body(im, body->graph->node, body->graph->n_node);
        for (int i = 0; i < body->carried; i++)
            body->outputs[i] = tensor_value(im, body_output(body, i));
        for (int i = 0; i < body->result_count; i++)
            results[i * MOST_UNROLLED_STEPS + steps] =
                as_one_step(im, tensor_value(im, body_output(body, body->carried + i)));
        goes_on = body_goes_on(im, body);
    }
    if (steps == 0 && body->result_count > 0)
        refuse(im, "it has no steps, so its results have no elements");
    for (int i = 0; i < body->result_count; i++)
        body->outputs[body->carried + i] =
            value_concat(im, &results[(int64_t)i * MOST_UNROLLED_STEPS], steps, 0);
}
