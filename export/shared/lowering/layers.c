#include "export/shared/lowering/layers.h"

#include "export/shared/lowering/gather_window.h"
#include "export/shared/lowering/views.h"
#include "ir/ops/affine.h"
#include "ir/ops/conv.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/gather.h"
#include "ir/ops/lookup.h"
#include "ir/ops/operator.h"
#include "ir/ops/pool.h"
#include "ir/ops/product.h"

// A sum pool has so few pixels that most lanes would idle, and so many taps that this matters.
enum { FEW_POOL_COLUMNS = 2, MANY_POOL_TAPS = 16 };

static bool is_broadcast(const Lowering *lowering, const Node *node) {
    return lowering->request->is_shared[node->id] && node->op == &gather_operator &&
           gather_is_broadcast(node) && node_planes(node) == node_planes(node->inputs[0]);
}

bool lowering_skips_broadcast(const Lowering *lowering, const Node *node) {
    const NodeForms *forms = lowering_forms(lowering, node);
    const Node *reader = forms->reader;
    return is_broadcast(lowering, node) && forms->readers == 1 && reader &&
           reader->op == &elementwise_operator &&
           (reader->inputs[1] == node || !is_broadcast(lowering, reader->inputs[1]));
}

static void combine_with(Lowering *lowering, Task *task, const Node *node, int chained_input) {
    task->epilogue.combined = node;
    task->epilogue.chained_input = chained_input;
    if (node->op != &elementwise_operator)
        return;
    const Node *operand = node->inputs[1 - chained_input];
    if (lowering_skips_broadcast(lowering, operand)) {
        task->broadcast = lowering_forms(lowering, operand->inputs[0])->home;
        task->operand = (Slice){NONE, 0, operand->shape.channels, operand->format.bits};
    } else {
        task->operand = lowering_slice(lowering, operand);
    }
}

// Whether `reader` can be the combination in the epilogue that yields `node`.
static bool can_follow(const Lowering *lowering, const Node *node, const Node *reader) {
    if (reader->op == &affine_operator)
        return epilogue_can_combine(reader);
    if (reader->op != &elementwise_operator ||
        !shape_equal(view_shape(lowering, node), node->shape))
        return false;
    const Node *operand = reader->inputs[reader->inputs[0] == node];
    if (lowering_skips_broadcast(lowering, operand))
        operand = operand->inputs[0];
    return lowering_forms(lowering, operand)->is_done;
}

void lower_with_followers(Lowering *lowering, Task task, int sum_code_bits,
                          const Code *fill_codes) {
    const Node *node = task.node;
    Epilogue *epilogue = &task.epilogue;
    const Node *reader = lowering_only_reader(lowering, node);
    if (reader && reader->op == &lookup_operator && !epilogue->lookup && !epilogue->combined) {
        lowering_forms(lowering, node)->is_done = true;
        node = epilogue->lookup = reader;
        reader = lowering_only_reader(lowering, node);
    }
    if (reader && !epilogue->combined && can_follow(lowering, node, reader)) {
        lowering_forms(lowering, node)->is_done = true;
        combine_with(lowering, &task, reader, reader->inputs[0] != node);
        node = reader;
    }
    task.node = node;
    task.yields_node = true;
    lowering_set_tensor(lowering, node,
                        lowering_add_compute(lowering, task, view_shape(lowering, node),
                                             node->format.bits, sum_code_bits, fill_codes));
    lowering_finish_node(lowering, node);
}

static void lower_conv(Lowering *lowering, const Node *node) {
    const Conv *conv = node->params;
    bool is_depthwise = conv_is_depthwise(node);
    Task task = task_new(TASK_COMPUTE, node, is_depthwise ? "depthwise" : "dense");
    task.input = lowering_slice(lowering, node->inputs[0]);
    task.window = conv->window;
    task.is_padded = window_is_padded(node, conv->window);
    task.pad_codes = conv->pad_codes;
    task.mode = is_depthwise ? WEIGHTS_DIAGONAL : WEIGHTS_DENSE;
    task.conv = task.epilogue.rescaled = node;
    lower_with_followers(lowering, task, 0, NULL);
}

static void lower_product(Lowering *lowering, const Node *node) {
    const Node *first = node->inputs[0];
    bool is_transposed = ((const MatrixProduct *)node->params)->is_transposed;
    Task task = task_new(TASK_COMPUTE, node, "product");
    task.input = is_transposed ? lowering_slice_with_zeros(lowering, first, node)
                               : lowering_slice(lowering, first);
    task.mode = WEIGHTS_DENSE;
    task.product = task.epilogue.rescaled = node;
    task.second_operand = lowering_forms(lowering, node->inputs[1])->home;
    lower_with_followers(lowering, task, 0, NULL);
}

// The array takes maxima only of whole words, so it first leaves one chunk, and then picks its
// channels one by one.
static void pool_channels(Lowering *lowering, const Node *node, const Node *source) {
    int word_bytes = lowering->list->word_bytes;
    Task task = task_new(TASK_COMPUTE, node, "pooling of channels");
    task.input = lowering_slice(lowering, source);
    task.takes_maximum = ((const Pool *)node->params)->kind == POOL_MAX;
    if (task.takes_maximum && task.input.channels > word_bytes) {
        Task of_chunks = task;
        of_chunks.input = lowering_slice_with_zeros(lowering, source, node);
        of_chunks.channel_pooling = MAXIMUM_OF_CHUNKS;
        Shape chunk = {source->shape.height, source->shape.width, word_bytes};
        task.input = lowering_add_compute(lowering, of_chunks, chunk, task.input.bits,
                                          task.input.bits, NULL);
    }
    task.mode = WEIGHTS_DENSE;
    task.channel_pooling = task.takes_maximum ? MAXIMUM_IN_CHUNK : SUMS_CHANNELS;
    if (task.takes_maximum)
        task.window.columns = (WindowAxis){.size = task.input.channels, .stride = 1};
    else
        task.epilogue.rescaled = node;
    lower_with_followers(lowering, task, node->format.bits, NULL);
}

// The width of the results if the pool first goes along each row, and then down the columns. That
// takes fewer taps, or fills more lanes. 0 if it is better done at once.
static int row_result_bits(const Node *node, bool is_padded) {
    const Pool *pool = node->params;
    WindowAxis rows = pool->window.rows, columns = pool->window.columns;
    int input_bits = node->inputs[0]->format.bits;
    int64_t taps = window_taps(pool->window);
    if (pool->kind == POOL_MAX) {
        int64_t split_taps = (int64_t)columns.size * rows.stride + rows.size;
        return 3 * split_taps <= 2 * taps ? input_bits : 0;
    }
    int bits = unsigned_bits(columns.size * ((INT64_C(1) << input_bits) - 1));
    bool is_narrow = node->shape.width <= FEW_POOL_COLUMNS && node->shape.height == 1;
    bool gains = is_narrow && taps >= MANY_POOL_TAPS && rows.size > 1 && columns.size > 1;
    return gains && !is_padded && bits <= MAX_BITS ? bits : 0;
}

static void lower_pool(Lowering *lowering, const Node *node) {
    const Pool *pool = node->params;
    Task task = task_new(TASK_COMPUTE, node, "pooling");
    task.input = lowering_slice(lowering, node->inputs[0]);
    task.window = pool->window;
    task.is_padded = window_is_padded(node, pool->window);
    task.takes_maximum = pool->kind == POOL_MAX;
    // A maximum's padding reads zero, which is the lowest code.
    task.pad_codes = task.takes_maximum ? NULL : pool->pad_codes;
    int bits = row_result_bits(node, task.is_padded);
    if (bits) {
        Task along_rows = task;
        along_rows.window.rows = POINT_WINDOW.rows;
        Shape shape = {node->inputs[0]->shape.height, node->shape.width, node->shape.channels};
        task.input = lowering_add_compute(lowering, along_rows, shape, bits, bits, NULL);
        task.window.columns = POINT_WINDOW.columns;
    }
    task.epilogue.rescaled = task.takes_maximum ? NULL : node;
    lower_with_followers(lowering, task, node->format.bits, NULL);
}

static void lower_pointwise(Lowering *lowering, const Node *node) {
    int chained_input = lowering_skips_broadcast(lowering, node->inputs[0]) ? 1 : 0;
    Task task = task_new(TASK_COMPUTE, node, "pointwise");
    const Node *input = node->inputs[chained_input];
    task.input =
        node->input_count == 1 ? lowering_view(lowering, input) : lowering_slice(lowering, input);
    if (node->op == &lookup_operator)
        task.epilogue.lookup = node;
    else if (node->op == &affine_operator && epilogue_can_rescale(node))
        task.epilogue.rescaled = node;
    else
        combine_with(lowering, &task, node, chained_input);
    lower_with_followers(lowering, task, task.input.bits, NULL);
}

// Of two branches that meet, the later one takes the combination along, and the earlier one is
// stored. So a convolution with wide codes lets a narrow branch go first.
static bool waits_for_other_branch(const Lowering *lowering, const Node *node) {
    const Node *reader = lowering_only_reader(lowering, node);
    if (node->op != &conv_operator || !reader || reader->op != &elementwise_operator)
        return false;
    const Node *other = reader->inputs[reader->inputs[0] == node];
    return !can_follow(lowering, node, reader) && node_planes(node) > node_planes(other);
}

void lower_layer(Lowering *lowering, const Node *node) {
    if (waits_for_other_branch(lowering, node))
        return;
    for (int k = 0; k < node->input_count; k++)
        if (node->inputs[k]->op == &conv_operator &&
            !lowering_forms(lowering, node->inputs[k])->is_done) {
            lower_conv(lowering, node->inputs[k]); // it has waited, and now takes this node along
            return;
        }
    if (node->op == &conv_operator)
        lower_conv(lowering, node);
    else if (node->op == &product_operator)
        lower_product(lowering, node);
    else if (pooled_channels_source(lowering, node))
        pool_channels(lowering, node, pooled_channels_source(lowering, node));
    else if (node->op == &pool_operator)
        lower_pool(lowering, node);
    else
        lower_pointwise(lowering, node);
}
