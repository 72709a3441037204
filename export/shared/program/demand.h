// What each instruction asks of the DRAM and of its own track, whatever else runs beside it.
#pragma once

#include "export/shared/program/program.h"

// An instruction holds its track while it moves its bytes, and for busy_cycles at least. It ends
// tail_cycles after its last byte, or after busy_cycles if it has none.
typedef struct {
    double busy_cycles, tail_cycles;
    int64_t bytes;     // as the DRAM charges them
    double most_rate;  // bytes per cycle, if it had the DRAM to itself
    double turn_bytes; // that it gets in each round of the DRAM's arbiter, a beat for each port

    // Loads and stores get the cycles of the scratch memory's port that the results leave free.
    double claimed_share;  // by a compute instruction
    double bytes_per_word; // charged for each word through that port; INFINITY if there are none
} Demand;

Demand demand_of(const SharedEngine *engine, Track track, const void *instruction);

typedef struct {
    double first_fetch_cycles; // from the end of a frame until the next one's first instruction
    double fetch_cycles;       // from one instruction's start to the next one's, at least
    double wait_cycles; // from the end of an instruction to the start of one that waits for it
    // An instruction starts reopen_cycles after the end of the one so many before it, at least.
    int open_instructions;
    double reopen_cycles;
} TrackTiming;

TrackTiming track_timing(const SharedEngine *engine, Track track);
