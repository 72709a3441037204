#include "api/commands/plot.h"

#include "base/json_fields.h"

#include <math.h>

enum {
    WIDTH = 760,
    HEIGHT = 460,
    LEFT = 84,
    RIGHT = 610,
    TOP = 44,
    BOTTOM = 404,
    LABEL_PITCH = 16
};

typedef struct {
    const char *key;
    int low, high;   // decades
    int start, stop; // pixels
} Axis;

// A design without DSPs is drawn at one.
static double decade_of(const Axis *axis, const json_t *point) {
    double value = field_number(point, axis->key);
    return value > 0 ? log10(value) : 0;
}

static double place(const Axis *axis, double decade) {
    return axis->start +
           (decade - axis->low) / (axis->high - axis->low) * (axis->stop - axis->start);
}

static void widen(Axis *axis, const json_t *points) {
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        if (!json_object_get(point, "fps"))
            continue;
        axis->low = MIN(axis->low, (int)floor(decade_of(axis, point)));
        axis->high = MAX(axis->high, (int)floor(decade_of(axis, point)) + 1);
    }
}

static void draw_grid(GString *svg, const Axis *x, const Axis *y) {
    for (int decade = x->low; decade <= x->high; decade++)
        g_string_append_printf(svg,
                               "<path d=\"M%.1f %dV%d\" stroke=\"#dde2e9\"/>"
                               "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%.10g</text>\n",
                               place(x, decade), TOP, BOTTOM, place(x, decade), BOTTOM + 18,
                               pow(10, decade));
    for (int decade = y->low; decade <= y->high; decade++)
        g_string_append_printf(svg,
                               "<path d=\"M%d %.1fH%d\" stroke=\"#dde2e9\"/>"
                               "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%.10g</text>\n",
                               LEFT, place(y, decade), RIGHT, LEFT - 8, place(y, decade) + 4,
                               pow(10, decade));
    g_string_append_printf(svg, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">DSPs used</text>\n",
                           (LEFT + RIGHT) / 2, BOTTOM + 40);
}

static void draw_budgets(GString *svg, const Axis *x, const Axis *y, const json_t *budgets) {
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(budgets); i++) {
        const json_t *point = json_array_get(budgets, i);
        double across = place(x, decade_of(x, point)), down = place(y, decade_of(y, point));
        if (field_number(point, "lut_macs") == 0) // the others are not a matter of DSPs alone
            g_string_append_printf(line, "%.1f,%.1f ", across, down);
        g_string_append_printf(svg, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\" fill=\"#2f6fb3\"/>\n",
                               across, down);
    }
    g_string_append_printf(
        svg, "<polyline points=\"%s\" fill=\"none\" stroke=\"#2f6fb3\" stroke-width=\"2\"/>\n",
        line->str);
}

static int compare_rates(const void *a, const void *b) {
    double first = field_number(*(json_t *const *)a, "fps"),
           second = field_number(*(json_t *const *)b, "fps");
    return (first < second) - (first > second);
}

// Names stand right of the plot, fastest first, each low enough to clear the one above.
static void draw_devices(GString *svg, const Axis *x, const Axis *y, const json_t *devices) {
    g_autoptr(GPtrArray) fitting = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(devices); i++)
        if (json_object_get(json_array_get(devices, i), "fps"))
            g_ptr_array_add(fitting, json_array_get(devices, i));
    g_ptr_array_sort(fitting, compare_rates);
    double label = 0;
    for (guint i = 0; i < fitting->len; i++) {
        const json_t *device = g_ptr_array_index(fitting, i);
        double across = place(x, decade_of(x, device)), down = place(y, decade_of(y, device));
        label = fmin(fmax(down, label + LABEL_PITCH),
                     HEIGHT - (double)(fitting->len - i) * LABEL_PITCH);
        g_string_append_printf(svg,
                               "<path d=\"M%.1f %.1fL%d %.1f\" stroke=\"#e8b79b\"/>"
                               "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"4\" fill=\"#b93c0b\"/>"
                               "<text x=\"%d\" y=\"%.1f\" fill=\"#b93c0b\">%s</text>\n",
                               across, down, RIGHT + 12, label, across, down, RIGHT + 16, label + 4,
                               field_text(device, "name"));
    }
}

char *plot_exploration(const json_t *result) {
    const json_t *budgets = json_object_get(result, "budgets"),
                 *devices = json_object_get(result, "devices");
    Axis x = {"dsps", G_MAXINT, G_MININT, LEFT, RIGHT},
         y = {"fps", G_MAXINT, G_MININT, BOTTOM, TOP};
    widen(&x, budgets);
    widen(&x, devices);
    widen(&y, budgets);
    widen(&y, devices);
    GString *svg = g_string_new(NULL);
    g_string_printf(svg,
                    "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                    "font-family=\"sans-serif\" font-size=\"13\" fill=\"#1c2430\">\n"
                    "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
                    "<text x=\"%d\" y=\"24\" font-size=\"15\">Estimated frames per second; budgets "
                    "at %g MHz</text>\n",
                    WIDTH, HEIGHT, LEFT, field_number(result, "clock_mhz"));
    draw_grid(svg, &x, &y);
    draw_budgets(svg, &x, &y, budgets);
    draw_devices(svg, &x, &y, devices);
    g_string_append(svg, "</svg>\n");
    return g_string_free(svg, FALSE);
}
