// Quantizes once, then schedules for a range of DSP budgets and for every device and board.
#include "api/commands/command.h"
#include "api/commands/plot.h"
#include "api/pipeline/advice.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "export/folder/stored/keys.h"
#include "frontend/data/files.h"

#include <math.h>

enum { SMALLEST_BUDGET = 4, LARGEST_BUDGET = 4096 };

static const OptionRow explore_options[] = {
    {{"Output", "plot", ONNX2HW_PATH, "FILE.svg", .help = "draw frame rate against DSPs"},
     INTO(explore.plot)},
    {.parse = NULL},
};

// Why there is no design.
typedef struct {
    Shortfall shortfall;
    GError *error;
} Refusal;

static void refusal_clear(Refusal *refusal) {
    g_clear_error(&refusal->error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Refusal, refusal_clear)

static json_t *put_refusal(json_t *row, const Refusal *refusal) {
    const char *summary = refusal->shortfall.summary, *message = refusal->error->message;
    json_object_set_new(row, "reason", json_valid_string(message));
    json_object_set_new(row, "shortfall", json_valid_string(*summary ? summary : message));
    return row;
}

// The main figures of a design, or NULL if there is none within `options`.
static json_t *try_design(const Graph *graph, const DesignOptions *options, Refusal *refusal) {
    static const char *const keys[] = {"dsp_budget",     "dsps", "lut_macs",   "cycles_per_frame",
                                       "latency_cycles", "luts", "ram_blocks", "loadable_weights",
                                       "limited_by"};
    refusal_clear(refusal);
    g_autoptr(Design) design = design_new(graph, options, &refusal->shortfall, &refusal->error);
    if (!design)
        return NULL;
    json_auto_t *schedule = stored_schedule_json(design_schedule(design));
    json_t *point = json_pack("{sf}", "fps", schedule_fps(design_schedule(design)));
    json_object_set_new(point, "uses_dram", json_boolean(design_schedule(design)->uses_dram));
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        json_object_set(point, keys[i], json_object_get(schedule, keys[i]));
    return point;
}

// Whether a larger budget than that of `last` has found no work, and no larger one will.
static bool is_saturated(const json_t *point, const json_t *last) {
    return !g_str_equal(field_text(point, "limited_by"), LIMITED_BY_DSPS) &&
           field_number(point, "lut_macs") == 0 &&
           field_number(point, "dsps") <= field_number(last, "dsps") &&
           field_number(point, "fps") <= field_number(last, "fps") &&
           field_number(point, "dsps") < field_number(point, "dsp_budget") / 2;
}

// Doubles the budget up to the user's limit. Fails if none has a design.
static bool sweep_budgets(const Compilation *compilation, json_t *points, json_t *refused,
                          GError **error) {
    DesignOptions options = compilation->design_options;
    double available = options.device->capacity.dsps - options.reserved.dsps;
    int largest = (int)fmin(available, options.dsps          ? options.dsps
                                       : isfinite(available) ? available
                                                             : LARGEST_BUDGET);
    const Progress *progress = &compilation->listener->progress;
    g_auto(Refusal) refusal = {0};
    options.fps = 0;
    options.dsps = 0;
    do {
        if (!progress_check(progress, error))
            return false;
        progress_report(progress, "Trying budgets", options.dsps, largest);
        options.dsps = MIN(MAX(2 * options.dsps, SMALLEST_BUDGET), largest);
        json_auto_t *point = try_design(compilation->graph, &options, &refusal);
        const json_t *last = json_array_get(points, json_array_size(points) - 1);
        if (point && last && is_saturated(point, last))
            break;
        if (point)
            json_array_append(points, point);
        else
            json_array_append_new(
                refused, put_refusal(json_pack("{si}", "dsp_budget", options.dsps), &refusal));
    } while (options.dsps < largest);
    if (json_array_size(points))
        return true;
    options.dsps = compilation->design_options.dsps;
    advice_add(compilation, &options, &refusal.shortfall, &refusal.error);
    g_propagate_error(error, g_steal_pointer(&refusal.error));
    return false;
}

// The row of the device or board that `options` are for.
static json_t *try_target(const Compilation *compilation, DesignOptions options) {
    const Device *device = options.device;
    if (!options.dram.ports)
        options.dram_use = DRAM_AUTO;
    g_auto(Refusal) refusal = {0}, when_loaded = {0};
    json_t *point = try_design(compilation->graph, &options, &refusal);
    if (!point && device->capacity.large_ram_blocks > 0 && !options.loadable_weights) {
        options.loadable_weights = true;
        point = try_design(compilation->graph, &options, &when_loaded);
    }
    json_t *row = json_pack("{sssfsb}", "name", options.board ? options.board : device->name,
                            "clock_mhz", options.clock_mhz, "fits", point != NULL);
    if (!point)
        return put_refusal(row, &refusal);
    json_object_update_new(row, point);
    return row;
}

static bool sweep_devices(const Compilation *compilation, json_t *devices, GError **error) {
    const Progress *progress = &compilation->listener->progress;
    int count;
    const Device *table = device_table(&count);
    for (int i = 0; i < count; i++) {
        if (!progress_check(progress, error))
            return false;
        progress_report(progress, "Trying devices", i, count);
        DesignOptions options = compilation->design_options;
        design_options_set_device(&options, &table[i]);
        json_array_append_new(devices, try_target(compilation, options));
    }
    return true;
}

static bool sweep_boards(const Compilation *compilation, json_t *boards, GError **error) {
    const Progress *progress = &compilation->listener->progress;
    int count;
    const Board *table = board_table(&count);
    for (int i = 0; i < count; i++) {
        if (!progress_check(progress, error))
            return false;
        progress_report(progress, "Trying boards", i, count);
        DesignOptions options = compilation->design_options;
        design_options_set_board(&options, &table[i]);
        json_array_append_new(boards, try_target(compilation, options));
    }
    return true;
}

static bool check_plot_path(const char *path, GError **error) {
    return path_has_extension(path, "svg")
               ? path_check_writable(path, error)
               : fail_usage(error, "--plot writes an .svg file, not %s", path);
}

static json_t *explore(const Execution *execution, GError **error) {
    const char *path = execution->options->explore.plot;
    if (path && !check_plot_path(path, error))
        return NULL;
    g_auto(Compilation)
        compilation = {.options = execution->options, .listener = execution->listener};
    json_auto_t *budgets = json_array(), *refused = json_array(), *devices = json_array();
    json_auto_t *boards = json_array();
    if (!pipeline_run(&compilation, GOAL_FIXED_POINT_GRAPH, error) ||
        !sweep_budgets(&compilation, budgets, refused, error) ||
        !sweep_devices(&compilation, devices, error) || !sweep_boards(&compilation, boards, error))
        return NULL;
    json_t *result =
        json_pack("{sfsOsOsOsO}", "clock_mhz", compilation.design_options.clock_mhz, "budgets",
                  budgets, "refused_budgets", refused, "devices", devices, "boards", boards);
    if (path) {
        g_autofree char *svg = plot_exploration(result);
        g_file_set_contents(path, svg, -1, error);
    }
    return result;
}

const Command explore_command = {
    .description = {"explore", "MODEL"},
    .takes_model = true,
    .groups = {explore_options, quantization_options, hardware_options, import_options,
               processing_options},
    .execute = explore,
};
