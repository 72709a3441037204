#include "export/report/report_shared.h"

#include "export/report/report_timeline.h"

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

void put_shared_stage(const Report *report) {
    put(report, "<div class=\"columns\">\n");
    put_stages(report);
    put_engine(report);
    put(report, "</div>\n");
    put_timeline(report);
}
