// o2h_epilogue against the golden model, in the shapes that a few random layers need.
#include "base/integers.h"
#include "export/rtl/template.h"
#include "export/shared/epilogue/describe.h"
#include "tests/support/random_epilogue.h"
#include "tests/support/random_nodes.h"
#include "tests/support/scratch.h"
#include "tests/support/stream_bench.h"

#include <criterion/criterion.h>

enum { MOST_LAYERS = 4, TILES = 24 };

// What the bench's loader does next.
typedef enum { STEP_WORD, STEP_START_RECORDS, STEP_START_TABLE, STEP_END_LAYER } StepKind;

typedef struct {
    SharedEngine engine;
    RandomEpilogue layers[MOST_LAYERS];
    int layer_count;
    char *folder;
    GString *settings, *beats, *steps; // the lines of the bench's files
    int beat_count, step_count;
} Bench;

static int record_rows(const Bench *bench, const RandomEpilogue *layer) {
    return (int)ceil_div(layer->epilogue.channels, bench->engine.lanes);
}

static Bench bench_new(GRand *rand) {
    Bench bench = {.layer_count = between(rand, 1, MOST_LAYERS),
                   .folder = scratch_new(),
                   .settings = g_string_new(NULL),
                   .beats = g_string_new(NULL),
                   .steps = g_string_new(NULL)};
    SharedEngine *engine = &bench.engine;
    engine->pixels = between(rand, 1, 3);
    engine->lanes = between(rand, 1, 2);
    engine->word_bytes = 4 << between(rand, 0, 2);
    engine->epilogue_in_dsps = between(rand, 0, 2) == 0;
    int entries = 0;
    for (int i = 0; i < bench.layer_count; i++) {
        bench.layers[i] = random_epilogue(rand, TILES * engine->pixels);
        const Epilogue *epilogue = &bench.layers[i].epilogue;
        epilogue_shape_cover(&engine->epilogue, epilogue);
        engine->sum_bits = MAX(engine->sum_bits, epilogue->sum_bits);
        engine->record_rows += record_rows(&bench, &bench.layers[i]);
        entries += epilogue_table_entries(epilogue->lookup);
    }
    engine->table_entries = entries ? 1 << unsigned_bits(entries - 1) : 0;
    return bench;
}

static void bench_clear(Bench *bench) {
    for (int i = 0; i < bench->layer_count; i++)
        random_epilogue_clear(&bench->layers[i]);
    g_string_free(bench->settings, TRUE);
    g_string_free(bench->beats, TRUE);
    g_string_free(bench->steps, TRUE);
    scratch_remove(bench->folder);
}

static void append_hex_line(GString *text, const void *bytes, int count) {
    for (int i = count - 1; i >= 0; i--)
        g_string_append_printf(text, "%02x", ((const uint8_t *)bytes)[i]);
    g_string_append_c(text, '\n');
}

static void add_step(Bench *bench, StepKind kind, const void *word) {
    g_string_append_printf(bench->steps, "%d", kind);
    append_hex_line(bench->steps, word, bench->engine.word_bytes);
    bench->step_count++;
}

// Takes `constants` over.
static void add_load(Bench *bench, StepKind start, int first, GBytes *constants) {
    add_step(bench, start, &(Wide){first});
    gsize size;
    const uint8_t *bytes = g_bytes_get_data(constants, &size);
    for (gsize at = 0; at < size; at += bench->engine.word_bytes)
        add_step(bench, STEP_WORD, bytes + at);
    g_bytes_unref(constants);
}

static void add_beats(Bench *bench, const RandomEpilogue *layer, int first_row) {
    const SharedEngine *engine = &bench->engine;
    int channels = layer->epilogue.channels;
    int rows = record_rows(bench, layer);
    int64_t lanes = (int64_t)engine->pixels * engine->lanes;
    int64_t row_at = lanes * (32 + engine->sum_bits);
    g_autoptr(Image) beats = image_new("beats", (int64_t)TILES * rows, row_at + 34);
    for (int beat = 0; beat < beats->depth; beat++) {
        for (int64_t lane = 0; lane < lanes; lane++) {
            int64_t channel = (int64_t)(beat % rows) * engine->lanes + lane % engine->lanes;
            int64_t pixel = (int64_t)(beat / rows) * engine->pixels + lane / engine->lanes;
            int64_t at = pixel * channels + channel;
            if (channel >= channels)
                continue;
            image_put(beats, beat, 16 * lane, 16, layer->codes[at]);
            image_put(beats, beat, 16 * (lanes + lane), 16,
                      layer->operands ? layer->operands[at] : 0);
            image_put(beats, beat, 32 * lanes + lane * engine->sum_bits, engine->sum_bits,
                      layer->sums[at]);
        }
        image_put(beats, beat, row_at, 32, first_row + beat % rows);
        image_put(beats, beat, row_at + 32, 1, layer->operands != NULL);
        image_put(beats, beat, row_at + 33, 1, beat == beats->depth - 1);
    }
    g_autofree char *text = image_hex(beats);
    g_string_append(bench->beats, text);
    bench->beat_count += (int)beats->depth;
}

static void add_layers(Bench *bench) {
    const SharedEngine *engine = &bench->engine;
    int first_row = 0;
    int first_entry = 0;
    for (int i = 0; i < bench->layer_count; i++) {
        const RandomEpilogue *layer = &bench->layers[i];
        const Epilogue *epilogue = &layer->epilogue;
        int rows = record_rows(bench, layer);
        if (epilogue->lookup)
            add_load(bench, STEP_START_TABLE, first_entry, epilogue_table(epilogue->lookup));
        add_load(bench, STEP_START_RECORDS, first_row,
                 epilogue_records(&engine->epilogue, epilogue, rows * engine->lanes, engine->lanes,
                                  engine->word_bytes));
        add_step(bench, STEP_END_LAYER, &(Wide){0});
        uint32_t words[EPILOGUE_WORDS];
        epilogue_encode(&engine->epilogue, epilogue, first_entry, words);
        append_hex_line(bench->settings, words, sizeof words);
        add_beats(bench, layer, first_row);
        first_row += rows;
        first_entry += epilogue_table_entries(epilogue->lookup);
    }
}

static void write_file(const Bench *bench, const char *name, const char *text, gssize size) {
    g_autofree char *path = g_build_filename(bench->folder, name, NULL);
    cr_assert(g_file_set_contents_full(path, text, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

// Writes the module `dut` with all that it needs into one file.
static void write_dut(const Bench *bench) {
    const SharedEngine *engine = &bench->engine;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GTree) files = files_new();
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
    template_add_module("epilogue", "o2h", files, sources);
    for (GTreeNode *file = g_tree_node_first(files); file; file = g_tree_node_next(file))
        g_string_append_len(text, g_bytes_get_data(g_tree_node_value(file), NULL),
                            (gssize)g_bytes_get_size(g_tree_node_value(file)));

    int lanes = engine->pixels * engine->lanes;
    g_string_append_printf(
        text,
        "module dut (input logic clk_i, rst_i, early_valid_i, constant_start_i,\n"
        "  constant_is_table_i, constant_valid_i, output logic constant_ready_o, settled_o,\n"
        "  input logic [255:0] settings_i, input logic [31:0] early_row_i, constant_first_i,\n"
        "  input logic [%d:0] constant_data_i, input logic [%d:0] sums_i,\n"
        "  input logic [%d:0] operands_i, output logic [%d:0] codes_o);\n"
        "o2h_epilogue #(.PIXELS(%d), .LANES(%d), .WORD_BYTES(%d), .SUM_BITS(%d)",
        8 * engine->word_bytes - 1, lanes * engine->sum_bits - 1, 16 * lanes - 1, 16 * lanes - 1,
        engine->pixels, engine->lanes, engine->word_bytes, engine->sum_bits);
    g_auto(Instance) instance = instance_new(family_find("xc7"), true);
    epilogue_describe(engine, &instance);
    for (guint i = 0; i < instance.parameters->len; i++)
        g_string_append_printf(text, ",\n  .%s", (const char *)instance.parameters->pdata[i]);
    g_string_append(text, ") epilogue (.*);\nendmodule\n");
    write_file(bench, "dut.sv", text->str, -1);
}

static void write_top(const Bench *bench) {
    const SharedEngine *engine = &bench->engine;
    g_autofree char *top = g_strdup_printf(
        "module top;\nepilogue_bench #(%d, %d, %d, %d, %d, %d, %d, %d, %d, %d) bench ();\n"
        "endmodule\n",
        engine->pixels, engine->lanes, engine->word_bytes, engine->sum_bits, EPILOGUE_LEAD,
        epilogue_operand_delay(engine), epilogue_latency(engine), bench->layer_count,
        bench->beat_count, bench->step_count);
    write_file(bench, "top.sv", top, -1);
    write_file(bench, "settings.mem", bench->settings->str, -1);
    write_file(bench, "beats.mem", bench->beats->str, -1);
    write_file(bench, "steps.mem", bench->steps->str, -1);
}

Test(epilogue, gives_the_golden_codes_while_it_takes_in_constants) {
    const char *bench_source = SOURCE_DIR "/tests/hw/epilogue/epilogue_bench.sv";
    const char *lint[] = {"verilator",    "--lint-only", "-Wall",  "-Wno-DECLFILENAME",
                          "--top-module", "dut",         "dut.sv", NULL};
    const char *build[] = {"iverilog", "-g2012", "-stop",      "-osimulation",
                           "top.sv",   "dut.sv", bench_source, NULL};
    for (int seed = 0; seed < seed_count(16); seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_autofree char *label = g_strdup_printf("seed %d", seed);
        Bench bench = bench_new(rand);
        add_layers(&bench);
        write_dut(&bench);
        write_top(&bench);
        g_free(bench_run_tool(bench.folder, label, lint));
        g_free(bench_run_tool(bench.folder, label, build));
        g_autofree char *output =
            bench_run_tool(bench.folder, label, (const char *[]){"vvp", "-n", "simulation", NULL});
        g_autofree char *expected = g_strdup_printf("checked %d\n", bench.beat_count);
        cr_assert(strstr(output, expected), "%s: %s", label, output);
        bench_clear(&bench);
    }
}
