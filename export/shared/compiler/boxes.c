#include "export/shared/compiler/boxes.h"

#include "ir/ops/gather.h"

enum { MOST_AXIS_LOOPS = MOST_BOX_LOOPS / 3 };

// Some positions of one axis. Its result steps count those positions.
typedef struct {
    int first;
    int64_t source; // or GATHER_FILL
    BoxLoop loops[MOST_AXIS_LOOPS];
    int loop_count;
} AxisRun;

// The least period after which the offsets repeat with a constant added; `count` if there is none.
static int find_period(const int32_t *offsets, int count) {
    for (int period = 1; period <= count / 2; period++) {
        if (count % period)
            continue;
        int i = period;
        while (i < count && offsets[i] - offsets[i - period] == offsets[period] - offsets[0])
            i++;
        if (i == count)
            return period;
    }
    return count;
}

// For a stretch of the axis that is all fills, or has none.
static void add_runs(const int32_t *offsets, int first, int count, GArray *runs) {
    AxisRun run = {0};
    for (int period; (period = find_period(offsets + first, count)) < count; count = period)
        run.loops[run.loop_count++] =
            (BoxLoop){count / period, offsets[first + period] - offsets[first], period};
    for (int i = first, end = first + count; i < end;) {
        int length = 1;
        int64_t step = i + 1 < end ? offsets[i + 1] - offsets[i] : 0;
        while (i + length < end && offsets[i + length] - offsets[i + length - 1] == step)
            length++;
        AxisRun even = run;
        even.first = i;
        even.source = offsets[i];
        even.loops[even.loop_count++] = (BoxLoop){length, step, 1};
        g_array_append_val(runs, even);
        i += length;
    }
}

static GArray *axis_runs(const int32_t *offsets, int count) {
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(AxisRun));
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && (offsets[end] == GATHER_FILL) == (offsets[first] == GATHER_FILL))
            end++;
        add_runs(offsets, first, end - first, runs);
    }
    return runs;
}

// `runs` and `elements` are those of the rows, the columns and the channels.
static Box join_runs(const AxisRun *const runs[3], const int64_t elements[3]) {
    Box box = {0};
    for (int axis = 0; axis < 3; axis++)
        box.is_fill |= runs[axis]->source == GATHER_FILL;
    for (int axis = 0; axis < 3; axis++) {
        const AxisRun *run = runs[axis];
        bool is_channels = axis == 2; // fill codes differ only by channel
        box.result += run->first * elements[axis];
        box.source += box.is_fill ? is_channels * run->first : run->source;
        for (int i = 0; i < run->loop_count; i++) {
            BoxLoop loop = run->loops[i];
            if (box.is_fill)
                loop.source_step = is_channels * loop.result_step;
            loop.result_step *= elements[axis];
            if (loop.count > 1)
                box.loops[box.loop_count++] = loop;
        }
    }
    return box;
}

void gather_visit_boxes(const Node *node, BoxVisitor *visit, void *context) {
    const Gather *gather = node->params;
    Shape shape = node->shape;
    g_autoptr(GArray) rows = axis_runs(gather->row_offsets, shape.height);
    g_autoptr(GArray) columns = axis_runs(gather->column_offsets, shape.width);
    g_autoptr(GArray) channels = axis_runs(gather->channel_offsets, shape.channels);
    const int64_t elements[] = {(int64_t)shape.width * shape.channels, shape.channels, 1};
    for (guint y = 0; y < rows->len; y++)
        for (guint x = 0; x < columns->len; x++)
            for (guint c = 0; c < channels->len; c++) {
                const AxisRun *runs[] = {&g_array_index(rows, AxisRun, y),
                                         &g_array_index(columns, AxisRun, x),
                                         &g_array_index(channels, AxisRun, c)};
                Box box = join_runs(runs, elements);
                visit(context, &box);
            }
}
