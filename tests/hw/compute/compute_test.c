// o2h_compute against the interpreter and compute_cycles, on random instructions.
#include "export/rtl/template.h"
#include "export/shared/engine/compute_cost.h"
#include "export/shared/program/instructions.h"
#include "tests/hw/compute/compute_script.h"
#include "tests/support/scratch.h"
#include "tests/support/stream_bench.h"

#include <criterion/criterion.h>
#include <string.h>

static void write_text(const char *folder, const char *name, const char *text, gssize length) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    cr_assert(g_file_set_contents_full(path, text, length, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

// Writes the templates and their parameters, and returns the names of the sources.
static GPtrArray *write_design(const SharedEngine *engine, const char *family, const char *folder) {
    g_autoptr(GTree) files = files_new();
    GPtrArray *sources = g_ptr_array_new_with_free_func(g_free);
    template_add_module("compute", "o2h", files, sources);
    for (guint i = 0; i < sources->len; i++) {
        g_autofree char *path = g_strconcat("rtl/", sources->pdata[i], NULL);
        gsize size;
        const char *text = g_bytes_get_data(g_tree_lookup(files, path), &size);
        write_text(folder, sources->pdata[i], text, (gssize)size);
    }

    g_auto(Instance) instance = instance_new(family_find(family), true);
    compute_describe(engine, &instance);
    g_autoptr(GString) parameters = g_string_new("");
    for (guint i = 0; i < instance.parameters->len; i++)
        g_string_append_printf(parameters, "%s.%s\n", i ? "," : "",
                               (const char *)instance.parameters->pdata[i]);
    write_text(folder, "parameters.svh", parameters->str, -1);
    return sources;
}

static void add_parameter(GPtrArray *arguments, const char *name, int value) {
    g_ptr_array_add(arguments, g_strdup_printf("-Pcompute_bench.%s=%d", name, value));
}

static void check_engine(SharedEngine engine, const char *family, guint32 seed, int instructions) {
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    char *folder = scratch_new();
    give_hashing_epilogue(&engine);
    g_autoptr(GArray) script = compute_script_new(rand, &engine, instructions);
    g_autoptr(GString) hex = g_string_new("");
    for (guint i = 0; i < script->len; i++)
        g_string_append_printf(hex, "%x\n", g_array_index(script, uint32_t, i));
    write_text(folder, "script.hex", hex->str, -1);

    g_autoptr(GPtrArray) build = g_ptr_array_new_with_free_func(g_free);
    const char *bench = SOURCE_DIR "/tests/hw/compute/compute_bench.sv";
    const char *command[] = {"iverilog", "-g2012", "-scompute_bench", "-osimulation", bench};
    for (size_t i = 0; i < G_N_ELEMENTS(command); i++)
        g_ptr_array_add(build, g_strdup(command[i]));
    add_parameter(build, "PIXELS", engine.pixels);
    add_parameter(build, "WORD_BYTES", engine.word_bytes);
    add_parameter(build, "WEIGHT_PORTS", engine.weight_ports);
    add_parameter(build, "BEAT_BYTES", engine.dram.beat_bytes);
    add_parameter(build, "INSTRUCTION_WORDS", sizeof(ComputeInstruction) / sizeof(uint32_t));
    add_parameter(build, "SCRIPT_WORDS", (int)script->len);
    add_parameter(build, "RESET_CYCLE", g_rand_int_range(rand, 0, 60));
    g_ptr_array_extend_and_steal(build, write_design(&engine, family, folder));
    g_ptr_array_add(build, NULL);
    g_free(bench_run_tool(folder, family, (const char *const *)build->pdata));

    g_autofree char *output =
        bench_run_tool(folder, family, (const char *[]){"vvp", "-n", "simulation", NULL});
    cr_assert(strstr(output, "passed"), "%s, in %s", output, folder);
    scratch_remove(folder);
}

Test(compute, packs_two_outputs_and_takes_maxima_on_xc7) {
    SharedEngine engine = {.pixels = 3,
                           .word_bytes = 4,
                           .fold_chunks = 2,
                           .sum_bits = 28,
                           .most_shift = 1,
                           .has_maximum = true,
                           .lanes = 2,
                           .scratch_words = 128,
                           .weight_rows = 64,
                           .scratch_style = MEMORY_BLOCK,
                           .weight_style = MEMORY_BLOCK,
                           .epilogue_in_dsps = true,
                           .dram.beat_bytes = 4,
                           .weight_ports = 2};
    check_engine(engine, "xc7", 1, 30);
}

Test(compute, joins_pieces_of_ultra_ram_and_takes_wide_operands) {
    SharedEngine engine = {.pixels = 2,
                           .word_bytes = 8,
                           .fold_chunks = 1,
                           .sum_bits = 40,
                           .most_shift = 3,
                           .has_maximum = true,
                           .lanes = 1,
                           .scratch_words = 4096 + 40,
                           .weight_rows = 2 * 4096 + 20,
                           .scratch_style = MEMORY_LARGE,
                           .weight_style = MEMORY_LARGE,
                           .epilogue_in_dsps = true,
                           .dram.beat_bytes = 16,
                           .weight_ports = 1};
    check_engine(engine, "xcup", 2, 15);
}

Test(compute, has_no_cascade_on_ecp5) {
    SharedEngine engine = {.pixels = 5,
                           .word_bytes = 4,
                           .fold_chunks = 1,
                           .sum_bits = 20,
                           .lanes = 1,
                           .scratch_words = 1024,
                           .weight_rows = 512,
                           .scratch_style = MEMORY_BLOCK,
                           .weight_style = MEMORY_BLOCK,
                           .dram.beat_bytes = 8,
                           .weight_ports = 1};
    check_engine(engine, "ecp5", 3, 20);
}

Test(compute, has_a_single_lane_on_arria10) {
    SharedEngine engine = {.pixels = 1,
                           .word_bytes = 4,
                           .fold_chunks = 2,
                           .sum_bits = 32,
                           .most_shift = 2,
                           .lanes = 2,
                           .scratch_words = 96,
                           .weight_rows = 48,
                           .scratch_style = MEMORY_BLOCK,
                           .weight_style = MEMORY_BLOCK,
                           .epilogue_in_dsps = true,
                           .dram.beat_bytes = 8,
                           .weight_ports = 2};
    check_engine(engine, "arria10", 4, 20);
}
