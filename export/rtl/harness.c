#include "export/rtl/harness.h"

#include "base/integers.h"
#include "export/rtl/bus/frame.h"
#include "export/rtl/harness_dram.h"
#include "export/rtl/template.h"

enum { PRINTABLE_BITS = 4096 }; // Verilator limits the width of what one format prints

int harness_beat_bytes(const Shell *shell) {
    int bytes = 1;
    for (int i = 0; i < shell_port_count(shell); i++)
        bytes = MAX(bytes, shell->ports[i].beat_bytes);
    return bytes;
}

int64_t harness_stream_beats(const Graph *graph, const ScheduledStream *stream) {
    int64_t codes = shape_size(graph_node(graph, stream->node)->shape);
    int64_t period = stream->period;
    return ceil_div(codes, period) * ceil_div(period, stream->lanes);
}

static void append_ports(GString *text, const Shell *shell) {
    int bytes = harness_beat_bytes(shell);
    g_string_append_printf(text,
                           "module %s_harness #(\n    parameter HOLDS_BLOB = 0\n) (\n"
                           "    input wire clk, resetn, report",
                           shell->name);
    for (int is_output = 0; is_output < 2; is_output++) {
        int count = is_output ? shell->output_count : shell->input_count;
        const char *side = is_output ? "out" : "in";
        const char *with = is_output ? "output" : "input",
                   *against = is_output ? "input" : "output";
        g_string_append_printf(text,
                               ",\n    %s wire [%d:0] %s_valid, %s_last,\n"
                               "    %s wire [%d:0] %s_ready,\n    %s wire [%d:0] %s_data,\n"
                               "    %s wire [%d:0] %s_keep",
                               with, count - 1, side, side, against, count - 1, side, with,
                               count * bytes * 8 - 1, side, with, count * bytes - 1, side);
    }
    for (const TopPin *pin = shell_register_pins; pin->name; pin++)
        g_string_append_printf(text, ",\n    %s wire [%d:0] %s",
                               pin->is_output ? "output" : "input", MAX(pin->width, 1) - 1,
                               pin->name);
    g_string_append_printf(text, "%s\n);\n", harness_dram_ports);
}

// A pixel of the dneuro bus has its codes side by side, where the harness has them in bytes.
// The loop is procedural, since simulators limit generate loops to fewer lanes than a pixel may
// have.
static void append_pixel_port(GString *text, const ShellPort *port, int first_bit) {
    int bits = port->port->node->format.bits, slot = 8 * frame_code_bytes(port->port);
    const char *data = port->data;
    g_string_append_printf(text, "  integer %s_lane;\n  %s [%d:0] %s;\n", data,
                           port->is_output ? "wire" : "reg", port->lanes * port->lane_bits - 1,
                           data);
    if (port->is_output)
        g_string_append_printf(text,
                               "  reg [%d:0] %s_bytes;\n  assign out_data[%d+:%d] = %s_bytes;\n",
                               port->lanes * slot - 1, data, first_bit, port->lanes * slot, data);
    g_autofree char *lane = g_strconcat(data, "_lane", NULL);
    g_string_append_printf(text, "  always @*\n    for (%s = 0; %s < %d; %s = %s + 1)\n", lane,
                           lane, port->lanes, lane, lane);
    if (port->is_output)
        g_string_append_printf(text, "      %s_bytes[%s*%d+:%d] = %s[%s*%d+:%d];\n", data, lane,
                               slot, slot, data, lane, port->lane_bits, bits);
    else
        g_string_append_printf(text, "      %s[%s*%d+:%d] = in_data[%d+%s*%d+:%d];\n", data, lane,
                               port->lane_bits, port->lane_bits, first_bit, lane, slot, bits);
}

static void append_stream_pins(GString *text, const Shell *shell, const ShellPort *port) {
    const char *side = port->is_output ? "out" : "in";
    int k = port->index, bytes = port->beat_bytes;
    g_string_append_printf(text, ",\n      .%s(%s_valid[%d]), .%s(%s_ready[%d]),\n", port->valid,
                           side, k, port->ready, side, k);
    if (shell->bus == BUS_DNEURO)
        g_string_append_printf(text, "      .%s(%s)", port->data, port->data);
    else
        g_string_append_printf(text,
                               "      .%s(%s_data[%d+:%d]), .%s(%s_keep[%d+:%d]), .%s(%s_last[%d])",
                               port->data, side, 8 * k * bytes, 8 * bytes, port->keep, side,
                               k * bytes, bytes, port->last, side, k);
}

static void append_top(GString *text, const Shell *shell) {
    if (shell->bus == BUS_DNEURO) {
        for (int i = 0; i < shell_port_count(shell); i++)
            append_pixel_port(text, &shell->ports[i],
                              8 * shell->ports[i].index * harness_beat_bytes(shell));
    }
    g_string_append_printf(text,
                           "  %s\n`ifndef NETLIST\n  #(.MEMORY_DIR(\"../rtl/\"))\n`endif\n"
                           "  dut (\n      .%s(clk), .%s(resetn)",
                           shell->name, shell_pin(shell, 0)->name, shell_pin(shell, 1)->name);
    for (int i = 0; shell->bus != BUS_MEMORY_MAPPED && i < shell_port_count(shell); i++)
        append_stream_pins(text, shell, &shell->ports[i]);
    for (const TopPin *pin = shell_register_pins; shell->bus != BUS_DNEURO && pin->name; pin++)
        g_string_append_printf(text, ",\n      .%s(%s)", pin->name, pin->name);
    harness_append_master_pins(text, shell);
    g_string_append(text, "\n  );\n");
}

// Appends the OR of `term` over some streams; '@' in it stands for a stream's prefix.
static void append_any(GString *text, const int *streams, int count, const char *term) {
    g_string_append(text, "1'b0");
    for (int i = 0; i < count; i++) {
        g_autofree char *stream = g_strdup_printf("dut.core.s%d_", streams[i]);
        g_autoptr(GString) filled = g_string_new(term);
        g_string_replace(filled, "@", stream, 0);
        g_string_append_printf(text, " || (%s)", filled->str);
    }
}

// A cycle is blocked if a result waits, starved if the unit lacks data, and otherwise busy.
static void append_activity(GString *text, const ScheduledUnit *unit) {
    int layer = unit->layer;
    if (unit->busy)
        g_string_append_printf(text, "      if (!dut.core.%s.%s)\n  ", unit->instance, unit->busy);
    g_string_append(text, "      if (");
    append_any(text, unit->outputs, unit->output_count, "@valid && !@ready");
    g_string_append_printf(text, ") blocked[%d] = blocked[%d] + 1;\n        else ", layer, layer);
    if (!unit->busy) {
        g_string_append(text, "if ((");
        append_any(text, unit->inputs, unit->input_count,
                   unit->input_count > 1 ? "!@valid" : "!@valid && @ready");
        g_string_append(text, ") && !(");
        append_any(text, unit->inputs, unit->input_count, "@valid && @ready");
        g_string_append(text, " || ");
        append_any(text, unit->outputs, unit->output_count, "@valid");
        g_string_append(text, ")) ");
    }
    g_string_append_printf(text, "starved[%d] = starved[%d] + 1;\n", layer, layer);
}

// The unit that computes a layer of a dataflow stage. Its other units are buffers and converters.
static const ScheduledUnit *computing_unit(const Schedule *schedule, int layer) {
    for (int i = 0; i < schedule->unit_count; i++) {
        const ScheduledUnit *unit = &schedule->units[i];
        if (unit->layer == layer && g_str_equal(unit->template, schedule->layers[layer].template))
            return unit;
    }
    return NULL;
}

static void append_dataflow_activity(GString *text, const Schedule *schedule,
                                     const ScheduledStage *stage) {
    for (int i = 0; i < stage->layer_count; i++) {
        const ScheduledUnit *unit = computing_unit(schedule, stage->layers[i]);
        if (unit)
            append_activity(text, unit);
    }
}

static char *activity_lines(const Schedule *schedule) {
    GString *text = g_string_new(NULL);
    for (int i = 0; i < schedule->stage_count; i++) {
        const ScheduledStage *stage = &schedule->stages[i];
        switch (stage->kind) {
        case STAGE_DATAFLOW:
            append_dataflow_activity(text, schedule, stage);
            break;
        case STAGE_SHARED:
            break;
        }
    }
    return g_string_free(text, FALSE);
}

static void append_tap(GString *text, const Graph *graph, const ScheduledStream *stream, int id) {
    int64_t beats = harness_stream_beats(graph, stream);
    int width = stream->bits * stream->lanes;
    int pieces = (int)ceil_div(width, PRINTABLE_BITS);
    g_string_append_printf(text,
                           "        if (dut.core.s%d_valid && dut.core.s%d_ready && "
                           "tapped(beats[%d], 64'd%" G_GINT64_FORMAT "))\n"
                           "          $display(\"@tap %d %%0d ",
                           id, id, id, beats, id);
    for (int piece = 0; piece < pieces; piece++)
        g_string_append(text, "%h");
    g_string_append_printf(text, "\", beats[%d]", id);
    for (int piece = pieces; piece--;)
        g_string_append_printf(text, ", dut.core.s%d_data[%d:%d]", id,
                               MIN(width, (piece + 1) * PRINTABLE_BITS) - 1,
                               piece * PRINTABLE_BITS);
    g_string_append(text, ");\n");
}

// Fills the placeholders of the monitor's template.
static void fill_monitor(GString *text, const Shell *shell, const Graph *graph) {
    g_autoptr(GString) inputs = g_string_new("1'b0");
    g_autoptr(GString) outputs = g_string_new(NULL);
    for (int i = 0; i < shell_port_count(shell); i++) {
        const ShellPort *port = &shell->ports[i];
        if (port->is_output)
            g_string_append_printf(
                outputs,
                "      if (dut.%s && dut.%s) count_output(%d, 64'd%" G_GINT64_FORMAT ");\n",
                port->valid, port->ready, port->index, port->beats);
        else
            g_string_append_printf(inputs, " || (dut.%s && dut.%s)", port->valid, port->ready);
    }
    g_autoptr(GString) taps = g_string_new(NULL);
    g_autoptr(GString) counts = g_string_new(NULL);
    g_autoptr(GString) states = g_string_new(NULL);
    int streams = shell->schedule->stream_count;
    for (int s = 0; s < streams; s++) {
        const ScheduledStream *stream = &shell->schedule->streams[s];
        append_tap(taps, graph, stream, s);
        g_string_append_printf(
            counts, "      beats[%d] = beats[%d] + (dut.core.s%d_valid & dut.core.s%d_ready);\n", s,
            s, s, s);
        g_string_append_printf(
            states, "      state[%d] = {dut.core.s%d_valid, dut.core.s%d_ready};\n", s, s, s);
    }
    g_autofree char *activity = activity_lines(shell->schedule);
    g_autofree char *sizes = g_strdup_printf("STREAMS = %d, LAYERS = %d, OUTPUTS = %d", streams,
                                             shell->schedule->layer_count, shell->output_count);
    const char *fillings[][2] = {
        {"@SIZES@", sizes},        {"@INPUT_MOVES@", inputs->str}, {"@OUTPUTS@\n", outputs->str},
        {"@TAPS@\n", taps->str},   {"@COUNTS@\n", counts->str},    {"@STATES@\n", states->str},
        {"@ACTIVITY@\n", activity}};
    for (size_t i = 0; i < G_N_ELEMENTS(fillings); i++)
        g_string_replace(text, fillings[i][0], fillings[i][1], 1);
}

char *harness_verilog(const Shell *shell, const Graph *graph) {
    GString *text = g_string_new("// The design behind uniform ports, and a monitor of its "
                                 "streams. Generated by onnx2hw.\n");
    append_ports(text, shell);
    if (shell->schedule->uses_dram)
        harness_append_dram(text, shell);
    else
        g_string_append(text, "  assign {dram_base, dram_moves, dram_failed} = 0;\n");
    append_top(text, shell);
    g_string_append(text, "\n  initial\n    if ($test$plusargs(\"trace\")) begin\n"
                          "      $dumpfile(\"trace.vcd\");\n      $dumpvars(0, dut);\n    end\n");
    g_string_append_printf(text, "\n`ifndef NETLIST\n%s%s`endif\nendmodule\n",
                           template_text("sim/templates/monitor.vh"),
                           shell->schedule->uses_dram
                               ? template_text("sim/templates/engine_monitor.vh")
                               : "  assign dram_bytes = 0;\n");
    fill_monitor(text, shell, graph);
    return g_string_free(text, FALSE);
}
