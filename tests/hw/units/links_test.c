// The FIFO, fork and gearbox under seeded random parameters.
#include "export/units/parts/links.h"

#include "base/integers.h"
#include "export/units/parts/pixelwise.h"
#include "tests/support/random_nodes.h"
#include "tests/support/unit_bench.h"

#include <criterion/criterion.h>

enum { MAX_OUTPUTS = 4 };

// Sends random frames through a link that must deliver them unchanged on each output.
static BenchTiming pass_through(const char *module, const Instance *instance, BenchStream input,
                                Beat out, int outputs, GRand *rand, int seed) {
    g_autofree char *label = g_strdup_printf("%s, seed %d", module, seed);
    g_autofree Code *codes = g_new(Code, BENCH_FRAMES * input.frame_size);
    random_codes(rand, codes, BENCH_FRAMES * input.frame_size, input.bits);
    input.codes = codes;
    BenchStream results[MAX_OUTPUTS];
    for (int i = 0; i < outputs; i++)
        results[i] = (BenchStream){input.bits, out, input.frame_size, codes};
    return stream_bench_run(&(StreamBench){.module = module,
                                           .instance = instance,
                                           .inputs = &input,
                                           .input_count = 1,
                                           .outputs = results,
                                           .output_count = outputs,
                                           .label = label},
                            rand);
}

static int64_t last_interval(BenchTiming timing) {
    return timing.frame_ends[BENCH_FRAMES - 1] - timing.frame_ends[BENCH_FRAMES - 2];
}

Test(links, fifo) {
    for (int seed = 0; seed < seed_count(8); seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_auto(Instance) instance = instance_new(random_family(rand), true);
        instance.luts_per_block = seed % 2 ? 1e9 : -1e9;
        BenchStream input = {.bits = between(rand, 1, MAX_BITS), .beat = {1, 1}, .frame_size = 40};
        fifo_describe(&instance, input.bits, seed < 4 ? seed + 1 : between(rand, 5, 33));
        BenchTiming timing = pass_through("fifo", &instance, input, input.beat, 1, rand, seed);
        cr_assert_eq(last_interval(timing), input.frame_size);
        cr_assert_eq(timing.frame_ends[0] - timing.last_input, FIFO_LATENCY);
    }
}

Test(links, fifo_in_large_ram) {
    for (int seed = 0; seed < seed_count(8); seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_auto(Instance) instance = instance_new(family_find(seed % 2 ? "xcup" : "ice40"), true);
        instance.luts_per_large_block = -1e9;
        // Words of 7, 14, 28 and 56 bits each fill an UltraRAM's row in a different way.
        int lanes = 1 << seed / 2 % 4;
        BenchStream input = {.bits = 7, .beat = {lanes, lanes}, .frame_size = 160LL * lanes};
        fifo_describe(&instance, 7LL * lanes, seed % 8 == 0 ? 261 : between(rand, 1, 40));
        cr_assert_gt(instance.cost.large_ram_blocks, 0);
        BenchTiming timing = pass_through("fifo", &instance, input, input.beat, 1, rand, seed);
        cr_assert_eq(last_interval(timing), 160);
        cr_assert_eq(timing.frame_ends[0] - timing.last_input, FIFO_LATENCY);
    }
}

static bool has_parameter(const Instance *instance, const char *start) {
    for (guint i = 0; i < instance->parameters->len; i++)
        if (g_str_has_prefix(instance->parameters->pdata[i], start))
            return true;
    return false;
}

// Wide beats have several enables, and deep blocks have tiers.
Test(links, fifo_in_slices_and_tiers) {
    static const struct {
        int lanes, depth;
        bool has_tiers;
    } cases[] = {{17, 8, false}, {8, 1100, true}, {1, 4200, true}};
    for (int i = 0; i < (int)G_N_ELEMENTS(cases); i++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(i);
        g_auto(Instance) instance = instance_new(family_find("xc7"), true);
        int lanes = cases[i].lanes, beats = cases[i].depth / 2;
        BenchStream input = {
            .bits = 9, .beat = {lanes, lanes}, .frame_size = (int64_t)beats * lanes};
        fifo_describe(&instance, 9LL * lanes, cases[i].depth);
        cr_assert_eq(has_parameter(&instance, "STORE_STYLE(\"tiers_"), cases[i].has_tiers);
        BenchTiming timing = pass_through("fifo", &instance, input, input.beat, 1, rand, i);
        cr_assert_eq(last_interval(timing), beats);
        cr_assert_eq(timing.frame_ends[0] - timing.last_input, FIFO_LATENCY);
    }
}

Test(links, fork) {
    for (int outputs = 1; outputs <= MAX_OUTPUTS; outputs++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(outputs);
        g_auto(Instance) instance = instance_new(random_family(rand), true);
        BenchStream input = {.bits = between(rand, 1, MAX_BITS), .beat = {1, 1}, .frame_size = 40};
        fork_describe(&instance, input.bits, outputs);
        BenchTiming timing =
            pass_through("fork", &instance, input, input.beat, outputs, rand, outputs);
        cr_assert_eq(last_interval(timing), input.frame_size);
        cr_assert_eq(timing.frame_ends[0], timing.last_input);
    }
}

static int random_divisor(GRand *rand, int number) {
    for (;;) {
        int candidate = between(rand, 1, number);
        if (number % candidate == 0)
            return candidate;
    }
}

Test(links, gearbox_keeps_the_rate_of_its_slower_side) {
    for (int seed = 0; seed < seed_count(40); seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_auto(Instance) instance = instance_new(random_family(rand), true);
        int frame = between(rand, 1, 14);
        frame *= between(rand, 1, 18);
        Beat beats[2];
        for (int i = 0; i < 2; i++) {
            beats[i].lanes = between(rand, 1, 9);
            beats[i].period = between(rand, 0, 3) ? random_divisor(rand, frame) : frame;
        }
        BenchStream input = {.bits = between(rand, 1, 9), .beat = beats[0], .frame_size = frame};
        gearbox_describe(&instance, input.bits, beats[0], beats[1]);
        BenchTiming timing = pass_through("gearbox", &instance, input, beats[1], 1, rand, seed);
        cr_assert_eq(last_interval(timing),
                     MAX(beat_count(beats[0], frame), beat_count(beats[1], frame)), "seed %d",
                     seed);
        // In other cases several output beats may follow the last input.
        if (beats[0].period == beats[1].period && beats[1].lanes % beats[0].lanes == 0)
            cr_assert_eq(timing.frame_ends[0] - timing.last_input,
                         gearbox_latency(beats[0], beats[1]), "seed %d", seed);
    }
}

Test(links, gearbox_ring_has_the_stated_latency) {
    g_autoptr(GRand) rand = g_rand_new_with_seed(0);
    g_auto(Instance) instance = instance_new(random_family(rand), true);
    BenchStream input = {.bits = 8, .beat = {2, 12}, .frame_size = 12};
    Beat out = {3, 12};
    gearbox_describe(&instance, input.bits, input.beat, out);
    BenchTiming timing = pass_through("gearbox", &instance, input, out, 1, rand, 0);
    cr_assert_eq(timing.frame_ends[0] - timing.last_input, gearbox_latency(input.beat, out));
}

Test(links, gearbox_takes_the_widest_beats) {
    const Beat widest = {MAX_LANES, MAX_LANES}, single = {1, MAX_LANES};
    for (int widens = 0; widens < 2; widens++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(widens);
        g_auto(Instance) instance = instance_new(random_family(rand), true);
        BenchStream input = {.bits = 12, .beat = widens ? single : widest, .frame_size = MAX_LANES};
        Beat out = widens ? widest : single;
        gearbox_describe(&instance, input.bits, input.beat, out);
        cr_assert_eq(last_interval(pass_through("gearbox", &instance, input, out, 1, rand, widens)),
                     MAX_LANES);
    }
}
