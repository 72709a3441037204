#include "export/folder/manifest.h"

static int compare_paths(const void *a, const void *b, void *context G_GNUC_UNUSED) {
    return g_strcmp0(a, b);
}

Manifest *manifest_new(void) {
    return g_tree_new_full(compare_paths, NULL, g_free, g_free);
}

Manifest *manifest_read(const char *folder) {
    Manifest *manifest = manifest_new();
    g_autofree char *path = g_build_filename(folder, MANIFEST_NAME, NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return manifest;
    g_autoptr(GRegex) entry = g_regex_new("^([0-9a-f]{64})  (\\w[\\w.-]*(?:/\\w[\\w.-]*)*)\\r?$",
                                          G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(entry, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_tree_insert(manifest, g_match_info_fetch(match, 2), g_match_info_fetch(match, 1));
    return manifest;
}

GBytes *manifest_text(Manifest *manifest) {
    GString *text = g_string_new(NULL);
    for (GTreeNode *file = g_tree_node_first(manifest); file; file = g_tree_node_next(file))
        g_string_append_printf(text, "%s  %s\n", (const char *)g_tree_node_value(file),
                               (const char *)g_tree_node_key(file));
    return g_string_free_to_bytes(text);
}

bool file_has_hash(const char *path, const char *hash) {
    g_autofree char *contents = NULL;
    size_t size = 0;
    if (!hash || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        g_file_test(path, G_FILE_TEST_IS_SYMLINK) ||
        !g_file_get_contents(path, &contents, &size, NULL))
        return false;
    g_autofree char *actual =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const uint8_t *)contents, size);
    return g_str_equal(actual, hash);
}
