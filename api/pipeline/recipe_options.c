#include "api/pipeline/recipe_options.h"

#include "base/text.h"
#include "frontend/n2d2/model_ini.h"

static bool take_model(const Options *options, Recipe *recipe, GError **error) {
    const char *path = options->path;
    if (options->model_bytes)
        recipe->model_bytes = g_bytes_ref(options->model_bytes);
    if (!path_has_extension(path, "ini")) {
        recipe->model_path = g_strdup(path);
        return true;
    }
    g_autoptr(Ini) ini = ini_read_file(path, error);
    if (!ini)
        return false;
    g_autofree char *folder = g_path_get_dirname(path);
    if (model_ini_read(ini, folder, recipe, error))
        return true;
    g_prefix_error(error, "%s: ", path);
    return false;
}

static void replace_if_given(GPtrArray *list, const GArray *given) {
    if (given->len)
        g_ptr_array_set_size(list, 0);
    for (guint i = 0; i < given->len; i++)
        g_ptr_array_add(list, g_strdup(g_array_index(given, const char *, i)));
}

static void take_import(const Options *options, Recipe *recipe) {
    replace_if_given(recipe->input_shapes, options->import.input_shapes);
    replace_if_given(recipe->stop_at, options->import.stop_at);
    replace_if_given(recipe->ignore, options->import.ignore);
    replace_if_given(recipe->states, options->import.states);
    replace_if_given(recipe->input_values, options->import.input_values);
    if (options->import.stop_at->len) // the softmax of an INI file would follow the cut
        g_clear_pointer(&recipe->softmax.name, g_free);
    recipe->transpose |= options->import.transpose;
}

static void add_picture_step(Preprocessing *preprocessing, PictureStepKind kind,
                             OptionalSize size) {
    if (size.is_given)
        preprocessing->steps[preprocessing->step_count++] =
            (PictureStep){.kind = kind, .width = size.width, .height = size.height};
}

static bool take_picture_steps(const Options *options, Preprocessing *preprocessing,
                               GError **error) {
    OptionalSize resize = options->processing.resize, crop = options->processing.crop;
    OptionalInteger keep_aspect = options->processing.keep_aspect;
    OptionalInteger border = options->processing.border;
    if (keep_aspect.is_given && !resize.is_given)
        return fail_usage(error, "--keep-aspect needs --resize");
    if (border.is_given && !crop.is_given)
        return fail_usage(error, "--border needs --crop");
    if (resize.is_given || crop.is_given)
        preprocessing->step_count = 0;
    preprocessing->bgr = integer_or(options->processing.colour, preprocessing->bgr);
    add_picture_step(preprocessing,
                     keep_aspect.is_given ? STEP_FIT + keep_aspect.value : STEP_STRETCH, resize);
    add_picture_step(preprocessing, STEP_CROP + integer_or(border, 0), crop);
    return true;
}

static void take_preset(int64_t choice, Recipe *recipe) {
    // In the order of the words of --normalize; for red, green and blue from 0 to 255.
    static const struct {
        guint count;
        double means[3], divisors[3];
    } presets[] = {
        {3, {123.675, 116.28, 103.53}, {58.395, 57.12, 57.375}},
        {1, {0}, {255}},
        {1, {127.5}, {127.5}},
        {1, {0}, {1}},
    };
    double per_byte = recipe->raw_type == RAW_UINT16 ? 257 : 1; // 65535 is 257 times 255
    double means[3], divisors[3];
    guint count = presets[choice].count;
    for (guint c = 0; c < count; c++) {
        guint colour = recipe->rules.preprocessing.bgr ? count - 1 - c : c;
        means[c] = presets[choice].means[colour] * per_byte;
        divisors[c] = presets[choice].divisors[colour] * per_byte;
    }
    normalization_append_scaling(&recipe->normalization, means, divisors, count);
}

// `values` is those of the option `name`, or NULL.
static bool take_operation(const char *name, char operation, const GArray *values, Recipe *recipe,
                           GError **error) {
    return !values ||
           normalization_append(&recipe->normalization, operation, (const double *)values->data,
                                values->len, error) ||
           option_blame(name, error);
}

// A scaling in the options replaces that of an INI file.
static bool take_scaling(const Options *options, Recipe *recipe, GError **error) {
    OptionalInteger raw_type = options->processing.raw_type, preset = options->processing.normalize;
    const GArray *mean = options->processing.mean, *scale = options->processing.scale;
    recipe->raw_type = raw_type.is_given ? RAW_UINT8 + raw_type.value : RAW_DEFAULT;
    if (preset.is_given && (mean || scale))
        return fail_usage(error, "--normalize is short for --mean and --scale; give only one form");
    if (!preset.is_given && !mean && !scale)
        return true;
    recipe->rules.preprocessing.map = MAP_NONE;
    normalization_clear(&recipe->normalization);
    normalization_init(&recipe->normalization);
    if (preset.is_given)
        take_preset(preset.value, recipe);
    return take_operation("mean", '-', mean, recipe, error) &&
           take_operation("scale", '*', scale, recipe, error);
}

Recipe *recipe_from_options(const Options *options, GError **error) {
    g_autoptr(Recipe) recipe = recipe_new();
    if (!take_model(options, recipe, error))
        return NULL;
    take_import(options, recipe);
    if (!take_picture_steps(options, &recipe->rules.preprocessing, error) ||
        !take_scaling(options, recipe, error))
        return NULL;
    return g_steal_pointer(&recipe);
}

bool recipe_choose_output_stage(Recipe *recipe, const Options *options,
                                const OutputStage *configured, GError **error) {
    const GArray *given_colours = options->processing.colours;
    const GArray *colours = given_colours ? given_colours : configured->colours;
    OptionalNumber threshold = options->processing.threshold;
    OutputStage *stage = &recipe->stage;
    stage->kind = (OutputStageKind)integer_or(options->processing.output_stage, configured->kind);
    g_array_append_vals(stage->colours, colours->data, colours->len);
    stage->background = configured->background;
    stage->lower = number_or(threshold, configured->lower);
    stage->upper = number_or(threshold, configured->upper);
    if (given_colours && stage->kind != STAGE_RGB)
        return fail_usage(error, "--colours needs --output-stage rgb");
    if (threshold.is_given && stage->kind == STAGE_SCORES)
        return fail_usage(error, "--threshold needs --output-stage top1 or rgb");
    return true;
}
