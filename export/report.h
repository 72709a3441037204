// report.html: one page without scripts or outside files.
#pragma once

#include "export/folder.h"

#define REPORT_FILE "report.html"

// The schedule's layers, each with its node's row of the quantization account merged in.
json_t *report_layers(const json_t *design);

// `design` is design.json. `sim` and `synth` are those commands' results, or NULL.
char *report_html(const json_t *design, const Graph *graph, const json_t *sim, const json_t *synth);

// Saves the result of `command`, "sim" or "synth", in the folder and writes the report anew.
// `kept` is as for folder_update.
bool report_record(const Folder *folder, const char *command, const json_t *result, GPtrArray *kept,
                   GError **error);
