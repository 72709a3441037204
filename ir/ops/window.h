// The sliding window of convolution and pooling. Output pixel (y, x) reads the input rows
// y * rows.stride - rows.pad + i * rows.dilation for i < rows.size, and the columns likewise.
// Whatever falls outside the input is padding; the node's shape says how far the window slides.
#pragma once

typedef struct {
    int size, stride, dilation;
    int pad; // before the first element; at least 0
} WindowAxis;

typedef struct {
    WindowAxis rows, columns;
} Window;

#define POINT_WINDOW ((Window){{1, 1, 1, 0}, {1, 1, 1, 0}})

static inline int window_taps(Window window) {
    return window.rows.size * window.columns.size;
}

// Input positions from the first tap to the last.
static inline int window_span(WindowAxis axis) {
    return (axis.size - 1) * axis.dilation + 1;
}
