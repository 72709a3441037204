#include "export/rtl/harness_dram.h"

#include "base/integers.h"
#include "export/rtl/bus/masters.h"
#include "export/rtl/template.h"

#include <math.h>

const char harness_dram_ports[] = ",\n    input wire fail_reads, fail_writes,\n"
                                  "    output wire [63:0] dram_base,\n"
                                  "    output wire dram_moves, dram_failed";

// The signals that the model has for each port.
static const char *const model_signals[] = {
    "awvalid", "awready", "awaddr", "awlen",  "awsize", "awburst", "wvalid",  "wready", "wdata",
    "wstrb",   "wlast",   "bvalid", "bready", "bresp",  "arvalid", "arready", "araddr", "arlen",
    "arsize",  "arburst", "rvalid", "rready", "rdata",  "rresp",   "rlast",   NULL};

// With enough address bits the buffer lies across 8 GiB, so that a carry must reach the upper word.
// Otherwise it ends with the address space.
static uint64_t buffer_address(const ScheduledEngine *shared) {
    enum { CROSSED_BIT = 33, PAGES_BELOW = 3 };
    int bits = shared->engine.dram.address_bits;
    int64_t pages =
        bits > CROSSED_BIT ? PAGES_BELOW : ceil_div(shared->dram_bytes, DRAM_PAGE_BYTES);
    return ((uint64_t)1 << MIN(bits, CROSSED_BIT)) - (uint64_t)pages * DRAM_PAGE_BYTES;
}

// The inputs that the model does not drive are the IDs, which are always 0.
static void append_wires(GString *text, const Shell *shell) {
    for (guint i = 0; i < shell->pins->len; i++) {
        const TopPin *pin = shell_pin(shell, i);
        if (!masters_have_pin(pin))
            continue;
        bool is_driven =
            pin->is_output || g_strv_contains(model_signals, strrchr(pin->name, '_') + 1);
        g_string_append_printf(text, "  wire [%d:0] %s%s;\n", MAX(pin->width, 1) - 1, pin->name,
                               is_driven ? "" : " = 0");
    }
}

static char *model_connections(int ports) {
    GString *text = g_string_new(NULL);
    for (const char *const *signal = model_signals; *signal; signal++) {
        g_string_append_printf(text, "      .%s({", *signal);
        for (int port = ports; port--;)
            g_string_append_printf(text, "m_axi%d_%s%s", port, *signal, port ? ", " : "}),\n");
    }
    return g_string_free(text, FALSE);
}

// The bytes that the DMA brings and takes away in a cycle. The memory-mapped bus has no DMA.
static char *dma_bytes(const Shell *shell) {
    GString *text = g_string_new("32'd0");
    for (int i = 0; shell->bus == BUS_AXI_STREAM && i < shell_port_count(shell); i++) {
        const ShellPort *port = &shell->ports[i];
        const char *side = port->is_output ? "out" : "in";
        g_string_append_printf(text, " + (%s_valid[%d] && %s_ready[%d] ? 32'd%d : 32'd0)", side,
                               port->index, side, port->index, port->beat_bytes);
    }
    return g_string_free(text, FALSE);
}

static char *model_parameters(const ScheduledEngine *shared) {
    const Dram *dram = &shared->engine.dram;
    return g_strdup_printf(
        ".PORTS(%d), .BEAT_BYTES(%d), .ADDRESS_BITS(%d), .LENGTH_BITS(%d),\n"
        "      .BYTES_PER_1000_CYCLES(%ld), .LATENCY(%d), .BYTES(64'd%" G_GINT64_FORMAT "),\n"
        "      .BLOB_OFFSET(64'd%" G_GINT64_FORMAT ")",
        dram->ports, dram->beat_bytes, dram->address_bits, dram->is_axi3 ? 4 : 8,
        lround(1000 * dram->bytes_per_cycle), dram->latency, shared->dram_bytes,
        engine_blob_address(&shared->engine));
}

void harness_append_dram(GString *text, const Shell *shell) {
    const ScheduledEngine *shared = &shell->schedule->shared;
    append_wires(text, shell);
    g_autofree char *template = template_renamed("sim/templates/dram.vh", shell->name);
    g_autofree char *base = g_strdup_printf("64'h%" G_GINT64_MODIFIER "X", buffer_address(shared));
    g_autofree char *dma = dma_bytes(shell);
    g_autofree char *parameters = model_parameters(shared);
    g_autofree char *connections = model_connections(shared->engine.dram.ports);
    g_string_append(text, template);
    g_string_replace(text, "@BASE@", base, 1);
    g_string_replace(text, "@DMA_BYTES@", dma, 1);
    g_string_replace(text, "@PARAMETERS@", parameters, 1);
    g_string_replace(text, "@CONNECTIONS@\n", connections, 1);
    g_string_replace(text, "@BLOB_FILE@", BLOB_FILE, 1);
}

void harness_append_master_pins(GString *text, const Shell *shell) {
    for (guint i = 0; i < shell->pins->len; i++) {
        const TopPin *pin = shell_pin(shell, i);
        if (masters_have_pin(pin))
            g_string_append_printf(text, ",\n      .%s(%s)", pin->name, pin->name);
    }
}
