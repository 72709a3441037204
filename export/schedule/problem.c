#include "export/schedule/problem.h"

#include "export/rtl/bus/shell_cost.h"
#include "export/schedule/loops/members.h"
#include "export/units/kinds.h"
#include "ir/loops.h"
#include "ir/ops/conv.h"
#include "ir/ops/feedback.h"
#include "ir/ops/input.h"
#include "ir/ops/reshape.h"

#include <math.h>
#include <string.h>

// First prices, in LUTs. They are preferences of the search, and no reported figure holds them.
static const double dsp_price = 150;
static const double unlimited_block_price = 256; // a device's own follows from its LUTs per block
static const double byte_price = 0.02;           // only settles ties

// Logic is estimated, and a placer needs slack. Where LUTs and flip-flops share cells, many
// flip-flops take a cell of their own.
static double usable_logic(const Family *family) {
    return family->shares_cells ? 0.68 : 0.9;
}

static bool is_layer(const Node *node) {
    return node->op != &input_operator && node->op != &reshape_operator &&
           node->op != &carry_operator;
}

static GArray *list_plans(const Node *node, const DesignOptions *options) {
    return list_all_plans(node, &(PlanRules){options->device->family, options->no_winograd});
}

bool design_check_accumulators(const Graph *graph, const DesignOptions *options, GError **error) {
    const Node *widest = NULL;
    int most_bits = 0;
    int allowed = options->accumulator_bits;
    for (guint id = 0; allowed && id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        if (!is_layer(node))
            continue;
        g_autoptr(GArray) plans = list_plans(node, options);
        int bits = plans->len ? plan_accumulator_bits(&g_array_index(plans, Plan, 0)) : 0;
        if (bits > most_bits) {
            most_bits = bits;
            widest = node;
        }
    }
    if (!widest || most_bits <= allowed)
        return true;
    return fail(error,
                "layer '%s' could overflow an accumulator of %d bits; give --accumulator-bits %d "
                "(AccumulationNbBits in a --config), or leave the width to the compiler",
                widest->name, allowed, most_bits);
}

static bool attach_pin(Problem *problem, const Pin *pin, GError **error) {
    for (guint i = 0; i < problem->layers->len; i++) {
        Layer *layer = &g_array_index(problem->layers, Layer, i);
        if (strcmp(layer->node->name, pin->layer) == 0 && layer->node->op == &conv_operator) {
            layer->pin = pin;
            return true;
        }
    }
    return fail(error,
                "parallelism is pinned for '%s', which is not a convolution or dense layer of "
                "the design; use a name from the table that compiling prints",
                pin->layer);
}

Prices design_prices(const DesignOptions *options) {
    Resources capacity = options->device->capacity;
    Prices prices = {.dsp = dsp_price, .block = unlimited_block_price};
    if (isfinite(capacity.luts) && capacity.ram_blocks > 0)
        prices.block = capacity.luts / capacity.ram_blocks / 2;
    // A device without large RAMs gets a price for them that nothing will pay. So does the default
    // device, whose designs should suit any part, unless its weights are to be loaded.
    bool offers_large = capacity.large_ram_blocks > 0 &&
                        (isfinite(capacity.large_ram_blocks) || options->loadable_weights);
    double blocks_per_large = offers_large ? 2 : 1e9;
    prices.large_block = blocks_per_large * prices.block;
    return prices;
}

Usage design_limits(const DesignOptions *options) {
    Resources most = options->device->capacity;
    most.luts *= usable_logic(options->device->family);
    most.ffs *= usable_logic(options->device->family);
    most = resources_add(most, resources_times(options->reserved, -1));
    if (options->dsps)
        most.dsps = fmin(most.dsps, options->dsps);
    return (Usage){most, options->memory_bytes ? (double)options->memory_bytes : INFINITY};
}

Problem problem_of_ports(const Graph *graph, const DesignOptions *options) {
    return (Problem){.graph = graph,
                     .inputs = graph->inputs,
                     .outputs = graph->outputs,
                     .options = *options,
                     .family = options->device->family};
}

static void clear_loop(void *pointer) {
    const Loop *loop = pointer;
    g_ptr_array_unref(loop->ladders);
    g_array_unref(loop->layers);
}

// `number` is that of loop_numbers, which counts the loops in the order in which they start.
static void join_loop(Problem *problem, int number, Layer *layer) {
    if (number == (int)problem->loops->len) {
        Loop loop = {g_array_new(FALSE, FALSE, sizeof(guint)), g_ptr_array_new()};
        g_array_append_val(problem->loops, loop);
    }
    g_array_append_val(problem_loop(problem, number)->layers, problem->layers->len);
    layer->is_in_loop = true;
    keep_plans_for_loop(layer->node, layer->plans);
}

// Completes a problem that has its ports.
static bool add_layers(Problem *problem, const GPtrArray *nodes, GError **error) {
    const DesignOptions *options = &problem->options;
    problem->limits = design_limits(options);
    problem->prices = design_prices(options);
    problem->layers = g_array_new(FALSE, FALSE, sizeof(Layer));
    problem->loops = g_array_new(FALSE, FALSE, sizeof(Loop));
    g_array_set_clear_func(problem->loops, clear_loop);
    g_autofree Node **partners = graph_edge_partners(problem->graph);
    g_autofree int *loops = loop_numbers(problem->graph, nodes);
    for (guint i = 0; i < nodes->len; i++) {
        const Node *node = g_ptr_array_index(nodes, i);
        if (!is_layer(node))
            continue;
        Layer layer = {.node = node, .plans = list_plans(node, options)};
        if (node->op == &feedback_operator)
            layer.returned = source_of(partners[node->id]->inputs[0]);
        if (loops[node->id] != NO_LOOP)
            join_loop(problem, loops[node->id], &layer);
        g_array_append_val(problem->layers, layer);
        if (!layer.plans->len)
            return fail(error,
                        "layer '%s' is too large for any hardware unit; end the hardware before "
                        "it with --stop-at",
                        node->name);
    }
    for (int i = 0; i < options->pin_count; i++)
        if (!attach_pin(problem, &options->pins[i], error))
            return false;
    return true;
}

bool problem_init(Problem *problem, const Graph *graph, const DesignOptions *options,
                  GError **error) {
    *problem = problem_of_ports(graph, options);
    g_ptr_array_ref(problem->inputs);
    g_ptr_array_ref(problem->outputs);
    return add_layers(problem, graph->nodes, error);
}

// They borrow the names of their nodes.
static GPtrArray *ports_for(const GPtrArray *nodes) {
    GPtrArray *ports = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < nodes->len; i++) {
        Port *port = g_new0(Port, 1);
        port->node = g_ptr_array_index(nodes, i);
        port->name = port->node->name;
        g_ptr_array_add(ports, port);
    }
    return ports;
}

bool problem_init_part(Problem *problem, const Subgraph *part, const DesignOptions *options,
                       GError **error) {
    *problem = problem_of_ports(part->graph, options);
    problem->inputs = ports_for(part->inputs);
    problem->outputs = ports_for(part->outputs);
    problem->is_part = true;
    problem->options.bus = BUS_AXI_STREAM;
    return add_layers(problem, part->nodes, error);
}

Problem problem_of_loop(const Problem *problem, const Loop *loop) {
    Problem part = *problem;
    part.layers = g_array_new(FALSE, FALSE, sizeof(Layer));
    part.loops = g_array_new(FALSE, FALSE, sizeof(Loop));
    g_autofree bool *is_at_hand = g_new0(bool, problem->graph->nodes->len);
    for (guint i = 0; i < loop->layers->len; i++) {
        const Layer *layer = problem_layer(problem, g_array_index(loop->layers, guint, i));
        g_array_ref(layer->plans);
        g_array_append_vals(part.layers, layer, 1);
        is_at_hand[layer->node->id] = true;
    }
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    for (guint i = 0; i < part.layers->len; i++) {
        const Layer *layer = problem_layer(&part, i);
        for (int k = 0; k <= layer->node->input_count; k++) {
            const Node *source =
                k < layer->node->input_count ? source_of(layer->node->inputs[k]) : layer->returned;
            if (source && !is_at_hand[source->id]) {
                g_ptr_array_add(inputs, (void *)source);
                is_at_hand[source->id] = true;
            }
        }
    }
    part.inputs = ports_for(inputs);
    part.outputs = g_ptr_array_new();
    part.is_part = true;
    part.options.bus = BUS_AXI_STREAM;
    return part;
}

void problem_clear(Problem *problem) {
    g_array_unref(problem->loops);
    for (guint i = 0; i < problem->layers->len; i++)
        g_array_unref(problem_layer(problem, i)->plans);
    g_array_unref(problem->layers);
    g_ptr_array_unref(problem->inputs);
    g_ptr_array_unref(problem->outputs);
}

Instance problem_instance(const Problem *problem, const Prices *prices, bool wants_contents) {
    Instance instance = instance_new(problem->family, wants_contents);
    instance.luts_per_block = prices->block;
    instance.luts_per_large_block = prices->large_block;
    instance.loadable_weights = problem->options.loadable_weights;
    return instance;
}

Usage instance_usage(const Instance *instance) {
    return (Usage){instance->cost, (double)(instance->weight_bits + instance->activation_bits) / 8};
}

Usage usage_add(Usage a, Usage b, double times) {
    return (Usage){resources_add(a.resources, resources_times(b.resources, times)),
                   a.bytes + b.bytes * times};
}

bool usage_within(Usage usage, Usage limits) {
    Resources used = usage.resources, most = limits.resources;
    return used.dsps <= most.dsps && used.luts <= most.luts && used.ffs <= most.ffs &&
           used.ram_blocks <= most.ram_blocks && used.large_ram_blocks <= most.large_ram_blocks &&
           usage.bytes <= limits.bytes;
}

double usage_price(Usage usage, const Prices *prices) {
    Resources used = usage.resources;
    return used.luts + used.ffs * LUTS_PER_FLIP_FLOP + used.dsps * prices->dsp +
           used.ram_blocks * prices->block + used.large_ram_blocks * prices->large_block +
           usage.bytes * (byte_price + prices->byte);
}

Beat port_beat(const Problem *problem, const Node *node, int stream_bits) {
    if (problem->options.bus == BUS_DNEURO)
        return (Beat){node->shape.channels, node->shape.channels};
    return (Beat){MAX(1, stream_bits / 8 / node_code_bytes(node)), shape_size(node->shape)};
}

int port_beat_cycles(const Problem *problem, const Node *node, int stream_bits) {
    if (problem->options.bus == BUS_DNEURO)
        return 1;
    if (problem->options.bus == BUS_MEMORY_MAPPED)
        return REGISTER_ACCESS_CYCLES;
    return (int)ceil_div(node_code_bytes(node), stream_bits / 8);
}

int64_t port_frame_cycles(const Problem *problem, const Node *node, int stream_bits) {
    int64_t beats = beat_count(port_beat(problem, node, stream_bits), shape_size(node->shape));
    return beats * port_beat_cycles(problem, node, stream_bits);
}

static int64_t busiest_port(const Problem *problem, const GPtrArray *ports, int stream_bits) {
    int64_t cycles = 1;
    for (guint i = 0; i < ports->len; i++)
        cycles = MAX(cycles, port_frame_cycles(problem, port_node(ports, i), stream_bits));
    return cycles;
}

int64_t port_cycles(const Problem *problem, int stream_bits) {
    int64_t inputs = busiest_port(problem, problem->inputs, stream_bits);
    int64_t outputs = busiest_port(problem, problem->outputs, stream_bits);
    return MAX(inputs, outputs);
}

int port_stream_bits(const Problem *problem, int64_t cycles) {
    if (problem->options.bus == BUS_MEMORY_MAPPED)
        return REGISTER_BITS;
    if (problem->options.stream_bits)
        return problem->options.stream_bits;
    int bits = NARROWEST_BUS_BITS;
    while (bits < WIDEST_BUS_BITS && port_cycles(problem, bits) > cycles)
        bits *= 2;
    return bits;
}

int64_t allowed_cycles(const DesignOptions *options) {
    double cycles = options->fps ? options->clock_mhz * 1e6 / options->fps : INFINITY;
    return (int64_t)fmin(cycles, (double)UNBOUNDED_CYCLES);
}
