#include "export/design.h"

#include "export/core_writer.h"
#include "export/schedule/search.h"
#include "export/summary.h"

struct Design {
    Problem problem;
    Network *network;
};

Design *design_new(const Graph *graph, const DesignOptions *options, GError **error) {
    g_autoptr(Design) design = g_new0(Design, 1);
    if (!problem_init(&design->problem, graph, options, error))
        return NULL;
    design->network = search_design(&design->problem, error);
    if (!design->network)
        return NULL;
    network_fill_weights(design->network);
    return g_steal_pointer(&design);
}

void design_free(Design *design) {
    if (!design)
        return;
    network_free(design->network);
    problem_clear(&design->problem);
    g_free(design);
}

json_t *design_summary(const Design *design) {
    return summarize_network(design->network);
}

void design_emit_core(const Design *design, Files *files, GPtrArray *sources, GByteArray *weights) {
    write_core(design->network, files, sources, weights);
}
