#include "frontend/n2d2/model_ini.h"

#include "frontend/n2d2/transformations.h"
#include "frontend/spelling.h"
#include "frontend/text.h"

#include <string.h>

// Each list goes on with the keys that only matter for training, or for N2D2's own logs.
#define TOP_KEYS "DefaultModel DefaultDataType SignalsDiscretization FreeParametersDiscretization"
#define DATABASE_KEYS                                                                              \
    "BackgroundClass Type Learn Validation Test RandomPartitioning EquivLabelPartitioning "        \
    "PerLabelPartitioning UseTestForValidation DataPath LabelPath LabelName LabelDepth Depth "     \
    "LoadInMemory LoadMore DefaultLabel ROIsMargin ROIFile ROIDir ROIExt ValidExtensions "         \
    "IgnoreMasks CompositeLabel DataFileLabel TargetDataPath UseCoarse"
#define PROVIDER_KEYS                                                                              \
    "SizeX SizeY NbChannels Size BatchSize CachePath CompositeStimuli ConfigSection"
#define TRANSPOSE_KEYS "Type Input Perm NbOutputs Model DataType ConfigSection"
#define ONNX_KEYS                                                                                  \
    "Type Input File Ignore IgnoreInputSize Transpose ONNX_init Model DataType ConfigSection"
#define TARGET_KEYS                                                                                \
    "TopN Type TargetValue DefaultValue LabelsMapping CreateMissingLabels NoDisplayLabel "         \
    "LabelsHueOffset ConfigSection"

typedef struct {
    const Ini *ini;
    const char *folder;
    Recipe *recipe;
    const IniSection *onnx, *transpose;
    bool is_grey;
} Reader;

static bool name_matches(const IniSection *section, const char *pattern) {
    return g_regex_match_simple(pattern, section->name, 0, 0);
}

static bool read_database(const IniSection *section, Recipe *recipe, GError **error) {
    bool has_background = false;
    if (!ini_check_keys(section, DATABASE_KEYS, error) ||
        !ini_flag(section, "BackgroundClass", &has_background, error))
        return false;
    recipe->rules.scoring.label_offset = has_background;
    return true;
}

// Reads up to `count` whole numbers from `low` to `high`; those not given stay as they are.
static bool read_integers(const IniEntry *entry, guint count, int low, int high, int *integers,
                          GError **error) {
    g_autoptr(GArray) numbers = ini_numbers(entry, error);
    if (!numbers)
        return false;
    bool valid = numbers->len >= 1 && numbers->len <= count;
    for (guint i = 0; valid && i < numbers->len; i++) {
        double number = g_array_index(numbers, double, i);
        valid = number >= low && number <= high && (integers[i] = (int)number) == number;
    }
    return valid || fail(error, "line %d: %s takes up to %u whole numbers from %d to %d",
                         entry->line, entry->key, count, low, high);
}

static bool read_provider(const IniSection *section, Recipe *recipe, GError **error) {
    enum { LARGEST = 1 << 20 };
    int size[3] = {1, 1, 1};
    const IniEntry *all = ini_entry(section, "Size");
    if (!ini_check_keys(section, PROVIDER_KEYS, error) ||
        (all && !read_integers(all, 3, 1, LARGEST, size, error)) ||
        !ini_integer(section, "SizeX", 1, LARGEST, &size[0], error) ||
        !ini_integer(section, "SizeY", 1, LARGEST, &size[1], error) ||
        !ini_integer(section, "NbChannels", 1, LARGEST, &size[2], error))
        return false;
    if (all || ini_entry(section, "SizeX") || ini_entry(section, "SizeY"))
        recipe->data_shape = (Shape){size[1], size[0], size[2]};
    return true;
}

static bool read_transpose(const IniSection *section, Recipe *recipe, GError **error) {
    int order[4] = {0, 1, 2, 3};
    if (!ini_check_keys(section, TRANSPOSE_KEYS, error) || !ini_require(section, "Perm", error) ||
        !read_integers(ini_entry(section, "Perm"), 4, 0, 3, order, error))
        return false;
    if ((1 << order[0] | 1 << order[1] | 1 << order[2]) != 7 || order[3] != 3)
        return fail(error, "line %d: Perm must hold 0, 1 and 2 once each, and end with 3",
                    ini_entry(section, "Perm")->line);
    memcpy(recipe->axis_order, order, sizeof recipe->axis_order);
    return true;
}

static bool read_onnx(const IniSection *section, const char *folder, Recipe *recipe,
                      GError **error) {
    if (!ini_check_keys(section, ONNX_KEYS, error) || !ini_require(section, "File", error) ||
        !ini_flag(section, "IgnoreInputSize", &recipe->impose_data_shape, error) ||
        !ini_flag(section, "Transpose", &recipe->transpose, error))
        return false;
    const char *file = ini_entry(section, "File")->value;
    recipe->model_path =
        g_path_is_absolute(file) ? g_strdup(file) : g_build_filename(folder, file, NULL);
    const IniEntry *ignore = ini_entry(section, "Ignore");
    g_auto(GStrv) layers = text_words(ignore ? ignore->value : "");
    for (char **layer = layers; *layer; layer++)
        g_ptr_array_add(recipe->ignore, g_strdup(*layer));
    return true;
}

static bool read_target(const Reader *reader, const IniSection *section, GError **error) {
    Recipe *recipe = reader->recipe;
    int top_n = 1;
    if (!ini_check_keys(section, TARGET_KEYS, error) ||
        !ini_integer(section, "TopN", 1, G_MAXINT, &top_n, error))
        return false;
    recipe->rules.scoring.top_n = MAX(recipe->rules.scoring.top_n, top_n);
    g_autofree char *tensor =
        g_strndup(section->name, g_strrstr(section->name, ".Target") - section->name);
    bool names_model = g_hash_table_contains(reader->ini->by_name, tensor);
    if (!names_model &&
        !g_ptr_array_find_with_equal_func(recipe->stop_at, tensor, g_str_equal, NULL))
        g_ptr_array_add(recipe->stop_at, g_steal_pointer(&tensor));
    return true;
}

static bool refuse_section(const IniSection *section, GError **error) {
    if (ini_entry(section, "Input") || ini_entry(section, "File") || ini_entry(section, "Perm"))
        return ini_check_keys(section, ONNX_KEYS " " TRANSPOSE_KEYS, error) &&
               ini_require(section, "Type", error);
    static const char *const known[] = {"database", "sp", "sp.Transformation-N", "TENSOR.Target",
                                        NULL};
    return fail(
        error, "line %d: unknown section [%s]; did you mean [%s]?", section->line, section->name,
        ini_entry(section, "TopN") ? "TENSOR.Target" : spelling_nearest(section->name, known));
}

static bool read_layer(Reader *reader, const IniSection *section, GError **error) {
    if (!ini_entry(section, "Type") || !(ini_entry(section, "Input") || ini_entry(section, "File")))
        return refuse_section(section, error);
    int is_onnx = 0;
    if (!ini_choice(section, "Type", "Transpose ONNX", &is_onnx, error))
        return false;
    const IniSection **slot = is_onnx ? &reader->onnx : &reader->transpose;
    if (*slot)
        return fail(error, "line %d: only one layer of this Type is supported, and [%s] is one",
                    section->line, (*slot)->name);
    *slot = section;
    return is_onnx ? read_onnx(section, reader->folder, reader->recipe, error)
                   : read_transpose(section, reader->recipe, error);
}

static bool read_section(Reader *reader, const IniSection *section, GError **error) {
    if (!*section->name)
        return ini_check_keys(section, TOP_KEYS, error);
    if (g_str_equal(section->name, "database"))
        return read_database(section, reader->recipe, error);
    if (g_str_equal(section->name, "sp"))
        return read_provider(section, reader->recipe, error);
    if (name_matches(section, "^sp\\.(OnTheFly)?Transformation"))
        return transformation_read(section, reader->recipe, &reader->is_grey, error);
    if (name_matches(section, ".\\.Target"))
        return read_target(reader, section, error);
    bool is_for_training = name_matches(section, "\\.config$|_def$|^sp\\.StimuliData|^database\\.");
    return is_for_training || read_layer(reader, section, error);
}

static bool check_input(const IniSection *layer, const char *source, GError **error) {
    const IniEntry *input = layer ? ini_entry(layer, "Input") : NULL;
    return !input || g_str_equal(input->value, source) ||
           fail(error, "line %d: Input must be %s, not '%s'", input->line, source, input->value);
}

bool model_ini_read(const Ini *ini, const char *folder, Recipe *recipe, GError **error) {
    Reader reader = {.ini = ini, .folder = folder, .recipe = recipe};
    recipe->rules.preprocessing.bgr = true;
    for (guint i = 0; i < ini->sections->len; i++)
        if (!read_section(&reader, g_ptr_array_index(ini->sections, i), error))
            return false;
    if (!reader.onnx)
        return fail(error, "no section has Type=ONNX and names the model's File");
    if (recipe->impose_data_shape && !recipe->data_shape.channels)
        return fail(error, "IgnoreInputSize=1 needs a size in [sp]");
    if (reader.is_grey && recipe->data_shape.channels > 1)
        return fail(error, "the images are made grey, but [sp] has %d channels",
                    recipe->data_shape.channels);
    return check_input(reader.transpose, "sp", error) &&
           check_input(reader.onnx, reader.transpose ? reader.transpose->name : "sp", error);
}
