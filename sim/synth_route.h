// Place and route with nextpnr.
#pragma once

#include "sim/synth.h"

// The file in the work folder that route_design reads.
#define ROUTE_NETLIST "flat.json"

bool route_is_possible(const Family *family);

// Fails if the router is not installed, which is better known before a long synthesis.
bool route_check(const Family *family, const SynthOptions *options, GError **error);

// Adds `fmax_mhz`, `critical_path` and `placed` to `findings`.
bool route_design(const Folder *folder, const Family *family, const SynthOptions *options,
                  const char *work, json_t *findings, GError **error);

// Reads a JSON file that a tool has left in the work folder.
json_t *work_file_load(const char *work, const char *name, GError **error);
