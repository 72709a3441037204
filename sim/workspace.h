// A simulation runs in a temporary folder laid out like the design's (export/folder/snapshot.h).
#pragma once

#include "base/process.h"
#include "export/folder/folder.h"
#include "export/rtl/bus/shell.h"
#include "sim/simulation.h"

typedef struct {
    const Folder *folder;
    const Simulation *simulation;
    Shell *shell;
    WorkFolder *root;
    char *bench;                  // root/sim, where programs run; the paths below start there
    GPtrArray *verilog;           // the sources, in order
    GPtrArray *programs;          // the C and C++ sources
    char *digest;                 // of all that goes into a build
    char *edited;                 // a copied file that has changed since the compile, or NULL
    int64_t samples;              // in the sample files, which start with that of the first frame
    int64_t compute_instructions; // of the shared engine, per frame
} Workspace;

// Copies the sources that the simulator needs, and writes the samples with their golden results.
Workspace *workspace_new(const Folder *folder, const Simulation *simulation, GError **error);
void workspace_free(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)

// The golden codes of every node for a frame, counted from the first that is simulated.
GPtrArray *workspace_trace(const Workspace *workspace, int64_t frame, GError **error);
