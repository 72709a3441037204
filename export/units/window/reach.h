// How far the tiles of a sweep reach along each axis of the input, padding included.
#pragma once

#include "export/units/window/sweep.h"

// Coordinates in the image, so those in the padding are negative or past its size.
typedef struct {
    int64_t stride;     // from tile to tile
    int64_t first_end;  // just past the last row or column that the first tile reads
    int64_t last_start; // the first that the last tile reads
    int64_t last_end;
    bool is_padded;
} Reach;

static inline Reach reach_along(WindowAxis axis, int size, int windows, int64_t tiles) {
    Reach reach = {.stride = (int64_t)windows * axis.stride};
    reach.first_end = reach.stride - axis.stride + window_span(axis) - axis.pad;
    reach.last_start = (tiles - 1) * reach.stride - axis.pad;
    reach.last_end = (tiles - 1) * reach.stride + reach.first_end;
    reach.is_padded = axis.pad > 0 || reach.last_end > size;
    return reach;
}

static inline Reach row_reach(const Sweep *sweep) {
    return reach_along(sweep->window.rows, sweep->input.height, 1, sweep->output.height);
}

static inline Reach column_reach(const Sweep *sweep) {
    return reach_along(sweep->window.columns, sweep->input.width, sweep->windows,
                       sweep_row_tiles(sweep));
}

static inline bool reaches_padding(const Sweep *sweep) {
    return row_reach(sweep).is_padded || column_reach(sweep).is_padded;
}
