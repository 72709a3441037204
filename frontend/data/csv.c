#include "frontend/data/csv.h"

#include "frontend/text.h"

#include <math.h>
#include <string.h>

typedef struct {
    bool labels_only;
    char separator;
    guint header_cells;             // of the last row before the numbers
    int label_column, index_column; // -1 if there is none
    guint columns;
    int64_t rows;
    bool first_row_counts;   // it is 0, 1, 2 and so on
    GArray *values, *labels; // float
} Reader;

static char find_separator(const char *line) {
    g_autoptr(GString) unquoted = g_string_new(NULL);
    for (bool quoted = false; *line; line++) {
        quoted ^= *line == '"';
        if (!quoted)
            g_string_append_c(unquoted, *line);
    }
    for (const char *separator = ";\t|,"; *separator; separator++)
        if (strchr(unquoted->str, *separator))
            return *separator;
    return ' ';
}

// Without quotes, spaces around cells, and empty cells at the end.
static GPtrArray *split_cells(const char *line, char separator) {
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) cell = g_string_new(NULL);
    for (bool quoted = false;; line++) {
        if (*line == '"') {
            quoted = !quoted;
        } else if (*line && (quoted || *line != separator)) {
            g_string_append_c(cell, *line);
        } else {
            if (cell->len || separator != ' ')
                g_ptr_array_add(cells, g_strstrip(g_strdup(cell->str)));
            g_string_truncate(cell, 0);
        }
        if (!*line)
            break;
    }
    while (cells->len && !*(char *)g_ptr_array_index(cells, cells->len - 1))
        g_ptr_array_remove_index(cells, cells->len - 1);
    return cells;
}

// A comma that does not separate cells is a decimal mark.
static bool cell_to_number(const char *cell, double *number) {
    if (!strchr(cell, ','))
        return text_to_number(cell, number);
    g_autofree char *dotted = g_strdelimit(g_strdup(cell), ",", '.');
    return text_to_number(dotted, number);
}

// How many cells are numbers, and whether those are 0, 1, 2 and so on, as pandas names columns.
static guint count_numbers(const GPtrArray *cells, bool *they_count) {
    guint count = 0;
    *they_count = true;
    for (guint i = 0; i < cells->len; i++) {
        double number;
        if (cell_to_number(g_ptr_array_index(cells, i), &number))
            *they_count &= number == count++;
    }
    *they_count &= count > 2;
    return count;
}

static void set_header(Reader *reader, const GPtrArray *cells) {
    reader->header_cells = cells->len;
    reader->label_column = reader->index_column = -1;
    for (guint i = 0; i < cells->len; i++) {
        const char *name = g_ptr_array_index(cells, i);
        if (g_regex_match_simple("^(labels?|class|target)$", name, G_REGEX_CASELESS, 0))
            reader->label_column = (int)i;
        else if (!i && g_regex_match_simple("^(|id|index)$", name, G_REGEX_CASELESS, 0))
            reader->index_column = 0;
    }
}

// Looks at a row before the data has begun, and tells whether it is a title or a header.
static bool take_header(Reader *reader, const GPtrArray *cells) {
    bool counts;
    guint numbers = count_numbers(cells, &counts);
    bool fits_header = reader->header_cells == cells->len;
    bool is_title = reader->separator == ' ' && numbers < cells->len / 2;
    if (fits_header ? !numbers && reader->label_column < 0
                    : !numbers || (numbers < cells->len && (counts || is_title))) {
        set_header(reader, cells);
        return true;
    }
    if (!fits_header)
        reader->label_column = reader->index_column = -1;
    reader->columns = cells->len;
    reader->first_row_counts = counts && !fits_header;
    return false;
}

static bool take_row(Reader *reader, const GPtrArray *cells, GError **error) {
    if (cells->len != reader->columns)
        return fail(error, "it has %u values, and the first row has %u", cells->len,
                    reader->columns);
    for (int i = 0; i < (int)cells->len; i++) {
        bool is_label = i == reader->label_column;
        if (i == reader->index_column ||
            (!is_label && reader->labels_only && reader->label_column >= 0))
            continue;
        const char *cell = g_ptr_array_index(cells, i);
        double number;
        if (!cell_to_number(cell, &number) || !isfinite((float)number))
            return fail(error, "column %d is '%.40s', which is not a plain finite number", i + 1,
                        cell);
        float value = (float)number;
        g_array_append_val(is_label ? reader->labels : reader->values, value);
    }
    reader->rows++;
    return true;
}

static bool take_line(Reader *reader, const char *line, GError **error) {
    // NumPy writes its header as a comment. A spreadsheet's "#N/A" is none.
    bool is_comment = line[0] == '#' && (line[1] == ' ' || !line[1]);
    if (is_comment && reader->rows)
        return true;
    if (!reader->rows)
        reader->separator = find_separator(line);
    g_autoptr(GPtrArray) cells = split_cells(line + is_comment, reader->separator);
    if (is_comment) {
        set_header(reader, cells);
        return true;
    }
    if (!cells->len || (!reader->rows && take_header(reader, cells)))
        return true;
    return take_row(reader, cells, error);
}

static bool read_lines(Reader *reader, GBytes *contents, GError **error) {
    Lines lines;
    if (!lines_start(&lines, contents, error))
        return false;
    for (char *line; (line = lines_next(&lines));) {
        bool taken = take_line(reader, line, error);
        g_free(line);
        if (!taken) {
            g_prefix_error(error, "line %d: ", lines.number);
            return false;
        }
    }
    if (reader->first_row_counts && reader->rows > 1)
        return fail(error, "the first row counts 0, 1, 2 and may be a header or a sample; remove "
                           "it, or put a row of column names above it");
    return reader->values->len || reader->labels->len || fail(error, "there is no row of numbers");
}

static void append_table(GPtrArray *arrays, const char *name, GArray *values, int64_t rows) {
    if (!values->len)
        return;
    int64_t dims[] = {rows, values->len / rows};
    Array *array = array_from_floats(name, 2, dims, g_array_steal(values, NULL));
    array->rows_are_flat = true;
    g_ptr_array_add(arrays, array);
}

bool csv_parse(GBytes *contents, bool labels_only, GPtrArray *arrays, GError **error) {
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(float));
    g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(float));
    Reader reader = {.labels_only = labels_only,
                     .label_column = -1,
                     .index_column = -1,
                     .values = values,
                     .labels = labels};
    bool read = read_lines(&reader, contents, error);

    if (read) {
        append_table(arrays, "", values, reader.rows);
        append_table(arrays, "labels", labels, reader.rows);
    }
    return read;
}
