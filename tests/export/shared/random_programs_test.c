// Random graphs, compiled for small engines and run in the interpreter, against the golden model.
// FIRST_SEED and SEED_COUNT in the environment choose other seeds.
#include "export/shared/choice/problem.h"
#include "export/shared/program/check.h"
#include "ir/ops/embedding.h"
#include "tests/export/shared/random_stage.h"
#include "tests/support/golden_node.h"
#include "tests/support/stream_bench.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

static int from_environment(const char *name, int fallback) {
    return getenv(name) ? atoi(getenv(name)) : fallback;
}

static int between(GRand *random, int low, int high) {
    return g_rand_int_range(random, low, high + 1);
}

// Spread evenly over the octaves from `least` on.
static int random_depth(GRand *random, int least, int octaves) {
    return (int)(least * exp2(g_rand_double_range(random, 0, octaves)));
}

// Its memories start at the least that the compiler can work with.
static SharedEngine random_engine(const RandomStage *stage, GRand *random) {
    Dram dram = stage->request.dram;
    int word_bytes = 4 << between(random, 0, __builtin_ctz(dram.beat_bytes / 4));
    SharedEngine engine = *problem_bare_engine(stage->problem, word_bytes);
    engine.pixels = between(random, 1, g_rand_boolean(random) ? 5 : 12);
    engine.fold_chunks = between(random, 1, 2);
    engine.lanes = 1 << between(random, 0, __builtin_ctz(word_bytes / 2));
    bool can_split = dram.ports > 1 && engine_weight_row_bytes(&engine) >= 2 * dram.beat_bytes;
    engine.weight_ports = between(random, 1, can_split ? 2 : 1);
    engine.scratch_words = random_depth(random, 64, 6);
    engine.weight_rows = random_depth(random, 8, 7);
    engine.record_rows = random_depth(random, 2 * engine_outputs(&engine) / engine.lanes, 5);
    return engine;
}

static void report(int seed, const RandomStage *stage, const SharedEngine *engine,
                   const char *fault) {
    g_autofree char *nodes = graph_dump(stage->graph);
    cr_expect_fail("seed %d: %s\nfor %d pixels, words of %d, folds of %d, %d scratch words, %d "
                   "weight rows and %d record rows\n%s",
                   seed, fault, engine->pixels, engine->word_bytes, engine->fold_chunks,
                   engine->scratch_words, engine->weight_rows, engine->record_rows, nodes);
}

// Returns whether it passed.
static bool check_engine(int seed, const RandomStage *stage, const SharedEngine *engine,
                         GRand *random) {
    g_autoptr(GError) error = NULL;
    g_autoptr(SharedStage) compiled = shared_stage_new(stage->problem, engine, &error);
    g_autofree char *fault =
        compiled ? random_stage_run(stage, compiled, random) : g_strdup(error->message);
    if (fault)
        report(seed, stage, engine, fault);
    return !fault;
}

// Returns whether the seed made a stage.
static bool check_seed(int seed, GraphSize size) {
    cr_log_info("seed %d", seed);
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)seed);
    g_autoptr(RandomStage) stage = random_stage_new(random, size);
    if (!stage)
        return false;
    for (int i = 0; i < (size == GRAPH_SMALL ? 4 : 1); i++) {
        SharedEngine engine = random_engine(stage, random);
        if (size == GRAPH_LONG) {
            engine.scratch_words = MIN(32 * engine.scratch_words, 1 << 15);
            engine.weight_rows *= 16;
        }
        if (!check_engine(seed, stage, &engine, random))
            return true;
    }
    Resources limits = {64 << between(random, 0, 3), 1e6, 1e6, 200, 0};
    EngineChoice choice;
    cr_assert(shared_choose_engine(stage->problem, limits, 0, EFFORT_ESTIMATE, &choice));
    check_engine(seed, stage, &choice.engine, random);
    return true;
}

static void check_seeds(GraphSize size, int usual_count) {
    int first = from_environment("FIRST_SEED", 0);
    int count = from_environment("SEED_COUNT", usual_count), stages = 0;
    for (int seed = first; seed < first + count; seed++)
        stages += check_seed(seed, size);
    cr_assert_geq(stages, count / 2, "the seeds make too few stages");
}

Test(random_programs, give_the_results_of_the_golden_model) {
    check_seeds(GRAPH_SMALL, 60);
}

Test(random_programs, cut_axes_that_are_too_long_for_one_instruction) {
    check_seeds(GRAPH_LONG, 2);
}

// Its indices reach beyond the table. It may have more of them than the engine holds, and rows that
// are longer than the scratch memory.
static Graph *embedding_graph(GRand *random) {
    Graph *graph = graph_new();
    Shape shape = {between(random, 1, 3), random_depth(random, 1, 6), random_depth(random, 1, 9)};
    int bits = between(random, 4, MAX_BITS);
    Embedding *embedding = g_new0(Embedding, 1);
    embedding->rows = random_depth(random, 2, 9);
    int64_t size = (int64_t)embedding->rows * shape.channels;
    embedding->codes = g_new(Code, size);
    random_codes(random, embedding->codes, size, bits);
    Node *input = quantized_input(graph, (Shape){shape.height, shape.width, 1},
                                  unsigned_bits(embedding->rows));
    graph_add_port(graph->inputs, "indices", input);
    graph_add_port(graph->outputs, "rows",
                   quantized_node(graph, &embedding_operator, shape, bits, &input, 1, embedding));
    return graph;
}

Test(random_programs, fetch_the_rows_of_embeddings) {
    for (int seed = 0; seed < 40; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed((guint32)seed);
        g_autoptr(RandomStage) stage = random_stage_of(embedding_graph(random), random);
        SharedEngine engine = random_engine(stage, random);
        check_engine(seed, stage, &engine, random);

        g_autoptr(GError) error = NULL;
        engine.has_embedding = false;
        cr_assert_null(shared_stage_new(stage->problem, &engine, &error));
        cr_assert(strstr(error->message, "lacks the indexed loads"), "%s", error->message);
    }
}

// Lowers random waits, and keeps each change that the checker accepts. Returns how many it refused.
static int loosen_waits(const RandomStage *stage, SharedStage *compiled, GRand *random) {
    int refusals = 0;
    for (int attempt = 0; attempt < 40; attempt++) {
        Track track = between(random, 0, TRACK_COUNT - 1);
        int length = program_length(compiled->program, track);
        if (length == 0)
            continue;
        Waits *waits =
            program_instruction(compiled->program, track, between(random, 0, length - 1));
        Waits before = *waits;
        for (Track other = 0; other < TRACK_COUNT; other++)
            waits->after[other] -= waits->after[other] > 0 && g_rand_boolean(random);
        if (!program_check(compiled->program, &compiled->engine, &stage->request.surroundings,
                           (int64_t)g_bytes_get_size(compiled->blob), compiled->dram_bytes, NULL)) {
            *waits = before;
            refusals++;
        }
    }
    return refusals;
}

Test(random_programs, stay_right_with_any_waits_that_the_checker_accepts) {
    int refusals = 0;
    for (int seed = 0; seed < 20; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed((guint32)seed);
        g_autoptr(RandomStage) stage = random_stage_new(random, GRAPH_SMALL);
        if (!stage)
            continue;
        SharedEngine engine = random_engine(stage, random);
        g_autoptr(SharedStage) compiled = shared_stage_new(stage->problem, &engine, NULL);
        cr_assert_not_null(compiled, "seed %d", seed);
        refusals += loosen_waits(stage, compiled, random);
        g_autofree char *fault = random_stage_run(stage, compiled, random);
        if (fault)
            report(seed, stage, &engine, fault);
    }
    cr_assert_geq(refusals, 100);
}
