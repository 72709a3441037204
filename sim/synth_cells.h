// Yosys's cell counts as resources.
#pragma once

#include "export/device.h"

// What a module takes with all that it instantiates. `statistics` is the output of `stat -json`.
Resources synth_count(const json_t *statistics, const char *module);
