#include "export/report/report.h"

#include "base/json_fields.h"
#include "export/folder/stored/keys.h"
#include "export/report/report_graph.h"
#include "export/report/report_shared.h"
#include "export/rtl/template.h"
#include "ir/quant/accuracy/account_words.h"

#include <math.h>

static void put_heading(const Report *report) {
    const Schedule *schedule = report->schedule;
    const char *name = schedule->name;
    put(report,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width\">\n<title>%s: onnx2hw "
        "report</title>\n<style>\n",
        name);
    g_string_append(report->page, template_text("export/templates/report.css"));
    put(report, "</style>\n<h1>%s</h1>\n<p>", name);
    if (schedule->board)
        put(report, "%s: ", schedule->board);
    put(report,
        "%s (%s) at %g MHz, %s ports, build %s. Figures are the "
        "compiler's estimates unless they are marked as measured.</p>\n<ul id=\"figures\">\n",
        schedule->has_capacity ? schedule->device : "No device", schedule->family,
        schedule->clock_mhz, bus_name(schedule->bus), report->design->build_hash);
    const Footprint *total = &schedule->total;
    double cycles = (double)schedule->cycles_per_frame, dsps = total->resources.dsps;
    put_figure(report, schedule_fps(schedule), "frames per second");
    put_figure(report, cycles, "cycles per frame");
    put_figure(report, dsps, "DSPs");
    if (dsps > 0 && total->lut_macs == 0)
        put_figure(report, (double)schedule->macs / dsps / cycles, "MACs per DSP per cycle");
    put_figure(report, ((double)total->weight_bytes + (double)total->activation_bytes) / 1024,
               "KiB on chip");
    put(report, "</ul>\n");
}

// The columns of the table of layers whose bars are scaled to the largest figure in them.
enum { COLUMN_CYCLES, COLUMN_DSPS, COLUMN_WEIGHTS, COLUMN_BUFFERS, SCALED_COLUMNS };
static const char *const column_headings[SCALED_COLUMNS] = {"Cycles", "DSPs", "Weights, B",
                                                            "Buffers, B"};

// The bar of an SNR has a fixed scale, since an exact layer would dwarf the others.
enum { FULL_SNR_DB = 60 };

static double layer_figure(const ScheduledLayer *layer, int column) {
    const double figures[SCALED_COLUMNS] = {
        [COLUMN_CYCLES] = (double)layer->cycles,
        [COLUMN_DSPS] = layer->footprint.resources.dsps,
        [COLUMN_WEIGHTS] = (double)layer->footprint.weight_bytes,
        [COLUMN_BUFFERS] = (double)layer->footprint.activation_bytes,
    };
    return figures[column];
}

static double column_maximum(const Schedule *schedule, int column) {
    double maximum = 0;
    for (int i = 0; i < schedule->layer_count; i++)
        maximum = fmax(maximum, layer_figure(&schedule->layers[i], column));
    return maximum;
}

static void put_ports(const Report *report, const GPtrArray *ports, const char *role) {
    for (guint k = 0; k < ports->len; k++) {
        const Port *port = g_ptr_array_index(ports, k);
        Shape shape = port->node->shape;
        put(report, "<tr class=\"port\">");
        put_name(report, port->name);
        put(report,
            "<td>%s</td><td>%d&times;%d&times;%d</td><td>%d</td><td colspan=\"%d\"></td></tr>\n",
            role, shape.height, shape.width, shape.channels, port->node->format.bits,
            SCALED_COLUMNS + 1 + (report->sim != NULL));
    }
}

static void put_activity(const Report *report, int index) {
    const json_t *layer = json_array_get(json_object_get(report->sim, "layers"), index);
    double busy = 100 * field_number(layer, "busy");
    put(report,
        "<td class=\"number measured\" style=\"--share:%.0f%%\" title=\"starved %.0f%%, blocked "
        "%.0f%%\">%.0f%%</td>",
        busy, 100 * field_number(layer, "starved"), 100 * field_number(layer, "blocked"), busy);
}

static void put_snr(const Report *report, const NodeAccount *account) {
    open_cell(report, account->snr_db, FULL_SNR_DB);
    if (account->is_measured)
        put(report, "%.1f", account->snr_db);
    put(report, "</td>");
}

static void put_layer(const Report *report, int index, bool is_slowest, const double *maxima) {
    const ScheduledLayer *layer = &report->schedule->layers[index];
    const NodeAccount *account = &report->design->account.nodes[layer->node];
    Shape shape = graph_node(report->graph, layer->node)->shape;
    put(report, "<tr class=\"%s\">", is_slowest ? "layer slowest" : "layer");
    put_name(report, layer->name);
    put(report, "<td title=\"%s\">%s", layer->parallelism, layer->template);
    if (is_slowest)
        put(report, " <mark>bottleneck</mark>");
    put(report, "</td><td>%d&times;%d&times;%d</td><td>%d", shape.height, shape.width,
        shape.channels, account->bits);
    if (account->weight_bits > 0)
        put(report, " / %d", account->weight_bits);
    put(report, "</td>");
    for (int column = 0; column < SCALED_COLUMNS; column++)
        put_cell(report, layer_figure(layer, column), maxima[column]);
    put_snr(report, account);
    if (report->sim)
        put_activity(report, index);
    put(report, "</tr>\n");
}

static void put_layers(const Report *report) {
    const Schedule *schedule = report->schedule;
    int bottleneck = schedule->slowest_port ? -1 : schedule->bottleneck;
    if (schedule->uses_dram)
        put(report, "<h2>Layers</h2>\n<p>They are listed stage by stage. Those of the " ENGINE_UNIT
                    " take turns on its array, and have no hardware of their own.");
    else
        put(report, "<h2>Dataflow</h2>\n<p>Data flows downwards, and all layers run at once.");
    put(report,
        " Bits are for results / weights. SNR is against float, on data like the samples.</p>\n");
    if (schedule->slowest_port)
        put(report, "<p>The <mark>bottleneck</mark> is the <bdi>%s</bdi>.</p>\n",
            schedule->slowest_port);
    put(report, "<div id=\"dataflow\">\n");
    report_draw_graph(report->page, report->graph, schedule, bottleneck);
    put(report, "<table id=\"layers\">\n<thead><tr><th>Layer</th><th>Unit</th>"
                "<th>H&times;W&times;C</th><th>Bits</th>");
    double maxima[SCALED_COLUMNS];
    for (int column = 0; column < SCALED_COLUMNS; column++) {
        put(report, "<th class=\"number\">%s</th>", column_headings[column]);
        maxima[column] = column_maximum(schedule, column);
    }
    put(report, "<th class=\"number\">SNR, dB</th>");
    if (report->sim)
        put(report, "<th class=\"number\">Busy, measured</th>");
    put(report, "</tr></thead>\n");
    put_ports(report, report->graph->inputs, "input");
    for (int i = 0; i < schedule->layer_count; i++)
        put_layer(report, i, i == bottleneck, maxima);
    put_ports(report, report->graph->outputs, "output");
    put(report, "</table>\n</div>\n");
}

// `key` is the resource's in the result of `synth`.
static void put_resource(const Report *report, const char *heading, const char *key,
                         double estimate, double capacity) {
    put(report, "<tr><th scope=\"row\">%s</th>", heading);
    put_cell(report, estimate, capacity);
    if (report->synth)
        put_cell(report, field_number(report->synth, key), capacity);
    if (report->schedule->has_capacity)
        put_cell(report, capacity, 0);
    put(report, "</tr>\n");
}

static void put_resources(const Report *report) {
    Resources used = report->schedule->total.resources, capacity = report->schedule->capacity;
    put(report, "<section><h2>Use of the device</h2>\n<table id=\"resources\">\n"
                "<thead><tr><th></th><th class=\"number\">Estimated</th>");
    if (report->synth)
        put(report, "<th class=\"number\">Measured by Yosys</th>");
    if (report->schedule->has_capacity)
        put(report, "<th class=\"number\">Available</th>");
    put(report, "</tr></thead>\n");
    put_resource(report, "DSPs", "dsps", used.dsps, capacity.dsps);
    put_resource(report, "LUTs", "luts", used.luts, capacity.luts);
    put_resource(report, "Flip-flops", "ffs", used.ffs, capacity.ffs);
    put_resource(report, "RAM blocks", "ram_blocks", used.ram_blocks, capacity.ram_blocks);
    if (used.large_ram_blocks > 0)
        put_resource(report, "UltraRAM or SPRAM", "large_ram_blocks", used.large_ram_blocks,
                     capacity.large_ram_blocks);
    put(report, "</table>\n");
    if (json_object_get(report->synth, "fmax_mhz"))
        put(report, "<p>Placed and routed, it reaches %.1f MHz.</p>\n",
            field_number(report->synth, "fmax_mhz"));
    if (!report->synth)
        put(report, "<p><code>onnx2hw synth</code> adds the counts of Yosys.</p>\n");
    put(report, "</section>\n");
}

static void put_accuracy(const Report *report) {
    const Account *account = &report->design->account;
    for (int i = 0; i < account->output_count; i++) {
        const OutputAccount *output = &account->outputs[i];
        g_autofree char *words = output_accuracy_in_words(output);
        put(report, "<p>Output <bdi>%s</bdi>: %s.</p>\n", output->name, words);
    }
    for (int i = 0; i < account->caution_count; i++)
        put(report, "<p><mark>Caution:</mark> %s</p>\n", account->cautions[i]);
}

// `key` is the figure's in the result of `sim`.
static void put_comparison(const Report *report, const char *heading, const char *key,
                           int64_t estimate) {
    put(report, "<tr><th scope=\"row\">%s</th>", heading);
    put_cell(report, (double)estimate, 0);
    if (report->sim)
        put_cell(report, field_number(report->sim, key), 0);
    put(report, "</tr>\n");
}

static void put_timing(const Report *report) {
    put(report, "<section><h2>Timing and accuracy</h2>\n<table id=\"timing\">\n"
                "<thead><tr><th></th><th class=\"number\">Estimated</th>");
    if (report->sim)
        put(report, "<th class=\"number\">Measured in simulation</th>");
    put(report, "</tr></thead>\n");
    put_comparison(report, "Cycles per frame", "cycles_per_frame",
                   report->schedule->cycles_per_frame);
    put_comparison(report, "Latency, cycles", "latency_cycles", report->schedule->latency_cycles);
    if (report->schedule->uses_dram)
        put_comparison(report, "DRAM bytes per frame", "dram_bytes_per_frame",
                       report->schedule->shared.dram_bytes_per_frame);
    put(report, "</table>\n");
    if (report->sim)
        put(report, "<p>%.0f frames in %s, with %.0f mismatches against the golden model.</p>\n",
            field_number(report->sim, "frames"), field_text(report->sim, "simulator"),
            field_number(report->sim, "mismatches"));
    else
        put(report, "<p><code>onnx2hw sim</code> adds measured cycles.</p>\n");
    put_accuracy(report);
    put(report, "</section>\n");
}

static void put_register(const Report *report, const MappedRegister *entry) {
    put(report, "<tr><td><code>0x%02x</code></td><th scope=\"row\">%s", (unsigned)entry->offset,
        entry->name);
    if (entry->count > 1)
        put(report, "[%d]", entry->count);
    put(report, "</th><td>%s</td><td>%s", entry->access, entry->description);
    for (int i = 0; i < entry->field_count; i++) {
        const BitField *field = &entry->fields[i];
        put(report, "<div><code>%s[", field->name);
        if (field->width > 1)
            put(report, "%d:", field->bit + field->width - 1);
        put(report, "%d]</code> %s</div>", field->bit, field->description);
    }
    put(report, "</td></tr>\n");
}

static void put_registers(const Report *report) {
    const RegisterMap *registers = &report->design->registers;
    if (registers->count == 0)
        return;
    put(report, "<h2>Registers</h2>\n<table id=\"registers\">\n<thead><tr>"
                "<th>Offset</th><th>Name</th><th>Access</th><th>Meaning</th></tr></thead>\n");
    for (int i = 0; i < registers->count; i++)
        put_register(report, &registers->entries[i]);
    put(report, "</table>\n");
}

char *report_html(const StoredDesign *design, const Graph *graph, const json_t *sim,
                  const json_t *synth) {
    Report report = {g_string_new(NULL), graph, design, &design->schedule, sim, synth};
    put_heading(&report);
    put(&report, "<div id=\"totals\" class=\"columns\">\n");
    put_resources(&report);
    put_timing(&report);
    put(&report, "</div>\n");
    if (design->schedule.uses_dram)
        put_shared_stage(&report);
    put_layers(&report);
    put_registers(&report);
    put(&report, "</html>\n");
    return g_string_free(report.page, FALSE);
}
