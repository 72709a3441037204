// Gets rid of gathers and reshapes: as the padding of a window, as the order of a conv's weights,
// or as part of one another. A gather that stays is given less to buffer.
#include "ir/ops/concat.h"
#include "ir/ops/conv.h"
#include "ir/ops/gather.h"
#include "ir/ops/pool.h"
#include "ir/ops/reshape.h"
#include "ir/passes/rewrite.h"

static bool counts_up(const int32_t *offsets, int count, int64_t step) {
    for (int i = 0; i < count; i++)
        if (offsets[i] != i * step)
            return false;
    return true;
}

// Whether a gather's pixels start where they would in a tensor of `channels` channels.
static bool keeps_pixels(const Node *node, int channels) {
    const Gather *gather = node->params;
    return shape_pixels(node->shape) * channels == shape_size(node->inputs[0]->shape) &&
           counts_up(gather->row_offsets, node->shape.height,
                     (int64_t)node->shape.width * channels) &&
           counts_up(gather->column_offsets, node->shape.width, channels);
}

// Whether each pixel of a gather reads only its own pixel of the input, so that the hardware needs
// no buffer.
static bool stays_within_pixels(const Node *node, int channels) {
    const Gather *gather = node->params;
    for (int c = 0; c < node->shape.channels; c++)
        if (gather->channel_offsets[c] >= channels)
            return false;
    return keeps_pixels(node, channels);
}

bool drop_identity_move(Rewriter *rewriter, Node *node) {
    int channels = node->shape.channels;
    if ((node->op == &concat_operator && node->input_count == 1) ||
        (node->op == &gather_operator && keeps_pixels(node, channels) &&
         counts_up(((const Gather *)node->params)->channel_offsets, channels, 1))) {
        rewrite_operator(node, &reshape_operator, NULL);
        return true;
    }
    if (node->op != &reshape_operator)
        return false;
    if (node->inputs[0]->op == &reshape_operator)
        rewrite_input(rewriter, node, 0, node->inputs[0]->inputs[0]);
    else if (shape_equal(node->shape, node->inputs[0]->shape))
        rewrite_bypass(rewriter, node);
    else
        return false;
    return true;
}

// If the offsets are some fill, then a whole axis of `length` in order, then only fill: how much
// fill comes first. Otherwise -1.
static int leading_fill(const int32_t *offsets, int count, int length, int64_t step) {
    int before = 0;
    while (before < count && offsets[before] == GATHER_FILL)
        before++;
    if (before + length > count || !counts_up(offsets + before, length, step))
        return -1;
    for (int i = before + length; i < count; i++)
        if (offsets[i] != GATHER_FILL)
            return -1;
    return before;
}

// Makes the conv's padding read `fill`. Returns false if it already has padding of another value.
static bool pad_conv_with(Node *node, float fill) {
    Conv *conv = node->params;
    int channels = node->inputs[0]->shape.channels;
    for (int c = 0; c < channels && window_is_padded(node, conv->window); c++)
        if (conv_pad_value(conv, c) != fill)
            return false;
    g_clear_pointer(&conv->pad_values, g_free);
    if (fill != 0)
        conv->pad_values = g_new(float, channels);
    for (int c = 0; fill != 0 && c < channels; c++)
        conv->pad_values[c] = fill;
    return true;
}

// Whether every position of the window holds at least one element of the input.
static bool always_meets_input(WindowAxis axis, int input, int output) {
    return axis.dilation == 1 && axis.pad < axis.size &&
           (int64_t)(output - 1) * axis.stride - axis.pad < input;
}

// A maximum ignores its padding, so the fill must never win.
static bool pool_can_pad(Rewriter *rewriter, const Node *node, const Node *source, Window window,
                         float fill) {
    if (((const Pool *)node->params)->kind == POOL_SUM)
        return fill == 0;
    for (int c = 0; c < source->shape.channels; c++)
        if (fill > fmax(levels_of(rewriter, source)[c].range.low, -1e30))
            return false;
    return always_meets_input(window.rows, source->shape.height, node->shape.height) &&
           always_meets_input(window.columns, source->shape.width, node->shape.width);
}

bool fold_padding(Rewriter *rewriter, Node *node) {
    bool is_conv = node->op == &conv_operator;
    if ((!is_conv && node->op != &pool_operator) || node->inputs[0]->op != &gather_operator)
        return false;
    const Node *padded = node->inputs[0];
    const Gather *gather = padded->params;
    Node *source = padded->inputs[0];
    Shape shape = source->shape;
    int top = leading_fill(gather->row_offsets, padded->shape.height, shape.height,
                           (int64_t)shape.width * shape.channels);
    int left =
        leading_fill(gather->column_offsets, padded->shape.width, shape.width, shape.channels);
    if (top < 0 || left < 0 || padded->shape.channels != shape.channels ||
        !counts_up(gather->channel_offsets, shape.channels, 1))
        return false;
    Window *window = is_conv ? &((Conv *)node->params)->window : &((Pool *)node->params)->window;
    Window wider = *window;
    wider.rows.pad += top;
    wider.columns.pad += left;
    bool takes_fill = is_conv ? pad_conv_with(node, gather->fill)
                              : pool_can_pad(rewriter, node, source, wider, gather->fill);
    if (!takes_fill)
        return false;
    *window = wider;
    rewrite_input(rewriter, node, 0, source);
    return true;
}

static bool is_permutation(const int32_t *offsets, int count) {
    g_autofree bool *seen = g_new0(bool, count);
    for (int i = 0; i < count; i++) {
        if (offsets[i] < 0 || offsets[i] >= count || seen[offsets[i]])
            return false;
        seen[offsets[i]] = true;
    }
    return true;
}

// Moves element c of each run of `count` values to place order[c].
static void scatter_runs(float *values, int64_t runs, const int32_t *order, int count) {
    for (int64_t run = 0; run < runs; run++, values += count) {
        g_autofree float *old = g_memdup2(values, count * sizeof *values);
        for (int c = 0; c < count; c++)
            values[order[c]] = old[c];
    }
}

bool fold_channel_order(Rewriter *rewriter, Node *node) {
    if (node->op != &conv_operator || node->inputs[0]->op != &gather_operator)
        return false;
    Conv *conv = node->params;
    Node *input = node->inputs[0];
    const int32_t *order = ((const Gather *)input->params)->channel_offsets;
    int channels = input->shape.channels;
    bool can_skip = shape_equal(input->shape, input->inputs[0]->shape);
    if (conv->groups > 1 || !keeps_pixels(input, channels) || !is_permutation(order, channels) ||
        !(can_skip || has_one_reader(rewriter, input)))
        return false;
    scatter_runs(conv->weights, (int64_t)node->shape.channels * window_taps(conv->window), order,
                 channels);
    if (conv->pad_values)
        scatter_runs(conv->pad_values, 1, order, channels);
    if (can_skip) {
        rewrite_input(rewriter, node, 0, input->inputs[0]);
    } else {
        rewrite_operator(input, &reshape_operator, NULL);
        g_clear_pointer(&rewriter->levels[input->id], g_free);
    }
    return true;
}

// Where element `index` of a gather or a reshape comes from.
static int64_t source_of(const Node *node, int64_t index) {
    if (index == GATHER_FILL || node->op == &reshape_operator)
        return index;
    int pixel = (int)index / node->shape.channels;
    return gather_source(node->params, pixel / node->shape.width, pixel % node->shape.width,
                         (int)index % node->shape.channels);
}

// A move of a gather's result, with at most a reshape in between.
typedef struct {
    const Node *outer, *inner;
} MovePair;

static int64_t source_through(MovePair pair, int64_t index) {
    return source_of(pair.inner, source_of(pair.outer, index));
}

// The offsets of one axis of the merged gather: the sources of the line through the element
// `anchor`, less the smallest of them. `base` moves by the distance from the anchor's source to
// that smallest one.
static int32_t *axis_offsets(MovePair pair, int64_t anchor, int64_t stride, int length,
                             int64_t *base) {
    int32_t *offsets = g_new(int32_t, length);
    int64_t start = anchor - anchor / stride % length * stride;
    int64_t least = INT32_MAX;
    for (int i = 0; i < length; i++) {
        offsets[i] = (int32_t)source_through(pair, start + i * stride);
        if (offsets[i] != GATHER_FILL)
            least = MIN(least, offsets[i]);
    }
    for (int i = 0; i < length; i++)
        if (offsets[i] != GATHER_FILL)
            offsets[i] -= (int32_t)least;
    *base += least - source_through(pair, anchor);
    return offsets;
}

static void add_to_offsets(int32_t *offsets, int length, int64_t amount) {
    for (int i = 0; i < length; i++)
        if (offsets[i] != GATHER_FILL)
            offsets[i] += (int32_t)amount;
}

// Makes the gather `merged` do the work of both moves. It takes the offsets along three lines
// through the first element that is not fill, and returns whether their sums give every other
// element too.
static bool compose(MovePair pair, Node *merged) {
    Shape shape = merged->shape;
    Shape source = pair.inner->inputs[0]->shape;
    int64_t size = shape_size(shape);
    int64_t anchor = 0;
    while (anchor < size && source_through(pair, anchor) == GATHER_FILL)
        anchor++;
    if (anchor == size)
        return false;
    Gather *gather = merged->params;
    int64_t base = source_through(pair, anchor);
    int64_t row = (int64_t)source.width * source.channels;
    gather->row_offsets =
        axis_offsets(pair, anchor, (int64_t)shape.width * shape.channels, shape.height, &base);
    gather->column_offsets = axis_offsets(pair, anchor, shape.channels, shape.width, &base);
    gather->channel_offsets = axis_offsets(pair, anchor, 1, shape.channels, &base);
    if (base < 0)
        return false;
    add_to_offsets(gather->row_offsets, shape.height, base - base % row);
    add_to_offsets(gather->column_offsets, shape.width, base % row - base % source.channels);
    add_to_offsets(gather->channel_offsets, shape.channels, base % source.channels);
    for (int64_t i = 0; i < size; i++)
        if (source_of(merged, i) != source_through(pair, i))
            return false;
    return true;
}

static bool merge_pair(Rewriter *rewriter, Node *node, const Node *inner, bool is_shared) {
    const Gather *outer_params = node->params; // NULL for a reshape
    const Gather *inner_params = inner->params;
    bool outer_fills = outer_params && gather_fills(node);
    if (outer_fills && gather_fills(inner) && outer_params->fill != inner_params->fill)
        return false;
    Gather *gather = g_new0(Gather, 1);
    gather->fill = outer_fills ? outer_params->fill : inner_params->fill;
    Node merged = {.op = &gather_operator,
                   .input_count = 1,
                   .inputs = inner->inputs,
                   .shape = node->shape,
                   .params = gather};
    // A gather that others need too is only worth repeating if that takes no buffer. One that takes
    // none must not get one for the sake of a reshape, which is free.
    int channels = inner->inputs[0]->shape.channels;
    bool must_be_cheap = is_shared || (!outer_params && stays_within_pixels(inner, channels));
    if (!compose((MovePair){node, inner}, &merged) ||
        (must_be_cheap && !stays_within_pixels(&merged, channels))) {
        rewrite_operator(&merged, NULL, NULL); // frees its params
        return false;
    }
    rewrite_input(rewriter, node, 0, inner->inputs[0]);
    rewrite_operator(node, &gather_operator, gather);
    return true;
}

bool merge_moves(Rewriter *rewriter, Node *node) {
    if (node->op != &gather_operator && node->op != &reshape_operator)
        return false;
    Node *input = node->inputs[0];
    Node *inner = input->op == &reshape_operator ? input->inputs[0] : input;
    bool is_shared = !has_one_reader(rewriter, input) || !has_one_reader(rewriter, inner);
    if (inner->op == &gather_operator && merge_pair(rewriter, node, inner, is_shared))
        return true;
    // Offsets count through the input as if it were flat, so a reshape in front changes nothing.
    if (node->op != &gather_operator || inner == input ||
        !stays_within_pixels(node, inner->shape.channels))
        return false;
    rewrite_input(rewriter, node, 0, inner);
    return true;
}

static bool are_pixel_starts(const int32_t *offsets, int count, int channels) {
    for (int i = 0; i < count; i++)
        if (offsets[i] == GATHER_FILL || offsets[i] % channels != 0)
            return false;
    return true;
}

// Whether a gather only puts whole pixels of its input in other places, and drops none.
static bool rearranges_pixels(const Node *node) {
    const Gather *gather = node->params;
    Shape shape = node->shape, source = node->inputs[0]->shape;
    return shape.channels == source.channels && shape_pixels(shape) >= shape_pixels(source) &&
           counts_up(gather->channel_offsets, shape.channels, 1) &&
           are_pixel_starts(gather->row_offsets, shape.height, shape.channels) &&
           are_pixel_starts(gather->column_offsets, shape.width, shape.channels) &&
           !keeps_pixels(node, shape.channels);
}

static bool shrinks_each_pixel(const Node *node) {
    Window window = ((const Conv *)node->params)->window;
    Shape shape = node->shape, input = node->inputs[0]->shape;
    return window_taps(window) == 1 && window.rows.stride == 1 && window.columns.stride == 1 &&
           !window_is_padded(node, window) && shape.height == input.height &&
           shape.width == input.width && shape.channels < input.channels;
}

static void rescale_offsets(int32_t *offsets, int count, int from_channels, int to_channels) {
    for (int i = 0; i < count; i++)
        offsets[i] = offsets[i] / from_channels * to_channels;
}

bool shrink_before_gather(Rewriter *rewriter, Node *node) {
    if (node->op != &conv_operator || node->inputs[0]->op != &gather_operator)
        return false;
    Node *first = node->inputs[0];
    if (!has_one_reader(rewriter, first) || !shrinks_each_pixel(node) || !rearranges_pixels(first))
        return false;
    Node conv = *node, moved = *first;
    Gather *gather = moved.params;
    int channels = conv.shape.channels;
    rescale_offsets(gather->row_offsets, moved.shape.height, moved.shape.channels, channels);
    rescale_offsets(gather->column_offsets, moved.shape.width, moved.shape.channels, channels);
    moved.shape.channels = channels; // the first of the channel offsets stay right
    conv.shape.height = moved.inputs[0]->shape.height;
    conv.shape.width = moved.inputs[0]->shape.width;

    // The two trade places in the graph.
    conv.id = first->id;
    conv.inputs = first->inputs;
    moved.id = node->id;
    moved.inputs = node->inputs;
    *first = conv;
    *node = moved;
    g_clear_pointer(&rewriter->levels[first->id], g_free);
    g_clear_pointer(&rewriter->levels[node->id], g_free);
    return true;
}
