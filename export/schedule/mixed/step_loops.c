#include "export/schedule/mixed/step_loops.h"

#include "export/shared/stage.h"
#include "ir/loops.h"
#include "ir/ops/feedback.h"

const Node **step_loop_leaders(const Graph *graph) {
    const Node **leaders = g_new0(const Node *, graph->nodes->len);
    g_autoptr(GPtrArray) loops = graph_step_loops(graph);
    for (guint i = loops->len; i-- > 0;) {
        const GPtrArray *loop = loops->pdata[i];
        for (guint k = 0; k < loop->len; k++)
            leaders[((const Node *)loop->pdata[k])->id] = loop->pdata[0];
    }
    return leaders;
}

int64_t mark_unrollable_loops(const Graph *graph, bool *is_unrollable) {
    g_autoptr(GPtrArray) loops = graph_step_loops(graph);
    int64_t total = 0;
    for (guint i = 0; i < loops->len; i++) {
        const GPtrArray *loop = loops->pdata[i];
        const Node *leader = loop->pdata[0];
        int64_t nodes = 0;
        bool can_build = true;
        for (guint k = 0; k < loop->len; k++) {
            const Node *node = loop->pdata[k];
            if (node->op == &feedback_operator || node->op == &carry_operator)
                continue;
            can_build &= shared_can_build(node);
            nodes += shape_pixels(node->shape);
        }
        is_unrollable[leader->id] = can_build && nodes && total + nodes <= MOST_UNROLLED_NODES;
        total += is_unrollable[leader->id] ? nodes : 0;
    }
    return total;
}
