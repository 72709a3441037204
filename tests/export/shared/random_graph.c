#include "tests/export/shared/random_graph.h"

#include "base/integers.h"
#include "ir/ops/affine.h"
#include "ir/ops/concat.h"
#include "ir/ops/constant.h"
#include "ir/ops/gather.h"
#include "ir/ops/product.h"
#include "ir/passes/simplify.h"
#include "tests/support/graphs.h"

#include <criterion/criterion.h>

enum { MOST_CHANNELS = 40, MOST_BRANCH_CHANNELS = 150, MOST_TOKENS = 40 };

typedef struct {
    Graph *graph;
    GRand *random;
    GraphSize size;
    GPtrArray *tensors; // Node *, that later layers may read
} Builder;

static int between(const Builder *builder, int low, int high) {
    return g_rand_int_range(builder->random, low, high + 1);
}

static bool one_in(const Builder *builder, int count) {
    return between(builder, 1, count) == 1;
}

#define PICK(builder, array) (array)[between(builder, 0, G_N_ELEMENTS(array) - 1)]

static int divisor_of(const Builder *builder, int number) {
    int divisor = between(builder, 1, number);
    while (number % divisor != 0)
        divisor--;
    return divisor;
}

// Whole words take other paths than odd counts do.
static int channel_count(const Builder *builder) {
    if (builder->size == GRAPH_LONG)
        return between(builder, 1, 2);
    return one_in(builder, 2) ? 4 * between(builder, 1, MOST_CHANNELS / 4)
                              : between(builder, 1, MOST_CHANNELS / 2);
}

static WindowAxis random_axis(const Builder *builder, int length) {
    static const int sizes[] = {1, 1, 2, 3, 3, 3, 5}, steps[] = {1, 1, 1, 1, 2, 2, 3};
    WindowAxis axis = {PICK(builder, sizes), PICK(builder, steps), PICK(builder, steps), 0};
    if (window_span(axis) > 2 * length)
        axis.size = 1;
    axis.pad = between(builder, 0, 2) ? window_span(axis) / 2 : between(builder, 0, axis.size - 1);
    return axis;
}

static Window random_window(const Builder *builder, const Node *x) {
    if (one_in(builder, 4))
        return square_window(one_in(builder, 2) ? 1 : 3, 1);
    return (Window){random_axis(builder, x->shape.height), random_axis(builder, x->shape.width)};
}

static Node *clamped_at_times(const Builder *builder, Node *node) {
    if (one_in(builder, 3))
        node->low = 0;
    return node;
}

// Each layer below takes a tensor and yields one.

static Node *convolution(Builder *builder, Node *x) {
    int groups = one_in(builder, 4) ? divisor_of(builder, x->shape.channels) : 1;
    int outputs = groups * (int)ceil_div(channel_count(builder), groups);
    return clamped_at_times(builder, add_conv(builder->graph, builder->random, x, outputs,
                                              random_window(builder, x), groups));
}

static Node *depthwise(Builder *builder, Node *x) {
    int channels = x->shape.channels;
    return clamped_at_times(builder, add_conv(builder->graph, builder->random, x, channels,
                                              random_window(builder, x), channels));
}

static Node *dense(Builder *builder, Node *x) {
    Node *flat = add_reshape(builder->graph, x, (Shape){1, 1, (int)shape_size(x->shape)});
    return add_conv(builder->graph, builder->random, flat, channel_count(builder), POINT_WINDOW, 1);
}

static Node *pool(Builder *builder, Node *x) {
    Window window = random_window(builder, x);
    // No window may lie in the padding alone.
    window.rows.dilation = window.columns.dilation = 1;
    window.rows.pad = MIN(window.rows.pad, window.rows.size - 1);
    window.columns.pad = MIN(window.columns.pad, window.columns.size - 1);
    return add_pool(builder->graph, x, one_in(builder, 2) ? POOL_MAX : POOL_SUM, window);
}

static Node *global_pool(Builder *builder, Node *x) {
    Window window = {{x->shape.height, 1, 1, 0},
                     {one_in(builder, 5) ? 1 : x->shape.width, 1, 1, 0}};
    return add_pool(builder->graph, x, one_in(builder, 3) ? POOL_MAX : POOL_SUM, window);
}

static Node *function(Builder *builder, Node *x) {
    static const char *const names[] = {"Tanh", "Sigmoid", "Softplus", "Abs"};
    return add_lookup(builder->graph, x, PICK(builder, names));
}

static Node *scaling(Builder *builder, Node *x) {
    Affine *affine = g_new(Affine, 1);
    *affine = (Affine){random_floats(builder->random, x->shape.channels, -2, 2),
                       random_floats(builder->random, x->shape.channels, -1, 1)};
    return clamped_at_times(builder,
                            add_node(builder->graph, &affine_operator, x->shape, &x, 1, affine));
}

static Node *constant(Builder *builder, Shape shape) {
    Constant *params = g_new0(Constant, 1);
    params->values = random_floats(builder->random, shape_size(shape), -1, 1);
    return add_node(builder->graph, &constant_operator, shape, NULL, 0, params);
}

static Node *combined(Builder *builder, Node *first, Node *second) {
    static const Combine kinds[] = {COMBINE_ADD, COMBINE_ADD, COMBINE_MUL, COMBINE_MAX,
                                    COMBINE_MIN};
    bool swaps = one_in(builder, 2);
    return clamped_at_times(builder,
                            add_elementwise(builder->graph, PICK(builder, kinds),
                                            swaps ? second : first, swaps ? first : second));
}

static Node *with_constant(Builder *builder, Node *x) {
    return combined(builder, x, constant(builder, x->shape));
}

// One to three layers that keep the size of the image.
static Node *branch(Builder *builder, Node *x, int channels) {
    for (int left = between(builder, 0, 2); left >= 0; left--) {
        int outputs = left ? channel_count(builder) : channels;
        bool is_depthwise = outputs == x->shape.channels && one_in(builder, 2);
        x = add_conv(builder->graph, builder->random, x, outputs,
                     square_window(one_in(builder, 2) ? 1 : 3, 1), is_depthwise ? outputs : 1);
        x = one_in(builder, 3) ? function(builder, x) : clamped_at_times(builder, x);
    }
    return x;
}

static Node *residual(Builder *builder, Node *x) {
    return combined(builder, x, branch(builder, x, x->shape.channels));
}

static Node *bottleneck(Builder *builder, Node *x) {
    Node *wide = branch(builder, x, channel_count(builder));
    return branch(builder, depthwise(builder, wide), channel_count(builder));
}

// An earlier tensor with these many rows and columns; x itself if there is no other.
static Node *same_image(const Builder *builder, Node *x) {
    Node *other = builder->tensors->pdata[between(builder, 0, (int)builder->tensors->len - 1)];
    return other->shape.height == x->shape.height && other->shape.width == x->shape.width ? other
                                                                                          : x;
}

static Node *concat(Builder *builder, Node *x) {
    bool joins_pixels = one_in(builder, 3);
    Node *inputs[3];
    int count = between(builder, 2, G_N_ELEMENTS(inputs)), place = between(builder, 0, count - 1);
    Shape shape = x->shape;
    *(joins_pixels ? &shape.height : &shape.channels) = 0;
    for (int i = 0; i < count; i++) {
        int channels = joins_pixels ? x->shape.channels : channel_count(builder);
        if (i == place)
            inputs[i] = x;
        else if (one_in(builder, 6))
            inputs[i] = constant(builder, (Shape){x->shape.height, x->shape.width, channels});
        else if (!joins_pixels && one_in(builder, 2))
            inputs[i] = same_image(builder, x);
        else
            inputs[i] = branch(builder, x, channels);
        shape.height += joins_pixels ? inputs[i]->shape.height : 0;
        shape.channels += joins_pixels ? 0 : inputs[i]->shape.channels;
    }
    Concat *params = g_new(Concat, 1);
    params->axis = joins_pixels ? CONCAT_PIXELS : CONCAT_CHANNELS;
    return add_node(builder->graph, &concat_operator, shape, inputs, count, params);
}

// An axis of a tensor, or a selection from one.
typedef struct {
    int length;
    int32_t *offsets;
} Axis;

typedef enum { KEEP, SLICE, REVERSE, PAD, REPEAT, SHUFFLE, SCATTER, SELECTION_COUNT } Selection;

static Axis select_from(const Builder *builder, int length, int stride, Selection selection) {
    int first = between(builder, 0, length - 1), step = between(builder, 1, 3);
    int groups = divisor_of(builder, length), before = between(builder, 0, 2);
    const int lengths[] = {[KEEP] = length,
                           [SLICE] = between(builder, 1, (length - 1 - first) / step + 1),
                           [REVERSE] = length,
                           [PAD] = before + length + between(builder, 0, 2),
                           [REPEAT] = length * step,
                           [SHUFFLE] = length,
                           [SCATTER] = between(builder, 1, length + 1)};
    Axis axis = {lengths[selection], g_new(int32_t, lengths[selection])};
    for (int i = 0; i < axis.length; i++) {
        const int sources[] = {[KEEP] = i,
                               [SLICE] = first + i * step,
                               [REVERSE] = length - 1 - i,
                               [PAD] = i - before,
                               [REPEAT] = i / step,
                               [SHUFFLE] = i % groups * (length / groups) + i / groups,
                               [SCATTER] = between(builder, -1, length - 1)};
        int source = sources[selection];
        axis.offsets[i] = source >= 0 && source < length ? source * stride : GATHER_FILL;
    }
    return axis;
}

static Node *gathered(Builder *builder, Node *x, const Axis axes[3]) {
    Gather *gather = g_new(Gather, 1);
    *gather = (Gather){axes[0].offsets, axes[1].offsets, axes[2].offsets,
                       .fill = one_in(builder, 2) ? 0 : 0.5F};
    Shape shape = {axes[0].length, axes[1].length, axes[2].length};
    return add_node(builder->graph, &gather_operator, shape, &x, 1, gather);
}

// Selects from the axes of `view`, which is x's shape or any other of its size, in this order.
static Node *rearranged(Builder *builder, Node *x, Shape view, const int order[3]) {
    const int lengths[] = {view.height, view.width, view.channels};
    const int strides[] = {view.width * view.channels, view.channels, 1};
    Axis axes[3];
    for (int k = 0; k < 3; k++) {
        Selection selection = one_in(builder, 2) ? KEEP : between(builder, 0, SELECTION_COUNT - 1);
        axes[k] = select_from(builder, lengths[order[k]], strides[order[k]], selection);
    }
    return gathered(builder, x, axes);
}

static Shape other_shape(const Builder *builder, Shape shape) {
    int size = (int)shape_size(shape);
    int channels = one_in(builder, 2) ? shape.channels : divisor_of(builder, size);
    int height = divisor_of(builder, size / channels);
    return (Shape){height, size / channels / height, channels};
}

static Node *selection(Builder *builder, Node *x) {
    return rearranged(builder, x, x->shape, (int[]){0, 1, 2});
}

static Node *transposition(Builder *builder, Node *x) {
    static const int orders[][3] = {{1, 0, 2}, {0, 2, 1}, {2, 0, 1}, {1, 2, 0}, {2, 1, 0}};
    Shape view = one_in(builder, 3) ? other_shape(builder, x->shape) : x->shape;
    return rearranged(builder, x, view, PICK(builder, orders));
}

static Node *reshape(Builder *builder, Node *x) {
    return add_reshape(builder->graph, x, other_shape(builder, x->shape));
}

// Repeats one value for each pixel, or else one for each channel.
static Node *broadcast(Builder *builder, Node *values, Shape shape, bool is_by_pixel) {
    const Axis axes[] = {select_from(builder, shape.height, is_by_pixel ? shape.width : 0, KEEP),
                         select_from(builder, shape.width, is_by_pixel, KEEP),
                         select_from(builder, shape.channels, !is_by_pixel, KEEP)};
    return gathered(builder, values, axes);
}

// Squeeze and excitation, or the same with one value for each pixel.
static Node *gate(Builder *builder, Node *x) {
    Shape shape = x->shape;
    bool is_spatial = one_in(builder, 3);
    Window whole = {{shape.height, 1, 1, 0}, {shape.width, 1, 1, 0}};
    Node *summary = is_spatial ? x : add_pool(builder->graph, x, POOL_SUM, whole);
    Node *weights = branch(builder, summary, is_spatial ? 1 : shape.channels);
    Node *gated = one_in(builder, 2) ? x : branch(builder, x, shape.channels);
    return combined(builder, gated, broadcast(builder, weights, shape, is_spatial));
}

// The sum or the maximum of each pixel's channels, as a normalisation or an attention takes them.
static Node *channel_pool(Builder *builder, Node *x) {
    Shape shape = x->shape;
    Node *rows =
        add_reshape(builder->graph, x, (Shape){(int)shape_pixels(shape), shape.channels, 1});
    Window window = {POINT_WINDOW.rows, {shape.channels, 1, 1, 0}};
    Node *pooled = add_pool(builder->graph, rows, one_in(builder, 2) ? POOL_MAX : POOL_SUM, window);
    if (one_in(builder, 3))
        pooled = function(builder, pooled);
    return one_in(builder, 4) ? pooled
                              : combined(builder, x, broadcast(builder, pooled, shape, true));
}

// All pixels in one row, once for each share of the channels.
static Node *split_heads(Builder *builder, Node *x, int heads) {
    int depth = x->shape.channels / heads;
    const Axis axes[] = {select_from(builder, heads, depth, KEEP),
                         select_from(builder, (int)shape_pixels(x->shape), x->shape.channels, KEEP),
                         select_from(builder, depth, 1, KEEP)};
    return gathered(builder, x, axes);
}

static Node *merge_heads(Builder *builder, Node *x) {
    Shape shape = x->shape;
    Axis axes[] = {select_from(builder, 1, 0, KEEP),
                   select_from(builder, shape.width, shape.channels, KEEP),
                   select_from(builder, shape.height * shape.channels, 1, KEEP)};
    for (int c = 0; c < axes[2].length; c++)
        axes[2].offsets[c] = c / shape.channels * shape.width * shape.channels + c % shape.channels;
    return gathered(builder, x, axes);
}

static Node *multiplied(Builder *builder, Node *first, Node *second, bool is_transposed) {
    MatrixProduct *params = g_new(MatrixProduct, 1);
    *params = (MatrixProduct){.is_transposed = is_transposed, .gain = 0.5F};
    Shape shape = first->shape;
    shape.channels = is_transposed ? second->shape.width : second->shape.channels;
    return add_node(builder->graph, &product_operator, shape, (Node *[]){first, second}, 2, params);
}

// Attention within each row, or else with heads among all pixels.
static Node *attention(Builder *builder, Node *x) {
    bool has_heads = shape_pixels(x->shape) <= MOST_TOKENS && one_in(builder, 2);
    if (x->shape.width > MOST_TOKENS)
        return x;
    int channels = channel_count(builder), heads = divisor_of(builder, channels);
    if (has_heads)
        x = add_reshape(builder->graph, x,
                        (Shape){1, (int)shape_pixels(x->shape), x->shape.channels});
    Node *operands[3];
    for (size_t i = 0; i < G_N_ELEMENTS(operands); i++) {
        operands[i] = branch(builder, x, channels);
        operands[i] = has_heads ? split_heads(builder, operands[i], heads) : operands[i];
    }
    Node *scores = multiplied(builder, operands[0], operands[1], true);
    Node *mixed = multiplied(builder, function(builder, scores), operands[2], false);
    return has_heads ? merge_heads(builder, mixed) : mixed;
}

static Node *channel_slice(Builder *builder, Node *x, int first, int count) {
    Shape shape = x->shape;
    Axis axes[] = {select_from(builder, shape.height, shape.width * shape.channels, KEEP),
                   select_from(builder, shape.width, shape.channels, KEEP),
                   select_from(builder, count, 1, KEEP)};
    for (int c = 0; c < count; c++)
        axes[2].offsets[c] += first;
    return gathered(builder, x, axes);
}

// Splits the channels in two, and joins both halves and what a branch makes of the second.
static Node *split_and_join(Builder *builder, Node *x) {
    int half = channel_count(builder);
    Node *whole = branch(builder, x, 2 * half);
    Node *parts[3] = {channel_slice(builder, whole, 0, half)};
    parts[1] = channel_slice(builder, whole, half, half);
    parts[2] = branch(builder, parts[1], half);
    Concat *params = g_new(Concat, 1);
    params->axis = CONCAT_CHANNELS;
    Shape shape = {x->shape.height, x->shape.width, 3 * half};
    return add_node(builder->graph, &concat_operator, shape, parts, 3, params);
}

// The engine cannot do this, so it makes a detour.
static Node *softmax(Builder *builder, Node *x) {
    return add_softmax(builder->graph, x, one_in(builder, 3));
}

typedef Node *Layer(Builder *builder, Node *x);

static Node *random_layer(Builder *builder, Node *x) {
    static Layer *const plain[] = {convolution,   convolution,   convolution, depthwise,
                                   dense,         pool,          global_pool, function,
                                   scaling,       with_constant, selection,   selection,
                                   transposition, reshape,       softmax,     channel_pool};
    // Their weights grow with the square of the channels.
    static Layer *const branching[] = {residual, residual,       bottleneck, concat,   concat,
                                       gate,     split_and_join, attention,  attention};
    bool branches = x->shape.channels <= MOST_BRANCH_CHANNELS && one_in(builder, 3);
    return (branches ? PICK(builder, branching) : PICK(builder, plain))(builder, x);
}

static Shape input_shape(const Builder *builder) {
    if (builder->size == GRAPH_SMALL)
        return (Shape){between(builder, 1, 14), between(builder, 1, 14),
                       one_in(builder, 3) ? 3 : channel_count(builder)};
    int lengths[] = {1, 1, 1};
    PICK(builder, lengths) = between(builder, 30000, 70000);
    return (Shape){lengths[0], lengths[1], lengths[2]};
}

static void grow(Builder *builder) {
    bool is_small = builder->size == GRAPH_SMALL;
    GPtrArray *tensors = builder->tensors;
    for (int left = one_in(builder, 4) ? 2 : 1; left > 0; left--)
        g_ptr_array_add(tensors, add_input(builder->graph, input_shape(builder)));
    for (int left = between(builder, 1, is_small ? 9 : 2); left > 0;) {
        int last = (int)tensors->len - 1;
        Node *x = tensors->pdata[one_in(builder, 5) ? between(builder, 0, last) : last];
        Node *y = random_layer(builder, x);
        if (shape_size(y->shape) <= (is_small ? 6000 : 200000)) {
            g_ptr_array_add(tensors, y);
            left--;
        }
    }
    g_autofree int *readers = graph_count_readers(builder->graph);
    for (guint i = 0; i < tensors->len; i++) {
        Node *node = tensors->pdata[i];
        if (i + 1 == tensors->len || !readers[node->id] || one_in(builder, 10))
            graph_add_port(builder->graph->outputs, node->name, node);
    }
}

// NULL if the quantizer refuses the graph.
static Account *quantize(const Builder *builder) {
    static const int widths[] = {2, 3, 4, 6, 8, 8, 8, 8, 8, 9, 12, 16};
    Graph *graph = builder->graph;
    g_autoptr(Samples) samples = random_samples(graph, 4, -1, 1, g_rand_int(builder->random));
    g_autoptr(GArray) own_widths = g_array_new(FALSE, FALSE, sizeof(LayerBits));
    // Quantizing rewrites the graph, so the options need their own copies of its names.
    g_autoptr(GStringChunk) names = g_string_chunk_new(256);
    bool mixes_widths = one_in(builder, 3);
    for (guint id = 0; id < graph->nodes->len && mixes_widths; id++) {
        const Node *node = graph_node(graph, id);
        const char *name = g_string_chunk_insert(names, node->name);
        LayerBits bits = {name, PICK(builder, widths), PICK(builder, widths)};
        if (node_macs(node) > 0)
            g_array_append_val(own_widths, bits);
    }
    QuantizeOptions options = {.calibration = samples,
                               .weight_bits = PICK(builder, widths),
                               .activation_bits = PICK(builder, widths),
                               .output_bits = one_in(builder, 2) ? 0 : PICK(builder, widths),
                               .layer_bits = (const LayerBits *)own_widths->data,
                               .layer_bits_count = (int)own_widths->len,
                               .clipping = CLIP_NONE};
    return graph_quantize(graph, &options, NULL);
}

// A node that only moves codes may be wider than its inputs, as where they end in a concat.
static void widen_last_moves(const Builder *builder) {
    const Graph *graph = builder->graph;
    g_autofree int *readers = graph_count_readers(graph);
    for (guint k = 0; k < graph->outputs->len; k++) {
        Node *node = graph_output(graph, k)->node;
        bool is_move = node->op == &gather_operator || node->op == &concat_operator;
        if (is_move && readers[node->id] == 1 && one_in(builder, 2))
            node->format.bits = between(builder, node->format.bits, MAX_BITS);
    }
}

Graph *random_graph(GRand *random, GraphSize size) {
    for (int attempt = 0; attempt < 10; attempt++) {
        g_autoptr(Graph) graph = graph_new();
        g_autoptr(GPtrArray) tensors = g_ptr_array_new();
        Builder builder = {graph, random, size, tensors};
        grow(&builder);
        bool is_valid = graph_verify(graph, NULL) && graph_simplify(graph, NULL);
        Account *account = is_valid ? quantize(&builder) : NULL;
        if (account) {
            account_free(account);
            widen_last_moves(&builder);
            return g_steal_pointer(&graph);
        }
    }
    cr_assert_fail("the quantizer refuses every graph");
    return NULL;
}
