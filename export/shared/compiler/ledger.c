#include "export/shared/compiler/ledger.h"

// A ledger is an array of these. Instructions go by their numbers, and 0 is none.
struct Ledger {
    uint32_t users[TRACK_COUNT]; // the last of each track that read or wrote the cell
    uint32_t writer;
    Track writer_track;
};

Ledger *ledger_new(int64_t cells) {
    return g_new0(Ledger, cells + 1);
}

void ledger_note(Ledger *ledger, Claimant claimant, Access access, int64_t first, int64_t count) {
    Waits waits = *claimant.waits;
    for (Ledger *cell = ledger + first; cell < ledger + first + count; cell++) {
        if (access == ACCESS_READ) {
            waits.after[cell->writer_track] = MAX(waits.after[cell->writer_track], cell->writer);
        } else {
            for (Track track = 0; track < TRACK_COUNT; track++)
                waits.after[track] = MAX(waits.after[track], cell->users[track]);
            cell->writer = claimant.number;
            cell->writer_track = claimant.track;
        }
        cell->users[claimant.track] = claimant.number;
    }
    waits.after[claimant.track] = 0; // a track keeps its own order
    *claimant.waits = waits;
}
