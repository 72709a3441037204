#include "export/rtl/bus/shell.h"

#include "base/integers.h"
#include "export/rtl/bus/frame.h"
#include "export/rtl/bus/masters.h"
#include "export/schedule/subgraph.h"
#include "ir/loops.h"
#include "ir/ops/input.h"

#include <zlib.h>

const TopPin shell_register_pins[] = {
    {"s_axi_awvalid", false, 0},
    {"s_axi_awready", true, 0},
    {"s_axi_awaddr", false, 12},
    {"s_axi_wvalid", false, 0},
    {"s_axi_wready", true, 0},
    {"s_axi_wdata", false, 32},
    {"s_axi_wstrb", false, 4},
    {"s_axi_bvalid", true, 0},
    {"s_axi_bready", false, 0},
    {"s_axi_bresp", true, 2},
    {"s_axi_arvalid", false, 0},
    {"s_axi_arready", true, 0},
    {"s_axi_araddr", false, 12},
    {"s_axi_rvalid", true, 0},
    {"s_axi_rready", false, 0},
    {"s_axi_rdata", true, 32},
    {"s_axi_rresp", true, 2},
    {"irq", true, 0},
    {0},
};

// `before`, the port's number if it is one of several, then `after`.
static const char *signal_name(Shell *shell, const ShellPort *port, const char *before,
                               const char *after) {
    int count = port->is_output ? shell->output_count : shell->input_count;
    g_autofree char *name = count > 1 ? g_strdup_printf("%s%d%s", before, port->index, after)
                                      : g_strconcat(before, after, NULL);
    return g_string_chunk_insert(shell->texts, name);
}

static void name_signals(Shell *shell, ShellPort *port) {
    if (shell->bus == BUS_DNEURO) {
        port->valid =
            signal_name(shell, port, port->is_output ? "o_valid_data" : "i_valid_data", "");
        port->ready = signal_name(shell, port, port->is_output ? "i_en" : "o_en", "");
        port->data = signal_name(shell, port, port->is_output ? "o_data" : "i_data", "");
        return;
    }
    const char *interface = port->is_output ? "m_axis" : "s_axis";
    port->valid = signal_name(shell, port, interface, "_tvalid");
    port->ready = signal_name(shell, port, interface, "_tready");
    port->data = signal_name(shell, port, interface, "_tdata");
    port->keep = signal_name(shell, port, interface, "_tkeep");
    port->last = signal_name(shell, port, interface, "_tlast");
}

static void add_port(Shell *shell, const Graph *graph, int position) {
    ShellPort *port = &shell->ports[position];
    port->is_output = position >= shell->input_count;
    port->index = port->is_output ? position - shell->input_count : position;
    port->port = (port->is_output ? graph_output : graph_input)(graph, port->index);
    const ScheduledStream *streams =
        port->is_output ? shell->schedule->outputs : shell->schedule->inputs;
    port->lanes = streams[port->index].lanes;
    port->code_bits = streams[port->index].bits;
    port->lane_bits = MAX(port->port->node->format.bits, shell->data_length);
    port->beat_bytes = shell->bus == BUS_DNEURO ? port->lanes * frame_code_bytes(port->port)
                                                : shell->schedule->stream_bits / 8;
    port->beats = ceil_div(frame_bytes(port->port), port->beat_bytes);
    name_signals(shell, port);
}

// A constant would repeat as fast as it is taken. And where the state can be cleared, no part of a
// result may leave before its frame has come. An input that is passed on unchanged never does.
static void mark_paced_outputs(Shell *shell, const Graph *graph) {
    g_autofree bool *varies = g_new0(bool, graph->nodes->len);
    for (int k = 0; k < shell->input_count; k++)
        varies[graph_input(graph, k)->node->id] = true;
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        for (int k = 0; k < node->input_count; k++)
            varies[id] |= varies[node->inputs[k]->id];
    }
    for (int i = shell->input_count; i < shell_port_count(shell); i++) {
        const Node *node = source_of(shell->ports[i].port->node);
        shell->ports[i].is_paced =
            !varies[node->id] || (shell->has_state && node->op != &input_operator);
    }
}

static void add_pin(Shell *shell, const char *name, bool is_output, int width) {
    g_array_append_vals(shell->pins, &(TopPin){name, is_output, width}, 1);
}

static void add_stream_pins(Shell *shell, const ShellPort *port) {
    add_pin(shell, port->valid, port->is_output, 0);
    add_pin(shell, port->ready, !port->is_output, 0);
    if (shell->bus == BUS_DNEURO) {
        add_pin(shell, port->data, port->is_output, port->lanes * port->lane_bits);
        return;
    }
    add_pin(shell, port->data, port->is_output, 8 * port->beat_bytes);
    add_pin(shell, port->keep, port->is_output, port->beat_bytes);
    add_pin(shell, port->last, port->is_output, 0);
}

static void add_pins(Shell *shell) {
    add_pin(shell, shell->bus == BUS_DNEURO ? "clk" : "aclk", false, 0);
    add_pin(shell, shell->bus == BUS_DNEURO ? "rstn" : "aresetn", false, 0);
    if (shell->bus != BUS_MEMORY_MAPPED)
        for (int i = 0; i < shell_port_count(shell); i++)
            add_stream_pins(shell, &shell->ports[i]);
    if (shell->bus != BUS_DNEURO)
        for (const TopPin *pin = shell_register_pins; pin->name; pin++)
            g_array_append_val(shell->pins, *pin);
    masters_add_pins(shell_dram(shell), shell->pins, shell->texts);
}

static bool check_shell(const Shell *shell, GError **error) {
    if (MAX(shell->input_count, shell->output_count) > MAX_SHELL_PORTS)
        return fail(error,
                    "the model has %d inputs and %d outputs, and the limit is %d of each; "
                    "concatenate some of them",
                    shell->input_count, shell->output_count, MAX_SHELL_PORTS);
    return true;
}

Shell *shell_new(const Graph *graph, const Schedule *schedule, GError **error) {
    g_autoptr(Shell) shell = g_new0(Shell, 1);
    shell->schedule = schedule;
    shell->texts = g_string_chunk_new(256);
    shell->pins = g_array_new(FALSE, FALSE, sizeof(TopPin));
    shell->name = schedule->name;
    g_autofree char *macro = g_ascii_strup(shell->name, -1);
    shell->macro = g_string_chunk_insert(shell->texts, macro);
    shell->bus = schedule->bus;
    shell->loadable_weights = schedule->loadable_weights;
    shell->has_state = graph_has_state(graph);
    shell->data_length = schedule->data_length;
    shell->input_count = (int)graph->inputs->len;
    shell->output_count = (int)graph->outputs->len;
    if (!check_shell(shell, error))
        return NULL;
    shell->ports = g_new0(ShellPort, shell_port_count(shell));
    for (int i = 0; i < shell_port_count(shell); i++)
        add_port(shell, graph, i);
    mark_paced_outputs(shell, graph);
    add_pins(shell);
    return g_steal_pointer(&shell);
}

void shell_free(Shell *shell) {
    g_string_chunk_free(shell->texts);
    g_array_unref(shell->pins);
    g_free(shell->ports);
    g_free(shell);
}

int64_t shell_sample_bytes(const Shell *shell) {
    int64_t bytes = 0;
    for (int i = 0; i < shell_port_count(shell); i++)
        bytes += frame_bytes(shell->ports[i].port);
    return bytes;
}

int64_t shell_quiet_cycles(const Shell *shell) {
    // Even at the highest chance of a stall, 0.99, a port never waits this long.
    enum { LONGEST_RANDOM_STALL = 10000 };
    return LONGEST_RANDOM_STALL +
           4 * (shell->schedule->latency_cycles + shell->schedule->cycles_per_frame);
}

static void append_word(GByteArray *blob, uint32_t word) {
    word = GUINT32_TO_LE(word);
    g_byte_array_append(blob, (const uint8_t *)&word, sizeof word);
}

GBytes *shell_weight_blob(const Shell *shell, const GByteArray *weights) {
    GByteArray *blob = g_byte_array_new();
    append_word(blob, shell->build_hash);
    g_byte_array_append(blob, weights->data, weights->len);
    append_word(blob, crc32(0, blob->data, blob->len));
    return g_byte_array_free_to_bytes(blob);
}
