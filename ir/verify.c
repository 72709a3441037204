// The invariants of graphs. Loaded designs are checked here too, so nothing may be assumed.
#include "ir/finish.h"
#include "ir/graph.h"
#include "ir/loops.h"
#include "ir/ops/input.h"
#include "ir/ops/operator.h"
#include "ir/store/record.h"

static const char *check_inputs(const Graph *graph, const Node *node) {
    if (!operator_takes(node->op, node->input_count))
        return "it has the wrong number of inputs";
    for (int k = 0; k < node->input_count; k++) {
        const Node *input = node->inputs[k];
        if (input->id >= node->id || graph_node(graph, input->id) != input)
            return "it comes before one of its inputs";
        if ((input->format.bits == 0) != (node->format.bits == 0))
            return "only one of it and its input is quantized";
    }
    return NULL;
}

static const char *check_members(const Node *node) {
    if (!node->params != !node->op->params_size)
        return "its parameters are missing";
    for (int r = 0; r < NODE_RECORDS; r++) {
        Record record = node_record(node, r);
        for (const Member *member = record.members; member->c_name; member++)
            if (member_is_scalar(member) && (record_scalar(record, member) < member->low ||
                                             record_scalar(record, member) > member->high))
                return "one of its sizes is out of range";
    }
    if (!shape_is_allowed(node->shape))
        return "it has more than 2^30 elements";
    for (int r = 0; node->format.bits && r < NODE_RECORDS; r++) {
        Record record = node_record(node, r);
        for (const Member *member = record.members; member->c_name; member++)
            if (member->count && member->count(node) && !*record_array(record, member))
                return "one of its fixed-point constants is missing";
    }
    return NULL;
}

static const char *check_finish(const Node *node) {
    const Quantizer *quantizer = node->quantizer;
    if ((quantizer || node_is_clamped(node)) && !node_traits(node).finishes)
        return "its operator takes no clamp or quantizer";
    if (!(node->low <= node->high))
        return "its clamp is empty";
    if (quantizer && quantizer->low > quantizer->high)
        return "its quantizer has no levels";
    for (int c = 0; quantizer && c < node->shape.channels; c++)
        if (!(quantizer->scale[c] > 0 && isfinite(quantizer->scale[c])))
            return "a scale of its quantizer is not a positive number";
    return NULL;
}

typedef struct {
    const Node *node;
    bool differs;
} FormatComparison;

static void compare_formats(void *context, int channel, int input, int source_channel) {
    FormatComparison *comparison = context;
    const Format *own = &comparison->node->format;
    const Format *source = &comparison->node->inputs[input]->format;
    comparison->differs |= own->bits < source->bits || own->is_floating != source->is_floating ||
                           own->scale[channel] != source->scale[source_channel] ||
                           own->zero[channel] != source->zero[source_channel];
}

static bool floating_codes_suit(const Node *node) {
    Traits traits = node_traits(node);
    for (int k = 0; k < node->input_count; k++)
        if (node->inputs[k]->format.is_floating && !traits.moves && !traits.reads_floating)
            return false;
    if (!node->format.is_floating)
        return true;
    for (int c = 0; c < node->shape.channels; c++)
        if (node->format.zero[c])
            return false;
    return node->format.bits == MAX_BITS && node->rescale.rounding == ROUND_HALF_UP;
}

static const char *check_fixed_point(const Node *node) {
    Traits traits = node_traits(node);
    if (!floating_codes_suit(node))
        return "it cannot have floating codes";
    for (int c = 0; c < node->shape.channels; c++) {
        if (!(node->format.scale[c] > 0 && isfinite(node->format.scale[c])))
            return "a scale is not a positive number";
        const ChannelRescale *rescale = traits.rescales ? &node->rescale.channels[c] : NULL;
        if (rescale && (rescale->shift < 0 || rescale->shift > 62 || rescale->low < 0 ||
                        rescale->low > rescale->high || rescale->high >> node->format.bits))
            return "its rescale is out of range";
    }
    FormatComparison comparison = {node, false};
    if (traits.moves)
        node->op->sources(node, compare_formats, &comparison);
    return comparison.differs ? "it moves codes into another format" : NULL;
}

static const char *check_node(const Graph *graph, const Node *node) {
    const char *fault = check_inputs(graph, node);
    if (!fault)
        fault = check_members(node);
    if (!fault)
        fault = check_finish(node);
    if (!fault && node->op->check)
        fault = node->op->check(node);
    if (!fault && node->format.bits)
        fault = check_fixed_point(node);
    return fault;
}

static bool has_size(const int64_t *dims, int rank, int64_t size) {
    if (rank < 0 || rank > MAX_RANK)
        return false;
    for (int axis = 0; axis < rank; axis++) {
        if (dims[axis] < 1 || size % dims[axis])
            return false;
        size /= dims[axis];
    }
    return size == 1;
}

// A layout is one to one if its axes, in the order of their strides, count like a number's digits.
static bool is_one_to_one(const Port *port) {
    for (int64_t covered = 1; covered < shape_size(port->node->shape);) {
        int axis = 0;
        while (axis < port->layout_rank &&
               (port->layout_strides[axis] != covered || port->layout_dims[axis] == 1))
            axis++;
        if (axis == port->layout_rank)
            return false;
        covered *= port->layout_dims[axis];
    }
    return true;
}

static bool verify_ports(const Graph *graph, const GPtrArray *ports, GError **error) {
    for (guint i = 0; i < ports->len; i++) {
        const Port *port = g_ptr_array_index(ports, i);
        int64_t size = shape_size(port->node->shape);
        if ((guint)port->node->id >= graph->nodes->len ||
            graph_node(graph, port->node->id) != port->node ||
            !has_size(port->dims, port->rank, size) ||
            !has_size(port->layout_dims, port->layout_rank, size) || !is_one_to_one(port) ||
            port->node->format.is_floating)
            return fail(error, "the port '%s' does not match its tensor", port->name);
    }
    return true;
}

static bool inputs_match_ports(const Graph *graph) {
    g_autofree int *ports = g_new0(int, graph->nodes->len);
    for (guint i = 0; i < graph->inputs->len; i++)
        ports[graph_input(graph, i)->node->id]++;
    for (guint id = 0; id < graph->nodes->len; id++)
        if (ports[id] != (graph_node(graph, id)->op == &input_operator ? 1 : 0))
            return false;
    return true;
}

bool graph_verify(const Graph *graph, GError **error) {
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        const char *fault = node->id == (int)id ? check_node(graph, node) : "its id is wrong";
        if (fault)
            return fail(error, "the %s layer '%s' is not valid: %s", node->op->name, node->name,
                        fault);
    }
    if (!graph_verify_loops(graph, error))
        return false;
    if (!verify_ports(graph, graph->inputs, error) || !verify_ports(graph, graph->outputs, error))
        return false;
    return inputs_match_ports(graph) || fail(error, "the graph's inputs do not match its ports");
}
