#include "frontend/data/dataset.h"

#include "base/text.h"
#include "base/vectorized.h"
#include "frontend/data/array_file.h"
#include "frontend/data/files.h"
#include "frontend/data/images/image_set.h"
#include "frontend/onnx/data_types.h"

#include <math.h>
#include <string.h>

// Some 450 images of 224 x 224 in colour.
enum { KEPT_IMAGE_BYTES = 128 << 20 };

// The samples of one port: arrays one after another.
typedef struct {
    const Port *port;
    GPtrArray *arrays; // owned by the data set's files
    GArray *ends;      // int64_t: samples up to and including each array
} PortSamples;

struct Dataset {
    Samples samples;
    const Graph *graph;
    char *path;
    GPtrArray *files;     // lists of arrays
    PortSamples *by_port; // one for each input, then one for each output
    ImageSet *images;     // NULL for arrays
    Preprocessing preprocessing;
    GPtrArray *label_parts; // of the files that have labels
    Array *labels;
    int named_classes;
};

static guint port_count(const Dataset *dataset) {
    return dataset->graph->inputs->len + dataset->graph->outputs->len;
}

static int64_t port_samples_count(const PortSamples *bound) {
    return bound->ends->len ? g_array_index(bound->ends, int64_t, bound->ends->len - 1) : 0;
}

static bool port_samples_add(PortSamples *bound, Array *array, GError **error) {
    int64_t count = array_count_samples(array, bound->port, error);
    if (!count)
        return false;
    int64_t end = port_samples_count(bound) + count;
    g_ptr_array_add(bound->arrays, array);
    g_array_append_val(bound->ends, end);
    return true;
}

static void port_samples_read(const PortSamples *bound, int64_t sample, float *values) {
    const int64_t *ends = &g_array_index(bound->ends, int64_t, 0);
    guint low = 0;
    guint high = bound->ends->len - 1;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (ends[middle] > sample)
            high = middle;
        else
            low = middle + 1;
    }
    int64_t size = shape_size(bound->port->node->shape);
    int64_t first = low ? ends[low - 1] : 0;
    array_read(g_ptr_array_index(bound->arrays, low), (sample - first) * size, size, values);
}

VECTORIZED_EXACTLY static bool all_whole(const float *values, int64_t count) {
    int whole = 1;
    for (int64_t i = 0; i < count; i++)
        whole &= values[i] == rintf(values[i]);
    return whole;
}

// `narrow` is the type of a port that takes small whole numbers, or NULL for any finite ones.
static bool all_suit(const float *values, int64_t count, const DataType *narrow) {
    if (!narrow)
        return all_within(values, count, -G_MAXFLOAT, G_MAXFLOAT);
    return all_whole(values, count) && all_within(values, count, narrow->low, narrow->high);
}

static bool check_values(const Port *port, const float *values, GError **error) {
    const DataType *type = data_type(port->type);
    bool is_narrow = type && type->is_integer && type->bits < WIDE_INTEGER_BITS;
    const DataType *narrow = is_narrow ? type : NULL;
    if (all_suit(values, shape_size(port->node->shape), narrow))
        return true;
    const float *culprit = values;
    while (all_suit(culprit, 1, narrow))
        culprit++;
    if (!narrow || !isfinite(*culprit))
        return fail(error, "it holds NaN or infinity");
    return fail(error,
                "it holds %g, but input '%s' takes whole numbers from %g to %g; give raw data, or "
                "if a scaling of pixels made it bytes, add --raw-type float",
                *culprit, port->name, narrow->low, narrow->high);
}

static bool read_sample(const Samples *samples, int64_t sample, int port, float *values,
                        GError **error) {
    const Dataset *dataset = (const Dataset *)samples;
    const PortSamples *bound = &dataset->by_port[port];
    if (!dataset->images)
        port_samples_read(bound, sample, values);
    else if (!image_set_read(dataset->images, sample, bound->port, values, error))
        return false;
    if (check_values(bound->port, values, error))
        return true;
    if (dataset->images)
        g_prefix_error(error, "%s: ", image_set_name(dataset->images, sample));
    else
        g_prefix_error(error, "%s: sample %" G_GINT64_FORMAT ": ", dataset->path, sample);
    return false;
}

static bool refuse_missing_input(const Port *port, const GPtrArray *arrays, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < arrays->len; i++) {
        const Array *array = g_ptr_array_index(arrays, i);
        if (*array->name)
            g_string_append_printf(names, "%s'%s'", names->len ? ", " : "; it has ", array->name);
    }
    return fail(error, "there is no array for input '%s'%s. Use an .npz keyed by input name",
                port->name, names->str);
}

// The array for a model's only input, where none has its name: the only one that is not the labels,
// or else "inputs", as the ONNX model zoo calls it.
static Array *find_unnamed_input(const GPtrArray *arrays) {
    Array *labels = array_list_find(arrays, "labels");
    if (arrays->len != (labels ? 2 : 1))
        return array_list_find(arrays, "inputs");
    Array *first = g_ptr_array_index(arrays, 0);
    return first != labels ? first : g_ptr_array_index(arrays, 1);
}

// Gives the arrays of one file to the ports that they belong to.
static bool bind_arrays(Dataset *dataset, const GPtrArray *arrays, GError **error) {
    guint inputs = dataset->graph->inputs->len;
    for (guint i = 0; i < port_count(dataset); i++) {
        PortSamples *bound = &dataset->by_port[i];
        Array *array = *bound->port->name ? array_list_find(arrays, bound->port->name) : NULL;
        if (!array && i < inputs && inputs == 1)
            array = find_unnamed_input(arrays);
        if (!array && i >= inputs && dataset->graph->outputs->len == 1)
            array = array_list_find(arrays, "outputs");
        if (!array && i < inputs)
            return refuse_missing_input(bound->port, arrays, error);
        if (array && !port_samples_add(bound, array, error))
            return false;
    }
    const Array *labels = array_list_find(arrays, "labels");
    if (labels)
        g_ptr_array_add(dataset->label_parts, (void *)labels);
    return true;
}

// The tensor of input_K.pb or output_K.pb belongs to the port of its name, or else to port K.
static bool bind_test_tensor(Dataset *dataset, const char *file_name, Array *array,
                             GError **error) {
    bool is_input = g_str_has_prefix(file_name, "input");
    const GPtrArray *ports = is_input ? dataset->graph->inputs : dataset->graph->outputs;
    PortSamples *by_port = dataset->by_port + (is_input ? 0 : dataset->graph->inputs->len);
    for (guint k = 0; k < ports->len; k++)
        if (g_str_equal(by_port[k].port->name, array->name))
            return port_samples_add(&by_port[k], array, error);
    guint64 index = g_ascii_strtoull(strchr(file_name, '_') + 1, NULL, 10);
    // Other names belong to outputs that --stop-at has cut off, and to inputs that nothing needs.
    if (*array->name && (!is_input || index >= ports->len))
        return true;
    if (index >= ports->len)
        return fail(error, "the model has only %u %s", ports->len, is_input ? "inputs" : "outputs");
    return port_samples_add(&by_port[index], array, error);
}

// Whether the file is named as in ONNX's test data.
static bool is_test_tensor(const char *path) {
    return g_str_has_suffix(path, ".pb") &&
           g_regex_match_simple("(^|/)(in|out)put_[0-9]+\\.pb$", path, G_REGEX_RAW, 0);
}

static GPtrArray *read_arrays(const DataSource *source, bool labels_only, GError **error) {
    return source->arrays ? g_ptr_array_ref(source->arrays)
                          : file_read_arrays(source->path, labels_only, error);
}

static bool add_arrays(Dataset *dataset, const DataSource *source, bool in_folder, GError **error) {
    const char *path = source->path;
    GPtrArray *arrays = read_arrays(source, false, error);
    if (!arrays)
        return false;
    g_ptr_array_add(dataset->files, arrays);
    g_autofree char *name = g_path_get_basename(path);
    bool is_bound;
    if (in_folder && is_test_tensor(name))
        is_bound = bind_test_tensor(dataset, name, g_ptr_array_index(arrays, 0), error);
    else
        is_bound = bind_arrays(dataset, arrays, error);
    if (!is_bound)
        g_prefix_error(error, "%s: ", path);
    return is_bound;
}

static bool add_folder(Dataset *dataset, const char *folder, GError **error) {
    g_autoptr(GPtrArray) names = folder_list_files(folder, error);
    if (!names)
        return false;
    g_autoptr(GPtrArray) images = g_ptr_array_new_with_free_func(g_free);
    bool has_test_tensors = false;
    for (guint i = 0; i < names->len; i++) {
        const char *name = g_ptr_array_index(names, i);
        if (path_has_extension(name, "bmp|gif|tif|tiff|webp|heic|avif"))
            return fail(error, "%s/%s: images must be PNG, JPEG or PNM; convert or remove it",
                        folder, name);
        if (path_has_extension(name, PICTURE_EXTENSIONS))
            g_ptr_array_add(images, g_strdup(name));
        has_test_tensors |= is_test_tensor(name);
    }
    if (images->len && !has_test_tensors) {
        dataset->images = image_set_new(folder, g_steal_pointer(&images), &dataset->preprocessing);
        dataset->labels = image_set_label_by_folder(dataset->images, &dataset->named_classes);
        return true;
    }
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, g_ptr_array_index(names, i), NULL);
        bool wanted =
            has_test_tensors ? is_test_tensor(path) : path_has_extension(path, "npy|npz|pb|csv");
        if (wanted && !add_arrays(dataset, &(DataSource){.path = path}, true, error))
            return false;
    }
    return dataset->files->len || fail(error, "%s holds no images and no data files", folder);
}

static bool add_source(Dataset *dataset, const DataSource *source, GError **error) {
    const char *path = source->path;
    if (!source->arrays && g_file_test(path, G_FILE_TEST_IS_DIR))
        return add_folder(dataset, path, error);
    if (source->arrays || !path_has_extension(path, PICTURE_EXTENSIONS))
        return add_arrays(dataset, source, false, error);
    g_autofree char *folder = g_path_get_dirname(path);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(names, g_path_get_basename(path));
    dataset->images = image_set_new(folder, names, &dataset->preprocessing);
    return true;
}

static bool count_samples(Dataset *dataset, GError **error) {
    guint inputs = dataset->graph->inputs->len;
    if (dataset->images) {
        dataset->samples.count = image_set_count(dataset->images);
        if (inputs != 1)
            return fail(error, "the model has %u inputs; give an .npz keyed by input name", inputs);
        // Read one image now, so that a wrong size is reported before any long work.
        g_autofree float *first = g_new(float, shape_size(dataset->by_port->port->node->shape));
        return read_sample(&dataset->samples, 0, 0, first, error);
    }
    for (guint i = 0; i < port_count(dataset); i++) {
        const PortSamples *bound = &dataset->by_port[i];
        int64_t length = port_samples_count(bound);
        if (i < inputs && !length)
            return fail(error, "%s has no data for input '%s'", dataset->path, bound->port->name);
        if (!i)
            dataset->samples.count = length;
        if (length && length != dataset->samples.count)
            return fail(error,
                        "%s has %" G_GINT64_FORMAT " samples for '%s', but %" G_GINT64_FORMAT
                        " for '%s'",
                        dataset->path, length, bound->port->name, dataset->samples.count,
                        dataset->by_port->port->name);
    }
    return dataset->samples.count || fail(error, "the model has no input to give data to");
}

static void free_samples(Samples *samples) {
    dataset_free((Dataset *)samples);
}

Dataset *dataset_open(const DataSource *source, const Graph *graph,
                      const Preprocessing *preprocessing, GError **error) {
    g_autoptr(Dataset) dataset = g_new(Dataset, 1);
    *dataset = (Dataset){.samples = {.read = read_sample, .free = free_samples},
                         .graph = graph,
                         .path = g_strdup(source->path),
                         .files = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                         .label_parts = g_ptr_array_new()};
    if (preprocessing)
        dataset->preprocessing = *preprocessing;
    guint inputs = graph->inputs->len;
    dataset->by_port = g_new(PortSamples, port_count(dataset));
    for (guint i = 0; i < port_count(dataset); i++)
        dataset->by_port[i] =
            (PortSamples){i < inputs ? graph_input(graph, i) : graph_output(graph, i - inputs),
                          g_ptr_array_new(), g_array_new(FALSE, FALSE, sizeof(int64_t))};
    if (!add_source(dataset, source, error) || !count_samples(dataset, error))
        return NULL;
    if (dataset->label_parts->len && dataset->label_parts->len == dataset->files->len)
        dataset->labels =
            array_join((Array **)dataset->label_parts->pdata, dataset->label_parts->len);
    return g_steal_pointer(&dataset);
}

void dataset_free(Dataset *dataset) {
    for (guint i = 0; i < port_count(dataset); i++) {
        g_ptr_array_unref(dataset->by_port[i].arrays);
        g_array_unref(dataset->by_port[i].ends);
    }
    g_free(dataset->by_port);
    g_ptr_array_unref(dataset->label_parts);
    g_ptr_array_unref(dataset->files);
    g_clear_pointer(&dataset->images, image_set_free);
    g_clear_pointer(&dataset->labels, array_free);
    g_free(dataset->path);
    g_free(dataset);
}

const Samples *dataset_samples(const Dataset *dataset) {
    return &dataset->samples;
}

const char *dataset_image_name(const Dataset *dataset, int64_t sample) {
    return dataset->images ? image_set_name(dataset->images, sample) : NULL;
}

bool dataset_holds_bytes(const Dataset *dataset) {
    if (dataset->images)
        return true;
    const Array *array = g_ptr_array_index(dataset->by_port->arrays, 0);
    return array->kind == 'u' && array->item_size == 1;
}

void dataset_keep_images(Dataset *dataset) {
    if (dataset->images)
        image_set_keep(dataset->images, KEPT_IMAGE_BYTES);
}

Array *dataset_read_labels(const Dataset *dataset, const DataSource *source, GError **error) {
    g_autoptr(GPtrArray) arrays = read_arrays(source, true, error);
    if (!arrays)
        return NULL;
    Array *array =
        arrays->len == 1 ? g_ptr_array_index(arrays, 0) : array_list_find(arrays, "labels");
    Array *labels = NULL;
    if (!array)
        (void)fail(error, "it holds several arrays, and none is named 'labels'");
    else if (array->row_images && dataset->images)
        labels = image_set_label_by_name(dataset->images, array, error);
    else
        labels = array_join(&array, 1);
    if (!labels)
        g_prefix_error(error, "%s: ", source->path);
    return labels;
}

const Array *dataset_labels(const Dataset *dataset) {
    return dataset->labels;
}

int dataset_named_classes(const Dataset *dataset) {
    return dataset->named_classes;
}

bool dataset_read_reference(const Dataset *dataset, int64_t sample, int output, float *values) {
    const PortSamples *bound = &dataset->by_port[dataset->graph->inputs->len + output];
    if (port_samples_count(bound) == 0)
        return false;
    port_samples_read(bound, sample, values);
    return true;
}
