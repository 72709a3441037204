// One run of `synth`: what it is asked to do, and what its steps share.
#pragma once

#include "base/progress.h"
#include "export/folder/folder.h"

typedef struct {
    bool route;             // where the family has an open place-and-route tool
    bool flat;              // map the whole design as one module
    const char *router;     // the nextpnr program; NULL for the family's usual one
    int seed;               // of the placement
    const char *netlist;    // optional: a file for the mapped design, as Verilog
    Resources *unit_counts; // optional: receives the counts of each of the schedule's units
    const Progress *progress;
} SynthOptions;

// Files in the work folder.
#define DESIGN_COPY "design"
#define VERILOG_NETLIST "netlist.v"
#define ROUTE_NETLIST "flat.json"
#define MAPPED_PART "mapped%d.il"

typedef struct {
    const Folder *folder;
    const Family *family;
    const SynthOptions *options;
    bool routes;        // it is asked for, and the family has a router
    const char *work;   // the temporary folder in which the tools run
    GPtrArray *sources; // paths in DESIGN_COPY, in order
} Synthesis;
