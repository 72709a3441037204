#include "ir/passes/simplify.h"

#include "ir/ops/affine.h"
#include "ir/passes/rewrite.h"
#include "ir/passes/split_state.h"

typedef bool Rule(Rewriter *rewriter, Node *node);

// Merging moves could hide a padding from its window, so that rule and those after it join in last.
enum { LATE_RULES = 2 };
static Rule *const rules[] = {
    drop_identity_affine, fuse_affine_into_producer,
    fuse_log_softmax,     fuse_pointwise,
    hoist_affine,         fold_affine_into_reader,
    drop_identity_move,   fold_padding,
    fold_channel_order,   merge_moves,
    shrink_before_gather,
};

static Node *resolve(const Rewriter *rewriter, Node *node) {
    return rewriter->replacements[node->id] ? rewriter->replacements[node->id] : node;
}

static bool rewrite_node(Rewriter *rewriter, Node *node, size_t rule_count) {
    for (int k = 0; k < node->input_count; k++)
        node->inputs[k] = resolve(rewriter, node->inputs[k]);
    bool changed = false;
    size_t rule = 0;
    while (rule < rule_count && !rewriter->replacements[node->id])
        if (rules[rule](rewriter, node)) {
            changed = true;
            rule = 0;
        } else {
            rule++;
        }
    levels_of(rewriter, resolve(rewriter, node)); // so that later nodes need not look far back
    return changed;
}

static void drop_unused_nodes(Graph *graph) {
    graph_reorder(graph, g_ptr_array_copy(graph->nodes, NULL, NULL));
}

static bool rewrite_graph(Graph *graph, size_t rule_count) {
    guint count = graph->nodes->len;
    Rewriter rewriter = {.graph = graph,
                         .readers = graph_count_readers(graph),
                         .replacements = g_new0(Node *, count),
                         .levels = g_new0(Levels *, count),
                         .ports = g_new0(const Port *, count)};
    for (guint i = 0; i < graph->inputs->len; i++)
        rewriter.ports[graph_input(graph, i)->node->id] = graph_input(graph, i);
    bool changed = false;
    for (guint id = 0; id < count; id++)
        changed |= rewrite_node(&rewriter, graph_node(graph, id), rule_count);
    for (guint i = 0; i < graph->outputs->len; i++)
        graph_output(graph, i)->node = resolve(&rewriter, graph_output(graph, i)->node);
    for (guint id = 0; id < count; id++)
        g_free(rewriter.levels[id]);
    g_free(rewriter.levels);
    g_free(rewriter.readers);
    g_free(rewriter.replacements);
    g_free(rewriter.ports);
    drop_unused_nodes(graph);
    return changed;
}

static void rewrite_until_stable(Graph *graph, size_t rule_count) {
    while (rewrite_graph(graph, rule_count))
        continue;
}

void graph_fuse(Graph *graph) {
    rewrite_until_stable(graph, G_N_ELEMENTS(rules) - LATE_RULES);
    rewrite_until_stable(graph, G_N_ELEMENTS(rules));
}

// A model that starts by scaling its input tells what it expects: values of about unit size
// afterwards, and bytes before if the scaling is one that is used on images.
static void read_leading_scaling(const Node *const *first_readers, Port *port) {
    double gain = 1;
    double bias = 0;
    for (const Node *node = first_readers[port->node->id]; node; node = first_readers[node->id]) {
        if (node->op == &affine_operator && !node->quantizer && !node_is_clamped(node)) {
            const Affine *affine = node->params;
            gain *= affine->gain[0];
            bias = bias * affine->gain[0] + affine->bias[0];
        } else if (!node_traits(node).moves) {
            break;
        }
    }
    // The scaling is (x - centre) / spread.
    double centre = -bias / gain;
    double spread = 1 / fabs(gain);
    bool is_mild = spread < 8 && spread > 1.0 / 32 && fabs(centre) < 2; // and so tells nothing
    if (!isfinite(centre + spread) || is_mild)
        return;
    bool divides_bytes = spread >= 32 && spread <= 256 && centre >= 0 && centre <= 192; // x / 255
    bool centres_bytes = spread == 1 && centre >= 64 && centre <= 192;                  // x - 120
    if (divides_bytes || centres_bytes) {
        port->range_low = 0;
        port->range_high = UINT8_MAX;
        return;
    }
    if (spread < 1) // scaled up, to bytes or the like and not to unit size
        spread = fmax(spread, fmin(64 * spread, 1));
    port->range_low = centre - 4 * spread;
    port->range_high = centre + 4 * spread;
}

bool graph_simplify(Graph *graph, GError **error) {
    drop_unused_nodes(graph);
    g_autofree const Node **first_readers = graph_first_readers(graph);
    for (guint i = 0; i < graph->inputs->len; i++)
        read_leading_scaling(first_readers, graph_input(graph, i));
    graph_fuse(graph);
    if (graph_split_state(graph))
        graph_fuse(graph);
    return graph_verify(graph, error);
}
