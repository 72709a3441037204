// Links the grids of all nodes, which decides the channels that share a format. Where two demands
// on a format conflict, it inserts a format change: an affine node that only requantizes.
#include "ir/finish.h"
#include "ir/ops/affine.h"
#include "ir/ops/lookup.h"
#include "ir/ops/softmax.h"
#include "ir/port_blocks.h"
#include "ir/quant/calibration/covariance.h"
#include "ir/quant/calibration/statistics.h"
#include "ir/quant/constants/weights.h"
#include "ir/quant/steps.h"
#include "ir/whole_inputs.h"

bool node_is_function(const Node *node) {
    return node->op == &lookup_operator || node->op == &softmax_operator;
}

static void reset_grids(QuantState *state, const Node *node) {
    TensorState *tensor = quant_tensor(state, node);
    const Quantizer *quantizer = node->quantizer;
    tensor->unsaturated = FULL_RANGE;
    for (int c = 0; c < node->shape.channels; c++) {
        tensor->grids[c] = (Grid){.kind = node_traits(node).moves ? GRID_MOVED : GRID_FREE,
                                  .use = tensor->use,
                                  .required = EMPTY_RANGE,
                                  .range = EMPTY_RANGE};
        if (node_is_pinned(node))
            grid_pin(&tensor->grids[c], quantizer->scale[c], quantizer->zero[c] - quantizer->low,
                     quantizer->high - quantizer->low);
    }
}

static void pin_integer_input(QuantState *state, const Port *port) {
    int low, high;
    if (!port_whole_numbers(port, &low, &high))
        return;
    for (int c = 0; c < port->node->shape.channels; c++)
        grid_pin(quant_grid(state, port->node, c), 1, -low, high - low);
}

typedef struct {
    QuantState *state;
    const Node *node;
    bool ok;
} GridMove;

static void tie_to_source(void *context, int channel, int input, int source_channel) {
    GridMove *move = context;
    move->ok &= grid_tie(quant_grid(move->state, move->node, channel),
                         quant_grid(move->state, move->node->inputs[input], source_channel));
}

// Gives each channel of an image one format, though a final DepthToSpace takes it from several
// channels of the node. Formats that the file pins may differ, and stay so.
static void tie_block_pixels(QuantState *state, const Port *output) {
    g_autoptr(PortBlocks) blocks = port_blocks_find(output);
    for (int i = 0; blocks && i < port_blocks_size(blocks); i++)
        grid_tie(quant_grid(state, output->node, blocks->sources[i]),
                 quant_grid(state, output->node, blocks->sources[i % blocks->channels]));
}

// Returns how many nodes met a conflict, and asks for format changes before them. Behind those a
// node has inputs of its own with free formats, so it cannot meet a conflict again.
static int link_nodes(QuantState *state, FormatChanges *conflicts) {
    const Graph *graph = state->graph;
    for (guint id = 0; id < graph->nodes->len; id++)
        reset_grids(state, graph_node(graph, id));
    for (guint i = 0; i < graph->inputs->len; i++)
        pin_integer_input(state, graph_input(graph, i));
    int count = 0;
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        GridMove move = {state, node, true};
        if (node_traits(node).moves)
            node->op->sources(node, tie_to_source, &move);
        if (node->op->link)
            move.ok &= node->op->link(state, node);
        if (node->needs.shares_scale)
            quant_tie_channels(state, node, 0, node->shape.channels);
        conflicts[id] = (FormatChanges){.before = !move.ok};
        if (!move.ok)
            count++;
    }
    // Only now, since an embedding pins the nodes in front of it.
    for (guint id = 0; id < graph->nodes->len; id++)
        state->tensors[id].is_pinned =
            quant_grid(state, graph_node(graph, id), 0)->kind == GRID_PINNED;
    for (guint i = 0; i < graph->outputs->len; i++)
        tie_block_pixels(state, graph_output(graph, i));
    return count;
}

void quant_link(QuantState *state) {
    g_autofree FormatChanges *conflicts = g_new(FormatChanges, state->graph->nodes->len);
    link_nodes(state, conflicts);
}

static Node *add_format_change(Graph *graph, Node *input, const char *name, GPtrArray *order) {
    Node *change = graph_add(graph, &affine_operator, name, input->shape, &input, 1,
                             affine_identity(input->shape.channels));
    g_ptr_array_add(order, change);
    return change;
}

// The result that other layers read keeps the tensor's name.
static Node *add_change_after(Graph *graph, Node *node, GPtrArray *order) {
    g_autofree char *name = node->name;
    node->name = g_strconcat(name, "/shared_scale", NULL);
    return add_format_change(graph, node, name, order);
}

void graph_insert_format_changes(Graph *graph, const FormatChanges *changes) {
    guint count = graph->nodes->len;
    g_autofree Node **results = g_new(Node *, count); // by id: what readers take in its place
    GPtrArray *order = g_ptr_array_new();
    for (guint id = 0; id < count; id++) {
        Node *node = graph_node(graph, id);
        for (int k = 0; k < node->input_count; k++) {
            Node *input = results[node->inputs[k]->id];
            g_autofree char *name = g_strconcat(input->name, "/requantized", NULL);
            node->inputs[k] =
                changes[id].before ? add_format_change(graph, input, name, order) : input;
        }
        g_ptr_array_add(order, node);
        results[id] = changes[id].after ? add_change_after(graph, node, order) : node;
    }
    for (guint i = 0; i < graph->outputs->len; i++)
        graph_output(graph, i)->node = results[graph_output(graph, i)->node->id];
    graph_reorder(graph, order);
}

// Whether the file counts as quantized: a quantizer feeds a layer with weights, or stands at or
// behind one with integer weights. Quantizers that come after all weights only shape the outputs of
// a float model.
static bool quantizes_activations(const Graph *graph) {
    g_autofree bool *follows =
        g_new(bool, graph->nodes->len); // by id: whether a quantizer is at or before it
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        follows[id] = false;
        for (int k = 0; k < node->input_count; k++)
            follows[id] |= follows[node->inputs[k]->id];
        if (follows[id] && node_macs(node) > 0)
            return true;
        follows[id] |= node_is_pinned(node);
        if (follows[id] && imported_weight_bits(node))
            return true;
    }
    return false;
}

static void make_tensors(QuantState *state) {
    const Graph *graph = state->graph;
    state->tensors = g_new0(TensorState, graph->nodes->len);
    state->partners = graph_edge_partners(graph);
    state->is_imported = quantizes_activations(graph);
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        state->tensors[id].grids = g_new(Grid, node->shape.channels);
        state->tensors[id].own_widths = g_new0(double, node->shape.channels);
        // A quantized file's weights are kept up to the chosen width. If it quantizes only weights,
        // they must be narrower: at equal width, the freedom to choose scales is worth more.
        int bits = imported_weight_bits(node);
        int chosen = quant_default_bits(state, state->options->weight_bits);
        bool fits = state->is_imported ? bits <= chosen : bits < chosen;
        state->tensors[id].keeps_weights = bits > 0 && fits;
    }
    quant_find_uses(state);
}

void quant_lay_out(QuantState *state) {
    for (;;) {
        make_tensors(state);
        g_autofree FormatChanges *conflicts = g_new(FormatChanges, state->graph->nodes->len);
        if (link_nodes(state, conflicts) == 0)
            return;
        quant_free_tensors(state);
        graph_insert_format_changes(state->graph, conflicts);
    }
}

void quant_free_tensors(QuantState *state) {
    for (guint id = 0; id < state->graph->nodes->len; id++) {
        TensorState *tensor = &state->tensors[id];
        g_free(tensor->grids);
        g_free(tensor->bounds);
        g_free(tensor->profile);
        g_free(tensor->own_widths);
        g_free(tensor->statistics);
        covariance_free(tensor->covariance);
    }
    g_clear_pointer(&state->tensors, g_free);
    g_clear_pointer(&state->partners, g_free);
    g_clear_pointer(&state->metrics, g_array_unref);
}
