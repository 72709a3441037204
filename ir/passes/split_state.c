#include "ir/passes/split_state.h"

#include "ir/loops.h"
#include "ir/ops/concat.h"
#include "ir/ops/feedback.h"
#include "ir/ops/gather.h"
#include "ir/ops/input.h"
#include "ir/ops/reshape.h"
#include "ir/passes/rewrite.h"

// A view is a state's feedback, or a gather or reshape of a view. A piece is a view that another
// kind of node reads, or an output.
typedef struct {
    Node *feedback, *carry;
    bool *is_view, *is_piece; // by id
} StateViews;

// Where the next frame's piece comes from: a node, and the place there of each element.
typedef struct {
    Node *piece, *source;
    Gather *gather;
} PieceSource;

static bool only_rearranges(const Node *node) {
    return node->op == &reshape_operator || (node->op == &gather_operator && !gather_fills(node));
}

static void find_pieces(const Graph *graph, StateViews *views) {
    views->is_view[views->feedback->id] = true;
    for (guint id = views->feedback->id + 1; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        views->is_view[id] = only_rearranges(node) && views->is_view[node->inputs[0]->id];
        for (int k = 0; !views->is_view[id] && k < node->input_count; k++)
            views->is_piece[node->inputs[k]->id] = views->is_view[node->inputs[k]->id];
    }
    for (guint i = 0; i < graph->outputs->len; i++) {
        int id = graph_output(graph, i)->node->id;
        views->is_piece[id] = views->is_view[id];
    }
}

// Turns a place in a concat's result into one in an input, which it returns.
static Node *concat_source(const Node *node, int64_t *place) {
    bool joins_channels = ((const Concat *)node->params)->axis == CONCAT_CHANNELS;
    int64_t slices = joins_channels ? shape_pixels(node->shape) : 1;
    int64_t slice_size = shape_size(node->shape) / slices, within = *place % slice_size;
    int k = 0;
    for (; within >= shape_size(node->inputs[k]->shape) / slices; k++)
        within -= shape_size(node->inputs[k]->shape) / slices;
    *place = *place / slice_size * (shape_size(node->inputs[k]->shape) / slices) + within;
    return node->inputs[k];
}

// Turns places in a move's result into places in its input, which it returns. NULL if the node is
// no such move, or the places lie in several inputs.
static Node *step_back(const Node *node, int64_t *places, int64_t count) {
    if (node->op == &concat_operator) {
        Node *source = concat_source(node, &places[0]);
        for (int64_t i = 1; i < count; i++)
            if (concat_source(node, &places[i]) != source)
                return NULL;
        return source;
    }
    if (!only_rearranges(node))
        return NULL;
    Shape shape = node->shape;
    for (int64_t i = 0; node->op == &gather_operator && i < count; i++) {
        int pixel = (int)(places[i] / shape.channels);
        places[i] = gather_source(node->params, pixel / shape.width, pixel % shape.width,
                                  (int)(places[i] % shape.channels));
    }
    return node->inputs[0];
}

// The places along one side, less the least of them and plus `start`.
static int32_t *side_offsets(const int64_t *places, int length, int64_t stride, int64_t start) {
    int64_t least = places[0];
    for (int i = 0; i < length; i++)
        least = MIN(least, places[i * stride]);
    int32_t *offsets = g_new(int32_t, length);
    for (int i = 0; i < length; i++)
        offsets[i] = (int32_t)(places[i * stride] - least + start);
    return offsets;
}

static void gather_free(Gather *gather) {
    if (!gather)
        return;
    g_free(gather->row_offsets);
    g_free(gather->column_offsets);
    g_free(gather->channel_offsets);
    g_free(gather);
}

// A gather of this shape that takes those places of `source`, or NULL if no offsets add up to them.
static Gather *gather_of_places(const int64_t *places, Shape shape, Shape source) {
    int64_t first = places[0], row = (int64_t)source.width * source.channels;
    for (int64_t i = 0; i < shape_size(shape); i++)
        first = MIN(first, places[i]);
    int64_t in_pixel = first % source.channels;
    Gather *gather = g_new0(Gather, 1);
    gather->row_offsets = side_offsets(places, shape.height, (int64_t)shape.width * shape.channels,
                                       first - first % row);
    gather->column_offsets =
        side_offsets(places, shape.width, shape.channels, first % row - in_pixel);
    gather->channel_offsets = side_offsets(places, shape.channels, 1, in_pixel);
    for (int y = 0; y < shape.height; y++)
        for (int x = 0; x < shape.width; x++)
            for (int c = 0; c < shape.channels; c++)
                if (gather_source(gather, y, x, c) != *places++) {
                    gather_free(gather);
                    return NULL;
                }
    return gather;
}

// Follows the piece's elements back to the feedback, and from its carry as far as they stay
// together. The result has no gather if no node on that way allows one.
static PieceSource trace_piece(const StateViews *views, Node *piece) {
    int64_t size = shape_size(piece->shape);
    g_autofree int64_t *places = g_new0(int64_t, size);
    for (int64_t i = 0; i < size; i++)
        places[i] = i;
    for (const Node *view = piece; view != views->feedback;)
        view = step_back(view, places, size);
    PieceSource found = {.piece = piece};
    for (Node *node = views->carry->inputs[0]; node;) {
        Gather *gather = gather_of_places(places, piece->shape, node->shape);
        if (gather) {
            gather_free(found.gather);
            found = (PieceSource){piece, node, gather};
        }
        node = views->is_piece[node->id] ? NULL : step_back(node, places, size);
    }
    return found;
}

// Makes the piece a feedback, and appends a gather and a carry for it.
static void give_own_edge(Graph *graph, PieceSource found, const char *name) {
    Node *piece = found.piece;
    Feedback *feedback = g_new0(Feedback, 1);
    feedback->edge = graph_unused_edge(graph);
    rewrite_operator(piece, &feedback_operator, feedback);
    piece->input_count = 0;
    g_free(piece->name);
    piece->name = g_strdup(name);
    g_autofree char *gather_name = g_strconcat(name, "/kept", NULL);
    Node *gather = graph_add(graph, &gather_operator, gather_name, piece->shape, &found.source, 1,
                             found.gather);
    graph_add_carry(graph, piece, gather);
}

static void clear_source(void *found) {
    gather_free(((PieceSource *)found)->gather);
}

// Pieces that overlap would keep their common part twice, so they may hold no more than the whole.
static bool split(Graph *graph, Node *feedback, Node *carry) {
    g_autofree bool *is_view = g_new0(bool, graph->nodes->len);
    g_autofree bool *is_piece = g_new0(bool, graph->nodes->len);
    StateViews views = {feedback, carry, is_view, is_piece};
    find_pieces(graph, &views);
    if (is_piece[feedback->id])
        return false;
    g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(PieceSource));
    g_array_set_clear_func(sources, clear_source);
    int64_t room = shape_size(feedback->shape);
    for (guint id = 0; id < graph->nodes->len; id++) {
        if (!is_piece[id])
            continue;
        room -= shape_size(graph_node(graph, id)->shape);
        PieceSource found =
            room < 0 ? (PieceSource){0} : trace_piece(&views, graph_node(graph, id));
        if (!found.gather)
            return false;
        g_array_append_val(sources, found);
    }
    g_array_set_clear_func(sources, NULL); // the graph takes the gathers over
    for (guint i = 0; i < sources->len; i++) {
        g_autofree char *name = sources->len > 1 ? g_strdup_printf("%s/%u", feedback->name, i)
                                                 : g_strdup(feedback->name);
        give_own_edge(graph, g_array_index(sources, PieceSource, i), name);
    }
    return true;
}

static bool comes_first(const Node *node) {
    return node->op == &input_operator || node_is_state(node);
}

// State comes first, outside any loop over steps. The nodes from `first_new` on are pairs of a
// gather and its carry. Each follows its source, so that the nodes of a layer stay together.
static GPtrArray *new_order(const Graph *graph, guint first_new) {
    GPtrArray *order = g_ptr_array_new();
    for (guint id = 0; id < first_new; id++)
        if (comes_first(graph_node(graph, id)))
            g_ptr_array_add(order, graph_node(graph, id));
    for (guint id = 0; id < first_new; id++) {
        Node *node = graph_node(graph, id);
        if (!comes_first(node))
            g_ptr_array_add(order, node);
        for (guint gather = first_new; gather < graph->nodes->len; gather += 2)
            if (graph_node(graph, gather)->inputs[0] == node) {
                g_ptr_array_add(order, graph_node(graph, gather));
                g_ptr_array_add(order, graph_node(graph, gather + 1));
            }
    }
    return order;
}

static bool split_one(Graph *graph) {
    guint count = graph->nodes->len;
    g_autofree Node **partners = graph_edge_partners(graph);
    for (guint id = 0; id < count; id++)
        if (node_is_state(graph_node(graph, id)) &&
            split(graph, graph_node(graph, id), partners[id])) {
            graph_reorder(graph, new_order(graph, count));
            return true;
        }
    return false;
}

// State that only feeds other state could be split back and forth for ever, hence the bound.
bool graph_split_state(Graph *graph) {
    guint splits = 0;
    for (guint most = graph->nodes->len; splits < most && split_one(graph);)
        splits++;
    return splits > 0;
}
