// How many bits each tensor gets. The chosen width holds for what the hardware multiplies or
// stores. A value that only passes from one unit into the next stands for the accumulator of a
// fused layer, and costs little to keep wider.
#include "ir/loops.h"
#include "ir/ops/conv.h"
#include "ir/ops/feedback.h"
#include "ir/quant/steps.h"

enum { SMALL_TENSOR = 1024 }; // elements; a FIFO for so few costs little at any width

enum { DEFAULT_BITS = 8, LEAST_BITS = 2 };

static bool is_large(const Node *node) {
    return shape_size(node->shape) > SMALL_TENSOR;
}

// Nodes on the longest path from an input to each node.
static int *find_depths(const Graph *graph) {
    int *depths = g_new0(int, graph->nodes->len);
    for (guint id = 0; id < graph->nodes->len; id++)
        for (int k = 0; k < graph_node(graph, id)->input_count; k++)
            depths[id] = MAX(depths[id], depths[graph_node(graph, id)->inputs[k]->id] + 1);
    return depths;
}

// Whether the node's results only get moved to outputs, by id.
static bool *find_only_output(const Graph *graph) {
    bool *only_output = g_new(bool, graph->nodes->len);
    for (guint id = 0; id < graph->nodes->len; id++)
        only_output[id] = true;
    for (guint id = graph->nodes->len; id-- > 0;) {
        const Node *node = graph_node(graph, id);
        for (int k = 0; k < node->input_count; k++)
            only_output[node->inputs[k]->id] &= only_output[id] && node_traits(node).moves;
    }
    return only_output;
}

static void find_sharing(QuantState *state) {
    const Graph *graph = state->graph;
    g_autofree int *readers = graph_count_readers(graph);
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        state->tensors[id].is_shared = readers[id] > 1 || node_traits(node).delays;
        for (int k = 0; node_traits(node).moves && k < node->input_count; k++)
            state->tensors[id].is_shared |= quant_tensor(state, node->inputs[k])->is_shared;
    }
}

static void pass_uses_back(QuantState *state) {
    const Graph *graph = state->graph;
    g_autofree int *depths = find_depths(graph);
    g_autofree bool *only_output = find_only_output(graph);
    g_autofree int *readers = g_new0(int, graph->nodes->len);
    for (guint id = graph->nodes->len; id-- > 0;) {
        const Node *node = graph_node(graph, id);
        TensorState *tensor = &state->tensors[id];
        Traits traits = node_traits(node);
        if (node->op == &carry_operator)
            tensor->use = quant_tensor(state, state->partners[id])->use;
        // One branch of a fork waits for the other in a FIFO.
        if (!only_output[id] && readers[id] > 1 && is_large(node))
            tensor->use = USE_STORED;
        // A node that moves codes passes on the demands of its own readers. The least value is the
        // costliest.
        TensorUse use =
            node_keeps_codes(node) ? MIN(traits.input_use, tensor->use) : traits.input_use;
        for (int k = 0; !(traits.moves && only_output[id]) && k < node->input_count; k++) {
            const Node *input = node->inputs[k];
            // At a join, the input with the shorter path waits in a FIFO.
            bool waits = use == USE_STREAMED && depths[input->id] + 1 < depths[id];
            TensorUse *input_use = &quant_tensor(state, input)->use;
            *input_use = waits && is_large(input) ? USE_STORED : MIN(*input_use, use);
            readers[input->id]++;
        }
    }
}

void quant_find_uses(QuantState *state) {
    const Graph *graph = state->graph;
    g_autofree bool *only_output = find_only_output(graph);
    for (guint id = 0; id < graph->nodes->len; id++)
        state->tensors[id].use = USE_OUTPUT;
    pass_uses_back(state);
    if (graph_has_loops(graph)) // now each carry can learn how its feedback is used
        pass_uses_back(state);
    for (guint i = 0; i < graph->inputs->len; i++)
        if (!only_output[graph_input(graph, i)->node->id])
            quant_tensor(state, graph_input(graph, i)->node)->use = USE_STORED;
    find_sharing(state);
}

int quant_default_bits(const QuantState *state, int option) {
    if (option)
        return option;
    return quant_trusts_samples(state) && !state->is_imported ? DEFAULT_BITS : MAX_BITS;
}

static bool check_width(int bits, GError **error) {
    return bits == 0 || (bits >= LEAST_BITS && bits <= MAX_BITS) ||
           fail_usage(error, "a width of %d bits is not possible; choose 2 to %d", bits, MAX_BITS);
}

static bool pin_layer(QuantState *state, const LayerBits *pin, GError **error) {
    if (!check_width(pin->weight_bits, error) || !check_width(pin->activation_bits, error))
        return false;
    bool found = false;
    for (guint id = 0; id < state->graph->nodes->len; id++) {
        if (!g_str_equal(graph_node(state->graph, id)->name, pin->layer))
            continue;
        TensorState *tensor = &state->tensors[id];
        found = true;
        if (pin->weight_bits && graph_node(state->graph, id)->op != &conv_operator)
            return fail_usage(error, "the layer '%s' has no weights to give a width", pin->layer);
        if (pin->weight_bits) {
            tensor->weight_bits = pin->weight_bits;
            tensor->weight_is_pinned = true;
        }
        if (pin->activation_bits) {
            tensor->activation_bits = pin->activation_bits;
            tensor->activation_is_pinned = true;
        }
    }
    return found || fail_usage(error,
                               "there is no layer '%s' to give a width; `onnx2hw inspect` shows "
                               "the layers that remain after fusing",
                               pin->layer);
}

bool quant_choose_widths(QuantState *state, GError **error) {
    const QuantizeOptions *options = state->options;
    if (!check_width(options->weight_bits, error) ||
        !check_width(options->activation_bits, error) || !check_width(options->output_bits, error))
        return false;
    for (guint id = 0; id < state->graph->nodes->len; id++) {
        state->tensors[id].weight_bits = MAX(quant_default_bits(state, options->weight_bits),
                                             graph_node(state->graph, id)->needs.least_weight_bits);
        state->tensors[id].activation_bits = quant_default_bits(state, options->activation_bits);
    }
    quant_widen_loops(state);
    for (int i = 0; i < options->layer_bits_count; i++)
        if (!pin_layer(state, &options->layer_bits[i], error))
            return false;
    return true;
}

static int bits_for_use(const QuantState *state, const Node *node) {
    const TensorState *tensor = quant_tensor(state, node);
    int bits = tensor->activation_bits;
    if (tensor->activation_is_pinned || tensor->use == USE_STORED)
        return bits;
    if (tensor->use == USE_OUTPUT)
        return state->options->output_bits ? state->options->output_bits : MAX_BITS;
    // The table under "Widths" in docs/quantization.md.
    if (tensor->use == USE_STREAMED)
        return CLAMP(bits + 2, 8, MAX_BITS);
    return CLAMP(bits + 4, 12, MAX_BITS);
}

int quant_tensor_bits(const QuantState *state, const Node *node) {
    bool is_pinned = quant_tensor(state, node)->activation_is_pinned;
    return MAX(bits_for_use(state, node), is_pinned ? 0 : node->needs.least_bits);
}

// A product multiplies whole bytes, so its operands may as well use all of their codes.
static int largest_code(const Grid *grid, int bits) {
    if (grid->is_centred)
        bits = bits > 8 ? MAX_BITS : 8;
    return (1 << bits) - 1;
}

static void take_width(TensorState *source, const TensorState *reader) {
    if (source->activation_is_pinned)
        return;
    source->activation_is_pinned = reader->activation_is_pinned;
    source->activation_bits = reader->activation_is_pinned
                                  ? reader->activation_bits
                                  : MAX(source->activation_bits, reader->activation_bits);
}

// A layer that only moves or delays codes has the width of those that made them.
static void pass_widths_back(QuantState *state) {
    for (guint id = state->graph->nodes->len; id-- > 0;) {
        const Node *node = graph_node(state->graph, id);
        if (node->op == &carry_operator)
            take_width(&state->tensors[id], quant_tensor(state, state->partners[id]));
        for (int k = 0; node_keeps_codes(node) && k < node->input_count; k++)
            take_width(quant_tensor(state, node->inputs[k]), &state->tensors[id]);
    }
}

// Layers that share a grid give it the least of their widths. The ends of a backward edge make no
// codes, so they decide only for a channel that no layer ever writes.
static void limit_tops(QuantState *state, const Node *node) {
    int bits = quant_tensor_bits(state, node);
    for (int c = 0; quant_is_free(state, node) && c < node->shape.channels; c++) {
        Grid *grid = quant_grid(state, node, c);
        int top = largest_code(grid, bits);
        if (!grid->top || (top < grid->top && !node_traits(node).delays))
            grid->top = top;
    }
}

void quant_apply_widths(QuantState *state) {
    const Graph *graph = state->graph;
    pass_widths_back(state);
    if (graph_has_loops(graph)) // now each carry can learn the width of its feedback
        pass_widths_back(state);
    for (guint id = 0; id < graph->nodes->len; id++)
        if (!node_traits(graph_node(graph, id)).delays)
            limit_tops(state, graph_node(graph, id));
    for (guint id = 0; id < graph->nodes->len; id++)
        if (node_traits(graph_node(graph, id)).delays)
            limit_tops(state, graph_node(graph, id));
}
