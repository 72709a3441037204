#include "tests/support/stream_bench.h"

#include "base/integers.h"
#include "base/process.h"
#include "export/rtl/template.h"
#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <inttypes.h>

void random_codes(GRand *rand, Code *codes, int64_t count, int bits) {
    for (int64_t i = 0; i < count; i++) {
        int kind = g_rand_int_range(rand, 0, 8), top = (1 << bits) - 1;
        codes[i] = (Code)(kind == 0 ? 0 : kind == 1 ? top : g_rand_int_range(rand, 0, top + 1));
    }
}

char *bench_run_tool(const char *folder, const char *label, const char *const *arguments) {
    g_autoptr(GError) error = NULL;
    char *output = process_run(
        &(Process){.arguments = arguments, .package = arguments[0], .folder = folder}, &error);
    cr_assert_not_null(output, "%s, in %s: %s", label, folder, error ? error->message : "");
    return output;
}

static void write_file(const char *folder, const char *name, const char *text) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    cr_assert(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

static int stream_width(const BenchStream *stream) {
    return stream->bits * stream->beat.lanes;
}

static int total_width(const BenchStream *streams, int count) {
    int width = 0;
    for (int i = 0; i < count; i++)
        width += stream_width(&streams[i]);
    return width;
}

static int64_t frame_beats(const BenchStream *stream) {
    return beat_count(stream->beat, stream->frame_size);
}

static char *write_images(const Instance *instance, const char *folder) {
    GString *parameters = g_string_new("");
    for (guint i = 0; i < instance->parameters->len; i++)
        g_string_append_printf(parameters, "%s.%s", i ? ",\n  " : "",
                               (const char *)instance->parameters->pdata[i]);
    for (guint i = 0; i < instance->images->len; i++) {
        const Image *image = instance->images->pdata[i];
        for (int index = 0; index < image_slices(image); index++) {
            g_autoptr(Image) slice = image_slice(image, index);
            g_autofree char *suffix = image_file_suffix(image, index);
            g_autofree char *name = g_strconcat(image->parameter, suffix, NULL);
            g_autofree char *text = image_hex(slice);
            write_file(folder, name, text);
        }
        g_string_append_printf(parameters, ",\n  .%s(\"%s\")", image->parameter, image->parameter);
    }
    return g_string_free(parameters, FALSE);
}

// A simulator reads the old word while it is being written; a real memory may give anything.
static void spoil_colliding_reads(GString *ram) {
    cr_assert_gt(g_string_replace(ram, "read_data_o <= ",
                                  "read_data_o <= write_i && write_address_i == read_address_i ? "
                                  "{WIDTH{1'bx}} : ",
                                  0),
                 0);
}

GPtrArray *stream_bench_write_dut(const StreamBench *bench, const char *folder) {
    g_autoptr(GTree) files = files_new();
    GPtrArray *sources = g_ptr_array_new_with_free_func(g_free);
    template_add_module(bench->module, "o2h", files, sources);
    for (guint i = 0; i < sources->len; i++) {
        g_autofree char *path = g_strconcat("rtl/", sources->pdata[i], NULL);
        gsize size;
        const char *bytes = g_bytes_get_data(g_tree_lookup(files, path), &size);
        g_autoptr(GString) text = g_string_new_len(bytes, (gssize)size);
        if (g_str_equal(sources->pdata[i], "o2h_ram.sv"))
            spoil_colliding_reads(text);
        write_file(folder, sources->pdata[i], text->str);
    }

    g_autofree char *parameters = write_images(bench->instance, folder);
    g_autoptr(GString) dut = g_string_new("module dut (input logic clk_i, rst_i,\n");
    if (bench->input_count)
        g_string_append_printf(dut,
                               "  input logic [%d:0] in_valid_i, output logic [%d:0] in_ready_o, "
                               "input logic [%d:0] in_data_i,\n",
                               bench->input_count - 1, bench->input_count - 1,
                               total_width(bench->inputs, bench->input_count) - 1);
    g_string_append_printf(dut,
                           "  output logic [%d:0] out_valid_o, input logic [%d:0] out_ready_i, "
                           "output logic [%d:0] out_data_o);\n",
                           bench->output_count - 1, bench->output_count - 1,
                           total_width(bench->outputs, bench->output_count) - 1);
    g_string_append_printf(dut, "%so2h_%s #(%s) unit (%s.*);\nendmodule\n",
                           bench->has_weights ? "logic unused;\n" : "", bench->module, parameters,
                           bench->has_weights ? ".load_i('0), .loaded_o(unused), " : "");
    write_file(folder, "dut.sv", dut->str);
    g_ptr_array_add(sources, g_strdup("dut.sv"));
    return sources;
}

// Idle lanes are noise in what is sent, and masked in what is expected.
static void write_beats(const BenchStream *stream, bool expected, const char *folder,
                        const char *name, GRand *rand) {
    int width = stream_width(stream), bits = stream->bits;
    int64_t period = stream->beat.period, run_beats = ceil_div(period, stream->beat.lanes);
    Image *image =
        image_new(name, BENCH_FRAMES * frame_beats(stream), expected ? 2 * width : width);
    for (int64_t beat = 0; beat < image->depth; beat++)
        for (int lane = 0; lane < stream->beat.lanes; lane++) {
            int64_t in_run = beat % run_beats * stream->beat.lanes + lane;
            if (in_run < period)
                image_put(image, beat, lane * bits, bits,
                          stream->codes[beat / run_beats * period + in_run]);
            if (in_run < period && expected)
                image_put(image, beat, width + lane * bits, bits, -1);
            if (in_run >= period && !expected)
                image_put(image, beat, lane * bits, bits, g_rand_int(rand));
        }
    g_autofree char *text = image_hex(image);
    write_file(folder, name, text);
    image_free(image);
}

static void append_ends(GString *top, const BenchStream *streams, int count, bool sinks,
                        const char *folder, GRand *rand) {
    const char *side = sinks ? "out" : "in";
    char forward = sinks ? 'o' : 'i', back = sinks ? 'i' : 'o';
    g_string_append_printf(top, "wire [%d:0] %s_valid_%c, %s_ready_%c;\nwire [%d:0] %s_data_%c;\n",
                           count - 1, side, forward, side, back, total_width(streams, count) - 1,
                           side, forward);
    for (int i = 0; i < count; i++) {
        g_autofree char *name = g_strdup_printf("%s%d", side, i);
        g_autofree char *done = sinks ? g_strdup_printf(", done[%d]", i) : g_strdup("");
        write_beats(&streams[i], sinks, folder, name, rand);
        int width = stream_width(&streams[i]);
        g_string_append_printf(
            top, "bench_%s #(%d, %" PRId64 ", %d, \"%s\", %d) %s (clk_i, rst_i, cycle, %s_stall, ",
            sinks ? "sink" : "source", width, frame_beats(&streams[i]), BENCH_FRAMES, name,
            g_rand_int_range(rand, 1, INT32_MAX), name, side);
        g_string_append_printf(top, "%s_valid_%c[%d], %s_ready_%c[%d], %s_data_%c[%d+:%d]%s);\n",
                               side, forward, i, side, back, i, side, forward,
                               total_width(streams, i), width, done);
    }
}

static const char *const top_text =
    "logic clk_i = 0, rst_i = 1;\n"
    "integer cycle = 0, quiet = 0, in_stall, out_stall;\n"
    "always #1 clk_i = !clk_i;\n"
    "always @(posedge clk_i) begin\n"
    "  cycle <= rst_i ? 0 : cycle + 1;\n"
    "  quiet <= rst_i || |(out_valid_o & out_ready_i & ~done) ? 0 : quiet + 1;\n"
    "  if (quiet > 200000) $fatal(1, \"no output at stalls %0d/%0d\", in_stall, out_stall);\n"
    "end\n"
    "task run(input integer sources, sinks, cycles);\n"
    "  in_stall = sources; out_stall = sinks; rst_i = 1;\n"
    "  $display(\"stalls %0d/%0d\", in_stall, out_stall);\n"
    "  @(negedge clk_i) rst_i = 0;\n"
    "  while (!(&done) && cycle != cycles) @(negedge clk_i);\n"
    "endtask\n";

static void write_top(const StreamBench *bench, const char *folder, GRand *rand) {
    g_autoptr(GString) ends = g_string_new("");
    if (bench->input_count)
        append_ends(ends, bench->inputs, bench->input_count, false, folder, rand);
    append_ends(ends, bench->outputs, bench->output_count, true, folder, rand);
    g_autofree char *stalled = g_strdup_printf(
        "run(30, 30, %d); run(%d, %d, -1); run(%d, %d, -1);", g_rand_int_range(rand, 3, 80),
        g_rand_int_range(rand, 0, 20), g_rand_int_range(rand, 40, 80),
        g_rand_int_range(rand, 30, 70), g_rand_int_range(rand, 0, 40));
    g_autofree char *top = g_strdup_printf(
        "module top;\nwire [%d:0] done;\n%s%sdut dut (.*);\n"
        "initial begin @(negedge clk_i); run(0, 0, -1); %s $finish; end\nendmodule\n",
        bench->output_count - 1, top_text, ends->str, bench->skip_stalls ? "" : stalled);
    write_file(folder, "top.sv", top);
}

// Reads the lines of the first run.
static BenchTiming read_timing(const char *output, int sinks) {
    BenchTiming timing = {0};
    g_auto(GStrv) lines = g_strsplit(output, "\n", 0);
    int frames = 0;
    for (char **line = lines + 1; *line && !g_str_has_prefix(*line, "stalls"); line++) {
        if (g_str_has_prefix(*line, "sent "))
            timing.last_input = g_ascii_strtoll(*line + strlen("sent "), NULL, 10);
        if (g_str_has_prefix(*line, "frame "))
            timing.frame_ends[frames++ / sinks] =
                g_ascii_strtoll(*line + strlen("frame "), NULL, 10);
    }
    cr_assert_eq(frames, BENCH_FRAMES * sinks, "%s", output);
    return timing;
}

static void run_on_sources(const StreamBench *bench, const char *folder, const char *const *command,
                           const GPtrArray *sources) {
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    for (; *command; command++)
        g_ptr_array_add(arguments, (char *)*command);
    g_ptr_array_extend(arguments, (GPtrArray *)sources, NULL, NULL);
    g_ptr_array_add(arguments, NULL);
    g_free(bench_run_tool(folder, bench->label, (const char *const *)arguments->pdata));
}

BenchTiming stream_bench_run(const StreamBench *bench, GRand *rand) {
    char *folder = scratch_new();
    g_autoptr(GPtrArray) sources = stream_bench_write_dut(bench, folder);
    write_top(bench, folder, rand);
    const char *lint[] = {"verilator", "--lint-only", "-Wall", "--top-module", "dut", NULL};
    const char *build[] = {"iverilog",
                           "-g2012",
                           "-stop",
                           "-osimulation",
                           "top.sv",
                           SOURCE_DIR "/tests/support/bench_source.sv",
                           SOURCE_DIR "/tests/support/bench_sink.sv",
                           NULL};
    if (!bench->skip_stalls)
        run_on_sources(bench, folder, lint, sources);
    run_on_sources(bench, folder, build, sources);
    g_autofree char *output =
        bench_run_tool(folder, bench->label, (const char *[]){"vvp", "-n", "simulation", NULL});
    scratch_remove(folder);
    return read_timing(output, bench->output_count);
}
