#include "export/report/report_shared.h"

#include "base/json_fields.h"

#include <math.h>

enum { CHART_COLUMNS = 240 };

// What the layers of the shared stage compete for.
typedef enum { USE_ARRAY, USE_DRAM } Use;

static double stage_dsps(const Schedule *schedule, const ScheduledStage *stage) {
    double dsps = stage->kind == STAGE_SHARED ? schedule->shared.footprint.resources.dsps : 0;
    for (int i = 0; i < stage->layer_count; i++)
        dsps += schedule->layers[stage->layers[i]].footprint.resources.dsps;
    return dsps;
}

static void put_stages(const Report *report) {
    const Schedule *schedule = report->schedule;
    put(report, "<section><h2>Stages</h2>\n<table id=\"stages\">\n<thead><tr><th></th>"
                "<th class=\"number\">Layers</th><th class=\"number\">DSPs</th>"
                "<th class=\"number\">Cycles per frame</th></tr></thead>\n");
    for (int i = 0; i < schedule->stage_count; i++) {
        const ScheduledStage *stage = &schedule->stages[i];
        if (stage->kind == STAGE_SHARED)
            put(report, "<tr><th scope=\"row\">Shared engine</th>");
        else
            put(report, "<tr><th scope=\"row\">Dataflow %s</th>", stage->role ? stage->role : "");
        put_cell(report, stage->layer_count, 0);
        put_cell(report, stage_dsps(schedule, stage), schedule->total.resources.dsps);
        put_cell(report, (double)stage->cycles, (double)schedule->cycles_per_frame);
        put(report, "</tr>\n");
    }
    put(report, "</table>\n");
    if (schedule->stage_count > 1)
        put(report, "<p>The head, the engine and the tail each work on another frame. The engine "
                    "waits for a detour within its frame.</p>\n");
    put(report, "</section>\n");
}

static void put_memory(const Report *report, const char *heading, int64_t bytes,
                       MemoryStyle style) {
    put(report, "<tr><th scope=\"row\">%s</th><td>", heading);
    put_number(report, (double)bytes / 1024);
    put(report, " KiB in %s</td></tr>\n", style == MEMORY_LARGE ? "UltraRAM" : "RAM blocks");
}

static void put_engine(const Report *report) {
    const ScheduledEngine *shared = &report->schedule->shared;
    const SharedEngine *engine = &shared->engine;
    put(report,
        "<section><h2>The shared engine</h2>\n<table id=\"engine\">\n"
        "<tr><th scope=\"row\">Array</th><td>%d pixels &times; %d terms &times; %d "
        "outputs</td></tr>\n"
        "<tr><th scope=\"row\">Epilogue</th><td>%d pixels &times; %d channels</td></tr>\n",
        engine->pixels, engine->word_bytes, engine_outputs(engine), engine->pixels, engine->lanes);
    put_memory(report, "Scratch memory",
               (int64_t)engine->pixels * engine->scratch_words * engine->word_bytes,
               engine->scratch_style);
    put_memory(report, "Weight memory",
               (int64_t)engine->weight_rows * engine_weight_row_bytes(engine),
               engine->weight_style);
    put(report,
        "<tr><th scope=\"row\">DRAM ports</th><td>%d of %d bits, %g bytes per cycle in "
        "all</td></tr>\n"
        "<tr><th scope=\"row\">Buffer in DRAM</th><td>",
        engine->dram.ports, 8 * engine->dram.beat_bytes, engine->dram.bytes_per_cycle);
    put_number(report, (double)shared->dram_bytes);
    put(report, " bytes, of which the blob has ");
    put_number(report, (double)shared->blob_bytes);
    put(report, "</td></tr>\n</table>\n</section>\n");
}

// The cycles that a layer would need if it had the array, or all of the bandwidth, to itself.
static double cycles_of_use(const ScheduledEngine *shared, const ScheduledSpan *span, Use use) {
    return use == USE_ARRAY ? (double)span->compute_cycles
                            : (double)span->dram_bytes / shared->engine.dram.bytes_per_cycle;
}

static double span_length(const ScheduledSpan *span) {
    return (double)MAX(1, span->end - span->start);
}

// The share of the cycles from `start` to `end` in which it is used, if each layer's use is spread
// evenly over its span.
static double use_between(const ScheduledEngine *shared, Use use, double start, double end) {
    double used = 0;
    for (int i = 0; i < shared->span_count; i++) {
        const ScheduledSpan *span = &shared->spans[i];
        double overlap = fmin(end, (double)span->end) - fmax(start, (double)span->start);
        used += cycles_of_use(shared, span, use) * fmax(overlap, 0) / span_length(span);
    }
    return fmin(1, used / (end - start));
}

static double timeline_length(const ScheduledEngine *shared) {
    int64_t length = 1;
    for (int i = 0; i < shared->span_count; i++)
        length = MAX(length, shared->spans[i].end);
    return (double)length;
}

static void put_share(const Report *report, Use use, double share) {
    double percent = CLAMP(100 * share, 0, 100);
    put(report, "<td class=\"number%s\" style=\"--share:%.0f%%\">%.0f%%</td>",
        use == USE_DRAM ? " dram" : "", percent, percent);
}

// A row with the use over the whole frame as a chart, and its mean.
static void put_chart(const Report *report, Use use) {
    const ScheduledEngine *shared = &report->schedule->shared;
    const char *heading = use == USE_ARRAY ? "Array in use" : "DRAM in use";
    double length = timeline_length(shared), step = length / CHART_COLUMNS;
    put(report,
        "<tr class=\"chart\"><th scope=\"row\">%s</th><td class=\"time%s\"><svg role=\"img\" "
        "aria-label=\"%s\" viewBox=\"0 0 %d 100\" preserveAspectRatio=\"none\"><path d=\"M0 100",
        heading, use == USE_DRAM ? " dram" : "", heading, CHART_COLUMNS);
    for (int column = 0; column < CHART_COLUMNS; column++)
        put(report, "V%.0fh1",
            100 - 100 * use_between(shared, use, column * step, (column + 1) * step));
    put(report, "V100z\"/></svg></td>");
    if (use == USE_DRAM)
        put(report, "<td></td>");
    put_share(report, use, use_between(shared, use, 0, length));
    put(report, "<td colspan=\"%d\"></td></tr>\n", 2 + (use == USE_ARRAY) + (report->sim != NULL));
}

static void put_span(const Report *report, const ScheduledSpan *span, double length) {
    const ScheduledEngine *shared = &report->schedule->shared;
    const ScheduledLayer *layer = &report->schedule->layers[span->layer];
    put(report, "<tr class=\"span\">");
    put_name(report, layer->name);
    put(report,
        "<td class=\"time\" title=\"cycles %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT "\">"
        "<div style=\"margin-left:%.2f%%;width:%.2f%%\"></div></td>",
        span->start, span->end, 100 * (double)span->start / length,
        100 * span_length(span) / length);
    put_share(report, USE_ARRAY, cycles_of_use(shared, span, USE_ARRAY) / span_length(span));
    put_share(report, USE_DRAM, cycles_of_use(shared, span, USE_DRAM) / span_length(span));
    put(report, "<td class=\"bound\">%s</td>", span->bound_by);
    put_cell(report, (double)layer->cycles, 0);
    if (report->sim) {
        const json_t *measured =
            json_array_get(json_object_get(report->sim, "layers"), span->layer);
        put_cell(report, field_number(measured, "cycles"), 0);
    }
    put(report, "</tr>\n");
}

static void put_timeline(const Report *report) {
    const ScheduledEngine *shared = &report->schedule->shared;
    double length = timeline_length(shared);
    put(report, "<h2>Timeline of the shared stage</h2>\n<p>One frame, from left to right. Layers "
                "that take turns row by row overlap. Array and DRAM are the shares of each that a "
                "layer uses during its bar.</p>\n<div class=\"scrolls\"><table id=\"timeline\">\n"
                "<thead><tr><th>Layer</th><th><span class=\"axis\"><span>Cycle 0</span><span>");
    put_number(report, length);
    put(report, "</span></span></th><th class=\"number\">Array</th><th class=\"number\">DRAM</th>"
                "<th>Bound by</th><th class=\"number\">Cycles</th>");
    if (report->sim)
        put(report, "<th class=\"number\">Measured</th>");
    put(report, "</tr></thead>\n");
    put_chart(report, USE_ARRAY);
    put_chart(report, USE_DRAM);
    for (int i = 0; i < shared->span_count; i++)
        put_span(report, &shared->spans[i], length);
    put(report, "</table></div>\n");
}

void put_shared_stage(const Report *report) {
    put(report, "<div class=\"columns\">\n");
    put_stages(report);
    put_engine(report);
    put(report, "</div>\n");
    put_timeline(report);
}
