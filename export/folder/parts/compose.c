#include "export/folder/parts/parts.h"
#include "export/folder/stored/keys.h"
#include "export/rtl/bus/registers.h"
#include "export/rtl/core_writer.h"
#include "export/software/driver.h"
#include "export/software/emulator.h"
#include "ir/store/store.h"

static void list_memory_images(Files *files, GPtrArray *images) {
    for (GTreeNode *file = g_tree_node_first(files); file; file = g_tree_node_next(file)) {
        const char *path = g_tree_node_key(file);
        if (g_str_has_prefix(path, "rtl/") && g_str_has_suffix(path, ".mem"))
            g_ptr_array_add(images, g_strdup(path + strlen("rtl/")));
    }
}

static char *hash_design(const Schedule *schedule, json_t *graph, GBytes *graph_blob) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    json_auto_t *both = json_pack("[o, O]", stored_schedule_json(schedule), graph);
    g_autofree char *text = json_dumps(both, JSON_COMPACT | JSON_SORT_KEYS);
    g_checksum_update(checksum, (const uint8_t *)text, -1);
    g_checksum_update(checksum, g_bytes_get_data(graph_blob, NULL),
                      (gssize)g_bytes_get_size(graph_blob));
    return g_strdup(g_checksum_get_string(checksum));
}

static void hash_files(GChecksum *checksum, Files *files) {
    for (GTreeNode *file = g_tree_node_first(files); file; file = g_tree_node_next(file)) {
        GBytes *bytes = g_tree_node_value(file);
        g_checksum_update(checksum, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
    }
}

static uint32_t first_word(GChecksum *checksum) {
    g_autofree char *digits = g_strndup(g_checksum_get_string(checksum), 8);
    return (uint32_t)g_ascii_strtoull(digits, NULL, 16);
}

// Covers the graph too: two builds with the same RTL may still differ in the scale of a port.
static uint32_t hash_build(const char *design_hash, Files *core, const GByteArray *weights) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const uint8_t *)design_hash, -1);
    hash_files(checksum, core);
    g_checksum_update(checksum, weights->data, weights->len);
    return first_word(checksum);
}

// With DRAM one bitstream serves many models, so its hash covers the RTL alone. The driver ties
// the blobs to the model.
static uint32_t hash_hardware(const Shell *unhashed_shell, Files *core) {
    g_autoptr(GTree) top = files_new();
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
    shell_emit(unhashed_shell, top, sources);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    hash_files(checksum, core);
    hash_files(checksum, top);
    return first_word(checksum);
}

// Fills the still empty `files` with rtl/ and the weight blob, and completes `shell` and `rtl`.
static void add_hardware(const Design *design, const char *design_hash, Shell *shell,
                         const RtlFiles *rtl, Files *files) {
    GPtrArray *sources = rtl->sources;
    g_autoptr(GByteArray) weights = g_byte_array_new();
    write_core(design, files, sources, weights);
    shell->weight_words = weights->len / 4;
    shell->loadable_weights = weights->len > 0;
    shell->build_hash = shell_uses_dram(shell) ? hash_hardware(shell, files)
                                               : hash_build(design_hash, files, weights);
    if (shell->loadable_weights)
        files_add_bytes(files, shell_weight_blob(shell, weights), "driver/%s_weights.bin",
                        shell->name);
    shell_emit(shell, files, sources);
    list_memory_images(files, rtl->memory_images);
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < sources->len; i++)
        g_string_append_printf(list, "%s\n", (const char *)sources->pdata[i]);
    files_add_text(files, g_string_free(list, FALSE), "rtl/files.f");
}

// Adds design.json, with the CRCs of the binary files, which no user has a reason to edit. Returns
// it as a later command will read it.
static StoredDesign *add_design_json(StoredDesign design, Files *files, GError **error) {
    json_auto_t *crcs = json_object();
    design.file_crcs = crcs;
    for (GTreeNode *file = g_tree_node_first(files); file; file = g_tree_node_next(file))
        if (g_str_has_suffix(g_tree_node_key(file), ".bin"))
            stored_design_add_crc(&design, g_tree_node_key(file), g_tree_node_value(file));
    files_add_text(files, stored_design_text(&design), "design.json");
    return stored_design_read(g_tree_lookup(files, "design.json"), "the new folder", error);
}

Files *folder_compose(const FolderContents *contents, StoredDesign **stored, GError **error) {
    const Schedule *schedule = design_schedule(contents->design);
    g_autoptr(Shell) shell = shell_new(contents->graph, schedule, error);
    if (!shell || !folder_check_name(shell->name, error))
        return NULL;
    GByteArray *arrays = g_byte_array_new();
    json_auto_t *graph = graph_store(contents->graph, arrays);
    g_autoptr(GBytes) blob = g_byte_array_free_to_bytes(arrays);

    g_autoptr(GTree) files = files_new();
    g_autofree char *design_hash = hash_design(schedule, graph, blob);
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) images = g_ptr_array_new_with_free_func(g_free);
    RtlFiles rtl = {sources, images};
    add_hardware(contents->design, design_hash, shell, &rtl, files);
    int samples = folder_add_samples(contents, shell, files, error);
    if (!samples)
        return NULL;
    folder_add_benches(shell, contents->graph, samples, files);
    folder_add_synthesis(shell, &rtl, files);
    folder_add_notes(shell, files);
    driver_emit(shell, contents->graph, files);
    emulator_emit(contents->graph, shell->name, files);
    files_add_bytes(files, g_bytes_ref(blob), "graph.bin");
    if (contents->design->blob)
        files_add_bytes(files, g_bytes_ref(contents->design->blob), BLOB_FILE);

    g_autofree char *build_hash = g_strdup_printf("%08x", shell->build_hash);
    g_auto(RegisterMap) registers = registers_map(shell);
    StoredDesign design = {
        .format = FOLDER_FORMAT,
        .version = ONNX2HW_VERSION,
        .schedule = *schedule,
        .account = *contents->account,
        .build_hash = build_hash,
        .registers = registers,
        .memory_images = (const char **)images->pdata,
        .memory_image_count = (int)images->len,
        .samples = samples,
        .weight_words = shell->weight_words,
        .graph = graph,
        .data_rules = contents->data_rules,
    };
    *stored = add_design_json(design, files, error);
    return *stored ? g_steal_pointer(&files) : NULL;
}
