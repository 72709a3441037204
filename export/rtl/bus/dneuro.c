#include "export/rtl/bus/dneuro.h"

#include "export/rtl/bus/shell_cost.h"

#include <string.h>

// DNeuro's default. It is accepted whatever the sums need, as each accumulator is sized to fit.
enum { DEFAULT_ACCUMULATOR_BITS = 18 };

void dneuro_list_generics(const Shell *shell, Generic generics[DNEURO_GENERICS]) {
    int sum_bits = MAX(shell->schedule->sum_bits, 1);
    const Generic list[DNEURO_GENERICS] = {
        {"G_BATCH_SIZE", 1, 0},
        {"G_FIFO_DEPTH", 1, 0},
        {"G_DATA_LENGTH", shell->data_length, 0},
        {"G_ACC_S_LENGTH", DEFAULT_ACCUMULATOR_BITS, sum_bits},
        {"G_NB_OUTPUTS_INST_N_1_ENV", 1, 0},
        {"G_NB_OUTPUTS_MERG_N_1_ENV", 1, 0},
    };
    memcpy(generics, list, sizeof list);
}

void dneuro_append_checks(GString *top, const Shell *shell) {
    Generic generics[DNEURO_GENERICS];
    dneuro_list_generics(shell, generics);
    g_string_append(top, "  // Verilog-2001 has no assertions. These modules do not exist, so a "
                         "value that this build\n"
                         "  // cannot honour stops elaboration, with their name as the message.\n"
                         "  generate\n");
    for (const Generic *generic = generics; generic < generics + DNEURO_GENERICS; generic++) {
        g_string_append_printf(top, "    if (%s != %d", generic->name, generic->value);
        if (generic->least)
            g_string_append_printf(top, " && %s < %d", generic->name, generic->least);
        g_string_append_printf(top, ") begin : check_%s\n      %s_must_be_%d", generic->name,
                               generic->name, generic->value);
        if (generic->least)
            g_string_append_printf(top, "_or_at_least_%d", generic->least);
        g_string_append(top, " refused ();\n    end\n");
    }
    g_string_append(top, "  endgenerate\n\n");
}

// Drives `to` from `from`, where a narrow code lies in the low bits of its lane on the pins. The
// loop is procedural, since simulators limit generate loops to fewer lanes than a pixel may have.
static void append_lanes(GString *top, const ShellPort *port, const char *to, const char *from) {
    int bits = port->port->node->format.bits;
    int to_bits = port->is_output ? port->lane_bits : bits;
    int from_bits = port->is_output ? bits : port->lane_bits;
    if (to_bits == from_bits) {
        g_string_append_printf(top, "  assign %s = %s;\n", to, from);
        return;
    }
    g_autofree char *lanes = g_strconcat(port->data, "_lanes", NULL);
    g_autofree char *lane = g_strconcat(port->data, "_lane", NULL);
    g_string_append_printf(top, "  reg [%d:0] %s;\n  integer %s;\n  assign %s = %s;\n",
                           port->lanes * to_bits - 1, lanes, lane, to, lanes);
    g_string_append_printf(top, "  always @*\n    for (%s = 0; %s < %d; %s = %s + 1)\n", lane, lane,
                           port->lanes, lane, lane);
    g_string_append_printf(top, "      %s[%s*%d+:%d] = {", lanes, lane, to_bits, to_bits);
    if (port->is_output)
        g_string_append_printf(top, "%d'd0, ", to_bits - bits);
    g_string_append_printf(top, "%s[%s*%d+:%d]};\n", from, lane, from_bits, bits);
}

const char *dneuro_port_cell(const Shell *shell, const ShellPort *port) {
    return shell_has_mailbox(shell->bus, port->beats, shell->schedule->cycles_per_frame) ? "mailbox"
                                                                                         : "skid";
}

static void append_side(GString *top, bool is_in, const char *valid, const char *ready,
                        const char *data) {
    const char *side = is_in ? "in" : "out";
    char with = is_in ? 'i' : 'o', against = is_in ? 'o' : 'i';
    g_string_append_printf(top,
                           ",\n      .%s_valid_%c(%s),\n      .%s_ready_%c(%s),\n"
                           "      .%s_data_%c(%s)",
                           side, with, valid, side, against, ready, side, with, data);
}

void dneuro_append_port(GString *top, const Shell *shell, const ShellPort *port) {
    g_autofree char *stream = g_strdup_printf("%s%d", port->is_output ? "out" : "in", port->index);
    g_autofree char *valid = g_strconcat(stream, "_valid", NULL);
    g_autofree char *ready = g_strconcat(stream, "_ready", NULL);
    g_autofree char *data = g_strconcat(stream, "_data", NULL);
    g_autofree char *codes = g_strconcat(port->data, "_codes", NULL);
    int width = port->lanes * port->port->node->format.bits;
    g_string_append_printf(top, "  wire [%d:0] %s;\n", width - 1, codes);
    if (port->is_output)
        append_lanes(top, port, port->data, codes);
    else
        append_lanes(top, port, codes, port->data);
    // The pins fall silent with `rstn`, and stay so until the core has had its reset.
    g_string_append_printf(top,
                           "  %s_%s #(\n      .WIDTH(%d)\n  ) %s_slice (\n      .clk_i(clk),\n"
                           "      .rst_i(!rstn || core_reset)",
                           shell->name, dneuro_port_cell(shell, port), width, stream);
    append_side(top, !port->is_output, port->valid, port->ready, codes);
    append_side(top, port->is_output, valid, ready, data);
    g_string_append(top, "\n  );\n\n");
}
