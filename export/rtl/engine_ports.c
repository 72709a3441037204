#include "export/rtl/engine_ports.h"

typedef enum { ONCE, PER_PORT, PER_ADDRESS_BIT, PER_BYTE } Repeat;

// A name ends in _i or _o.
static const struct {
    const char *name;
    int bits;
    Repeat repeat;
} ports[] = {
    {"bus_rst_i", 1, ONCE},
    {"base_i", 64, ONCE},
    {"quiet_o", 1, ONCE},
    {"errors_o", 3, ONCE},
    {"m_axi_awvalid_o", 1, PER_PORT},
    {"m_axi_awready_i", 1, PER_PORT},
    {"m_axi_awaddr_o", 1, PER_ADDRESS_BIT},
    {"m_axi_awlen_o", 4, PER_PORT},
    {"m_axi_wvalid_o", 1, PER_PORT},
    {"m_axi_wready_i", 1, PER_PORT},
    {"m_axi_wdata_o", 8, PER_BYTE},
    {"m_axi_wstrb_o", 1, PER_BYTE},
    {"m_axi_wlast_o", 1, PER_PORT},
    {"m_axi_bvalid_i", 1, PER_PORT},
    {"m_axi_bready_o", 1, PER_PORT},
    {"m_axi_bresp_i", 2, PER_PORT},
    {"m_axi_arvalid_o", 1, PER_PORT},
    {"m_axi_arready_i", 1, PER_PORT},
    {"m_axi_araddr_o", 1, PER_ADDRESS_BIT},
    {"m_axi_arlen_o", 4, PER_PORT},
    {"m_axi_rvalid_i", 1, PER_PORT},
    {"m_axi_rready_o", 1, PER_PORT},
    {"m_axi_rdata_i", 8, PER_BYTE},
    {"m_axi_rresp_i", 2, PER_PORT},
    {"m_axi_rlast_i", 1, PER_PORT},
};

void engine_ports_declare(GString *core, const Dram *dram) {
    const int repeats[] = {[ONCE] = 1,
                           [PER_PORT] = dram->ports,
                           [PER_ADDRESS_BIT] = dram->ports * dram->address_bits,
                           [PER_BYTE] = dram->ports * dram->beat_bytes};
    for (size_t i = 0; i < G_N_ELEMENTS(ports); i++) {
        const char *direction = g_str_has_suffix(ports[i].name, "_i") ? "input " : "output";
        g_string_append_printf(core, ",\n    %s logic [%d:0] %s", direction,
                               ports[i].bits * repeats[ports[i].repeat] - 1, ports[i].name);
    }
}

void engine_ports_connect(GString *core) {
    for (size_t i = 0; i < G_N_ELEMENTS(ports); i++)
        g_string_append_printf(core, ",\n      .%s", ports[i].name);
}

static void convert(GString *core, int index, const ScheduledStream *stream, bool is_input) {
    int bits = stream->bits, slot = bits > 8 ? 16 : 8;
    g_string_append_printf(core, "  logic [%d:0] s%d_bytes;\n", slot * stream->lanes - 1, index);
    const char *to = is_input ? "bytes" : "data", *from = is_input ? "data" : "bytes";
    if (bits == slot) {
        g_string_append_printf(core, "  assign s%d_%s = s%d_%s;\n", index, to, index, from);
        return;
    }
    g_string_append_printf(core, "  assign s%d_%s = {", index, to);
    for (int lane = stream->lanes - 1; lane >= 0; lane--) {
        g_string_append(core, "\n      ");
        if (is_input)
            g_string_append_printf(core, "%d'd0, ", slot - bits);
        g_string_append_printf(core, "s%d_%s[%d+:%d]%s", index, from,
                               lane * (is_input ? bits : slot), bits, lane ? "," : "};\n");
    }
    if (!is_input)
        g_string_append_printf(core, "  wire unused_s%d = ^s%d_bytes;\n", index, index);
}

void engine_ports_convert(GString *core, const ScheduledUnit *engine,
                          const ScheduledStream *streams) {
    g_string_append(core,
                    "\n  // The shared engine. Its streams have whole bytes for each code.\n");
    for (int k = 0; k < engine->input_count; k++)
        convert(core, engine->inputs[k], &streams[engine->inputs[k]], true);
    for (int k = 0; k < engine->output_count; k++)
        convert(core, engine->outputs[k], &streams[engine->outputs[k]], false);
}
