#include "export/report/report_timeline.h"

#include "base/json_fields.h"

#include <math.h>

enum { CHART_COLUMNS = 240 };

// What the layers compete for.
typedef enum { USE_ARRAY, USE_DRAM, USE_COUNT } Use;

// A layer, in cycles from the start of the frame.
typedef struct {
    const ScheduledSpan *span;
    double idle_since; // the array waits for the layer's data from here to `start`
    double start, end;
    double needs[USE_COUNT]; // cycles, if it had the array or the whole bandwidth to itself
} Bar;

typedef struct {
    Bar *bars;
    int count;
    double length;
} Bars;

static Bar make_bar(const ScheduledEngine *shared, const ScheduledSpan *span) {
    int64_t idle_since = 0;
    for (int i = 0; i < shared->span_count; i++)
        if (shared->spans[i].start < span->start)
            idle_since = MAX(idle_since, MIN(shared->spans[i].end, span->start));
    return (Bar){
        span, (double)idle_since, (double)span->start, (double)MAX(span->end, span->start + 1),
        .needs = {[USE_ARRAY] = (double)span->compute_cycles,
                  [USE_DRAM] = (double)span->dram_bytes / shared->engine.dram.bytes_per_cycle}};
}

// The share of the cycles from `start` to `end` in which it is used, if each layer uses it evenly.
static double use_between(const Bars *all, Use use, double start, double end) {
    double used = 0;
    for (const Bar *bar = all->bars; bar < all->bars + all->count; bar++) {
        double first = use == USE_DRAM ? bar->idle_since : bar->start;
        double overlap = fmin(end, bar->end) - fmax(start, first);
        used += bar->needs[use] * fmax(overlap, 0) / (bar->end - first);
    }
    return fmin(1, used / (end - start));
}

static const char *colour_class(Use use) {
    return use == USE_DRAM ? " dram" : "";
}

static void put_share(const Report *report, Use use, double share) {
    double percent = CLAMP(100 * share, 0, 100);
    put(report, "<td class=\"number%s\" style=\"--share:%.0f%%\">%.0f%%</td>", colour_class(use),
        percent, percent);
}

// A row with the use over the whole frame as a chart, and its mean.
static void put_chart(const Report *report, const Bars *all, Use use) {
    const char *heading = use == USE_ARRAY ? "Array in use" : "DRAM in use";
    double step = all->length / CHART_COLUMNS;
    put(report,
        "<tr class=\"chart\"><th scope=\"row\">%s</th><td class=\"time%s\"><svg role=\"img\" "
        "aria-label=\"%s\" viewBox=\"0 0 %d 100\" preserveAspectRatio=\"none\"><path d=\"M0 100",
        heading, colour_class(use), heading, CHART_COLUMNS);
    for (int column = 0; column < CHART_COLUMNS; column++)
        put(report, "V%.0fh1",
            100 - 100 * use_between(all, use, column * step, (column + 1) * step));
    put(report, "V100z\"/></svg></td>");
    if (use == USE_DRAM)
        put(report, "<td></td>");
    put_share(report, use, use_between(all, use, 0, all->length));
    put(report, "<td colspan=\"%d\"></td></tr>\n", 2 + (use == USE_ARRAY) + (report->sim != NULL));
}

static void put_bar(const Report *report, const Bar *bar, double frame_length) {
    const ScheduledSpan *span = bar->span;
    const ScheduledLayer *layer = &report->schedule->layers[span->layer];
    double length = bar->end - bar->idle_since;
    put(report, "<tr class=\"span\">");
    put_name(report, layer->name);
    put(report,
        "<td class=\"time\" title=\"cycles %.0f to %.0f\">"
        "<div style=\"margin-left:%.2f%%;width:%.2f%%;--wait:%.0f%%\"></div></td>",
        bar->start, bar->end, 100 * bar->idle_since / frame_length, 100 * length / frame_length,
        100 * (bar->start - bar->idle_since) / length);
    for (Use use = 0; use < USE_COUNT; use++)
        put_share(report, use, bar->needs[use] / length);
    put(report, "<td class=\"bound\">%s</td>", span->bound_by);
    put_cell(report, (double)layer->cycles, 0);
    if (report->sim) {
        const json_t *measured =
            json_array_get(json_object_get(report->sim, "layers"), span->layer);
        put_cell(report, field_number(measured, "cycles"), 0);
    }
    put(report, "</tr>\n");
}

static void put_table_head(const Report *report, double length) {
    put(report, "<thead><tr><th>Layer</th><th><span class=\"axis\"><span>Cycle 0</span><span>");
    put_number(report, length);
    put(report, "</span></span></th><th class=\"number\">Array</th><th class=\"number\">DRAM</th>"
                "<th>Bound by</th><th class=\"number\">Cycles</th>");
    if (report->sim)
        put(report, "<th class=\"number\">Measured</th>");
    put(report, "</tr></thead>\n");
}

void put_timeline(const Report *report) {
    const ScheduledEngine *shared = &report->schedule->shared;
    g_autofree Bar *bars = g_new(Bar, shared->span_count);
    Bars all = {bars, shared->span_count, .length = 1};
    for (int i = 0; i < all.count; i++) {
        bars[i] = make_bar(shared, &shared->spans[i]);
        all.length = fmax(all.length, bars[i].end);
    }
    put(report, "<h2>Timeline of the shared stage</h2>\n<p>One frame, from left to right. A bar is "
                "pale while the array waits to start. Layers that take turns overlap. Traffic is "
                "shown with the layer that it serves, although some is fetched earlier.</p>\n"
                "<div class=\"scrolls\"><table id=\"timeline\">\n");
    put_table_head(report, all.length);
    put_chart(report, &all, USE_ARRAY);
    put_chart(report, &all, USE_DRAM);
    for (int i = 0; i < all.count; i++)
        put_bar(report, &bars[i], all.length);
    put(report, "</table></div>\n");
}
