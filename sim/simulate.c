#include "sim/simulate.h"

#include "export/folder/snapshot.h"
#include "sim/diagnosis.h"
#include "sim/trace.h"
#include "sim/verilator/verilate.h"

// After a wrong output the bench runs again, and prints every stream for this many frames up to it.
enum { TAPPED_FRAMES = 3 };

static char **build_with_icarus(const Workspace *workspace, GError **error) {
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_autofree char *top = g_strconcat(workspace->folder->name, "_tb", NULL);
    g_strv_builder_add_many(command, "iverilog", "-g2012", "-o", "bench.vvp", "-s", top, NULL);
    for (guint i = 0; i < workspace->verilog->len; i++)
        g_strv_builder_add(command, workspace->verilog->pdata[i]);
    g_auto(GStrv) arguments = g_strv_builder_end(command);
    g_autofree char *output = process_run(&(Process){(const char *const *)arguments, "iverilog",
                                                     .folder = workspace->bench,
                                                     .progress = workspace->simulation->progress},
                                          error);
    return output ? g_strsplit("vvp -n bench.vvp", " ", 0) : NULL;
}

// Returns the command that runs the bench.
static char **build(const Workspace *workspace, GError **error) {
    if (workspace->simulation->simulator == SIMULATOR_ICARUS)
        return build_with_icarus(workspace, error);
    g_autofree char *program = verilate(workspace, error);
    // Registers and memories power up with random contents. A seed of 0 would not be repeatable.
    g_autofree char *seed =
        g_strdup_printf("+verilator+seed+%d", workspace->simulation->seed % (INT_MAX - 1) + 1);
    return program ? g_strdupv((char *[]){program, "+verilator+rand+reset+2", seed, NULL}) : NULL;
}

static void add_plusarg(GStrvBuilder *command, const char *name, int64_t value) {
    g_autofree char *plusarg = g_strdup_printf("+%s=%" G_GINT64_FORMAT, name, value);
    g_strv_builder_add(command, plusarg);
}

// The stages of a design with DRAM share its bandwidth, so the last frames would run faster than
// the steady state if no others came behind them. With those, two frames are enough to measure it.
static bool keeps_sending(const Workspace *workspace) {
    const Simulation *simulation = workspace->simulation;
    return workspace->folder->schedule->uses_dram && simulation->frames >= 2 &&
           simulation->stall == 0 && simulation->simulator != SIMULATOR_SYSTEMC;
}

static bool run_bench(char **bench, Log *log, GError **error) {
    const Workspace *workspace = log->workspace;
    const Simulation *simulation = workspace->simulation;
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_addv(command, (const char **)bench);
    g_strv_builder_add(command, "+log");
    add_plusarg(command, "frames", log->frames);
    add_plusarg(command, "samples", workspace->samples);
    add_plusarg(command, "stall", (int64_t)(simulation->stall * 65536));
    add_plusarg(command, "seed", simulation->seed);
    if (keeps_sending(workspace))
        g_strv_builder_add(command, "+keep_sending");
    if (log->traces) {
        add_plusarg(command, "tap_from", log->first_tapped);
        add_plusarg(command, "tap_to", log->first_tapped + log->traces->len - 1);
    } else if (simulation->trace) {
        g_strv_builder_add(command, "+trace");
    }
    g_auto(GStrv) arguments = g_strv_builder_end(command);
    progress_report(simulation->progress, "simulating", 0, log->frames);
    const char *package = simulation->simulator == SIMULATOR_ICARUS ? "iverilog" : NULL;
    g_autofree char *output =
        process_run(&(Process){(const char *const *)arguments, package, workspace->bench,
                               log_take_line, log, simulation->progress},
                    error);
    return output && (log->has_passed || log->complaint ||
                      fail(error, "the bench ended without a verdict:\n%s", output));
}

// Whether the shared engine went wrong before any stream did. A stream also tells the element.
static bool is_engine_first(const Log *log) {
    if (!log->engine || !log->engine->first_wrong.node)
        return false;
    const WrongSum *sum = &log->engine->first_wrong;
    const Difference *tap = &log->first_inside;
    return !tap->node || sum->frame < tap->frame ||
           (sum->frame == tap->frame && sum->node->id < tap->node->id);
}

// Where the wrong output came from, or the output itself if the streams inside show nothing.
static char *find_first_difference(char **bench, const Log *log) {
    const Workspace *workspace = log->workspace;
    int64_t last = log->first_at_output.frame, first = MAX(0, last - TAPPED_FRAMES + 1);
    GPtrArray *traces = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (int64_t frame = first; frame <= last; frame++) {
        GPtrArray *trace = workspace_trace(workspace, frame, NULL);
        if (!trace)
            break;
        g_ptr_array_add(traces, trace);
    }
    // The frames behind it stay, since they may be what disturbs it.
    g_autoptr(Log) tapped =
        log_new(workspace, MIN(log->frames, last + TAPPED_FRAMES), traces, first, NULL);
    if (!tapped || !run_bench(bench, tapped, NULL))
        return describe_difference(workspace, &log->first_at_output);
    if (is_engine_first(tapped))
        return describe_wrong_sum(workspace, &tapped->engine->first_wrong);
    return describe_difference(workspace, tapped->first_inside.node ? &tapped->first_inside
                                                                    : &log->first_at_output);
}

static char *describe_failure(char **bench, const Log *log) {
    if (log->is_stuck)
        return describe_deadlock(log);
    if (log->mismatches) {
        g_autofree char *difference = find_first_difference(bench, log);
        return g_strdup_printf("%" G_GINT64_FORMAT " output codes differ from the golden model. "
                               "The first difference: %s",
                               log->mismatches, difference);
    }
    if (log->complaint || log->delivered < log->frames)
        return g_strconcat(
            "the bench failed: ", log->complaint ? log->complaint : "frames are missing", NULL);
    return NULL;
}

static void judge(char **bench, const Log *log, GError **error) {
    g_autofree char *failure = describe_failure(bench, log);
    if (failure)
        (void)fail(error, "%s", failure);
}

static json_t *shares(const char *name, int64_t cycles, int64_t starved, int64_t blocked) {
    double whole = (double)MAX(1, cycles);
    return json_pack("{ss sf sf sf}", "name", name, "busy",
                     (double)(cycles - starved - blocked) / whole, "starved",
                     (double)starved / whole, "blocked", (double)blocked / whole);
}

// A layer of the shared stage is blocked while the array belongs to the others.
static json_t *shared_layer_shares(const EngineLog *engine, const char *name, int index) {
    ArrayCycles layer = engine->measured[index];
    int64_t own = layer.busy + layer.waiting, frame = MAX(1, engine->frame_cycles);
    json_t *result = shares(name, frame, layer.waiting, frame - own);
    json_object_set_new(result, "cycles", json_integer(own));
    return result;
}

static json_t *layer_shares(const Log *log) {
    const Schedule *schedule = log->workspace->folder->schedule;
    json_t *layers = json_array();
    for (int i = 0; log->cycles && i < schedule->layer_count; i++) {
        const char *name = schedule->layers[i].name;
        bool is_shared = log->engine && g_str_equal(schedule->layers[i].template, ENGINE_UNIT);
        json_array_append_new(layers, is_shared ? shared_layer_shares(log->engine, name, i)
                                                : shares(name, log->cycles, log->layers[i].starved,
                                                         log->layers[i].blocked));
    }
    return layers;
}

// Null unless all frames came out.
static json_t *dram_bytes_per_frame(const Log *log) {
    if (log->delivered < log->frames)
        return json_null();
    int64_t bytes = log->last_end.dram_bytes;
    return json_integer(keeps_sending(log->workspace) ? bytes - log->next_to_last_end.dram_bytes
                                                      : bytes / log->frames);
}

// `log` is NULL if there was no frame to simulate.
static json_t *report(const Simulation *simulation, const Log *log) {
    g_auto(GStrv) names = g_strsplit(SIMULATOR_NAMES, "|", 0);
    int64_t frames = log ? log->delivered : 0;
    bool has_interval = frames >= 2 && frames == simulation->frames;
    return json_pack("{ss sI sI sI so so so* sf si so}", "simulator", names[simulation->simulator],
                     "first_frame", (json_int_t)simulation->first_frame, "frames",
                     (json_int_t)frames, "mismatches", (json_int_t)(log ? log->mismatches : 0),
                     "cycles_per_frame",
                     has_interval ? json_integer(log->last_end.cycle - log->next_to_last_end.cycle)
                                  : json_null(),
                     "latency_cycles", frames ? json_integer(log->first_end.cycle) : json_null(),
                     "dram_bytes_per_frame", log && log->engine ? dram_bytes_per_frame(log) : NULL,
                     "stall", simulation->stall, "seed", simulation->seed, "layers",
                     log ? layer_shares(log) : json_array());
}

static json_t *build_and_run(const Workspace *workspace, GError **error) {
    const Simulation *simulation = workspace->simulation;
    g_auto(GStrv) bench = build(workspace, error);
    g_autoptr(Log) log = bench ? log_new(workspace, simulation->frames, NULL, 0, error) : NULL;
    if (!log || !run_bench(bench, log, error))
        return NULL;
    for (int64_t frame = log->delivered; simulation->frame_mismatches && frame < log->frames;
         frame++)
        simulation->frame_mismatches[frame] = -1;
    judge(bench, log, error);
    return report(simulation, log);
}

json_t *simulate(const Folder *folder, const Simulation *simulation, GError **error) {
    if (simulation->frames == 0) {
        json_t *nothing = report(simulation, NULL);
        snapshot_label(folder, NULL, nothing, NULL);
        return nothing;
    }
    g_autoptr(Workspace) workspace = workspace_new(folder, simulation, error);
    Trace *trace = NULL;
    if (!workspace ||
        (simulation->trace && !(trace = trace_start(workspace->bench, simulation->trace, error))))
        return NULL;
    json_t *result = build_and_run(workspace, error);
    snapshot_label(folder, workspace->edited, result, error);
    if (trace)
        trace_finish(trace, error && *error ? NULL : error);
    return result;
}
