#include "export/schedule/mixed/choose.h"

#include "export/schedule/mixed/balance.h"
#include "export/schedule/mixed/candidates.h"
#include "export/schedule/mixed/step_loops.h"
#include "export/schedule/shortfall.h"

#include <float.h>
#include <math.h>

// At most so many mixtures get a real program.
enum { FINALISTS = 6 };

// An estimate of the engine's cycles is off by at most about this factor.
static const double estimate_error = 1.1;

// The cycles of a program are predicted to within this factor, those of a dataflow stage exactly.
static const double prediction_error = 1.05;

// Longer heads are not tried once so many in a row are worse than the best by this factor.
enum { MOST_LOSERS = 3 };
static const double clear_loss = 1.02;

// No head makes a mixture more than this many times better.
static const double most_gain_by_head = 4;

// The share of the RAM blocks that the weights of a head may take, and those of a tail.
static const double head_weight_share = 0.6, tail_weight_share = 0.05;

typedef struct {
    Mixture *mixture;
    double score; // by estimates, until it has a program
} Entry;

typedef struct {
    MixContext *context;
    GArray *entries; // Entry, the best first
    Shortfall *shortfall;
    GError *first_error;
    LoopPlace loops; // of the cuts that are being entered
} Contest;

static void clear_entry(void *entry) {
    mixture_free(((Entry *)entry)->mixture);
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

// Returns the mixture's score, which is infinite if it is not built.
static double enter(Contest *contest, int head_end, int tail_start) {
    MixContext *context = contest->context;
    Cut *cut = cut_new(context->graph, head_end, tail_start, contest->loops);
    if (!cut)
        return INFINITY;
    // Only the plainest cut says why nothing is built.
    bool is_plain =
        head_end == 0 && tail_start == (int)context->graph->nodes->len && !contest->first_error;
    GError **error = is_plain ? &contest->first_error : NULL;
    Shortfall *shortfall = is_plain ? contest->shortfall : &(Shortfall){0};
    g_autoptr(Mixture) mixture = mixture_new(context, cut, shortfall, error);
    if (!mixture)
        return INFINITY;
    if (!balance_by_estimates(context, mixture, best_score(contest))) {
        refuse_engine(context, mixture, shortfall, error);
        return INFINITY;
    }
    Entry entry = {mixture, mixture_score(context, mixture)};
    // Estimates err most where a long head leaves little RAM, so such a head must beat all shorter
    // ones.
    if (contest->entries->len && entry.score >= best_score(contest))
        return entry.score;
    mixture = NULL;
    g_array_prepend_val(contest->entries, entry);
    g_array_set_size(contest->entries, MIN(contest->entries->len, FINALISTS));
    return entry.score;
}

static double block_bytes(const MixContext *context) {
    const RamShape *shape = context->options.device->family->ram_shapes;
    return context->limits.resources.ram_blocks * ram_shape_bits(shape) / shape->blocks / 8;
}

// The tail is chosen first, since it is small and hardly depends on the head.
static void enter_heads_and_tails(Contest *contest, bool tries_heads, double to_beat) {
    const MixContext *context = contest->context;
    const Graph *graph = context->graph;
    int tail_start = (int)graph->nodes->len;
    enter(contest, 0, tail_start);
    if (context->options.dram_use == DRAM_ON)
        return;
    g_autoptr(GArray) starts =
        candidate_tail_starts(graph, tail_weight_share * block_bytes(context));
    for (guint i = 0; i < starts->len; i++) {
        double best = best_score(contest);
        if (enter(contest, 0, g_array_index(starts, int, i)) < best)
            tail_start = g_array_index(starts, int, i);
    }
    if (!tries_heads || !contest->entries->len || best_score(contest) > most_gain_by_head * to_beat)
        return;
    g_autoptr(GArray) ends =
        candidate_head_ends(graph, tail_start, head_weight_share * block_bytes(context));
    int losers = 0; // in a row
    for (guint i = 0; i < ends->len && losers < MOST_LOSERS; i++) {
        double score = enter(contest, g_array_index(ends, int, i), tail_start);
        losers = score > clear_loss * best_score(contest) ? losers + 1 : 0;
    }
}

// A step of an unrolled loop takes far longer than one in a dataflow stage, unless its weights
// leave that stage no room. So it is only tried where it could win.
static void enter_cuts(Contest *contest, bool tries_heads, double to_beat) {
    static const double least_node_cycles = 30; // several nodes may share one instruction
    const MixContext *context = contest->context;
    g_autofree bool *is_unrollable = g_new0(bool, context->graph->nodes->len);
    double nodes = (double)mark_unrollable_loops(context->graph, is_unrollable);
    if (nodes == 0 || context->options.dram_use != DRAM_ON)
        enter_heads_and_tails(contest, tries_heads, to_beat);
    double most_cycles = context->options.fps ? (double)allowed_cycles(&context->options)
                                              : fmin(best_score(contest), to_beat);
    contest->loops = LOOPS_IN_ENGINE;
    if (nodes > 0 && (!contest->entries->len || least_node_cycles * nodes < most_cycles))
        enter_heads_and_tails(contest, tries_heads, to_beat);
}

static Contest contest_new(MixContext *context, Shortfall *shortfall) {
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_array_set_clear_func(entries, clear_entry);
    return (Contest){context, entries, shortfall, NULL, LOOPS_IN_DATAFLOW};
}

static void contest_clear(Contest *contest) {
    g_array_unref(contest->entries);
    g_clear_error(&contest->first_error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Contest, contest_clear)

// Times a program for each entry that could still win. An estimate is seldom too high.
static Entry *best_by_programs(Contest *contest) {
    Entry *winner = NULL;
    for (guint i = 0; i < contest->entries->len; i++) {
        Entry *entry = &g_array_index(contest->entries, Entry, i);
        if (winner && entry->score >= winner->score)
            break;
        if (!mixture_choose_engine(contest->context, entry->mixture, EFFORT_ONE_PROGRAM))
            continue;
        entry->score = mixture_score(contest->context, entry->mixture);
        if (!winner || entry->score < winner->score)
            winner = entry;
    }
    return winner;
}

// The mixture with the best score, which may be infinite. It is not compiled.
static Mixture *hold_contest(MixContext *context, double to_beat, Shortfall *shortfall,
                             GError **error) {
    g_auto(Contest) contest = contest_new(context, shortfall);
    enter_cuts(&contest, true, to_beat);
    if (best_score(&contest) > estimate_error * to_beat)
        return NULL;
    if (contest.entries->len && isinf(best_score(&contest))) // not even by estimates
        return g_steal_pointer(&g_array_index(contest.entries, Entry, 0).mixture);
    Entry *winner = best_by_programs(&contest);
    if (winner && balance_by_programs(context, winner->mixture)) {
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
    if (!mixture || !mixture_compile(context, mixture, shortfall, rival ? NULL : error))
        return NULL;
    return g_steal_pointer(&mixture);
}

bool mixture_is_allowed(const Graph *graph, const DesignOptions *options) {
    if (!options->dram.ports || options->dram_use == DRAM_OFF || dram_obstacle(options))
        return false;
    g_autoptr(Cut) cut = cut_new(graph, 0, (int)graph->nodes->len, LOOPS_IN_ENGINE);
    return cut != NULL;
}

// Whether the DRAM would hold all weights and tensors several times over.
static bool has_ample_dram(const Graph *graph, const Dram *dram) {
    static const double safety = 8; // for padding, whole bytes and double buffers
    double bytes = 0;
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        bytes += node_weight_bytes(node) + (double)(node_frame_bytes(node) + DRAM_PAGE_BYTES);
    }
    return safety * bytes < (double)dram->bytes;
}

bool mixture_is_possible(const Graph *graph, const DesignOptions *options, Usage *usage) {
    if (!mixture_is_allowed(graph, options))
        return false;
    DesignOptions demanding = *options;
    // Any rate above 0 asks for the cheapest design.
    demanding.fps = fmax(estimate_error * options->fps, DBL_MIN);
    g_auto(MixContext) context;
    mix_context_init(&context, graph, &demanding);
    g_auto(Contest) contest = contest_new(&context, &(Shortfall){0});
    enter_cuts(&contest, false, INFINITY);
    if (isinf(best_score(&contest)))
        return false;
    Mixture *best = g_array_index(contest.entries, Entry, 0).mixture;
    if (!has_ample_dram(graph, &options->dram) &&
        !mixture_compile(&context, best, &(Shortfall){0}, NULL))
        return false;
    if (usage)
        *usage = usage_add(mixture_usage(&context, best), context.shell, 1);
    return true;
}
