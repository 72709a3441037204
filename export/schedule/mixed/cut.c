#include "export/schedule/mixed/cut.h"

#include "export/schedule/mixed/step_loops.h"
#include "export/shared/stage.h"
#include "ir/loops.h"
#include "ir/ops/input.h"

typedef struct {
    const Graph *graph;
    Cut *cut;
    CutStage *head, *shared, *state, *tail;
    const Node **leaders; // by id: the first node of its loop over steps, or NULL
    bool *is_unrolled;    // by the id of such a leader
    bool *is_copied;      // by id: each stage that reads the node builds it
    CutStage **homes;     // by id: where any other node is built; NULL for an input of the model
} Cutter;

static CutStage *stage_new(const Graph *graph, Role role) {
    CutStage *stage = g_new(CutStage, 1);
    *stage = (CutStage){role, {graph, g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()}};
    return stage;
}

static void stage_free(void *pointer) {
    CutStage *stage = pointer;
    subgraph_clear(&stage->part);
    g_free(stage);
}

// Reshapes cost nothing, and what depends on no input is better made again than sent.
static void mark_copied_nodes(Cutter *cutter) {
    for (guint id = 0; id < cutter->graph->nodes->len; id++) {
        const Node *node = graph_node(cutter->graph, id);
        bool is_constant = node->op != &input_operator;
        for (int k = 0; k < node->input_count; k++)
            is_constant &= cutter->is_copied[source_of(node->inputs[k])->id];
        cutter->is_copied[id] =
            node->op == &reshape_operator || (is_constant && shared_can_build(node));
    }
}

static bool is_placed_by_cut(const Cutter *cutter, const Node *node) {
    return !cutter->is_copied[node->id] && node->op != &input_operator;
}

// Whether the node's place follows from that of its loop's leader.
static bool is_led(const Cutter *cutter, const Node *node) {
    return cutter->leaders[node->id] && cutter->leaders[node->id] != node;
}

// The node, and if it leads a loop, the others of that loop that the cut places.
static GPtrArray *list_party(const Cutter *cutter, const Node *node) {
    GPtrArray *party = g_ptr_array_new();
    g_ptr_array_add(party, (void *)node);
    for (guint id = node->id + 1; cutter->leaders[node->id] && id < cutter->graph->nodes->len; id++)
        if (cutter->leaders[id] == node && !cutter->is_copied[id])
            g_ptr_array_add(party, graph_node(cutter->graph, id));
    return party;
}

static void set_home(Cutter *cutter, const GPtrArray *party, CutStage *home) {
    for (guint i = 0; i < party->len; i++)
        cutter->homes[((const Node *)party->pdata[i])->id] = home;
}

static bool reads_only_head(const Cutter *cutter, const GPtrArray *party) {
    for (guint i = 0; i < party->len; i++) {
        const Node *node = party->pdata[i];
        for (int k = 0; k < node->input_count; k++) {
            const Node *source = source_of(node->inputs[k]);
            if (is_placed_by_cut(cutter, source) && cutter->homes[source->id] != cutter->head &&
                cutter->leaders[source->id] != party->pdata[0])
                return false;
        }
    }
    return true;
}

// The head and the tail work on other frames than the engine, so no state may pass through them.
// That follows by itself: the head reads no other stage, and no other stage reads the tail.
static void place_state(Cutter *cutter) {
    g_autofree Node **partners = graph_edge_partners(cutter->graph);
    for (guint id = 0; id < cutter->graph->nodes->len; id++)
        if (node_is_state(graph_node(cutter->graph, id)))
            cutter->homes[id] = cutter->homes[partners[id]->id] = cutter->state;
}

static void place_head_and_shared(Cutter *cutter, int head_end, int tail_start) {
    for (int id = 0; id < tail_start; id++) {
        const Node *node = graph_node(cutter->graph, id);
        if (!is_placed_by_cut(cutter, node) || is_led(cutter, node) || cutter->homes[id])
            continue;
        g_autoptr(GPtrArray) party = list_party(cutter, node);
        if (id >= head_end && (shared_can_build(node) || cutter->is_unrolled[id]))
            set_home(cutter, party, cutter->shared);
        else if (reads_only_head(cutter, party))
            set_home(cutter, party, cutter->head);
    }
}

// The tail takes each node that is left, unless something outside the tail reads it.
static void place_tail(Cutter *cutter) {
    guint count = cutter->graph->nodes->len;
    g_autofree bool *is_read_earlier = g_new0(bool, count);
    for (guint id = count; id-- > 0;) {
        const Node *node = graph_node(cutter->graph, id);
        if (!is_placed_by_cut(cutter, node) || is_led(cutter, node))
            continue;
        g_autoptr(GPtrArray) party = list_party(cutter, node);
        bool is_free = !cutter->homes[id];
        for (guint i = 0; i < party->len; i++)
            is_free &= !is_read_earlier[((const Node *)party->pdata[i])->id];
        if (is_free)
            set_home(cutter, party, cutter->tail);
        for (guint i = 0; !is_free && i < party->len; i++) {
            const Node *reader = party->pdata[i];
            for (int k = 0; k < reader->input_count; k++)
                is_read_earlier[source_of(reader->inputs[k])->id] = true;
        }
    }
}

// Whether a detour that reads the node would get it from the engine, which makes it or passes it
// on.
static bool comes_through_engine(const Cutter *cutter, const Node *node) {
    const CutStage *home = cutter->homes[node->id];
    return node->op == &input_operator || (home && home != cutter->tail && !is_led(cutter, node));
}

// The engine sends and awaits tensors in the graph's order. So a detour ends at each node that
// comes through the engine: else it could need that node before it can finish an earlier one.
static void place_detours(Cutter *cutter) {
    CutStage *detour = NULL;
    for (guint id = 0; id < cutter->graph->nodes->len; id++) {
        if (comes_through_engine(cutter, graph_node(cutter->graph, id)))
            detour = NULL;
        if (cutter->homes[id] || !is_placed_by_cut(cutter, graph_node(cutter->graph, id)))
            continue;
        if (!detour) {
            detour = stage_new(cutter->graph, ROLE_DETOUR);
            g_ptr_array_add(cutter->cut->stages, detour);
        }
        g_autoptr(GPtrArray) party = list_party(cutter, graph_node(cutter->graph, id));
        set_home(cutter, party, detour);
    }
}

static Terminal add_stream(CutStage *stage, GPtrArray *streams, const Node *node) {
    g_ptr_array_add(streams, (void *)node);
    return (Terminal){stage, (int)streams->len - 1};
}

static Terminal add_output(CutStage *stage, const Node *node) {
    return add_stream(stage, stage->part.outputs, node);
}

static void add_crossing(Cutter *cutter, const Node *node, Terminal from, Terminal to) {
    g_array_append_val(cutter->cut->crossings, ((Crossing){node, from, to}));
}

static Terminal bus_input(const Graph *graph, const Node *node) {
    int port = 0;
    while (graph_input(graph, port)->node != node)
        port++;
    return (Terminal){NULL, port};
}

static void provide(Cutter *cutter, CutStage *stage, const Node *node);

// Where a stream of the node to another stage than its home starts.
static Terminal origin(Cutter *cutter, const CutStage *reader, const Node *node) {
    if (reader != cutter->head && reader != cutter->shared) {
        provide(cutter, cutter->shared, node);
        return add_output(cutter->shared, node);
    }
    if (cutter->homes[node->id])
        return add_output(cutter->homes[node->id], node);
    // A port has one reader, so the head passes on those inputs of the model that it reads too.
    if (reader == cutter->shared && g_ptr_array_find(cutter->head->part.inputs, node, NULL))
        return add_output(cutter->head, node);
    return bus_input(cutter->graph, node);
}

// Makes the node's tensor available in the stage.
static void provide(Cutter *cutter, CutStage *stage, const Node *node) {
    Subgraph *part = &stage->part;
    bool is_built_here = cutter->is_copied[node->id] || cutter->homes[node->id] == stage;
    if (g_ptr_array_find(is_built_here ? part->nodes : part->inputs, node, NULL))
        return;
    if (!is_built_here) {
        Terminal from = origin(cutter, stage, node);
        add_crossing(cutter, node, from, add_stream(stage, part->inputs, node));
        return;
    }
    for (int k = 0; k < node->input_count; k++)
        provide(cutter, stage, node->inputs[k]);
    g_ptr_array_add(part->nodes, (void *)node);
}

static void fill_stage(Cutter *cutter, CutStage *stage) {
    for (guint id = 0; id < cutter->graph->nodes->len; id++)
        if (cutter->homes[id] == stage)
            provide(cutter, stage, graph_node(cutter->graph, id));
}

// Without dataflow stages, the engine's streams come out in the order of the model's ports.
static void connect_stages(Cutter *cutter) {
    const Graph *graph = cutter->graph;
    fill_stage(cutter, cutter->head);
    for (guint k = 0; k < graph->inputs->len; k++)
        if (!g_ptr_array_find(cutter->head->part.inputs, graph_input(graph, k)->node, NULL))
            provide(cutter, cutter->shared, graph_input(graph, k)->node);
    for (guint i = 0; i < cutter->cut->stages->len; i++)
        fill_stage(cutter, g_ptr_array_index(cutter->cut->stages, i));
    for (guint k = 0; k < graph->outputs->len; k++) {
        const Node *node = source_of(graph_output(graph, k)->node);
        CutStage *sender = cutter->homes[node->id] == cutter->tail ? cutter->tail : cutter->shared;
        provide(cutter, sender, node);
        add_crossing(cutter, node, add_output(sender, node), (Terminal){NULL, (int)k});
    }
}

static int by_id(const void *a, const void *b) {
    return (*(const Node *const *)a)->id - (*(const Node *const *)b)->id;
}

static bool builds_a_layer(const Cutter *cutter, const CutStage *stage) {
    for (guint id = 0; id < cutter->graph->nodes->len; id++)
        if (cutter->homes[id] == stage)
            return true;
    return false;
}

Cut *cut_new(const Graph *graph, int head_end, int tail_start, LoopPlace loops) {
    g_autoptr(Cut) cut = g_new(Cut, 1);
    g_autofree bool *is_copied = g_new0(bool, graph->nodes->len);
    g_autofree CutStage **homes = g_new0(CutStage *, graph->nodes->len);
    g_autofree const Node **leaders = step_loop_leaders(graph);
    g_autofree bool *is_unrolled = g_new0(bool, graph->nodes->len);
    if (loops == LOOPS_IN_ENGINE)
        mark_unrollable_loops(graph, is_unrolled);
    Cutter cutter = {.graph = graph,
                     .cut = cut,
                     .head = stage_new(graph, ROLE_HEAD),
                     .shared = stage_new(graph, ROLE_SHARED),
                     .state = stage_new(graph, ROLE_STATE),
                     .tail = stage_new(graph, ROLE_TAIL),
                     .leaders = leaders,
                     .is_unrolled = is_unrolled,
                     .is_copied = is_copied,
                     .homes = homes};
    *cut = (Cut){g_ptr_array_new_with_free_func(stage_free), cutter.shared,
                 g_array_new(FALSE, FALSE, sizeof(Crossing))};
    g_ptr_array_add(cut->stages, cutter.head);
    g_ptr_array_add(cut->stages, cutter.shared);
    mark_copied_nodes(&cutter);
    place_state(&cutter);
    place_head_and_shared(&cutter, head_end, tail_start);
    place_tail(&cutter);
    place_detours(&cutter);
    g_ptr_array_add(cut->stages, cutter.state);
    g_ptr_array_add(cut->stages, cutter.tail);
    if (!builds_a_layer(&cutter, cutter.shared))
        return NULL;
    connect_stages(&cutter);
    for (guint i = cut->stages->len; i-- > 0;) {
        GPtrArray *nodes = cut_stage(cut, i)->part.nodes;
        g_ptr_array_sort(nodes, by_id);
        if (!nodes->len)
            g_ptr_array_remove_index(cut->stages, i);
    }
    return g_steal_pointer(&cut);
}

void cut_free(Cut *cut) {
    if (!cut)
        return;
    g_ptr_array_unref(cut->stages);
    g_array_unref(cut->crossings);
    g_free(cut);
}

const char *role_name(Role role) {
    static const char *const names[] = {[ROLE_HEAD] = "head",
                                        [ROLE_SHARED] = "shared",
                                        [ROLE_DETOUR] = "detour",
                                        [ROLE_STATE] = "state",
                                        [ROLE_TAIL] = "tail"};
    return names[role];
}
