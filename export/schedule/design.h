// The graph says what is computed, and the design says how. It is a list of stages, each of which
// builds some layers in its own way.
//
// Code that depends on the kind of a stage switches on it without a default, so that the compiler
// lists those places when a kind is added.
#pragma once

#include "base/allocations.h"
#include "export/schedule/dataflow.h"
#include "export/schedule/schedule.h"
#include "export/shared/stage.h"

typedef struct {
    StageKind kind;
    union {
        DataflowStage *dataflow;
        SharedStage *shared;
    };
} Stage;

typedef struct {
    GPtrArray *stages; // Stage *, as the schedule has them
    const Family *family;
    GBytes *blob;                        // of the shared stage, or NULL
    Schedule schedule;                   // describes all of them
    int *input_streams, *output_streams; // the schedule's stream at each port of the core
    Allocations *allocations;            // those two lists, and the schedule's lists and texts
} Design;

// Schedules a quantized graph, which must outlive the design. `shortfall` may be NULL.
Design *design_new(const Graph *graph, const DesignOptions *options, Shortfall *shortfall,
                   GError **error);
void design_free(Design *design);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Design, design_free)

static inline const Stage *design_stage(const Design *design, guint index) {
    return g_ptr_array_index(design->stages, index);
}

static inline const Schedule *design_schedule(const Design *design) {
    return &design->schedule;
}
