#include "export/shared/program/check/history.h"

#include "base/error.h"

typedef struct {
    uint32_t track : 2;
    uint32_t number : 30; // 1 + the instruction's index; 0 for no access
} Access;

// Writes are ordered among themselves, so the last stands for all. So does each track's last read,
// and no memory has more readers than the compute track and one other.
struct CellHistory {
    Access write, reads[2];
};

const char *track_name(Track track) {
    static const char *const names[] = {[TRACK_WEIGHTS] = "weights",
                                        [TRACK_LOAD] = "load",
                                        [TRACK_COMPUTE] = "compute",
                                        [TRACK_STORE] = "store"};
    return names[track];
}

History history_new(const char *place_name, int64_t start, int64_t end, int cell_shift) {
    return (History){place_name, start, end, cell_shift,
                     g_new0(CellHistory, ((end - start) >> cell_shift) + 1)};
}

void history_clear(History *history) {
    g_free(history->cells);
}

static CellHistory *cell_of(const History *history, int64_t place) {
    return history->cells + ((place - history->start) >> history->cell_shift);
}

static int64_t place_of(const History *history, const CellHistory *cell) {
    return history->start + ((cell - history->cells) << history->cell_shift);
}

static Access access_of(const Accessor *accessor) {
    return (Access){accessor->track, accessor->index + 1};
}

static bool check_bounds(const History *history, int64_t first, int64_t count, GError **error) {
    if (first >= history->start && first + count <= history->end)
        return true;
    return fail(
        error, "reaches %s %" G_GINT64_FORMAT ", outside %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT,
        history->place_name, first < history->start ? first : first + count - 1, history->start,
        history->end - 1);
}

static bool has_ended(Access access, const Accessor *accessor) {
    return access.number <= accessor->ended[access.track];
}

static bool fail_race(const History *history, const CellHistory *cell, const char *own_verb,
                      Access other, const char *other_verb, GError **error) {
    return fail(error, "%s %s %" G_GINT64_FORMAT " while %s instruction %d may still %s it",
                own_verb, history->place_name, place_of(history, cell), track_name(other.track),
                other.number - 1, other_verb);
}

bool history_read_in_place(const History *history, const Accessor *accessor, int64_t first,
                           int64_t count, GError **error) {
    if (!check_bounds(history, first, count, error))
        return false;
    const CellHistory *end = cell_of(history, first + count);
    for (const CellHistory *cell = cell_of(history, first); cell < end; cell++) {
        if (!cell->write.number)
            return fail(error, "reads %s %" G_GINT64_FORMAT " before it is written",
                        history->place_name, place_of(history, cell));
        if (!has_ended(cell->write, accessor))
            return fail_race(history, cell, "reads", cell->write, "write", error);
    }
    return true;
}

bool history_read(History *history, const Accessor *accessor, int64_t first, int64_t count,
                  GError **error) {
    if (!history_read_in_place(history, accessor, first, count, error))
        return false;
    const CellHistory *end = cell_of(history, first + count);
    for (CellHistory *cell = cell_of(history, first); cell < end; cell++)
        cell->reads[accessor->track == TRACK_COMPUTE] = access_of(accessor);
    return true;
}

bool history_write(History *history, const Accessor *accessor, int64_t first, int64_t count,
                   GError **error) {
    if (!check_bounds(history, first, count, error))
        return false;
    const CellHistory *end = cell_of(history, first + count);
    for (CellHistory *cell = cell_of(history, first); cell < end; cell++) {
        for (size_t k = 0; k < G_N_ELEMENTS(cell->reads); k++)
            if (!has_ended(cell->reads[k], accessor))
                return fail_race(history, cell, "writes", cell->reads[k], "read", error);
        // A track's own writes land in order.
        if (cell->write.track != accessor->track && !has_ended(cell->write, accessor))
            return fail_race(history, cell, "writes", cell->write, "write", error);
        cell->write = access_of(accessor);
    }
    return true;
}
