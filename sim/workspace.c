#include "sim/workspace.h"

#include "export/bus/frame.h"
#include "export/folder/disk.h"
#include "export/json_fields.h"
#include "ir/evaluate.h"
#include "sim/snapshot.h"

#include <errno.h>
#include <stdio.h>

static void list_platform(const Shell *shell, GPtrArray *names) {
    static const char *const platform[] = {"accelerator.hpp", "bus.hpp", "dma.hpp", "platform.cpp"};
    const char *backend = shell->bus == BUS_AXI_STREAM ? "_dma.c" : "_port.c";
    const char *const driver[] = {".h", ".c", "_design.h", "_tables.h", backend};
    g_ptr_array_add(names, g_strdup_printf("sim/%s_harness.v", shell->name));
    for (size_t i = 0; i < G_N_ELEMENTS(platform); i++)
        g_ptr_array_add(names, g_strconcat("sim/systemc/", platform[i], NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(driver); i++)
        g_ptr_array_add(names, g_strconcat("driver/", shell->name, driver[i], NULL));
}

static bool list_sources(const Workspace *workspace, GPtrArray *names, GError **error) {
    const Folder *folder = workspace->folder;
    if (!folder_list_sources(folder, "rtl", names, error))
        return false;
    g_ptr_array_add(names, g_strdup("sim/verilator/sharing.vlt"));
    if (workspace->simulation->simulator == SIMULATOR_SYSTEMC) {
        list_platform(workspace->shell, names);
        return workspace->shell->bus != BUS_DNEURO ||
               fail_usage(error, "the SystemC platform runs the driver, which needs the registers "
                                 "that the dneuro bus does not have; choose another simulator");
    }
    g_ptr_array_add(names, g_strdup_printf("sim/%s_bench.vh", folder->name));
    g_ptr_array_add(names, g_strdup("sim/verilator/main.cpp"));
    return folder_list_sources(folder, "sim", names, error);
}

static bool add_sources(Workspace *workspace, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    if (!list_sources(workspace, names, error) ||
        !snapshot_take(workspace->folder, names, workspace->root, digest, &workspace->edited,
                       error))
        return false;
    workspace->digest = g_strdup(g_checksum_get_string(digest));
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (g_str_has_suffix(name, ".v") || g_str_has_suffix(name, ".sv"))
            g_ptr_array_add(workspace->verilog, g_strconcat("../", name, NULL));
        if (g_str_has_suffix(name, ".c") || g_str_has_suffix(name, ".cpp"))
            g_ptr_array_add(workspace->programs, g_strconcat("../", name, NULL));
    }
    return true;
}

// They are read when the simulation runs, so other weights need no other build.
static bool add_weights(Workspace *workspace, GError **error) {
    const Folder *folder = workspace->folder;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    folder_list_images(folder, names);
    if (field_integer(folder->json, "weight_words"))
        g_ptr_array_add(names, g_strdup_printf("driver/%s_weights.bin", folder->name));
    return snapshot_take(folder, names, workspace->root, NULL, &workspace->edited, error);
}

static int64_t sample_of(const Workspace *workspace, int64_t frame) {
    const Simulation *simulation = workspace->simulation;
    return (simulation->first_frame + frame) % simulation->samples->count;
}

GPtrArray *workspace_trace(const Workspace *workspace, int64_t frame, GError **error) {
    return graph_trace(workspace->folder->graph, workspace->simulation->samples,
                       sample_of(workspace, frame), error);
}

static bool append_file(const Workspace *workspace, const ShellPort *port, const char *extension,
                        const void *data, size_t size, GError **error) {
    g_autofree char *path =
        g_strdup_printf("%s/%s%d.%s", workspace->bench, port->is_output ? "output" : "input",
                        port->index, extension);
    FILE *file = fopen(path, "abe");
    bool is_written = file && fwrite(data, 1, size, file) == size;
    return (file && fclose(file) == 0 && is_written) ||
           fail(error, "cannot write %s: %s; set TMPDIR to a folder with room", path,
                g_strerror(errno));
}

// The driver packs and unpacks by itself, so it gets the values in the model's layout and units.
static bool append_values(const Workspace *workspace, const ShellPort *port, int64_t frame,
                          const Code *codes, GError **error) {
    const Samples *samples = workspace->simulation->samples;
    int64_t count = shape_size(port->port->node->shape);
    g_autofree float *values = g_new(float, count);
    if (port->is_output)
        port_decode(port->port, codes, values);
    else if (!samples->read(samples, sample_of(workspace, frame), port->index, values, error))
        return false;
    return append_file(workspace, port, "f32", values, count * sizeof *values, error);
}

static bool append_sample(const Workspace *workspace, int64_t frame, const GPtrArray *trace,
                          GError **error) {
    for (int i = 0; i < shell_port_count(workspace->shell); i++) {
        const ShellPort *port = &workspace->shell->ports[i];
        const Code *codes = trace->pdata[port->port->node->id];
        g_autoptr(GByteArray) bytes = g_byte_array_new();
        frame_append(bytes, port->port, codes);
        if (!append_file(workspace, port, "bin", bytes->data, bytes->len, error) ||
            (workspace->simulation->simulator == SIMULATOR_SYSTEMC &&
             !append_values(workspace, port, frame, codes, error)))
            return false;
    }
    return true;
}

static bool add_samples(Workspace *workspace, GError **error) {
    const Simulation *simulation = workspace->simulation;
    workspace->samples = MIN(simulation->frames, simulation->samples->count);
    for (int64_t frame = 0; frame < workspace->samples; frame++) {
        progress_report(simulation->progress, "golden model", frame, workspace->samples);
        if (interrupt_is_pending())
            return fail(error, "interrupted");
        g_autoptr(GPtrArray) trace = workspace_trace(workspace, frame, error);
        if (!trace || !append_sample(workspace, frame, trace, error))
            return false;
    }
    return true;
}

Workspace *workspace_new(const Folder *folder, const Simulation *simulation, GError **error) {
    g_autoptr(Workspace) workspace = g_new0(Workspace, 1);
    workspace->folder = folder;
    workspace->simulation = simulation;
    workspace->verilog = g_ptr_array_new_with_free_func(g_free);
    workspace->programs = g_ptr_array_new_with_free_func(g_free);
    workspace->shell = shell_new(folder->graph, folder->schedule, error);
    workspace->root = workspace->shell ? work_folder_new(error) : NULL;
    if (!workspace->root)
        return NULL;
    workspace->bench = g_build_filename(workspace->root, "sim", NULL);
    if (!add_sources(workspace, error) || !add_weights(workspace, error) ||
        !add_samples(workspace, error))
        return NULL;
    return g_steal_pointer(&workspace);
}

void workspace_free(Workspace *workspace) {
    g_clear_pointer(&workspace->shell, shell_free);
    g_clear_pointer(&workspace->root, work_folder_free);
    g_ptr_array_unref(workspace->verilog);
    g_ptr_array_unref(workspace->programs);
    g_free(workspace->bench);
    g_free(workspace->digest);
    g_free(workspace->edited);
    g_free(workspace);
}
