#include "export/schedule/problem.h"

#include "export/rtl/bus/shell_cost.h"
#include "export/units/kinds.h"
#include "ir/ops/conv.h"
#include "ir/ops/input.h"
#include "ir/ops/reshape.h"

#include <math.h>
#include <string.h>

enum { NARROWEST_BUS_BITS = 32, WIDEST_BUS_BITS = 128 }; // that are chosen unasked

// First prices, in LUTs. They are preferences of the search, and no reported figure holds them.
static const double dsp_price = 150;
static const double unlimited_block_price = 256; // a device's own follows from its LUTs per block
static const double byte_price = 0.02;           // only settles ties

// Logic is estimated, and a placer needs slack. Where LUTs and flip-flops share cells, many
// flip-flops take a cell of their own.
static double usable_logic(const Family *family) {
    return family->shares_cells ? 0.68 : 0.9;
}

static bool check_accumulators(const Problem *problem, GError **error) {
    const Layer *widest = NULL;
    int most_bits = 0;
    int allowed = problem->options.accumulator_bits;
    for (guint i = 0; i < problem->layers->len; i++) {
        const Layer *layer = problem_layer(problem, i);
        int bits = plan_accumulator_bits(&g_array_index(layer->plans, Plan, 0));
        if (bits > most_bits) {
            most_bits = bits;
            widest = layer;
        }
    }
    if (!allowed || !widest || most_bits <= allowed)
        return true;
    return fail(error,
                "layer '%s' could overflow an accumulator of %d bits; give --accumulator-bits %d "
                "(AccumulationNbBits in a --config), or leave the width to the compiler",
                widest->node->name, allowed, most_bits);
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

static void set_limits(Problem *problem) {
    const DesignOptions *options = &problem->options;
    Resources capacity = options->device->capacity;
    problem->prices = (Prices){.dsp = dsp_price, .block = unlimited_block_price};
    if (isfinite(capacity.luts) && capacity.ram_blocks > 0)
        problem->prices.block = capacity.luts / capacity.ram_blocks / 2;
    // A device without large RAMs gets a price for them that nothing will pay. So does the default
    // device, whose designs should suit any part, unless its weights are to be loaded.
    bool offers_large = capacity.large_ram_blocks > 0 &&
                        (isfinite(capacity.large_ram_blocks) || options->loadable_weights);
    double blocks_per_large = offers_large ? 2 : 1e9;
    problem->prices.large_block = blocks_per_large * problem->prices.block;
    capacity.luts *= usable_logic(problem->family);
    capacity.ffs *= usable_logic(problem->family);
    if (options->dsps)
        capacity.dsps = fmin(capacity.dsps, options->dsps);
    problem->limits =
        (Usage){capacity, options->memory_bytes ? (double)options->memory_bytes : INFINITY};
}

bool problem_init(Problem *problem, const Graph *graph, const DesignOptions *options,
                  GError **error) {
    *problem = (Problem){.graph = graph,
                         .options = *options,
                         .family = options->device->family,
                         .layers = g_array_new(FALSE, FALSE, sizeof(Layer))};
    set_limits(problem);
    PlanRules rules = {problem->family, options->no_winograd};
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        if (node->op == &input_operator || node->op == &reshape_operator)
            continue;
        Layer layer = {node, list_all_plans(node, &rules), NULL};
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
    return check_accumulators(problem, error);
}

void problem_clear(Problem *problem) {
    for (guint i = 0; i < problem->layers->len; i++)
        g_array_unref(problem_layer(problem, i)->plans);
    g_array_unref(problem->layers);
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
    for (guint i = 0; i < ports->len; i++) {
        const Node *node = ((const Port *)g_ptr_array_index(ports, i))->node;
        cycles = MAX(cycles, port_frame_cycles(problem, node, stream_bits));
    }
    return cycles;
}

int64_t port_cycles(const Problem *problem, int stream_bits) {
    int64_t inputs = busiest_port(problem, problem->graph->inputs, stream_bits);
    int64_t outputs = busiest_port(problem, problem->graph->outputs, stream_bits);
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

int64_t allowed_cycles(const Problem *problem) {
    const DesignOptions *options = &problem->options;
    double cycles = options->fps ? options->clock_mhz * 1e6 / options->fps : INFINITY;
    return (int64_t)fmin(cycles, (double)UNBOUNDED_CYCLES);
}
