// The timing of a sweep: what each tile awaits and frees, and how long it takes to come out.
#include "export/units/window/banks.h"
#include "export/units/window/reach.h"

// Cycles from the last beat that a tile awaits to its start, and from there to the output if the
// line buffer has one bank.
enum { START_CYCLES = 2, PLAIN_READ_CYCLES = 4 };

int sweep_credit_cycles(const Sweep *sweep) {
    Banking banking = sweep->banking;
    int address_stages = (banking.banks > 1) + (banking.turns > 1);
    int pad_stages = sweep->pads_differ && reaches_padding(sweep);
    return PLAIN_READ_CYCLES + address_stages + picking_stages(sweep) + pad_stages;
}

int sweep_latency(const Sweep *sweep) {
    return START_CYCLES + sweep_credit_cycles(sweep);
}

// o2h_window_flow pads each row to the widest that a tile reads, and counts the pixels of that
// image. The padding behind a row or a frame comes with its last real pixel, but if only the last
// row of tiles reads the last row of the image, those tiles need not wait for all of it.
int64_t sweep_needs(const Sweep *sweep, int64_t tile) {
    Reach rows = row_reach(sweep), columns = column_reach(sweep);
    int64_t row_tiles = sweep_row_tiles(sweep);
    int64_t width = sweep->input.width;
    int64_t wide = MAX(width, columns.last_end);
    int64_t row = tile / row_tiles;
    int64_t last_row = rows.first_end - 1 + row * rows.stride;
    int64_t awaited = last_row * wide + columns.first_end + tile % row_tiles * columns.stride;
    if (row > 0) // a tile in wide padding at the left awaits less than the row before it
        awaited = MAX(awaited, (last_row - rows.stride) * wide + columns.last_end);

    int64_t height = sweep->input.height;
    int64_t above_last_row = (height - 1) * wide;
    bool pads_early = sweep->output.height == 1 || rows.last_end - rows.stride < height;
    if (pads_early && awaited > above_last_row)
        awaited = MAX(above_last_row, awaited - MAX(0, rows.last_end - height) * wide);
    if (awaited <= 0)
        return 0;
    int64_t beats = ceil_div(awaited % wide, sweep->beat_pixels);
    int64_t pixels = awaited / wide * width + MIN(beats * sweep->beat_pixels, width);
    return MIN(pixels, shape_pixels(sweep->input)) * sweep->input.channels;
}

int64_t sweep_makes(const Sweep *sweep, int64_t tile) {
    if (sweep->pixels == 1)
        return (tile + 1) * sweep->output.channels;
    int64_t row_tiles = sweep_row_tiles(sweep);
    int64_t width = sweep->output.width;
    int64_t in_row = MIN((tile % row_tiles + 1) * sweep->pixels, width);
    return (tile / row_tiles * width + in_row) * sweep->output.channels;
}

// The way that the top left corner of a tile has moved. Padding keeps the corner behind that count
// by a constant, for which the ring has extra places beyond the unit's capacity.
int64_t sweep_frees(const Sweep *sweep, int64_t tile) {
    int64_t row_tiles = sweep_row_tiles(sweep);
    int64_t next_row = (tile + 1) / row_tiles;
    if (next_row == sweep->output.height)
        return shape_size(sweep->input);
    int64_t along = (tile + 1) % row_tiles * sweep_tile_stride(sweep);
    int64_t row_stride = (int64_t)sweep->window.rows.stride * sweep->input.width;
    if (next_row + 1 < sweep->output.height)
        along = MIN(along, row_stride); // the row after it may start before the next tile
    return MIN(next_row * row_stride + along, shape_pixels(sweep->input)) * sweep->input.channels;
}
