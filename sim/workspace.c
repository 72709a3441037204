#include "sim/workspace.h"

#include "base/disk.h"
#include "export/folder/snapshot.h"
#include "export/rtl/bus/frame.h"
#include "export/shared/program/instructions.h"
#include "ir/run/evaluate.h"

#include <errno.h>
#include <stdio.h>

static void list_platform(const Shell *shell, GPtrArray *names) {
    static const char *const platform[] = {"accelerator.hpp", "bus.hpp", "dma.hpp", "platform.cpp"};
    const char *backend = shell->bus == BUS_AXI_STREAM ? "_dma.c" : "_port.c";
    const char *const driver[] = {".h", ".c", "_design.h", "_tables.h", backend};
    g_ptr_array_add(names, g_strdup_printf("sim/%s_harness.v", shell->name));
    if (shell->schedule->uses_dram) {
        g_ptr_array_add(names, g_strdup_printf("sim/%s_tb_axi_rules.v", shell->name));
        g_ptr_array_add(names, g_strdup_printf("sim/%s_tb_dram.v", shell->name));
        g_ptr_array_add(names, g_strdup("sim/systemc/dram_buffer.hpp"));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(platform); i++)
        g_ptr_array_add(names, g_strconcat("sim/systemc/", platform[i], NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(driver); i++)
        g_ptr_array_add(names, g_strconcat("driver/", shell->name, driver[i], NULL));
}

static bool list_sources(const Workspace *workspace, GPtrArray *names, GError **error) {
    const Folder *folder = workspace->folder;
    g_ptr_array_add(names, g_strdup("rtl/files.f"));
    if (!folder_list_sources(folder, "rtl", names, error))
        return false;
    g_ptr_array_add(names, g_strdup("sim/verilator/sharing.vlt"));
    if (folder->schedule->uses_dram)
        g_ptr_array_add(names, g_strdup("sim/verilator/engine.vlt"));
    if (workspace->simulation->simulator == SIMULATOR_SYSTEMC) {
        list_platform(workspace->shell, names);
        return workspace->shell->bus != BUS_DNEURO ||
               fail_usage(error, "the SystemC platform runs the driver, which needs the registers "
                                 "that the dneuro bus does not have; choose another simulator");
    }
    g_ptr_array_add(names, g_strdup_printf("sim/%s_bench.vh", folder->name));
    g_ptr_array_add(names, g_strdup("sim/verilator/main.cpp"));
    g_ptr_array_add(names, g_strdup("sim/files.f"));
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
    if (folder->design->weight_words)
        g_ptr_array_add(names, g_strdup_printf("driver/%s_weights.bin", folder->name));
    if (folder->schedule->uses_dram)
        g_ptr_array_add(names, g_strdup(BLOB_FILE));
    return snapshot_take(folder, names, workspace->root, NULL, &workspace->edited, error);
}

// A blob that is damaged in its headers makes the engine stop before it computes anything.
static bool count_instructions(Workspace *workspace, GError **error) {
    g_autofree char *path = g_build_filename(workspace->root, BLOB_FILE, NULL);
    g_autoptr(GMappedFile) blob = g_mapped_file_new(path, FALSE, error);
    if (!blob)
        return false;
    if ((int64_t)g_mapped_file_get_length(blob) != workspace->folder->schedule->shared.blob_bytes)
        return fail(
            error, "%s/" BLOB_FILE " does not have the size that the compile gave it" DAMAGE_REMEDY,
            workspace->folder->path);
    TrackHeader header;
    memcpy(&header, g_mapped_file_get_contents(blob) + (size_t)TRACK_COMPUTE * TRACK_HEADER_STRIDE,
           sizeof header);
    workspace->compute_instructions = GUINT32_FROM_LE(header.count);
    return true;
}

static int64_t sample_of(const Workspace *workspace, int64_t frame) {
    const Simulation *simulation = workspace->simulation;
    return (simulation->first_frame + frame) % simulation->samples->count;
}

GPtrArray *workspace_trace(const Workspace *workspace, int64_t frame, GError **error) {
    return graph_trace_in_stream(workspace->folder->graph, workspace->simulation->samples,
                                 sample_of(workspace, 0), frame, error);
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
static bool append_values(const Workspace *workspace, const ShellPort *port, int64_t first,
                          int64_t count, const uint8_t *frames, GError **error) {
    const Samples *samples = workspace->simulation->samples;
    int64_t size = shape_size(port->port->node->shape);
    g_autofree Code *codes = g_new(Code, size);
    g_autofree float *values = g_new(float, count *size);
    for (int64_t i = 0; i < count; i++)
        if (port->is_output) {
            frame_read(frames + i * frame_bytes(port->port), port->port, codes);
            port_decode(port->port, codes, values + i * size);
        } else if (!samples->read(samples, sample_of(workspace, first + i), port->index,
                                  values + i * size, error)) {
            return false;
        }
    return append_file(workspace, port, "f32", values, count * size * sizeof *values, error);
}

static bool append_samples(const Workspace *workspace, KeptState *kept, int64_t first,
                           int64_t count, GError **error) {
    const Simulation *simulation = workspace->simulation;
    g_autoptr(GPtrArray) frames =
        frames_compute(workspace->folder->graph, kept, simulation->samples,
                       sample_of(workspace, first), count, error);
    for (guint i = 0; frames && i < frames->len; i++) {
        const ShellPort *port = &workspace->shell->ports[i];
        size_t size = 0;
        const uint8_t *bytes = g_bytes_get_data(frames->pdata[i], &size);
        if (!append_file(workspace, port, "bin", bytes, size, error) ||
            (simulation->simulator == SIMULATOR_SYSTEMC &&
             !append_values(workspace, port, first, count, bytes, error)))
            return false;
    }
    return frames != NULL;
}

// In batches that are large enough for all cores, and small enough for the memory and for Ctrl-C.
static bool add_samples(Workspace *workspace, GError **error) {
    enum { BATCH_BYTES = 8 << 20, LARGEST_BATCH = 4096 };
    const Simulation *simulation = workspace->simulation;
    int64_t batch = CLAMP(BATCH_BYTES / shell_sample_bytes(workspace->shell), 1, LARGEST_BATCH);
    // With state, a sample that comes again has another result.
    workspace->samples = workspace->shell->has_state
                             ? simulation->frames
                             : MIN(simulation->frames, simulation->samples->count);
    g_autoptr(KeptState) kept = kept_state_new(workspace->folder->graph);
    for (int64_t first = 0; first < workspace->samples; first += batch) {
        progress_report(simulation->progress, "golden model", first, workspace->samples);
        if (!progress_check(simulation->progress, error))
            return false;
        if (!append_samples(workspace, kept, first, MIN(batch, workspace->samples - first), error))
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
        (folder->schedule->uses_dram && !count_instructions(workspace, error)) ||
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
