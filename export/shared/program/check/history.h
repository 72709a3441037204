// Remembers who last read and wrote each place of a memory, and refuses an access that the waits do
// not put after those.
#pragma once

#include "export/shared/program/program.h"

// The instruction that makes an access.
typedef struct {
    Track track;
    uint32_t index;
    // So many of each track have ended before it starts, by its waits and by theirs.
    uint32_t ended[TRACK_COUNT];
} Accessor;

typedef struct CellHistory CellHistory;

// A memory has places, such as words or bytes. To save room, a cell stands for 2^cell_shift of
// them, and all accesses are whole cells.
typedef struct {
    const char *place_name; // as in "weight row"
    int64_t start, end;     // the first place, and the one after the last
    int cell_shift;
    CellHistory *cells;
} History;

const char *track_name(Track track);

History history_new(const char *place_name, int64_t start, int64_t end, int cell_shift);
void history_clear(History *history);

// Accesses come in an order that the waits allow, and an instruction's reads before its writes.
bool history_read(History *history, const Accessor *accessor, int64_t first, int64_t count,
                  GError **error);
bool history_write(History *history, const Accessor *accessor, int64_t first, int64_t count,
                   GError **error);

// Reads places that the same instruction then overwrites, each after it has read it.
bool history_read_in_place(const History *history, const Accessor *accessor, int64_t first,
                           int64_t count, GError **error);
