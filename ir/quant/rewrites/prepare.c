#include "ir/quant/rewrites/prepare.h"

#include "ir/quant/calibration/masks.h"
#include "ir/quant/calibration/synthetic.h"
#include "ir/quant/rewrites/bands.h"
#include "ir/quant/rewrites/comparisons.h"
#include "ir/quant/rewrites/positions.h"
#include "ir/quant/steps.h"
#include "ir/quant/transformers/transformers.h"
#include "ir/whole_inputs.h"

// An input's range for made-up patterns. Only its order of magnitude matters here.
static Range rough_range(const QuantState *state, const Port *port) {
    const InputRange *stated = quant_stated_range(state, port);
    int low, high;
    if (stated && !port->limits)
        return (Range){stated->low, stated->high};
    if (port_whole_numbers(port, &low, &high))
        return (Range){low, high};
    return quant_guessed_range(port);
}

bool quant_prepare_graph(const QuantState *state, GError **error) {
    Graph *graph = state->graph;
    quant_find_masks(state);
    if (state->calibration)
        scale_by_position(graph, state->calibration);
    g_autofree Range *ranges = g_new(Range, graph->inputs->len);
    for (guint i = 0; i < graph->inputs->len; i++)
        ranges[i] = rough_range(state, graph_input(graph, i));
    g_autoptr(Samples) patterns = synthetic_samples_new(graph, ranges);
    const Samples *samples = state->calibration ? state->calibration : patterns;
    if (!prepare_transformers(state, samples, error))
        return false;
    split_into_bands(graph, samples);
    take_signs_early(graph);
    return true;
}
