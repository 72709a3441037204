#include "export/schedule/allocate.h"

#include "export/schedule/loops/ladder.h"

#include <math.h>

static guint first_layer(const Loop *loop) {
    return g_array_index(loop->layers, guint, 0);
}

// Fills `least` per layer and returns the sum. Here and below, a loop's first layer stands for all
// of it, and its other layers take nothing.
static double least_per_layer(const Problem *problem, int64_t cycles, double *least) {
    double total = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : total)
    for (guint i = 0; i < problem->layers->len; i++) {
        const Layer *layer = problem_layer(problem, i);
        least[i] = layer->is_in_loop ? 0 : layer_least_dsps(problem, layer, cycles);
        total += least[i];
    }
    for (guint i = 0; i < problem->loops->len; i++) {
        const Loop *loop = problem_loop(problem, i);
        least[first_layer(loop)] = loop_least_dsps(problem, loop, cycles);
        total += least[first_layer(loop)];
    }
    return total;
}

double allocate_least_dsps(const Problem *problem, int64_t cycles) {
    g_autofree double *least = g_new(double, problem->layers->len);
    return least_per_layer(problem, cycles, least);
}

static bool is_affordable(const Problem *problem, int64_t cycles) {
    double dsps = allocate_least_dsps(problem, cycles);
    return isfinite(dsps) && dsps <= problem->limits.resources.dsps;
}

int64_t allocate_shortest_interval(const Problem *problem, int64_t least) {
    int64_t too_few = least - 1, enough = least;
    while (!is_affordable(problem, enough)) {
        too_few = enough;
        enough *= 4;
    }
    while (enough - too_few > 1) {
        int64_t middle = too_few + (enough - too_few) / 2;
        if (is_affordable(problem, middle))
            enough = middle;
        else
            too_few = middle;
    }
    return enough;
}

// DSPs beyond those of the layer's leanest choice.
static int extra_dsps(const GArray *choices, guint index) {
    return (int)(g_array_index(choices, Choice, index).usage.resources.dsps -
                 g_array_index(choices, Choice, 0).usage.resources.dsps);
}

// A multiple-choice knapsack over the `spare` DSPs that the leanest choices leave.
static GArray *pick_cheapest(const Problem *problem, GArray *const *choices, int spare) {
    guint count = problem->layers->len;
    size_t states = (size_t)spare + 1;
    g_autofree double *price = g_new0(double, states); // of the layers so far, by DSPs to spend
    g_autofree guint *picks = g_new(guint, count * states);
    for (guint layer = 0; layer < count; layer++)
        for (int dsps = spare; dsps >= 0; dsps--) {
            double lowest = INFINITY;
            for (guint i = 0; i < choices[layer]->len && extra_dsps(choices[layer], i) <= dsps;
                 i++) {
                double total =
                    price[dsps - extra_dsps(choices[layer], i)] +
                    usage_price(g_array_index(choices[layer], Choice, i).usage, &problem->prices);
                if (total < lowest) {
                    lowest = total;
                    picks[layer * states + dsps] = i;
                }
            }
            price[dsps] = lowest;
        }
    GArray *picked = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(Choice)), count);
    for (guint layer = count; layer-- > 0;) {
        guint pick = picks[layer * states + spare];
        g_array_index(picked, Choice, layer) = g_array_index(choices[layer], Choice, pick);
        spare -= extra_dsps(choices[layer], pick);
    }
    return picked;
}

// As layer_choices gives them, but with only a usage.
static void offer_rungs(const Problem *problem, const Loop *loop, ChoiceLimits limits,
                        GArray *choices) {
    g_autoptr(GPtrArray) rungs = loop_rungs(problem, loop, limits.cycles);
    g_array_set_size(choices, 0);
    for (guint i = 0; i < rungs->len; i++) {
        Choice choice = {.usage = ((const Rung *)g_ptr_array_index(rungs, i))->usage};
        g_array_append_val(choices, choice);
    }
    choices_keep_frontier(choices, problem->prices, limits.dsps);
}

// Gives each layer of the loop its choice, from the cheapest rung with the DSPs that were picked.
static void take_rung(const Problem *problem, const Loop *loop, int64_t cycles, GArray *picked) {
    g_autoptr(GPtrArray) rungs = loop_rungs(problem, loop, cycles);
    double dsps = g_array_index(picked, Choice, first_layer(loop)).usage.resources.dsps;
    double lowest = INFINITY;
    for (guint i = 0; i < rungs->len; i++) {
        const Rung *rung = g_ptr_array_index(rungs, i);
        double price = usage_price(rung->usage, &problem->prices);
        if (rung->usage.resources.dsps > dsps || price >= lowest)
            continue;
        lowest = price;
        for (guint k = 0; k < loop->layers->len; k++)
            g_array_index(picked, Choice, g_array_index(loop->layers, guint, k)) =
                g_array_index(rung->choices, Choice, k);
    }
}

GArray *allocate_choices(const Problem *problem, int64_t cycles) {
    guint count = problem->layers->len;
    g_autofree double *least = g_new(double, count);
    double spare = problem->limits.resources.dsps - least_per_layer(problem, cycles, least);
    if (isnan(spare) || spare < 0) // not a number if the budget and the need are both infinite
        return NULL;
    g_autofree GArray **choices = g_new(GArray *, count);
#pragma omp parallel for schedule(dynamic)
    for (guint i = 0; i < count; i++) {
        ChoiceLimits limits = {.cycles = cycles, .dsps = least[i] + spare};
        const Layer *layer = problem_layer(problem, i);
        choices[i] = layer->is_in_loop
                         ? g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Choice)), 1)
                         : layer_choices(problem, layer, limits);
    }
    for (guint i = 0; i < problem->loops->len; i++) {
        guint first = first_layer(problem_loop(problem, i));
        ChoiceLimits limits = {.cycles = cycles, .dsps = least[first] + spare};
        offer_rungs(problem, problem_loop(problem, i), limits, choices[first]);
    }
    int useful = 0;
    for (guint i = 0; i < count; i++)
        useful += extra_dsps(choices[i], choices[i]->len - 1);
    GArray *picked = pick_cheapest(problem, choices, (int)fmin(spare, useful));
    for (guint i = 0; i < problem->loops->len; i++)
        take_rung(problem, problem_loop(problem, i), cycles, picked);
    for (guint i = 0; i < count; i++)
        g_array_unref(choices[i]);
    return picked;
}
