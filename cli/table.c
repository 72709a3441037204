#include "cli/table.h"

#include "cli/terminal.h"

#include <stdbool.h>

enum { WIDEST_CELL = 44, KEPT_START = 12 };

struct Table {
    char **headings;
    guint columns;
    GPtrArray *cells; // text, the headings first
};

Table *table_new(const char *headings) {
    Table *table = g_new(Table, 1);
    table->headings = g_strsplit(headings, "|", 0);
    table->columns = g_strv_length(table->headings);
    table->cells = g_ptr_array_new_with_free_func(g_free);
    for (char **heading = table->headings; *heading; heading++)
        table_cell(table, "%s", *heading + (**heading == '>'));
    return table;
}

void table_cell(Table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *safe = terminal_safe(text, "");
    glong length = g_utf8_strlen(safe, -1);
    if (length <= WIDEST_CELL) {
        g_ptr_array_add(table->cells, g_steal_pointer(&safe));
        return;
    }
    g_autofree char *start = g_utf8_substring(safe, 0, KEPT_START);
    const char *end = g_utf8_offset_to_pointer(safe, length - (WIDEST_CELL - KEPT_START - 3));
    g_ptr_array_add(table->cells, g_strconcat(start, "...", end, NULL));
}

void table_optional(Table *table, const json_t *object, const char *key, const char *format) {
    const json_t *number = json_object_get(object, key);
    if (json_is_number(number))
        table_cell(table, format, json_number_value(number));
    else
        table_cell(table, "-");
}

static void print_row(const Table *table, char **cells, const int *widths, bool is_heading) {
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint column = 0; column < table->columns; column++) {
        int gap = widths[column] - (int)g_utf8_strlen(cells[column], -1);
        int before = table->headings[column][0] == '>' ? gap : 0;
        g_string_append_printf(line, "%*s%s%*s", before, "", cells[column], gap - before + 2, "");
    }
    if (is_heading)
        terminal_heading(stdout, g_strchomp(line->str));
    else
        puts(g_strchomp(line->str));
}

void table_print(Table *table) {
    char **cells = (char **)table->cells->pdata;
    g_autofree int *widths = g_new0(int, table->columns);
    for (guint i = 0; i < table->cells->len; i++)
        widths[i % table->columns] =
            MAX(widths[i % table->columns], (int)g_utf8_strlen(cells[i], -1));
    for (guint i = 0; i + table->columns <= table->cells->len; i += table->columns)
        print_row(table, cells + i, widths, i == 0);
    g_strfreev(table->headings);
    g_ptr_array_unref(table->cells);
    g_free(table);
}
