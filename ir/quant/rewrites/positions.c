#include "ir/quant/rewrites/positions.h"

#include "ir/ops/affine.h"
#include "ir/ops/constant.h"
#include "ir/ops/conv.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/gather.h"
#include "ir/ops/reshape.h"
#include "ir/passes/rewrite.h"
#include "ir/passes/simplify.h"
#include "ir/run/frame.h"
#include "ir/whole_inputs.h"

enum {
    LEAST_SAMPLES = 4, // fewer do not show the range of one position
    MOST_SAMPLES = 64,
    TRIAL_SAMPLES = 4,
    TRIAL_STEPS = 1024,     // the trials add noise of one such step of a range
    OUTPUT_STEPS = 128,     // an output's error does not count below one such step of its own range
    LEAST_NOISE_RATIO = 32, // a finer grouping must gain these 15 dB to be worth its constants
    LARGEST_TENSOR = 1 << 15,
};

// Which elements share a scale, from the coarsest to the finest.
typedef enum { BY_CHANNEL, BY_COLUMN, BY_ELEMENT } Grouping;

static Shape grouped_shape(Shape shape, Grouping grouping) {
    if (grouping == BY_ELEMENT)
        return (Shape){1, 1, (int)shape_size(shape)};
    if (grouping == BY_COLUMN)
        return (Shape){shape.height, 1, shape.width * shape.channels};
    return shape;
}

static bool is_constant(const Node *node) {
    while (node->op == &gather_operator || node->op == &reshape_operator)
        node = node->inputs[0];
    return node->op == &constant_operator;
}

// Which input is the constant that the node adds or multiplies by, or -1.
static int constant_operand(const Node *node) {
    if (node->op != &elementwise_operator ||
        is_constant(node->inputs[0]) == is_constant(node->inputs[1]))
        return -1;
    Combine combine = ((const Elementwise *)node->params)->combine;
    if (combine != COMBINE_ADD && combine != COMBINE_MUL)
        return -1;
    return is_constant(node->inputs[1]) ? 1 : 0;
}

static Node *computed_operand(const Node *node) {
    return node->inputs[constant_operand(node) == 0 ? 1 : 0];
}

static bool is_small(const Node *node) {
    return shape_size(node->shape) <= LARGEST_TENSOR;
}

// Whether the node can do its work in any shape.
static bool is_shapeless(const Node *node) {
    return !node->quantizer && is_small(node) &&
           (node->op == &affine_operator || node->op == &reshape_operator ||
            node->op == &gather_operator || constant_operand(node) >= 0);
}

// Such a conv has the same weights, in the same order, if each row is one pixel.
static bool reads_whole_rows(const Node *node) {
    if (node->op != &conv_operator)
        return false;
    const Conv *conv = node->params;
    WindowAxis columns = conv->window.columns;
    return conv->groups == 1 && !conv->pad_values && node->shape.width == 1 && columns.pad == 0 &&
           columns.dilation == 1 && columns.size == node->inputs[0]->shape.width;
}

// The nodes next to a port that are reshaped together.
typedef struct {
    Graph *graph;
    bool *members;    // this array and the next three are by node id
    Grouping *finest; // the finest that a member's readers outside the region can take
    bool *outputs;    // members that are outputs
    Range **seen;     // the range of each element on the samples
    guint end;        // no node from this one on reads a member
} Region;

// The region of an input: the input itself, if it is a float, and the shapeless nodes behind it.
static void add_readers_of_input(Region *region, const Port *port) {
    const Node *input = port->node;
    int low, high;
    region->members[input->id] =
        is_small(input) && !input->quantizer && !port_whole_numbers(port, &low, &high);
    for (guint id = 0; id < region->graph->nodes->len; id++) {
        const Node *node = graph_node(region->graph, id);
        if (is_shapeless(node))
            region->members[id] =
                computed_operand(node) == input || region->members[computed_operand(node)->id];
    }
}

// The region of an output: the shapeless nodes in front of it, back to the first with a constant
// operand. Only constants that vary by position can give an output scales that do.
static void add_makers_of_output(Region *region, const Port *port) {
    const Node *first = NULL;
    for (const Node *node = port->node; is_shapeless(node); node = computed_operand(node))
        if (constant_operand(node) >= 0)
            first = node;
    for (const Node *node = port->node; first && !region->members[first->id];
         node = computed_operand(node))
        region->members[node->id] = true;
}

static bool reads_member(const Region *region, const Node *node) {
    for (int k = 0; k < node->input_count; k++)
        if (region->members[node->inputs[k]->id])
            return true;
    return false;
}

// Fills in `outputs`, `finest` and `end`. Returns whether another shape could change any format.
static bool find_borders(Region *region) {
    const Graph *graph = region->graph;
    for (guint i = 0; i < graph->outputs->len; i++) {
        int id = graph_output(graph, i)->node->id;
        region->outputs[id] = region->members[id];
    }
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        region->finest[id] = BY_ELEMENT;
        for (int k = 0; !region->members[id] && k < node->input_count; k++) {
            Grouping *finest = &region->finest[node->inputs[k]->id];
            *finest = MIN(*finest, reads_whole_rows(node) ? BY_COLUMN : BY_CHANNEL);
        }
        if (region->members[id] || reads_member(region, node))
            region->end = id + 1;
    }
    for (guint id = 0; id < region->end; id++)
        if (region->members[id] && region->finest[id] != BY_CHANNEL &&
            shape_pixels(graph_node(graph, id)->shape) > 1)
            return true;
    return false;
}

// Finds the range of every element of the members and of the constants.
static bool survey(Region *region, const PreparedGraph *prepared_graph, const Samples *samples) {
    for (int64_t sample = 0; sample < samples->count; sample += 1 + samples->count / MOST_SAMPLES) {
        g_autoptr(Frame) frame = frame_new(prepared_graph);
        if (!frame_load(frame, samples, sample, NULL))
            return false;
        for (guint id = 0; id < region->end; id++) {
            const Node *node = graph_node(region->graph, id);
            frame_step(frame, node);
            if (!region->members[id] && !(is_constant(node) && is_small(node)))
                continue;
            if (sample == 0)
                region->seen[id] = g_new(Range, shape_size(node->shape));
            Range *seen = region->seen[id];
            const float *values = frame->values[id];
            for (int64_t i = 0; i < shape_size(node->shape); i++)
                seen[i] = range_include(sample ? seen[i] : EMPTY_RANGE, values[i]);
        }
    }
    return true;
}

// Moves each value up or down by one step of the range that it shares with its group.
static void add_noise(const Region *region, const Node *node, Grouping grouping, float *values,
                      GRand *random) {
    int groups = grouped_shape(node->shape, MIN(grouping, region->finest[node->id])).channels;
    for (int group = 0; group < groups; group++) {
        Range range = EMPTY_RANGE;
        for (int64_t i = group; i < shape_size(node->shape); i += groups)
            range = range_join(range, region->seen[node->id][i]);
        float step = (float)(range_width(range) / TRIAL_STEPS);
        for (int64_t i = group; i < shape_size(node->shape); i += groups)
            values[i] += g_rand_boolean(random) ? step : -step;
    }
}

// Each element of an output is read on its own, and so judged by its own range.
static double squared_error(const Region *region, const Node *node, const float *exact,
                            const float *noisy) {
    double sum = 0;
    for (int64_t i = 0; i < shape_size(node->shape); i++) {
        double error = fabs((double)noisy[i] - exact[i]);
        if (region->outputs[node->id]) {
            double width = range_width(region->seen[node->id][i]);
            error = fmax(width > 0 ? error / width : 0, 1.0 / OUTPUT_STEPS);
        }
        sum += error * error;
    }
    return sum;
}

// By node id: the noise that the members' rounding causes in their readers and in the outputs.
static double *try_grouping(const Region *region, const PreparedGraph *prepared_graph,
                            const Samples *samples, Grouping grouping) {
    double *noise = g_new0(double, region->end);
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    for (int sample = 0; sample < TRIAL_SAMPLES; sample++) {
        g_autoptr(Frame) exact = frame_new(prepared_graph);
        g_autoptr(Frame) noisy = frame_new(prepared_graph);
        if (!frame_load(exact, samples, sample, NULL) || !frame_load(noisy, samples, sample, NULL))
            break;
        for (guint id = 0; id < region->end; id++) {
            const Node *node = graph_node(region->graph, id);
            frame_step(exact, node);
            frame_step(noisy, node);
            if (region->members[id])
                add_noise(region, node, grouping, noisy->values[id], random);
            bool is_measured =
                region->members[id] ? region->outputs[id] : reads_member(region, node);
            if (is_measured)
                noise[id] += squared_error(region, node, exact->values[id], noisy->values[id]);
        }
    }
    return noise;
}

// The coarsest grouping that is nowhere far noisier than the finest.
static Grouping choose_grouping(Region *region, const Samples *samples) {
    g_autoptr(PreparedGraph) prepared_graph = prepared_graph_new(region->graph, IN_FLOAT);
    if (!survey(region, prepared_graph, samples))
        return BY_CHANNEL;
    g_autofree double *least = try_grouping(region, prepared_graph, samples, BY_ELEMENT);
    for (Grouping grouping = BY_CHANNEL; grouping < BY_ELEMENT; grouping++) {
        g_autofree double *noise = try_grouping(region, prepared_graph, samples, grouping);
        bool is_noisy = false;
        for (guint id = 0; id < region->end; id++)
            is_noisy |= least[id] > 0 && noise[id] > LEAST_NOISE_RATIO * least[id];
        if (!is_noisy)
            return grouping;
    }
    return BY_ELEMENT;
}

static bool constant_repeats_by_row(const Region *region, const Node *node) {
    const Range *constant = region->seen[node->inputs[constant_operand(node)]->id];
    int row = node->shape.width * node->shape.channels;
    for (int64_t i = row; i < shape_size(node->shape); i++)
        if (constant[i].low != constant[i - row].low)
            return false;
    return true;
}

// The work of an affine, or of an elementwise node with a constant, over more channels.
static Affine *grouped_affine(const Region *region, const Node *node, int channels) {
    Affine *affine = affine_identity(channels);
    int k = constant_operand(node);
    for (int i = 0; i < channels; i++) {
        int c = i % node->shape.channels;
        if (node->op == &affine_operator) {
            affine->gain[i] = ((const Affine *)node->params)->gain[c];
            affine->bias[i] = ((const Affine *)node->params)->bias[c];
            continue;
        }
        const Elementwise *params = node->params;
        const Term *computed = &params->terms[1 - k];
        const Term *fixed = &params->terms[k];
        double constant =
            fixed->gain[c] * region->seen[node->inputs[k]->id][i].low + fixed->bias[c];
        bool adds = params->combine == COMBINE_ADD;
        affine->gain[i] = adds ? computed->gain[c] : (float)(computed->gain[c] * constant);
        affine->bias[i] =
            (float)(adds ? computed->bias[c] + constant : computed->bias[c] * constant);
    }
    return affine;
}

// The same gather for a result of the grouped shape, in which the channel offsets do the work of
// the merged axes.
static Gather *grouped_gather(const Node *node, Shape shape) {
    const Gather *old = node->params;
    Gather *gather = g_new0(Gather, 1);
    gather->fill = old->fill;
    gather->row_offsets = g_new0(int32_t, shape.height);
    gather->column_offsets = g_new0(int32_t, 1);
    gather->channel_offsets = g_new(int32_t, shape.channels);
    bool keeps_rows = shape.height > 1;
    for (int y = 0; keeps_rows && y < shape.height; y++)
        gather->row_offsets[y] = old->row_offsets[y];
    Gather within_row = *old;
    within_row.row_offsets = keeps_rows ? &(int32_t){0} : old->row_offsets;
    for (int i = 0; i < shape.channels; i++) {
        int pixel = i / node->shape.channels;
        gather->channel_offsets[i] =
            (int32_t)gather_source(&within_row, pixel / node->shape.width,
                                   pixel % node->shape.width, i % node->shape.channels);
    }
    return gather;
}

static Node *reshaped(Graph *graph, Node *node, Shape shape, GPtrArray *order) {
    if (shape_equal(node->shape, shape))
        return node;
    g_autofree char *name = g_strconcat(node->name, "/reshaped", NULL);
    Node *reshape = graph_add(graph, &reshape_operator, name, shape, &node, 1, NULL);
    g_ptr_array_add(order, reshape);
    return reshape;
}

static void regroup_member(const Region *region, Node *node, Grouping grouping, GPtrArray *order) {
    if (constant_operand(node) >= 0 && !constant_repeats_by_row(region, node))
        grouping = BY_ELEMENT;
    Shape shape = grouped_shape(node->shape, grouping);
    if (node->op == &gather_operator) {
        rewrite_operator(node, &gather_operator, grouped_gather(node, shape));
    } else if (node->op == &affine_operator || node->op == &elementwise_operator) {
        Node *operand = computed_operand(node);
        rewrite_operator(node, &affine_operator, grouped_affine(region, node, shape.channels));
        node->input_count = 1;
        node->inputs[0] = reshaped(region->graph, operand, shape, order);
    }
    node->shape = shape;
}

// Gives the members their grouped shapes, and reshapes them back for readers outside the region.
// Ports need no change, since they address a tensor as a flat array.
static void regroup(const Region *region, Grouping grouping) {
    Graph *graph = region->graph;
    guint count = graph->nodes->len;
    for (guint id = 0; id < count; id++) {
        Node *node = graph_node(graph, id);
        if (reads_whole_rows(node) && region->members[node->inputs[0]->id] &&
            region->finest[node->inputs[0]->id] == BY_COLUMN)
            ((Conv *)node->params)->window.columns = POINT_WINDOW.columns;
    }
    g_autofree Node **for_outside = g_new(Node *, count); // by id: what other nodes read instead
    GPtrArray *order = g_ptr_array_new();
    for (guint id = 0; id < count; id++) {
        Node *node = graph_node(graph, id);
        Shape outside = grouped_shape(node->shape, region->finest[id]);
        if (region->members[id])
            regroup_member(region, node, grouping, order);
        for (int k = 0; !region->members[id] && k < node->input_count; k++)
            node->inputs[k] = for_outside[node->inputs[k]->id];
        g_ptr_array_add(order, node);
        for_outside[id] = region->members[id] ? reshaped(graph, node, outside, order) : node;
    }
    graph_reorder(graph, order);
    graph_fuse(graph);
}

static void improve_region(Graph *graph, const Samples *samples, const Port *port,
                           void (*add_members)(Region *, const Port *)) {
    guint count = graph->nodes->len;
    g_autofree bool *members = g_new0(bool, count);
    g_autofree bool *outputs = g_new0(bool, count);
    g_autofree Grouping *finest = g_new(Grouping, count);
    g_autofree Range **seen = g_new0(Range *, count);
    Region region = {graph, members, finest, outputs, seen, 0};
    add_members(&region, port);
    Grouping grouping = find_borders(&region) ? choose_grouping(&region, samples) : BY_CHANNEL;
    if (grouping != BY_CHANNEL)
        regroup(&region, grouping);
    for (guint id = 0; id < count; id++)
        g_free(seen[id]);
}

void scale_by_position(Graph *graph, const Samples *samples) {
    if (samples->count < LEAST_SAMPLES)
        return;
    for (guint i = 0; i < graph->inputs->len; i++)
        improve_region(graph, samples, graph_input(graph, i), add_readers_of_input);
    for (guint i = 0; i < graph->outputs->len; i++)
        improve_region(graph, samples, graph_output(graph, i), add_makers_of_output);
}
