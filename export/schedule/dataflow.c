#include "export/schedule/dataflow.h"

DataflowStage *dataflow_stage_new(const Graph *graph, const Subgraph *part,
                                  const DesignOptions *options, GError **error) {
    g_autoptr(DataflowStage) stage = g_rc_box_new0(DataflowStage);
    bool has_plans = part ? problem_init_part(&stage->problem, part, options, error)
                          : problem_init(&stage->problem, graph, options, error);
    return has_plans ? g_steal_pointer(&stage) : NULL;
}

DataflowStage *dataflow_stage_ref(DataflowStage *stage) {
    return g_rc_box_acquire(stage);
}

static void clear(void *pointer) {
    DataflowStage *stage = pointer;
    network_free(stage->network);
    problem_clear(&stage->problem);
}

void dataflow_stage_unref(DataflowStage *stage) {
    if (stage)
        g_rc_box_release_full(stage, clear);
}

bool dataflow_is_hopeless(const Graph *graph, const DesignOptions *options) {
    Device device = *options->device;
    if (!options->loadable_weights)
        device.capacity.large_ram_blocks = 0;
    double bytes = 0;
    for (guint id = 0; id < graph->nodes->len; id++)
        bytes += node_weight_bytes(graph_node(graph, id));
    return bytes > most_storage_bytes(&device);
}
