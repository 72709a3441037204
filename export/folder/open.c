#include "export/folder/manifest.h"
#include "export/folder/parts.h"
#include "export/json_fields.h"
#include "ir/store.h"

#define REMEDY "; compile the model again"

char *folder_checksum(const json_t *json, GBytes *graph_blob) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *text = json_dumps(json, JSON_COMPACT | JSON_SORT_KEYS);
    g_checksum_update(checksum, (const uint8_t *)text, -1);
    g_checksum_update(checksum, g_bytes_get_data(graph_blob, NULL),
                      (gssize)g_bytes_get_size(graph_blob));
    return g_strdup(g_checksum_get_string(checksum));
}

static GBytes *read_part(const Folder *folder, const char *name, GError **error) {
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    g_autoptr(GError) cause = NULL;
    char *contents = NULL;
    size_t size = 0;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        (void)fail(error, "%s is missing" REMEDY, path);
    else if (!g_file_get_contents(path, &contents, &size, &cause))
        (void)fail(error, "%s", cause->message);
    return contents ? g_bytes_new_take(contents, size) : NULL;
}

static bool read_json(Folder *folder, GError **error) {
    g_autofree char *path = g_build_filename(folder->path, "design.json", NULL);
    if (!g_file_test(folder->path, G_FILE_TEST_IS_DIR))
        return fail(error, "%s is not a folder; give the one that a compile wrote", folder->path);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail(error, "%s has no design.json; give the folder that a compile wrote",
                    folder->path);
    json_error_t fault;
    folder->json = json_load_file(path, 0, &fault);
    if (!folder->json)
        return fail(error, "%s is damaged (line %d: %s)" REMEDY, path, fault.line, fault.text);
    json_int_t format = json_integer_value(json_object_get(folder->json, "format"));
    if (format > FOLDER_FORMAT)
        return fail(error,
                    "%s has format %" JSON_INTEGER_FORMAT
                    ", which is newer than this onnx2hw's %d; "
                    "update onnx2hw, or compile the model again",
                    folder->path, format, FOLDER_FORMAT);
    return format >= 1 || fail(error, "%s is damaged (it has no format version)" REMEDY, path);
}

static bool check_unchanged(const Folder *folder, GBytes *blob, GError **error) {
    json_auto_t *checked = json_copy(folder->json);
    json_object_del(checked, "checksum");
    g_autofree char *checksum = folder_checksum(checked, blob);
    return g_strcmp0(checksum, field_text(folder->json, "checksum")) == 0 ||
           fail(error,
                "%s is damaged: design.json or graph.bin has changed since the compile" REMEDY,
                folder->path);
}

Folder *folder_open(const char *path, GError **error) {
    g_autoptr(Folder) folder = g_new0(Folder, 1);
    folder->path = g_strdup(path);
    if (!read_json(folder, error))
        return NULL;
    g_autoptr(GBytes) blob = read_part(folder, "graph.bin", error);
    if (!blob || !check_unchanged(folder, blob, error))
        return NULL;
    folder->schedule = json_object_get(folder->json, "schedule");
    folder->name = field_text(folder->schedule, "name");
    if (folder_check_name(folder->name, error))
        folder->graph = graph_load(json_object_get(folder->json, "graph"), blob, error);
    if (!folder->graph)
        g_prefix_error(error, "%s is damaged: ", path);
    return folder->graph ? g_steal_pointer(&folder) : NULL;
}

void folder_free(Folder *folder) {
    if (folder->graph)
        graph_free(folder->graph);
    json_decref(folder->json);
    g_free(folder->path);
    g_free(folder);
}

static bool check_listed_file(const Folder *folder, const char *subfolder, const char *name,
                              GError **error) {
    g_autofree char *path = g_build_filename(folder->path, subfolder, name, NULL);
    if (!g_regex_match_simple("\\A\\w[\\w.-]*\\z", name, G_REGEX_RAW, 0))
        return fail(error, "%s/%s/files.f lists \"%s\", but may only name files beside it" REMEDY,
                    folder->path, subfolder, name);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
           fail(error, "the %s %s is missing" REMEDY,
                g_str_has_suffix(name, ".mem") ? "memory image" : "source", path);
}

char **folder_sources(const Folder *folder, const char *subfolder, GError **error) {
    g_autofree char *list_name = g_build_filename(subfolder, "files.f", NULL);
    g_autoptr(GBytes) list = read_part(folder, list_name, error);
    if (!list)
        return NULL;
    g_auto(GStrv) lines = g_strsplit(g_bytes_get_data(list, NULL), "\n", 0);
    g_autoptr(GStrvBuilder) sources = g_strv_builder_new();
    for (char **line = lines; *line; line++) {
        if (!*g_strstrip(*line))
            continue;
        if (!check_listed_file(folder, subfolder, *line, error))
            return NULL;
        g_strv_builder_add(sources, *line);
    }
    int images = g_str_equal(subfolder, "rtl") ? field_length(folder->json, "memory_images") : 0;
    for (int i = 0; i < images; i++) {
        const char *image = json_string_value(field_element(folder->json, "memory_images", i));
        if (!check_listed_file(folder, subfolder, image ? image : "", error))
            return NULL;
    }
    return g_strv_builder_end(sources);
}

char *folder_first_edit(const Folder *folder) {
    g_autoptr(GTree) manifest = manifest_read(folder->path);
    for (GTreeNode *file = g_tree_node_first(manifest); file; file = g_tree_node_next(file)) {
        const char *name = g_tree_node_key(file);
        g_autofree char *path = g_build_filename(folder->path, name, NULL);
        bool is_design = g_str_has_prefix(name, "rtl/") || g_str_has_prefix(name, "driver/");
        if (is_design && !file_has_hash(path, g_tree_node_value(file)))
            return g_strdup(name);
    }
    return NULL;
}
