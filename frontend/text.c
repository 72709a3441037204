#include "frontend/text.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

GBytes *file_map(const char *path, GError **error) {
    struct stat status;
    const char *problem = stat(path, &status)        ? g_strerror(errno)
                          : !S_ISREG(status.st_mode) ? "it is not a regular file"
                          : !status.st_size          ? "the file is empty"
                                                     : NULL;
    if (problem) {
        g_set_error(error, TOOL_ERROR, ERROR_JOB, "cannot read %s: %s", path, problem);
        return NULL;
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

bool lines_start(Lines *lines, GBytes *contents, GError **error) {
    gsize size;
    const char *text = g_bytes_get_data(contents, &size);
    if (size && memchr(text, 0, size))
        return fail(error, "this is binary or UTF-16 text; save it as UTF-8");
    size_t mark = size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0;
    *lines = (Lines){size ? text + mark : NULL, size ? text + size : NULL, 0};
    return true;
}

char *lines_next(Lines *lines) {
    if (lines->at == lines->end)
        return NULL;
    const char *start = lines->at, *stop = start;
    while (stop < lines->end && *stop != '\n' && *stop != '\r')
        stop++;
    lines->at = stop;
    if (lines->at < lines->end && *lines->at == '\r')
        lines->at++;
    if (lines->at < lines->end && *lines->at == '\n')
        lines->at++;
    lines->number++;
    g_autoptr(GString) line = g_string_new_len(start, stop - start);
    for (char *at = line->str; (at = strstr(at, "\xc2\xa0"));) // a no-break space
        at[0] = at[1] = ' ';
    return g_utf8_make_valid(g_strstrip(line->str), -1);
}

bool text_to_number(const char *text, double *number) {
    char *end;
    *number = g_ascii_strtod(text, &end);
    return end != text && !*end && !strpbrk(text, "xX");
}

char **text_words(const char *text) {
    char **words = g_strsplit_set(text, " \t,", 0), **kept = words;
    for (char **word = words; *word; word++)
        if (**word)
            *kept++ = *word;
        else
            g_free(*word);
    *kept = NULL;
    return words;
}
