// Chooses the engine: first the array, then the sizes of the memories. Arrays are tried in the
// order of the best that they could do, so most are never looked at closely.
#include "export/shared/choice/estimate.h"
#include "export/shared/choice/trial.h"

#include <math.h>

// The depths by which memories grow. The scratch memory needs blocks with two full ports.
enum { BLOCK_SCRATCH_WORDS = 1024, BLOCK_ROWS = 512, MOST_DEPTH = 1 << 15 };

// EFFORT_PROGRAMS tries so many engines, of those that come this close to the best estimate.
enum { TRIALS = 8, TRIALS_PER_ARRAY = 3 };
static const double trial_margin = 1.1;

// An engine that takes all the limits must be this much faster than one that takes nothing.
static const double thrift = 0.03;

typedef struct {
    EngineChoice choice;
    double score; // the lower the better
} Candidate;

typedef struct {
    SharedProblem *problem;
    Resources limits;
    int64_t enough_cycles;
} Search;

static double share_of(double used, double limit) {
    return used > 0 && isfinite(limit) ? used / limit : 0;
}

static void set_cycles(const Search *search, Candidate *candidate, double cycles) {
    Resources cost = candidate->choice.cost, limits = search->limits;
    double share = (share_of(cost.dsps, limits.dsps) + share_of(cost.luts, limits.luts) +
                    share_of(cost.ram_blocks, limits.ram_blocks) +
                    share_of(cost.large_ram_blocks, limits.large_ram_blocks)) /
                   4;
    candidate->choice.cycles = (int64_t)cycles;
    // A share is at most 1, so it is below the score of any engine that is too slow.
    candidate->score =
        candidate->choice.cycles <= search->enough_cycles ? share : cycles * (1 + thrift * share);
}

static int compare_scores(const void *first, const void *second) {
    double a = ((const Candidate *)first)->score, b = ((const Candidate *)second)->score;
    return (a > b) - (a < b);
}

// Sets the cost.
static bool fits(const Search *search, EngineChoice *choice) {
    g_auto(Instance) instance = instance_new(search->problem->request.family, false);
    engine_describe(&choice->engine, &instance);
    Resources cost = choice->cost = instance.cost, limits = search->limits;
    return cost.dsps <= limits.dsps && cost.luts <= limits.luts && cost.ffs <= limits.ffs &&
           cost.ram_blocks <= limits.ram_blocks && cost.large_ram_blocks <= limits.large_ram_blocks;
}

// Weights get the ports that it takes to use all the bandwidth, and the rest share one more.
static void assign_ports(SharedEngine *engine) {
    Dram *dram = &engine->dram;
    bool wants_two = dram->ports > 1 && dram->bytes_per_cycle > dram->beat_bytes &&
                     engine_weight_row_bytes(engine) >= MAX_WEIGHT_PORTS * dram->beat_bytes;
    engine->weight_ports = wants_two ? MAX_WEIGHT_PORTS : 1;
    dram->ports = MIN(dram->ports, engine->weight_ports + 1);
}

static int depth_step(const Search *search, MemoryStyle style, int block_depth) {
    const Family *family = search->problem->request.family;
    if (style == MEMORY_BLOCK)
        return block_depth;
    bool has_any = family->large_ram_has_two_ports && search->limits.large_ram_blocks > 0;
    return has_any ? family->large_ram.depth : 0;
}

// Adds the array with the best score that it could have, unless it cannot fit.
static void add_array(const Search *search, SharedEngine engine, GArray *arrays) {
    static const MemoryStyle styles[] = {MEMORY_BLOCK, MEMORY_LARGE};
    assign_ports(&engine);
    engine.record_rows = BLOCK_ROWS;
    Candidate array = {.choice.engine = engine};
    SharedEngine *least = &array.choice.engine;
    bool is_possible = false;
    for (int i = 0; i < 8 && !is_possible; i++) {
        least->scratch_style = styles[i % 2];
        least->weight_style = styles[i / 2 % 2];
        least->epilogue_in_dsps = i >= 4;
        least->scratch_words = depth_step(search, least->scratch_style, BLOCK_SCRATCH_WORDS);
        least->weight_rows = depth_step(search, least->weight_style, BLOCK_ROWS);
        is_possible = least->scratch_words && least->weight_rows && fits(search, &array.choice);
    }
    if (!is_possible)
        return;
    const Family *family = search->problem->request.family;
    double ram_bits = search->limits.ram_blocks * ram_shape_bits(family->ram_shapes) /
                          family->ram_shapes->blocks +
                      search->limits.large_ram_blocks * ram_shape_bits(&family->large_ram);
    least->weight_rows = (int)fmin(MOST_DEPTH, ram_bits / 8 / engine_weight_row_bytes(least));
    least->scratch_words = (int)fmin(MOST_DEPTH, ram_bits / 8 / least->pixels / least->word_bytes);
    array.choice.cost.ram_blocks = array.choice.cost.large_ram_blocks = 0;
    set_cycles(search, &array, estimate_cycles(search->problem, least));
    g_array_append_val(arrays, array);
}

static GArray *list_arrays(const Search *search) {
    GArray *arrays = g_array_new(FALSE, FALSE, sizeof(Candidate));
    const SharedRequest *request = &search->problem->request;
    // No family makes more than two products of bytes in a multiplier.
    double most_products = 2 * search->limits.dsps * request->family->multipliers_per_dsp;
    int most_bytes = MIN(MAX_WORD_BYTES, request->dram.beat_bytes);
    for (int word_bytes = LEAST_WORD_BYTES; word_bytes <= most_bytes; word_bytes *= 2) {
        SharedEngine engine = *problem_bare_engine(search->problem, word_bytes);
        for (engine.fold_chunks = 1; engine.fold_chunks <= MOST_FOLD_CHUNKS; engine.fold_chunks++) {
            double most_pixels = most_products / engine_weight_row_bytes(&engine);
            for (engine.pixels = 1; engine.pixels <= MIN(MAX_ENGINE_PIXELS, most_pixels);
                 engine.pixels++)
                for (engine.lanes = 1; engine.lanes <= word_bytes / 2; engine.lanes *= 2)
                    add_array(search, engine, arrays);
        }
    }
    g_array_sort(arrays, compare_scores);
    return arrays;
}

// Gives the engine the largest scratch memory that fits, up to `most_steps` steps.
static bool fill_scratch(const Search *search, EngineChoice *choice, int step, int most_steps) {
    int low = 0, high = most_steps;
    while (low < high) {
        int middle = (low + high + 1) / 2;
        choice->engine.scratch_words = middle * step;
        if (fits(search, choice))
            low = middle;
        else
            high = middle - 1;
    }
    choice->engine.scratch_words = low * step;
    return low > 0 && fits(search, choice);
}

static int useful_steps(int64_t depth, int step) {
    return (int)CLAMP(ceil_div(depth, step), 1, MOST_DEPTH / step);
}

// For each size of the weight memory, adds the largest scratch memory, and smaller ones if they
// might be enough.
static void add_sizes(const Search *search, Candidate candidate, GArray *candidates) {
    SharedEngine *engine = &candidate.choice.engine;
    int scratch_step = depth_step(search, engine->scratch_style, BLOCK_SCRATCH_WORDS);
    int weight_step = depth_step(search, engine->weight_style, BLOCK_ROWS);
    if (!scratch_step || !weight_step)
        return;
    int scratch_steps = useful_steps(useful_scratch_words(search->problem, engine), scratch_step);
    int weight_steps = useful_steps(useful_weight_rows(search->problem, engine), weight_step);
    for (int steps = 1; steps < 2 * weight_steps; steps += MAX(1, steps / 3)) {
        engine->weight_rows = MIN(steps * weight_step, MOST_DEPTH);
        if (!fill_scratch(search, &candidate.choice, scratch_step, scratch_steps))
            return;
        do {
            set_cycles(search, &candidate, estimate_cycles(search->problem, engine));
            g_array_append_val(candidates, candidate);
        } while (candidate.choice.cycles <= search->enough_cycles &&
                 fill_scratch(search, &candidate.choice, scratch_step,
                              engine->scratch_words / scratch_step * 2 / 3));
    }
}

// Appends the array's best few candidates.
static void add_memories(const Search *search, Candidate array, GArray *candidates) {
    g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (int i = 0; i < 4; i++) {
        array.choice.engine.scratch_style = i % 2 ? MEMORY_LARGE : MEMORY_BLOCK;
        array.choice.engine.weight_style = i / 2 ? MEMORY_LARGE : MEMORY_BLOCK;
        add_sizes(search, array, own);
    }
    g_array_sort(own, compare_scores);
    g_array_append_vals(candidates, own->data, MIN(own->len, TRIALS_PER_ARRAY));
}

bool shared_choose_engine(SharedProblem *problem, Resources limits, int64_t enough_cycles,
                          Effort effort, EngineChoice *choice) {
    Search search = {problem, limits, enough_cycles};
    g_autoptr(GArray) arrays = list_arrays(&search);
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    double margin = effort == EFFORT_PROGRAMS ? trial_margin : 1;
    for (guint i = 0; i < arrays->len; i++) {
        Candidate array = g_array_index(arrays, Candidate, i);
        if (candidates->len &&
            array.score >= margin * g_array_index(candidates, Candidate, 0).score)
            break;
        add_memories(&search, array, candidates);
        g_array_sort(candidates, compare_scores);
        g_array_set_size(candidates, MIN(candidates->len, TRIALS));
    }
    if (candidates->len == 0)
        return false;
    if (effort == EFFORT_ONE_PROGRAM)
        g_array_set_size(candidates, 1);
    for (guint i = 0; effort != EFFORT_ESTIMATE && i < candidates->len; i++) {
        Candidate *candidate = &g_array_index(candidates, Candidate, i);
        int64_t cycles;
        layout_free(best_layout(problem, &candidate->choice.engine, 1, &cycles));
        set_cycles(&search, candidate, (double)cycles);
    }
    g_array_sort(candidates, compare_scores);
    *choice = g_array_index(candidates, Candidate, 0).choice;
    return true;
}
