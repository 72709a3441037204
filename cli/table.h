// Tables with aligned columns on standard output.
#pragma once

#include <glib.h>
#include <jansson.h>

typedef struct Table Table;

// `headings` are separated by '|'. One that starts with '>' has its column aligned right.
Table *table_new(const char *headings);
// Adds the next cell, row by row. Names from a model are safe here; long ones lose their middle.
void table_cell(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Adds the number under `key`, by a format for one double, or a dash if there is none.
void table_optional(Table *table, const json_t *object, const char *key, const char *format);
// Prints and frees the table.
void table_print(Table *table);
