#include "frontend/n2d2/ini.h"

#include "frontend/spelling.h"
#include "frontend/text.h"

#include <math.h>
#include <string.h>

// Variables can double a value on every line, so its length has a limit.
enum { MAX_FILE_BYTES = 1 << 20, MAX_VALUE_BYTES = 1 << 14 };

static void entry_free(void *data) {
    IniEntry *entry = data;
    g_free(entry->key);
    g_free(entry->value);
    g_free(entry);
}

static void section_free(void *data) {
    IniSection *section = data;
    g_free(section->name);
    g_hash_table_unref(section->by_key);
    g_ptr_array_unref(section->entries);
    g_free(section);
}

void ini_free(Ini *ini) {
    g_hash_table_unref(ini->by_name);
    g_ptr_array_unref(ini->sections);
    g_free(ini);
}

const IniEntry *ini_entry(const IniSection *section, const char *key) {
    return g_hash_table_lookup(section->by_key, key);
}

typedef struct {
    Ini *ini;
    IniSection *section;
    GHashTable *variables;
    int line;
} Parser;

// A section that comes again goes on where it left off.
static void open_section(Parser *parser, const char *name) {
    parser->section = g_hash_table_lookup(parser->ini->by_name, name);
    if (parser->section)
        return;
    IniSection *section = parser->section = g_new(IniSection, 1);
    *section =
        (IniSection){g_strdup(name), parser->line, g_ptr_array_new_with_free_func(entry_free),
                     g_hash_table_new(g_str_hash, g_str_equal)};
    g_ptr_array_add(parser->ini->sections, section);
    g_hash_table_insert(parser->ini->by_name, section->name, section);
}

static bool append_expanded(const Parser *parser, const char *text, GString *result,
                            GError **error) {
    for (const char *start; (start = strstr(text, "${")) && result->len <= MAX_VALUE_BYTES;) {
        const char *end = strchr(start, '}');
        if (!end)
            return fail(error, "'${' lacks its '}'");
        g_autofree char *name = g_strndup(start + 2, end - start - 2);
        const char *value = g_hash_table_lookup(parser->variables, name);
        if (!value)
            return fail(error, "no earlier line defines $%s", name);
        g_string_append_len(result, text, start - text);
        g_string_append(result, value);
        text = end + 1;
    }
    g_string_append(result, text);
    return result->len <= MAX_VALUE_BYTES ||
           fail(error, "the line is longer than the limit of %d bytes", MAX_VALUE_BYTES);
}

static bool add_entry(Parser *parser, const char *key, char *value, GError **error) {
    size_t length = strlen(value);
    if (length > 1 && value[0] == '"' && value[length - 1] == '"') {
        value[length - 1] = 0;
        value++;
    }
    if (*key == '$') {
        g_hash_table_insert(parser->variables, g_strdup(key + 1), g_strdup(value));
        return true;
    }
    const IniEntry *earlier = ini_entry(parser->section, key);
    if (earlier)
        return g_str_equal(earlier->value, value) ||
               fail(error, "%s has another value on line %d; keep one", key, earlier->line);
    IniEntry *entry = g_new(IniEntry, 1);
    *entry = (IniEntry){g_strdup(key), g_strdup(value), parser->line};
    g_ptr_array_add(parser->section->entries, entry);
    g_hash_table_insert(parser->section->by_key, entry->key, entry);
    return true;
}

static bool parse_line(Parser *parser, char *raw, GError **error) {
    // Tensor names from TensorFlow hold semicolons, so a section's name may too.
    char *name_end = *raw == '[' ? strchr(raw, ']') : NULL;
    char *comment = *raw == '#' ? raw : strchr(name_end ? name_end : raw, ';');
    if (comment)
        *comment = 0;
    if ((comment = strstr(raw, " # "))) // without the second space it may be a colour
        *comment = 0;
    g_autoptr(GString) expanded = g_string_new(NULL);
    if (!append_expanded(parser, raw, expanded, error))
        return false;
    char *line = g_strstrip(expanded->str), *equals = strchr(line, '=');
    if (!*line)
        return true;
    if (*line == '[' && g_str_has_suffix(line, "]")) {
        line[strlen(line) - 1] = 0;
        open_section(parser, g_strstrip(line + 1));
        return true;
    }
    if (!equals || equals == line || *line == '[')
        return fail(error, "'%.60s' is neither [section] nor Key=value", line);
    *equals = 0;
    return add_entry(parser, g_strchomp(line), g_strchug(equals + 1), error);
}

// Follows "[section]Key" to a plain value.
static bool resolve_entry(const Ini *ini, IniEntry *entry, GError **error) {
    enum { MAX_HOPS = 32 };
    const char *value = entry->value;
    for (int hop = 0; *value == '[' && strchr(value, ']'); hop++) {
        const char *end = strrchr(value, ']');
        g_autofree char *name = g_strndup(value + 1, end - value - 1);
        const IniSection *section = g_hash_table_lookup(ini->by_name, name);
        const IniEntry *target = section ? ini_entry(section, end + 1) : NULL;
        if (!target || hop == MAX_HOPS)
            return fail(error, "line %d: %s %s", entry->line, value,
                        target ? "refers to itself" : "is not a key of this file");
        value = target->value;
    }
    char *resolved = g_strdup(value);
    g_free(entry->value);
    entry->value = resolved;
    return true;
}

static bool parse_lines(Ini *ini, GBytes *contents, GError **error) {
    if (g_bytes_get_size(contents) > MAX_FILE_BYTES)
        return fail(error, "the file is larger than the limit of 1 MiB for an INI file");
    Lines lines;
    if (!lines_start(&lines, contents, error))
        return false;
    g_autoptr(GHashTable) variables =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Parser parser = {ini, NULL, variables, 1};
    open_section(&parser, "");
    for (char *line; (line = lines_next(&lines));) {
        parser.line = lines.number;
        bool parsed = parse_line(&parser, line, error);
        g_free(line);
        if (!parsed) {
            g_prefix_error(error, "line %d: ", lines.number);
            return false;
        }
    }
    return true;
}

Ini *ini_parse(GBytes *contents, GError **error) {
    g_autoptr(Ini) ini = g_new(Ini, 1);
    *ini = (Ini){g_ptr_array_new_with_free_func(section_free),
                 g_hash_table_new(g_str_hash, g_str_equal)};
    if (!parse_lines(ini, contents, error))
        return NULL;
    for (guint s = 0; s < ini->sections->len; s++) {
        const IniSection *section = g_ptr_array_index(ini->sections, s);
        for (guint e = 0; e < section->entries->len; e++)
            if (!resolve_entry(ini, g_ptr_array_index(section->entries, e), error))
                return NULL;
    }
    return g_steal_pointer(&ini);
}

bool ini_check_keys(const IniSection *section, const char *known, GError **error) {
    g_auto(GStrv) keys = text_words(known);
    for (guint i = 0; i < section->entries->len; i++) {
        const IniEntry *entry = g_ptr_array_index(section->entries, i);
        if (!g_strv_contains((const char *const *)keys, entry->key))
            return fail(error, "line %d: unknown key '%s'; did you mean '%s'?", entry->line,
                        entry->key, spelling_nearest(entry->key, (const char *const *)keys));
    }
    return true;
}

bool ini_require(const IniSection *section, const char *keys, GError **error) {
    g_auto(GStrv) required = text_words(keys);
    for (char **key = required; *key; key++)
        if (!ini_entry(section, *key))
            return fail(error, "line %d: [%s] needs the key %s", section->line, section->name,
                        *key);
    return true;
}

bool ini_blame(const IniEntry *entry, GError **error) {
    g_prefix_error(error, "line %d: %s: ", entry->line, entry->key);
    return false;
}

bool ini_number(const IniSection *section, const char *key, double low, double high, double *number,
                GError **error) {
    const IniEntry *entry = ini_entry(section, key);
    if (!entry || (text_to_number(entry->value, number) && *number >= low && *number <= high))
        return true;
    return fail(error, "line %d: %s takes a number from %.15g to %.15g, not '%s'", entry->line, key,
                low, high, entry->value);
}

bool ini_integer(const IniSection *section, const char *key, int low, int high, int *integer,
                 GError **error) {
    double number = *integer;
    if (!ini_number(section, key, low, high, &number, error))
        return false;
    *integer = (int)number;
    return *integer == number ||
           fail(error, "line %d: %s takes a whole number", ini_entry(section, key)->line, key);
}

bool ini_choice(const IniSection *section, const char *key, const char *words, int *choice,
                GError **error) {
    const IniEntry *entry = ini_entry(section, key);
    if (!entry)
        return true;
    g_auto(GStrv) choices = text_words(words);
    for (*choice = 0; choices[*choice]; ++*choice)
        if (!g_ascii_strcasecmp(choices[*choice], entry->value))
            return true;
    return fail(error, "line %d: %s=%s is not supported; did you mean '%s'? The choices are: %s",
                entry->line, key, entry->value,
                spelling_nearest(entry->value, (const char *const *)choices), words);
}

bool ini_flag(const IniSection *section, const char *key, bool *flag, GError **error) {
    int choice = *flag;
    if (!ini_choice(section, key, "0 1 false true", &choice, error))
        return false;
    *flag = choice % 2;
    return true;
}

GArray *ini_numbers(const IniEntry *entry, GError **error) {
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(double));
    g_auto(GStrv) words = g_strsplit_set(entry->value, " \t", 0);
    for (char **word = words; *word; word++) {
        if (!**word)
            continue;
        double number;
        if (!text_to_number(*word, &number) || !isfinite(number)) {
            g_set_error(error, TOOL_ERROR, ERROR_JOB,
                        "line %d: %s takes numbers such as 127.5, between spaces, not '%s'",
                        entry->line, entry->key, *word);
            return NULL;
        }
        g_array_append_val(numbers, number);
    }
    return g_steal_pointer(&numbers);
}
