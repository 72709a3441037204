// The samples of sim/: exported with their golden results, and read back.
#include "export/folder/parts/parts.h"
#include "export/rtl/bus/frame.h"
#include "ir/run/encoding.h"
#include "ir/whole_inputs.h"

// Two show the frame interval. More than the most would only slow the compile and fill the folder.
enum { FEWEST_SAMPLES = 2, MOST_SAMPLES = 16, RANDOM_SAMPLES = 3, BYTE_BUDGET = 1 << 17 };

typedef struct {
    Samples samples;
    const Graph *graph;
    GPtrArray *frames; // for exported samples: GBytes of each input
} PortSamples;

static void free_port_samples(Samples *samples) {
    g_ptr_array_unref(((PortSamples *)samples)->frames);
    g_free(samples);
}

static bool read_random(const Samples *samples, int64_t sample, int input, float *values,
                        GError **error G_GNUC_UNUSED) {
    const Port *port = graph_input(((const PortSamples *)samples)->graph, input);
    g_autoptr(GRand) random = g_rand_new_with_seed(sample * MAX_SHELL_PORTS + input);
    int64_t count = shape_size(port->node->shape);
    if (port->range_is_assumed) {
        for (int64_t i = 0; i < count; i++)
            values[i] = (float)g_rand_double_range(random, port->range_low, port->range_high);
        return true;
    }
    g_autofree Code *codes = g_new(Code, count);
    for (int64_t i = 0; i < count; i++)
        codes[i] = g_rand_int_range(random, 0, 1 << port->node->format.bits);
    port_decode(port, codes, values);
    port_make_valid(port, values);
    return true;
}

static void add_labels(const int64_t *labels, int count, Files *files) {
    GString *text = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "%" G_GINT64_FORMAT "\n", labels[i]);
    files_add_text(files, g_string_free(text, FALSE), "sim/labels.txt");
}

int folder_add_samples(const FolderContents *contents, const Shell *shell, Files *files,
                       GError **error) {
    PortSamples random = {{.count = RANDOM_SAMPLES, .read = read_random}, contents->graph, NULL};
    const Samples *samples = contents->examples ? contents->examples : &random.samples;
    int64_t affordable = BYTE_BUDGET / shell_sample_bytes(shell);
    int count = (int)MIN(samples->count, CLAMP(affordable, FEWEST_SAMPLES, MOST_SAMPLES));
    g_autoptr(KeptState) kept = kept_state_new(contents->graph);
    g_autoptr(GPtrArray) frames = frames_compute(contents->graph, kept, samples, 0, count, error);
    if (!frames)
        return 0;
    for (int i = 0; i < shell_port_count(shell); i++)
        files_add_bytes(files, g_bytes_ref(frames->pdata[i]), "sim/%s%d.bin",
                        shell->ports[i].is_output ? "output" : "input", shell->ports[i].index);
    // Git takes a frame without a zero for text, and may add carriage returns to it.
    files_add_text(files, g_strdup("*.bin binary\n"), "sim/.gitattributes");
    if (contents->examples && contents->labels)
        add_labels(contents->labels, count, files);
    return count;
}

static bool read_exported(const Samples *samples, int64_t sample, int input, float *values,
                          GError **error G_GNUC_UNUSED) {
    const PortSamples *exported = (const PortSamples *)samples;
    const Port *port = graph_input(exported->graph, input);
    const uint8_t *frames = g_bytes_get_data(exported->frames->pdata[input], NULL);
    g_autofree Code *codes = g_new(Code, shape_size(port->node->shape));
    frame_read(frames + sample * frame_bytes(port), port, codes);
    port_decode(port, codes, values);
    return true;
}

Samples *folder_samples(const Folder *folder, GError **error) {
    PortSamples *exported = g_new(PortSamples, 1);
    *exported = (PortSamples){
        {.count = folder->design->samples, .read = read_exported, .free = free_port_samples},
        folder->graph,
        g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref)};
    g_autoptr(Samples) samples = &exported->samples;
    for (guint k = 0; k < folder->graph->inputs->len; k++) {
        g_autofree char *name = g_strdup_printf("sim/input%u.bin", k);
        GBytes *frames = folder_read_checked(folder, name, error);
        if (!frames)
            return NULL;
        g_ptr_array_add(exported->frames, frames);
        if ((int64_t)g_bytes_get_size(frames) !=
            samples->count * frame_bytes(graph_input(folder->graph, k))) {
            (void)fail(error, "%s is damaged: %s does not suit design.json" DAMAGE_REMEDY,
                       folder->path, name);
            return NULL;
        }
    }
    return g_steal_pointer(&samples);
}
