// A classifier reads only its class token in the end. The layers after the last attention work on
// each token alone, so the gather that picks the token can go in front of them.
#include "ir/ops/affine.h"
#include "ir/ops/conv.h"
#include "ir/ops/gather.h"
#include "ir/ops/lookup.h"
#include "ir/ops/reshape.h"
#include "ir/passes/rewrite.h"
#include "ir/quant/transformers/editing.h"
#include "ir/quant/transformers/steps.h"

// Neighbouring pixels of a tensor with one row. All zero stands for the whole tensor.
typedef struct {
    int first, count;
} TokenRun;

static bool runs_equal(TokenRun a, TokenRun b) {
    return a.first == b.first && a.count == b.count;
}

// The tokens that a gather picks, if it does nothing else.
static TokenRun picked_run(const Node *node) {
    if (node->op != &gather_operator || !moves_whole_pixels(node) || node->shape.height > 1 ||
        node->inputs[0]->shape.height > 1 || node->shape.width >= node->inputs[0]->shape.width)
        return (TokenRun){0};
    const Gather *gather = node->params;
    for (int x = 1; x < node->shape.width; x++)
        if (gather->column_offsets[x] != gather->column_offsets[0] + x * node->shape.channels)
            return (TokenRun){0};
    int first = (int)(gather_source(gather, 0, 0, 0) / node->shape.channels);
    return (TokenRun){first, node->shape.width};
}

static bool treats_tokens_alone(const Node *node) {
    if (node->input_count == 0 || node->inputs[0]->shape.width != node->shape.width ||
        node->inputs[0]->shape.height != node->shape.height)
        return false;
    if (node->op != &conv_operator)
        return node->op == &affine_operator || node->op == &lookup_operator ||
               node->op == &elementwise_operator || is_pixel_broadcast(node);
    Window window = ((const Conv *)node->params)->window;
    return window_taps(window) == 1 && !window_is_padded(node, window);
}

// By id: the tokens to which the node can shrink, because all of its readers want just those.
static TokenRun *find_runs(const Graph *graph) {
    g_autoptr(GPtrArray) lists = graph_list_readers(graph);
    TokenRun *runs = g_new0(TokenRun, graph->nodes->len);
    for (guint id = graph->nodes->len; id-- > 0;) {
        const GPtrArray *readers = lists->pdata[id];
        bool shrinks = treats_tokens_alone(graph_node(graph, id));
        TokenRun run = {0};
        for (guint i = 0; shrinks && i < readers->len; i++) {
            const Node *reader = readers->pdata[i];
            TokenRun wanted = {0};
            if (reader)
                wanted = runs[reader->id].count ? runs[reader->id] : picked_run(reader);
            shrinks = i == 0 || runs_equal(wanted, run);
            run = wanted;
        }
        runs[id] = shrinks ? run : (TokenRun){0};
    }
    return runs;
}

static Node *append_picking(Graph *graph, Node *input, TokenRun run) {
    int channels = input->shape.channels;
    Gather *gather = g_new0(Gather, 1);
    gather->row_offsets = g_new0(int32_t, 1);
    gather->column_offsets = offsets_in_steps(run.count, channels);
    gather->channel_offsets = offsets_in_steps(channels, 1);
    for (int x = 0; x < run.count; x++)
        gather->column_offsets[x] += run.first * channels;
    return append_node(graph, input, "picked", &gather_operator, (Shape){1, run.count, channels},
                       input, gather);
}

// A gather whose input has shrunk has nothing left to do.
static Node *skip_finished_picking(Node *node, const bool *is_finished) {
    return is_finished[node->id] ? node->inputs[0] : node;
}

void select_tokens_early(Graph *graph) {
    guint count = graph->nodes->len;
    g_autofree TokenRun *runs = find_runs(graph);
    g_autofree bool *is_finished = g_new0(bool, count);
    g_autofree Node **pickings = g_new0(Node *, count); // by id: the latest that reads it
    for (guint id = 0; id < count; id++) {
        Node *node = graph_node(graph, id);
        is_finished[id] = !runs[id].count && node->input_count && runs[node->inputs[0]->id].count;
        for (int k = 0; k < node->input_count; k++) {
            Node *input = node->inputs[k];
            bool needs_picking = runs[id].count && !runs[input->id].count;
            Node **picked = &pickings[input->id];
            input = skip_finished_picking(input, is_finished);
            if (needs_picking && !(*picked && runs_equal(picked_run(*picked), runs[id])))
                *picked = append_picking(graph, input, runs[id]);
            node->inputs[k] = needs_picking ? *picked : input;
        }
        if (runs[id].count) // the offsets of a broadcast stay right
            node->shape.width = runs[id].count;
        if (is_finished[id])
            rewrite_operator(node, &reshape_operator, NULL); // for an output that has its name
    }
}
