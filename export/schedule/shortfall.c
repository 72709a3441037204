#include "export/schedule/shortfall.h"

#include "export/schedule/allocate.h"
#include "export/schedule/loops/ladder.h"
#include "export/schedule/schedule.h"

#include <inttypes.h>
#include <math.h>
#include <stddef.h>

enum { LAYERS_NAMED = 3 };

typedef struct {
    const char *unit;
    size_t offset; // of a double in Usage
} Measure;

static const Measure measures[] = {
    {"LUTs", offsetof(Usage, resources.luts)},
    {"flip-flops", offsetof(Usage, resources.ffs)},
    {"RAM blocks", offsetof(Usage, resources.ram_blocks)},
    {"large RAM blocks", offsetof(Usage, resources.large_ram_blocks)},
    {"bytes of memory", offsetof(Usage, bytes)},
};

static double amount(Usage usage, const Measure *measure) {
    return *(const double *)((const char *)&usage + measure->offset);
}

static void append_largest_layers(GString *text, const Network *network, const Measure *measure) {
    guint count = network->choices->len;
    g_autofree double *amounts = g_new0(double, count);
    for (guint i = 0; i < network->components->len; i++) {
        const Component *component = network_component(network, i);
        if (component->layer >= 0)
            amounts[component->layer] += amount(instance_usage(&component->instance), measure);
    }
    for (guint rank = 0; rank < MIN(count, LAYERS_NAMED); rank++) {
        guint largest = 0;
        for (guint i = 1; i < count; i++)
            largest = amounts[i] > amounts[largest] ? i : largest;
        if (amounts[largest] <= 0)
            return;
        g_string_append_printf(text, "%s'%s' %.0f", rank ? ", " : "; most in ",
                               network_choice(network, (int)largest)->unit.node->name,
                               ceil(amounts[largest]));
        amounts[largest] = 0;
    }
}

static const Measure *scarcest(Usage usage, Usage limits) {
    const Measure *worst = measures;
    for (const Measure *measure = measures; measure < measures + G_N_ELEMENTS(measures); measure++)
        if (amount(usage, measure) / fmax(amount(limits, measure), 1e-9) >
            amount(usage, worst) / fmax(amount(limits, worst), 1e-9))
            worst = measure;
    return worst;
}

static char *find_port(const Problem *problem, const GPtrArray *ports, const char *side,
                       int stream_bits, int64_t cycles) {
    for (guint i = 0; i < ports->len; i++) {
        const Port *port = g_ptr_array_index(ports, i);
        if (port_frame_cycles(problem, port->node, stream_bits) == cycles)
            return g_strdup_printf("%s port '%s'", side, port->name);
    }
    return NULL;
}

char *shortfall_port_taking(const Problem *problem, int stream_bits, int64_t cycles) {
    char *input = find_port(problem, problem->inputs, "input", stream_bits, cycles);
    return input ? input : find_port(problem, problem->outputs, "output", stream_bits, cycles);
}

char *shortfall_slowest_port(const Network *network) {
    return shortfall_port_taking(network->problem, network->stream_bits, network->interval);
}

// The first layer that has no plan within `cycles`, or NULL.
static const Layer *layer_beyond(const Problem *problem, int64_t cycles) {
    for (guint i = 0; i < problem->layers->len; i++)
        if (!isfinite(layer_least_dsps(problem, problem_layer(problem, i), cycles)))
            return problem_layer(problem, i);
    return NULL;
}

// The first loop that no number of DSPs would bring within `cycles`, or NULL.
static const Loop *loop_beyond(const Problem *problem, int64_t cycles) {
    Problem unlimited = *problem;
    unlimited.limits.resources.dsps = INFINITY;
    for (guint i = 0; i < problem->loops->len; i++)
        if (!isfinite(loop_least_dsps(&unlimited, problem_loop(problem, i), cycles)))
            return problem_loop(problem, i);
    return NULL;
}

char *shortfall_speed_limit(const Network *network) {
    const Problem *problem = network->problem;
    if (problem->options.fps && network->interval <= allowed_cycles(&problem->options))
        return g_strdup("--fps");
    if (network->interval <= port_cycles(problem, port_stream_bits(problem, 0)))
        return shortfall_slowest_port(network);
    const Layer *layer = layer_beyond(problem, network->interval - 1);
    if (layer)
        return g_strdup_printf("%slayer '%s'", layer->pin ? "pinned " : "", layer->node->name);
    const Loop *loop = loop_beyond(problem, network->interval - 1);
    if (loop)
        return g_strdup_printf("loop through '%s'", loop_feedback(problem, loop)->name);
    if (usage_within(network->faster_usage, problem->limits))
        return g_strdup(LIMITED_BY_DSPS);
    return g_strdup(scarcest(network->faster_usage, problem->limits)->unit);
}

bool shortfall_of_resources(const Network *smallest, Shortfall *shortfall, GError **error) {
    Usage limits = smallest->problem->limits;
    const Measure *worst = scarcest(smallest->usage, limits);
    g_snprintf(shortfall->summary, sizeof shortfall->summary, "needs %.0f %s of %.0f",
               ceil(amount(smallest->usage, worst)), worst->unit, floor(amount(limits, worst)));
    g_autoptr(GString) text = g_string_new("the model does not fit, even at its slowest:");
    for (const Measure *measure = measures; measure < measures + G_N_ELEMENTS(measures);
         measure++) {
        double used = ceil(amount(smallest->usage, measure)), most = floor(amount(limits, measure));
        if (used <= most)
            continue;
        g_string_append_printf(text, "\n  %.0f %s short: it takes %.0f of a usable %.0f",
                               used - most, measure->unit, used, most);
        append_largest_layers(text, smallest, measure);
    }
    return fail(error, "%s", text->str);
}

bool shortfall_of_speed(const Network *fastest, Shortfall *shortfall, GError **error) {
    g_autofree char *limit = shortfall_speed_limit(fastest);
    return shortfall_of_rate(&fastest->problem->options, fastest->interval, limit, shortfall,
                             error);
}

bool shortfall_of_rate(const DesignOptions *options, int64_t cycles, const char *limit,
                       Shortfall *shortfall, GError **error) {
    double fps = options->clock_mhz * 1e6 / (double)cycles;
    g_snprintf(shortfall->summary, sizeof shortfall->summary, "%.1f frames/s, by %s", fps, limit);
    shortfall->least_cycles = cycles;
    return fail(error,
                "%.10g frames per second is out of reach: a frame takes %" PRId64
                " cycles, which is %.1f per second at %g MHz, limited by the %s",
                options->fps, cycles, fps, options->clock_mhz, limit);
}

bool shortfall_of_dsps(const Problem *problem, double needed, Shortfall *shortfall,
                       GError **error) {
    double budget = problem->limits.resources.dsps;
    g_snprintf(shortfall->summary, sizeof shortfall->summary, "needs %.0f DSPs of %.0f", needed,
               budget);
    return fail(error, "the model needs at least %.0f DSPs and the budget is %.0f", needed, budget);
}

bool shortfall_of_pins(const Problem *problem, Shortfall *shortfall, GError **error) {
    g_strlcpy(shortfall->summary, "cannot have the pinned parallelism", sizeof shortfall->summary);
    return fail(error,
                "layer '%s' cannot have the pinned parallelism: the kernel's height and width must "
                "be multiples of their pins, and a depthwise layer has as many inputs as outputs",
                layer_beyond(problem, UNBOUNDED_CYCLES)->node->name);
}
