// Yosys's cell counts as resources.
#pragma once

#include "export/target/device.h"

// Reads the counts of each module from a file that `stat -json` wrote.
json_t *synth_load_statistics(const char *path, GError **error);

typedef struct {
    const json_t *modules; // from synth_load_statistics
    // The design's name, if its o2h_mac and o2h_product cells count as a DSP and nothing else.
    const char *whole_dsps_of;
} Statistics;

// Yosys's selection of those modules.
char *synth_select_whole_dsps(const char *design_name);

// What a module takes with all that it instantiates.
Resources synth_count(const Statistics *statistics, const char *module);

// Likewise its cells LUT1 to LUT6, or the LUT4 of a Lattice family.
double synth_count_lut_cells(const Statistics *statistics, const char *module);
