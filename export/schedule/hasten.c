// Greedy: the layer whose next faster plan saves the most latency for its price goes first. A worth
// is brought up to date only when it comes out on top.
#include "export/schedule/hasten.h"

#include "export/schedule/choices.h"

#include <math.h>

// A faster plan takes at most this share of the cycles.
static const double speed_step = 0.8;
// It must cut the latency by at least this much for each part by which it raises the price.
static const double least_worth = 0.25;
// Steps of the timing model to spend in all, which keeps large images quick to schedule.
static const double most_work = 2e7;

typedef struct {
    Choice choice;
    int64_t latency; // of the design with it
    double worth;    // infinite until it is known
    bool is_listed, is_current;
} Offer;

typedef struct {
    const Network *start;
    GArray *choices;
    Usage usage;
    int64_t latency;
    double work;
} Hastening;

static int64_t latency_with(Hastening *state, guint layer, const Choice *choice) {
    g_autoptr(GArray) choices = g_array_copy(state->choices);
    g_array_index(choices, Choice, layer) = *choice;
    g_autoptr(Network) network =
        network_new(state->start->problem, choices, state->start->stream_bits);
    for (guint i = 0; i < network->timing.actors->len; i++)
        state->work += (double)g_array_index(network->timing.actors, Actor, i).steps;
    return network_latency(network);
}

static Usage usage_with(const Hastening *state, guint layer, const Choice *choice) {
    Usage without = usage_add(state->usage, g_array_index(state->choices, Choice, layer).usage, -1);
    return usage_add(without, choice->usage, 1);
}

static bool find_faster(const Hastening *state, guint layer, Choice *faster) {
    const Problem *problem = state->start->problem;
    const Choice *current = &g_array_index(state->choices, Choice, layer);
    double most_dsps = current->usage.resources.dsps + problem->limits.resources.dsps -
                       state->usage.resources.dsps;
    int64_t cycles = (int64_t)((double)unit_cycles(&current->unit) * speed_step);
    g_autoptr(GArray) choices =
        layer_choices(problem, problem_layer(problem, layer), cycles, most_dsps);
    if (choices->len)
        *faster = g_array_index(choices, Choice, choices->len - 1);
    return choices->len > 0;
}

static void appraise(Hastening *state, guint layer, Offer *offer) {
    const Problem *problem = state->start->problem;
    offer->is_current = true;
    offer->worth = 0;
    if (!offer->is_listed && !find_faster(state, layer, &offer->choice))
        return;
    offer->is_listed = true;
    Usage usage = usage_with(state, layer, &offer->choice);
    if (!usage_within(usage, problem->limits))
        return;
    offer->latency = latency_with(state, layer, &offer->choice);
    double growth =
        usage_price(usage, &problem->prices) / usage_price(state->usage, &problem->prices) - 1;
    offer->worth = (1 - (double)offer->latency / (double)state->latency) / fmax(growth, 1e-4);
}

GArray *hasten(const Network *network) {
    guint count = network->choices->len;
    g_autoptr(GArray) choices = g_array_copy(network->choices);
    Hastening state = {network, choices, network->usage, network_latency(network), 0};
    g_autofree Offer *offers = g_new(Offer, count);
    for (guint i = 0; i < count; i++)
        offers[i] = (Offer){.worth = INFINITY};
    bool changed = false;
    while (count && state.work < most_work) {
        guint best = 0;
        for (guint i = 1; i < count; i++)
            best = offers[i].worth > offers[best].worth ? i : best;
        Offer *offer = &offers[best];
        if (offer->worth < least_worth)
            break;
        if (!offer->is_current) {
            appraise(&state, best, offer);
            continue;
        }
        state.usage = usage_with(&state, best, &offer->choice);
        state.latency = offer->latency;
        g_array_index(choices, Choice, best) = offer->choice;
        changed = true;
        *offer = (Offer){.worth = INFINITY};
        for (guint i = 0; i < count; i++)
            offers[i].is_current = false;
    }
    return changed ? g_steal_pointer(&choices) : NULL;
}
