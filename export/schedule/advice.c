#include "export/schedule/advice.h"

#include "export/rtl/bus/shell_cost.h"
#include "export/schedule/mixed/choose.h"
#include "export/schedule/search.h"

#include <math.h>

// A set of these is a remedy.
typedef enum {
    MORE_DSPS = 1 << 0,
    MORE_MEMORY = 1 << 1,
    OTHER_PORT = 1 << 2,
    LOADED_WEIGHTS = 1 << 3,
    WINOGRAD = 1 << 4,
    NO_PINS = 1 << 5,
    AUTOMATIC_DRAM = 1 << 6,
    NO_LOADED_WEIGHTS = 1 << 7,
    ANY_RATE = 1 << 8, // the last resort
    LAST_CHANGE = ANY_RATE,
} Change;

// Slower rates to try, 1% apart, as the search may not find the very design again that it refused.
enum { RATE_ATTEMPTS = 5 };
// A clock that is higher by more than this factor is no remedy.
static const double most_overclocking = 2;

// `usage` may be NULL.
static bool find_design(const Graph *graph, const DesignOptions *options, Usage *usage) {
    if (!design_options_check(options, NULL))
        return false;
    if (mixture_is_possible(graph, options, usage))
        return true;
    if (options->dram_use == DRAM_ON || dataflow_is_hopeless(graph, options))
        return false;
    g_auto(Problem) problem = {0};
    if (!problem_init(&problem, graph, options, NULL))
        return false;
    g_autoptr(Network) network = search_any_design(&problem);
    if (network && usage)
        *usage = network->usage;
    return network != NULL;
}

bool advice_is_possible(const Graph *graph, const DesignOptions *options) {
    return find_design(graph, options, NULL);
}

// The narrowest AXI4-Stream, from 32 bits, that carries frames at the wanted rate, or the widest.
static int sufficient_stream_bits(const Graph *graph, const DesignOptions *options) {
    Problem on_streams = problem_of_ports(graph, options);
    on_streams.options.bus = BUS_AXI_STREAM;
    int bits = REGISTER_BITS;
    while (bits < MAX_STREAM_BITS && port_cycles(&on_streams, bits) > allowed_cycles(options))
        bits *= 2;
    return bits;
}

static unsigned possible_changes(const Graph *graph, const DesignOptions *options) {
    bool has_registers = options->bus != BUS_DNEURO;
    bool has_large_rams = options->device->capacity.large_ram_blocks > 0;
    int stream_bits = options->bus == BUS_MEMORY_MAPPED ? 0 : options->stream_bits;
    bool port_matters = (options->fps || stream_bits > REGISTER_BITS) &&
                        stream_bits != sufficient_stream_bits(graph, options);
    bool has_dram = options->dram.ports > 0;
    return (has_dram && options->dram_use != DRAM_AUTO ? AUTOMATIC_DRAM : 0) |
           (has_dram && options->loadable_weights ? NO_LOADED_WEIGHTS : 0) |
           (has_dram && !has_registers ? OTHER_PORT : 0) |
           (options->dsps && options->dsps < options->device->capacity.dsps ? MORE_DSPS : 0) |
           (options->memory_bytes ? MORE_MEMORY : 0) |
           (has_registers && port_matters ? OTHER_PORT : 0) |
           (has_registers && has_large_rams && !options->loadable_weights ? LOADED_WEIGHTS : 0) |
           (options->no_winograd ? WINOGRAD : 0) | (options->pin_count ? NO_PINS : 0);
}

// Tries `changes`, and on success leaves them in `options`. A budget is first lifted, and then set
// to what the design took.
static bool try_changes(const Graph *graph, DesignOptions *options, unsigned changes) {
    DesignOptions changed = *options;
    if (changes & ANY_RATE)
        changed.fps = 0;
    if (changes & MORE_DSPS)
        changed.dsps = 0;
    if (changes & MORE_MEMORY)
        changed.memory_bytes = 0;
    if (changes & OTHER_PORT) {
        changed.bus = BUS_AXI_STREAM;
        changed.stream_bits = sufficient_stream_bits(graph, &changed);
    }
    changed.loadable_weights |= (changes & LOADED_WEIGHTS) != 0;
    changed.loadable_weights &= !(changes & NO_LOADED_WEIGHTS);
    if (changes & AUTOMATIC_DRAM)
        changed.dram_use = DRAM_AUTO;
    changed.no_winograd &= !(changes & WINOGRAD);
    if (changes & NO_PINS)
        changed.pin_count = 0;
    Usage usage;
    if (!find_design(graph, &changed, &usage))
        return false;
    if (changes & MORE_DSPS)
        changed.dsps = (int)fmax(usage.resources.dsps, options->dsps);
    if (changes & MORE_MEMORY)
        changed.memory_bytes = 1024 * (int64_t)ceil(usage.bytes / 1024);
    if ((changes & (MORE_DSPS | MORE_MEMORY)) && !find_design(graph, &changed, NULL))
        return false;
    *options = changed;
    return true;
}

// What the user must do to get from the options `before` to those `after`.
static char *describe_changes(const DesignOptions *before, const DesignOptions *after) {
    GString *text = g_string_new(NULL);
    if (after->dsps != before->dsps)
        g_string_append_printf(text, " --dsps %d", after->dsps);
    if (after->memory_bytes != before->memory_bytes)
        g_string_append_printf(text, " --memory %" G_GINT64_FORMAT "K", after->memory_bytes / 1024);
    if (after->bus != before->bus)
        g_string_append(text, " --bus axi-stream");
    if (after->stream_bits != before->stream_bits)
        g_string_append_printf(text, " --stream-bits %d", after->stream_bits);
    if (after->dram_use != before->dram_use)
        g_string_append(text, " --dram auto");
    if (after->loadable_weights && !before->loadable_weights)
        g_string_append(text, " --loadable-weights");
    if (before->loadable_weights && !after->loadable_weights)
        g_string_append_printf(text, "%s leaving out --loadable-weights", text->len ? " and" : "");
    if (after->no_winograd != before->no_winograd)
        g_string_append_printf(text, "%s leaving out --no-winograd", text->len ? " and" : "");
    if (after->pin_count != before->pin_count)
        g_string_append_printf(text, "%s leaving out the pins", text->len ? " and" : "");
    if (after->fps != before->fps)
        g_string_append_printf(text, "%s leaving out --fps", text->len ? " and" : "");
    return g_strchug(g_string_free(text, FALSE));
}

// Makes all of `changes`, and then takes back each one that is not needed. NULL if they do not
// help.
static char *least_remedy(const Graph *graph, const DesignOptions *options, unsigned changes) {
    DesignOptions best = *options;
    if (!changes || !try_changes(graph, &best, changes))
        return NULL;
    for (unsigned change = LAST_CHANGE; change; change >>= 1) {
        unsigned fewer = changes & ~change;
        DesignOptions changed = *options;
        if (fewer && fewer != changes && try_changes(graph, &changed, fewer)) {
            changes = fewer;
            best = changed;
        }
    }
    return describe_changes(options, &best);
}

// To four significant digits, by floor or ceil.
static double round_digits(double value, double (*to_whole)(double)) {
    double unit = pow(10, floor(log10(value)) - 3);
    return to_whole(value / unit) * unit;
}

// Accepts the speed that is within reach: by a lower frame rate, or else by a higher clock.
static char *rate_remedy(const Graph *graph, const DesignOptions *options,
                         const Shortfall *shortfall, bool by_clock) {
    double cycles = (double)shortfall->least_cycles;
    // The DRAM does not get faster with the clock.
    if (by_clock && shortfall->is_with_dram)
        return NULL;
    for (int attempt = 0; attempt < RATE_ATTEMPTS; attempt++) {
        // Half a cycle more keeps the rounding of the printed figure from mattering.
        double allowed = (cycles + 0.5) * (1 + 0.01 * attempt);
        DesignOptions changed = *options;
        if (by_clock)
            changed.clock_mhz = round_digits(options->fps * allowed / 1e6, ceil);
        else
            changed.fps = round_digits(options->clock_mhz * 1e6 / allowed, floor);
        if (changed.clock_mhz > most_overclocking * options->clock_mhz)
            return NULL;
        if (by_clock)
            changed.dram_use = DRAM_OFF;
        // The search for a rate ends with the very mixture that it has just refused.
        if (shortfall->is_with_dram || find_design(graph, &changed, NULL))
            return by_clock ? g_strdup_printf("--clock %.10g", changed.clock_mhz)
                            : g_strdup_printf("--fps %.10g", changed.fps);
    }
    return NULL;
}

static void add_remedy(GPtrArray *remedies, char *remedy) {
    if (remedy)
        g_ptr_array_add(remedies, remedy);
}

void advice_on_options(const Graph *graph, const DesignOptions *options, const Shortfall *shortfall,
                       GPtrArray *remedies) {
    unsigned changes = possible_changes(graph, options);
    guint known = remedies->len;
    for (unsigned change = 1; change <= LAST_CHANGE; change <<= 1)
        add_remedy(remedies, least_remedy(graph, options, changes & change));
    bool are_several = changes & (changes - 1);
    if (remedies->len == known && are_several)
        add_remedy(remedies, least_remedy(graph, options, changes));
    if (shortfall->least_cycles) {
        add_remedy(remedies, rate_remedy(graph, options, shortfall, false));
        add_remedy(remedies, rate_remedy(graph, options, shortfall, true));
    }
    if (remedies->len == known && options->fps)
        add_remedy(remedies, least_remedy(graph, options, changes | ANY_RATE));
}

// The entry in the list for the device or board that the options now have, or NULL.
static char *try_target(const Graph *graph, DesignOptions options, bool may_lift_limits) {
    const char *name = options.board ? options.board : options.device->name;
    if (find_design(graph, &options, NULL))
        return g_strdup(name);
    unsigned changes = possible_changes(graph, &options);
    g_autofree char *remedy = least_remedy(graph, &options, changes & LOADED_WEIGHTS);
    if (!remedy && may_lift_limits && (changes & ~LOADED_WEIGHTS))
        remedy = least_remedy(graph, &options, changes);
    if (!remedy && may_lift_limits && options.fps)
        remedy = least_remedy(graph, &options, changes | ANY_RATE);
    if (!remedy)
        return NULL;
    return g_strdup_printf("%s (%s %s)", name, *remedy == '-' ? "with" : "by", remedy);
}

// Frees the entries, of which some may be NULL.
static char *join_entries(char **entries, int count) {
    GString *list = g_string_new(NULL);
    for (int i = 0; i < count; i++) {
        if (entries[i])
            g_string_append_printf(list, "%s%s", list->len ? ", " : "", entries[i]);
        g_free(entries[i]);
    }
    return g_string_free(list, list->len == 0);
}

char *advice_on_devices(const Graph *graph, const DesignOptions *options, bool may_lift_limits) {
    int count;
    const Device *devices = device_table(&count);
    g_autofree char **entries = g_new0(char *, count);
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < count; i++) {
        DesignOptions moved = *options;
        design_options_set_device(&moved, &devices[i]);
        entries[i] = try_target(graph, moved, may_lift_limits);
    }
    return join_entries(entries, count);
}

char *advice_on_boards(const Graph *graph, const DesignOptions *options) {
    int count;
    const Board *boards = board_table(&count);
    g_autofree char **entries = g_new0(char *, count);
    for (int i = 0; i < count; i++) {
        DesignOptions moved = *options;
        design_options_set_board(&moved, &boards[i]);
        if (mixture_is_possible(graph, &moved, NULL))
            entries[i] = g_strdup(boards[i].name);
    }
    return join_entries(entries, count);
}
