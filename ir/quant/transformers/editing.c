#include "ir/quant/transformers/editing.h"

#include "ir/ops/affine.h"
#include "ir/ops/conv.h"
#include "ir/ops/gather.h"
#include "ir/ops/pool.h"
#include "ir/ops/reshape.h"
#include "ir/passes/rewrite.h"

// Only appended nodes can be missing, so the recursion is as short as their chains.
static void place_after_inputs(Node *node, bool *is_placed, GPtrArray *order) {
    if (is_placed[node->id])
        return;
    is_placed[node->id] = true;
    for (int k = 0; k < node->input_count; k++)
        place_after_inputs(node->inputs[k], is_placed, order);
    g_ptr_array_add(order, node);
}

void graph_sort(Graph *graph) {
    g_autofree bool *is_placed = g_new0(bool, graph->nodes->len);
    GPtrArray *order = g_ptr_array_new();
    for (guint id = 0; id < graph->nodes->len; id++)
        place_after_inputs(graph_node(graph, id), is_placed, order);
    graph_reorder(graph, order);
}

GPtrArray *graph_list_readers(const Graph *graph) {
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint id = 0; id < graph->nodes->len; id++)
        g_ptr_array_add(lists, g_ptr_array_new());
    for (guint id = 0; id < graph->nodes->len; id++) {
        Node *node = graph_node(graph, id);
        for (int k = 0; k < node->input_count; k++)
            g_ptr_array_add(lists->pdata[node->inputs[k]->id], node);
    }
    for (guint i = 0; i < graph->outputs->len; i++)
        g_ptr_array_add(lists->pdata[graph_output(graph, i)->node->id], NULL);
    return lists;
}

Node *sole_reader(const GPtrArray *lists, const Node *node) {
    const GPtrArray *readers = readers_of(lists, node);
    return readers->len == 1 ? readers->pdata[0] : NULL;
}

bool is_plain(const Node *node, const Operator *op) {
    return node && node->op == op && !node->quantizer && !node_is_clamped(node);
}

bool is_combination(const Node *node, Combine combine) {
    return is_plain(node, &elementwise_operator) &&
           ((const Elementwise *)node->params)->combine == combine;
}

bool moves_whole_pixels(const Node *node) {
    Shape shape = node->shape;
    if (node->op != &gather_operator && node->op != &reshape_operator)
        return false;
    bool moves = shape.channels == node->inputs[0]->shape.channels;
    if (node->op == &reshape_operator)
        return moves;
    const Gather *gather = node->params;
    for (int y = 0; y < shape.height; y++)
        moves &= gather->row_offsets[y] % shape.channels == 0;
    for (int x = 0; x < shape.width; x++)
        moves &= gather->column_offsets[x] % shape.channels == 0;
    for (int c = 0; c < shape.channels; c++)
        moves &= gather->channel_offsets[c] == c;
    return moves && !gather_fills(node);
}

bool is_pixel_broadcast(const Node *node) {
    Shape shape = node->shape;
    if (node->op != &gather_operator || shape_size(node->inputs[0]->shape) != shape_pixels(shape))
        return false;
    const Gather *gather = node->params;
    bool repeats = true;
    for (int y = 0; y < shape.height; y++)
        repeats &= gather->row_offsets[y] == y * shape.width;
    for (int x = 0; x < shape.width; x++)
        repeats &= gather->column_offsets[x] == x;
    for (int c = 0; c < shape.channels; c++)
        repeats &= gather->channel_offsets[c] == 0;
    return repeats;
}

Node *channel_mean_source(const Node *node) {
    if (!is_plain(node, &pool_operator) || node->inputs[0]->op != &reshape_operator)
        return NULL;
    const Pool *pool = node->params;
    Node *source = node->inputs[0]->inputs[0];
    int pixels = (int)shape_pixels(source->shape), channels = source->shape.channels;
    bool pools_channels = shape_equal(node->inputs[0]->shape, (Shape){pixels, channels, 1}) &&
                          shape_equal(node->shape, (Shape){pixels, 1, 1}) &&
                          pool->window.columns.size == channels && pool->window.rows.size == 1 &&
                          !window_is_padded(node, pool->window);
    bool averages = pool->kind == POOL_SUM && fabs(pool->gain * channels - 1) < 1e-6;
    return pools_channels && averages ? source : NULL;
}

int32_t *offsets_in_steps(int count, int step) {
    int32_t *offsets = g_new(int32_t, count);
    for (int i = 0; i < count; i++)
        offsets[i] = i * step;
    return offsets;
}

Node *append_node(Graph *graph, const Node *served, const char *suffix, const Operator *op,
                  Shape shape, Node *input, void *params) {
    g_autofree char *name = g_strconcat(served->name, "/", suffix, NULL);
    return graph_add(graph, op, name, shape, &input, input ? 1 : 0, params);
}

Node *append_copy(Graph *graph, Node *input, const char *suffix) {
    return append_node(graph, input, suffix, &affine_operator, input->shape, input,
                       affine_identity(input->shape.channels));
}

Node *append_channel_sum(Graph *graph, const Node *served, const char *suffix, Node *input,
                         float weight) {
    Shape shape = input->shape;
    Conv *conv = g_new(Conv, 1);
    *conv = (Conv){.window = POINT_WINDOW,
                   .groups = 1,
                   .weights = g_new(float, shape.channels),
                   .bias = g_new0(float, 1)};
    for (int c = 0; c < shape.channels; c++)
        conv->weights[c] = weight;
    shape.channels = 1;
    return append_node(graph, served, suffix, &conv_operator, shape, input, conv);
}

Node *append_contents(Graph *graph, Node *node, const char *suffix) {
    Node *moved = append_node(graph, node, suffix, node->op, node->shape, NULL, NULL);
    Node blank = *moved;
    *moved = *node;
    moved->id = blank.id;
    moved->name = blank.name;
    blank.id = node->id;
    blank.name = node->name;
    blank.op = &reshape_operator; // which has no params to free
    *node = blank;
    return moved;
}

void become_combination(Node *node, Combine combine, Node *first, Node *second) {
    rewrite_as_sum(node, first, second);
    ((Elementwise *)node->params)->combine = combine;
}

void become_copy(Node *node, Node *input) {
    rewrite_operator(node, &affine_operator, affine_identity(node->shape.channels));
    node->inputs = g_renew(Node *, node->inputs, 1);
    node->input_count = 1;
    node->inputs[0] = input;
}
