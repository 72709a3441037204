#include "ir/quant/calibration/unseen_rows.h"

#include "ir/ops/affine.h"
#include "ir/ops/embedding.h"
#include "ir/whole_inputs.h"

// Each row is tried in all places of a sample, and in every second place.
enum { MOST_ROWS = 24, SPACINGS = 2 };

// A row is unusual if its mean squared distance from the channels' ranges is more than this, in
// squared widths of those ranges. The ranges' margins cover less.
static const double least_excess = 0.002;

typedef struct {
    int input;
    double index; // as the input holds it
    double excess;
} Row;

typedef struct {
    Samples base;
    const Graph *graph;
    const Samples *samples;
    GArray *rows;
} UnseenRows;

static double excess_of(const float *row, const ChannelProfile *profile, int channels) {
    double sum = 0;
    for (int c = 0; c < channels; c++) {
        double distance = row[c] - range_nearest(profile[c].seen, row[c]);
        double widths = distance / greater(range_width(profile[c].seen), 1e-20);
        sum += widths * widths;
    }
    return sum / channels;
}

// The number of the input that holds an embedding's indices, or -1. They are what it holds plus
// `offset`. Offsets that differ between columns count as the first.
static int find_input(const Graph *graph, const Node *embedding, double *offset) {
    const Node *node = embedding->inputs[0];
    for (; node_traits(node).moves || node->op == &affine_operator; node = node->inputs[0])
        if (node->op == &affine_operator)
            *offset += ((const Affine *)node->params)->bias[0];
    for (guint i = 0; i < graph->inputs->len; i++)
        if (graph_input(graph, i)->node == node)
            return (int)i;
    return -1;
}

static void add_unusual_rows(const QuantState *state, const Node *node, GArray *rows) {
    const Embedding *embedding = node->params;
    int channels = node->shape.channels;
    double offset = 0;
    int input = find_input(state->graph, node, &offset);
    for (int index = 0; input >= 0 && index < embedding->rows; index++) {
        Row row = {input, index - offset,
                   excess_of(embedding->values + (int64_t)index * channels,
                             quant_tensor(state, node)->profile, channels)};
        if (row.excess > least_excess)
            g_array_append_val(rows, row);
    }
}

static int most_unusual_first(const void *a, const void *b) {
    return compare_numbers(((const Row *)b)->excess, ((const Row *)a)->excess);
}

static bool read_with_row(const Samples *samples, int64_t sample, int input, float *values,
                          GError **error) {
    const UnseenRows *unseen = (const UnseenRows *)samples;
    const Samples *real = unseen->samples;
    if (!real->read(real, sample % real->count, input, values, error))
        return false;
    const Port *port = graph_input(unseen->graph, input);
    Row row = g_array_index(unseen->rows, Row, sample / SPACINGS);
    int64_t spacing = 1 + sample % SPACINGS;
    for (int64_t i = 0; row.input == input && i < shape_size(port->node->shape); i += spacing)
        values[i] = (float)row.index;
    port_make_valid(port, values);
    return true;
}

static void free_unseen_rows(Samples *samples) {
    g_array_unref(((UnseenRows *)samples)->rows);
    g_free(samples);
}

Samples *unseen_rows_new(const QuantState *state) {
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Row));
    for (guint id = 0; id < state->graph->nodes->len; id++)
        if (graph_node(state->graph, id)->op == &embedding_operator)
            add_unusual_rows(state, graph_node(state->graph, id), rows);
    if (rows->len == 0)
        return NULL;
    g_array_sort(rows, most_unusual_first);
    int64_t count = (int64_t)MIN(rows->len, MOST_ROWS) * SPACINGS;
    UnseenRows *unseen = g_new(UnseenRows, 1);
    *unseen = (UnseenRows){{.count = count, .read = read_with_row, .free = free_unseen_rows},
                           state->graph,
                           state->samples,
                           g_steal_pointer(&rows)};
    return &unseen->base;
}
