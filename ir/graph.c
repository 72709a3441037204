#include "ir/graph.h"

#include "ir/finish.h"
#include "ir/ops/conv.h"
#include "ir/ops/embedding.h"
#include "ir/ops/feedback.h"
#include "ir/ops/operator.h"
#include "ir/ops/product.h"
#include "ir/store/record.h"

#include <string.h>

static void node_free(Node *node) {
    node_free_arrays(node, true);
    quantizer_free(node->quantizer);
    g_free(node->params);
    g_free(node->inputs);
    g_free(node->name);
    g_free(node);
}

static void port_free(void *data) {
    Port *port = data;
    g_free(port->name);
    g_free(port->limits);
    g_free(port);
}

Graph *graph_new(void) {
    Graph *graph = g_new(Graph, 1);
    graph->nodes = g_ptr_array_new();
    graph->inputs = g_ptr_array_new_with_free_func(port_free);
    graph->outputs = g_ptr_array_new_with_free_func(port_free);
    return graph;
}

void graph_free(Graph *graph) {
    if (!graph)
        return;
    for (guint id = 0; id < graph->nodes->len; id++)
        node_free(graph_node(graph, id));
    g_ptr_array_unref(graph->nodes);
    g_ptr_array_unref(graph->inputs);
    g_ptr_array_unref(graph->outputs);
    g_free(graph);
}

Node *graph_add(Graph *graph, const Operator *op, const char *name, Shape shape,
                Node *const *inputs, int input_count, void *params) {
    Node *node = g_new(Node, 1);
    *node = (Node){.op = op,
                   .name = g_strdup(name),
                   .id = (int)graph->nodes->len,
                   .input_count = input_count,
                   .inputs = g_memdup2(inputs, input_count * sizeof *inputs),
                   .shape = shape,
                   .params = params,
                   .low = -INFINITY,
                   .high = INFINITY};
    g_ptr_array_add(graph->nodes, node);
    return node;
}

Port *graph_add_port(GPtrArray *ports, const char *name, Node *node) {
    Shape shape = node->shape;
    Port *port = g_new(Port, 1);
    *port = (Port){.name = g_strdup(name),
                   .type = TYPE_FLOAT,
                   .rank = 3,
                   .dims = {shape.height, shape.width, shape.channels},
                   .layout_rank = 1,
                   .layout_dims = {shape_size(shape)},
                   .layout_strides = {1},
                   .node = node};
    g_ptr_array_add(ports, port);
    return port;
}

int64_t port_node_position(const Port *port, int64_t index) {
    int64_t position = 0;
    for (int axis = port->layout_rank - 1; axis >= 0; axis--) {
        position += index % port->layout_dims[axis] * port->layout_strides[axis];
        index /= port->layout_dims[axis];
    }
    return position;
}

// Copies from a sample to a tensor, or back, along the layout's axes from `axis` on. Returns the
// number of elements.
static int64_t copy_axes(const Port *port, int axis, bool to_tensor, const float *restrict from,
                         float *restrict to) {
    if (axis == port->layout_rank) {
        *to = *from;
        return 1;
    }
    int64_t length = port->layout_dims[axis];
    int64_t stride = port->layout_strides[axis];
    int64_t done = 0;
    if (axis + 1 < port->layout_rank)
        for (int64_t i = 0; i < length; i++)
            done += copy_axes(port, axis + 1, to_tensor, from + (to_tensor ? done : i * stride),
                              to + (to_tensor ? i * stride : done));
    else if (stride == 1)
        memcpy(to, from, length * sizeof *to);
    else if (to_tensor)
#pragma GCC unroll 4
        for (int64_t i = 0; i < length; i++)
            to[i * stride] = from[i];
    else
#pragma GCC unroll 4
        for (int64_t i = 0; i < length; i++)
            to[i] = from[i * stride];
    return MAX(done, length);
}

float *port_to_tensor(const Port *port, const float *sample) {
    float *tensor = g_new(float, shape_size(port->node->shape));
    copy_axes(port, 0, true, sample, tensor);
    return tensor;
}

void port_from_tensor(const Port *port, const float *tensor, float *sample) {
    copy_axes(port, 0, false, tensor, sample);
}

Node **graph_edge_partners(const Graph *graph) {
    Node **partners = g_new0(Node *, graph->nodes->len);
    g_autoptr(GHashTable) open = g_hash_table_new(g_int_hash, g_int_equal); // edge -> feedback
    for (guint id = 0; id < graph->nodes->len; id++) {
        Node *node = graph_node(graph, id);
        if (node->op == &feedback_operator)
            g_hash_table_insert(open, &((Feedback *)node->params)->edge, node);
        void *feedback;
        if (node->op == &carry_operator &&
            g_hash_table_steal_extended(open, &((Carry *)node->params)->edge, NULL, &feedback)) {
            partners[id] = feedback;
            partners[partners[id]->id] = node;
        }
    }
    return partners;
}

static void mark_needed(bool *needed, GPtrArray *pending, Node *node) {
    if (node && !needed[node->id]) {
        needed[node->id] = true;
        g_ptr_array_add(pending, node);
    }
}

// By id: whether a port depends on the node.
static bool *find_needed(const Graph *graph) {
    bool *needed = g_new0(bool, graph->nodes->len);
    g_autofree Node **partners = graph_edge_partners(graph);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    for (guint i = 0; i < graph->inputs->len; i++)
        mark_needed(needed, pending, graph_input(graph, i)->node);
    for (guint i = 0; i < graph->outputs->len; i++)
        mark_needed(needed, pending, graph_output(graph, i)->node);
    for (guint next = 0; next < pending->len; next++) {
        const Node *node = pending->pdata[next];
        mark_needed(needed, pending, partners[node->id]);
        for (int k = 0; k < node->input_count; k++)
            mark_needed(needed, pending, node->inputs[k]);
    }
    return needed;
}

void graph_reorder(Graph *graph, GPtrArray *order) {
    g_autofree bool *needed = find_needed(graph);
    guint kept = 0;
    for (guint i = 0; i < order->len; i++) {
        Node *node = g_ptr_array_index(order, i);
        if (needed[node->id]) {
            node->id = (int)kept;
            order->pdata[kept++] = node;
        }
    }
    g_ptr_array_set_size(order, (int)kept);
    for (guint id = 0; id < graph->nodes->len; id++)
        if (!needed[id])
            node_free(graph_node(graph, id));
    g_ptr_array_unref(graph->nodes);
    graph->nodes = order;
}

int *graph_count_readers(const Graph *graph) {
    int *readers = g_new0(int, graph->nodes->len);
    for (guint id = 0; id < graph->nodes->len; id++)
        for (int k = 0; k < graph_node(graph, id)->input_count; k++)
            readers[graph_node(graph, id)->inputs[k]->id]++;
    for (guint i = 0; i < graph->outputs->len; i++)
        readers[graph_output(graph, i)->node->id]++;
    return readers;
}

const Node **graph_first_readers(const Graph *graph) {
    const Node **readers = g_new0(const Node *, graph->nodes->len);
    for (guint id = graph->nodes->len; id-- > 0;)
        if (graph_node(graph, id)->input_count > 0)
            readers[graph_node(graph, id)->inputs[0]->id] = graph_node(graph, id);
    return readers;
}

const char *node_kind(const Node *node) {
    return node->op->name;
}

int64_t node_macs(const Node *node) {
    if (node->op == &product_operator)
        return shape_size(node->shape) * product_depth(node);
    return node->op == &conv_operator ? shape_size(node->shape) * conv_depth(node) : 0;
}

double node_weight_bytes(const Node *node) {
    if (node->op == &embedding_operator)
        return (double)embedding_table_size(node) * node->format.bits / 8;
    if (node->op != &conv_operator)
        return 0;
    const Conv *conv = node->params;
    return (double)conv_depth(node) * node->shape.channels * conv->weight_bits / 8;
}

static void dump_node(GString *text, const Node *node) {
    g_autofree char *name = g_strescape(node->name, NULL);
    g_string_append_printf(text, "%%%d \"%s\" = %s(", node->id, name, node->op->name);
    for (int k = 0; k < node->input_count; k++)
        g_string_append_printf(text, "%s%%%d", k ? ", " : "", node->inputs[k]->id);
    g_string_append_printf(text, ") %dx%dx%d", node->shape.height, node->shape.width,
                           node->shape.channels);
    Record params = node_record(node, RECORD_OF_PARAMS);
    for (const Member *member = params.members; member->c_name; member++)
        if (member_is_scalar(member) && record_scalar(params, member) != member->low)
            g_string_append_printf(text, " %s=%d", member->key, record_scalar(params, member));
    if (node_is_clamped(node))
        g_string_append_printf(text, " clamp=%g:%g", node->low, node->high);
    if (node->quantizer)
        g_string_append_printf(text, " quantizer=%d:%d", node->quantizer->low,
                               node->quantizer->high);
    if (node->format.bits)
        g_string_append_printf(text, " bits=%d", node->format.bits);
    g_string_append_c(text, '\n');
}

char *graph_dump(const Graph *graph) {
    GString *text = g_string_new(NULL);
    for (guint id = 0; id < graph->nodes->len; id++)
        dump_node(text, graph_node(graph, id));
    return g_string_free(text, FALSE);
}

bool element_type_codes(ElementType type, int *low, int *high) {
    static const int limits[TYPE_DOUBLE + 1][2] = {
        [TYPE_UINT8] = {0, UINT8_MAX},
        [TYPE_INT8] = {INT8_MIN, INT8_MAX},
        [TYPE_UINT16] = {0, UINT16_MAX},
        [TYPE_INT16] = {INT16_MIN, INT16_MAX},
        [TYPE_BOOL] = {0, 1},
    };
    *low = limits[type][0];
    *high = limits[type][1];
    return *low < *high;
}
