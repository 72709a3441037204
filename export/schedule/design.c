#include "export/schedule/design.h"

#include "export/schedule/search.h"
#include "export/schedule/summary.h"

static void stage_free(void *pointer) {
    Stage *stage = pointer;
    switch (stage->kind) {
    case STAGE_DATAFLOW:
        network_free(stage->dataflow.network);
        problem_clear(&stage->dataflow.problem);
        break;
    case STAGE_SHARED:
        break;
    }
    g_free(stage);
}

static bool add_dataflow_stage(Design *design, const Graph *graph, const DesignOptions *options,
                               Shortfall *shortfall, GError **error) {
    Stage *stage = g_new0(Stage, 1);
    stage->kind = STAGE_DATAFLOW;
    g_ptr_array_add(design->stages, stage);
    DataflowStage *dataflow = &stage->dataflow;
    if (!problem_init(&dataflow->problem, graph, options, error))
        return false;
    dataflow->network = search_design(&dataflow->problem, shortfall, error);
    if (!dataflow->network)
        return false;
    network_fill_weights(dataflow->network);
    return true;
}

static void summarize(Design *design, const DesignOptions *options) {
    summarize_options(options, &design->schedule, design->allocations);
    for (guint i = 0; i < design->stages->len; i++) {
        const Stage *stage = design_stage(design, i);
        switch (stage->kind) {
        case STAGE_DATAFLOW:
            summarize_dataflow(stage->dataflow.network, &design->schedule, design->allocations);
            break;
        case STAGE_SHARED:
            break;
        }
    }
}

Design *design_new(const Graph *graph, const DesignOptions *options, Shortfall *shortfall,
                   GError **error) {
    Shortfall unwanted;
    shortfall = shortfall ? shortfall : &unwanted;
    *shortfall = (Shortfall){0};
    if (!design_options_check(options, error))
        return NULL;
    g_autoptr(Design) design = g_new0(Design, 1);
    design->stages = g_ptr_array_new_with_free_func(stage_free);
    design->allocations = allocations_new();
    if (!add_dataflow_stage(design, graph, options, shortfall, error))
        return NULL;
    summarize(design, options);
    return g_steal_pointer(&design);
}

void design_free(Design *design) {
    if (!design)
        return;
    g_ptr_array_unref(design->stages);
    g_ptr_array_unref(design->allocations);
    g_free(design);
}
