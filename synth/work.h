// Files and Yosys runs in the work folder of a synthesis.
#pragma once

#include "synth/synthesis.h"

char *synth_read_file(const Synthesis *synthesis, const char *name, GError **error);
json_t *synth_load_json(const Synthesis *synthesis, const char *name, GError **error);
bool synth_write_file(const Synthesis *synthesis, const char *name, const char *text,
                      GError **error);

// Saves the Yosys script as `name`, and runs it. May be called from several threads at once.
bool synth_run_script(const Synthesis *synthesis, const char *name, const char *script,
                      GError **error);
