// Pixels of a tensor in the scratch memory, and in DRAM.
#pragma once

#include "export/shared/compiler/ledger.h"
#include "export/shared/planning/batches.h"
#include "export/shared/planning/skew.h"

// Coordinates first, first + stride, and so on.
typedef struct {
    int64_t first;
    int count;
    int64_t stride;
} Steps;

// Some pixels of a tensor, and some chunks of each.
typedef struct {
    Steps rows, columns;
    Stretch chunks;
} Area;

// Where the pixels of a tensor are in the scratch memory. Coordinates and chunks count as in an
// Area.
typedef struct {
    int64_t address, words; // of its ring, in each bank
    Stretch chunks;         // those that it has
    int planes;
    int banks, pitch;
    Stretch rows, columns; // the rectangle that it has, at one time or another
} Seat;

Seat seat_new(Banking banking, int64_t address, int64_t words, Area area, int planes);

// The distance between two pixels that are so far apart.
Place seat_distance(const Seat *seat, int64_t rows, int64_t columns);

// The area may reach outside the seat's rectangle.
Walk seat_walk(const Seat *seat, Area area);

// `ledger` is the scratch memory's, with the words of a bank side by side.
void seat_note(const Seat *seat, Area area, Ledger *ledger, int bank_words, Claimant claimant,
               Access access);

// A tensor's plain form. Its chunk 0 is chunk `first_chunk` of an Area.
typedef struct {
    Home home;
    Shape shape;
    int planes, first_chunk;
} Plain;

// All but the walk and the region's address.
Transfer plain_transfer(const Plain *plain, Area area, int word_bytes);

static inline Area area_of(Stretch rows, Stretch columns, Stretch chunks) {
    return (Area){{rows.first, rows.count, 1}, {columns.first, columns.count, 1}, chunks};
}
