#include "frontend/onnx/sequences/stretch.h"

#include "frontend/onnx/sequences/steps.h"
#include "frontend/onnx/values/stream.h"
#include "ir/loops.h"
#include "ir/ops/constant.h"
#include "ir/ops/feedback.h"
#include "ir/ops/gather.h"
#include "ir/ops/reshape.h"
#include "ir/passes/rewrite.h"

// What a node depends on, which is also the order that the nodes end up in.
typedef enum { ON_NO_STEP, ON_SEQUENCES, IS_STATE, ON_STATE, DEPENDENCES } Dependence;

typedef struct {
    Importer *im;
    guint first, end;        // the ids of the step's nodes
    Dependence *dependences; // from `first` on
    int64_t sequences, steps;
} Stretch;

static int64_t channels_of(const Value *value) {
    return value->dims.rank ? value->dims.sizes[value->dims.rank - 1] : 1;
}

// 0 if the samples of a batch share a pixel.
static int64_t pixels_of(const Importer *im, const Value *value) {
    int64_t pixels = value_size(value) ? value_size(value) / channels_of(value) : 0;
    return pixels % im->batch ? 0 : pixels / im->batch;
}

static Shape step_shape(Importer *im, const Value *value) {
    return shape_checked(im, 1, pixels_of(im, value), channels_of(value));
}

const Value *stand_in_like(Importer *im, const Value *value) {
    if (!pixels_of(im, value) || value->fake_quant)
        return NULL;
    Node *node = import_add_node(im, &constant_operator, step_shape(im, value), NULL, 0);
    ((Constant *)node->params)->values = import_new_for_graph(im, float, shape_size(node->shape));
    return value_of_node(im, node, value->type, value->dims);
}

static Dependence dependence_of(const Stretch *stretch, const Node *node) {
    guint id = (guint)node->id;
    return id >= stretch->first && id < stretch->end ? stretch->dependences[id - stretch->first]
                                                     : ON_NO_STEP;
}

// Returns whether all that depend on the step work pixel by pixel.
static bool find_dependences(Stretch *stretch, const StepInput *inputs, int input_count) {
    stretch->end = stretch->im->graph->nodes->len;
    stretch->dependences = import_new(stretch->im, Dependence, stretch->end - stretch->first);
    for (int i = 0; i < input_count; i++)
        stretch->dependences[inputs[i].stand_in->node->id - stretch->first] =
            inputs[i].next ? IS_STATE : ON_SEQUENCES;
    for (guint id = stretch->first; id < stretch->end; id++) {
        const Node *node = graph_node(stretch->im->graph, id);
        Dependence *own = &stretch->dependences[id - stretch->first];
        for (int k = 0; k < node->input_count; k++) {
            Dependence input = dependence_of(stretch, node->inputs[k]);
            *own = MAX(*own, input == IS_STATE ? ON_STATE : input);
        }
        bool fits = shape_pixels(node->shape) == stretch->sequences &&
                    (node->input_count == 0 || node_is_pixelwise(node));
        if (*own != ON_NO_STEP && !fits)
            return false;
    }
    return true;
}

static Shape loop_shape(const Stretch *stretch, int64_t channels) {
    return shape_checked(stretch->im, stretch->sequences, stretch->steps, channels);
}

static Dims loop_dims(const Stretch *stretch, int64_t steps, int64_t channels) {
    return DIMS(stretch->im->batch * stretch->sequences, steps, channels);
}

static Node *repeated_in_each_step(const Stretch *stretch, Node *node) {
    Importer *im = stretch->im;
    int channels = node->shape.channels;
    const Value *once = value_of_node(im, node, TYPE_FLOAT, loop_dims(stretch, 1, channels));
    return value_stream(im, value_broadcast(im, once, loop_dims(stretch, stretch->steps, channels)),
                        loop_shape(stretch, channels));
}

static void replace_offsets(Importer *im, int32_t **offsets, int count, int64_t stride) {
    int32_t *counting = import_new_for_graph(im, int32_t, count);
    for (int i = 0; i < count; i++)
        counting[i] = (int32_t)(i * stride);
    g_free(*offsets);
    *offsets = counting;
}

static void stretch_node(const Stretch *stretch, Node *node) {
    for (int k = 0; k < node->input_count; k++)
        if (dependence_of(stretch, node->inputs[k]) == ON_NO_STEP)
            node->inputs[k] = repeated_in_each_step(stretch, node->inputs[k]);
    node->shape = loop_shape(stretch, node->shape.channels);
    if (node->op == &gather_operator) {
        Gather *gather = node->params;
        int channels = node->inputs[0]->shape.channels;
        replace_offsets(stretch->im, &gather->row_offsets, node->shape.height,
                        stretch->steps * channels);
        replace_offsets(stretch->im, &gather->column_offsets, node->shape.width, channels);
    }
}

// A stand-in becomes a feedback, or passes its sequence on.
static void connect(const Stretch *stretch, const StepInput *input) {
    Importer *im = stretch->im;
    Node *node = input->stand_in->node;
    Node *source;
    if (input->next) {
        StepStart start = step_start(im, input->given, node->shape);
        rewrite_operator(node, &feedback_operator, g_new0(Feedback, 1));
        set_step_feedback(im, node, start);
        source = start.pixels;
    } else {
        Dims dims = DIMS(stretch->steps, im->batch * stretch->sequences, node->shape.channels);
        const Value *rows = value_move_axis(im, value_reshape(im, input->given, dims), 0, 1);
        source = value_stream(im, rows, node->shape);
        rewrite_operator(node, &reshape_operator, NULL);
    }
    node->input_count = source ? 1 : 0;
    node->inputs = g_renew(Node *, node->inputs, 1);
    node->inputs[0] = source;
}

// Everything that does not depend on a state moves in front of the loop.
static void sort_nodes(const Stretch *stretch) {
    Graph *graph = stretch->im->graph;
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (Dependence dependence = ON_NO_STEP; dependence < DEPENDENCES; dependence++)
        for (guint id = stretch->first; id < graph->nodes->len; id++)
            if (dependence_of(stretch, graph_node(graph, id)) == dependence)
                g_ptr_array_add(sorted, graph_node(graph, id));
    for (guint i = 0; i < sorted->len; i++) {
        graph->nodes->pdata[stretch->first + i] = sorted->pdata[i];
        ((Node *)sorted->pdata[i])->id = (int)(stretch->first + i);
    }
    g_hash_table_remove_all(stretch->im->streams); // its keys hold ids
}

// The node that yields the value with a pixel for each sequence, or NULL.
static Node *step_node(const Stretch *stretch, const Value *value) {
    bool fits =
        value->node && !value->fake_quant && pixels_of(stretch->im, value) == stretch->sequences;
    return fits ? value_stream(stretch->im, value, step_shape(stretch->im, value)) : NULL;
}

static const Value *over_all_steps(const Stretch *stretch, Node *node, const Value *one_step) {
    Importer *im = stretch->im;
    const Value *rows = value_of_node(im, node, one_step->type,
                                      loop_dims(stretch, stretch->steps, node->shape.channels));
    Dims dims = {.rank = one_step->dims.rank + 1, .sizes = {stretch->steps}};
    memcpy(dims.sizes + 1, one_step->dims.sizes, one_step->dims.rank * sizeof *dims.sizes);
    return value_reshape(im, value_move_axis(im, rows, 1, 0), dims);
}

bool stretch_over_steps(Importer *im, guint first, int64_t steps, const StepInput *inputs,
                        int input_count, const Value **results, int result_count) {
    Stretch stretch = {.im = im,
                       .first = first,
                       .sequences = shape_pixels(graph_node(im->graph, first)->shape),
                       .steps = steps};
    // The nodes of the results, and then those of the next states.
    Node **ends = import_new(im, Node *, result_count + input_count);
    for (int i = 0; i < result_count + input_count; i++) {
        const Value *end = i < result_count ? results[i] : inputs[i - result_count].next;
        ends[i] = end ? step_node(&stretch, end) : NULL;
        if (end && !ends[i])
            return false;
    }
    if (!find_dependences(&stretch, inputs, input_count))
        return false;
    for (int i = 0; i < result_count + input_count; i++)
        if (ends[i] && dependence_of(&stretch, ends[i]) == ON_NO_STEP)
            return false;

    for (guint id = first; id < stretch.end; id++)
        if (dependence_of(&stretch, graph_node(im->graph, id)) != ON_NO_STEP)
            stretch_node(&stretch, graph_node(im->graph, id));
    for (int i = 0; i < input_count; i++)
        connect(&stretch, &inputs[i]);
    sort_nodes(&stretch);
    for (int i = 0; i < input_count; i++)
        if (inputs[i].next)
            add_carry(im, inputs[i].stand_in->node, ends[result_count + i]);
    for (int i = 0; i < result_count; i++)
        results[i] = over_all_steps(&stretch, ends[i], results[i]);
    return true;
}
