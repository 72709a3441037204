// Cuts a graph into the stages of a design with a shared engine: a dataflow head, the shared stage,
// dataflow detours for what the engine cannot build, a stage that turns one frame's state into the
// next one's, and a dataflow tail. Only the shared stage is always there. Every tensor between two
// stages passes through the engine.
#pragma once

#include "export/schedule/subgraph.h"

typedef enum { ROLE_HEAD, ROLE_SHARED, ROLE_DETOUR, ROLE_STATE, ROLE_TAIL } Role;

typedef struct {
    Role role;
    Subgraph part; // a reshape or a constant is in each part that reads it
} CutStage;

// One end of a stream: an input or output of a stage, or if `stage` is NULL a port of the core.
typedef struct {
    const CutStage *stage;
    int port;
} Terminal;

// The shared stage is at one end, or else the head's input or the tail's output is at the bus.
typedef struct {
    const Node *node;
    Terminal from, to;
} Crossing;

typedef struct {
    GPtrArray *stages; // CutStage *, in the order of their roles
    const CutStage *shared;
    GArray *crossings; // Crossing
} Cut;

// Where the loops over steps go. Those that the engine cannot unroll are in dataflow stages anyway.
typedef enum { LOOPS_IN_DATAFLOW, LOOPS_IN_ENGINE } LoopPlace;

// The head takes the nodes with ids below `head_end`, and the tail those from `tail_start` on. They
// also take what the engine cannot build, where they can. A loop over steps goes where its first
// node does. NULL if nothing is left for the engine.
Cut *cut_new(const Graph *graph, int head_end, int tail_start, LoopPlace loops);
void cut_free(Cut *cut);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cut, cut_free)

static inline const CutStage *cut_stage(const Cut *cut, guint index) {
    return g_ptr_array_index(cut->stages, index);
}

static inline const Crossing *cut_crossing(const Cut *cut, guint index) {
    return &g_array_index(cut->crossings, Crossing, index);
}

// As in "head".
const char *role_name(Role role);
