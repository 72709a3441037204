// The parts of a design folder, which compose.c puts together.
#pragma once

#include "export/folder/folder.h"
#include "export/rtl/bus/shell.h"

// Adds the sample files of sim/ and returns their number of samples, or 0 on failure.
int folder_add_samples(const FolderContents *contents, const Shell *shell, Files *files,
                       GError **error);

// Adds the benches of sim/.
void folder_add_benches(const Shell *shell, const Graph *graph, int samples, Files *files);

// Names of files in rtl/.
typedef struct {
    GPtrArray *sources; // in compile order
    GPtrArray *memory_images;
} RtlFiles;

// Adds syn/.
void folder_add_synthesis(const Shell *shell, const RtlFiles *rtl, Files *files);

// The part of that which is syn/overlay.dts.
void folder_add_overlay(const Shell *shell, Files *files);

// Adds README.md and LICENSE.txt.
void folder_add_notes(const Shell *shell, Files *files);
