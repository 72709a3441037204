// Every cut of seeded random networks must be a complete wiring of the graph.
#include "export/schedule/mixed/candidates.h"
#include "export/schedule/mixed/cut.h"
#include "export/schedule/mixed/step_loops.h"
#include "export/shared/stage.h"
#include "ir/loops.h"
#include "ir/ops/feedback.h"
#include "tests/support/graph_checks.h"

static bool holds(GPtrArray *nodes, const Node *node) {
    return g_ptr_array_find(nodes, node, NULL);
}

static int count_crossings(const Cut *cut, Terminal terminal, bool is_sender, const Node *node) {
    int count = 0;
    for (guint i = 0; i < cut->crossings->len; i++) {
        const Crossing *crossing = cut_crossing(cut, i);
        Terminal end = is_sender ? crossing->from : crossing->to;
        count += end.stage == terminal.stage && end.port == terminal.port && crossing->node == node;
    }
    return count;
}

static void check_stage(const Cut *cut, const CutStage *stage) {
    const Subgraph *part = &stage->part;
    g_autofree Node **partners = graph_edge_partners(part->graph);
    g_autofree const Node **leaders = step_loop_leaders(part->graph);
    for (guint i = 0; i < part->nodes->len; i++) {
        const Node *node = part->nodes->pdata[i];
        const Node *leader = leaders[node->id];
        cr_assert(stage != cut->shared || node->op == &reshape_operator || shared_can_build(node) ||
                  leader);
        cr_assert(!leader || holds(part->nodes, leader));
        cr_assert(!partners[node->id] || holds(part->nodes, partners[node->id]));
        cr_assert(!node_is_state(node) || stage->role == ROLE_STATE);
        for (int k = 0; k < node->input_count; k++)
            cr_assert(holds(part->nodes, node->inputs[k]) != holds(part->inputs, node->inputs[k]));
    }
    for (guint k = 0; k < part->inputs->len; k++)
        cr_assert_eq(count_crossings(cut, (Terminal){stage, k}, false, part->inputs->pdata[k]), 1);
    for (guint k = 0; k < part->outputs->len; k++) {
        const Node *node = part->outputs->pdata[k];
        cr_assert(holds(part->nodes, node) || holds(part->inputs, node));
        cr_assert_eq(count_crossings(cut, (Terminal){stage, k}, true, node), 1);
        // The engine's compiler counts on this order to avoid a deadlock.
        for (guint i = 0; stage->role == ROLE_DETOUR && i < part->inputs->len; i++)
            cr_assert_lt(((const Node *)part->inputs->pdata[i])->id, node->id);
    }
}

static void check_cut(const Graph *graph, const Cut *cut) {
    for (guint i = 0; i < cut->stages->len; i++) {
        check_stage(cut, cut_stage(cut, i));
        cr_assert(i == 0 || cut_stage(cut, i - 1)->role <= cut_stage(cut, i)->role);
    }
    for (guint k = 0; k < graph->inputs->len; k++)
        cr_assert_eq(count_crossings(cut, (Terminal){NULL, k}, true, graph_input(graph, k)->node),
                     1);
    for (guint k = 0; k < graph->outputs->len; k++) {
        const Node *node = source_of(graph_output(graph, k)->node);
        cr_assert_eq(count_crossings(cut, (Terminal){NULL, k}, false, node), 1);
    }
    for (guint i = 0; i < cut->crossings->len; i++) {
        const CutStage *from = cut_crossing(cut, i)->from.stage,
                       *to = cut_crossing(cut, i)->to.stage;
        if (!from)
            cr_assert(to->role == ROLE_HEAD || to->role == ROLE_SHARED);
        else if (!to)
            cr_assert(from->role == ROLE_TAIL || from->role == ROLE_SHARED);
        else if (from == cut->shared)
            cr_assert(to->role > ROLE_SHARED);
        else
            cr_assert(to == cut->shared && from->role != ROLE_TAIL);
    }
}

// Adds outputs that are made of a softmax, or two in a row, of any node.
static void add_random_softmaxes(Graph *graph, guint32 seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (int i = 0; i < 2; i++) {
        Node *source = graph_node(graph, g_rand_int_range(random, 0, (int)graph->nodes->len));
        Node *x = add_softmax(graph, source, false);
        if (g_rand_boolean(random))
            x = add_softmax(graph, x, false);
        add_output(graph, add_elementwise(graph, COMBINE_ADD, x, source));
    }
}

// Adds an output that sums up any node, over its pixels or else over the frames.
static void add_random_loop(Graph *graph, guint32 seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Node *source = graph_node(graph, g_rand_int_range(random, 0, (int)graph->nodes->len));
    int pixels = (int)shape_pixels(source->shape);
    int steps = pixels > 1 && g_rand_boolean(random) ? pixels : 0;
    Node *feedback = graph_add_feedback(graph, "sum", source->shape, steps, NULL);
    Node *sum = add_lookup(graph, add_elementwise(graph, COMBINE_ADD, feedback, source), "Tanh");
    graph_add_carry(graph, feedback, sum);
    add_output(graph, add_affine(graph, sum, 2, 0));
}

Test(cut, every_cut_is_a_complete_wiring) {
    int seen[ROLE_TAIL + 1] = {0};
    for (guint32 seed = 0; seed < 30; seed++) {
        g_autoptr(Graph) graph = random_network(seed);
        add_random_softmaxes(graph, seed);
        if (seed % 3)
            add_random_loop(graph, seed);
        LoopPlace loops = seed % 2 ? LOOPS_IN_ENGINE : LOOPS_IN_DATAFLOW;
        simplify(graph);
        quantize_randomly(graph, 8, seed);
        int count = (int)graph->nodes->len;
        for (int head_end = 0; head_end <= count; head_end++)
            for (int tail_start = head_end; tail_start <= count; tail_start++) {
                g_autoptr(Cut) cut = cut_new(graph, head_end, tail_start, loops);
                if (cut)
                    check_cut(graph, cut);
                for (guint i = 0; cut && i < cut->stages->len; i++)
                    seen[cut_stage(cut, i)->role]++;
            }
    }
    for (Role role = ROLE_HEAD; role <= ROLE_TAIL; role++)
        cr_assert_gt(seen[role], 0, "no %s", role_name(role));
}

Test(cut, a_head_ends_where_few_bytes_cross) {
    g_autoptr(Graph) graph = graph_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Node *x = add_conv(graph, random, add_input(graph, (Shape){8, 8, 3}), 16, POINT_WINDOW, 1);
    for (int block = 0; block < 2; block++) {
        x = add_conv(graph, random, x, 4, square_window(3, 1), 1); // nodes 2 and 4
        x = add_conv(graph, random, x, 24, POINT_WINDOW, 1);
    }
    add_output(graph, x);
    quantize_randomly(graph, 8, 1);
    g_autoptr(GArray) ends = candidate_head_ends(graph, (int)graph->nodes->len, INFINITY);
    cr_assert_eq(ends->len, 2);
    cr_assert_arr_eq(ends->data, ((int[]){3, 5}), 2 * sizeof(int));
    g_autoptr(GArray) light = candidate_head_ends(graph, (int)graph->nodes->len, 700);
    cr_assert_eq(light->len, 1);
}
