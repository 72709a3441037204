#include "cli/data.h"

#include "cli/terminal.h"
#include "frontend/data/files.h"

bool data_rules_read(const char *folder, DataRules *rules, GError **error) {
    g_autofree char *path = g_build_filename(folder, DATA_RULES_FILE, NULL);
    json_auto_t *stored = json_load_file(path, 0, NULL);
    return (stored && data_rules_load(stored, rules)) ||
           fail(error, "%s is missing or damaged; compile the design again", path);
}

Dataset *data_open_for_design(const char *path, const char *folder, const Graph *graph,
                              GError **error) {
    DataRules rules;
    if (!data_rules_read(folder, &rules, error))
        return NULL;
    return dataset_open(path, graph, &rules.preprocessing, error);
}

void data_note_raw_pixels(const Dataset *dataset, const Graph *graph, const Recipe *recipe) {
    if (dataset_image_name(dataset, 0) && graph_input(graph, 0)->type != TYPE_UINT8 &&
        !recipe->normalization.gain->len)
        terminal_note("the model gets pixels from 0 to 255; --mean and --scale change that");
}

bool data_read_labels(const char *path, const Graph *graph, int64_t samples, Scoring scoring,
                      Labels *labels, GError **error) {
    g_autoptr(GPtrArray) arrays = file_read_arrays(path, true, error);
    if (!arrays)
        return false;
    const Array *array =
        arrays->len == 1 ? g_ptr_array_index(arrays, 0) : array_list_find(arrays, "labels");
    if (!array)
        return fail(error, "%s holds several arrays, and none is named 'labels'", path);
    if (labels_decode(array, graph_output(graph, 0), samples, scoring.label_offset, labels, error))
        return true;
    g_prefix_error(error, "%s: ", path);
    return false;
}
