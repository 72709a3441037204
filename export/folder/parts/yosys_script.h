#pragma once

#include "export/target/device.h"

typedef struct {
    bool only_counts; // the netlist may lack the contents of its block RAMs
    bool for_delay;   // map LUTs with ABC9, which knows the delays of the cells around them
} MappingOptions;

// The Yosys commands, on one line, that map the module `top` for a family that Yosys knows.
char *yosys_mapping_script(const Family *family, const char *top, MappingOptions options);
