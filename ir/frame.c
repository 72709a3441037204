#include "ir/frame.h"

#include "ir/finish.h"
#include "ir/ops/operator.h"

#include <float.h>
#include <omp.h>

void *kernel_allocate(size_t bytes) {
    return g_aligned_alloc(1, bytes, KERNEL_ALIGNMENT);
}

Program *program_new(const Graph *graph, Arithmetic arithmetic) {
    int count = (int)graph->nodes->len;
    Program *program = g_new(Program, 1);
    *program = (Program){graph, arithmetic, g_new0(void *, count), g_new0(int, count)};
#pragma omp parallel for schedule(dynamic)
    for (int id = 0; id < count; id++) {
        const Node *node = graph_node(graph, id);
        const Kernel *kernel = node->op->kernel;
        if (arithmetic == IN_FLOAT && node->op->prepare)
            program->prepared[id] = node->op->prepare(node);
        if (arithmetic == IN_FIXED_POINT && kernel && kernel->prepare)
            program->prepared[id] = kernel->prepare(node);
    }
    for (int id = 0; id < count; id++)
        for (int k = 0; k < graph_node(graph, id)->input_count; k++)
            program->last_readers[graph_node(graph, id)->inputs[k]->id] = id;
    for (guint i = 0; i < graph->outputs->len; i++)
        program->last_readers[graph_output(graph, i)->node->id] = count;
    return program;
}

static void free_by_node(const Graph *graph, void **blocks) {
    for (guint id = 0; id < graph->nodes->len; id++)
        g_free(blocks[id]);
    g_free(blocks);
}

void program_free(Program *program) {
    free_by_node(program->graph, program->prepared);
    g_free(program->last_readers);
    g_free(program);
}

Frame *frame_new(const Program *program) {
    Frame *frame = g_new(Frame, 1);
    *frame = (Frame){program, g_new0(void *, program->graph->nodes->len)};
    return frame;
}

void frame_free(Frame *frame) {
    free_by_node(frame->program->graph, frame->values);
    g_free(frame);
}

VECTORIZED static int64_t encode_run(const float *restrict values, const double *restrict scale,
                                     const int32_t *restrict zero, int count, double top,
                                     Code *restrict codes) {
    int64_t clipped = 0;
    for (int c = 0; c < count; c++) {
        double code = rint(values[c] / scale[c]) + zero[c];
        double kept = code > 0 ? code : 0;
        kept = kept < top ? kept : top;
        clipped += kept != code;
        codes[c] = (Code)kept;
    }
    return clipped;
}

int64_t node_encode(const Node *node, const float *values, Code *codes) {
    // Runs of several pixels fill the vectors even when there are few channels.
    int channels = node->shape.channels, run = channels * MAX(256 / channels, 1);
    g_autofree double *scale = g_new(double, run);
    g_autofree int32_t *zero = g_new(int32_t, run);
    for (int i = 0; i < run; i++) {
        scale[i] = node->format.scale[i % channels];
        zero[i] = node->format.zero[i % channels];
    }
    int64_t clipped = 0, size = shape_size(node->shape);
    for (int64_t at = 0; at < size; at += run)
        clipped += encode_run(values + at, scale, zero, (int)MIN(run, size - at),
                              (1 << node->format.bits) - 1, codes + at);
    return clipped;
}

VECTORIZED void node_decode(const Node *node, const Code *restrict codes, float *restrict values) {
    const Format *format = &node->format;
    int channels = node->shape.channels;
    for (int64_t at = 0; at < shape_size(node->shape); at += channels)
        for (int c = 0; c < channels; c++)
            values[at + c] = (float)(format->scale[c] * ((double)codes[at + c] - format->zero[c]));
}

VECTORIZED static bool all_within(const float *values, int64_t count, float low, float high) {
    int within = 1;
    for (int64_t i = 0; i < count; i++)
        within &= (values[i] >= low) & (values[i] <= high);
    return within;
}

static bool check_values(const Port *port, const float *values, int64_t sample, GError **error) {
    // Data that was scaled in single precision may pass the end of its range by a little.
    double slack = port->range_is_assumed ? (port->range_high - port->range_low) / 1000 : INFINITY;
    double low = port->range_low - slack, high = port->range_high + slack;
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

bool frame_load(Frame *frame, const Samples *samples, int64_t sample, GError **error) {
    const Graph *graph = frame->program->graph;
    for (guint i = 0; i < graph->inputs->len; i++) {
        const Port *port = graph_input(graph, i);
        int64_t size = shape_size(port->node->shape);
        g_autofree float *values = g_new(float, size);
        if (!samples->read(samples, sample, (int)i, values, error))
            return false;
        if (frame->program->arithmetic == IN_FIXED_POINT) {
            if (!check_values(port, values, sample, error))
                return false;
            port_encode(port, values, frame->values[port->node->id] = g_new(Code, size));
        } else {
            frame->values[port->node->id] = port_to_tensor(port, values);
        }
    }
    return true;
}

void frame_compute(Frame *frame, const Node *node) {
    if (!node->op->evaluate)
        return;
    g_autofree const void **inputs = g_new(const void *, node->input_count);
    for (int k = 0; k < node->input_count; k++)
        inputs[k] = frame->values[node->inputs[k]->id];
    const void *prepared = frame->program->prepared[node->id];
    int64_t size = shape_size(node->shape);
    void **result = &frame->values[node->id];
    if (frame->program->arithmetic == IN_FLOAT)
        node->op->evaluate(node, prepared, (const float **)inputs, *result = g_new(float, size));
    else
        node->op->kernel->run(node, prepared, (const Code **)inputs, *result = g_new(Code, size));
}

void frame_release(Frame *frame, const Node *node) {
    for (int k = 0; k < node->input_count; k++)
        if (frame->program->last_readers[node->inputs[k]->id] == node->id)
            g_clear_pointer(&frame->values[node->inputs[k]->id], g_free);
}

void frame_step(Frame *frame, const Node *node) {
    frame_compute(frame, node);
    if (frame->program->arithmetic == IN_FLOAT)
        finish_result(node, frame->values[node->id]);
    frame_release(frame, node);
}

typedef struct {
    void *result;
    GError *error;
    bool ok;
} Outcome;

bool for_each_sample(const SampleWork *work, int64_t count, GError **error) {
    // Threads meet only between rounds. Results wait for the merge, so those rounds are short.
    int64_t round = (int64_t)omp_get_max_threads() * (work->merge ? 4 : 32);
    g_autofree Outcome *outcomes = g_new(Outcome, round);
    bool ok = true;
    for (int64_t first = 0; ok && first < count; first += round) {
        int64_t size = MIN(round, count - first);
#pragma omp parallel for schedule(dynamic)
        for (int64_t i = 0; i < size; i++) {
            Outcome *outcome = &outcomes[i];
            *outcome = (Outcome){0};
            outcome->ok = work->run(work->context, first + i, &outcome->result, &outcome->error);
            if (omp_get_thread_num() == 0)
                progress_report(work->progress, work->task, first + i, count);
        }
        for (int64_t i = 0; i < size; i++) {
            if (outcomes[i].ok && work->merge)
                work->merge(work->context, outcomes[i].result);
            if (ok && !outcomes[i].ok)
                g_propagate_error(error, g_steal_pointer(&outcomes[i].error));
            g_clear_error(&outcomes[i].error);
            ok &= outcomes[i].ok;
        }
    }
    progress_report(work->progress, work->task, count, count);
    return ok;
}
