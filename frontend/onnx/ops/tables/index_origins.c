#include "frontend/onnx/ops/tables/index_origins.h"

#include "ir/finish.h"
#include "ir/ops/affine.h"
#include "ir/ops/argmax.h"
#include "ir/ops/concat.h"
#include "ir/ops/constant.h"
#include "ir/ops/embedding.h"
#include "ir/ops/gather.h"
#include "ir/ops/input.h"
#include "ir/ops/operator.h"
#include "ir/ops/reshape.h"
#include "ir/whole_inputs.h"

// One element on the way back from an embedding.
typedef struct {
    const Node *node;
    int64_t position; // in the node's tensor, or GATHER_FILL for the padding of that gather
    Range allowed;    // the values there that lead to a row of the table
} Origin;

static void step_through_gather(Origin *origin) {
    Shape shape = origin->node->shape;
    int64_t pixel = origin->position / shape.channels;
    origin->position =
        gather_source(origin->node->params, (int)(pixel / shape.width), (int)(pixel % shape.width),
                      (int)(origin->position % shape.channels));
    if (origin->position != GATHER_FILL)
        origin->node = origin->node->inputs[0];
}

static void step_through_concat(Origin *origin) {
    const Node *node = origin->node;
    bool joins_channels = ((const Concat *)node->params)->axis == CONCAT_CHANNELS;
    int64_t slices = joins_channels ? shape_pixels(node->shape) : 1;
    int64_t slice_size = shape_size(node->shape) / slices;
    int64_t place = origin->position % slice_size;
    Node *const *input = node->inputs;
    for (; place >= shape_size((*input)->shape) / slices; input++)
        place -= shape_size((*input)->shape) / slices;
    origin->node = *input;
    origin->position =
        origin->position / slice_size * (shape_size((*input)->shape) / slices) + place;
}

// Returns false if the affine does not keep whole numbers whole.
static bool step_through_affine(Origin *origin) {
    const Node *node = origin->node;
    const Affine *affine = node->params;
    int c = (int)(origin->position % node->shape.channels);
    Range clamp = finish_limits(node, c);
    if (affine->gain[c] != 1 || affine->bias[c] != rintf(affine->bias[c]) ||
        clamp.low != rint(clamp.low) || clamp.high != rint(clamp.high) ||
        (node->quantizer && node->quantizer->scale[c] != 1))
        return false;
    // A clamp within the table makes any value beyond it valid.
    if (clamp.low >= origin->allowed.low)
        origin->allowed.low = -INFINITY;
    if (clamp.high <= origin->allowed.high)
        origin->allowed.high = INFINITY;
    origin->allowed = range_affine(origin->allowed, 1, -affine->bias[c]);
    origin->node = node->inputs[0];
    return true;
}

static Origin find_origin(Importer *im, const Node *embedding, int64_t pixel) {
    int rows = ((const Embedding *)embedding->params)->rows;
    Origin origin = {embedding->inputs[0], pixel, {0, rows - 1}};
    while (origin.position != GATHER_FILL) {
        const Operator *op = origin.node->op;
        import_charge(im, 1 + origin.node->input_count);
        if (op == &reshape_operator)
            origin.node = origin.node->inputs[0];
        else if (op == &gather_operator)
            step_through_gather(&origin);
        else if (op == &concat_operator)
            step_through_concat(&origin);
        else if (op != &affine_operator || !step_through_affine(&origin))
            break;
    }
    return origin;
}

// The whole numbers that an origin other than an input can hold, or FULL_RANGE for other values.
static Range origin_numbers(Importer *im, Origin origin) {
    const Node *node = origin.node;
    const float *values;
    int count = 1;
    int64_t channels = node->shape.channels;
    if (node->op == &argmax_operator)
        return (Range){0, node->inputs[0]->shape.channels - 1};
    if (node->op == &gather_operator) {
        values = &((const Gather *)node->params)->fill;
    } else if (node->op == &constant_operator) {
        values = ((const Constant *)node->params)->values + origin.position;
    } else if (node->op == &embedding_operator) {
        values = ((const Embedding *)node->params)->values + origin.position % channels;
        count = ((const Embedding *)node->params)->rows;
    } else {
        return FULL_RANGE;
    }
    import_charge(im, count);
    Range numbers = EMPTY_RANGE;
    for (int i = 0; i < count; i++) {
        float value = values[i * channels];
        numbers = value == rintf(value) ? range_include(numbers, value) : FULL_RANGE;
    }
    return numbers;
}

void require_exact_indices(Importer *im, const Node *embedding) {
    for (int64_t pixel = 0; pixel < shape_pixels(embedding->shape); pixel++) {
        Origin origin = find_origin(im, embedding, pixel);
        if (origin.node->op == &input_operator)
            continue;
        Range numbers = origin_numbers(im, origin);
        if (!isfinite(numbers.low))
            refuse(im,
                   "its indices are computed by %s, which fixed point would not get exactly right; "
                   "compute them in software, and make them an input",
                   quoted(im, origin.node->name));
        if (numbers.low < origin.allowed.low || numbers.high > origin.allowed.high)
            refuse(im, "its indices, which come from %s, can lie outside its table of %d rows",
                   quoted(im, origin.node->name), ((const Embedding *)embedding->params)->rows);
    }
}

// What the embeddings ask of one input.
typedef struct {
    Range *allowed; // for each element; NULL if no embedding reads the input
    bool tables_differ;
} Demands;

static void add_demands(Importer *im, const Node *embedding, Demands *by_node) {
    for (int64_t pixel = 0; pixel < shape_pixels(embedding->shape); pixel++) {
        Origin origin = find_origin(im, embedding, pixel);
        if (origin.node->op != &input_operator)
            continue;
        Demands *demands = &by_node[origin.node->id];
        if (!demands->allowed) {
            int64_t size = shape_size(origin.node->shape);
            demands->allowed = import_new(im, Range, size);
            for (int64_t i = 0; i < size; i++)
                demands->allowed[i] = FULL_RANGE;
        }
        Range *allowed = &demands->allowed[origin.position];
        demands->tables_differ |= isfinite(allowed->high) && allowed->high != origin.allowed.high;
        allowed->low = fmax(allowed->low, origin.allowed.low);
        allowed->high = fmin(allowed->high, origin.allowed.high);
    }
}

// By node id: whether the node's values matter other than as the indices of embeddings.
static const bool *find_read_as_numbers(Importer *im) {
    const Graph *graph = im->graph;
    bool *is_needed = import_new(im, bool, graph->nodes->len);
    bool *as_numbers = import_new(im, bool, graph->nodes->len);
    for (guint i = 0; i < graph->outputs->len; i++) {
        int id = graph_output(graph, i)->node->id;
        is_needed[id] = as_numbers[id] = true;
    }
    for (guint id = graph->nodes->len; id-- > 0;) {
        const Node *node = graph_node(graph, id);
        bool is_cast = node->op == &affine_operator && affine_is_identity(node) &&
                       !node_is_clamped(node) && !node_is_pinned(node);
        bool passes_on = node_traits(node).moves || is_cast;
        for (int k = 0; is_needed[id] && k < node->input_count; k++) {
            is_needed[node->inputs[k]->id] = true;
            as_numbers[node->inputs[k]->id] |=
                passes_on ? as_numbers[id] : node->op != &embedding_operator;
        }
    }
    return as_numbers;
}

// Where no table sets an end, the numbers start at 0 and get 15 bits or more.
static WholeLimits whole_limits(Importer *im, const Port *port, Range allowed) {
    double low = isfinite(allowed.low) ? allowed.low : 0;
    double high = isfinite(allowed.high) ? allowed.high : INT16_MAX;
    if (low > high || fmax(high, 0) - fmin(low, 0) > UINT16_MAX)
        refuse(im,
               "the indices in the input %s would be %.0f to %.0f, which 16 bits cannot hold; "
               "add the offsets in software, or give each table an input of its own",
               quoted(im, port->name), low, high);
    return (WholeLimits){(int32_t)low, (int32_t)high};
}

static void limit_input(Importer *im, Port *port, const Demands *demands, bool is_read_as_numbers) {
    int64_t size = shape_size(port->node->shape);
    WholeLimits *limits = import_new(im, WholeLimits, size);
    bool is_float = port->type == TYPE_FLOAT || port->type >= TYPE_FLOAT16;
    for (int64_t i = 0; i < size; i++) {
        Range allowed = demands->allowed[i];
        if (is_float && is_read_as_numbers && isinf(allowed.low) && isinf(allowed.high))
            refuse(im,
                   "the input %s holds both indices and real numbers; export the model with "
                   "the indices in an input of their own",
                   quoted(im, port->name));
        limits[i] = whole_limits(im, port, allowed);
    }
    port_set_limits(port, limits, size);
    port->counts_from_end = !is_read_as_numbers && !demands->tables_differ;
    int low, high;
    port_whole_numbers(port, &low, &high);
    whole_limits(im, port, (Range){low, high}); // all elements share one format
}

void limit_index_inputs(Importer *im) {
    const Graph *graph = im->graph;
    Demands *by_node = import_new(im, Demands, graph->nodes->len);
    for (guint id = 0; id < graph->nodes->len; id++)
        if (graph_node(graph, id)->op == &embedding_operator)
            add_demands(im, graph_node(graph, id), by_node);
    const bool *as_numbers = find_read_as_numbers(im);
    for (guint i = 0; i < graph->inputs->len; i++) {
        Port *port = graph_input(graph, i);
        if (by_node[port->node->id].allowed)
            limit_input(im, port, &by_node[port->node->id], as_numbers[port->node->id]);
    }
}
