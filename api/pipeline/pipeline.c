#include "api/pipeline/pipeline.h"

#include "api/pipeline/data.h"
#include "api/pipeline/likely_state.h"
#include "api/pipeline/output_rows.h"
#include "api/pipeline/port_widths.h"
#include "api/pipeline/recipe_options.h"
#include "export/folder/folder.h"
#include "export/report/report.h"
#include "ir/passes/simplify.h"

#include <string.h>

typedef bool Step(Compilation *compilation, GError **error);

static Step read_settings, import_model, add_input_stage, add_output_stage, simplify;
static Step open_calibration, read_labels, quantize, select_pins;
static Step schedule, put_outputs_in_rows, compose_folder, write_folder;

static const struct {
    Goal goal; // the nearest that needs the step
    Step *run;
} steps[] = {
    {GOAL_SETTINGS, read_settings}, // INI files, with the options laid over them

    {GOAL_FLOAT_GRAPH, import_model},     // ONNX to the graph
    {GOAL_FLOAT_GRAPH, add_input_stage},  // the order of axes, mean and scale
    {GOAL_FLOAT_GRAPH, add_output_stage}, // softmax, the best class, its colour
    {GOAL_FLOAT_GRAPH, simplify},         // folds and fuses nodes

    {GOAL_FIXED_POINT_GRAPH, open_calibration}, // also settles the units of pixels
    {GOAL_FIXED_POINT_GRAPH, read_labels},      // for the exported emulator to score
    {GOAL_FIXED_POINT_GRAPH, quantize},         // formats and integer constants
    {GOAL_FIXED_POINT_GRAPH, select_pins},      // now that the layers are known

    {GOAL_FOLDER, schedule},            // the design: units and their parallelism
    {GOAL_FOLDER, put_outputs_in_rows}, // a final DepthToSpace, if it costs no speed
    {GOAL_FOLDER, compose_folder},      // RTL, driver, benches and report, in memory
    {GOAL_FOLDER, write_folder},        // all or nothing
};

bool pipeline_run(Compilation *compilation, Goal goal, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(steps) && steps[i].goal <= goal; i++)
        if (!progress_check(&compilation->listener->progress, error) ||
            !steps[i].run(compilation, error))
            return false;
    return true;
}

void compilation_clear(Compilation *compilation) {
    g_free(compilation->folder);
    stored_design_free(compilation->stored);
    g_clear_pointer(&compilation->files, g_tree_unref);
    g_clear_pointer(&compilation->design, design_free);
    g_clear_pointer(&compilation->pins, g_array_unref);
    account_free(compilation->account);
    g_free(compilation->labels.classes);
    g_clear_pointer(&compilation->calibration, dataset_free);
    g_clear_pointer(&compilation->graph, graph_free);
    settings_clear(&compilation->settings);
    g_clear_pointer(&compilation->recipe, recipe_free);
}

static bool read_settings(Compilation *compilation, GError **error) {
    const Options *options = compilation->options;
    Settings *settings = &compilation->settings;
    compilation->recipe = recipe_from_options(options, error);
    return compilation->recipe && settings_read(options, settings, error) &&
           recipe_choose_output_stage(compilation->recipe, options, &settings->configured_stage,
                                      error);
}

static bool import_model(Compilation *compilation, GError **error) {
    compilation->graph = recipe_import(compilation->recipe, error);
    if (compilation->graph && !compilation->is_trial)
        note_likely_state(compilation->graph, compilation->listener);
    return compilation->graph != NULL;
}

static bool add_input_stage(Compilation *compilation, GError **error) {
    return recipe_add_input_stage(compilation->recipe, compilation->graph, error);
}

static bool add_output_stage(Compilation *compilation, GError **error) {
    return recipe_add_output_stage(compilation->recipe, compilation->graph, error);
}

static bool simplify(Compilation *compilation, GError **error) {
    return graph_simplify(compilation->graph, error);
}

static bool open_calibration(Compilation *compilation, GError **error) {
    const Options *options = compilation->options;
    if (!options->quantization.calib.path) {
        bool range_is_stated = options->quantization.input_ranges->len > 0;
        return recipe_expect_data(compilation->recipe, compilation->graph, range_is_stated, error);
    }
    compilation->calibration =
        data_open_for_model(&options->quantization.calib, compilation->graph, compilation->recipe,
                            compilation->is_trial ? NULL : compilation->listener, error);
    if (!compilation->calibration)
        return false;
    dataset_keep_images(compilation->calibration);
    return true;
}

static bool read_labels(Compilation *compilation, GError **error) {
    const DataSource *source = &compilation->options->labels;
    if (!source->path)
        return true;
    if (!compilation->calibration)
        return fail_usage(error, "--labels needs --calib");
    if (!data_read_labels(source, compilation->calibration, compilation->graph,
                          compilation->recipe->rules.scoring, &compilation->labels, error))
        return false;
    return compilation->labels.per_sample == 1 ||
           fail(error, "the emulator scores one label per sample");
}

// NULL without --calib.
static const Samples *calibration_samples(const Compilation *compilation) {
    return compilation->calibration ? dataset_samples(compilation->calibration) : NULL;
}

static bool quantize(Compilation *compilation, GError **error) {
    QuantizeOptions options = compilation->settings.quantize;
    options.calibration = calibration_samples(compilation);
    options.progress = &compilation->listener->progress;
    compilation->account =
        quantize_for_bus(compilation->graph, options, compilation->settings.design.bus, error);
    const Account *account = compilation->account;
    if (!account)
        return false;
    for (int i = 0; !compilation->is_trial && i < account->caution_count; i++)
        listener_note(compilation->listener, "%s", account->cautions[i]);
    return true;
}

static bool select_pins(Compilation *compilation, GError **error G_GNUC_UNUSED) {
    compilation->pins = settings_pins_for(&compilation->settings, compilation->graph);
    compilation->design_options = compilation->settings.design;
    compilation->design_options.pins = (const Pin *)compilation->pins->data;
    compilation->design_options.pin_count = (int)compilation->pins->len;
    return true;
}

static bool schedule(Compilation *compilation, GError **error) {
    compilation->design = design_new(compilation->graph, &compilation->design_options,
                                     &compilation->shortfall, error);
    return compilation->design != NULL;
}

static bool put_outputs_in_rows(Compilation *compilation, GError **error G_GNUC_UNUSED) {
    prefer_outputs_in_rows(compilation->graph, compilation->account, &compilation->design_options,
                           &compilation->design);
    return true;
}

static bool compose_folder(Compilation *compilation, GError **error) {
    json_auto_t *rules = data_rules_store(&compilation->recipe->rules);
    FolderContents contents = {.graph = compilation->graph,
                               .account = compilation->account,
                               .data_rules = rules,
                               .design = compilation->design,
                               .examples = calibration_samples(compilation),
                               .labels = compilation->labels.classes};
    compilation->files = folder_compose(&contents, &compilation->stored, error);
    const ReusedDesign *reused = compilation->settings.reused;
    if (!compilation->files ||
        (reused && !reused_design_check_build(reused, compilation->stored, error)))
        return false;
    char *report = report_html(compilation->stored, compilation->graph, NULL, NULL);
    files_add_text(compilation->files, report, REPORT_FILE);
    return true;
}

static char *folder_path(const Options *options) {
    if (options->output)
        return g_strdup(options->output);
    g_autofree char *stem = g_path_get_basename(options->path);
    char *dot = strrchr(stem, '.');
    if (dot)
        *dot = '\0';
    return g_strconcat(stem, "_dneuro", NULL);
}

static bool write_folder(Compilation *compilation, GError **error) {
    Listener *listener = compilation->listener;
    compilation->folder = folder_path(compilation->options);
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
    bool is_written =
        folder_write(compilation->files, compilation->folder, &listener->progress, kept, error);
    listener_note_kept(listener, kept);
    return is_written;
}
