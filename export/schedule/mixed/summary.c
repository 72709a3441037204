#include "export/schedule/mixed/summary.h"

#include "export/schedule/mixed/spans.h"
#include "export/schedule/shortfall.h"
#include "export/schedule/summary.h"

#include <math.h>
#include <zlib.h>

// The DRAM limits an engine that waits for it in this share of its cycles. Otherwise the DSPs do,
// if the design takes this share of them.
static const double limiting_dram_share = 0.3, limiting_dsp_share = 0.5;

typedef struct {
    const MixContext *context;
    const Mixture *mixture;
    Schedule *schedule;
    Allocations *allocations;
    int *first_streams;  // of each dataflow stage
    int engine_unit;     // its index
    int64_t dram_cycles; // per frame, in which the array waits
} Summary;

static void *new_list(Summary *summary, guint count, size_t size) {
    return allocations_keep(summary->allocations, g_malloc0_n(count, size));
}

static void append_shared_layers(Summary *summary) {
    Schedule *schedule = summary->schedule;
    const SharedStage *compiled = summary->mixture->compiled;
    int count = (int)compiled->layers->len;
    const ScheduledStage *stage = summary_add_stage(STAGE_SHARED, count, compiled->timeline->cycles,
                                                    schedule, summary->allocations);
    g_autofree LayerTime *times = layer_times(compiled, summary->context->graph);
    schedule->shared.spans = new_list(summary, count, sizeof(ScheduledSpan));
    schedule->shared.span_count = count;
    for (int i = 0; i < count; i++) {
        const SharedLayer *layer = &g_array_index(compiled->layers, SharedLayer, i);
        schedule->layers[stage->layers[i]] = (ScheduledLayer){.node = layer->node->id,
                                                              .name = layer->node->name,
                                                              .template = ENGINE_UNIT,
                                                              .parallelism = layer->method,
                                                              .macs = layer->macs,
                                                              .cycles = times[i].cycles};
        schedule->shared.spans[i] = times[i].span;
        schedule->shared.spans[i].layer = stage->layers[i];
        schedule->macs += layer->macs;
        summary->dram_cycles += times[i].dram_cycles;
    }
}

// Its streams are filled in once all stages have theirs.
static void append_engine(Summary *summary) {
    Schedule *schedule = summary->schedule;
    const SharedStage *compiled = summary->mixture->compiled;
    const SharedEngine *engine = &compiled->engine;
    size_t blob_bytes;
    const Bytef *blob = g_bytes_get_data(compiled->blob, &blob_bytes);
    schedule->uses_dram = true;
    schedule->shared = (ScheduledEngine){.engine = *engine,
                                         .dram_bytes = compiled->dram_bytes,
                                         .dram_bytes_per_frame = compiled->timeline->dram_bytes +
                                                                 summary->mixture->stream_bytes,
                                         .blob_bytes = (int64_t)blob_bytes,
                                         .blob_crc = (uint32_t)crc32_z(0, blob, blob_bytes)};
    g_auto(Instance) instance =
        engine_instance(engine, summary->context->options.device->family, false);
    footprint_add_instance(&schedule->shared.footprint, &instance);
    footprint_add_instance(&schedule->total, &instance);
    ScheduledUnit unit = {.instance = ENGINE_INSTANCE,
                          .template = ENGINE_UNIT,
                          .layer = -1,
                          .inputs = new_list(summary, engine->input_count, sizeof(int)),
                          .outputs = new_list(summary, engine->output_count, sizeof(int)),
                          .input_count = engine->input_count,
                          .output_count = engine->output_count};
    summary->engine_unit = summary_add_unit(unit, schedule, summary->allocations);
}

static void append_stages(Summary *summary) {
    Schedule *schedule = summary->schedule;
    const Cut *cut = summary->mixture->cut;
    for (guint i = 0; i < cut->stages->len; i++) {
        const CutStage *stage = cut_stage(cut, i);
        if (stage == cut->shared) {
            append_engine(summary);
            append_shared_layers(summary);
            continue;
        }
        summary->first_streams[i] = schedule->stream_count;
        summarize_dataflow(mixture_network(summary->mixture, stage), schedule,
                           summary->allocations);
        schedule->stages[i].role = role_name(stage->role);
    }
}

// The schedule's stream at an input or output of a dataflow stage; -1 for any other terminal.
static int dataflow_stream(const Summary *summary, Terminal terminal, bool is_input) {
    const Cut *cut = summary->mixture->cut;
    guint index = 0;
    if (terminal.stage == cut->shared || !g_ptr_array_find(cut->stages, terminal.stage, &index))
        return -1;
    const Network *network = mixture_network(summary->mixture, terminal.stage);
    const GArray *streams = is_input ? network->inputs : network->outputs;
    return summary->first_streams[index] + g_array_index(streams, int, terminal.port);
}

// A stream between the bus and the engine belongs to no stage. It has whole bytes, so that the
// hardware suits any width within them.
static int crossing_stream(Summary *summary, const Crossing *crossing) {
    int stream = MAX(dataflow_stream(summary, crossing->from, false),
                     dataflow_stream(summary, crossing->to, true));
    if (stream >= 0)
        return stream;
    const MixContext *context = summary->context;
    const Node *node = crossing->node;
    Problem on_bus = problem_of_ports(context->graph, &context->options);
    Beat beat = port_beat(&on_bus, node, context->options.stream_bits);
    ScheduledStream added = {node->id, 8 * node_code_bytes(node), beat.lanes, beat.period};
    return summary_add_stream(added, summary->schedule, summary->allocations);
}

static ScheduledStream *describe_ports(Summary *summary, const int *streams, int count) {
    ScheduledStream *ports = new_list(summary, count, sizeof *ports);
    for (int k = 0; k < count; k++)
        ports[k] = summary->schedule->streams[streams[k]];
    return ports;
}

static PortStreams join_stages(Summary *summary) {
    Schedule *schedule = summary->schedule;
    const Cut *cut = summary->mixture->cut;
    schedule->stream_bits = summary->context->options.stream_bits;
    schedule->input_count = (int)summary->context->graph->inputs->len;
    schedule->output_count = (int)summary->context->graph->outputs->len;
    PortStreams ports = {new_list(summary, schedule->input_count, sizeof(int)),
                         new_list(summary, schedule->output_count, sizeof(int))};
    const ScheduledUnit *engine = &schedule->units[summary->engine_unit];
    for (guint i = 0; i < cut->crossings->len; i++) {
        const Crossing *crossing = cut_crossing(cut, i);
        int stream = crossing_stream(summary, crossing);
        if (!crossing->from.stage)
            ports.inputs[crossing->from.port] = stream;
        if (crossing->from.stage == cut->shared)
            engine->outputs[crossing->from.port] = stream;
        if (!crossing->to.stage)
            ports.outputs[crossing->to.port] = stream;
        if (crossing->to.stage == cut->shared)
            engine->inputs[crossing->to.port] = stream;
    }
    schedule->inputs = describe_ports(summary, ports.inputs, schedule->input_count);
    schedule->outputs = describe_ports(summary, ports.outputs, schedule->output_count);
    return ports;
}

static const char *speed_limit(const Summary *summary) {
    const Schedule *schedule = summary->schedule;
    const DesignOptions *options = &summary->context->options;
    if (options->reused)
        return "reused engine";
    if (options->fps)
        return "--fps";
    if (schedule->slowest_port)
        return schedule->slowest_port;
    if ((double)summary->dram_cycles > limiting_dram_share * (double)schedule->cycles_per_frame)
        return "DRAM";
    double dsps = schedule->total.resources.dsps;
    return dsps > limiting_dsp_share * (double)schedule->dsp_budget ? LIMITED_BY_DSPS
                                                                    : "shared engine";
}

static void set_timing(Summary *summary) {
    Schedule *schedule = summary->schedule;
    const MixContext *context = summary->context;
    schedule->cycles_per_frame = mixture_interval(context, summary->mixture);
    schedule->latency_cycles = mixture_latency(context, summary->mixture);
    const ScheduledStage *slowest = schedule->stages;
    for (int i = 1; i < schedule->stage_count; i++)
        if (schedule->stages[i].cycles > slowest->cycles)
            slowest = &schedule->stages[i];
    schedule->bottleneck = summary_slowest_layer(schedule, slowest);
    Problem on_bus = problem_of_ports(context->graph, &context->options);
    char *port = shortfall_port_taking(&on_bus, schedule->stream_bits, schedule->cycles_per_frame);
    schedule->slowest_port = allocations_keep(summary->allocations, port);
    schedule->limited_by = speed_limit(summary);
}

PortStreams summarize_mixture(const MixContext *context, const Mixture *mixture, Schedule *schedule,
                              Allocations *allocations) {
    g_autofree int *first_streams = g_new0(int, mixture->cut->stages->len);
    Summary summary = {context, mixture, schedule, allocations, .first_streams = first_streams};
    const Schedule *reused = context->options.reused;
    schedule->dsp_budget = reused ? reused->dsp_budget : llround(context->limits.resources.dsps);
    footprint_add_instance(&schedule->total, &(Instance){.cost = context->shell.resources});
    append_stages(&summary);
    PortStreams ports = join_stages(&summary);
    set_timing(&summary);
    return ports;
}
