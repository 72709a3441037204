// Many models compute queries, keys and values with one dense layer, and slice its result. As
// layers of their own they take the same MACs, and each has its own width and scale.
#include "ir/ops/conv.h"
#include "ir/ops/gather.h"
#include "ir/ops/product.h"
#include "ir/passes/rewrite.h"
#include "ir/quant/transformers/editing.h"
#include "ir/quant/transformers/steps.h"

// By id: whether the node's values reach a product without passing another layer with weights.
static bool *find_paths_to_products(const Graph *graph) {
    bool *leads = g_new0(bool, graph->nodes->len);
    for (guint id = graph->nodes->len; id-- > 0;) {
        const Node *node = graph_node(graph, id);
        for (int k = 0; k < node->input_count; k++)
            leads[node->inputs[k]->id] |=
                node->op == &product_operator || (leads[id] && node->op != &conv_operator);
    }
    return leads;
}

// The offsets of a gather along one of its three sides.
typedef struct {
    int32_t *offsets;
    int count;
} Side;

enum { GATHER_SIDES = 3 };

static void list_sides(const Node *node, Side *sides) {
    const Gather *gather = node->params;
    sides[0] = (Side){gather->row_offsets, node->shape.height};
    sides[1] = (Side){gather->column_offsets, node->shape.width};
    sides[2] = (Side){gather->channel_offsets, node->shape.channels};
}

// The channels of a conv that one gather reads.
typedef struct {
    Node *gather;
    int count;
    int *places; // [channel of the conv]: its place among them, or -1
} Slice;

static void mark_source(void *context, int channel G_GNUC_UNUSED, int input G_GNUC_UNUSED,
                        int source_channel) {
    ((int *)context)[source_channel] = 0;
}

static Slice slice_of(Node *gather) {
    int channels = gather->inputs[0]->shape.channels;
    Slice slice = {gather, 0, g_new(int, channels)};
    for (int c = 0; c < channels; c++)
        slice.places[c] = -1;
    gather->op->sources(gather, mark_source, slice.places);
    for (int c = 0; c < channels; c++)
        if (slice.places[c] == 0)
            slice.places[c] = slice.count++;
    return slice;
}

static void clear_slice(void *slice) {
    g_free(((Slice *)slice)->places);
}

// Where an element of the conv's result lies in that of the slice alone.
static int64_t sliced_position(const Slice *slice, int64_t position) {
    int channels = slice->gather->inputs[0]->shape.channels;
    return position / channels * slice->count + slice->places[position % channels];
}

// The gather's offsets for reading the slice alone. Each side's offset is taken from the line
// through the first element. NULL if their sums do not give all other elements.
static Gather *sliced_offsets(const Slice *slice) {
    Side sides[GATHER_SIDES];
    list_sides(slice->gather, sides);
    const Gather *old = slice->gather->params;
    int64_t origin = gather_source(old, 0, 0, 0);
    int32_t *offsets[GATHER_SIDES];
    bool is_valid = true;
    for (int s = 0; s < GATHER_SIDES; s++) {
        offsets[s] = g_new(int32_t, sides[s].count);
        int64_t base = s + 1 < GATHER_SIDES ? sliced_position(slice, origin) : 0;
        for (int i = 0; i < sides[s].count; i++) {
            int64_t position = origin + sides[s].offsets[i] - sides[s].offsets[0];
            offsets[s][i] = (int32_t)(sliced_position(slice, position) - base);
            is_valid &= offsets[s][i] >= 0;
        }
    }
    Gather gather = {offsets[0], offsets[1], offsets[2], 0, NULL};
    for (int y = 0; y < sides[0].count; y++)
        for (int x = 0; x < sides[1].count; x++)
            for (int c = 0; c < sides[2].count; c++)
                is_valid &= gather_source(&gather, y, x, c) ==
                            sliced_position(slice, gather_source(old, y, x, c));
    for (int s = 0; !is_valid && s < GATHER_SIDES; s++)
        g_free(offsets[s]);
    return is_valid ? g_memdup2(&gather, sizeof gather) : NULL;
}

static Node *append_sliced_conv(Graph *graph, const Node *node, const Slice *slice, guint number) {
    const Conv *whole = node->params;
    int64_t depth = conv_depth(node);
    Conv *conv = g_new(Conv, 1);
    *conv = (Conv){.window = whole->window,
                   .groups = 1,
                   .weights = g_new(float, depth * slice->count),
                   .bias = g_new(float, slice->count),
                   .weight_scale = whole->weight_scale ? g_new(double, slice->count) : NULL};
    for (int c = 0; c < node->shape.channels; c++) {
        int place = slice->places[c];
        if (place < 0)
            continue;
        memcpy(conv->weights + place * depth, whole->weights + c * depth, depth * sizeof(float));
        conv->bias[place] = whole->bias[c];
        if (conv->weight_scale)
            conv->weight_scale[place] = whole->weight_scale[c];
    }
    g_autofree char *suffix = g_strdup_printf("part%u", number);
    Shape shape = {node->shape.height, node->shape.width, slice->count};
    return append_node(graph, node, suffix, &conv_operator, shape, node->inputs[0], conv);
}

// The number of the first slice with the same channels as slice `index`, or -1 if an earlier one
// has only some of them.
static int first_twin(const GArray *slices, guint index, int channels) {
    const int *own = g_array_index(slices, Slice, index).places;
    for (guint i = 0; i < index; i++) {
        const int *other = g_array_index(slices, Slice, i).places;
        if (memcmp(own, other, channels * sizeof *own) == 0)
            return (int)i;
        for (int c = 0; c < channels; c++)
            if (own[c] >= 0 && other[c] >= 0)
                return -1;
    }
    return (int)index;
}

static void split_conv(Graph *graph, const Node *node, const GPtrArray *readers) {
    int channels = node->shape.channels;
    g_autoptr(GArray) slices = g_array_new(FALSE, FALSE, sizeof(Slice));
    g_array_set_clear_func(slices, clear_slice);
    for (guint i = 0; i < readers->len; i++) {
        Node *reader = readers->pdata[i];
        if (!is_plain(reader, &gather_operator) || gather_fills(reader))
            return;
        Slice slice = slice_of(reader);
        g_array_append_val(slices, slice);
        if (slice.count == channels || first_twin(slices, i, channels) < 0)
            return;
    }
    g_autofree Node **parts = g_new0(Node *, slices->len);
    for (guint i = 0; i < slices->len; i++) {
        const Slice *slice = &g_array_index(slices, Slice, i);
        Gather *offsets = sliced_offsets(slice);
        if (!offsets)
            continue;
        int twin = first_twin(slices, i, channels);
        if (!parts[twin])
            parts[twin] = append_sliced_conv(graph, node, slice, twin + 1);
        rewrite_operator(slice->gather, &gather_operator, offsets);
        slice->gather->inputs[0] = parts[twin];
    }
}

void split_projections(Graph *graph) {
    g_autofree bool *leads = find_paths_to_products(graph);
    g_autoptr(GPtrArray) lists = graph_list_readers(graph);
    for (guint id = 0; id < lists->len; id++) {
        const Node *node = graph_node(graph, id);
        const Conv *conv = node->params;
        if (leads[id] && is_plain(node, &conv_operator) && conv->groups == 1 && !conv->pad_values)
            split_conv(graph, node, readers_of(lists, node));
    }
}
