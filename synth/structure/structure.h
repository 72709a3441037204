// What a Xilinx netlist says about its clock, in the absence of a router: the longest path in cell
// delay, and the enable with the most loads.
#pragma once

#include "synth/yosys.h"

// Adds `longest_path`, `largest_enable` and `untimed_cells` to `findings`, and `longest_path` to
// each of its `layers`.
bool structure_measure(const Synthesis *synthesis, const SynthCounts *counts, json_t *findings,
                       GError **error);
