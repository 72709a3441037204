#include "export/schedule/shortfall.h"

#include "export/schedule/allocate.h"
#include "export/schedule/choices.h"

#include <math.h>
#include <stddef.h>

enum { LAYERS_NAMED = 3 };

typedef struct {
    const char *unit;
    size_t offset; // of a double in Usage
} Measure;

static double amount(Usage usage, const Measure *measure) {
    return *(const double *)((const char *)&usage + measure->offset);
}

static void append_largest_layers(GString *text, const Network *network, const Measure *measure) {
    guint count = network->choices->len;
    g_autofree double *amounts = g_new0(double, count);
    for (guint i = 0; i < network->blocks->len; i++) {
        const Block *block = network_block(network, i);
        if (block->layer >= 0)
            amounts[block->layer] += amount(instance_usage(&block->instance), measure);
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

static bool smallest_fits(const Problem *problem, const Device *device, bool loadable) {
    DesignOptions options = problem->options;
    options.device = device;
    options.dsps = 0;
    options.loadable_weights = loadable;
    g_auto(Problem) other = {0};
    if (!problem_init(&other, problem->graph, &options, NULL))
        return false;
    g_autoptr(GArray) choices = allocate_choices(&other, UNBOUNDED_CYCLES);
    if (!choices)
        return false;
    g_autoptr(Network) network = network_new(&other, choices, 32);
    network_size_buffers(network);
    network_describe(network, false);
    // Weights may spill from one kind of RAM to the other.
    Resources *used = &network->usage.resources;
    const RamShape *block = device->family->ram_shapes;
    double spill = fmax(0, used->large_ram_blocks - device->capacity.large_ram_blocks);
    used->large_ram_blocks -= spill;
    used->ram_blocks +=
        spill * ram_shape_bits(&device->family->large_ram) / ram_shape_bits(block) * block->blocks;
    return usage_within(network->usage, other.limits);
}

static void append_devices(GString *text, const Network *smallest) {
    const Problem *problem = smallest->problem;
    int count, found = 0;
    const Device *devices = device_table(&count);
    for (const Device *device = devices; device < devices + count; device++) {
        if (smallest->usage.bytes > most_storage_bytes(device))
            continue;
        bool as_is = smallest_fits(problem, device, problem->options.loadable_weights);
        bool loaded =
            !as_is && device->capacity.large_ram_blocks > 0 && smallest_fits(problem, device, true);
        if (as_is || loaded)
            g_string_append_printf(text, "%s%s%s", found++ ? ", " : "It would fit ", device->name,
                                   loaded ? " (with --loadable-weights)" : "");
    }
    g_string_append(text,
                    found ? ". " : "It fits none of the built-in devices within these limits. ");
}

bool shortfall_explain(const Network *smallest, GError **error) {
    static const Measure measures[] = {
        {"LUTs", offsetof(Usage, resources.luts)},
        {"flip-flops", offsetof(Usage, resources.ffs)},
        {"RAM blocks", offsetof(Usage, resources.ram_blocks)},
        {"large RAM blocks", offsetof(Usage, resources.large_ram_blocks)},
        {"bytes of memory", offsetof(Usage, bytes)},
    };
    const Problem *problem = smallest->problem;
    g_autoptr(GString) text = g_string_new("the model does not fit, even at its slowest:");
    for (const Measure *measure = measures; measure < measures + G_N_ELEMENTS(measures);
         measure++) {
        double used = ceil(amount(smallest->usage, measure)),
               most = floor(amount(problem->limits, measure));
        if (used <= most)
            continue;
        g_string_append_printf(text, "\n  %.0f %s short: it takes %.0f of a usable %.0f",
                               used - most, measure->unit, used, most);
        append_largest_layers(text, smallest, measure);
    }
    g_string_append_c(text, '\n');
    if (!problem->options.no_other_devices)
        append_devices(text, smallest);
    return fail(error,
                "%sFewer --bits, a smaller --input-shape or --stop-at make a design smaller.",
                text->str);
}

bool shortfall_explain_pins(const Problem *problem, GError **error) {
    const Layer *layer = problem_layer(problem, 0);
    while (isfinite(layer_least_dsps(problem, layer, UNBOUNDED_CYCLES)))
        layer++;
    return fail(error,
                "layer '%s' cannot have the pinned parallelism: the kernel's height and width must "
                "be multiples of their pins, and a depthwise layer has as many inputs as outputs",
                layer->node->name);
}
