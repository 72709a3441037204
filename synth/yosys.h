// The Yosys runs of `synth`.
#pragma once

#include "synth/work.h"

typedef struct {
    Resources total;
    double lut_cells; // of a flat run: the LUTs that are no memories, shift registers or inverters
    Resources *units; // one for each of the schedule's `units`; the caller's array
    GPtrArray *unit_modules; // likewise, the names of their mapped modules; the caller's array
    int part_count;          // of those that are counted
    char *tool;              // Yosys's version; free it
} SynthCounts;

// Also writes VERILOG_NETLIST if the options ask for one, ROUTE_NETLIST if it routes, and a
// MAPPED_PART for each part if the family has cell delays. A flat run counts no units.
bool synth_run_yosys(const Synthesis *synthesis, SynthCounts *counts, GError **error);
