// What each instruction asks of the DRAM and of its own track, whatever else runs beside it.
#pragma once

#include "export/shared/program/program.h"

// An instruction takes lead_cycles, then moves its bytes, then takes tail_cycles.
typedef struct {
    double lead_cycles, tail_cycles;
    int64_t bytes;     // as the DRAM charges them
    double most_rate;  // bytes per cycle, if it had the DRAM to itself
    double turn_bytes; // that it gets in each round of the DRAM's arbiter, a beat for each port
} Demand;

Demand demand_of(const SharedEngine *engine, Track track, const void *instruction);

// Cycles from a frame's start until a track has its first instruction.
double first_fetch_cycles(const SharedEngine *engine, Track track);

// Cycles from one instruction of a track to the next, at least.
double fetch_cycles(Track track);
