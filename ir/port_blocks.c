#include "ir/port_blocks.h"

#include "ir/ops/gather.h"
#include "ir/ops/reshape.h"

// One axis of the image, among the elements of the port in the model's order.
typedef struct {
    int64_t size, stride;
} ImageAxis;

// Whether the axis starts between two digits of the layout or cuts one evenly. If all axes do, an
// element's position in the node is a sum of one term for each of them.
static bool suits_layout(const Port *port, ImageAxis axis) {
    int64_t below = 1;
    for (int digit = port->layout_rank - 1; digit >= 0; digit--) {
        int64_t through = below * port->layout_dims[digit];
        if (axis.stride <= through)
            return axis.stride % below == 0 && through % axis.stride == 0;
        below = through;
    }
    return false;
}

static int64_t offset_at(const Port *port, ImageAxis axis, int64_t index) {
    return port_node_position(port, index * axis.stride);
}

// Whether each run of `block` places along the axis lies `distance` beyond the one before.
static bool repeats(const Port *port, ImageAxis axis, int block, int64_t distance) {
    for (int64_t i = block; i < axis.size; i++)
        if (offset_at(port, axis, i) != offset_at(port, axis, i - block) + distance)
            return false;
    return true;
}

static PortBlocks *find_blocks(const Port *port, bool is_planar) {
    const int64_t *dims = port->dims;
    const ImageAxis axes[] = {{dims[0], dims[1] * dims[2]}, {dims[1], dims[2]}, {dims[2], 1}};
    ImageAxis rows = axes[is_planar ? 1 : 0];
    ImageAxis columns = axes[is_planar ? 2 : 1];
    ImageAxis channels = axes[is_planar ? 0 : 2];
    Shape shape = port->node->shape;
    PortBlocks blocks = {.rows = (int)(rows.size / shape.height),
                         .columns = (int)(columns.size / shape.width),
                         .channels = (int)channels.size,
                         .is_planar = is_planar};
    if (blocks.rows < 2 || blocks.columns < 2 || port_blocks_size(&blocks) != shape.channels ||
        !suits_layout(port, axes[0]) || !suits_layout(port, axes[1]) ||
        !repeats(port, rows, blocks.rows, (int64_t)shape.width * shape.channels) ||
        !repeats(port, columns, blocks.columns, shape.channels))
        return NULL;

    // The layout reaches each element once, so the first block is the node's first pixel.
    blocks.sources = g_new(int32_t, shape.channels);
    int32_t *source = blocks.sources;
    for (int y = 0; y < blocks.rows; y++)
        for (int x = 0; x < blocks.columns; x++)
            for (int c = 0; c < blocks.channels; c++)
                *source++ = (int32_t)(offset_at(port, rows, y) + offset_at(port, columns, x) +
                                      offset_at(port, channels, c));
    return g_memdup2(&blocks, sizeof blocks);
}

PortBlocks *port_blocks_find(const Port *port) {
    // With a single row or column, any order at all would pass for blocks.
    if (port->rank != 3 || port->node->shape.height < 2 || port->node->shape.width < 2)
        return NULL;
    PortBlocks *planar = find_blocks(port, true);
    return planar ? planar : find_blocks(port, false);
}

void port_blocks_free(PortBlocks *blocks) {
    if (blocks)
        g_free(blocks->sources);
    g_free(blocks);
}

static bool has_one_format_per_channel(const Format *format, const PortBlocks *blocks) {
    for (int i = blocks->channels; i < port_blocks_size(blocks); i++) {
        int own = blocks->sources[i], first = blocks->sources[i % blocks->channels];
        if (format->scale[own] != format->scale[first] || format->zero[own] != format->zero[first])
            return false;
    }
    return true;
}

typedef struct {
    Graph *graph;
    const Node *source; // the port's node at first
    const PortBlocks *blocks;
    Node *last;
} Spreading;

// The channels of each of these nodes are whole pixels of the image.
static void add_move(Spreading *state, const Operator *op, const char *role, Shape shape,
                     void *params) {
    const Format *format = &state->source->format;
    g_autofree char *name = g_strconcat(state->source->name, "/", role, NULL);
    Node *node = graph_add(state->graph, op, name, shape, &state->last, 1, params);
    node->format = (Format){.bits = format->bits,
                            .scale = g_new(double, shape.channels),
                            .zero = g_new(int32_t, shape.channels)};
    for (int c = 0; c < shape.channels; c++) {
        node->format.scale[c] = format->scale[state->blocks->sources[c]];
        node->format.zero[c] = format->zero[state->blocks->sources[c]];
    }
    state->last = node;
}

static int32_t *multiples(int count, int step) {
    int32_t *offsets = g_new(int32_t, count);
    for (int i = 0; i < count; i++)
        offsets[i] = i * step;
    return offsets;
}

// A gather from the source's shape that keeps each element at its row, column and channel.
static Gather *plain_gather(Shape shape, Shape source) {
    Gather *gather = g_new0(Gather, 1);
    gather->row_offsets = multiples(shape.height, source.width * source.channels);
    gather->column_offsets = multiples(shape.width, source.channels);
    gather->channel_offsets = multiples(shape.channels, 1);
    gather->fill_codes = g_new0(Code, shape.channels);
    return gather;
}

// Sorts the channels of each pixel into the order of its block, which takes no buffer.
static void add_sorting(Spreading *state) {
    Shape shape = state->source->shape;
    const int32_t *sources = state->blocks->sources;
    bool is_sorted = true;
    for (int c = 0; c < shape.channels; c++)
        is_sorted &= sources[c] == c;
    if (is_sorted)
        return;
    Gather *gather = plain_gather(shape, shape);
    for (int c = 0; c < shape.channels; c++)
        gather->channel_offsets[c] = sources[c];
    add_move(state, &gather_operator, "blocks", shape, gather);
}

// Reads each row once for each row of its blocks. One row of a block counts as a pixel, so that the
// hardware moves it as one piece.
static void add_rows(Spreading *state) {
    const PortBlocks *blocks = state->blocks;
    Shape source = state->source->shape;
    int piece = blocks->columns * blocks->channels;
    Shape shape = {source.height * blocks->rows, source.width, piece};
    Gather *gather = plain_gather((Shape){0, shape.width, shape.channels}, source);
    gather->row_offsets = g_new(int32_t, shape.height);
    for (int y = 0; y < shape.height; y++)
        gather->row_offsets[y] =
            y / blocks->rows * source.width * source.channels + y % blocks->rows * piece;
    add_move(state, &gather_operator, "rows", shape, gather);
}

bool port_spread_blocks(Graph *graph, Port *port) {
    g_autoptr(PortBlocks) blocks = port_blocks_find(port);
    if (!blocks || !has_one_format_per_channel(&port->node->format, blocks))
        return false;
    Shape source = port->node->shape;
    Shape image = {source.height * blocks->rows, source.width * blocks->columns, blocks->channels};
    Spreading state = {graph, port->node, blocks, port->node};
    add_sorting(&state);
    add_rows(&state);
    add_move(&state, &reshape_operator, "image", image, NULL);

    port->node = state.last;
    port->layout_rank = 1;
    port->layout_dims[0] = shape_size(image);
    port->layout_strides[0] = 1;
    if (blocks->is_planar && image.channels > 1) {
        port->layout_rank = 2;
        port->layout_dims[0] = image.channels;
        port->layout_dims[1] = shape_pixels(image);
        port->layout_strides[1] = image.channels;
    }
    return true;
}
