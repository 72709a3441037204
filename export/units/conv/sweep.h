// How a unit sweeps a window over its input: the C side of o2h_window.
// One step of such a unit is a tile of neighbouring output pixels.
#pragma once

#include "export/units/unit.h"
#include "ir/ops/window.h"

// One cycle reads at most this many different pixels.
enum { MAX_BANKS = 64 };

typedef struct {
    Shape input, output;
    Window window;
    int pixels;  // per tile
    int windows; // per tile; fewer than `pixels` if one window serves several
    // What one cycle reads of each window: channels, and rows and columns of the kernel.
    int lanes, tap_rows, tap_columns;
    // A pixel is stored as groups * chunks words of `lanes` codes. The chunks of a group add to the
    // same results, and each group has results of its own.
    int groups, chunks;
} Sweep;

// One pixel, one tap and one lane at a time. A 1 x 1 window sees the image as a single row.
Sweep sweep_new(const Node *node, Window window);

static inline int64_t sweep_row_tiles(const Sweep *sweep) {
    return ceil_div(sweep->output.width, sweep->pixels);
}

static inline int64_t sweep_tiles(const Sweep *sweep) {
    return sweep->output.height * sweep_row_tiles(sweep);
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

// The line buffer deals its pixels round `banks` memories. Rows start `pitch` pixels apart, which
// may leave a gap, so that the reads of one cycle never meet in a bank.
typedef struct {
    int banks, pitch;
} Banking;

// The one with the fewest banks; none if that would take more than MAX_BANKS.
Banking sweep_banking(const Sweep *sweep);

// Cycles from the last input beat that a tile awaits to its first beat at the window's output.
int sweep_latency(const Sweep *sweep);

// Cycles from spending a credit to the first beat that it pays for, at the window's output.
int sweep_credit_cycles(const Sweep *sweep);

// The counts of UnitKind.
int64_t sweep_needs(const Sweep *sweep, int64_t tile);
int64_t sweep_makes(const Sweep *sweep, int64_t tile);
int64_t sweep_frees(const Sweep *sweep, int64_t tile);

// Sets the parameters of an o2h_window that reads each window `folds` times. `pad_codes` is per
// channel, or NULL for zeros.
void sweep_describe(const Sweep *sweep, int folds, const Unit *unit, const Code *pad_codes,
                    Instance *instance);
