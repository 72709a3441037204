#include "export/schedule/network.h"

#include "export/units/parts/links.h"

void network_free(Network *network) {
    if (!network)
        return;
    for (guint i = 0; i < network->components->len; i++) {
        instance_clear(&network_component(network, i)->instance);
        g_free(network_component(network, i)->inputs);
    }
    g_ptr_array_unref(network->components);
    g_ptr_array_unref(network->capacities);
    GArray *arrays[] = {network->choices, network->streams,       network->inputs,
                        network->outputs, network->timing.actors, network->timing.edges};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_free(network);
}

void network_size_buffers(Network *network) {
    timing_size_buffers(&network->timing, network->interval);
    for (guint e = 0; e < network->capacities->len; e++) {
        int64_t *capacity = g_ptr_array_index(network->capacities, e);
        if (capacity)
            *capacity = g_array_index(network->timing.edges, Edge, e).capacity;
    }
}

// The most beats that `elements` consecutive elements of a stream can touch.
static int64_t beats_touched(const Stream *stream, int64_t elements) {
    Beat beat = stream->beat;
    int64_t rest = elements % beat.period;
    int64_t beats = beat_count(beat, elements - rest) + ceil_div(rest, beat.lanes);
    // Where pixels share beats, the elements may start inside one and also cross a short one.
    if (beat.lanes > stream->node->shape.channels)
        return beats + 1 + (beat.period % beat.lanes != 0);
    return beats + (rest != 0);
}

static void describe_component(const Network *network, Component *component) {
    const Stream *out = network_stream(network, component->first_output);
    Instance *instance = &component->instance;
    switch (component->kind) {
    case COMPONENT_UNIT: {
        const Choice *choice = network_choice(network, component->layer);
        instance->lut_multipliers = choice->lut_multipliers;
        unit_describe(&choice->unit, instance);
        break;
    }
    case COMPONENT_FORK:
        fork_describe(instance, stream_width(out), component->output_count);
        break;
    case COMPONENT_GEARBOX:
        gearbox_describe(instance, out->node->format.bits,
                         network_stream(network, component->inputs[0])->beat, out->beat);
        break;
    case COMPONENT_FIFO:
        fifo_describe(instance, stream_width(out), beats_touched(out, component->capacity));
        break;
    }
}

static void count_ports(const Network *network, const GArray *streams, ShellPorts *ports) {
    for (guint i = 0; i < streams->len; i++) {
        const Stream *stream = network_stream(network, g_array_index(streams, int, i));
        int64_t beats = beat_count(stream->beat, shape_size(stream->node->shape));
        ports->count++;
        if (shell_has_mailbox(network->problem->options.bus, beats, network->interval))
            ports->mailbox_bits += stream_width(stream);
        else
            ports->skid_bits += stream_width(stream);
    }
}

void network_describe(Network *network, bool wants_contents) {
    ShellPorts ports = {0};
    count_ports(network, network->inputs, &ports);
    count_ports(network, network->outputs, &ports);
    if (!network->problem->is_part)
        network->shell = shell_logic(&network->problem->options, ports);
    network->usage = (Usage){shell_cost(&network->shell, network->problem->family), 0};
    for (guint i = 0; i < network->components->len; i++) {
        Component *component = network_component(network, i);
        instance_clear(&component->instance);
        component->instance = problem_instance(network->problem, &network->prices, wants_contents);
        describe_component(network, component);
        network->usage = usage_add(network->usage, instance_usage(&component->instance), 1);
    }
}

void network_fill_weights(Network *network) {
    for (guint i = 0; i < network->components->len; i++) {
        Component *component = network_component(network, i);
        const Unit *unit = component_unit(network, component);
        if (!unit || !unit->plan.kind->fill_weights)
            continue;
        Image *image = instance_image(&component->instance, WEIGHTS_IMAGE);
        unit->plan.kind->fill_weights(unit, image);
        double ram_blocks = component->instance.cost.ram_blocks;
        instance_trim_rom(&component->instance, image);
        network->usage.resources.ram_blocks -= ram_blocks - component->instance.cost.ram_blocks;
    }
}

int64_t network_latency(const Network *network, LatencyModel model) {
    return timing_latency(&network->timing, model) + SHELL_LATENCY_CYCLES;
}

int64_t network_final_latency(Network *network) {
    if (!network->known_latency)
        network->known_latency = network_latency(network, LATENCY_DETAILED);
    return network->known_latency;
}

const char *component_module(const Network *network, const Component *component) {
    static const char *const links[] = {
        [COMPONENT_FORK] = "fork", [COMPONENT_GEARBOX] = "gearbox", [COMPONENT_FIFO] = "fifo"};
    const Unit *unit = component_unit(network, component);
    return unit ? unit->plan.kind->module : links[component->kind];
}
