#include "export/rtl/bus/frame.h"

#include "ir/run/evaluate.h"

void frame_append(GByteArray *frames, const Port *port, const Code *codes) {
    guint start = frames->len;
    g_byte_array_set_size(frames, start + frame_bytes(port));
    uint8_t *next = frames->data + start;
    bool is_wide = frame_code_bytes(port) == 2;
    for (int64_t i = 0, count = shape_size(port->node->shape); i < count; i++) {
        *next++ = codes[i] & 0xFF;
        if (is_wide)
            *next++ = codes[i] >> 8;
    }
}

void frame_read(const uint8_t *frame, const Port *port, Code *codes) {
    bool is_wide = frame_code_bytes(port) == 2;
    for (int64_t i = 0, count = shape_size(port->node->shape); i < count; i++)
        codes[i] = is_wide ? frame[2 * i] | frame[2 * i + 1] << 8 : frame[i];
}

static const Port *port_at(const Graph *graph, guint position) {
    guint inputs = graph->inputs->len;
    return position < inputs ? graph_input(graph, position)
                             : graph_output(graph, position - inputs);
}

GPtrArray *frames_compute(const Graph *graph, KeptState *kept, const Samples *samples,
                          int64_t first, int64_t count, GError **error) {
    guint ports = graph->inputs->len + graph->outputs->len;
    g_autoptr(GPtrArray) codes = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < ports; i++)
        g_ptr_array_add(codes, g_new(Code, count * shape_size(port_at(graph, i)->node->shape)));
    if (!graph_continue_codes(graph, kept, samples, first, count, (Code *const *)codes->pdata,
                              error))
        return NULL;
    GPtrArray *frames = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (guint i = 0; i < ports; i++) {
        const Port *port = port_at(graph, i);
        GByteArray *bytes = g_byte_array_new();
        for (int64_t sample = 0; sample < count; sample++)
            frame_append(bytes, port,
                         (Code *)codes->pdata[i] + sample * shape_size(port->node->shape));
        g_ptr_array_add(frames, g_byte_array_free_to_bytes(bytes));
    }
    return frames;
}
