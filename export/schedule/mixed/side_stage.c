#include "export/schedule/mixed/side_stage.h"

#include "export/schedule/search.h"

#include <math.h>

typedef struct {
    Subgraph part; // holds references to its lists
    DataflowStage *stage;
} Solved;

struct SideStages {
    DesignOptions options;
    Usage limits;
    int64_t frame_cycles;
    GArray *solved;
};

// A stage gets twice as fast while it takes more than this share of a frame's cycles, and the
// growth from its slowest form stays within this share of each limit.
static const struct { double cycles, growth; } steps[] = {{1, 0.5}, {0.25, 0.15}, {1.0 / 64, 0.03}};

// The engine has the better use for large RAMs.
static const double large_block_surcharge = 8;

// How much larger than `base` the usage is, in the resource where that weighs most.
static double growth(Usage usage, Usage base, Usage limits) {
    Resources more = usage_add(usage, base, -1).resources, most = limits.resources;
    return fmax(fmax(more.dsps / fmax(most.dsps, 1), more.ram_blocks / fmax(most.ram_blocks, 1)),
                fmax(more.luts / most.luts, more.ffs / most.ffs));
}

static double allowed_growth(const Problem *problem, int64_t interval, int64_t frame_cycles) {
    // With a frame rate the cheapest design is wanted, so the last step is not worth anything.
    size_t count = G_N_ELEMENTS(steps) - (problem->options.fps > 0);
    for (size_t i = 0; i < count; i++)
        if ((double)interval > steps[i].cycles * (double)frame_cycles)
            return steps[i].growth;
    return 0;
}

static bool solve(DataflowStage *stage, Usage limits, int64_t frame_cycles, Shortfall *shortfall,
                  GError **error) {
    Problem *problem = &stage->problem;
    problem->limits = limits;
    problem->prices.large_block *= large_block_surcharge;
    stage->network = search_slowest(problem, shortfall, error);
    if (!stage->network)
        return false;
    Usage base = stage->network->usage;
    for (;;) {
        int64_t interval = stage->network->interval;
        double allowed = allowed_growth(problem, interval, frame_cycles);
        g_autoptr(Network) faster = allowed > 0 ? search_within(problem, (interval + 1) / 2) : NULL;
        if (!faster || faster->interval >= interval ||
            growth(faster->usage, base, limits) > allowed)
            return true;
        network_free(stage->network);
        stage->network = g_steal_pointer(&faster);
    }
}

static void clear_solved(void *pointer) {
    Solved *solved = pointer;
    subgraph_clear(&solved->part);
    dataflow_stage_unref(solved->stage);
}

SideStages *side_stages_new(const DesignOptions *options, Usage limits, int64_t frame_cycles) {
    SideStages *stages = g_new(SideStages, 1);
    *stages =
        (SideStages){*options, limits, frame_cycles, g_array_new(FALSE, FALSE, sizeof(Solved))};
    g_array_set_clear_func(stages->solved, clear_solved);
    return stages;
}

void side_stages_free(SideStages *stages) {
    g_array_unref(stages->solved);
    g_free(stages);
}

static bool are_same_nodes(const GPtrArray *a, const GPtrArray *b) {
    for (guint i = 0; a->len == b->len && i < a->len; i++)
        if (a->pdata[i] != b->pdata[i])
            return false;
    return a->len == b->len;
}

DataflowStage *side_stages_get(SideStages *stages, const Subgraph *part, Shortfall *shortfall,
                               GError **error) {
    for (guint i = 0; i < stages->solved->len; i++) {
        const Solved *known = &g_array_index(stages->solved, Solved, i);
        if (are_same_nodes(known->part.nodes, part->nodes) &&
            are_same_nodes(known->part.inputs, part->inputs) &&
            are_same_nodes(known->part.outputs, part->outputs))
            return dataflow_stage_ref(known->stage);
    }
    g_autoptr(DataflowStage) stage = dataflow_stage_new(part->graph, part, &stages->options, error);
    if (!stage || !solve(stage, stages->limits, stages->frame_cycles, shortfall, error))
        return NULL;
    Solved solved = {{part->graph, g_ptr_array_ref(part->nodes), g_ptr_array_ref(part->inputs),
                      g_ptr_array_ref(part->outputs)},
                     dataflow_stage_ref(stage)};
    g_array_append_val(stages->solved, solved);
    return g_steal_pointer(&stage);
}
