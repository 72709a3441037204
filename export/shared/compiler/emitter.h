// The state of a program that is being made, and its transfers between DRAM and the chip.
#pragma once

#include "export/shared/compiler/area.h"
#include "export/shared/compiler/blob.h"
#include "export/shared/compiler/cache.h"
#include "export/shared/planning/layout.h"
#include "export/shared/program/program.h"

typedef struct {
    const TaskList *list;
    const SharedEngine *engine;
    const Layout *layout;
    Program *program;
    Blob *blob;

    // By region. Those of work regions count from the start of all of them, which lies behind the
    // blob, and so is known only at the end.
    int64_t *addresses;
    int64_t work_bytes;
    GArray *work_users[TRACK_COUNT];     // int: the instructions with such an address
    int last_stores[MAX_ENGINE_STREAMS]; // into each output

    Ledger *scratch, *weights, *records, *table, *dram;
    Ledger *weights_port; // one cell, since only one track can write weights at a time
    int64_t dram_cell_bytes;
    Cache weight_cache, record_cache, table_cache, pad_cache, broadcast_cache;
} Emitter;

// Takes over `addresses`, which has those of the work regions.
Emitter *emitter_new(const TaskList *list, const SharedEngine *engine, const Layout *layout,
                     Blob *blob, int64_t *addresses, int64_t work_bytes);

// Frees the emitter, and returns its program. Sets the bytes of the caller's buffer.
Program *emitter_finish(Emitter *emitter, int64_t *dram_bytes);

// For the next instruction of the track.
Claimant emitter_claimant(const Emitter *emitter, Track track, Waits *waits);

// Notes the same words of every bank.
void emitter_note_all_banks(Emitter *emitter, Claimant claimant, Access access, int64_t address,
                            int64_t words);

// Adds a load whose waits cover its target. The pattern's address counts from the region's start.
void emitter_add_load(Emitter *emitter, const Task *task, LoadInstruction load, int region);

// These move the seat's area from or to a pattern in the region.
void emitter_load(Emitter *emitter, const Task *task, Transfer transfer, int region,
                  const Seat *seat, Area area);
void emitter_store(Emitter *emitter, const Task *task, Transfer transfer, int region,
                   const Seat *seat, Area area);

// The plain form of a part.
Plain emitter_part_plain(const Emitter *emitter, int part);

// That of an export task's destination.
Plain emitter_export_plain(const Emitter *emitter, const Task *task);
