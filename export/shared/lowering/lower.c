#include "export/shared/lowering/lower.h"

#include "export/shared/lowering/in_place.h"
#include "export/shared/lowering/layers.h"
#include "export/shared/lowering/moves.h"
#include "export/shared/lowering/sums.h"
#include "export/shared/unrolling/unroll.h"
#include "ir/ops/affine.h"
#include "ir/ops/constant.h"
#include "ir/ops/conv.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/lookup.h"
#include "ir/ops/pool.h"
#include "ir/ops/product.h"

bool shared_can_build(const Node *node) {
    if (node->op == &pool_operator && ((const Pool *)node->params)->kind == POOL_MAX)
        return true;
    if (node->op == &conv_operator || node->op == &pool_operator || node->op == &product_operator)
        return epilogue_can_rescale(node);
    if (node->op == &affine_operator)
        return epilogue_can_rescale(node) || epilogue_can_combine(node);
    if (node->op == &elementwise_operator)
        return epilogue_can_combine(node);
    return node->op == &lookup_operator || node->op == &constant_operator || node_is_move(node);
}

GPtrArray *lowering_memo_new(const Graph *graph) {
    GPtrArray *summaries = g_ptr_array_new_with_free_func(weight_summary_free);
    g_ptr_array_set_size(summaries, (int)graph->nodes->len);
    return summaries;
}

static Home add_stream(Lowering *lowering, RegionKind kind, int stream, const Node *node) {
    Region region = {
        .kind = kind, .stream = stream, .bytes = shape_size(node->shape) * node_planes(node)};
    return (Home){task_list_add_region(lowering->list, region), 0};
}

// Gives streams and constants their places in DRAM, and counts the readers.
static void start_forms(Lowering *lowering) {
    const SharedRequest *request = lowering->request;
    for (guint id = 0; id < request->graph->nodes->len; id++) {
        const Node *node = graph_node(request->graph, id);
        NodeForms *forms = lowering_forms(lowering, node);
        *forms = (NodeForms){.slice.tensor = NONE,
                             .view.tensor = NONE,
                             .home.region = NONE,
                             .destinations = g_array_new(FALSE, FALSE, sizeof(Destination))};
        if (!request->is_shared[id])
            continue;
        for (int k = 0; k < node->input_count; k++) {
            lowering_forms(lowering, node->inputs[k])->readers++;
            lowering_forms(lowering, node->inputs[k])->reader = node;
        }
        if (node->op == &constant_operator)
            forms->home = lowering_add_constant(lowering, ((const Constant *)node->params)->codes,
                                                shape_size(node->shape), node_planes(node));
    }
    for (int k = 0; k < request->input_count; k++)
        lowering_forms(lowering, request->inputs[k])->home =
            add_stream(lowering, REGION_INPUT, k, request->inputs[k]);
    for (int k = 0; k < request->output_count; k++) {
        const Node *node = request->outputs[k];
        Destination stream = {add_stream(lowering, REGION_OUTPUT, k, node), node_planes(node)};
        g_array_append_val(lowering_forms(lowering, node)->destinations, stream);
        lowering_forms(lowering, node)->readers++;
    }
}

// An input with a detour cannot arrive before the tasks so far have ended.
static void note_arrival(Lowering *lowering, const Node *node) {
    const SharedRequest *request = lowering->request;
    for (int i = 0; i < request->surroundings.detour_count; i++)
        if (request->inputs[request->surroundings.detours[i].input] == node)
            list_region(lowering->list, lowering_forms(lowering, node)->home.region)->ready_task =
                list_task_count(lowering->list);
}

// Says which of the node's inputs must be in DRAM.
static void place_inputs(Lowering *lowering, const Node *node) {
    if (node_is_move(node))
        place_move_inputs(lowering, node);
    else if (node->op == &product_operator)
        lowering_forms(lowering, node->inputs[1])->needs_home = true;
    else if (node->op == &step_operator)
        lowering_forms(lowering, node->inputs[0])->needs_home = true;
}

static void lower_step(Lowering *lowering, const Node *node) {
    Home home = lowering_forms(lowering, node->inputs[0])->home;
    home.offset +=
        ((const Step *)node->params)->pixel * shape_size(node->shape) * node_planes(node);
    lowering_forms(lowering, node)->home = home;
    lowering_finish_node(lowering, node);
}

static void lower_node(Lowering *lowering, const Node *node) {
    const NodeForms *forms = lowering_forms(lowering, node);
    if (!lowering->request->is_shared[node->id] || node->op == &constant_operator) {
        note_arrival(lowering, node);
        if (forms->home.region != NONE)
            lowering_finish_node(lowering, node);
    } else if (node->op == &step_operator) {
        lower_step(lowering, node);
    } else if (node_is_move(node)) {
        lower_move(lowering, node);
    } else if (!forms->is_done) {
        lower_layer(lowering, node);
    }
}

TaskList *lower_request(const SharedRequest *request, int word_bytes, GPtrArray *memo) {
    const Graph *graph = request->graph;
    int count = (int)graph->nodes->len;
    Lowering lowering = {.request = request,
                         .list = task_list_new(word_bytes),
                         .forms = g_new0(NodeForms, count),
                         .weight_summaries = memo};
    start_forms(&lowering);
    for (int id = count - 1; id >= 0; id--)
        if (request->is_shared[id])
            place_inputs(&lowering, graph_node(graph, id));
    for (int id = 0; id < count; id++)
        lower_node(&lowering, graph_node(graph, id));
    for (int id = 0; id < count; id++)
        g_array_unref(lowering.forms[id].destinations);
    g_free(lowering.forms);
    task_list_finish(lowering.list);
    overwrite_operands(lowering.list);
    return lowering.list;
}
