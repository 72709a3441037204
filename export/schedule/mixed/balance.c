#include "export/schedule/mixed/balance.h"

#include "export/schedule/search.h"

#include <math.h>

// A latency counts once it is longer than this many frame intervals.
static const double latency_frames = 2.2;

// The head's interval is found to within this factor.
static const double precision = 1.015;

// The head's share of the limits at most. The large RAMs are the engine's.
static const double head_dsps = 0.85, head_logic = 0.7, head_blocks = 0.8;

// A DSP that the head saves, by Winograd for one, goes to the engine, but so do the LUTs that this
// costs. So the head is tried at these multiples of the usual price of a DSP: at the later ones
// only while that helps, and it is within a factor of `close_call` of the best.
static const double dsp_price_factors[] = {10, 3, 1};
static const double close_call = 1.1;

// The cycles that the head is offered of the design's, since DRAM stalls it now and then.
static const double head_pace = 0.99;

double mixture_score(const MixContext *context, const Mixture *mixture) {
    int64_t interval = mixture_interval(context, mixture);
    if (!context->options.fps)
        return fmax((double)interval, (double)mixture_latency(context, mixture) / latency_frames);
    if (interval > allowed_cycles(&context->options))
        return INFINITY;
    Prices prices = design_prices(&context->options);
    return usage_price(mixture_usage(context, mixture), &prices);
}

// A head and the engine beside it.
typedef struct {
    Network *head;
    EngineChoice engine;
    double score;
} Balance;

typedef struct {
    const MixContext *context;
    Mixture *mixture;  // its head has no network between the trials
    double correction; // the engine's real cycles over its estimate
    Balance best;
} Balancer;

static void limit_head(const MixContext *context, Mixture *mixture) {
    Usage left = usage_add(context->limits, mixture_dataflow_usage(mixture), -1);
    Resources most = left.resources;
    Problem *problem = &mixture->head->problem;
    problem->limits = (Usage){{floor(head_dsps * most.dsps), head_logic * most.luts,
                               head_logic * most.ffs, head_blocks * most.ram_blocks, 0},
                              head_blocks * left.bytes};
    problem->prices.large_block = INFEASIBLE_PRICE;
    problem->allows_lavish_plans = true;
}

// Tries the cheapest head within `cycles`, and keeps it if it is the best so far. Returns the
// interval that this head's pace would have to be for it to hold nothing up, which is infinite if
// no engine fits beside it.
static double try_head(Balancer *balancer, double cycles) {
    Mixture *mixture = balancer->mixture;
    DataflowStage *head = mixture->head;
    head->network = search_within(&head->problem, (int64_t)fmin(cycles, UNBOUNDED_CYCLES));
    if (!head->network || !mixture_choose_engine(balancer->context, mixture, EFFORT_ESTIMATE)) {
        g_clear_pointer(&head->network, network_free);
        return INFINITY;
    }
    mixture->engine.cycles = llround(balancer->correction * (double)mixture->engine.cycles);
    Balance trial = {head->network, mixture->engine, mixture_score(balancer->context, mixture)};
    head->network = NULL;
    bool is_better = !balancer->best.head || trial.score < balancer->best.score;
    network_free(is_better ? balancer->best.head : trial.head);
    if (is_better)
        balancer->best = trial;
    return head_pace * (double)trial.engine.cycles;
}

// A faster head leaves less to the engine. So the balance lies between the head's cycles and the
// engine's, whichever are more.
static void bisect(Balancer *balancer, double cycles, double to_beat) {
    double low = 0, high = INFINITY;
    do {
        double engine_cycles = try_head(balancer, cycles);
        bool is_first = low == 0;
        low = fmax(low, fmin(cycles, engine_cycles));
        high = fmin(high, fmax(cycles, engine_cycles));
        if (isinf(high))
            cycles *= 2;
        else if (is_first) // engines come in coarse steps, so the same one often still fits
            cycles = engine_cycles;
        else
            cycles = sqrt(low * high);
    } while (low < to_beat && low < UNBOUNDED_CYCLES && high > precision * low);
    if (high < to_beat && balancer->best.score > precision * high)
        try_head(balancer, high);
}

// A head whose latency is long must be faster than the engine.
static void shorten_latency(Balancer *balancer) {
    static const double step = 0.93;
    for (;;) {
        Balance before = balancer->best;
        double interval = (double)MAX(before.head->interval, before.engine.cycles);
        if (before.score <= precision * interval)
            return;
        try_head(balancer, step * (double)before.head->interval);
        if (balancer->best.score >= before.score)
            return;
    }
}

static void try_prices(Balancer *balancer, double first_cycles, double to_beat) {
    const Balance *best = &balancer->best;
    Prices *prices = &balancer->mixture->head->problem.prices;
    double usual_price = design_prices(&balancer->context->options).dsp;
    for (size_t i = 0; i < G_N_ELEMENTS(dsp_price_factors); i++) {
        double before = best->head ? best->score : INFINITY;
        prices->dsp = dsp_price_factors[i] * usual_price;
        bisect(balancer, first_cycles, to_beat);
        if (!best->head)
            continue;
        if (best->score >= before || best->score > close_call * to_beat)
            return;
        first_cycles = to_beat = fmin(to_beat, best->score);
    }
}

static bool balance_head(Balancer *balancer, double first_cycles, double to_beat) {
    const DesignOptions *options = &balancer->context->options;
    if (options->fps)
        try_head(balancer, head_pace * (double)allowed_cycles(options));
    else
        try_prices(balancer, first_cycles, to_beat);
    if (balancer->best.head && !options->fps && (double)balancer->best.engine.cycles <= to_beat) {
        balancer->mixture->head->problem.prices = balancer->best.head->prices;
        shorten_latency(balancer);
    }
    balancer->mixture->head->network = balancer->best.head;
    balancer->mixture->engine = balancer->best.engine;
    return balancer->best.head != NULL;
}

bool balance_by_estimates(const MixContext *context, Mixture *mixture, double to_beat) {
    if (mixture->head) {
        limit_head(context, mixture);
        Balancer balancer = {context, mixture, .correction = 1};
        double first_cycles = isfinite(to_beat) ? to_beat : (double)context->rough_cycles;
        return balance_head(&balancer, first_cycles, to_beat);
    }
    return mixture_choose_engine(context, mixture, EFFORT_ESTIMATE);
}

// Gives the head all that the engine has left.
static void hasten_head(const MixContext *context, Mixture *mixture) {
    static const double shares[] = {0.5, 0.7, 0.85, 0.95};
    DataflowStage *head = mixture->head;
    Usage others = usage_add(mixture_usage(context, mixture), head->network->usage, -1);
    head->problem.limits = usage_add(context->limits, others, -1);
    head->problem.prices.dsp = design_prices(&context->options).dsp;
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++) {
        int64_t cycles = (int64_t)(shares[i] * (double)head->network->interval);
        Network *faster = search_within(&head->problem, cycles);
        if (faster) {
            network_free(head->network);
            head->network = faster;
            return;
        }
    }
}

// The estimate was off by `correction`, so another head may do better.
static void balance_again(const MixContext *context, Mixture *mixture, double correction) {
    Balance first = {mixture->head->network, mixture->engine, mixture_score(context, mixture)};
    mixture->head->network = NULL;
    Balancer balancer = {context, mixture, .correction = correction};
    bool is_better = balance_head(&balancer, (double)first.engine.cycles, first.score) &&
                     precision * balancer.best.score < first.score &&
                     mixture_choose_engine(context, mixture, EFFORT_PROGRAMS) &&
                     mixture_score(context, mixture) < first.score;
    network_free(is_better ? first.head : mixture->head->network);
    if (!is_better) {
        mixture->head->network = first.head;
        mixture->engine = first.engine;
    }
}

bool balance_by_programs(const MixContext *context, Mixture *mixture) {
    if (!mixture_choose_engine(context, mixture, EFFORT_ESTIMATE))
        return false;
    double estimate = (double)mixture->engine.cycles;
    if (!mixture_choose_engine(context, mixture, EFFORT_PROGRAMS))
        return false;
    if (!mixture->head || context->options.fps)
        return true;
    double correction = (double)mixture->engine.cycles / estimate;
    if (fmax(correction, 1 / correction) > precision)
        balance_again(context, mixture, correction);
    hasten_head(context, mixture);
    return true;
}
