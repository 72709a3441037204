// A greedy search. A speedup gives one layer another plan. Or it makes the slowest of all layers
// from one on faster, since in a chain of equally slow layers one alone gains little. The speedup
// that saves the most latency for its price goes first. Weighing a speedup is slow, so after each
// change the others keep their old worth, and one is weighed again only when it comes out on top.
#include "export/schedule/hasten.h"

#include "export/schedule/choices.h"

#include <math.h>

// A faster plan takes at most this share of the cycles.
static const double speed_step = 0.8;
// A speedup must cut the latency by at least this much for each part by which it raises the price.
static const double least_worth = 0.25;
// Steps of the timing model to spend in all, which keeps large images quick to schedule.
static const double most_work = 3e7;

// How a plan can shorten the latency. A tile's first pixel waits for its last, so small tiles help.
typedef enum { FASTER, SMALLER_TILE, CHANGE_COUNT } Change;

typedef struct {
    Change change;
    guint first, end; // the layers that it may change
    double worth;     // infinite until it is known
    bool is_current;  // `worth` was found after the last change
} Speedup;

// The cheapest plan that makes a change to a layer.
typedef struct {
    bool is_known, exists;
    Choice choice;
} Candidate;

typedef struct {
    GArray *choices;
    Usage usage;
    int64_t latency;
} Outcome;

typedef struct {
    const Network *start;
    Outcome now;
    Candidate (*candidates)[CHANGE_COUNT]; // per layer
    double work;                           // spent so far; see most_work
} Hastening;

static const Choice *choice_now(const Hastening *state, guint layer) {
    return &g_array_index(state->now.choices, Choice, layer);
}

static int64_t cycles_now(const Hastening *state, guint layer) {
    return unit_cycles(&choice_now(state, layer)->unit);
}

static Candidate cheapest_within(const Problem *problem, guint layer, ChoiceLimits limits) {
    g_autoptr(GArray) choices = layer_choices(problem, problem_layer(problem, layer), limits);
    Candidate found = {.is_known = true, .exists = choices->len > 0};
    if (found.exists)
        found.choice = g_array_index(choices, Choice, choices->len - 1);
    return found;
}

static Candidate find_candidate(const Hastening *state, guint layer, Change change) {
    const Problem *problem = state->start->problem;
    const Choice *now = choice_now(state, layer);
    int tile = now->unit.plan.tile_pixels;
    double dsps = now->usage.resources.dsps + problem->limits.resources.dsps -
                  state->now.usage.resources.dsps;
    if (change == SMALLER_TILE && tile < 2)
        return (Candidate){.is_known = true};
    if (change == SMALLER_TILE)
        return cheapest_within(problem, layer,
                               (ChoiceLimits){state->start->interval, dsps, tile / 2});

    // The tile grows only if there is no other way.
    int64_t cycles = (int64_t)((double)cycles_now(state, layer) * speed_step);
    Candidate found = cheapest_within(problem, layer, (ChoiceLimits){cycles, dsps, tile});
    if (found.exists || !tile)
        return found;
    return cheapest_within(problem, layer, (ChoiceLimits){cycles, dsps, 0});
}

static const Candidate *candidate(Hastening *state, guint layer, Change change) {
    Candidate *known = &state->candidates[layer][change];
    if (!known->is_known)
        *known = find_candidate(state, layer, change);
    return known;
}

// Returns false if the speedup changes nothing or exceeds a limit. The caller frees the choices.
static bool try_speedup(Hastening *state, const Speedup *speedup, Outcome *outcome) {
    const Problem *problem = state->start->problem;
    *outcome = (Outcome){g_array_copy(state->now.choices), state->now.usage, 0};
    int64_t slowest = 0;
    for (guint layer = speedup->first; layer < speedup->end; layer++)
        if (candidate(state, layer, speedup->change)->exists)
            slowest = MAX(slowest, cycles_now(state, layer));
    for (guint layer = speedup->first; layer < speedup->end; layer++) {
        const Candidate *next = candidate(state, layer, speedup->change);
        Choice *choice = &g_array_index(outcome->choices, Choice, layer);
        if (!next->exists || (double)cycles_now(state, layer) <= (double)slowest * speed_step)
            continue;
        outcome->usage = usage_add(outcome->usage, choice->usage, -1);
        outcome->usage = usage_add(outcome->usage, next->choice.usage, 1);
        *choice = next->choice;
    }
    state->work += outcome->choices->len;
    if (!slowest || !usage_within(outcome->usage, problem->limits))
        return false;
    g_autoptr(Network) network = network_new(problem, outcome->choices, state->start->stream_bits);
    for (guint i = 0; i < network->timing.actors->len; i++)
        state->work += 10 + (double)g_array_index(network->timing.actors, Actor, i).steps;
    state->work += (double)network->timing.work;
    outcome->latency = network_latency(network, LATENCY_ROUGH);
    // A faster plan may have a longer pipeline, which slows a loop down.
    return network->interval <= state->start->interval;
}

// The share of the latency that is saved, over the share by which the price grows.
static double worth(const Hastening *state, Change change, const Outcome *outcome) {
    const Prices *prices = &state->start->problem->prices;
    double growth = usage_price(outcome->usage, prices) / usage_price(state->now.usage, prices) - 1;
    double saving = 1 - (double)outcome->latency / (double)state->now.latency;
    // Smaller tiles read wider weights, which can move from RAM blocks into many LUTs at no price.
    double lut_growth = outcome->usage.resources.luts / state->now.usage.resources.luts - 1;
    if (change == SMALLER_TILE && saving < least_worth * lut_growth)
        return 0;
    return saving / fmax(growth, 1e-4);
}

static void adopt(Hastening *state, const Outcome *outcome) {
    Outcome before = state->now;
    state->now = *outcome;
    g_array_ref(state->now.choices);
    for (guint layer = 0; layer < before.choices->len; layer++) {
        const Unit *old = &g_array_index(before.choices, Choice, layer).unit;
        bool has_changed = cycles_now(state, layer) != unit_cycles(old) ||
                           choice_now(state, layer)->unit.plan.tile_pixels != old->plan.tile_pixels;
        for (Change change = 0; has_changed && change < CHANGE_COUNT; change++)
            state->candidates[layer][change].is_known = false;
    }
    g_array_unref(before.choices);
}

static GArray *list_speedups(guint layers) {
    GArray *speedups = g_array_new(FALSE, FALSE, sizeof(Speedup));
    for (guint layer = 0; layer < layers; layer++)
        for (Change change = 0; change < CHANGE_COUNT; change++) {
            Speedup speedup = {change, .first = layer, .end = layer + 1, .worth = INFINITY};
            g_array_append_val(speedups, speedup);
            speedup.end = layers;
            if (change == FASTER)
                g_array_append_val(speedups, speedup);
        }
    return speedups;
}

GArray *hasten(const Network *network) {
    guint layers = network->choices->len;
    int64_t first_latency = network_latency(network, LATENCY_ROUGH);
    g_autofree void *candidates = g_new0(Candidate, layers * CHANGE_COUNT);
    Hastening state = {
        network, {g_array_copy(network->choices), network->usage, first_latency}, candidates, 0};
    g_autoptr(GArray) list = list_speedups(layers);
    Speedup *speedups = (Speedup *)list->data;
    guint count = list->len;
    while (count && state.work < most_work) {
        // Among equals the last layers come first, as they are the cheapest to speed up.
        Speedup *best = speedups;
        for (Speedup *speedup = speedups; speedup < speedups + count; speedup++)
            if (speedup->worth >= best->worth)
                best = speedup;
        if (best->worth < least_worth && best->is_current)
            break;
        Outcome outcome;
        bool is_possible = try_speedup(&state, best, &outcome);
        if (best->is_current) {
            adopt(&state, &outcome);
            for (guint i = 0; i < count; i++)
                speedups[i].is_current = false;
        } else {
            best->worth = is_possible ? worth(&state, best->change, &outcome) : 0;
            best->is_current = true;
        }
        g_array_unref(outcome.choices);
    }
    if (state.now.latency == first_latency)
        g_clear_pointer(&state.now.choices, g_array_unref);
    return state.now.choices;
}
