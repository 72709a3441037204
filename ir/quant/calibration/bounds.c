// What each channel can hold at all, by interval arithmetic. The bounds grow without limit in deep
// networks, so they only ever trim a range that samples have shown.
#include "ir/finish.h"
#include "ir/ops/affine.h"
#include "ir/ops/feedback.h"
#include "ir/quant/steps.h"
#include "ir/whole_inputs.h"

static bool check_input_ranges(const QuantState *state, GError **error) {
    for (int r = 0; r < state->options->input_range_count; r++) {
        const InputRange *range = &state->options->input_ranges[r];
        bool found = !range->input;
        for (guint i = 0; !found && i < state->graph->inputs->len; i++)
            found = g_str_equal(graph_input(state->graph, i)->name, range->input);
        if (!found)
            return fail_usage(error, "--input-range: the model has no input '%s'", range->input);
        if (!(range->low < range->high && isfinite((float)(range->high - range->low))))
            return fail_usage(error, "--input-range needs two finite numbers, the lower one first");
    }
    return true;
}

// A range for this input by name wins over one for all inputs.
const InputRange *quant_stated_range(const QuantState *state, const Port *port) {
    const QuantizeOptions *options = state->options;
    const InputRange *stated = NULL;
    for (int r = 0; r < options->input_range_count; r++) {
        const InputRange *range = &options->input_ranges[r];
        bool names_port = range->input && g_str_equal(range->input, port->name);
        bool is_fallback = !range->input && !(stated && stated->input);
        if (names_port || is_fallback)
            stated = range;
    }
    return stated;
}

// The default covers scaled images and signals. A wider guess would silently cost accuracy, whereas
// data outside this one is refused.
Range quant_guessed_range(const Port *port) {
    bool has_hint = port->range_low < port->range_high;
    return has_hint ? (Range){port->range_low, port->range_high} : (Range){-1, 1};
}

// The input values that get past the model's own first clamp or quantizer, which may stand behind
// an affine `reader`. Empty if the model ignores the channel.
static Range effective_channel_range(const QuantState *state, const Node *input, const Node *reader,
                                     int c) {
    if (!reader || reader->op != &affine_operator || quant_tensor(state, input)->is_shared)
        reader = input;
    const Affine *affine = reader->params;
    double gain = affine ? affine->gain[c] : 1;
    double bias = affine ? affine->bias[c] : 0;
    return gain == 0 ? EMPTY_RANGE : range_affine(finish_limits(reader, c), 1 / gain, -bias / gain);
}

static Range effective_range(const QuantState *state, const Node *input, const Node *reader) {
    Range range = EMPTY_RANGE;
    for (int c = 0; c < input->shape.channels; c++)
        range = range_join(range, effective_channel_range(state, input, reader, c));
    return range.low < range.high ? range : FULL_RANGE;
}

// What an input can hold: its stated range, or else what its type or the model allows, or without
// samples a guess. Records that in the port, as 0 to 0 if it is unbounded.
static Range input_bounds(const QuantState *state, Port *port, const Node *first_reader) {
    const InputRange *stated = port->limits ? NULL : quant_stated_range(state, port);
    Range range = effective_range(state, port->node, first_reader);
    int low, high;
    if (port_whole_numbers(port, &low, &high))
        range = (Range){low, high};
    bool is_known = isfinite(range_width(range));
    port->range_is_assumed = !state->calibration && (stated || !is_known);
    if (stated)
        range = (Range){stated->low, stated->high};
    else if (port->range_is_assumed)
        range = quant_guessed_range(port);
    bool is_finite = isfinite(range_width(range));
    port->range_low = is_finite ? range.low : 0;
    port->range_high = is_finite ? range.high : 0;
    return range;
}

typedef struct {
    const Range *const *inputs;
    Range *result;
} BoundJoin;

static void join_source(void *context, int channel, int input, int source_channel) {
    BoundJoin *join = context;
    join->result[channel] = range_join(join->result[channel], join->inputs[input][source_channel]);
}

static void bound_node(QuantState *state, const Node *node) {
    Range *bounds = quant_tensor(state, node)->bounds;
    g_autofree const Range **inputs = g_new(const Range *, node->input_count);
    for (int k = 0; k < node->input_count; k++)
        inputs[k] = quant_tensor(state, node->inputs[k])->bounds;
    if (node->op->bound)
        node->op->bound(node, inputs, bounds);
    if (node_traits(node).moves)
        node->op->sources(node, join_source, &(BoundJoin){inputs, bounds});
    for (int c = 0; c < node->shape.channels; c++) {
        Range bound = bounds[c].low <= bounds[c].high ? bounds[c] : FULL_RANGE;
        bounds[c] = (Range){finish_value(node, c, bound.low), finish_value(node, c, bound.high)};
    }
}

Range quant_tensor_bounds(const QuantState *state, const Node *node) {
    Range bounds = EMPTY_RANGE;
    for (int c = 0; c < node->shape.channels; c++)
        bounds = range_join(bounds, quant_tensor(state, node)->bounds[c]);
    return bounds;
}

// On the way to its carry a feedback had no bounds. Now it gets those of the carry and of its
// initial values.
static void bound_feedback(QuantState *state, const Node *node) {
    const float *initial = ((const Feedback *)node->params)->initial;
    for (int c = 0; c < node->shape.channels; c++) {
        Range carried = quant_tensor(state, state->partners[node->id])->bounds[c];
        quant_tensor(state, node)->bounds[c] =
            node->input_count ? range_join(carried, quant_tensor(state, node->inputs[0])->bounds[c])
                              : range_include(carried, initial ? initial[c] : 0);
    }
}

bool quant_find_bounds(QuantState *state, GError **error) {
    const Graph *graph = state->graph;
    if (!check_input_ranges(state, error))
        return false;
    for (guint id = 0; id < graph->nodes->len; id++) {
        int channels = graph_node(graph, id)->shape.channels;
        state->tensors[id].bounds = g_new(Range, channels);
        for (int c = 0; c < channels; c++)
            state->tensors[id].bounds[c] = EMPTY_RANGE;
    }
    g_autofree const Node **first_readers = graph_first_readers(graph);
    for (guint i = 0; i < graph->inputs->len; i++) {
        Port *port = graph_input(graph, i);
        const Node *reader = first_readers[port->node->id];
        Range range = input_bounds(state, port, reader);
        // Channels in different units are clipped at different values.
        for (int c = 0; c < port->node->shape.channels; c++) {
            Range own = effective_channel_range(state, port->node, reader, c);
            bool is_clipped = own.low < own.high && isfinite(range_width(own));
            quant_tensor(state, port->node)->bounds[c] =
                is_clipped && quant_is_free(state, port->node) ? range_clamp(own, range) : range;
        }
    }
    for (guint id = 0; id < graph->nodes->len; id++)
        bound_node(state, graph_node(graph, id));
    for (guint id = 0; id < graph->nodes->len; id++)
        if (graph_node(graph, id)->op == &feedback_operator)
            bound_feedback(state, graph_node(graph, id));
    return true;
}
