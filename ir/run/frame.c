#include "ir/run/frame.h"

#include "ir/finish.h"
#include "ir/ops/operator.h"
#include "ir/run/encoding.h"
#include "ir/whole_inputs.h"

#include <float.h>

// Threads take milliseconds to meet on a busy machine, which only packing this many weights repays.
enum { LEAST_PARALLEL_WEIGHTS = 1 << 22 };

void *kernel_allocate(size_t bytes) {
    return g_aligned_alloc(1, bytes, KERNEL_ALIGNMENT);
}

PreparedGraph *prepared_graph_new(const Graph *graph, Arithmetic arithmetic) {
    int count = (int)graph->nodes->len;
    PreparedGraph *prepared_graph = g_new(PreparedGraph, 1);
    *prepared_graph = (PreparedGraph){.graph = graph,
                                      .arithmetic = arithmetic,
                                      .prepared = g_new0(const void *, count),
                                      .arenas = g_new0(Arena, count),
                                      .last_readers = g_new0(int, count)};
    int64_t weights = 0;
    for (int id = 0; id < count; id++)
        weights += node_macs(graph_node(graph, id)) / shape_pixels(graph_node(graph, id)->shape);
#pragma omp parallel for schedule(dynamic) if (weights > LEAST_PARALLEL_WEIGHTS)
    for (int id = 0; id < count; id++) {
        const Node *node = graph_node(graph, id);
        const Kernel *kernel = node->op->kernel;
        if (arithmetic == IN_FLOAT && node->op->prepare)
            prepared_graph->prepared[id] = node->op->prepare(node, &prepared_graph->arenas[id]);
        if (arithmetic == IN_FIXED_POINT && kernel && kernel->prepare)
            prepared_graph->prepared[id] = kernel->prepare(node, &prepared_graph->arenas[id]);
    }
    for (int id = 0; id < count; id++)
        for (int k = 0; k < graph_node(graph, id)->input_count; k++)
            prepared_graph->last_readers[graph_node(graph, id)->inputs[k]->id] = id;
    for (guint i = 0; i < graph->outputs->len; i++)
        prepared_graph_keep(prepared_graph, graph_output(graph, i)->node);
    return prepared_graph;
}

void prepared_graph_keep(PreparedGraph *prepared_graph, const Node *node) {
    prepared_graph->last_readers[node->id] = (int)prepared_graph->graph->nodes->len;
}

void prepared_graph_free(PreparedGraph *prepared_graph) {
    for (guint id = 0; id < prepared_graph->graph->nodes->len; id++)
        arena_clear(&prepared_graph->arenas[id]);
    g_free(prepared_graph->arenas);
    g_free(prepared_graph->prepared);
    g_free(prepared_graph->last_readers);
    g_free(prepared_graph);
}

Frame *frame_new(const PreparedGraph *prepared_graph) {
    Frame *frame = g_new(Frame, 1);
    *frame = (Frame){prepared_graph, g_new0(void *, prepared_graph->graph->nodes->len), NULL};
    return frame;
}

void frame_free(Frame *frame) {
    for (guint id = 0; id < frame->prepared_graph->graph->nodes->len; id++)
        g_free(frame->values[id]);
    g_free(frame->values);
    g_free(frame);
}

static bool check_values(const Port *port, const float *values, int64_t sample, GError **error) {
    // Data that was scaled in single precision may pass the end of its range by a little.
    double slack = port->range_is_assumed ? (port->range_high - port->range_low) / 1000 : INFINITY;
    double low = port->range_low - slack;
    double high = port->range_high + slack;
    int64_t size = shape_size(port->node->shape);
    if (all_within(values, size, (float)fmax(low, -FLT_MAX), (float)fmin(high, FLT_MAX)))
        return true;
    for (int64_t i = 0; i < size; i++) {
        if (!isfinite(values[i]))
            return fail(error, "sample %" G_GINT64_FORMAT " of input '%s' holds %g; remove it",
                        sample, port->name, values[i]);
        if (values[i] < low || values[i] > high)
            return fail(error,
                        "sample %" G_GINT64_FORMAT " of input '%s' holds %g, but the design was "
                        "built for %g to %g; compile it again with --input-range LO:HI or --calib",
                        sample, port->name, values[i], port->range_low, port->range_high);
    }
    return true;
}

static void load_codes(Frame *frame, const Node *node, const float *tensor) {
    Code *codes = g_new(Code, shape_size(node->shape));
    frame->values[node->id] = codes;
    int64_t outside = node_encode(node, tensor, codes);
    if (frame->tally)
        clip_tally_add_input(frame->tally, node, tensor, codes, outside > 0);
}

bool frame_load(Frame *frame, const Samples *samples, int64_t sample, GError **error) {
    const Graph *graph = frame->prepared_graph->graph;
    for (guint i = 0; i < graph->inputs->len; i++) {
        const Port *port = graph_input(graph, i);
        int64_t size = shape_size(port->node->shape);
        g_autofree float *values = g_new(float, size);
        if (!samples->read(samples, sample, (int)i, values, error))
            return false;
        g_autofree float *tensor = port_to_tensor(port, values);
        if (!port_accept_tensor(port, tensor, sample, error))
            return false;
        if (frame->prepared_graph->arithmetic == IN_FLOAT)
            frame->values[port->node->id] = g_steal_pointer(&tensor);
        else if (check_values(port, values, sample, error))
            load_codes(frame, port->node, tensor);
        else
            return false;
    }
    return true;
}

void frame_compute(Frame *frame, const Node *node) {
    if (!node->op->evaluate)
        return;
    g_autofree const void **inputs = g_new(const void *, node->input_count);
    for (int k = 0; k < node->input_count; k++)
        inputs[k] = frame->values[node->inputs[k]->id];
    const void *prepared = frame->prepared_graph->prepared[node->id];
    int64_t size = shape_size(node->shape);
    if (frame->prepared_graph->arithmetic == IN_FLOAT) {
        frame->values[node->id] = g_new(float, size);
        node->op->evaluate(node, prepared, (const float **)inputs, frame->values[node->id]);
    } else {
        frame->values[node->id] = g_new(Code, size);
        node->op->kernel->run(node, prepared, (const Code **)inputs, frame->values[node->id]);
    }
}

void frame_release(Frame *frame, const Node *node) {
    for (int k = 0; k < node->input_count; k++)
        if (frame->prepared_graph->last_readers[node->inputs[k]->id] == node->id)
            g_clear_pointer(&frame->values[node->inputs[k]->id], g_free);
}

void frame_step(Frame *frame, const Node *node) {
    frame_compute(frame, node);
    if (frame->prepared_graph->arithmetic == IN_FLOAT)
        finish_result(node, frame->values[node->id]);
    else if (frame->tally && node->input_count > 0)
        clip_tally_add_layer(frame->tally, node, frame->values[node->id]);
    frame_release(frame, node);
}
