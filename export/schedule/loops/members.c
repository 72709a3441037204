#include "export/schedule/loops/members.h"

#include "export/schedule/loops/components.h"
#include "ir/loops.h"
#include "ir/ops/feedback.h"

int *loop_numbers(const Graph *graph, const GPtrArray *nodes) {
    int count = (int)graph->nodes->len;
    g_autofree Node **partners = graph_edge_partners(graph);
    g_autoptr(GArray) arrows = g_array_new(FALSE, FALSE, sizeof(Arrow));
    for (guint i = 0; i < nodes->len; i++) {
        const Node *node = g_ptr_array_index(nodes, i);
        for (int k = 0; k < node->input_count; k++)
            g_array_append_val(arrows, ((Arrow){node->inputs[k]->id, node->id}));
        if (node->op == &feedback_operator)
            g_array_append_val(arrows, ((Arrow){partners[node->id]->inputs[0]->id, node->id}));
    }
    g_auto(Components) components = components_find(count, arrows);
    g_autofree int *ranks = g_new0(int, count); // by component: 1 for the first loop, and so on
    int *numbers = g_new(int, count);
    int loops = 0;
    for (int id = 0; id < count; id++) {
        int component = components.of_vertex[id];
        if (components.has_cycle[component] && !ranks[component])
            ranks[component] = ++loops;
        numbers[id] = ranks[component] ? ranks[component] - 1 : NO_LOOP;
    }
    return numbers;
}

static bool goes_pixel_by_pixel(const Node *node, const Plan *plan) {
    if (plan->tile_pixels > 1 || plan->beat_pixels > 1)
        return false;
    for (int input = 0; input < node->input_count; input++) {
        Beat beat = unit_input_beat(&(Unit){.node = node, .plan = *plan}, input);
        if (node->inputs[input]->shape.channels % beat.period != 0)
            return false;
    }
    return true;
}

void keep_plans_for_loop(const Node *node, GArray *plans) {
    Plan *list = (Plan *)plans->data;
    guint kept = 0;
    for (guint i = 0; i < plans->len; i++) {
        Plan plan = list[i];
        if (goes_pixel_by_pixel(node, &plan)) { // swapped, since the list owns their details
            list[i] = list[kept];
            list[kept++] = plan;
        }
    }
    if (kept)
        g_array_set_size(plans, kept);
}
