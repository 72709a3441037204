// A design with a shared stage while it is chosen: a cut, its dataflow stages and an engine.
#pragma once

#include "export/schedule/dataflow.h"
#include "export/schedule/mixed/cut.h"
#include "export/schedule/mixed/side_stage.h"
#include "export/shared/stage.h"

// What all mixtures for one graph and one set of options have in common.
typedef struct {
    const Graph *graph;
    DesignOptions options; // with the bus's width settled
    Usage shell;
    Usage limits;         // for the stages, so without the shell
    int64_t port_cycles;  // per frame, of the busiest port of the bus
    int64_t rough_cycles; // per frame: a first guess, or those of the frame rate
    SideStages *side_stages;
} MixContext;

void mix_context_init(MixContext *context, const Graph *graph, const DesignOptions *options);
void mix_context_clear(MixContext *context);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MixContext, mix_context_clear)

typedef struct {
    Cut *cut;
    GPtrArray *dataflow; // DataflowStage *, for each stage of the cut; NULL for the shared one
    DataflowStage *head; // or NULL; a head with no network yet counts for nothing
    SharedProblem *problem;
    int64_t stream_bytes;  // per frame, in DRAM: see Surroundings.other_dram_bytes
    EngineChoice engine;   // all zero until there is one
    SharedStage *compiled; // NULL until mixture_compile
} Mixture;

// Takes the cut over, and solves its detours and its tail.
Mixture *mixture_new(MixContext *context, Cut *cut, Shortfall *shortfall, GError **error);
void mixture_free(Mixture *mixture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mixture, mixture_free)

// NULL for the shared stage, and for a head that is not solved.
Network *mixture_network(const Mixture *mixture, const CutStage *stage);

// Of the dataflow stages, and then with the engine too. Neither has the bus shell.
Usage mixture_dataflow_usage(const Mixture *mixture);
Usage mixture_usage(const MixContext *context, const Mixture *mixture);

// Chooses the engine in what the dataflow stages leave. False if none fits.
bool mixture_choose_engine(const MixContext *context, Mixture *mixture, Effort effort);

// The head, the engine and the tail work on different frames at once, but a frame passes them one
// after the other.
int64_t mixture_interval(const MixContext *context, const Mixture *mixture);
int64_t mixture_latency(const MixContext *context, const Mixture *mixture);

// Writes the program for the mixture's engine, and completes the dataflow stages.
bool mixture_compile(const MixContext *context, Mixture *mixture, Shortfall *shortfall,
                     GError **error);

// The engine as an instance in the core.
Instance engine_instance(const SharedEngine *engine, const Family *family, bool wants_contents);
