// Simulates a design's RTL against its golden model.
#include "api/commands/clipping.h"
#include "api/commands/outputs.h"
#include "api/commands/record.h"
#include "api/pipeline/data.h"
#include "base/json_fields.h"
#include "ir/loops.h"
#include "ir/run/evaluate.h"
#include "sim/junit.h"
#include "sim/simulate.h"

enum { EXPORTED_FRAMES = 3 };

static const OptionRow sim_options[] = {
    {{"Simulation", "input", ONNX2HW_DATA, "DATA",
      .help = "the samples (default: those in the folder's sim/)"},
     INTO(input)},
    {{"Simulation", "output", ONNX2HW_PATH, "FILE",
      .help = "write what came out of the RTL, as `run` does", .letter = 'o'},
     INTO(output)},
    {{"Simulation", "simulator", ONNX2HW_CHOICE, SIMULATOR_NAMES,
      .help = "the Verilog bench in Verilator (default) or Icarus, or the driver in SystemC"},
     INTO(sim.simulator)},
    {{"Simulation", "frames", ONNX2HW_INTEGER, "N",
      "frames to stream, starting over if there are fewer samples (default: all of --input, "
      "or 3)",
      .low = 1, .high = MOST_FRAMES},
     INTO(sim.frames)},
    {{"Simulation", "stall", ONNX2HW_NUMBER, "P", "chance that a port waits in a cycle (default 0)",
      .low = 0, .high = 0.99},
     INTO(sim.stall)},
    {{"Simulation", "seed", ONNX2HW_INTEGER, "N",
      "of the stalls and the power-up state (default 1)", .low = 0, .high = G_MAXINT},
     INTO(seed)},
    {{"Simulation", "trace", ONNX2HW_PATH, "FILE", .help = "write waveforms as VCD"},
     INTO(sim.trace)},
    {{"Simulation", "shard", ONNX2HW_TEXT, "K/N",
      .help = "simulate only part K, from 1, of N parts of the frames"},
     INTO(sim.shard)},
    {{"Simulation", "junit", ONNX2HW_PATH, "FILE",
      .help = "write JUnit XML with a test case for each frame"},
     INTO(sim.junit)},
    {.parse = NULL},
};

// A simulation with all that it points to.
typedef struct {
    const Options *options;
    Listener *listener;
    Folder *folder;
    Dataset *dataset;   // of --input
    Samples *exported;  // the folder's own, without --input
    GPtrArray *outputs; // float *
    ClipTally *clipped; // of the user's data, if there is any
    Simulation simulation;
} SimRun;

static void sim_run_clear(SimRun *run) {
    g_clear_pointer(&run->dataset, dataset_free);
    samples_free(run->exported);
    g_clear_pointer(&run->clipped, clip_tally_free);
    g_clear_pointer(&run->folder, folder_free);
    g_ptr_array_unref(run->outputs);
    g_free(run->simulation.frame_mismatches);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SimRun, sim_run_clear)

static bool open_samples(SimRun *run, GError **error) {
    const Options *options = run->options;
    run->folder = folder_open(options->path, error);
    if (!run->folder)
        return false;
    if (options->input.path)
        run->dataset = data_open_for_design(&options->input, run->folder, error);
    else
        run->exported = folder_samples(run->folder, error);
    run->simulation.samples = run->dataset ? dataset_samples(run->dataset) : run->exported;
    return run->simulation.samples != NULL;
}

static void choose_frames(SimRun *run) {
    Simulation *simulation = &run->simulation;
    int64_t all = run->dataset ? simulation->samples->count : EXPORTED_FRAMES;
    int64_t frames = integer_or(run->options->sim.frames, all);
    OptionalShard shard = run->options->sim.shard;
    if (!shard.is_given)
        shard.part = shard.parts = 1;
    simulation->first_frame = frames * (shard.part - 1) / shard.parts;
    simulation->frames = frames * shard.part / shard.parts - simulation->first_frame;
}

static bool make_room_for_results(SimRun *run, GError **error) {
    const Graph *graph = run->folder->graph;
    Simulation *simulation = &run->simulation;
    if (!outputs_check_destination(run->options, graph, error))
        return false;
    if (run->options->sim.junit)
        simulation->frame_mismatches = g_new0(int64_t, simulation->frames);
    if (!outputs_are_wanted(run->options))
        return true;
    if (outputs_allocate(graph, simulation->frames, run->outputs))
        return fail(error, "the results do not fit in memory; use --shard, or fewer --frames");
    simulation->outputs = (float *const *)run->outputs->pdata;
    return true;
}

// Clipped data tests the RTL as well as any, so it only fails where the results are to be read.
static bool count_clipping(SimRun *run, GError **error) {
    const Simulation *simulation = &run->simulation;
    const Samples *samples = simulation->samples;
    run->clipped = clip_tally_new(run->folder->graph);
    if (!graph_run_tallied(run->folder->graph, samples, simulation->first_frame,
                           MIN(simulation->frames, samples->count), NULL, run->clipped,
                           simulation->progress, error))
        return false;
    if (outputs_are_wanted(run->options))
        return clipping_check(run->clipped, run->options, error);
    g_autoptr(GError) problem = NULL;
    if (!clipping_check(run->clipped, run->options, &problem))
        listener_note(run->listener, "%s", problem->message);
    return true;
}

static bool prepare(SimRun *run, GError **error) {
    const Options *options = run->options;
    run->simulation = (Simulation){
        .simulator = (Simulator)integer_or(options->sim.simulator, SIMULATOR_VERILATOR),
        .stall = number_or(options->sim.stall, 0),
        .seed = (int)integer_or(options->seed, 1),
        .trace = options->sim.trace,
        .progress = &run->listener->progress,
    };
    if (options->sim.trace && g_str_has_suffix(options->sim.trace, ".fst"))
        return fail_usage(error, "--trace writes VCD; name the file .vcd, and convert it with "
                                 "GTKWave's vcd2fst");
    if (!open_samples(run, error))
        return false;
    if (options->sim.shard.is_given && options->sim.shard.parts > 1 &&
        graph_has_state(run->folder->graph))
        return fail_usage(error, "a design with state runs its frames as one stream, which --shard "
                                 "cannot cut; simulate several --input files side by side instead");
    choose_frames(run);
    return make_room_for_results(run, error) && (!run->dataset || count_clipping(run, error));
}

// A design that differs still has outputs worth looking at.
static bool write_results(const Execution *execution, const SimRun *run, const json_t *result,
                          const GError *failure, GError **error) {
    const Simulation *simulation = &run->simulation;
    if (!progress_check(simulation->progress, error))
        return false;
    if (run->options->sim.junit) {
        g_autofree char *xml = junit_report(run->folder->name, simulation, result != NULL, failure);
        if (!g_file_set_contents(run->options->sim.junit, xml, -1, error))
            return false;
    }
    if (!result || field_integer(result, "frames") != simulation->frames)
        return true;
    return outputs_deliver(execution, run->folder->graph, run->outputs, simulation->frames, error);
}

// Only a run that shows the design's own pace belongs in the report.
static bool shows_own_pace(const SimRun *run) {
    const Simulation *simulation = &run->simulation;
    return simulation->stall == 0 && simulation->frames >= 2 && !run->options->sim.shard.is_given &&
           simulation->simulator != SIMULATOR_SYSTEMC;
}

static json_t *run_sim(const Execution *execution, GError **error) {
    g_auto(SimRun) run = {.options = execution->options,
                          .listener = execution->listener,
                          .outputs = g_ptr_array_new_with_free_func(g_free)};
    if (!prepare(&run, error))
        return NULL;
    GError *failure = NULL;
    json_t *result = simulate(run.folder, &run.simulation, &failure);
    if (result) {
        json_object_set_new(result, "passed", json_boolean(!failure));
        json_object_set_new(result, "predicted_cycles_per_frame",
                            json_integer(run.folder->schedule->cycles_per_frame));
        json_object_set_new(result, "predicted_latency_cycles",
                            json_integer(run.folder->schedule->latency_cycles));
        if (run.folder->schedule->uses_dram)
            json_object_set_new(result, "predicted_dram_bytes_per_frame",
                                json_integer(run.folder->schedule->shared.dram_bytes_per_frame));
    }
    bool is_written = write_results(execution, &run, result, failure, failure ? NULL : error);
    if (is_written && !failure && !record_note_edit(run.listener, result) && shows_own_pace(&run))
        record_result(run.listener, run.folder, "sim", result);
    if (result && run.clipped)
        json_object_set_new(result, "clipped", clipping_shares(run.clipped, run.folder->graph));
    if (failure)
        g_propagate_error(error, failure);
    return result;
}

const Command sim_command = {
    .description = {"sim", "DIR"},
    .has_outputs = true,
    .groups = {sim_options, clipping_options},
    .execute = run_sim,
};
