#include "tests/support/unit_bench.h"

#include "base/integers.h"
#include "ir/ops/product.h"
#include "tests/support/golden_node.h"

#include <criterion/criterion.h>
#include <inttypes.h>

int64_t unit_least_capacity(const Unit *unit, int input) {
    int64_t least = 1;
    for (int64_t step = 0; step < unit->plan.steps; step++) {
        int64_t freed = step ? unit->plan.kind->frees(unit, input, step - 1) : 0;
        least = MAX(least, unit_needs(unit, input, step) - freed);
    }
    return least;
}

static BenchTiming simulate(const Unit *unit, const Family *family, StreamBench bench,
                            GRand *rand) {
    g_auto(Instance) instance = instance_new(family, true);
    instance.luts_per_block = g_rand_boolean(rand) ? instance.luts_per_block : -1e9;
    if (g_rand_int_range(rand, 0, 4) == 0)
        instance.luts_per_large_block = -1e12;
    instance.lut_multipliers = g_rand_int_range(rand, 0, 5) == 0;
    unit->plan.kind->describe(unit, &instance);
    if (bench.has_weights)
        unit->plan.kind->fill_weights(unit, instance_image(&instance, WEIGHTS_IMAGE));
    bench.instance = &instance;
    return stream_bench_run(&bench, rand);
}

// The inputs, then the result. Their codes are added to `owned`.
static BenchStream *make_streams(const Unit *unit, GRand *rand, GPtrArray *owned) {
    const Node *node = unit->node;
    int count = node->input_count;
    BenchStream *streams = g_new(BenchStream, count + 1);
    Code *codes = NULL;
    for (int i = 0; i <= count; i++) {
        const Node *tensor = i < count ? node->inputs[i] : node;
        int64_t size = shape_size(tensor->shape);
        codes = g_new(Code, BENCH_FRAMES * size);
        g_ptr_array_add(owned, codes);
        random_codes(rand, codes, BENCH_FRAMES * size, tensor->format.bits);
        for (int64_t k = 0; node->op == &product_operator && k < BENCH_FRAMES * size; k++)
            codes[k] = (Code)MAX(codes[k], product_least_code(tensor->format.bits));
        streams[i] =
            (BenchStream){tensor->format.bits,
                          i < count ? unit_input_beat(unit, i) : unit->plan.out, size, codes};
    }
    g_autofree const Code **inputs = g_new(const Code *, count);
    for (int frame = 0; frame < BENCH_FRAMES; frame++) {
        for (int i = 0; i < count; i++)
            inputs[i] = streams[i].codes + frame * streams[i].frame_size;
        golden_run_node(node, inputs, codes + frame * streams[count].frame_size);
    }
    return streams;
}

BenchTiming unit_bench_run(const Unit *unit, const Family *family, GRand *rand, const char *label) {
    const UnitKind *kind = unit->plan.kind;
    int count = unit->node->input_count;
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
    g_autofree BenchStream *streams = make_streams(unit, rand, owned);
    StreamBench bench = {.module = kind->module,
                         .has_weights = kind->fill_weights != NULL,
                         .inputs = streams,
                         .input_count = count,
                         .outputs = &streams[count],
                         .output_count = 1,
                         .label = label};
    Unit sized = *unit;
    if (kind->frees && !unit->capacities[0]) {
        for (int i = 0; i < count; i++)
            sized.capacities[i] = unit_least_capacity(unit, i);
        simulate(&sized, family, bench, rand);
        for (int i = 0; i < count; i++)
            sized.capacities[i] +=
                2 * streams[i].frame_size + (int64_t)unit->plan.latency * streams[i].beat.lanes;
        bench.skip_stalls = true;
    }
    BenchTiming timing = simulate(&sized, family, bench, rand);
    int64_t interval = timing.frame_ends[BENCH_FRAMES - 1] - timing.frame_ends[BENCH_FRAMES - 2];
    cr_assert_eq(interval, unit_cycles(unit), "%s: a frame takes %" PRId64 " cycles, not %" PRId64,
                 label, interval, unit_cycles(unit));
    return timing;
}

int64_t unit_expected_end(const Unit *unit) {
    const Plan *plan = &unit->plan;
    int64_t next_start = 0;
    for (int64_t step = 0; step < plan->steps; step++) {
        for (int input = 0; plan->kind->frees && input < unit->node->input_count; input++) {
            Beat beat = unit_input_beat(unit, input);
            int64_t needed = unit_needs(unit, input, step);
            int64_t beats = beat_count(beat, needed) + ceil_div(needed % beat.period, beat.lanes);
            next_start = MAX(next_start, beats - 1);
        }
        next_start += plan->step_cycles;
    }
    return next_start - 1 + plan->latency;
}

GArray *unit_plans(const Node *node, const UnitKind *kind, const Family *family) {
    GArray *plans = plan_list_new();
    kind->list_plans(node, &(PlanRules){.family = family}, plans);
    // Copies of a template exist only in a core, so whole designs test them.
    while (kind->is_copied && g_array_index(plans, Plan, plans->len - 1).beat_pixels > 1)
        g_array_set_size(plans, plans->len - 1);
    cr_assert_gt(plans->len, 0, "o2h_%s has no plan", kind->module);
    return plans;
}

Plan random_plan(const GArray *plans, GRand *rand) {
    return g_array_index(plans, Plan, g_rand_int_range(rand, 0, (int)plans->len));
}

const Family *random_family(GRand *rand) {
    static const char *const names[] = {"xcup", "xc7", "ecp5", "ice40"};
    return family_find(names[g_rand_int_range(rand, 0, G_N_ELEMENTS(names))]);
}
