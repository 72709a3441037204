#include "export/schedule/search.h"

#include "export/schedule/allocate.h"
#include "export/schedule/hasten.h"
#include "export/schedule/shortfall.h"

#include <math.h>

enum { DEFAULT_DSPS = 128 };

// With a shorter latency than this many intervals, no slower design can make up for its interval.
enum { LONG_LATENCY_FRAMES = 3 };

// Where logic or RAM limits a design, its interval is found to within this factor.
static const double interval_precision = 1.01;

// Lavish plans must bring the interval down to this share of what it is without them.
static const double lavish_interval_share = 0.875;

static Network *build(const Problem *problem, const GArray *choices, int stream_bits) {
    Network *network = network_new(problem, choices, stream_bits);
    network_size_buffers(network);
    network_describe(network, false);
    // Constants that depend on the weights are exact only with the contents.
    if (usage_within(network->usage, problem->limits))
        network_describe(network, true);
    return network;
}

static bool fits(const Network *network) {
    return usage_within(network->usage, network->problem->limits);
}

// Makes whatever ran short dearer by `factor`. False if no price can help.
static bool reprice(const Problem *problem, Usage usage, double factor, Prices *prices) {
    Resources used = usage.resources, most = problem->limits.resources;
    // No choice of plans halves what a design stores.
    if (usage.bytes > 2 * most_storage_bytes(problem->options.device))
        return false;
    double logic = fmax(used.luts / most.luts, used.ffs / most.ffs);
    double blocks = used.ram_blocks / most.ram_blocks;
    if (logic > 1) { // prices are in LUTs, so logic gets dearer as all else gets cheaper
        prices->dsp /= factor * factor;
        prices->block /= factor;
        prices->large_block /= factor;
    }
    if (blocks > 1)
        prices->block *= factor;
    if (used.large_ram_blocks > most.large_ram_blocks)
        prices->large_block *= factor;
    if (usage.bytes > problem->limits.bytes)
        prices->byte = fmax(prices->byte, 0.25) * factor;
    // Moving memories between logic and blocks cannot help if both are far too short, unless some
    // can go to large RAMs.
    return fmin(logic, blocks) < 1.25 || most.large_ram_blocks > 0;
}

static Network *build_at_prices(const Problem *problem, Prices prices, int64_t cycles) {
    Problem priced = *problem;
    priced.prices = prices;
    g_autoptr(GArray) choices = allocate_choices(&priced, cycles);
    Network *network = build(&priced, choices, port_stream_bits(problem, cycles));
    network->problem = problem;
    return network;
}

// The design that takes at most `cycles`, which the DSP budget must allow. If no prices make it
// fit, this is the one at the usual prices.
static Network *try_interval(const Problem *problem, int64_t cycles) {
    static const double factors[] = {3, 3, 2, 2, 1.5, 1.3, 1.2, 1.1};
    Prices prices = problem->prices;
    g_autoptr(Network) usual = build_at_prices(problem, prices, cycles);
    if (fits(usual))
        return g_steal_pointer(&usual);
    Usage usage = usual->usage;
    for (size_t i = 0; i < G_N_ELEMENTS(factors); i++) {
        if (!reprice(problem, usage, factors[i], &prices))
            break;
        g_autoptr(Network) network = build_at_prices(problem, prices, cycles);
        if (fits(network))
            return g_steal_pointer(&network);
        usage = network->usage;
    }
    return g_steal_pointer(&usual);
}

// The fastest design that fits, given that one of `too_few` cycles, which takes `too_much`, does
// not.
static Network *slow_until_it_fits(const Problem *problem, int64_t too_few, Usage too_much,
                                   Shortfall *shortfall, GError **error) {
    Network *best = try_interval(problem, UNBOUNDED_CYCLES);
    if (!fits(best)) {
        shortfall_of_resources(best, shortfall, error);
        network_free(best);
        return NULL;
    }
    while ((double)best->interval > (double)(too_few + 1) * interval_precision) {
        // Bisects the ratio, but stays near the fast end, where the answer mostly lies.
        double geometric_mean = sqrt((double)(too_few + 1) * (double)best->interval);
        int64_t middle = llround(fmin(1.5 * (double)too_few + 1, geometric_mean));
        Network *network = try_interval(problem, middle);
        if (fits(network)) {
            network_free(best);
            best = network;
        } else {
            too_few = middle;
            too_much = network->usage;
            network_free(network);
        }
    }
    best->faster_usage = too_much;
    return best;
}

// Allows lavish plans if they gain enough on the `shortest` interval without them, or if the frame
// rate needs them. Returns the shortest interval that is then possible.
static int64_t weigh_lavish_plans(Problem *problem, int64_t least_cycles, int64_t shortest) {
    int64_t worthwhile = (int64_t)(lavish_interval_share * (double)shortest);
    if (problem->options.fps)
        worthwhile = MAX(worthwhile, allowed_cycles(&problem->options));
    if (worthwhile >= shortest || worthwhile < least_cycles)
        return shortest;
    Problem lavish = *problem;
    lavish.allows_lavish_plans = true;
    if (allocate_least_dsps(&lavish, worthwhile) > problem->limits.resources.dsps)
        return shortest;
    problem->allows_lavish_plans = true;
    return allocate_shortest_interval(problem, least_cycles);
}

// Settles the DSP budget, and finds the fewest cycles per frame that it and the ports allow.
static bool find_shortest_interval(Problem *problem, int64_t *shortest, Shortfall *shortfall,
                                   GError **error) {
    int64_t least_cycles = port_cycles(problem, port_stream_bits(problem, 0));
    double least = allocate_least_dsps(problem, UNBOUNDED_CYCLES);
    double *budget = &problem->limits.resources.dsps;
    if (!isfinite(least))
        return shortfall_of_pins(problem, shortfall, error);
    if (!isfinite(*budget) && !problem->options.fps)
        *budget = fmax(DEFAULT_DSPS, least);
    if (least > *budget) {
        // LUTs only stand in for the missing DSPs, so a smaller budget never gives a faster design.
        Problem just_enough = *problem;
        just_enough.limits.resources.dsps = least;
        least_cycles = allocate_shortest_interval(&just_enough, least_cycles);
        problem->allows_lut_multipliers = true;
        least = allocate_least_dsps(problem, UNBOUNDED_CYCLES);
    }
    if (least > *budget)
        return shortfall_of_dsps(problem, least, shortfall, error);
    *shortest = allocate_shortest_interval(problem, least_cycles);
    *shortest = weigh_lavish_plans(problem, least_cycles, *shortest);
    return true;
}

// The cheapest design within `cycles` if that fits, or else the fastest that does.
static Network *fastest_design(const Problem *problem, int64_t cycles, Shortfall *shortfall,
                               GError **error) {
    Network *network = try_interval(problem, cycles);
    if (fits(network))
        return network;
    Usage too_much = network->usage;
    network_free(network);
    return slow_until_it_fits(problem, cycles, too_much, shortfall, error);
}

static Network *cheapest_design(const Problem *problem, int64_t shortest, Shortfall *shortfall,
                                GError **error) {
    int64_t cycles = allowed_cycles(&problem->options);
    g_autoptr(Network) network = fastest_design(problem, MAX(shortest, cycles), shortfall, error);
    if (network && network->interval <= cycles)
        return g_steal_pointer(&network);
    if (network)
        shortfall_of_speed(network, shortfall, error);
    return NULL;
}

// Spends what the design leaves of the limits on its latency. Takes the network over.
static Network *hastened(const Problem *problem, Network *start) {
    g_autoptr(Network) network = start;
    Problem priced = *problem;
    priced.prices = network->prices;
    network->problem = &priced;
    g_autoptr(GArray) choices = hasten(network);
    network->problem = problem;
    g_autoptr(Network) quicker = choices ? build(&priced, choices, network->stream_bits) : NULL;
    if (!quicker || !fits(quicker))
        return g_steal_pointer(&network);
    quicker->problem = problem;
    quicker->faster_usage = network->faster_usage;
    return g_steal_pointer(&quicker);
}

// The interval counts twice.
static double slowness(const Network *network) {
    return pow((double)network->interval, 2) * (double)network_latency(network, LATENCY_DETAILED);
}

// Beyond a pixel a cycle, the last bit of speed can take large tiles and all the DSPs, which costs
// far more latency than it gains. So this also tries the next slower rate that is a whole number of
// pixels a cycle. Takes the network over.
static Network *balanced(const Problem *problem, Network *fastest) {
    int64_t pixels = shape_pixels(port_node(problem->inputs, 0)->shape);
    int64_t pixels_per_cycle = pixels / fastest->interval;
    int64_t cycles = pixels_per_cycle ? ceil_div(pixels, pixels_per_cycle) : 0;
    if (cycles <= fastest->interval ||
        network_latency(fastest, LATENCY_DETAILED) < LONG_LATENCY_FRAMES * fastest->interval)
        return fastest;
    Network *slower = try_interval(problem, cycles);
    if (fits(slower))
        slower = hastened(problem, slower);
    bool is_better = fits(slower) && slowness(slower) < slowness(fastest);
    if (is_better)
        slower->faster_usage = fastest->faster_usage;
    network_free(is_better ? fastest : slower);
    return is_better ? slower : fastest;
}

Network *search_design(Problem *problem, Shortfall *shortfall, GError **error) {
    int64_t shortest = 0;
    if (!find_shortest_interval(problem, &shortest, shortfall, error))
        return NULL;
    if (problem->options.fps)
        return cheapest_design(problem, shortest, shortfall, error);
    Network *network = fastest_design(problem, shortest, shortfall, error);
    if (!network || problem->allows_lut_multipliers)
        return network;
    return balanced(problem, hastened(problem, network));
}

// Tries the intervals that search_design starts from: that of the frame rate, or else both ends.
Network *search_any_design(Problem *problem) {
    int64_t shortest = 0;
    int64_t longest = allowed_cycles(&problem->options);
    if (!find_shortest_interval(problem, &shortest, &(Shortfall){0}, NULL))
        return NULL;
    // Multipliers in LUTs are chosen to reach `shortest`, and may do better than that.
    if (shortest > longest && !problem->allows_lut_multipliers)
        return NULL;
    g_autoptr(Network) slow = try_interval(problem, MAX(shortest, longest));
    if (fits(slow) && slow->interval <= longest)
        return g_steal_pointer(&slow);
    if (problem->options.fps || slow->usage.bytes > most_storage_bytes(problem->options.device))
        return NULL;
    g_autoptr(Network) fast = try_interval(problem, shortest);
    return fits(fast) ? g_steal_pointer(&fast) : NULL;
}

Network *search_within(const Problem *problem, int64_t cycles) {
    if (port_cycles(problem, port_stream_bits(problem, cycles)) > cycles ||
        allocate_least_dsps(problem, cycles) > problem->limits.resources.dsps)
        return NULL;
    g_autoptr(Network) network = try_interval(problem, cycles);
    return fits(network) ? g_steal_pointer(&network) : NULL;
}

Network *search_slowest(Problem *problem, Shortfall *shortfall, GError **error) {
    double budget = problem->limits.resources.dsps;
    problem->allows_lut_multipliers = allocate_least_dsps(problem, UNBOUNDED_CYCLES) > budget;
    double least = allocate_least_dsps(problem, UNBOUNDED_CYCLES);
    if (least > budget) {
        shortfall_of_dsps(problem, least, shortfall, error);
        return NULL;
    }
    g_autoptr(Network) network = try_interval(problem, UNBOUNDED_CYCLES);
    if (fits(network))
        return g_steal_pointer(&network);
    shortfall_of_resources(network, shortfall, error);
    return NULL;
}
