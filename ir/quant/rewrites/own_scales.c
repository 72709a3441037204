// A lookup has one table for all channels, so the channels on each side of it share a scale. Where
// their sizes lie far apart, as batch norms leave them, the small ones would lose most of their
// bits. So a shared scale gets more bits while its codes only pass from unit to unit, and a rescale
// converts between it and the channels' own scales where they are multiplied or stored.
#include "ir/ops/lookup.h"
#include "ir/quant/steps.h"

// A loss of fewer bits is not worth a rescale unit.
static const double tolerated_bits = 0.75;

// A memory keeps one scale unless its range is this many times that of its median channel.
static const double tolerated_spread = 8;

// The bits by which the noise that reaches the outputs grows, if the node's channels have the
// `given` widths in place of those of the values that they hold.
static double lost_bits(const QuantState *state, const Node *node, const double *given) {
    const ChannelProfile *profile = quant_tensor(state, node)->profile;
    double noise = 0;
    double least_noise = 0;
    for (int c = 0; c < node->shape.channels; c++) {
        noise += profile[c].sensitivity * pow(given[c], 2);
        least_noise += profile[c].sensitivity * pow(range_width(profile[c].seen), 2);
    }
    return least_noise > 0 ? log2(noise / least_noise) / 2 : 0;
}

double quant_bits_lost_by_sharing(const QuantState *state, const Node *node) {
    g_autofree double *shared = g_new(double, node->shape.channels);
    shared[0] = range_width(quant_seen_range(state, node));
    for (int c = 1; c < node->shape.channels; c++)
        shared[c] = shared[0];
    return lost_bits(state, node, shared);
}

static bool needs_own_scales(const QuantState *state, const Node *node) {
    const TensorState *tensor = quant_tensor(state, node);
    return quant_grid(state, node, 0)->kind == GRID_FREE && tensor->use == USE_STORED &&
           !quant_grid(state, node, 0)->is_centred && quant_tensor_bits(state, node) < MAX_BITS &&
           quant_bits_lost_by_sharing(state, node) > tolerated_bits;
}

// Some channels of an LSTM's memory count up to hundreds, and those that matter stay near 1. They
// have the most bits already, and need them all. A rescale lengthens the loop, though, so it is
// kept for a memory whose shared steps would be much coarser than its channels need.
static bool memory_needs_own_scales(const QuantState *state, const Node *node) {
    const TensorState *tensor = quant_tensor(state, node);
    return tensor->is_memory && quant_grid(state, node, 0)->kind == GRID_FREE &&
           range_width(quant_seen_range(state, node)) >
               tolerated_spread * quant_median_width(state, node);
}

bool quant_give_own_scales(QuantState *state) {
    Graph *graph = state->graph;
    g_autofree FormatChanges *changes = g_new0(FormatChanges, graph->nodes->len);
    bool any = false;
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        if (node->op != &lookup_operator)
            continue;
        changes[id] = (FormatChanges){.before = needs_own_scales(state, node->inputs[0]) ||
                                                memory_needs_own_scales(state, node->inputs[0]),
                                      .after = needs_own_scales(state, node)};
        any |= changes[id].before || changes[id].after;
    }
    if (any) {
        quant_free_tensors(state);
        graph_insert_format_changes(graph, changes);
    }
    return any;
}

static bool can_take_bits(const QuantState *state, const Node *node) {
    if (!quant_is_free(state, node) || quant_tensor(state, node)->activation_is_pinned)
        return false;
    for (int c = 0; c < node->shape.channels; c++) {
        const Grid *grid = quant_grid(state, node, c);
        if (grid->kind != GRID_FREE || grid->use == USE_STORED || grid->use == USE_OUTPUT)
            return false;
    }
    return true;
}

void quant_widen_shared_scales(QuantState *state) {
    for (guint id = 0; id < state->graph->nodes->len; id++) {
        const Node *node = graph_node(state->graph, id);
        const TensorState *tensor = &state->tensors[id];
        if (!can_take_bits(state, node))
            continue;
        g_autofree double *given = g_new(double, node->shape.channels);
        for (int c = 0; c < node->shape.channels; c++)
            given[c] = range_width(quant_grid(state, node, c)->range);
        double lost = lost_bits(state, node, given) - lost_bits(state, node, tensor->own_widths);
        int extra = (int)fmin(ceil(lost - tolerated_bits), MAX_BITS);
        int top = (1 << MIN(quant_tensor_bits(state, node) + MAX(extra, 0), MAX_BITS)) - 1;
        for (int c = 0; extra > 0 && c < node->shape.channels; c++) {
            Grid *grid = quant_grid(state, node, c);
            grid->top = MAX(grid->top, top);
            grid_cover(grid, grid->range);
        }
    }
}
