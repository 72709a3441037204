#include "export/schedule/design.h"

#include "export/schedule/mixed/choose.h"
#include "export/schedule/mixed/reuse.h"
#include "export/schedule/mixed/summary.h"
#include "export/schedule/search.h"
#include "export/schedule/summary.h"

static void stage_free(void *pointer) {
    Stage *stage = pointer;
    switch (stage->kind) {
    case STAGE_DATAFLOW:
        dataflow_stage_unref(stage->dataflow);
        break;
    case STAGE_SHARED:
        shared_stage_free(stage->shared);
        break;
    }
    g_free(stage);
}

static void add_stage(Design *design, Stage stage) {
    g_ptr_array_add(design->stages, g_memdup2(&stage, sizeof stage));
}

static Design *empty_design(const DesignOptions *options) {
    Design *design = g_new0(Design, 1);
    design->stages = g_ptr_array_new_with_free_func(stage_free);
    design->family = options->device->family;
    design->allocations = allocations_new();
    summarize_options(options, &design->schedule, design->allocations);
    return design;
}

static int *copy_streams(Design *design, const GArray *streams) {
    return allocations_keep(design->allocations,
                            g_memdup2(streams->data, streams->len * sizeof(int)));
}

static Design *design_of_dataflow(DataflowStage *stage) {
    Design *design = empty_design(&stage->problem.options);
    network_fill_weights(stage->network);
    summarize_all_dataflow(stage->network, &design->schedule, design->allocations);
    design->input_streams = copy_streams(design, stage->network->inputs);
    design->output_streams = copy_streams(design, stage->network->outputs);
    add_stage(design, (Stage){STAGE_DATAFLOW, .dataflow = dataflow_stage_ref(stage)});
    return design;
}

// Takes the shared stage out of the mixture.
static Design *design_of_mixture(const MixContext *context, Mixture *mixture) {
    Design *design = empty_design(&context->options);
    PortStreams ports = summarize_mixture(context, mixture, &design->schedule, design->allocations);
    design->input_streams = ports.inputs;
    design->output_streams = ports.outputs;
    design->blob = mixture->compiled->blob;
    for (guint i = 0; i < mixture->dataflow->len; i++) {
        DataflowStage *stage = g_ptr_array_index(mixture->dataflow, i);
        if (stage)
            add_stage(design, (Stage){STAGE_DATAFLOW, .dataflow = dataflow_stage_ref(stage)});
        else
            add_stage(design, (Stage){STAGE_SHARED, .shared = g_steal_pointer(&mixture->compiled)});
    }
    return design;
}

static DataflowStage *solve_all_dataflow(const Graph *graph, const DesignOptions *options,
                                         Shortfall *shortfall, GError **error) {
    g_autoptr(DataflowStage) stage = dataflow_stage_new(graph, NULL, options, error);
    if (stage)
        stage->network = search_design(&stage->problem, shortfall, error);
    return stage && stage->network ? g_steal_pointer(&stage) : NULL;
}

// `rival` is the all-dataflow design, or NULL.
static Design *mixed_design(const Graph *graph, const DesignOptions *options, const Network *rival,
                            Shortfall *shortfall, GError **error) {
    g_auto(MixContext) context;
    mix_context_init(&context, graph, options);
    g_autoptr(Mixture) mixture = options->reused
                                     ? mixture_for_reuse(&context, shortfall, error)
                                     : mixture_choose(&context, rival, shortfall, error);
    return mixture ? design_of_mixture(&context, mixture) : NULL;
}

// If neither is built, the refusal is that of the one which came closer.
static Design *dataflow_or_mixed_design(const Graph *graph, const DesignOptions *options,
                                        Shortfall *shortfall, GError **error) {
    g_autoptr(GError) on_chip = NULL;
    g_autoptr(DataflowStage) stage = solve_all_dataflow(graph, options, shortfall, &on_chip);
    Shortfall mixed_shortfall = {0};
    g_autoptr(GError) with_dram = NULL;
    Design *mixed =
        mixed_design(graph, options, stage ? stage->network : NULL, &mixed_shortfall, &with_dram);
    if (mixed || stage) {
        *shortfall = (Shortfall){0};
        return mixed ? mixed : design_of_dataflow(stage);
    }
    int64_t cycles = shortfall->least_cycles, mixed_cycles = mixed_shortfall.least_cycles;
    if (mixed_cycles && (!cycles || mixed_cycles < cycles)) {
        *shortfall = mixed_shortfall;
        g_propagate_error(error, g_steal_pointer(&with_dram));
    } else if (cycles) {
        g_propagate_error(error, g_steal_pointer(&on_chip));
    } else {
        (void)fail(error, "%s\nWith DRAM, %s", on_chip->message, with_dram->message);
    }
    return NULL;
}

Design *design_new(const Graph *graph, const DesignOptions *options, Shortfall *shortfall,
                   GError **error) {
    Shortfall unwanted;
    shortfall = shortfall ? shortfall : &unwanted;
    *shortfall = (Shortfall){0};
    if (!design_options_check(options, error) || !design_check_accumulators(graph, options, error))
        return NULL;
    if (!options->reused && !mixture_is_allowed(graph, options)) {
        g_autoptr(DataflowStage) stage = solve_all_dataflow(graph, options, shortfall, error);
        return stage ? design_of_dataflow(stage) : NULL;
    }
    if (options->dram_use == DRAM_ON || dataflow_is_hopeless(graph, options))
        return mixed_design(graph, options, NULL, shortfall, error);
    return dataflow_or_mixed_design(graph, options, shortfall, error);
}

void design_free(Design *design) {
    if (!design)
        return;
    g_ptr_array_unref(design->stages);
    g_ptr_array_unref(design->allocations);
    g_free(design);
}
