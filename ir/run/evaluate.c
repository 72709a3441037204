#include "ir/run/evaluate.h"

#include "base/vectorized.h"
#include "ir/loops.h"
#include "ir/run/encoding.h"
#include "ir/run/frame.h"
#include "ir/run/sample_work.h"

#include <string.h>

// Data that stays within this share of an assumed range would lose too many bits.
static const double least_use_of_range = 1.0 / 16;

// Single samples may be faint or blank, so this reads on until the data proves large enough.
static bool check_use_of_range(const Port *port, int index, const Samples *samples,
                               GError **error) {
    double least = least_use_of_range * (port->range_high - port->range_low);
    int64_t size = shape_size(port->node->shape);
    g_autofree float *values = g_new(float, size);
    Range seen = EMPTY_RANGE;
    for (int64_t sample = 0; sample < samples->count && range_width(seen) < least; sample++) {
        if (!samples->read(samples, sample, index, values, error))
            return false;
        seen = range_join(seen, range_of_values(values, size));
    }
    if (range_width(seen) <= 0 || range_width(seen) >= least)
        return true;
    return fail(error,
                "the data for input '%s' spans only %g to %g, but the design was built for %g to "
                "%g; compile it again with --input-range LO:HI or --calib",
                port->name, seen.low, seen.high, port->range_low, port->range_high);
}

static bool check_use_of_ranges(const Graph *graph, const Samples *samples, GError **error) {
    for (guint i = 0; i < graph->inputs->len; i++)
        if (graph_input(graph, i)->range_is_assumed &&
            !check_use_of_range(graph_input(graph, i), (int)i, samples, error))
            return false;
    return true;
}

// Each of `outputs`, `codes` and `tally` is filled unless it is NULL.
typedef struct {
    const PreparedGraph *prepared_graph;
    const Samples *samples;
    int64_t first;
    float *const *outputs;
    Code *const *codes;
    ClipTally *tally;
    KeptState *kept; // NULL for a stream that starts here
} Evaluation;

static void copy_codes(const Frame *frame, const GPtrArray *ports, int64_t index,
                       Code *const *codes) {
    for (guint k = 0; k < ports->len; k++) {
        const Node *node = ((const Port *)ports->pdata[k])->node;
        int64_t size = shape_size(node->shape);
        memcpy(codes[k] + index * size, frame->values[node->id], size * sizeof(Code));
    }
}

static bool run_sample(void *context, int64_t index, void **result G_GNUC_UNUSED, GError **error) {
    const Evaluation *run = context;
    const Graph *graph = run->prepared_graph->graph;
    g_autoptr(Frame) frame = frame_new(run->prepared_graph);
    frame->tally = run->tally;
    if (!frame_load_inputs(frame, run->samples, (run->first + index) % run->samples->count, error))
        return false;
    kept_state_give(run->kept, frame->values);
    if (run->codes) // now, since a frame frees an input after its last reader
        copy_codes(frame, graph->inputs, index, run->codes);
    for (guint id = 0; id < graph->nodes->len; id++)
        frame_step(frame, graph_node(graph, id));
    kept_state_take(run->kept, frame->values, run->prepared_graph->arithmetic);
    if (run->codes)
        copy_codes(frame, graph->outputs, index, run->codes + graph->inputs->len);
    for (guint k = 0; run->outputs && k < graph->outputs->len; k++) {
        const Port *port = graph_output(graph, k);
        float *values = run->outputs[k] + index * shape_size(port->node->shape);
        if (run->prepared_graph->arithmetic == IN_FLOAT)
            port_from_tensor(port, frame->values[port->node->id], values);
        else
            port_decode(port, frame->values[port->node->id], values);
    }
    return true;
}

static bool run_samples(const Graph *graph, Arithmetic arithmetic, Evaluation run, int64_t count,
                        const Progress *progress, GError **error) {
    if (arithmetic == IN_FIXED_POINT && !check_use_of_ranges(graph, run.samples, error))
        return false;
    g_autoptr(PreparedGraph) prepared_graph = prepared_graph_new(graph, arithmetic);
    g_autoptr(KeptState) after_reset = kept_state_new(graph);
    run.prepared_graph = prepared_graph;
    run.kept = run.kept ? run.kept : after_reset;
    return for_each_sample(&(SampleWork){run_sample, NULL, &run, "running", progress, graph}, count,
                           error);
}

bool graph_run(const Graph *graph, Arithmetic arithmetic, const Samples *samples, int64_t first,
               int64_t count, float *const *outputs, const Progress *progress, GError **error) {
    Evaluation run = {.samples = samples, .first = first, .outputs = outputs};
    return run_samples(graph, arithmetic, run, count, progress, error);
}

bool graph_run_tallied(const Graph *graph, const Samples *samples, int64_t first, int64_t count,
                       float *const *outputs, ClipTally *tally, const Progress *progress,
                       GError **error) {
    Evaluation run = {.samples = samples, .first = first, .outputs = outputs, .tally = tally};
    return run_samples(graph, IN_FIXED_POINT, run, count, progress, error);
}

bool graph_run_codes(const Graph *graph, const Samples *samples, int64_t first, int64_t count,
                     Code *const *codes, GError **error) {
    return graph_continue_codes(graph, NULL, samples, first, count, codes, error);
}

bool graph_continue_codes(const Graph *graph, KeptState *kept, const Samples *samples,
                          int64_t first, int64_t count, Code *const *codes, GError **error) {
    Evaluation run = {.samples = samples, .first = first, .codes = codes, .kept = kept};
    return run_samples(graph, IN_FIXED_POINT, run, count, NULL, error);
}

static GPtrArray *trace_frame(Frame *frame) {
    const Graph *graph = frame->prepared_graph->graph;
    for (guint id = 0; id < graph->nodes->len; id++)
        frame_compute(frame, graph_node(graph, id));
    GPtrArray *trace = g_ptr_array_new_full(graph->nodes->len, g_free);
    for (guint id = 0; id < graph->nodes->len; id++)
        g_ptr_array_add(trace, g_steal_pointer(&frame->values[id]));
    return trace;
}

GPtrArray *graph_trace(const Graph *graph, const Samples *samples, int64_t sample, GError **error) {
    return graph_trace_in_stream(graph, samples, sample, 0, error);
}

GPtrArray *graph_trace_in_stream(const Graph *graph, const Samples *samples, int64_t first,
                                 int64_t frame_number, GError **error) {
    g_autoptr(KeptState) kept = kept_state_new(graph);
    if (graph_has_state(graph) &&
        !graph_continue_codes(graph, kept, samples, first, frame_number, NULL, error))
        return NULL;
    int64_t sample = (first + frame_number) % samples->count;
    g_autoptr(PreparedGraph) prepared_graph = prepared_graph_new(graph, IN_FIXED_POINT);
    g_autoptr(Frame) frame = frame_new(prepared_graph);
    if (!check_use_of_ranges(graph, samples, error) ||
        !frame_load_inputs(frame, samples, sample, error))
        return NULL;
    kept_state_give(kept, frame->values);
    return trace_frame(frame);
}

GPtrArray *graph_trace_codes(const Graph *graph, const Code *const *inputs) {
    g_autoptr(KeptState) kept = kept_state_new(graph);
    return graph_continue_trace(graph, kept, inputs);
}

GPtrArray *graph_continue_trace(const Graph *graph, KeptState *kept, const Code *const *inputs) {
    g_autoptr(PreparedGraph) prepared_graph = prepared_graph_new(graph, IN_FIXED_POINT);
    g_autoptr(Frame) frame = frame_new(prepared_graph);
    for (guint i = 0; i < graph->inputs->len; i++) {
        const Node *node = graph_input(graph, i)->node;
        frame->values[node->id] = g_memdup2(inputs[i], shape_size(node->shape) * sizeof(Code));
    }
    kept_state_give(kept, frame->values);
    GPtrArray *trace = trace_frame(frame);
    kept_state_take(kept, trace->pdata, IN_FIXED_POINT);
    return trace;
}
