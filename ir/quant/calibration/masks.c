#include "ir/quant/calibration/masks.h"

#include "ir/quant/steps.h"
#include "ir/whole_inputs.h"

// A sample that cannot be read is reported by the steps that follow.
static bool samples_are_binary(const Samples *samples, const Port *port, int index) {
    int64_t size = shape_size(port->node->shape);
    g_autofree float *values = g_new(float, size);
    for (int64_t sample = 0; sample < samples->count; sample++) {
        if (!samples->read(samples, sample, index, values, NULL))
            return false;
        for (int64_t i = 0; i < size; i++)
            if (values[i] != 0 && values[i] != 1)
                return false;
    }
    return true;
}

static bool is_mask(const QuantState *state, int index) {
    const Port *port = graph_input(state->graph, index);
    if (port->limits || (port->type != TYPE_INT32 && port->type != TYPE_INT64))
        return false;
    const InputRange *stated = quant_stated_range(state, port);
    if (stated && (stated->low != 0 || stated->high != 1))
        return false;
    if (state->calibration)
        return samples_are_binary(state->calibration, port, index);
    return stated || range_width(quant_guessed_range(port)) <= 2;
}

void quant_find_masks(const QuantState *state) {
    for (guint i = 0; i < state->graph->inputs->len; i++)
        if (is_mask(state, (int)i)) {
            port_set_limits(graph_input(state->graph, i), &(WholeLimits){0, 1}, 1);
            graph_input(state->graph, i)->is_mask = true;
        }
}
