// How a unit sweeps a window over its input: the C side of o2h_window.
// One step of such a unit is a tile of neighbouring output pixels.
#pragma once

#include "export/units/unit.h"
#include "ir/ops/window.h"

// One cycle reads or writes at most this many different pixels.
enum { MAX_BANKS = 64 };

// The line buffer deals its pixels round `banks` memories. Rows start `pitch` pixels apart, which
// may leave a gap, so that the reads of one cycle never meet in a bank. The first of those reads
// can fall in `turns` of the banks, and a multiplexer puts the words back in order.
typedef struct {
    int banks, pitch, turns;
} Banking;

typedef struct {
    Shape input, output;
    Window window;
    const Code *pad_codes; // per channel, or NULL for zeros
    bool pads_differ;      // between channels

    int pixels;  // per tile
    int windows; // per tile; fewer than `pixels` if one window serves several
    // What one cycle reads of each window: channels, and rows and columns of the kernel.
    int lanes, tap_rows, tap_columns;
    // A pixel is stored as groups * chunks words of `lanes` codes. The chunks of a group add to the
    // same results, and each group has results of its own.
    int groups, chunks;
    int beat_pixels; // of the input; several only if a pixel is one word

    Banking banking; // set by sweep_choose_banks
} Sweep;

// One pixel, one tap and one lane at a time. A 1 x 1 window sees the image as a single row.
Sweep sweep_new(const Node *node, Window window, const Code *pad_codes);

// To be called whenever the window, the windows of a tile or the taps have changed. Takes the
// fewest banks, and fails if that would be more than MAX_BANKS.
bool sweep_choose_banks(Sweep *sweep);

// Goes on to the next count of beat_pixels that is worth weighing, with its banks. Fails, and
// changes nothing, if there is none or if the input already takes at most `cycles` per frame.
bool sweep_widen_input(Sweep *sweep, int64_t cycles);

// The beats of the input, for pixels that are cut into runs of `channels`.
Beat sweep_input_beat(const Sweep *sweep, int channels);

static inline int64_t sweep_row_tiles(const Sweep *sweep) {
    return ceil_div(sweep->output.width, sweep->pixels);
}

static inline int64_t sweep_tiles(const Sweep *sweep) {
    return sweep->output.height * sweep_row_tiles(sweep);
}

// Input columns from one tile to the next.
static inline int64_t sweep_tile_stride(const Sweep *sweep) {
    return (int64_t)sweep->windows * sweep->window.columns.stride;
}

// Words that one cycle reads.
static inline int sweep_reads(const Sweep *sweep) {
    return sweep->windows * sweep->tap_rows * sweep->tap_columns;
}

// Cycles that it takes to read one group of a window once.
static inline int64_t sweep_window_cycles(const Sweep *sweep) {
    return (int64_t)sweep->chunks * (sweep->window.rows.size / sweep->tap_rows) *
           (sweep->window.columns.size / sweep->tap_columns);
}

// Cycles from the last input beat that a tile awaits to its first beat at the window's output.
int sweep_latency(const Sweep *sweep);

// Cycles from spending a credit to the first beat that it pays for, at the window's output.
int sweep_credit_cycles(const Sweep *sweep);

// The counts of UnitKind.
int64_t sweep_needs(const Sweep *sweep, int64_t tile);
int64_t sweep_makes(const Sweep *sweep, int64_t tile);
int64_t sweep_frees(const Sweep *sweep, int64_t tile);

// Sets the parameters of an o2h_window that reads each window `folds` times.
void sweep_describe(const Sweep *sweep, int folds, const Unit *unit, Instance *instance);
