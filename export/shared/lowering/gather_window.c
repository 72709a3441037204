#include "export/shared/lowering/gather_window.h"

#include "export/shared/lowering/tasks.h"
#include "ir/ops/gather.h"

enum { MOST_PHASES = 8 }; // along one axis

// One of a gather's tables, and the axis of the input that it should move along.
typedef struct {
    const int32_t *offsets;
    int count;
    int extent;       // of the input
    int64_t elements; // from one of its positions to the next
} GatherAxis;

// Offset i is (i / phases * stride - pad) * elements + rests[i % phases], or a fill outside the
// input.
typedef struct {
    WindowAxis window;
    int phases;
    int64_t rests[MOST_PHASES];
    bool is_padded;
} AxisMatch;

static bool match_phases(GatherAxis axis, int phases, AxisMatch *match) {
    int first = 0;
    while (first < axis.count && axis.offsets[first] == GATHER_FILL)
        first++;
    if (first % phases || first + phases > axis.count)
        return false;
    int64_t position = axis.offsets[first] / axis.elements;
    int64_t stride = 1;
    if (first + phases < axis.count && axis.offsets[first + phases] != GATHER_FILL)
        stride = axis.offsets[first + phases] / axis.elements - position;
    int64_t pad = first / phases * stride - position;
    if (stride < 1 || pad > INT32_MAX / 2)
        return false;
    *match = (AxisMatch){.window = {1, (int)stride, 1, (int)pad}, .phases = phases};
    for (int i = 0; i < phases; i++)
        match->rests[i] = axis.offsets[first + i] - position * axis.elements;
    for (int i = 0; i < axis.count; i++) {
        position = i / phases * stride - pad;
        bool is_inside = position >= 0 && position < axis.extent;
        int64_t expected = position * axis.elements + match->rests[i % phases];
        if (is_inside != (axis.offsets[i] != GATHER_FILL) ||
            (is_inside && axis.offsets[i] != expected))
            return false;
        match->is_padded |= !is_inside;
    }
    return true;
}

static bool match_axis(GatherAxis axis, AxisMatch *match) {
    for (int phases = 1; phases <= MOST_PHASES; phases++)
        if (axis.count % phases == 0 && match_phases(axis, phases, match))
            return true;
    return false;
}

// NULL if a channel comes from another pixel than the axes say, or a fill would need two codes in
// one channel of the input.
static int *list_sources(const Node *node, const AxisMatch *rows, const AxisMatch *columns) {
    const Gather *gather = node->params;
    int channels = node->shape.channels, input_channels = node->inputs[0]->shape.channels;
    int phases = rows->phases * columns->phases;
    g_autofree int *sources = g_new(int, (gsize)phases *channels);
    g_autofree int *readers = g_new0(int, input_channels); // each one's number plus one
    for (int i = 0; i < phases * channels; i++) {
        int phase = i / channels, c = i % channels;
        int64_t source = gather->channel_offsets[c] + rows->rests[phase / columns->phases] +
                         columns->rests[phase % columns->phases];
        sources[i] = gather->channel_offsets[c] == GATHER_FILL ? NONE : (int)source;
        if (gather->channel_offsets[c] == GATHER_FILL)
            continue;
        if (source < 0 || source >= input_channels)
            return NULL;
        if ((rows->is_padded || columns->is_padded) && readers[source] &&
            gather->fill_codes[readers[source] - 1] != gather->fill_codes[c])
            return NULL;
        readers[source] = c + 1;
    }
    return g_steal_pointer(&sources);
}

bool gather_as_window(const Node *node, GatherWindow *result) {
    const Gather *gather = node->params;
    Shape input = node->inputs[0]->shape;
    GatherAxis row_axis = {gather->row_offsets, node->shape.height, input.height,
                           (int64_t)input.width * input.channels};
    GatherAxis column_axis = {gather->column_offsets, node->shape.width, input.width,
                              input.channels};
    AxisMatch rows, columns;
    if (!match_axis(row_axis, &rows) || !match_axis(column_axis, &columns))
        return false;
    *result = (GatherWindow){.window = {rows.window, columns.window},
                             .row_phases = rows.phases,
                             .column_phases = columns.phases,
                             .sources = list_sources(node, &rows, &columns),
                             .is_padded = rows.is_padded || columns.is_padded};
    return result->sources != NULL;
}

static bool is_progression(const int32_t *offsets, int count, int step) {
    for (int i = 0; i < count; i++)
        if (offsets[i] != i * step)
            return false;
    return true;
}

bool gather_is_broadcast(const Node *node) {
    const Gather *gather = node->params;
    return shape_size(node->inputs[0]->shape) == node->shape.channels &&
           is_progression(gather->row_offsets, node->shape.height, 0) &&
           is_progression(gather->column_offsets, node->shape.width, 0) &&
           is_progression(gather->channel_offsets, node->shape.channels, 1);
}
