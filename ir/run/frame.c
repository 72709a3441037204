#include "ir/run/frame.h"

#include "ir/finish.h"
#include "ir/loops.h"
#include "ir/ops/operator.h"
#include "ir/run/encoding.h"
#include "ir/whole_inputs.h"

#include <float.h>

// Threads take milliseconds to meet on a busy machine, which only packing this many weights repays.
enum { LEAST_PARALLEL_WEIGHTS = 1 << 22 };

void *kernel_allocate(size_t bytes) {
    return g_aligned_alloc(1, bytes, KERNEL_ALIGNMENT);
}

struct StreamCursor {
    GMutex lock;
    const Samples *stream;
    int64_t position; // of the frame that comes next
    KeptState *kept;  // before that frame
};

static const void *prepare_node(const Node *node, Arithmetic arithmetic, Arena *arena) {
    const Kernel *kernel = node->op->kernel;
    if (arithmetic == IN_FLOAT)
        return node->op->prepare ? node->op->prepare(node, arena) : NULL;
    return kernel && kernel->prepare ? kernel->prepare(node, arena) : NULL;
}

static void prepare_loops(PreparedGraph *prepared_graph) {
    const Graph *graph = prepared_graph->graph;
    g_autofree Node **partners = graph_edge_partners(graph);
    g_autoptr(GPtrArray) loops = graph_step_loops(graph);
    for (guint i = 0; i < loops->len; i++) {
        const GPtrArray *nodes = loops->pdata[i];
        g_autofree LoopMember *members = loop_members(nodes, partners);
        int first = members[0].node->id;
        Arena *arena = &prepared_graph->arenas[first];
        StepLoop *loop = step_loop_new(members, (int)nodes->len, arena);
        for (StepNode *node = loop->nodes; node < loop->nodes + loop->count; node++)
            node->prepared = prepare_node(&node->pixel, prepared_graph->arithmetic, arena);
        prepared_graph->loops[first] = loop;
    }
    if (graph_has_state(graph)) {
        prepared_graph->cursor = g_new0(StreamCursor, 1);
        prepared_graph->cursor->kept = kept_state_new(graph);
        g_mutex_init(&prepared_graph->cursor->lock);
    }
}

PreparedGraph *prepared_graph_new(const Graph *graph, Arithmetic arithmetic) {
    int count = (int)graph->nodes->len;
    PreparedGraph *prepared_graph = g_new(PreparedGraph, 1);
    *prepared_graph = (PreparedGraph){.graph = graph,
                                      .arithmetic = arithmetic,
                                      .prepared = g_new0(const void *, count),
                                      .arenas = g_new0(Arena, count),
                                      .last_readers = g_new0(int, count),
                                      .loops = g_new0(StepLoop *, count)};
    int64_t weights = 0;
    for (int id = 0; id < count; id++)
        weights += node_macs(graph_node(graph, id)) / shape_pixels(graph_node(graph, id)->shape);
#pragma omp parallel for schedule(dynamic) if (weights > LEAST_PARALLEL_WEIGHTS)
    for (int id = 0; id < count; id++)
        prepared_graph->prepared[id] =
            prepare_node(graph_node(graph, id), arithmetic, &prepared_graph->arenas[id]);
    prepare_loops(prepared_graph);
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
    if (prepared_graph->cursor) {
        g_mutex_clear(&prepared_graph->cursor->lock);
        kept_state_free(prepared_graph->cursor->kept);
        g_free(prepared_graph->cursor);
    }
    g_free(prepared_graph->loops);
    g_free(prepared_graph->arenas);
    g_free(prepared_graph->prepared);
    g_free(prepared_graph->last_readers);
    g_free(prepared_graph);
}

Frame *frame_new(const PreparedGraph *prepared_graph) {
    Frame *frame = g_new(Frame, 1);
    *frame = (Frame){.prepared_graph = prepared_graph,
                     .values = g_new0(void *, prepared_graph->graph->nodes->len)};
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

bool frame_load_inputs(Frame *frame, const Samples *samples, int64_t sample, GError **error) {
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

static void pass_frame(StreamCursor *cursor, const Frame *frame) {
    kept_state_take(cursor->kept, frame->values, frame->prepared_graph->arithmetic);
    cursor->position++;
}

static bool seek(const PreparedGraph *prepared_graph, const Samples *stream, int64_t position,
                 GError **error) {
    StreamCursor *cursor = prepared_graph->cursor;
    if (cursor->stream != stream || cursor->position > position) {
        kept_state_clear(cursor->kept);
        cursor->stream = stream;
        cursor->position = 0;
    }
    while (cursor->position < position) {
        g_autoptr(Frame) frame = frame_new(prepared_graph);
        if (!frame_load_inputs(frame, stream, cursor->position, error))
            return false;
        kept_state_give(cursor->kept, frame->values);
        for (guint id = 0; id < prepared_graph->graph->nodes->len; id++)
            frame_step(frame, graph_node(prepared_graph->graph, id));
        pass_frame(cursor, frame);
    }
    return true;
}

bool frame_load(Frame *frame, const Samples *samples, int64_t sample, GError **error) {
    StreamCursor *cursor = frame->prepared_graph->cursor;
    if (!frame_load_inputs(frame, samples, sample, error))
        return false;
    if (!cursor)
        return true;
    const Samples *stream = samples;
    frame->position = samples->locate ? samples->locate(samples, sample, &stream) : sample;
    g_mutex_lock(&cursor->lock);
    bool ok = seek(frame->prepared_graph, stream, frame->position, error);
    kept_state_give(cursor->kept, frame->values);
    g_mutex_unlock(&cursor->lock);
    return ok;
}

void frame_pass_state_on(const Frame *frame) {
    StreamCursor *cursor = frame->prepared_graph->cursor;
    if (!cursor)
        return;
    g_mutex_lock(&cursor->lock);
    if (cursor->position == frame->position)
        pass_frame(cursor, frame);
    g_mutex_unlock(&cursor->lock);
}

static void evaluate_node(Arithmetic arithmetic, const Node *node, const void *prepared,
                          const void *const *inputs, void *result) {
    if (arithmetic == IN_FLOAT)
        node->op->evaluate(node, prepared, (const float *const *)inputs, result);
    else
        node->op->kernel->run(node, prepared, (const Code *const *)inputs, result);
}

static void compute_step(const void *context, const StepNode *node, const void *const *inputs,
                         void *result) {
    Arithmetic arithmetic = ((const PreparedGraph *)context)->arithmetic;
    evaluate_node(arithmetic, &node->pixel, node->prepared, inputs, result);
    if (arithmetic == IN_FLOAT)
        finish_result(&node->pixel, result);
}

static void make_room(Frame *frame, const Node *node) {
    frame->values[node->id] =
        g_malloc_n(shape_size(node->shape), arithmetic_bytes(frame->prepared_graph->arithmetic));
}

static void run_loop(Frame *frame, const StepLoop *loop) {
    for (const StepNode *node = loop->nodes; node < loop->nodes + loop->count; node++)
        if (node->member.carry != NO_CARRY && !frame->values[node->pixel.id])
            make_room(frame, node->member.node);
    step_loop_run(loop, compute_step, frame->prepared_graph,
                  arithmetic_bytes(frame->prepared_graph->arithmetic), frame->values);
}

void frame_compute(Frame *frame, const Node *node) {
    const PreparedGraph *prepared_graph = frame->prepared_graph;
    if (prepared_graph->loops[node->id])
        run_loop(frame, prepared_graph->loops[node->id]);
    bool is_fed_back = node_traits(node).delays && frame->values[node->id];
    if (!node->op->evaluate || is_fed_back)
        return;
    g_autofree const void **inputs = g_new(const void *, node->input_count);
    for (int k = 0; k < node->input_count; k++)
        inputs[k] = frame->values[node->inputs[k]->id];
    make_room(frame, node);
    evaluate_node(prepared_graph->arithmetic, node, prepared_graph->prepared[node->id], inputs,
                  frame->values[node->id]);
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
