// A frame as it crosses the bus: the codes of a port in stream order, at one byte per code, or two
// (low byte first) above 8 bits.
#pragma once

#include "ir/run/kept_state.h"
#include "ir/samples.h"

static inline int frame_code_bytes(const Port *port) {
    return node_code_bytes(port->node);
}

static inline int64_t frame_bytes(const Port *port) {
    return node_frame_bytes(port->node);
}

void frame_append(GByteArray *frames, const Port *port, const Code *codes);
void frame_read(const uint8_t *frame, const Port *port, Code *codes);

// The golden model's frames for `count` samples from `first` on, starting over after the last: a
// GBytes for each input, and then for each output. They start from the state in `kept`, and update
// it.
GPtrArray *frames_compute(const Graph *graph, KeptState *kept, const Samples *samples,
                          int64_t first, int64_t count, GError **error);
