// A ladder starts from the smallest plans, and each rung adds the speedup that saves the most
// cycles for its price. A loop has one at the usual prices, and one that is sparing with DSPs. They
// grow only as far as they are asked to.
#include "export/schedule/loops/ladder.h"

#include "export/schedule/network.h"

#include <math.h>

// A layer's next plan takes at most this share of the cycles.
static const double speed_step = 0.9;
// Unless a frame rate asks for it, a rung must cut the cycles by at least this much for each part
// by which it raises the price.
static const double least_worth = 0.1;
// How much dearer a DSP is on the sparing ladder.
static const double dsp_surcharge = 8;
// Beats of the timing model to spend on a ladder. After that only the slowest layers are sped up.
static const double most_work = 2e7;

// A ladder ends after so many speedups in a row that are not worth a rung.
enum { MOST_VAIN_SPEEDUPS = 6 };

// Along a chain, or on parallel paths, one layer alone gains nothing. So a speedup brings one layer
// to its next plan, and these others to the same speed.
typedef enum {
    SCOPE_ALONE,
    SCOPE_TWINS, // those of the same unit and speed
    SCOPE_ALIKE, // those with weights, or those without
    SCOPE_ALL,
    SCOPE_COUNT,
} Scope;

// The plans that a layer goes through, each faster than the one before.
typedef struct {
    GArray *choices; // Choice
    bool is_complete;
} Stairs;

// Plans for all layers, as the stair of each.
typedef struct {
    guint *stairs;
    double price;
    int64_t cycles;
} Position;

typedef struct {
    bool spares_dsps, allows_lut_multipliers;
    Problem part; // only the loop, with the prices of this ladder
    Stairs *stairs;
    Position now;
    GPtrArray *rungs; // Rung *, each faster than the one before
    int vain_speedups;
    double work; // spent so far; see most_work
} Ladder;

static guint layer_count(const Ladder *ladder) {
    return ladder->part.layers->len;
}

static int64_t choice_cycles(const Choice *choice) {
    return unit_cycles(&choice->unit);
}

// NULL above the last stair.
static const Choice *stair(Ladder *ladder, guint layer, guint index) {
    Stairs *stairs = &ladder->stairs[layer];
    if (index == stairs->choices->len && !stairs->is_complete) {
        ChoiceLimits limits = {.cycles = UNBOUNDED_CYCLES, .dsps = INFINITY};
        if (index > 0)
            limits.cycles =
                (int64_t)(speed_step * (double)choice_cycles(stair(ladder, layer, index - 1)));
        g_autoptr(GArray) choices =
            layer_choices(&ladder->part, problem_layer(&ladder->part, layer), limits);
        stairs->is_complete = choices->len == 0;
        if (choices->len)
            g_array_append_val(
                stairs->choices,
                g_array_index(choices, Choice, ladder->spares_dsps ? 0 : choices->len - 1));
    }
    return index < stairs->choices->len ? &g_array_index(stairs->choices, Choice, index) : NULL;
}

static GArray *choices_at(Ladder *ladder, const guint *stairs) {
    GArray *choices = g_array_sized_new(FALSE, FALSE, sizeof(Choice), layer_count(ladder));
    for (guint layer = 0; layer < layer_count(ladder); layer++)
        g_array_append_vals(choices, stair(ladder, layer, stairs[layer]), 1);
    return choices;
}

static Usage usage_at(Ladder *ladder, const guint *stairs) {
    Usage usage = {0};
    for (guint layer = 0; layer < layer_count(ladder); layer++)
        usage = usage_add(usage, stair(ladder, layer, stairs[layer])->usage, 1);
    return usage;
}

static void measure(Ladder *ladder, Position *position) {
    g_autoptr(GArray) choices = choices_at(ladder, position->stairs);
    g_autoptr(Network) network = network_new(&ladder->part, choices, MAX_STREAM_BITS);
    position->cycles = network->loop_interval;
    position->price = usage_price(usage_at(ladder, position->stairs), &ladder->part.prices);
    ladder->work += (double)network->timing.work;
}

static bool is_in_scope(Ladder *ladder, Scope scope, guint leader, guint layer) {
    const Choice *led = stair(ladder, leader, ladder->now.stairs[leader]);
    const Choice *own = stair(ladder, layer, ladder->now.stairs[layer]);
    if (scope == SCOPE_TWINS)
        return own->unit.plan.kind == led->unit.plan.kind &&
               choice_cycles(own) == choice_cycles(led);
    if (scope == SCOPE_ALIKE)
        return (node_macs(own->unit.node) > 0) == (node_macs(led->unit.node) > 0);
    return scope == SCOPE_ALL || layer == leader;
}

// The stairs after a speedup. The leader must have a next one.
static guint *sped_up(Ladder *ladder, Scope scope, guint leader) {
    guint *stairs = g_memdup2(ladder->now.stairs, layer_count(ladder) * sizeof *stairs);
    int64_t cycles = choice_cycles(stair(ladder, leader, stairs[leader] + 1));
    for (guint layer = 0; layer < layer_count(ladder); layer++)
        while (is_in_scope(ladder, scope, leader, layer) &&
               choice_cycles(stair(ladder, layer, stairs[layer])) > cycles &&
               stair(ladder, layer, stairs[layer] + 1))
            stairs[layer]++;
    return stairs;
}

// The share of the cycles that is saved, over the share by which the price grows.
static double worth(Position before, Position after) {
    double saving = 1 - (double)after.cycles / (double)before.cycles;
    return saving / fmax(after.price / before.price - 1, 1e-4);
}

// The worth of a speedup if every cycle that its layers save shortened the turn.
static double most_worth(Ladder *ladder, guint *stairs) {
    Position hoped = {stairs, usage_price(usage_at(ladder, stairs), &ladder->part.prices),
                      ladder->now.cycles};
    for (guint layer = 0; layer < layer_count(ladder); layer++) {
        hoped.cycles -= choice_cycles(stair(ladder, layer, ladder->now.stairs[layer]));
        hoped.cycles += choice_cycles(stair(ladder, layer, stairs[layer]));
    }
    return worth(ladder->now, hoped);
}

// The slowest layer that has a faster plan, or -1.
static int slowest_layer(Ladder *ladder) {
    int slowest = -1;
    int64_t most = 0;
    for (guint layer = 0; layer < layer_count(ladder); layer++) {
        int64_t cycles = choice_cycles(stair(ladder, layer, ladder->now.stairs[layer]));
        if (cycles > most && stair(ladder, layer, ladder->now.stairs[layer] + 1)) {
            slowest = (int)layer;
            most = cycles;
        }
    }
    return slowest;
}

// Many leaders and scopes come to the same speedup, so `tried` has the stairs of those so far.
static void weigh_speedup(Ladder *ladder, Scope scope, guint leader, GHashTable *tried,
                          Position *best) {
    g_autofree guint *stairs = sped_up(ladder, scope, leader);
    double to_beat = fmax(worth(ladder->now, *best), 0);
    if (!g_hash_table_add(tried, g_bytes_new(stairs, layer_count(ladder) * sizeof *stairs)) ||
        most_worth(ladder, stairs) <= to_beat)
        return;
    Position next = {.stairs = stairs};
    measure(ladder, &next);
    if (worth(ladder->now, next) <= to_beat)
        return;
    stairs = best->stairs;
    *best = next;
}

// If nothing gains, this speeds up the slowest layers, so that the next speedup may.
static Position best_speedup(Ladder *ladder, guint slowest) {
    Position best = {.stairs = sped_up(ladder, SCOPE_ALL, slowest)};
    measure(ladder, &best);
    g_autoptr(GHashTable) tried =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (Scope scope = 0; scope < SCOPE_COUNT; scope++)
        for (guint leader = 0; leader < layer_count(ladder) && ladder->work < most_work; leader++)
            if (stair(ladder, leader, ladder->now.stairs[leader] + 1))
                weigh_speedup(ladder, scope, leader, tried, &best);
    return best;
}

static const Rung *top_rung(const Ladder *ladder) {
    return g_ptr_array_index(ladder->rungs, ladder->rungs->len - 1);
}

static void add_rung(Ladder *ladder) {
    Rung rung = {choices_at(ladder, ladder->now.stairs), usage_at(ladder, ladder->now.stairs),
                 ladder->now.cycles};
    g_ptr_array_add(ladder->rungs, g_memdup2(&rung, sizeof rung));
    ladder->vain_speedups = 0;
}

// False if the ladder has ended.
static bool climb(Ladder *ladder) {
    int slowest = slowest_layer(ladder);
    if (slowest < 0 || ladder->vain_speedups == MOST_VAIN_SPEEDUPS)
        return false;
    Position next = best_speedup(ladder, (guint)slowest);
    g_free(ladder->now.stairs);
    ladder->now = next;
    const Rung *top = top_rung(ladder);
    Position last = {NULL, usage_price(top->usage, &ladder->part.prices), top->cycles};
    ladder->vain_speedups++;
    if (worth(last, next) > (ladder->part.options.fps ? 0 : least_worth))
        add_rung(ladder);
    return true;
}

static void rung_free(void *pointer) {
    g_array_unref(((Rung *)pointer)->choices);
    g_free(pointer);
}

static void ladder_free(void *pointer) {
    Ladder *ladder = pointer;
    for (guint layer = 0; layer < layer_count(ladder); layer++)
        g_array_unref(ladder->stairs[layer].choices);
    g_free(ladder->stairs);
    g_free(ladder->now.stairs);
    g_ptr_array_unref(ladder->rungs);
    problem_clear(&ladder->part);
    g_free(ladder);
}

// It has no rung if a layer has no plan, which a pin can cause.
static Ladder *ladder_new(const Problem *problem, const Loop *loop, bool spares_dsps) {
    guint count = loop->layers->len;
    Ladder *ladder = g_new(Ladder, 1);
    *ladder = (Ladder){.spares_dsps = spares_dsps,
                       .allows_lut_multipliers = problem->allows_lut_multipliers,
                       .part = problem_of_loop(problem, loop),
                       .stairs = g_new0(Stairs, count),
                       .now.stairs = g_new0(guint, count),
                       .rungs = g_ptr_array_new_with_free_func(rung_free)};
    if (spares_dsps)
        ladder->part.prices.dsp *= dsp_surcharge;
    bool has_plans = true;
    for (guint layer = 0; layer < count; layer++) {
        ladder->stairs[layer].choices = g_array_new(FALSE, FALSE, sizeof(Choice));
        has_plans &= stair(ladder, layer, 0) != NULL;
    }
    if (has_plans) {
        measure(ladder, &ladder->now);
        add_rung(ladder);
    }
    return ladder;
}

static Ladder *find_ladder(const Problem *problem, const Loop *loop, bool spares_dsps) {
    for (guint i = 0; i < loop->ladders->len; i++) {
        Ladder *ladder = g_ptr_array_index(loop->ladders, i);
        if (ladder->spares_dsps == spares_dsps &&
            ladder->allows_lut_multipliers == problem->allows_lut_multipliers)
            return ladder;
    }
    Ladder *ladder = ladder_new(problem, loop, spares_dsps);
    g_ptr_array_set_free_func(loop->ladders, ladder_free);
    g_ptr_array_add(loop->ladders, ladder);
    return ladder;
}

GPtrArray *loop_rungs(const Problem *problem, const Loop *loop, int64_t cycles) {
    GPtrArray *rungs = g_ptr_array_new();
    for (int spares_dsps = 0; spares_dsps < 2; spares_dsps++) {
        Ladder *ladder = find_ladder(problem, loop, spares_dsps);
        while (ladder->rungs->len && top_rung(ladder)->cycles > cycles &&
               top_rung(ladder)->usage.resources.dsps <= problem->limits.resources.dsps &&
               climb(ladder)) {
        }
        // Only the first that is fast enough, so that the answer does not depend on earlier ones.
        for (guint i = 0; i < ladder->rungs->len; i++) {
            Rung *rung = g_ptr_array_index(ladder->rungs, i);
            if (rung->cycles <= cycles) {
                g_ptr_array_add(rungs, rung);
                break;
            }
        }
    }
    return rungs;
}

double loop_least_dsps(const Problem *problem, const Loop *loop, int64_t cycles) {
    g_autoptr(GPtrArray) rungs = loop_rungs(problem, loop, cycles);
    double least = INFINITY;
    for (guint i = 0; i < rungs->len; i++)
        least = fmin(least, ((const Rung *)g_ptr_array_index(rungs, i))->usage.resources.dsps);
    return least;
}
