#include "ir/store/store.h"

#include "base/json_fields.h"
#include "ir/ops/operator.h"
#include "ir/store/record.h"

#include <string.h>

// Returns where the array starts in the blob. Numbers are little-endian, as on all our hosts.
static json_t *store_array(const Member *member, const guint8 *array, int64_t count,
                           GByteArray *blob) {
    json_t *start = json_integer(blob->len);
    size_t bytes = member_bytes(member), stride = member_stride(member);
    if (bytes == stride)
        g_byte_array_append(blob, array, count * bytes);
    for (int64_t i = 0; bytes < stride && i < count; i++)
        g_byte_array_append(blob, array + i * stride, bytes);
    return start;
}

static json_t *store_scalar(Record record, const Member *member) {
    int value = record_scalar(record, member);
    return member->choices ? json_string(member->choices[value]) : json_integer(value);
}

static json_t *store_node(const Node *node, GByteArray *blob) {
    json_t *inputs = json_array();
    for (int k = 0; k < node->input_count; k++)
        json_array_append_new(inputs, json_integer(node->inputs[k]->id));
    json_t *stored = json_pack("{ss so so}", "operator", node->op->name, "name",
                               json_valid_string(node->name), "inputs", inputs);
    for (int r = 0; r < NODE_RECORDS; r++) {
        Record record = node_record(node, r);
        for (const Member *member = record.members; member->c_name; member++)
            if (member_is_scalar(member))
                json_object_set_new(stored, member->key, store_scalar(record, member));
            else if (member->count && member->count(node))
                json_object_set_new(
                    stored, member->key,
                    store_array(member, *record_array(record, member), member->count(node), blob));
    }
    return stored;
}

static json_t *store_sizes(const int64_t *sizes, int count) {
    json_t *stored = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(stored, json_integer(sizes[i]));
    return stored;
}

static json_t *store_limits(const Port *port) {
    json_t *ranges = json_array();
    for (int i = 0; i < port->limit_count; i++)
        json_array_append_new(ranges, json_pack("[ii]", port->limits[i].low, port->limits[i].high));
    return json_pack("{so sb sb}", "ranges", ranges, "is_mask", port->is_mask, "counts_from_end",
                     port->counts_from_end);
}

static json_t *store_ports(const GPtrArray *ports) {
    json_t *stored = json_array();
    for (guint i = 0; i < ports->len; i++) {
        const Port *port = g_ptr_array_index(ports, i);
        json_t *entry = json_pack(
            "{so si si so so so}", "name", json_valid_string(port->name), "node", port->node->id,
            "type", port->type, "dims", store_sizes(port->dims, port->rank), "layout_dims",
            store_sizes(port->layout_dims, port->layout_rank), "layout_strides",
            store_sizes(port->layout_strides, port->layout_rank));
        if (port->range_is_assumed)
            json_object_set_new(entry, "assumed_range",
                                json_pack("[ff]", port->range_low, port->range_high));
        if (port->limits)
            json_object_set_new(entry, "limits", store_limits(port));
        if (port->least_peak > 0)
            json_object_set_new(entry, "least_peak", json_real(port->least_peak));
        json_array_append_new(stored, entry);
    }
    return stored;
}

json_t *graph_store(const Graph *graph, GByteArray *blob) {
    json_t *nodes = json_array();
    for (guint id = 0; id < graph->nodes->len; id++)
        json_array_append_new(nodes, store_node(graph_node(graph, id), blob));
    return json_pack("{so so so}", "nodes", nodes, "inputs", store_ports(graph->inputs), "outputs",
                     store_ports(graph->outputs));
}

static bool is_within(const json_t *stored, json_int_t low, json_int_t high) {
    return json_is_integer(stored) && json_integer_value(stored) >= low &&
           json_integer_value(stored) <= high;
}

static Node *find_node(const Graph *graph, const json_t *id) {
    return is_within(id, 0, (json_int_t)graph->nodes->len - 1)
               ? graph_node(graph, (guint)json_integer_value(id))
               : NULL;
}

// The arrays lie one after the other, in the order in which they are read.
typedef struct {
    const char *bytes;
    int64_t size, position;
} BlobReader;

static bool load_array(const Node *node, Record record, const Member *member, const json_t *start,
                       BlobReader *blob) {
    int64_t count = member->count(node), bytes = (int64_t)member_bytes(member);
    if (count == 0)
        return true;
    if (!is_within(start, blob->position, MIN(blob->position, blob->size - count * bytes)))
        return false;
    const char *source = blob->bytes + blob->position;
    blob->position += count * bytes;
    size_t stride = member_stride(member);
    char *array = *record_array(record, member) = g_malloc0(count * stride);
    if ((size_t)bytes == stride)
        memcpy(array, source, count * bytes);
    for (int64_t i = 0; (size_t)bytes < stride && i < count; i++)
        memcpy(array + i * stride, source + i * bytes, bytes);
    return true;
}

static bool load_scalar(Record record, const Member *member, const json_t *stored) {
    json_int_t value = json_integer_value(stored);
    if (member->choices)
        value = json_choice_index(stored, member->choices, member->high + 1);
    else if (!json_is_integer(stored))
        return false;
    if (value < member->low || value > member->high)
        return false;
    record_set_scalar(record, member, (int)value);
    return true;
}

// The lengths of the arrays follow from the scalars, so those are read and checked first.
static bool load_members(Node *node, const json_t *stored, BlobReader *blob) {
    for (int r = 0; r < NODE_RECORDS; r++) {
        Record record = node_record(node, r);
        for (const Member *member = record.members; member->c_name; member++)
            if (member_is_scalar(member) &&
                !load_scalar(record, member, json_object_get(stored, member->key)))
                return false;
    }
    if (!node->format.bits || !shape_is_allowed(node->shape))
        return false;
    for (int r = 0; r < NODE_RECORDS; r++) {
        Record record = node_record(node, r);
        for (const Member *member = record.members; member->c_name; member++)
            if (member->count &&
                !load_array(node, record, member, json_object_get(stored, member->key), blob))
                return false;
    }
    return true;
}

static bool load_node(Graph *graph, const json_t *stored, BlobReader *blob) {
    const Operator *op = operator_find(json_string_value(json_object_get(stored, "operator")));
    const char *name = json_string_value(json_object_get(stored, "name"));
    const json_t *ids = json_object_get(stored, "inputs");
    int count = (int)json_array_size(ids);
    if (!op || !name || !operator_takes(op, count))
        return false;
    g_autofree Node **inputs = g_new(Node *, count);
    for (int k = 0; k < count; k++) {
        inputs[k] = find_node(graph, json_array_get(ids, k));
        if (!inputs[k])
            return false;
    }
    Node *node = graph_add(graph, op, name, (Shape){0}, inputs, count, g_malloc0(op->params_size));
    return load_members(node, stored, blob);
}

// Returns their number, or -1.
static int load_sizes(const json_t *stored, int64_t *sizes) {
    if (!json_is_array(stored) || json_array_size(stored) > MAX_RANK)
        return -1;
    for (size_t i = 0; i < json_array_size(stored); i++)
        sizes[i] = json_integer_value(json_array_get(stored, i));
    return (int)json_array_size(stored);
}

static bool load_limits(Port *port, const json_t *stored) {
    const json_t *ranges = json_object_get(stored, "ranges");
    port->is_mask = json_is_true(json_object_get(stored, "is_mask"));
    port->counts_from_end = json_is_true(json_object_get(stored, "counts_from_end"));
    port->limit_count = (int)json_array_size(ranges);
    port->limits = g_new0(WholeLimits, port->limit_count);
    for (int i = 0; i < port->limit_count; i++) {
        const json_t *low = json_array_get(json_array_get(ranges, i), 0);
        const json_t *high = json_array_get(json_array_get(ranges, i), 1);
        if (!is_within(low, -UINT16_MAX, UINT16_MAX) ||
            !is_within(high, json_integer_value(low), UINT16_MAX))
            return false;
        port->limits[i] =
            (WholeLimits){(int32_t)json_integer_value(low), (int32_t)json_integer_value(high)};
    }
    return port->limit_count > 0;
}

static bool load_ports(const Graph *graph, const json_t *stored, GPtrArray *ports) {
    for (size_t i = 0; i < json_array_size(stored); i++) {
        const json_t *entry = json_array_get(stored, i), *type = json_object_get(entry, "type");
        const char *name = json_string_value(json_object_get(entry, "name"));
        Node *node = find_node(graph, json_object_get(entry, "node"));
        if (!name || !node || !is_within(type, TYPE_FLOAT, TYPE_DOUBLE))
            return false;
        Port *port = graph_add_port(ports, name, node);
        port->type = (ElementType)json_integer_value(type);
        port->rank = load_sizes(json_object_get(entry, "dims"), port->dims);
        port->layout_rank = load_sizes(json_object_get(entry, "layout_dims"), port->layout_dims);
        if (load_sizes(json_object_get(entry, "layout_strides"), port->layout_strides) !=
            port->layout_rank)
            return false;
        const json_t *limits = json_object_get(entry, "limits");
        if (limits && !load_limits(port, limits))
            return false;
        port->least_peak = json_number_value(json_object_get(entry, "least_peak"));
        json_t *range = json_object_get(entry, "assumed_range");
        port->range_is_assumed = range != NULL;
        if (range && json_unpack(range, "[FF]", &port->range_low, &port->range_high) != 0)
            return false;
    }
    return json_is_array(stored);
}

static bool load_graph(Graph *graph, const json_t *stored, BlobReader *blob, GError **error) {
    const json_t *nodes = json_object_get(stored, "nodes");
    for (size_t id = 0; id < json_array_size(nodes); id++)
        if (!load_node(graph, json_array_get(nodes, id), blob))
            return fail(error, "node %zu of the stored graph is damaged", id);
    if (!load_ports(graph, json_object_get(stored, "inputs"), graph->inputs) ||
        !load_ports(graph, json_object_get(stored, "outputs"), graph->outputs) ||
        graph->outputs->len == 0)
        return fail(error, "the ports of the stored graph are damaged");
    return graph_verify(graph, error);
}

Graph *graph_load(const json_t *stored, GBytes *blob, GError **error) {
    g_autoptr(Graph) graph = graph_new();
    BlobReader reader = {g_bytes_get_data(blob, NULL), (int64_t)g_bytes_get_size(blob), 0};
    return load_graph(graph, stored, &reader, error) ? g_steal_pointer(&graph) : NULL;
}
