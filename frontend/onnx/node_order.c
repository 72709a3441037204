#include "frontend/onnx/node_order.h"

#include "base/spelling.h"

const char *layer_name(const Onnx__NodeProto *node) {
    for (size_t i = 0; i < node->n_output; i++)
        if (*node->output[i])
            return node->output[i];
    return "";
}

GPtrArray *node_reads(const Onnx__NodeProto *outer) {
    GPtrArray *reads = g_ptr_array_new();
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_ptr_array_add(pending, (void *)outer);
    for (guint next = 0; next < pending->len; next++) {
        const Onnx__NodeProto *node = pending->pdata[next];
        for (size_t i = 0; i < node->n_input; i++)
            if (*node->input[i])
                g_ptr_array_add(reads, node->input[i]);
        for (size_t a = 0; a < node->n_attribute; a++) {
            const Onnx__GraphProto *branch = node->attribute[a]->g;
            for (size_t i = 0; branch && i < branch->n_node; i++)
                g_ptr_array_add(pending, branch->node[i]);
            for (size_t i = 0; branch && i < branch->n_output; i++)
                g_ptr_array_add(reads, (char *)text_or_empty(branch->output[i]->name));
        }
    }
    return reads;
}

static bool index_producers(NodeOrder *order, const Onnx__GraphProto *graph, GHashTable *producers,
                            GError **error) {
    for (; order->stored < graph->n_node; order->stored++) {
        const Onnx__NodeProto *node = graph->node[order->stored];
        OrderedNode *entry = &order->storage[order->stored];
        for (size_t i = 0; i < node->n_output; i++)
            if (*node->output[i] && !g_hash_table_insert(producers, node->output[i], entry))
                return fail(error, "the file is damaged: two nodes yield '%s'", node->output[i]);
        *entry = (OrderedNode){.proto = node, .reads = node_reads(node)};
    }
    return true;
}

static OrderedNode *named_by_option(GHashTable *producers, const char *option, const char *name,
                                    GError **error) {
    OrderedNode *node = g_hash_table_lookup(producers, name);
    if (node)
        return node;
    g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(producers, NULL);
    (void)fail_usage(error, "%s: no layer yields '%s'; the nearest name is '%s'", option, name,
                     *names ? spelling_nearest(name, names) : "");
    return NULL;
}

static bool add_state(NodeOrder *order, GHashTable *producers, const char *option, GError **error) {
    const char *equals = strchr(option, '=');
    if (!equals)
        return fail_usage(error, "--state: '%s' is not of the form OUTPUT=INPUT", option);
    char *output = g_strndup(option, equals - option);
    if (!g_hash_table_insert(order->states, (char *)equals + 1, output))
        return fail_usage(error, "--state: the input '%s' is named twice", equals + 1);
    if (g_hash_table_contains(producers, equals + 1) && !g_hash_table_contains(producers, output))
        return fail_usage(error, "--state: the output comes first, as in %s=%s", equals + 1,
                          output);
    return named_by_option(producers, "--state", output, error) != NULL;
}

static gboolean is_named(void *input G_GNUC_UNUSED, void *output, void *name) {
    return g_str_equal(output, name);
}

static bool apply_options(NodeOrder *order, const Onnx__GraphProto *graph, GHashTable *producers,
                          const ImportOptions *options, GError **error) {
    for (char **name = options->ignore; name && *name; name++) {
        OrderedNode *node = named_by_option(producers, "--ignore", *name, error);
        if (!node)
            return false;
        node->ignored = true;
        g_ptr_array_set_size(node->reads, MIN(node->reads->len, 1));
    }
    for (char **state = options->states; state && *state; state++)
        if (!add_state(order, producers, *state, error))
            return false;
    for (char **name = options->stop_at; name && *name; name++) {
        if (!named_by_option(producers, "--stop-at", *name, error))
            return false;
        if (g_hash_table_add(order->needed, *name))
            g_ptr_array_add(order->outputs, *name);
    }
    bool stops = order->outputs->len > 0;
    for (size_t i = 0; !stops && i < graph->n_output; i++) {
        char *name = (char *)text_or_empty(graph->output[i]->name);
        if (!g_hash_table_find(order->states, is_named, name) &&
            g_hash_table_add(order->needed, name))
            g_ptr_array_add(order->outputs, name);
    }
    if (!order->outputs->len && graph->n_output)
        return fail_usage(
            error, "--state leaves the model no result; to have one as well, add --stop-at '%s'",
            text_or_empty(graph->output[0]->name));
    return order->outputs->len || fail(error, "the model has no outputs; name one with --stop-at");
}

typedef enum {
    UNUSED,
    NEEDED,
    OPEN, // the search is still among its sources, so to meet it again is a cycle
    PLACED,
} NodeMark;

static void mark_needed(NodeOrder *order, GHashTable *producers, NodeMark *marks) {
    g_autoptr(GPtrArray) pending = g_ptr_array_copy(order->outputs, NULL, NULL);
    for (guint next = 0; next < pending->len; next++) {
        char *kept = g_hash_table_lookup(order->states, pending->pdata[next]);
        if (kept && g_hash_table_add(order->needed, kept))
            g_ptr_array_add(pending, kept);
        OrderedNode *node = g_hash_table_lookup(producers, pending->pdata[next]);
        if (!node || marks[node - order->storage] == NEEDED)
            continue;
        marks[node - order->storage] = NEEDED;
        for (guint i = 0; i < node->reads->len; i++)
            if (g_hash_table_add(order->needed, node->reads->pdata[i]))
                g_ptr_array_add(pending, node->reads->pdata[i]);
    }
}

typedef struct {
    OrderedNode *node;
    guint next_read;
} Visit;

// Appends the node at the bottom of the stack to the order, after all that it reads. The search is
// depth first without recursion, since a chain of nodes may be very long.
static void place(NodeOrder *order, GHashTable *producers, NodeMark *marks, Visit *stack) {
    for (int depth = 0; depth >= 0;) {
        OrderedNode *node = stack[depth].node;
        marks[node - order->storage] = OPEN;
        if (stack[depth].next_read == node->reads->len) {
            marks[node - order->storage] = PLACED;
            g_ptr_array_add(order->nodes, node);
            depth--;
            continue;
        }
        OrderedNode *source =
            g_hash_table_lookup(producers, node->reads->pdata[stack[depth].next_read++]);
        if (source && marks[source - order->storage] == OPEN)
            node->in_cycle = true;
        else if (source && marks[source - order->storage] == NEEDED)
            stack[++depth] = (Visit){source, 0};
    }
}

NodeOrder *node_order_new(const Onnx__GraphProto *graph, const ImportOptions *options,
                          GError **error) {
    g_autoptr(NodeOrder) order = g_new(NodeOrder, 1);
    *order = (NodeOrder){g_ptr_array_new(),
                         g_hash_table_new(g_str_hash, g_str_equal),
                         g_ptr_array_new(),
                         g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                         g_new(OrderedNode, graph->n_node),
                         0};
    g_autoptr(GHashTable) producers = g_hash_table_new(g_str_hash, g_str_equal);
    if (!index_producers(order, graph, producers, error) ||
        !apply_options(order, graph, producers, options, error))
        return NULL;
    g_autofree NodeMark *marks = g_new0(NodeMark, graph->n_node);
    g_autofree Visit *stack = g_new(Visit, graph->n_node);
    mark_needed(order, producers, marks);
    for (size_t i = 0; i < graph->n_node; i++)
        if (marks[i] == NEEDED) {
            stack[0] = (Visit){&order->storage[i], 0};
            place(order, producers, marks, stack);
        }
    return g_steal_pointer(&order);
}

void node_order_free(NodeOrder *order) {
    for (size_t i = 0; i < order->stored; i++)
        g_ptr_array_unref(order->storage[i].reads);
    g_free(order->storage);
    g_ptr_array_unref(order->outputs);
    g_hash_table_unref(order->needed);
    g_hash_table_unref(order->states);
    g_ptr_array_unref(order->nodes);
    g_free(order);
}
