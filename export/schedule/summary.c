#include "export/schedule/summary.h"

#include "export/schedule/shortfall.h"

#include <math.h>
#include <string.h>

// A footprint while it is summed, before bits are rounded up to bytes.
typedef struct {
    Resources resources;
    int64_t weight_bits, activation_bits, lut_macs;
} Tally;

static void tally_add(Tally *tally, const Instance *instance) {
    tally->resources = resources_add(tally->resources, instance->cost);
    tally->weight_bits += instance->weight_bits;
    tally->activation_bits += instance->activation_bits;
    tally->lut_macs += instance->lut_macs;
}

static Resources round_counts(Resources resources) {
    return (Resources){round(resources.dsps), round(resources.luts), round(resources.ffs),
                       resources.ram_blocks, round(resources.large_ram_blocks)};
}

static void footprint_add(Footprint *footprint, const Tally *tally) {
    footprint->resources = resources_add(footprint->resources, round_counts(tally->resources));
    footprint->lut_macs += tally->lut_macs;
    footprint->weight_bytes += ceil_div(tally->weight_bits, 8);
    footprint->activation_bytes += ceil_div(tally->activation_bits, 8);
}

void footprint_add_instance(Footprint *footprint, const Instance *instance) {
    Tally tally = {0};
    tally_add(&tally, instance);
    footprint_add(footprint, &tally);
}

// A copy of a list of `count` elements, with room for `more` that are all zero.
static void *extended(const void *list, int count, int more, size_t size,
                      Allocations *allocations) {
    void *copy = allocations_keep(allocations, g_malloc0_n(count + more, size));
    return count ? memcpy(copy, list, count * size) : copy;
}

static char *explain_lanes(const Plan *plan) {
    int lanes = MAX(plan->in.lanes, plan->out.lanes);
    if (plan->beat_pixels > 1)
        return g_strdup_printf("%d px", plan->beat_pixels);
    return g_strdup_printf("%d ch", lanes);
}

static ScheduledLayer describe_layer(const Unit *unit, Allocations *allocations) {
    const Plan *plan = &unit->plan;
    char *parallelism = plan->kind->explain ? plan->kind->explain(plan) : explain_lanes(plan);
    return (ScheduledLayer){.node = unit->node->id,
                            .name = unit->node->name,
                            .template = plan->kind->module,
                            .parallelism = allocations_keep(allocations, parallelism),
                            .macs = node_macs(unit->node),
                            .cycles = unit_cycles(unit)};
}

// A feedback takes as long as its loop, whose turns pass through it.
static void describe_loops(const Network *network, ScheduledLayer *layers,
                           Allocations *allocations) {
    for (guint i = 0; i < network->timing.actors->len; i++) {
        const Actor *actor = timing_actor(&network->timing, (int)i);
        if (!actor->unit || !actor->unit->returned || !actor->loop.cycles)
            continue;
        ScheduledLayer *layer = layers;
        while (layer->node != actor->unit->node->id)
            layer++;
        layer->cycles = actor->loop.cycles;
        layer->parallelism =
            allocations_keep(allocations, g_strconcat(layer->parallelism, ", whole loop", NULL));
    }
}

static void append_layers(const Network *network, Schedule *schedule, Allocations *allocations) {
    int count = (int)network->choices->len;
    g_autofree Tally *tallies = g_new0(Tally, count);
    Tally total = {0};
    for (guint i = 0; i < network->components->len; i++) {
        const Component *component = network_component(network, i);
        tally_add(&total, &component->instance);
        if (component->layer >= 0)
            tally_add(&tallies[component->layer], &component->instance);
    }
    total.resources = network->usage.resources; // which has the bus shell too
    footprint_add(&schedule->total, &total);

    const ScheduledStage *stage =
        summary_add_stage(STAGE_DATAFLOW, count, network->interval, schedule, allocations);
    for (int i = 0; i < count; i++) {
        ScheduledLayer *layer = &schedule->layers[stage->layers[i]];
        *layer = describe_layer(&network_choice(network, i)->unit, allocations);
        footprint_add(&layer->footprint, &tallies[i]);
        schedule->macs += layer->macs;
    }
    if (network->loop_interval)
        describe_loops(network, &schedule->layers[stage->layers[0]], allocations);
}

static int *consecutive_numbers(int first, int count, Allocations *allocations) {
    int *numbers = allocations_keep(allocations, g_new(int, count));
    for (int i = 0; i < count; i++)
        numbers[i] = first + i;
    return numbers;
}

// A network numbers its layers and streams from 0. In the schedule they follow those that are there
// already, so this comes before they are appended.
static void append_units(const Network *network, Schedule *schedule, Allocations *allocations) {
    int first_layer = schedule->layer_count, first_stream = schedule->stream_count;
    schedule->units = extended(schedule->units, schedule->unit_count, (int)network->components->len,
                               sizeof(ScheduledUnit), allocations);
    for (guint i = 0; i < network->components->len; i++) {
        const Component *component = network_component(network, i);
        const Unit *unit = component_unit(network, component);
        const char *template = component_module(network, component);
        int *inputs = allocations_keep(allocations, g_new(int, component->input_count));
        for (int k = 0; k < component->input_count; k++)
            inputs[k] = first_stream + component->inputs[k];
        int index = schedule->unit_count++;
        schedule->units[index] = (ScheduledUnit){
            .instance = allocations_keep(allocations, g_strdup_printf("u%d_%s", index, template)),
            .template = template,
            .layer = component->layer < 0 ? -1 : first_layer + component->layer,
            .inputs = inputs,
            .input_count = component->input_count,
            .outputs = consecutive_numbers(first_stream + component->first_output,
                                           component->output_count, allocations),
            .output_count = component->output_count,
            .busy = unit && unit->plan.kind->shows_busy ? "busy" : NULL,
        };
    }
}

static ScheduledStream describe_stream(const Network *network, int index) {
    const Stream *stream = network_stream(network, index);
    return (ScheduledStream){stream->node->id, stream->node->format.bits, stream->beat.lanes,
                             stream->beat.period};
}

static void append_streams(const Network *network, Schedule *schedule, Allocations *allocations) {
    int count = (int)network->streams->len;
    schedule->streams = extended(schedule->streams, schedule->stream_count, count,
                                 sizeof(ScheduledStream), allocations);
    for (int i = 0; i < count; i++)
        schedule->streams[schedule->stream_count++] = describe_stream(network, i);
}

static ScheduledStream *describe_ports(const Network *network, const GArray *streams,
                                       Allocations *allocations) {
    ScheduledStream *ports = allocations_keep(allocations, g_new(ScheduledStream, streams->len));
    for (guint i = 0; i < streams->len; i++)
        ports[i] = describe_stream(network, g_array_index(streams, int, i));
    return ports;
}

static void set_ports(const Network *network, Schedule *schedule, Allocations *allocations) {
    schedule->stream_bits = network->stream_bits;
    schedule->inputs = describe_ports(network, network->inputs, allocations);
    schedule->input_count = (int)network->inputs->len;
    schedule->outputs = describe_ports(network, network->outputs, allocations);
    schedule->output_count = (int)network->outputs->len;
}

static void set_generics(const Network *network, Schedule *schedule) {
    schedule->has_generics = true;
    for (int i = 0; i < schedule->input_count; i++)
        schedule->data_length = MAX(schedule->data_length, schedule->inputs[i].bits);
    if (!network->problem->options.has_own_output_bits)
        for (int i = 0; i < schedule->output_count; i++)
            schedule->data_length = MAX(schedule->data_length, schedule->outputs[i].bits);
    for (int i = 0; i < (int)network->choices->len; i++)
        schedule->sum_bits =
            MAX(schedule->sum_bits, plan_accumulator_bits(&network_choice(network, i)->unit.plan));
}

static void set_timing(const Network *network, Schedule *schedule, Allocations *allocations) {
    schedule->latency_cycles = network_latency(network, LATENCY_DETAILED);
    schedule->cycles_per_frame = network->interval;
    schedule->bottleneck = summary_slowest_layer(schedule, &schedule->stages[0]);
    schedule->limited_by = allocations_keep(allocations, shortfall_speed_limit(network));
    schedule->slowest_port = allocations_keep(allocations, shortfall_slowest_port(network));
}

ScheduledStage *summary_add_stage(StageKind kind, int count, int64_t cycles, Schedule *schedule,
                                  Allocations *allocations) {
    schedule->stages =
        extended(schedule->stages, schedule->stage_count, 1, sizeof(ScheduledStage), allocations);
    ScheduledStage *stage = &schedule->stages[schedule->stage_count++];
    *stage = (ScheduledStage){
        .kind = kind,
        .layers = consecutive_numbers(schedule->layer_count, count, allocations),
        .layer_count = count,
        .cycles = cycles,
    };
    schedule->layers = extended(schedule->layers, schedule->layer_count, count,
                                sizeof(ScheduledLayer), allocations);
    schedule->layer_count += count;
    return stage;
}

int summary_add_stream(ScheduledStream stream, Schedule *schedule, Allocations *allocations) {
    schedule->streams =
        extended(schedule->streams, schedule->stream_count, 1, sizeof stream, allocations);
    schedule->streams[schedule->stream_count] = stream;
    return schedule->stream_count++;
}

int summary_add_unit(ScheduledUnit unit, Schedule *schedule, Allocations *allocations) {
    schedule->units = extended(schedule->units, schedule->unit_count, 1, sizeof unit, allocations);
    schedule->units[schedule->unit_count] = unit;
    return schedule->unit_count++;
}

int summary_slowest_layer(const Schedule *schedule, const ScheduledStage *stage) {
    int slowest = stage->layer_count ? stage->layers[0] : 0;
    for (int i = 1; i < stage->layer_count; i++)
        if (schedule->layers[stage->layers[i]].cycles > schedule->layers[slowest].cycles)
            slowest = stage->layers[i];
    return slowest;
}

void summarize_options(const DesignOptions *options, Schedule *schedule, Allocations *allocations) {
    const Device *device = options->device;
    schedule->name = allocations_keep(allocations, g_strdup(options->name));
    schedule->device = allocations_keep(allocations, g_strdup(device->name));
    schedule->family = device->family->name;
    schedule->part = allocations_keep(allocations, g_strdup(device->part));
    schedule->board = allocations_keep(allocations, g_strdup(options->board));
    schedule->clock_mhz = options->clock_mhz;
    schedule->bus = options->bus;
    schedule->loadable_weights = options->loadable_weights;
    schedule->has_capacity = isfinite(device->capacity.luts);
    if (schedule->has_capacity)
        schedule->capacity = round_counts(device->capacity);
}

void summarize_dataflow(const Network *network, Schedule *schedule, Allocations *allocations) {
    append_units(network, schedule, allocations);
    append_layers(network, schedule, allocations);
    append_streams(network, schedule, allocations);
}

void summarize_all_dataflow(const Network *network, Schedule *schedule, Allocations *allocations) {
    double budget = network->problem->limits.resources.dsps;
    schedule->dsp_budget = llround(isfinite(budget) ? budget : network->usage.resources.dsps);
    set_ports(network, schedule, allocations);
    summarize_dataflow(network, schedule, allocations);
    set_timing(network, schedule, allocations);
    if (schedule->bus == BUS_DNEURO)
        set_generics(network, schedule);
}
