#include "export/rtl/bus/masters.h"

#include "base/integers.h"

#define PIN_PREFIX "m_axi"

enum {
    CORE_LENGTH_BITS = 4, // of awlen and arlen, as AXI3 has them
    BURST_INCR = 1,
    CACHE_MODIFIABLE_BUFFERABLE = 3,
};

typedef enum {
    FROM_CORE,
    LENGTH, // from the core, with zeros above it on AXI4
    CONSTANT,
    TO_CORE,
    IGNORED, // an input
} Role;

typedef struct {
    const char *name;
    Role role;
    int width; // 0 for a scalar
    int value; // of a constant
} MasterSignal;

// Of one master.
static GArray *list_signals(const Dram *dram) {
    int length_bits = dram->is_axi3 ? CORE_LENGTH_BITS : 8, lock_bits = dram->is_axi3 ? 2 : 0;
    int size = unsigned_bits(dram->beat_bytes - 1), data_bits = 8 * dram->beat_bytes;
    const MasterSignal signals[] = {
        {"awvalid", FROM_CORE, 0, 0},
        {"awready", TO_CORE, 0, 0},
        {"awaddr", FROM_CORE, dram->address_bits, 0},
        {"awlen", LENGTH, length_bits, 0},
        {"awsize", CONSTANT, 3, size},
        {"awburst", CONSTANT, 2, BURST_INCR},
        {"awlock", CONSTANT, lock_bits, 0},
        {"awcache", CONSTANT, 4, CACHE_MODIFIABLE_BUFFERABLE},
        {"awprot", CONSTANT, 3, 0},
        {"awid", CONSTANT, 1, 0},
        {"wvalid", FROM_CORE, 0, 0},
        {"wready", TO_CORE, 0, 0},
        {"wdata", FROM_CORE, data_bits, 0},
        {"wstrb", FROM_CORE, dram->beat_bytes, 0},
        {"wlast", FROM_CORE, 0, 0},
        {"bvalid", TO_CORE, 0, 0},
        {"bready", FROM_CORE, 0, 0},
        {"bresp", TO_CORE, 2, 0},
        {"bid", IGNORED, 1, 0},
        {"arvalid", FROM_CORE, 0, 0},
        {"arready", TO_CORE, 0, 0},
        {"araddr", FROM_CORE, dram->address_bits, 0},
        {"arlen", LENGTH, length_bits, 0},
        {"arsize", CONSTANT, 3, size},
        {"arburst", CONSTANT, 2, BURST_INCR},
        {"arlock", CONSTANT, lock_bits, 0},
        {"arcache", CONSTANT, 4, CACHE_MODIFIABLE_BUFFERABLE},
        {"arprot", CONSTANT, 3, 0},
        {"arid", CONSTANT, 1, 0},
        {"rvalid", TO_CORE, 0, 0},
        {"rready", FROM_CORE, 0, 0},
        {"rdata", TO_CORE, data_bits, 0},
        {"rresp", TO_CORE, 2, 0},
        {"rlast", TO_CORE, 0, 0},
        {"rid", IGNORED, 1, 0},
    };
    GArray *list = g_array_new(FALSE, FALSE, sizeof(MasterSignal));
    g_array_append_vals(list, signals, G_N_ELEMENTS(signals));
    if (dram->is_axi3)
        g_array_append_vals(list, &(MasterSignal){"wid", CONSTANT, 1, 0}, 1);
    return list;
}

static bool is_output(const MasterSignal *signal) {
    return signal->role != TO_CORE && signal->role != IGNORED;
}

void masters_add_pins(const Dram *dram, GArray *pins, GStringChunk *texts) {
    g_autoptr(GArray) signals = list_signals(dram);
    for (int port = 0; port < dram->ports; port++)
        for (guint i = 0; i < signals->len; i++) {
            const MasterSignal *signal = &g_array_index(signals, MasterSignal, i);
            g_autofree char *name = g_strdup_printf(PIN_PREFIX "%d_%s", port, signal->name);
            TopPin pin = {g_string_chunk_insert(texts, name), is_output(signal), signal->width};
            g_array_append_val(pins, pin);
        }
}

bool masters_have_pin(const TopPin *pin) {
    return g_str_has_prefix(pin->name, PIN_PREFIX) &&
           g_ascii_isdigit(pin->name[strlen(PIN_PREFIX)]);
}

void masters_append_attributes(GString *top, const Dram *dram, const TopPin *pin) {
    if (!masters_have_pin(pin))
        return;
    const char *separator = strrchr(pin->name, '_');
    g_autofree char *interface = g_strndup(pin->name, (gsize)(separator - pin->name));
    g_autofree char *signal = g_ascii_strup(separator + 1, -1);
    g_string_append_printf(
        top, "    (* X_INTERFACE_INFO = \"xilinx.com:interface:aximm:1.0 %s %s\" *)\n", interface,
        signal);
    // Without these, an interconnect would let only a burst or two be open at a time.
    if (g_str_equal(signal, "AWVALID"))
        g_string_append_printf(top,
                               "    (* X_INTERFACE_PARAMETER = \"PROTOCOL AXI%d, "
                               "MAX_BURST_LENGTH %d, NUM_READ_OUTSTANDING %d, "
                               "NUM_WRITE_OUTSTANDING %d, SUPPORTS_NARROW_BURST 0\" *)\n",
                               dram->is_axi3 ? 3 : 4, DRAM_BURST_BEATS, DRAM_OPEN_BURSTS,
                               DRAM_OPEN_BURSTS);
}

static void append_constant(GString *top, int port, const MasterSignal *signal) {
    if (signal->role == CONSTANT)
        g_string_append_printf(top, "  assign " PIN_PREFIX "%d_%s = %d'd%d;\n", port, signal->name,
                               MAX(signal->width, 1), signal->value);
    if (signal->role == LENGTH && signal->width > CORE_LENGTH_BITS)
        g_string_append_printf(top, "  assign " PIN_PREFIX "%d_%s[%d:%d] = %d'd0;\n", port,
                               signal->name, signal->width - 1, CORE_LENGTH_BITS,
                               signal->width - CORE_LENGTH_BITS);
    if (signal->role == IGNORED)
        g_string_append_printf(top, "  wire unused_%s%d = " PIN_PREFIX "%d_%s;\n", signal->name,
                               port, port, signal->name);
}

void masters_append_constants(GString *top, const Dram *dram) {
    g_autoptr(GArray) signals = list_signals(dram);
    for (int port = 0; port < dram->ports; port++) {
        for (guint i = 0; i < signals->len; i++)
            append_constant(top, port, &g_array_index(signals, MasterSignal, i));
        g_string_append_c(top, '\n');
    }
}

void masters_append_connections(GString *top, const Dram *dram) {
    g_autoptr(GArray) signals = list_signals(dram);
    for (guint i = 0; i < signals->len; i++) {
        const MasterSignal *signal = &g_array_index(signals, MasterSignal, i);
        if (signal->role == CONSTANT || signal->role == IGNORED)
            continue;
        g_string_append_printf(top, ",\n      .m_axi_%s_%c({", signal->name,
                               is_output(signal) ? 'o' : 'i');
        for (int port = dram->ports - 1; port >= 0; port--) {
            g_string_append_printf(top, PIN_PREFIX "%d_%s", port, signal->name);
            if (signal->role == LENGTH)
                g_string_append_printf(top, "[%d:0]", CORE_LENGTH_BITS - 1);
            g_string_append(top, port ? ", " : "})");
        }
    }
}
