#include "tests/hw/units/model_checker.h"

#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <string.h>

// Writes sound.aig and sabotaged.aig. An undefined value, such as that of a memory word that is
// read while it is written, becomes a free input.
static void write_models(const StreamBench *bench, const char *rules, const char *parameters,
                         const char *folder) {
    g_autoptr(GPtrArray) sources = stream_bench_write_dut(bench, folder);
    g_ptr_array_add(sources, NULL);
    g_autofree char *names = g_strjoinv(" ", (char **)sources->pdata);
    g_autofree char *script = g_strdup_printf(
        "read_verilog -sv -defer %s \"" SOURCE_DIR "/tests/hw/units/%s.sv\"; chparam %s %s; "
        "hierarchy -top %s; proc; setattr -mod -unset keep_hierarchy; setattr -unset keep; "
        "flatten; opt_clean; memory_collect; memory_map; setundef -undriven -anyseq; opt -keepdc; "
        "wreduce; techmap; setundef -anyseq; dffunmap; aigmap; opt_clean; "
        "delete -port w:sabotage_i; design -save model; "
        "connect -set sabotage_i 1'b0; write_aiger -zinit sound.aig; design -load model; "
        "connect -set sabotage_i 1'b1; write_aiger -zinit sabotaged.aig",
        names, rules, parameters, rules, rules);
    g_free(bench_run_tool(folder, rules, (const char *[]){"yosys", "-q", "-p", script, NULL}));
}

static char *run_abc(const char *folder, const char *commands) {
    return bench_run_tool(folder, commands, (const char *[]){"yosys-abc", "-c", commands, NULL});
}

bool rules_hold(const StreamBench *bench, const char *rules, const char *parameters) {
    const char *counterexample = "was asserted in frame";
    char *folder = scratch_new();
    write_models(bench, rules, parameters, folder);
    // All reachable states are listed. Induction by PDR takes minutes on the counters of a FIFO.
    g_autofree char *sound =
        run_abc(folder, "read sound.aig; strash; scleanup; dc2; reach -B 500000");
    g_autofree char *sabotaged = run_abc(folder, "read sabotaged.aig; strash; bmc3 -F 100");
    scratch_remove(folder);
    cr_assert_not_null(strstr(sabotaged, counterexample), "%s: %s", bench->module, sabotaged);
    bool is_proved = strstr(sound, "is proved unreachable") != NULL;
    cr_assert(is_proved || strstr(sound, counterexample), "%s: %s", bench->module, sound);
    return is_proved;
}
