// Proves the rules of the links, of the credits and of the result queue.
#include "export/units/parts/links.h"
#include "tests/hw/units/model_checker.h"

#include <criterion/criterion.h>
#include <inttypes.h>

enum { BITS = 1 };

typedef struct {
    Beat in, out;
    int outputs, holds;
} Rules;

static bool is_proved(const char *module, const Instance *instance, Rules rules) {
    BenchStream input = {.bits = BITS, .beat = rules.in},
                output = {.bits = BITS, .beat = rules.out};
    const BenchStream outputs[] = {output, output, output};
    StreamBench bench = {.module = module,
                         .instance = instance,
                         .inputs = &input,
                         .input_count = 1,
                         .outputs = outputs,
                         .output_count = rules.outputs};
    g_autofree char *parameters = g_strdup_printf("-set IN_LANES %d -set IN_PERIOD %" PRId64
                                                  " -set OUT_LANES %d -set OUT_PERIOD %" PRId64
                                                  " -set OUTPUTS %d -set HOLDS %d",
                                                  rules.in.lanes, rules.in.period, rules.out.lanes,
                                                  rules.out.period, rules.outputs, rules.holds);
    return rules_hold(&bench, "handshake_rules", parameters);
}

// For rules that make their own instance of the template.
static bool cell_is_proved(const char *module, const char *rules, const char *parameters) {
    g_auto(Instance) instance = instance_new(family_find("xc7"), true);
    BenchStream output = {.bits = BITS, .beat = {1, 1}};
    StreamBench bench = {
        .module = module, .instance = &instance, .outputs = &output, .output_count = 1};
    return rules_hold(&bench, rules, parameters);
}

static bool fifo_is_proved(int depth, int holds, MemoryStyle style) {
    g_auto(Instance) instance = instance_new(family_find("ice40"), true);
    instance.luts_per_block = style == MEMORY_BLOCK ? -1e9 : 1e9;
    instance.luts_per_large_block = style == MEMORY_LARGE_PAIR ? -1e9 : 1e9;
    fifo_describe(&instance, BITS, depth);
    return is_proved("fifo", &instance, (Rules){{1, 1}, {1, 1}, 1, holds});
}

Test(proofs, skid_buffer) {
    g_auto(Instance) instance = instance_new(family_find("xc7"), true);
    instance_set(&instance, "WIDTH", BITS);
    cr_assert(is_proved("skid", &instance, (Rules){{1, 1}, {1, 1}, 1, 2}));
}

Test(proofs, mailbox) {
    g_auto(Instance) instance = instance_new(family_find("xc7"), true);
    instance_set(&instance, "WIDTH", BITS);
    cr_assert(is_proved("mailbox", &instance, (Rules){{1, 1}, {1, 1}, 1, 1}));
}

Test(proofs, fifo) {
    cr_assert(fifo_is_proved(4, 4, MEMORY_LOGIC));
    cr_assert(fifo_is_proved(5, 5, MEMORY_LOGIC));
    cr_assert(fifo_is_proved(4, 4, MEMORY_BLOCK));
    cr_assert(fifo_is_proved(4, 4, MEMORY_LARGE_PAIR));
}

Test(proofs, a_false_claim_is_refuted) {
    cr_assert_not(fifo_is_proved(4, 6, MEMORY_LOGIC));
}

Test(proofs, fork) {
    for (int outputs = 2; outputs <= 3; outputs++) {
        g_auto(Instance) instance = instance_new(family_find("xc7"), true);
        fork_describe(&instance, BITS, outputs);
        cr_assert(is_proved("fork", &instance, (Rules){{1, 1}, {1, 1}, outputs, 0}));
    }
}

// Each of its three forms, with short beats.
Test(proofs, gearbox) {
    static const Beat pairs[][2] = {{{1, 1}, {3, 5}}, {{3, 5}, {1, 1}}, {{2, 3}, {2, 2}}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_auto(Instance) instance = instance_new(family_find("xc7"), true);
        gearbox_describe(&instance, BITS, pairs[i][0], pairs[i][1]);
        cr_assert(is_proved("gearbox", &instance, (Rules){pairs[i][0], pairs[i][1], 1, 0}),
                  "pair %zu", i);
    }
}

Test(proofs, credits) {
    for (int count = 1; count <= 5; count++) {
        g_autofree char *parameters = g_strdup_printf("-set COUNT %d", count);
        cr_assert(cell_is_proved("credits", "credit_rules", parameters), "%s", parameters);
    }
}

// The queue's memory has a word for each beat up to three, and one word less from four on.
Test(proofs, result_queue) {
    static const char *const cases[] = {"-set CREDITS 1", "-set CREDITS 3", "-set CREDITS 4",
                                        "-set CREDITS 2 -set BEATS 2",
                                        "-set CREDITS 5 -set IS_IN_BLOCKS 1"};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_assert(cell_is_proved("result_queue", "queue_rules", cases[i]), "%s", cases[i]);
}
