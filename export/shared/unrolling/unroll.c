#include "export/shared/unrolling/unroll.h"

#include "ir/loops.h"
#include "ir/ops/concat.h"
#include "ir/ops/constant.h"
#include "ir/ops/feedback.h"
#include "ir/ops/operator.h"
#include "ir/ops/reshape.h"

const Operator step_operator = {.name = "step", .input_count = 1};

typedef struct {
    const SharedRequest *request;
    Unrolled *result;
    GArray *is_shared; // bool, by the id of a new node

    // By the id of an old node.
    Node **partners;
    Node **wholes;           // the new node that yields all of its tensor
    Node ***pixels;          // the new nodes that yield each pixel, as far as there are any
    const GPtrArray **loops; // the loop that it is unrolled in, or NULL
} Unroller;

static void *keep_copy(Unroller *unroller, const void *data, size_t size) {
    return allocations_keep(unroller->result->allocations, g_memdup2(data, size));
}

static Node **new_nodes(Unroller *unroller, int64_t count) {
    return allocations_keep(unroller->result->allocations, g_new0(Node *, count));
}

static Node *add_node(Unroller *unroller, Node node, const Node *original, bool is_shared) {
    node.id = (int)unroller->result->graph.nodes->len;
    Node *added = keep_copy(unroller, &node, sizeof node);
    g_ptr_array_add(unroller->result->graph.nodes, added);
    g_ptr_array_add(unroller->result->originals, (void *)original);
    g_array_append_val(unroller->is_shared, is_shared);
    return added;
}

static Shape one_pixel(const Node *node) {
    return (Shape){1, 1, node->shape.channels};
}

// A pixel of `original` that comes from elsewhere unchanged. `input` may be NULL.
static Node *add_move(Unroller *unroller, const Node *original, const Operator *op, void *params,
                      Node *input) {
    Node node = {.op = op,
                 .name = original->name,
                 .input_count = input ? 1 : 0,
                 .inputs = keep_copy(unroller, &input, sizeof(Node *)),
                 .shape = one_pixel(original),
                 .params = params,
                 .format = original->format};
    return add_node(unroller, node, original, true);
}

static Node **pixels_of(Unroller *unroller, const Node *node) {
    if (!unroller->pixels[node->id])
        unroller->pixels[node->id] = new_nodes(unroller, shape_pixels(node->shape));
    return unroller->pixels[node->id];
}

// A pixel that a loop reads. If that loop does not make it, it comes from the whole tensor.
static Node *pixel_for(Unroller *unroller, const GPtrArray *loop, const Node *node, int pixel) {
    Node **pixels = pixels_of(unroller, node);
    if (unroller->loops[node->id] != loop && !pixels[pixel])
        pixels[pixel] =
            add_move(unroller, node, &step_operator,
                     keep_copy(unroller, &(Step){pixel}, sizeof(Step)), unroller->wholes[node->id]);
    return pixels[pixel];
}

static Node *feedback_pixel(Unroller *unroller, const GPtrArray *loop, const Node *node,
                            int pixel) {
    static Concat widening = {CONCAT_CHANNELS};
    const Feedback *feedback = node->params;
    if (pixel % feedback->steps == 0 && !node->input_count) {
        Constant initial = {.codes = feedback->initial_codes};
        return add_move(unroller, node, &constant_operator,
                        keep_copy(unroller, &initial, sizeof initial), NULL);
    }
    Node *source = pixel % feedback->steps == 0
                       ? pixel_for(unroller, loop, node->inputs[0], pixel / feedback->steps)
                       : pixel_for(unroller, loop, unroller->partners[node->id], pixel - 1);
    if (source->format.bits == node->format.bits)
        return source;
    return add_move(unroller, node, &concat_operator, &widening, source);
}

static Node *member_pixel(Unroller *unroller, const GPtrArray *loop, const Node *node, int pixel) {
    if (node->op == &feedback_operator)
        return feedback_pixel(unroller, loop, node, pixel);
    if (node->op == &carry_operator || node->op == &reshape_operator)
        return pixel_for(unroller, loop, node->inputs[0], pixel);
    Node copy = *node;
    copy.shape = one_pixel(node);
    copy.inputs = new_nodes(unroller, node->input_count);
    for (int k = 0; k < node->input_count; k++)
        copy.inputs[k] = pixel_for(unroller, loop, node->inputs[k], pixel);
    return add_node(unroller, copy, node, true);
}

// What comes from outside goes first, so that it can be the operand of any layer's epilogue.
static void add_step(Unroller *unroller, const GPtrArray *loop, int pixel) {
    for (guint i = 0; i < loop->len; i++) {
        const Node *node = loop->pdata[i];
        for (int k = 0; node->op != &feedback_operator && k < node->input_count; k++)
            pixel_for(unroller, loop, node->inputs[k], pixel);
    }
    for (guint i = 0; i < loop->len; i++) {
        const Node *node = loop->pdata[i];
        if (unroller->loops[node->id] == loop)
            pixels_of(unroller, node)[pixel] = member_pixel(unroller, loop, node, pixel);
    }
}

static bool is_read_outside(const Unroller *unroller, const Node *member) {
    const SharedRequest *request = unroller->request;
    for (int k = 0; k < request->output_count; k++)
        if (request->outputs[k] == member)
            return true;
    for (guint id = member->id; id < request->graph->nodes->len; id++) {
        const Node *reader = graph_node(request->graph, id);
        bool is_outside =
            request->is_shared[id] && unroller->loops[id] != unroller->loops[member->id];
        for (int k = 0; is_outside && k < reader->input_count; k++)
            if (reader->inputs[k] == member)
                return true;
    }
    return false;
}

static void add_loop(Unroller *unroller, const GPtrArray *loop) {
    static Concat joining = {CONCAT_PIXELS};
    int pixels = (int)shape_pixels(((const Node *)loop->pdata[0])->shape);
    for (int pixel = 0; pixel < pixels; pixel++)
        add_step(unroller, loop, pixel);
    for (guint i = 0; i < loop->len; i++) {
        const Node *node = loop->pdata[i];
        if (unroller->loops[node->id] != loop)
            continue;
        Node whole = {.op = &concat_operator,
                      .name = node->name,
                      .input_count = pixels,
                      .inputs = unroller->pixels[node->id],
                      .shape = node->shape,
                      .params = &joining,
                      .format = node->format};
        unroller->wholes[node->id] =
            add_node(unroller, whole, node, is_read_outside(unroller, node));
    }
}

static void add_whole(Unroller *unroller, const Node *node) {
    Node copy = *node;
    copy.inputs = new_nodes(unroller, node->input_count);
    for (int k = 0; k < node->input_count; k++)
        copy.inputs[k] = unroller->wholes[node->inputs[k]->id];
    unroller->wholes[node->id] =
        add_node(unroller, copy, node, unroller->request->is_shared[node->id]);
}

// A node that two loops need is unrolled in the first. False if the stage has no loop.
static bool mark_members(Unroller *unroller, const GPtrArray *loops) {
    bool has_loop = false;
    for (guint i = loops->len; i-- > 0;) {
        const GPtrArray *loop = loops->pdata[i];
        if (!unroller->request->is_shared[((const Node *)loop->pdata[0])->id])
            continue;
        has_loop = true;
        for (guint k = 0; k < loop->len; k++) {
            const Node *node = loop->pdata[k];
            if (unroller->request->is_shared[node->id])
                unroller->loops[node->id] = loop;
        }
    }
    return has_loop;
}

static const Node *const *new_streams(Unroller *unroller, const Node *const *nodes, int count) {
    Node **streams = new_nodes(unroller, count);
    for (int k = 0; k < count; k++)
        streams[k] = unroller->wholes[nodes[k]->id];
    return (const Node *const *)streams;
}

static Unrolled *unrolled_new(void) {
    Unrolled *unrolled = g_new(Unrolled, 1);
    *unrolled = (Unrolled){{g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()},
                           g_ptr_array_new(),
                           allocations_new()};
    return unrolled;
}

Unrolled *request_unroll(SharedRequest *request) {
    const Graph *graph = request->graph;
    guint count = graph->nodes->len;
    g_autoptr(GPtrArray) loops = graph_step_loops(graph);
    g_autofree Node **partners = graph_edge_partners(graph);
    g_autofree Node **wholes = g_new0(Node *, count);
    g_autofree Node ***pixels = g_new0(Node **, count);
    g_autofree const GPtrArray **owners = g_new0(const GPtrArray *, count);
    g_autoptr(GArray) is_shared = g_array_new(FALSE, FALSE, sizeof(bool));
    Unroller unroller = {request, NULL, is_shared, partners, wholes, pixels, owners};
    if (!mark_members(&unroller, loops))
        return NULL;
    unroller.result = unrolled_new();
    for (guint id = 0; id < count; id++)
        if (!owners[id])
            add_whole(&unroller, graph_node(graph, id));
        else if (owners[id]->pdata[0] == graph_node(graph, id))
            add_loop(&unroller, owners[id]);
    request->graph = &unroller.result->graph;
    request->is_shared = keep_copy(&unroller, is_shared->data, is_shared->len * sizeof(bool));
    request->inputs = new_streams(&unroller, request->inputs, request->input_count);
    request->outputs = new_streams(&unroller, request->outputs, request->output_count);
    return unroller.result;
}

void unrolled_free(Unrolled *unrolled) {
    GPtrArray *lists[] = {unrolled->graph.nodes, unrolled->graph.inputs, unrolled->graph.outputs,
                          unrolled->originals, unrolled->allocations};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    g_free(unrolled);
}
