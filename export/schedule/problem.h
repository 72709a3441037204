// What the scheduler is asked to do, and the choices that it makes.
#pragma once

#include "export/schedule/options.h"
#include "export/schedule/subgraph.h"

// Longer than any plan takes.
#define UNBOUNDED_CYCLES (INT64_C(1) << 48)

// The price of a resource that is not to be used.
#define INFEASIBLE_PRICE 1e12

enum { NARROWEST_BUS_BITS = 32, WIDEST_BUS_BITS = 128 }; // that are chosen unasked

// A node that is built as a unit.
typedef struct {
    const Node *node;
    GArray *plans;        // Plan, from list_all_plans
    const Pin *pin;       // or NULL
    const Node *returned; // for a feedback: the node whose tensor it delays
    bool is_in_loop;
} Layer;

// Layers that each depend on all the others, through one or more feedbacks.
typedef struct {
    GArray *layers;     // guint: their indices, in order
    GPtrArray *ladders; // what loops/ladder.c has worked out so far
} Loop;

// What a design takes of each thing that can run short.
typedef struct {
    Resources resources;
    double bytes; // weights and activations
} Usage;

// The worth of other resources, in LUTs. They are raised for whatever runs short.
typedef struct {
    double dsp, block, large_block, byte;
} Prices;

typedef struct {
    const Graph *graph;
    GPtrArray *inputs, *outputs; // Port *: the graph's, or those of a part of it
    bool is_part;                // so it has no bus shell, and its ports are streams
    DesignOptions options;
    const Family *family;
    GArray *layers; // Layer, in the graph's order
    GArray *loops;  // Loop
    Usage limits;
    Prices prices;
    bool allows_lut_multipliers; // only when the DSPs do not go round
    bool allows_lavish_plans;    // see Plan.is_lavish
} Problem;

// One way to build a layer, with what it would take.
typedef struct {
    Unit unit;
    bool lut_multipliers;
    Usage usage; // estimated before the buffers are sized
} Choice;

// Lists the layers and their plans, and sets the limits and first prices.
bool problem_init(Problem *problem, const Graph *graph, const DesignOptions *options,
                  GError **error);
bool problem_init_part(Problem *problem, const Subgraph *part, const DesignOptions *options,
                       GError **error);
void problem_clear(Problem *problem);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Problem, problem_clear)

// The layers of a loop, as a part without outputs. It must be cleared before `problem`.
Problem problem_of_loop(const Problem *problem, const Loop *loop);

// Has only what the port_ functions below need, and must not be cleared.
Problem problem_of_ports(const Graph *graph, const DesignOptions *options);

// What a whole design may take, and the first prices for it.
Usage design_limits(const DesignOptions *options);
Prices design_prices(const DesignOptions *options);

// Refuses a graph with a sum that could need more bits than the options allow.
bool design_check_accumulators(const Graph *graph, const DesignOptions *options, GError **error);

static inline const Node *port_node(const GPtrArray *ports, guint index) {
    return ((const Port *)g_ptr_array_index(ports, index))->node;
}

static inline const Layer *problem_layer(const Problem *problem, guint index) {
    return &g_array_index(problem->layers, Layer, index);
}

static inline const Loop *problem_loop(const Problem *problem, guint index) {
    return &g_array_index(problem->loops, Loop, index);
}

// A loop starts with a feedback.
static inline const Node *loop_feedback(const Problem *problem, const Loop *loop) {
    return problem_layer(problem, g_array_index(loop->layers, guint, 0))->node;
}

// An empty instance for the problem's family and options, which places memories by `prices`.
Instance problem_instance(const Problem *problem, const Prices *prices, bool wants_contents);

Usage instance_usage(const Instance *instance);

// a + b * times
Usage usage_add(Usage a, Usage b, double times);
bool usage_within(Usage usage, Usage limits);
double usage_price(Usage usage, const Prices *prices);

// How a port of the core carries `node` when the bus is `stream_bits` wide.
Beat port_beat(const Problem *problem, const Node *node, int stream_bits);

// The fewest cycles from one of those beats to the next.
int port_beat_cycles(const Problem *problem, const Node *node, int stream_bits);

// Cycles per frame of that port, and of the busiest one.
int64_t port_frame_cycles(const Problem *problem, const Node *node, int stream_bits);
int64_t port_cycles(const Problem *problem, int stream_bits);

// The narrowest bus that carries a frame in `cycles`, or else the widest that is allowed.
int port_stream_bits(const Problem *problem, int64_t cycles);

// The most cycles per frame that reach the frame rate of the options, if they have one.
int64_t allowed_cycles(const DesignOptions *options);
