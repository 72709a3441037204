#include "export/shared/lowering/gather_window.h"

#include "ir/ops/gather.h"

// Each phase and each tap may take instructions and weights of its own.
enum { MOST_PHASES = 32, MOST_PHASES_TIMES_TAPS = 64 };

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

// Lets the axis's window reach the tap. False if that would leave the input.
static bool cover_tap(GatherAxis axis, AxisMatch *match, int tap) {
    WindowAxis *window = &match->window;
    window->size = MAX(window->size, tap + 1);
    int64_t last = (int64_t)(axis.count / match->phases - 1) * window->stride - window->pad + tap;
    return tap == 0 || (!match->is_padded && last < axis.extent);
}

// NULL if a channel comes from before the pixel that the axes say, or from beyond the input's edge.
static Source *list_sources(const Node *node, const GatherAxis axes[2], AxisMatch *rows,
                            AxisMatch *columns) {
    const Gather *gather = node->params;
    int channels = node->shape.channels;
    int phases = rows->phases * columns->phases;
    g_autofree Source *sources = g_new(Source, (gsize)phases * channels);
    for (int i = 0; i < phases * channels; i++) {
        int phase = i / channels, c = i % channels;
        sources[i] = (Source){.channel = NONE};
        if (gather->channel_offsets[c] == GATHER_FILL)
            continue;
        int64_t offset = gather->channel_offsets[c] + rows->rests[phase / columns->phases] +
                         columns->rests[phase % columns->phases];
        sources[i] = (Source){.channel = (int)(offset % axes[1].elements),
                              .tap_row = (int)(offset / axes[0].elements),
                              .tap_column = (int)(offset % axes[0].elements / axes[1].elements)};
        if (offset < 0 || !cover_tap(axes[0], rows, sources[i].tap_row) ||
            !cover_tap(axes[1], columns, sources[i].tap_column))
            return NULL;
    }
    return g_steal_pointer(&sources);
}

// Padding has one code for each channel of the input, so all that read it must want the same fill.
static bool fills_agree(const Node *node, const GatherWindow *match) {
    const Code *fill_codes = ((const Gather *)node->params)->fill_codes;
    int channels = node->shape.channels;
    g_autofree int *readers =
        g_new0(int, node->inputs[0]->shape.channels); // each one's number plus one
    for (int i = 0; i < match->row_phases * match->column_phases * channels; i++) {
        int source = match->sources[i].channel, c = i % channels;
        if (source == NONE)
            continue;
        if (readers[source] && fill_codes[readers[source] - 1] != fill_codes[c])
            return false;
        readers[source] = c + 1;
    }
    return true;
}

bool gather_as_window(const Node *node, Shape input, GatherWindow *result) {
    const Gather *gather = node->params;
    const GatherAxis axes[] = {
        {gather->row_offsets, node->shape.height, input.height,
         (int64_t)input.width * input.channels},
        {gather->column_offsets, node->shape.width, input.width, input.channels}};
    AxisMatch rows, columns;
    if (!match_axis(axes[0], &rows) || !match_axis(axes[1], &columns) ||
        rows.phases * columns.phases > MOST_PHASES_TIMES_TAPS)
        return false;
    g_autofree Source *sources = list_sources(node, axes, &rows, &columns);
    GatherWindow match = {.window = {rows.window, columns.window},
                          .row_phases = rows.phases,
                          .column_phases = columns.phases,
                          .sources = sources,
                          .is_padded = rows.is_padded || columns.is_padded};
    if (!sources || (match.is_padded && !fills_agree(node, &match)) ||
        (int64_t)rows.phases * columns.phases * window_taps(match.window) > MOST_PHASES_TIMES_TAPS)
        return false;
    sources = NULL;
    *result = match;
    return true;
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
