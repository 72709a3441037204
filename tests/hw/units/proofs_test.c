// Proves handshake_rules.sv for runs of any length, with Yosys and its ABC, which finds all
// reachable states.
#include "export/units/parts/links.h"
#include "tests/support/scratch.h"
#include "tests/support/stream_bench.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <string.h>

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
    char *folder = scratch_new();
    g_autoptr(GPtrArray) sources = stream_bench_write_dut(&bench, folder);
    g_ptr_array_add(sources, NULL);
    g_autofree char *names = g_strjoinv(" ", (char **)sources->pdata);
    g_autofree char *script = g_strdup_printf(
        "read_verilog -sv -defer %s \"" SOURCE_DIR "/tests/hw/units/handshake_rules.sv\"; "
        "chparam -set IN_LANES %d -set IN_PERIOD %" PRId64
        " -set OUT_LANES %d -set OUT_PERIOD %" PRId64
        " -set OUTPUTS %d -set HOLDS %d handshake_rules; "
        "hierarchy -top handshake_rules; proc; setattr -mod -unset keep_hierarchy; flatten; "
        "memory_collect; memory_map; "
        "setundef -undriven -anyseq; opt -keepdc; techmap; setundef -anyseq; dffunmap; aigmap; "
        "opt_clean; write_aiger -zinit model.aig",
        names, rules.in.lanes, rules.in.period, rules.out.lanes, rules.out.period, rules.outputs,
        rules.holds);
    g_free(bench_run_tool(folder, module, (const char *[]){"yosys", "-q", "-p", script, NULL}));
    const char *search = "read model.aig; strash; dc2; scorr; reach -B 1000000";
    g_autofree char *verdict =
        bench_run_tool(folder, module, (const char *[]){"yosys-abc", "-c", search, NULL});
    scratch_remove(folder);
    bool proved = strstr(verdict, "is proved unreachable") != NULL;
    cr_assert(proved || strstr(verdict, "was asserted in frame"), "%s", verdict);
    return proved;
}

static bool fifo_is_proved(int depth, int holds, bool is_in_blocks) {
    g_auto(Instance) instance = instance_new(family_find("xc7"), true);
    instance.luts_per_block = is_in_blocks ? -1e9 : 1e9;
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
    for (int depth = 4; depth <= 5; depth++)
        for (int is_in_blocks = 0; is_in_blocks < 2; is_in_blocks++)
            cr_assert(fifo_is_proved(depth, depth, is_in_blocks), "depth %d", depth);
}

Test(proofs, a_false_claim_is_refuted) {
    cr_assert_not(fifo_is_proved(4, 6, false));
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
