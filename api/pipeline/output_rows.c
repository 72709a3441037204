#include "api/pipeline/output_rows.h"

#include "ir/port_blocks.h"

// With a frame rate, the scheduler refuses any design that misses it.
static bool is_as_fast(const Design *design, const Design *other, const DesignOptions *options) {
    return options->fps ||
           design_schedule(design)->cycles_per_frame <= design_schedule(other)->cycles_per_frame;
}

// The new nodes only move codes, so each has the figures of its input.
static void account_for_moves(Account *account, const Graph *graph) {
    account->nodes = g_renew(NodeAccount, account->nodes, graph->nodes->len);
    for (; account->node_count < (int)graph->nodes->len; account->node_count++) {
        const Node *node = graph_node(graph, account->node_count);
        NodeAccount *entry = &account->nodes[node->id];
        *entry = account->nodes[node->inputs[0]->id];
        entry->node = node->id;
        entry->name = node->name;
        entry->weight_bits = 0;
        entry->clipped = 0;
    }
}

void prefer_outputs_in_rows(Graph *graph, Account *account, const DesignOptions *options,
                            Design **design) {
    g_autofree Port *before = g_new(Port, graph->outputs->len);
    bool has_changed = false;
    for (guint i = 0; i < graph->outputs->len; i++) {
        before[i] = *graph_output(graph, i);
        has_changed |= port_spread_blocks(graph, graph_output(graph, i));
    }
    if (!has_changed)
        return;
    Design *in_rows = design_new(graph, options, NULL, NULL);
    if (in_rows && is_as_fast(in_rows, *design, options)) {
        design_free(*design);
        *design = in_rows;
        account_for_moves(account, graph);
        return;
    }
    design_free(in_rows);
    for (guint i = 0; i < graph->outputs->len; i++)
        *graph_output(graph, i) = before[i];
    graph_reorder(graph, g_ptr_array_copy(graph->nodes, NULL, NULL)); // frees the new nodes
}
