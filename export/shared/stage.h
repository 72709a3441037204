// The compiler of the shared stage, as the scheduler uses it: it chooses an engine for some nodes
// of a graph, and turns them into a program.
#pragma once

#include "export/shared/program/timeline.h"

// Whether the engine can build the node. Others need a dataflow stage.
bool shared_can_build(const Node *node);

typedef struct {
    const Graph *graph;    // quantized
    const bool *is_shared; // by node id; a constant that a shared node reads must be shared too
                           // (a loop over steps is shared as a whole, and is then unrolled)
    const Family *family;
    Dram dram;

    // The nodes whose tensors come in and go out as streams of `stream_bytes`, or of a code if that
    // is wider. A node may be among both, and several times among the outputs.
    const Node *const *inputs, *const *outputs;
    int input_count, output_count;
    int stream_bytes;
    // An input that has a detour arrives only after every output with a lower node id was sent.
    Surroundings surroundings;

    bool wants_headroom; // the engine should suit other models too
} SharedRequest;

// The nodes, lowered to the engine's layers. It remembers what it has worked out.
typedef struct SharedProblem SharedProblem;

// Copies the request's lists. The graph must outlive the result.
SharedProblem *shared_problem_new(const SharedRequest *request);
void shared_problem_free(SharedProblem *problem);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SharedProblem, shared_problem_free)

typedef struct {
    SharedEngine engine;
    Resources cost;
    int64_t cycles; // per frame
} EngineChoice;

typedef enum {
    EFFORT_ESTIMATE,    // a few milliseconds; the cycles are within about 10%
    EFFORT_ONE_PROGRAM, // the same engine, with the cycles of its real program
    EFFORT_PROGRAMS,    // writes and times the programs of the best few, in about a second
} Effort;

// The fastest engine within the limits, or with `enough_cycles` above 0 the cheapest that takes at
// most so many, if there is one. False if no engine fits.
bool shared_choose_engine(SharedProblem *problem, Resources limits, int64_t enough_cycles,
                          Effort effort, EngineChoice *choice);

// Nodes that the engine computes in one pass.
typedef struct {
    const Node *node; // the last of them
    int64_t macs;
    const char *method; // in words; a static text
} SharedLayer;

typedef struct {
    SharedEngine engine;
    Program *program;
    Timeline *timeline;
    GArray *layers;     // SharedLayer, in the order of the graph
    GBytes *blob;       // to be put at engine_blob_address
    int64_t dram_bytes; // of the caller's buffer
} SharedStage;

// Compiles for this engine, and checks the program for hazards. If the engine cannot run the nodes,
// the error says what it lacks.
SharedStage *shared_stage_new(SharedProblem *problem, const SharedEngine *engine, GError **error);
void shared_stage_free(SharedStage *stage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SharedStage, shared_stage_free)
