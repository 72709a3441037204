// Derives the waits between the tracks. Instructions are made in an order that would be right if
// they ran one at a time. A ledger remembers who used each cell of a memory last, and makes an
// instruction wait for those whose data it reads or overwrites. So the waits cannot deadlock.
#pragma once

#include "export/shared/program/instructions.h"

// The instruction that is being made.
typedef struct {
    Track track;
    uint32_t number; // its index plus one
    Waits *waits;
} Claimant;

typedef enum { ACCESS_READ, ACCESS_WRITE } Access;

typedef struct Ledger Ledger;

// Free it with g_free.
Ledger *ledger_new(int64_t cells);

void ledger_note(Ledger *ledger, Claimant claimant, Access access, int64_t first, int64_t count);
