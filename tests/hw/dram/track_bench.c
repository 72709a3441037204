#include "tests/hw/dram/track_bench.h"

#include "base/integers.h"
#include "tests/support/scratch.h"
#include "tests/support/stream_bench.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const TrackCase *track_case;
    const char *folder;
    int frames;
} Bench;

static FILE *open_file(const Bench *bench, const char *name, const char *mode) {
    g_autofree char *path = g_build_filename(bench->folder, name, NULL);
    FILE *file = fopen(path, mode);
    cr_assert_not_null(file);
    return file;
}

// A line of hexadecimal digits for each `line_bytes`, the first byte highest.
static void write_bytes(const Bench *bench, const char *name, const uint8_t *bytes, int64_t count,
                        int line_bytes) {
    FILE *file = open_file(bench, name, "w");
    for (int64_t i = 0; i < count; i++)
        fprintf(file, "%02x%s", bytes[i], (i + 1) % line_bytes ? "" : "\n");
    fclose(file);
}

static void write_chip(const Bench *bench, const char *name, const Machine *machine) {
    g_autoptr(GByteArray) bytes = chip_bytes(machine);
    write_bytes(bench, name, bytes->data, bytes->len, 1);
}

// Appends a frame to the file of a bench_source or a bench_sink.
static void write_frame(const Bench *bench, bool is_output, int index, const uint8_t *bytes) {
    const SharedEngine *engine = &bench->track_case->engine;
    const EngineStream *stream = is_output ? &engine->outputs[index] : &engine->inputs[index];
    g_autofree char *name = g_strdup_printf("%s%d", is_output ? "out" : "in", index);
    FILE *file = open_file(bench, name, "a");
    for (int64_t start = 0; start < stream->frame_bytes; start += stream->beat_bytes) {
        int64_t last = start + stream->beat_bytes - 1;
        for (int64_t i = last; is_output && i >= start; i--)
            fputs(i < stream->frame_bytes ? "ff" : "00", file);
        for (int64_t i = last; i >= start; i--)
            fprintf(file, "%02x", i < stream->frame_bytes ? bytes[i] : 0);
        fputs("\n", file);
    }
    fclose(file);
}

static void write_data(const Bench *bench, Machine *machine) {
    const SharedEngine *engine = &machine->engine;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    write_bytes(bench, "dram_before", machine->dram, machine->dram_bytes, engine->dram.beat_bytes);
    write_chip(bench, "chip_before", machine);
    for (int frame = 0; frame < bench->frames; frame++) {
        for (int k = 0; k < engine->input_count; k++) {
            g_autofree uint8_t *bytes = g_malloc((size_t)engine->inputs[k].frame_bytes);
            for (int64_t i = 0; i < engine->inputs[k].frame_bytes; i++)
                bytes[i] = (uint8_t)g_rand_int(random);
            machine_receive(machine, k, bytes);
            write_frame(bench, false, k, bytes);
        }
        track_case_execute(bench->track_case, machine);
        for (int k = 0; k < engine->output_count; k++)
            write_frame(bench, true, k, machine_output(machine, k));
        machine_next_frame(machine);
    }
    write_bytes(bench, "dram_after", machine->dram, machine->dram_bytes, 1);
    write_chip(bench, "chip_after", machine);
}

static int stream_bits(const EngineStream *streams, int count) {
    int bits = 0;
    for (int k = 0; k < count; k++)
        bits += 8 * streams[k].beat_bytes;
    return bits;
}

static void write_constants(const Bench *bench) {
    const SharedEngine *engine = &bench->track_case->engine;
    ChipLayout layout = chip_layout(engine);
    const struct {
        const char *name;
        int64_t value;
    } constants[] = {
        {"FRAMES", bench->frames},
        {"INPUTS", engine->input_count},
        {"OUTPUTS", engine->output_count},
        {"IN_WIDTH", stream_bits(engine->inputs, engine->input_count)},
        {"OUT_WIDTH", stream_bits(engine->outputs, engine->output_count)},
        {"PORTS", engine->dram.ports},
        {"DRAM_BEAT_BYTES", engine->dram.beat_bytes},
        {"BYTES_PER_1000_CYCLES", (int64_t)(1000 * engine->dram.bytes_per_cycle)},
        {"LATENCY", engine->dram.latency},
        {"TENSORS_AT", bench->track_case->tensors_at},
        {"DRAM_BYTES", bench->track_case->dram_bytes},
        {"WEIGHTS_AT", layout.weights},
        {"RECORDS_AT", layout.records},
        {"RECORD_ROW_BYTES", engine_record_row_bytes(engine)},
        {"TABLE_AT", layout.table},
        {"CHIP_BYTES", layout.end},
    };
    FILE *file = open_file(bench, "case.svh", "w");
    for (size_t i = 0; i < G_N_ELEMENTS(constants); i++)
        fprintf(file, "localparam int %s = %d;\n", constants[i].name, (int)constants[i].value);
    fclose(file);
}

static void write_instances(const Bench *bench, const Instance *instance) {
    const SharedEngine *engine = &bench->track_case->engine;
    FILE *file = open_file(bench, "instances.svh", "w");
    fputs("o2h_engine #(", file);
    for (guint i = 0; i < instance->parameters->len; i++)
        fprintf(file, "%s.%s\n", i ? "," : "", (const char *)instance->parameters->pdata[i]);
    fputs(") engine (.*);\n", file);
    for (int k = 0; k < engine->input_count; k++) {
        const EngineStream *input = &engine->inputs[k];
        int bits = 8 * input->beat_bytes;
        fprintf(file,
                "bench_source #(%d, %d, FRAMES, \"in%d\", %d) in%d (clk_i, resets, cycle, stall, "
                "in_valid_i[%d], in_ready_o[%d], in_data_i[%d+:%d]);\n",
                bits, (int)ceil_div(input->frame_bytes, input->beat_bytes), k, k + 1, k, k, k,
                stream_bits(engine->inputs, k), bits);
    }
    for (int k = 0; k < engine->output_count; k++) {
        const EngineStream *output = &engine->outputs[k];
        int bits = 8 * output->beat_bytes;
        fprintf(file,
                "bench_sink #(%d, %d, FRAMES, \"out%d\", %d) out%d (clk_i, resets, cycle, stall, "
                "out_valid_o[%d], out_ready_i[%d], out_data_o[%d+:%d], done[%d]);\n",
                bits, (int)ceil_div(output->frame_bytes, output->beat_bytes), k, k + 100, k, k, k,
                stream_bits(engine->outputs, k), bits, k);
    }
    fclose(file);
}

static void build(const Bench *bench, const char *label) {
    g_auto(Instance) instance = instance_new(family_find("xc7"), true);
    engine_describe(&bench->track_case->engine, &instance);
    StreamBench templates = {.module = "engine", .instance = &instance};
    g_ptr_array_unref(stream_bench_write_dut(&templates, bench->folder));
    write_instances(bench, &instance);

    // Only the modules that are still missing come from the folders, so the stand-in wins.
    const char *command[] = {"iverilog",
                             "-g2012",
                             "-sengine_bench",
                             "-osimulation",
                             "-Y.sv",
                             "-y.",
                             "-y" SOURCE_DIR "/tests/support",
                             "-y" SOURCE_DIR "/sim/templates/bench/dram",
                             "-I" SOURCE_DIR "/hw/parameters",
                             SOURCE_DIR "/tests/hw/dram/engine_bench.sv",
                             SOURCE_DIR "/tests/hw/dram/compute_stand_in.sv",
                             NULL};
    g_free(bench_run_tool(bench->folder, label, command));
}

int track_bench_run(const TrackCase *track_case, Machine *machine, int frames, const char *script,
                    const char *label) {
    char *folder = scratch_new();
    Bench bench = {track_case, folder, frames};
    write_data(&bench, machine);
    write_constants(&bench);
    FILE *file = open_file(&bench, "script.svh", "w");
    fputs(script, file);
    fclose(file);
    build(&bench, label);

    g_autofree char *output =
        bench_run_tool(folder, label, (const char *[]){"vvp", "-n", "simulation", NULL});
    scratch_remove(folder);
    const char *last = g_strrstr(output, "cycles ");
    return last ? (int)g_ascii_strtoll(last + strlen("cycles "), NULL, 10) : 0;
}
