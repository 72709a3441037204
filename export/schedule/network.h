// The chosen units joined by streams, with the forks, gearboxes and FIFOs between them.
#pragma once

#include "export/rtl/bus/shell_cost.h"
#include "export/schedule/latency.h"
#include "export/schedule/problem.h"

typedef struct {
    const Node *node; // whose codes it carries
    Beat beat;
} Stream;

typedef enum { COMPONENT_UNIT, COMPONENT_FORK, COMPONENT_GEARBOX, COMPONENT_FIFO } ComponentKind;

// A unit or a link: one instance of a template. Its inputs are any streams; its outputs are
// consecutive ones.
typedef struct {
    ComponentKind kind;
    int layer; // that it belongs to, or -1 at a port
    int *inputs;
    int input_count, first_output, output_count;
    int64_t capacity; // of a FIFO, in elements
    Instance instance;
} Component;

typedef struct {
    const Problem *problem;
    GArray *choices; // Choice, per layer; a copy, as its stores are sized here
    Prices prices;   // by which its memories are placed
    int stream_bits;
    int64_t interval;         // cycles per frame
    int64_t loop_interval;    // those of its slowest loop alone, or 0
    GArray *streams;          // Stream, each after those that it is made from, but for a feedback's
    GPtrArray *components;    // Component *
    GArray *inputs, *outputs; // int: the stream at each port
    Timing timing;
    GPtrArray *capacities; // per edge of `timing`: the int64_t that takes its capacity, or NULL
    Usage usage;           // with the bus shell; set by network_describe
    Usage faster_usage;    // of the next faster design that was tried and did not fit; else zero
    ShellLogic shell;      // set by network_describe
    int64_t known_latency; // 0 until network_final_latency is asked
} Network;

// Wires the choices. Buffers have no size yet.
Network *network_new(const Problem *problem, const GArray *choices, int stream_bits);
void network_free(Network *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Network, network_free)

void network_size_buffers(Network *network);

// Fills in every component's instance, and the usage.
void network_describe(Network *network, bool wants_contents);

// Completes a network that is described with its contents. Its usage can only fall.
void network_fill_weights(Network *network);

// With the bus shell.
int64_t network_latency(const Network *network, LatencyModel model);

// The detailed latency of a network whose buffers are sized. It is worked out only once.
int64_t network_final_latency(Network *network);

static inline const Stream *network_stream(const Network *network, int index) {
    return &g_array_index(network->streams, Stream, index);
}

static inline const Choice *network_choice(const Network *network, int layer) {
    return &g_array_index(network->choices, Choice, layer);
}

static inline Component *network_component(const Network *network, guint index) {
    return g_ptr_array_index(network->components, index);
}

// NULL for a link.
static inline const Unit *component_unit(const Network *network, const Component *component) {
    return component->kind == COMPONENT_UNIT ? &network_choice(network, component->layer)->unit
                                             : NULL;
}

static inline int stream_width(const Stream *stream) {
    return stream->node->format.bits * stream->beat.lanes;
}

// The template's name without its prefix.
const char *component_module(const Network *network, const Component *component);
