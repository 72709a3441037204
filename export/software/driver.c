#include "export/software/driver.h"

#include "base/integers.h"
#include "export/rtl/bus/addresses.h"
#include "export/rtl/bus/frame.h"
#include "export/rtl/bus/registers.h"
#include "export/rtl/template.h"
#include "ir/run/evaluate.h"

#include <math.h>
#include <zlib.h>

enum {
    CACHE_LINE = 64,
    DEEPEST_QUEUE = 64,
    PATTERN_BYTES = 4096, // of each input in the self-test
    LONGEST_NAME = 200,
    FIXED_VALUE_BITS = 30,
    FIXED_SCALE_BITS = 16,
    NUMBERS_PER_LINE = 12,
};

static int alignment(const Shell *shell) {
    return shell->bus == BUS_AXI_STREAM ? MAX(CACHE_LINE, shell->ports[0].beat_bytes) : 4;
}

// Where a port starts in the driver's frame; for the number of ports, the size of the frame.
static int64_t frame_offset(const Shell *shell, int position) {
    int64_t offset = 0;
    for (int i = 0; i < position; i++)
        offset += ceil_div(frame_bytes(shell->ports[i].port), alignment(shell)) * alignment(shell);
    return offset;
}

// Enough frames to fill the pipeline and have one waiting, and a power of two.
static int queue_depth(const Shell *shell) {
    int64_t inside = ceil_div(shell->schedule->latency_cycles, shell->schedule->cycles_per_frame);
    return 1 << unsigned_bits(MIN(inside + 1, DEEPEST_QUEUE - 1));
}

// Whole cache lines, so that the processor shares none with the engine.
static int64_t dram_bytes(const Shell *shell) {
    return ceil_div(shell->schedule->shared.dram_bytes, CACHE_LINE) * CACHE_LINE;
}

int64_t driver_buffer_bytes(const Shell *shell) {
    int64_t frames = queue_depth(shell) * frame_offset(shell, shell_port_count(shell));
    return ceil_div(dram_bytes(shell), DRAM_PAGE_BYTES) * DRAM_PAGE_BYTES +
           (shell_dma_count(shell) ? frames : 0);
}

// The name as a C string in which nothing but plain characters stands for itself.
static void append_name(GString *text, const char *name) {
    g_string_append_c(text, '"');
    for (int i = 0; name[i] && i < LONGEST_NAME; i++)
        if (g_ascii_isalnum(name[i]) || strchr("_-.:/ ", name[i]))
            g_string_append_c(text, name[i]);
        else
            g_string_append_printf(text, "\\%03o", (uint8_t)name[i]);
    g_string_append_c(text, '"');
}

static void define(GString *text, const Shell *shell, const char *name, int64_t value,
                   const char *comment) {
    g_string_append_printf(text, "#define %s_%s %" G_GINT64_FORMAT "u%s%s\n", shell->macro, name,
                           value, comment ? " // " : "", comment ? comment : "");
}

static void append_port_macros(GString *text, const Shell *shell, const ShellPort *bus_port) {
    const Port *port = bus_port->port;
    g_string_append(text, "\n// ");
    append_name(text, port->name);
    for (int axis = 0; axis < port->rank; axis++)
        g_string_append_printf(text, "%s%" G_GINT64_FORMAT, axis ? " x " : ", ", port->dims[axis]);
    g_string_append_c(text, '\n');
    const char *suffixes[] = {"ELEMENTS", "BYTES", "BITS"};
    int64_t values[] = {shape_size(port->node->shape), frame_bytes(port), port->node->format.bits};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        g_autofree char *name = g_strdup_printf("%s%d_%s", bus_port->is_output ? "OUTPUT" : "INPUT",
                                                bus_port->index, suffixes[i]);
        define(text, shell, name, values[i], NULL);
    }
}

// A second, and ten times what a frame should take even at a tenth of the clock.
static int64_t generous_timeout(const Shell *shell) {
    double cycles = shell->schedule->latency_cycles + shell->schedule->cycles_per_frame +
                    10.0 * (double)frame_offset(shell, shell_port_count(shell));
    return (int64_t)fmin(1e6 + 100 * cycles / shell->schedule->clock_mhz, INT32_MAX);
}

static void append_dram_macros(GString *text, const Shell *shell) {
    define(text, shell, "DRAM_BYTES", dram_bytes(shell),
           "of the shared engine's buffer; 0 if there is none");
    if (!shell_uses_dram(shell))
        return;
    const ScheduledEngine *shared = &shell->schedule->shared;
    define(text, shell, "DRAM_ALIGNMENT", DRAM_PAGE_BYTES, "of its bus address");
    define(text, shell, "DRAM_ADDRESS_BITS", shell_dram(shell)->address_bits, NULL);
    define(text, shell, "BLOB_BYTES", shared->blob_bytes, "of " BLOB_FILE);
    define(text, shell, "BLOB_OFFSET", engine_blob_address(&shared->engine), "in the buffer");
    define(text, shell, "BLOB_CRC", shared->blob_crc, NULL);
}

static void append_device_macros(GString *text, const Shell *shell) {
    const char *macro = shell->macro;
    bool uses_dma = shell->bus == BUS_AXI_STREAM;
    g_string_append_printf(text,
                           "#define %s_USES_DMA %d\n#define %s_BACKEND %s_%s_backend\n"
                           "#define %s_DMAS %d\n",
                           macro, uses_dma, macro, shell->name, uses_dma ? "dma" : "port", macro,
                           MAX(shell_dma_count(shell), 1));
    define(text, shell, "STREAM_BITS", 8 * shell->ports[0].beat_bytes, NULL);
    define(text, shell, "QUEUE_DEPTH", queue_depth(shell), "frames that keep the pipeline full");
    define(text, shell, "TIMEOUT_US", generous_timeout(shell), "ample for one frame");
    define(text, shell, "WEIGHT_BLOB_BYTES",
           shell->weight_words ? 4 * (shell->weight_words + 2) : 0,
           "0 if the weights are in the bitstream");
    define(text, shell, "HAS_STATE", shell->has_state, "a result depends on earlier frames");
    append_dram_macros(text, shell);
    g_string_append_printf(text,
                           "\n// As syn/vivado_zynq.tcl assigns them.\n"
                           "#define %s_CORE_ADDRESS 0x%08Xu\n"
                           "#define %s_DMA_ADDRESS(k) (%s_CORE_ADDRESS + 0x%Xu * ((k) + 1u))\n\n",
                           macro, shell_core_address(shell), macro, macro, ADDRESS_STEP);
    registers_append_c(shell, text);
}

static char *design_header(const Shell *shell) {
    const char *macro = shell->macro;
    GString *text = g_string_new(NULL);
    g_string_append_printf(text,
                           "// The constants of this build. Generated by onnx2hw.\n"
                           "#ifndef %s_DESIGN_H\n#define %s_DESIGN_H\n\n"
                           "#define %s_BUILD_HASH 0x%08Xu\n#define %s_INPUTS %d\n"
                           "#define %s_OUTPUTS %d\n",
                           macro, macro, macro, shell->build_hash, macro, shell->input_count, macro,
                           shell->output_count);
    int64_t elements = 1, rank = 1;
    for (int i = 0; i < shell_port_count(shell); i++) {
        elements = MAX(elements, shape_size(shell->ports[i].port->node->shape));
        rank = MAX(rank, shell->ports[i].port->layout_rank);
    }
    define(text, shell, "CYCLES_PER_FRAME", shell->schedule->cycles_per_frame, "predicted");
    define(text, shell, "LATENCY_CYCLES", shell->schedule->latency_cycles, "predicted");
    define(text, shell, "ALIGNMENT", alignment(shell), NULL);
    define(text, shell, "FRAME_BYTES", frame_offset(shell, shell_port_count(shell)), NULL);
    define(text, shell, "MAX_ELEMENTS", elements, "of any input or output");
    define(text, shell, "MAX_LAYOUT_RANK", rank, NULL);
    for (int i = 0; i < shell_port_count(shell); i++)
        append_port_macros(text, shell, &shell->ports[i]);
    g_string_append_printf(text, "\n#define %s_HAS_REGISTERS %d\n", macro,
                           shell->bus != BUS_DNEURO);
    if (shell->bus != BUS_DNEURO)
        append_device_macros(text, shell);
    g_string_append(text, "\n#endif\n");
    return g_string_free(text, FALSE);
}

static void append_numbers(GString *text, const int64_t *numbers, int64_t count) {
    g_string_append(text, count ? "{" : "{0");
    for (int64_t i = 0; i < count; i++)
        g_string_append_printf(text, "%s%" G_GINT64_FORMAT ",",
                               i % NUMBERS_PER_LINE       ? " "
                               : count > NUMBERS_PER_LINE ? "\n    "
                                                          : "",
                               numbers[i]);
    g_string_append_c(text, '}');
}

static void append_array(GString *text, const char *type, const char *name, int position,
                         const int64_t *numbers, int64_t count) {
    g_string_append_printf(text, "static const %s %s%d[] = ", type, name, position);
    append_numbers(text, numbers, count);
    g_string_append(text, ";\n");
}

static int format_count(const Node *node) {
    const Format *format = &node->format;
    for (int c = 1; c < node->shape.channels; c++)
        if (format->scale[c] != format->scale[0] || format->zero[c] != format->zero[0])
            return node->shape.channels;
    return 1;
}

static bool takes_bytes(const ShellPort *port) {
    return !port->is_output && (port->port->type == TYPE_UINT8 || port->port->type == TYPE_INT8);
}

static void append_byte_codes(GString *text, const Port *port, int position) {
    const Format *format = &port->node->format;
    g_string_append_printf(text, "static const int32_t byte_codes%d[][256] = {", position);
    for (int c = 0, count = format_count(port->node); c < count; c++) {
        int64_t codes[256];
        for (int byte = 0; byte < 256; byte++) {
            int value = port->type == TYPE_INT8 && byte >= 128 ? byte - 256 : byte;
            double code = rint(value / format->scale[c]) + format->zero[c];
            codes[byte] = (int64_t)(port->limits ? code : CLAMP(code, -1, 1 << MAX_BITS));
        }
        append_numbers(text, codes, 256);
        g_string_append_c(text, ',');
    }
    g_string_append(text, "};\n");
}

static void append_limits(GString *text, const Port *port, int position) {
    int64_t count = 2 * (int64_t)port->limit_count;
    g_autofree int64_t *numbers = g_new(int64_t, count);
    for (int64_t i = 0; i < count; i++)
        numbers[i] = i % 2 ? port->limits[i / 2].high : port->limits[i / 2].low;
    append_array(text, "int32_t", "limits", position, numbers, count);
}

// The most fraction bits that leave every value of the output within FIXED_VALUE_BITS.
static int fraction_bits(const Node *node) {
    const Format *format = &node->format;
    double largest = 0;
    for (int c = 0; c < node->shape.channels; c++) {
        double steps =
            fmax(fabs((double)format->zero[c]), ldexp(1, format->bits) - format->zero[c]);
        largest = fmax(largest, format->scale[c] * steps);
    }
    return FIXED_VALUE_BITS - 1 - ilogb(largest);
}

static void append_formats(GString *text, const Shell *shell, int position) {
    const ShellPort *port = &shell->ports[position];
    const Node *node = port->port->node;
    int count = format_count(node);
    g_autofree int64_t *numbers = g_new(int64_t, count);
    for (int c = 0; c < count; c++)
        numbers[c] = node->format.zero[c];
    append_array(text, "int32_t", "zero", position, numbers, count);
    if (port->is_output) {
        int exponent = fraction_bits(node) + FIXED_SCALE_BITS;
        for (int c = 0; c < count; c++)
            numbers[c] = llround(ldexp(node->format.scale[c], exponent));
        append_array(text, "int64_t", "fixed_scale", position, numbers, count);
    }
    if (takes_bytes(port))
        append_byte_codes(text, port->port, position);
    if (port->port->limits)
        append_limits(text, port->port, position);
    g_string_append_printf(text, "#ifndef %s_NO_FLOAT\nstatic const double scale%d[] = {",
                           shell->macro, position);
    for (int c = 0; c < count; c++) {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append_printf(
            text, "%s%s,", c % 4 ? " " : "\n    ",
            g_ascii_formatd(digits, sizeof digits, "%.16e", node->format.scale[c]));
    }
    g_string_append(text, "};\n#endif\n\n");
}

static void append_tensor(GString *text, const Shell *shell, int position) {
    const ShellPort *bus_port = &shell->ports[position];
    const Port *port = bus_port->port;
    const Node *node = port->node;
    g_string_append(text, "    {.name = ");
    append_name(text, port->name);
    g_string_append_printf(
        text,
        ",\n     .rank = %d, .elements = %" G_GINT64_FORMAT ", .dims = dims%d,\n"
        "     .bits = %d, .channels = %d, .offset = %" G_GINT64_FORMAT
        ", .bytes = %" G_GINT64_FORMAT
        ",\n     .layout_rank = %d, .layout_dims = layout_dims%d, .layout_strides = strides%d,\n"
        "     .formats = %d, .zero = zero%d, .scale = SCALES(scale%d)",
        port->rank, shape_size(node->shape), position, node->format.bits, node->shape.channels,
        frame_offset(shell, position), frame_bytes(port), port->layout_rank, position, position,
        format_count(node), position, position);
    if (takes_bytes(bus_port))
        g_string_append_printf(text, ", .byte_codes = byte_codes%d", position);
    if (port->limits)
        g_string_append_printf(
            text, ",\n     .limit_count = %d, .limits = limits%d, .counts_from_end = %d",
            port->limit_count, position, port->counts_from_end);
    if (bus_port->is_output)
        g_string_append_printf(text, ",\n     .fixed_scale = fixed_scale%d, .fraction_bits = %d",
                               position, fraction_bits(node));
    g_string_append(text, "},\n");
}

// Appends the start of the first exported sample, and returns the codes that repeating it gives.
static Code *append_pattern(GString *text, const ShellPort *port, Files *files) {
    g_autofree char *path = g_strdup_printf("sim/input%d.bin", port->index);
    const uint8_t *sample = g_bytes_get_data(g_tree_lookup(files, path), NULL);
    int64_t bytes = frame_bytes(port->port), size = MIN(bytes, PATTERN_BYTES);
    g_autofree int64_t *numbers = g_new(int64_t, size);
    for (int64_t i = 0; i < size; i++)
        numbers[i] = sample[i];
    append_array(text, "uint8_t", "pattern", port->index, numbers, size);
    g_autoptr(GByteArray) frame = g_byte_array_new();
    while (frame->len < bytes)
        g_byte_array_append(frame, sample, size);
    Code *codes = g_new(Code, shape_size(port->port->node->shape));
    frame_read(frame->data, port->port, codes);
    return codes;
}

static void append_self_test(GString *text, const Shell *shell, const Graph *graph, Files *files) {
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(g_free);
    for (int k = 0; k < shell->input_count; k++)
        g_ptr_array_add(inputs, append_pattern(text, &shell->ports[k], files));
    g_string_append(text, "static const Pattern patterns[] = {\n");
    for (int k = 0; k < shell->input_count; k++)
        g_string_append_printf(text, "    {pattern%d, sizeof pattern%d},\n", k, k);
    const Code *const *codes = (const Code *const *)inputs->pdata;
    g_autoptr(KeptState) kept = kept_state_new(graph);
    if (shell->has_state) // the sample then runs twice
        g_ptr_array_unref(graph_continue_trace(graph, kept, codes));
    g_autoptr(GPtrArray) trace = graph_continue_trace(graph, kept, codes);
    g_autoptr(GByteArray) outputs = g_byte_array_new();
    for (int k = 0; k < shell->output_count; k++)
        frame_append(outputs, graph_output(graph, k),
                     trace->pdata[graph_output(graph, k)->node->id]);
    g_string_append_printf(text, "};\n#define KNOWN_ANSWER 0x%08lXu // CRC-32 of the outputs\n",
                           crc32(0, outputs->data, outputs->len));
}

// The core checks loadable weights against its build hash, which with DRAM is that of other models
// too. So the driver looks at their last word, their CRC.
static void append_weights_crc(GString *text, const Shell *shell, Files *files) {
    g_autofree char *path = g_strdup_printf("driver/%s_weights.bin", shell->name);
    gsize size;
    const uint8_t *weights = g_bytes_get_data(g_tree_lookup(files, path), &size);
    g_string_append_printf(text, "#define WEIGHTS_CRC 0x%08lXu\n",
                           crc32(0, weights, (uInt)(size - sizeof(uint32_t))));
}

static char *tables_header(const Shell *shell, const Graph *graph, Files *files) {
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "// Data for %s.c alone. Generated by onnx2hw.\n\n", shell->name);
    for (int i = 0; i < shell_port_count(shell); i++) {
        const Port *port = shell->ports[i].port;
        append_array(text, "uint32_t", "dims", i, port->dims, port->rank);
        append_array(text, "uint32_t", "layout_dims", i, port->layout_dims, port->layout_rank);
        append_array(text, "uint32_t", "strides", i, port->layout_strides, port->layout_rank);
        append_formats(text, shell, i);
    }
    for (int i = 0; i < shell_port_count(shell); i++) {
        if (shell->ports[i].index == 0)
            g_string_append_printf(text, "%sconst %s_tensor %s_%s[] = {\n", i ? "};\n\n" : "",
                                   shell->name, shell->name, i ? "outputs" : "inputs");
        append_tensor(text, shell, i);
    }
    g_string_append(text, "};\n\n");
    if (shell->bus != BUS_DNEURO)
        append_self_test(text, shell, graph, files);
    if (shell_uses_dram(shell) && shell->weight_words)
        append_weights_crc(text, shell, files);
    return g_string_free(text, FALSE);
}

void driver_emit(const Shell *shell, const Graph *graph, Files *files) {
    const char *name = shell->name;
    files_add_text(files, design_header(shell), "driver/%s_design.h", name);
    files_add_text(files, tables_header(shell, graph, files), "driver/%s_tables.h", name);
    template_add_folder("export/templates/driver", name, "driver", files);
    if (shell->bus == BUS_DNEURO)
        return;
    template_add_file(shell->bus == BUS_AXI_STREAM ? "export/templates/driver/backends/o2h_dma.c"
                                                   : "export/templates/driver/backends/o2h_port.c",
                      name, "driver", files);
    template_add_folder("export/templates/driver/linux", name, "driver/linux", files);
    template_add_folder("export/templates/driver/baremetal", name, "driver/baremetal", files);
}
