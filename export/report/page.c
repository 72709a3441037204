#include "export/report/page.h"

#include <math.h>
#include <string.h>

void put(const Report *report, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(report->page, text);
}

void put_number(const Report *report, double number) {
    if (number < 1000) {
        put(report, "%g", round(number * 100) / 100);
        return;
    }
    g_autofree char *digits = g_strdup_printf("%.0f", number);
    for (int i = 0, length = (int)strlen(digits); i < length; i++)
        put(report, "%s%c", i && (length - i) % 3 == 0 ? "," : "", digits[i]);
}

void open_cell(const Report *report, double number, double full) {
    put(report, "<td class=\"number\" style=\"--share:%.0f%%\">",
        full > 0 ? CLAMP(100 * number / full, 0, 100) : 0);
}

void put_cell(const Report *report, double number, double full) {
    open_cell(report, number, full);
    put_number(report, number);
    put(report, "</td>");
}

void put_figure(const Report *report, double number, const char *unit) {
    put(report, "<li><b>");
    put_number(report, number);
    put(report, "</b>%s</li>\n", unit);
}

void put_name(const Report *report, const char *name) {
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    put(report, "<th scope=\"row\" title=\"%s\"><bdi>%s</bdi></th>", valid, valid);
}
