#include "export/schedule/mixed/candidates.h"

#include "export/schedule/subgraph.h"
#include "export/shared/stage.h"
#include "ir/ops/gather.h"
#include "ir/ops/input.h"

enum { MOST_HEADS = 10, MOST_HEAD_NODES = 64, MOST_TAILS = 3, MOST_TAIL_NODES = 64 };

// The share of the graph's products that a tail may have.
static const double most_tail_work = 0.01;

// For each end of a head, from 0 to the number of nodes: the bytes of a frame that cross there.
static int64_t *list_crossing_bytes(const Graph *graph) {
    int count = (int)graph->nodes->len;
    g_autofree int *last_readers = g_new0(int, count);
    for (int id = 0; id < count; id++)
        for (int k = 0; k < graph_node(graph, id)->input_count; k++)
            last_readers[source_of(graph_node(graph, id)->inputs[k])->id] = id;
    for (guint k = 0; k < graph->outputs->len; k++)
        last_readers[source_of(graph_output(graph, k)->node)->id] = count;
    int64_t *bytes = g_new0(int64_t, count + 1);
    for (int id = 0; id < count; id++)
        for (int end = id + 1; end <= last_readers[id]; end++)
            bytes[end] += node_frame_bytes(graph_node(graph, id));
    return bytes;
}

// Drops ends until few enough are left: each time the one that adds the fewest nodes to the one
// before it, compared with the nodes up to there.
static void thin_out(GArray *ends) {
    while (ends->len > MOST_HEADS) {
        const int *ids = (const int *)ends->data;
        guint nearest = 1;
        for (guint i = 2; i < ends->len; i++)
            if ((double)ids[i] / ids[i - 1] < (double)ids[nearest] / ids[nearest - 1])
                nearest = i;
        g_array_remove_index(ends, nearest);
    }
}

GArray *candidate_head_ends(const Graph *graph, int tail_start, double most_weight_bytes) {
    g_autofree int64_t *bytes = list_crossing_bytes(graph);
    GArray *ends = g_array_new(FALSE, FALSE, sizeof(int));
    double weight_bytes = 0;
    for (int end = 1; end < MIN(tail_start, MOST_HEAD_NODES); end++) {
        const Node *last = graph_node(graph, end - 1);
        weight_bytes += node_weight_bytes(last);
        if (weight_bytes > most_weight_bytes)
            break;
        if (weight_bytes == 0 || last->op == &reshape_operator)
            continue;
        // The shortest head holds the stem, whose result is larger than its input.
        bool is_narrow =
            bytes[end] <= bytes[end + 1] && (bytes[end] <= bytes[end - 1] || !ends->len);
        if (is_narrow)
            g_array_append_val(ends, end);
    }
    thin_out(ends);
    return ends;
}

// The engine has no softmax, and rearranges single elements slowly. So a tail may start at the
// first node of either kind, or else right after the last layer with many products.
GArray *candidate_tail_starts(const Graph *graph, double most_weight_bytes) {
    int count = (int)graph->nodes->len;
    double all_macs = 0;
    for (int id = 0; id < count; id++)
        all_macs += (double)node_macs(graph_node(graph, id));
    int starts[MOST_TAILS] = {count, count, count};
    double macs = 0, weight_bytes = 0;
    for (int id = count - 1; id > MAX(0, count - MOST_TAIL_NODES); id--) {
        const Node *node = graph_node(graph, id);
        macs += (double)node_macs(node);
        weight_bytes += node_weight_bytes(node);
        if (macs > most_tail_work * all_macs || weight_bytes > most_weight_bytes)
            break;
        if (node->op == &input_operator || node->op == &reshape_operator)
            continue;
        if (!shared_can_build(node))
            starts[0] = id;
        if (node->op == &gather_operator)
            starts[1] = id;
        if (macs == 0 && starts[1] < count)
            starts[2] = id;
    }
    GArray *distinct = g_array_new(FALSE, FALSE, sizeof(int));
    for (int i = 0; i < MOST_TAILS; i++) {
        bool is_new = starts[i] < count;
        for (int k = 0; k < i; k++)
            is_new &= starts[k] != starts[i];
        if (is_new)
            g_array_append_val(distinct, starts[i]);
    }
    return distinct;
}
