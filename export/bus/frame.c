#include "export/bus/frame.h"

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
