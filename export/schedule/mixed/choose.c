#include "export/schedule/mixed/choose.h"

#include "export/schedule/mixed/balance.h"
#include "export/schedule/mixed/candidates.h"
#include "export/schedule/shortfall.h"

#include <math.h>

// The mixtures with the best estimates get real programs.
enum { FINALISTS = 2 };

// An estimate of the engine's cycles is off by at most about this factor.
static const double estimate_error = 1.1;

// The cycles of a program are predicted to within this factor, those of a dataflow stage exactly.
static const double prediction_error = 1.05;

// No head makes a mixture more than this many times better.
static const double most_gain_by_head = 4;

// The share of the RAM blocks that the weights of a head may take, and those of a tail.
static const double head_weight_share = 0.6, tail_weight_share = 0.05;

typedef struct {
    Mixture *mixture;
    double score; // by estimates
} Entry;

typedef struct {
    MixContext *context;
    GArray *entries; // Entry, the best first
    Shortfall *shortfall;
    GError *first_error;
} Contest;

static void clear_entry(void *entry) {
    mixture_free(((Entry *)entry)->mixture);
}

static int by_score(const void *a, const void *b) {
    double first = ((const Entry *)a)->score, second = ((const Entry *)b)->score;
    return (first > second) - (first < second);
}

static double best_score(const Contest *contest) {
    return contest->entries->len ? g_array_index(contest->entries, Entry, 0).score : INFINITY;
}

static bool refuse_engine(const MixContext *context, const Mixture *mixture, Shortfall *shortfall,
                          GError **error) {
    Usage left = usage_add(context->limits, mixture_dataflow_usage(mixture), -1);
    Resources most = left.resources;
    g_strlcpy(shortfall->summary, "no shared engine fits", sizeof shortfall->summary);
    g_autofree char *budget =
        isfinite(left.bytes) ? g_strdup_printf(", with %.0f bytes of memory", left.bytes) : NULL;
    return fail(error,
                "no shared engine for this model fits the usable %.0f DSPs, %.0f LUTs, %.0f "
                "flip-flops and %.0f RAM blocks%s",
                most.dsps, most.luts, most.ffs, most.ram_blocks, budget ? budget : "");
}

// Returns whether the mixture is the best so far.
static bool enter(Contest *contest, int head_end, int tail_start) {
    MixContext *context = contest->context;
    Cut *cut = cut_new(context->graph, head_end, tail_start);
    if (!cut)
        return false;
    // Only the plainest cut says why nothing is built.
    bool is_plain = head_end == 0 && tail_start == (int)context->graph->nodes->len;
    GError **error = is_plain ? &contest->first_error : NULL;
    Shortfall *shortfall = is_plain ? contest->shortfall : &(Shortfall){0};
    g_autoptr(Mixture) mixture = mixture_new(context, cut, shortfall, error);
    if (!mixture)
        return false;
    double best = best_score(contest);
    if (!balance_by_estimates(context, mixture, best))
        return refuse_engine(context, mixture, shortfall, error);
    Entry entry = {mixture, mixture_score(context, mixture)};
    mixture = NULL;
    g_array_append_val(contest->entries, entry);
    g_array_sort(contest->entries, by_score);
    g_array_set_size(contest->entries, MIN(contest->entries->len, FINALISTS));
    return entry.score < best;
}

static double block_bytes(const MixContext *context) {
    const RamShape *shape = context->options.device->family->ram_shapes;
    return context->limits.resources.ram_blocks * ram_shape_bits(shape) / shape->blocks / 8;
}

// The tail is chosen first, since it is small and hardly depends on the head.
static void enter_cuts(Contest *contest, bool tries_heads, double to_beat) {
    const MixContext *context = contest->context;
    const Graph *graph = context->graph;
    int tail_start = (int)graph->nodes->len;
    enter(contest, 0, tail_start);
    if (context->options.dram_use == DRAM_ON)
        return;
    g_autoptr(GArray) starts =
        candidate_tail_starts(graph, tail_weight_share * block_bytes(context));
    for (guint i = 0; i < starts->len; i++)
        if (enter(contest, 0, g_array_index(starts, int, i)))
            tail_start = g_array_index(starts, int, i);
    if (!tries_heads || !contest->entries->len || best_score(contest) > most_gain_by_head * to_beat)
        return;
    g_autoptr(GArray) ends =
        candidate_head_ends(graph, tail_start, head_weight_share * block_bytes(context));
    for (guint i = 0; i < ends->len; i++)
        enter(contest, g_array_index(ends, int, i), tail_start);
}

static Contest contest_new(MixContext *context, Shortfall *shortfall) {
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_array_set_clear_func(entries, clear_entry);
    return (Contest){context, entries, shortfall, NULL};
}

static void contest_clear(Contest *contest) {
    g_array_unref(contest->entries);
    g_clear_error(&contest->first_error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Contest, contest_clear)

// The mixture with the best score, which may be infinite. It is not compiled.
static Mixture *hold_contest(MixContext *context, double to_beat, Shortfall *shortfall,
                             GError **error) {
    g_auto(Contest) contest = contest_new(context, shortfall);
    enter_cuts(&contest, true, to_beat);
    double cutoff = estimate_error * fmin(to_beat, best_score(&contest));
    if (best_score(&contest) > cutoff)
        return NULL;
    Entry *winner = NULL;
    for (guint i = 0; i < contest.entries->len; i++) {
        Entry *entry = &g_array_index(contest.entries, Entry, i);
        if (winner && entry->score > cutoff)
            break;
        if (!balance_by_programs(context, entry->mixture))
            continue;
        entry->score = mixture_score(context, entry->mixture);
        if (!winner || entry->score < winner->score)
            winner = entry;
    }
    if (winner) {
        *shortfall = (Shortfall){0};
        return g_steal_pointer(&winner->mixture);
    }
    if (contest.first_error)
        g_propagate_error(error, g_steal_pointer(&contest.first_error));
    else
        refuse_engine(context, g_array_index(contest.entries, Entry, 0).mixture, shortfall, error);
    return NULL;
}

// The score that a mixture must come below. Its cycles are less certain than the rival's.
static double rival_score(const MixContext *context, const Network *rival) {
    if (!rival)
        return INFINITY;
    if (!context->options.fps)
        return (double)rival->interval / prediction_error;
    Prices prices = design_prices(&context->options);
    return usage_price(usage_add(rival->usage, context->shell, -1), &prices);
}

// The cheapest mixtures have missed the frame rate, but the fastest may still reach it.
static Mixture *fastest_for_rate(const MixContext *context, Shortfall *shortfall, GError **error) {
    DesignOptions any_rate = context->options;
    any_rate.fps = 0;
    g_auto(MixContext) unhurried;
    mix_context_init(&unhurried, context->graph, &any_rate);
    g_autoptr(Mixture) fastest = hold_contest(&unhurried, INFINITY, shortfall, error);
    if (!fastest)
        return NULL;
    int64_t interval = mixture_interval(context, fastest);
    if (interval <= allowed_cycles(&context->options))
        return g_steal_pointer(&fastest);
    const char *limit = interval == context->port_cycles ? "bus" : "shared engine";
    shortfall_of_rate(&context->options, interval, limit, shortfall, error);
    shortfall->is_with_dram = true;
    return NULL;
}

Mixture *mixture_choose(MixContext *context, const Network *rival, Shortfall *shortfall,
                        GError **error) {
    double to_beat = rival_score(context, rival);
    g_autoptr(Mixture) mixture = hold_contest(context, to_beat, shortfall, rival ? NULL : error);
    if (mixture && mixture_score(context, mixture) >= to_beat) {
        g_clear_pointer(&mixture, mixture_free);
        if (!rival)
            mixture = fastest_for_rate(context, shortfall, error);
    }
    if (!mixture || !mixture_compile(context, mixture, rival ? NULL : error))
        return NULL;
    return g_steal_pointer(&mixture);
}

bool mixture_is_allowed(const Graph *graph, const DesignOptions *options) {
    if (!options->dram.ports || options->dram_use == DRAM_OFF || dram_obstacle(options))
        return false;
    g_autoptr(Cut) cut = cut_new(graph, 0, (int)graph->nodes->len);
    return cut != NULL;
}

bool mixture_is_possible(const Graph *graph, const DesignOptions *options, Usage *usage) {
    if (!mixture_is_allowed(graph, options))
        return false;
    DesignOptions demanding = *options;
    demanding.fps *= estimate_error;
    g_auto(MixContext) context;
    mix_context_init(&context, graph, &demanding);
    g_auto(Contest) contest = contest_new(&context, &(Shortfall){0});
    enter_cuts(&contest, false, INFINITY);
    if (isinf(best_score(&contest)))
        return false;
    const Mixture *best = g_array_index(contest.entries, Entry, 0).mixture;
    if (usage)
        *usage = usage_add(mixture_usage(&context, best), context.shell, 1);
    return true;
}
