#include "export/target/description.h"

#include <string.h>

json_t *description_read(const char *path, const char *kind, GError **error) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return NULL;
    const char *byte_order_mark = "\xEF\xBB\xBF";
    const char *start =
        text + (g_str_has_prefix(text, byte_order_mark) ? strlen(byte_order_mark) : 0);
    json_error_t fault;
    json_t *json = json_loads(start, JSON_REJECT_DUPLICATES, &fault);
    if (!json)
        (void)fail(error, "%s, line %d: %s; a %s file is JSON, in UTF-8", path, fault.line,
                   fault.text, kind);
    return json;
}

static bool has_type(const json_t *value, KeyType type) {
    switch (type) {
    case KEY_TEXT:
        return json_is_string(value);
    case KEY_NUMBER:
        return json_is_number(value);
    case KEY_FLAG:
        return json_is_boolean(value);
    case KEY_OBJECT:
        return json_is_object(value);
    }
    return false;
}

bool description_check_types(const json_t *json, const DescriptionKey *keys, const char *where,
                             GError **error) {
    static const char *const in_words[] = {[KEY_TEXT] = "a text in quotes",
                                           [KEY_NUMBER] = "a number without quotes",
                                           [KEY_FLAG] = "true or false, without quotes",
                                           [KEY_OBJECT] = "an object in braces"};
    for (const DescriptionKey *key = keys; key->name; key++) {
        const json_t *value = json_object_get(json, key->name);
        if (value && !has_type(value, key->type))
            return fail(error, "%s: \"%s\" must be %s", where, key->name, in_words[key->type]);
    }
    return true;
}

bool description_is_plain(const char *name) {
    return g_regex_match_simple("\\A[A-Za-z0-9][A-Za-z0-9_.-]*\\z", name, 0, 0);
}

const void *description_keep(const void *value, size_t size) {
    static GSList *all_kept;
    static GMutex lock;
    void *kept = g_memdup2(value, size);
    g_mutex_lock(&lock);
    all_kept = g_slist_prepend(all_kept, kept);
    g_mutex_unlock(&lock);
    return kept;
}
