// Proves unit_rules.sv for a small node of each unit that has no line buffer or ring of pixels.
#include "ir/ops/embedding.h"
#include "tests/hw/units/model_checker.h"
#include "tests/support/random_nodes.h"
#include "tests/support/unit_bench.h"

#include <criterion/criterion.h>

enum { MOST_INPUTS = 2, MOST_CODES = 8 };

// Two pixels of two channels, so that a stall can fall within a pixel or between two.
static bool is_small(const Node *node, int input_count) {
    if (node->input_count != input_count || shape_size(node->shape) > MOST_CODES)
        return false;
    bool reads_channels = input_count && node->op != &embedding_operator;
    Shape shape = reads_channels ? node->inputs[0]->shape : node->shape;
    return shape.channels == 2 && shape_pixels(shape) == 2;
}

// The parameters of unit_rules.sv. `streams` has the inputs, then the output.
static char *rule_parameters(const Unit *unit, const BenchStream *streams, int spare_cycles) {
    int input_count = unit->node->input_count;
    int inputs = MAX(input_count, 1);
    const BenchStream *out = &streams[input_count];
    g_autoptr(GString) needs = g_string_new("");
    unsigned ends_step = 0;
    int out_beats = 0;
    int64_t in_beats = 0; // of the longest input
    for (int64_t step = 0; step < unit->plan.steps; step++) {
        int64_t made = beat_count(out->beat, unit_makes(unit, step));
        for (; out_beats < made; out_beats++) {
            ends_step |= (out_beats == made - 1 ? 1U : 0) << out_beats;
            for (int i = 0; i < inputs; i++) {
                int64_t beats =
                    input_count ? beat_count(streams[i].beat, unit_needs(unit, i, step)) : 0;
                g_autofree char *digits = g_strdup_printf("%02x", (unsigned)beats);
                g_string_prepend(needs, digits);
                in_beats = MAX(in_beats, beats);
            }
        }
    }
    int in_width = 0;
    for (int i = 0; i < input_count; i++)
        in_width += streams[i].bits * streams[i].beat.lanes;
    // Before the unit starts on a result, a credit may have to come back, and it may take a beat
    // from each input in turn. Its queue holds the results of no more cycles than those.
    int patience = unit->plan.latency + 2 + inputs + spare_cycles;
    int64_t most_ahead = patience + 3 * in_beats;
    return g_strdup_printf("-set INPUTS %d -set IN_WIDTH %d -set OUT_WIDTH %d -set OUT_BEATS %d "
                           "-set NEEDS 256'h%s -set ENDS_STEP %u -set PATIENCE %d "
                           "-set MOST_AHEAD %d",
                           inputs, MAX(in_width, 1), out->bits * out->beat.lanes, out_beats,
                           needs->str, ends_step, patience, (int)most_ahead);
}

static bool node_is_proved(const Node *node, const UnitKind *kind, int spare_cycles) {
    const Family *family = family_find("xc7");
    g_autoptr(GArray) plans = unit_plans(node, kind, family);
    Unit unit = {.node = node, .plan = g_array_index(plans, Plan, 0)};
    for (int i = 0; kind->frees && i < node->input_count; i++)
        unit.capacities[i] = 2 * unit_least_capacity(&unit, i);
    g_auto(Instance) instance = instance_new(family, true);
    kind->describe(&unit, &instance);

    BenchStream streams[MOST_INPUTS + 1];
    int count = node->input_count;
    for (int i = 0; i < count; i++)
        streams[i] =
            (BenchStream){.bits = node->inputs[i]->format.bits, .beat = unit_input_beat(&unit, i)};
    streams[count] = (BenchStream){.bits = node->format.bits, .beat = unit.plan.out};
    StreamBench bench = {.module = kind->module,
                         .instance = &instance,
                         .has_weights = kind->fill_weights != NULL,
                         .inputs = streams,
                         .input_count = count,
                         .outputs = &streams[count],
                         .output_count = 1};
    g_autofree char *parameters = rule_parameters(&unit, streams, spare_cycles);
    return rules_hold(&bench, "unit_rules", parameters);
}

// Takes the maker's first node that is small and has `input_count` inputs.
static bool is_proved(const NodeMaker *maker, int input_count, int spare_cycles) {
    for (int seed = 0;; seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_autoptr(Graph) graph = graph_new();
        const Node *node = maker->make(graph, rand);
        if (is_small(node, input_count))
            return node_is_proved(node, maker->kind, spare_cycles);
    }
}

Test(unit_proofs, affine) {
    cr_assert(is_proved(&affine_maker, 1, 0));
}

Test(unit_proofs, argmax) {
    cr_assert(is_proved(&argmax_maker, 1, 0));
}

Test(unit_proofs, concat) {
    cr_assert(is_proved(&concat_maker, 2, 0));
}

Test(unit_proofs, constant) {
    cr_assert(is_proved(&constant_maker, 0, 0));
}

Test(unit_proofs, elementwise) {
    cr_assert(is_proved(&elementwise_maker, 2, 0));
}

Test(unit_proofs, embedding) {
    cr_assert(is_proved(&embedding_maker, 1, 0));
}

Test(unit_proofs, global_pool) {
    cr_assert(is_proved(&global_pool_maker, 1, 0));
}

Test(unit_proofs, lookup) {
    cr_assert(is_proved(&lookup_maker, 1, 0));
}

// Its steps start only once their input is stored, so a result also waits for its fold's two
// cycles.
Test(unit_proofs, product) {
    cr_assert(is_proved(&product_maker, 2, 2));
}

Test(unit_proofs, repeat) {
    cr_assert(is_proved(&repeat_maker, 1, 0));
}

Test(unit_proofs, run_pool) {
    cr_assert(is_proved(&run_pool_maker, 1, 0));
}

Test(unit_proofs, softmax) {
    cr_assert(is_proved(&softmax_maker, 1, 0));
}

Test(unit_proofs, wiring) {
    cr_assert(is_proved(&wiring_maker, 2, 0));
}

Test(unit_proofs, a_latency_that_is_too_short_is_refuted) {
    cr_assert_not(is_proved(&argmax_maker, 1, -4));
}
