#include "export/units/gather/gather_plan.h"

#include "export/units/kinds.h"
#include "export/units/parts/pixelwise.h"
#include "export/units/parts/result_queue.h"
#include "ir/ops/gather.h"

// Each pixel of a beat has a multiplexer over two words, so this bounds its inputs.
enum { MOST_WORD_ITEMS = 32 };

static bool is_all_fill(const int32_t *offsets, int count) {
    for (int i = 0; i < count; i++)
        if (offsets[i] != GATHER_FILL)
            return false;
    return true;
}

// A result that is all fill keeps pace with its input by reading the first word in vain.
static bool is_blank(const Node *node) {
    const Gather *gather = node->params;
    return is_all_fill(gather->row_offsets, node->shape.height) ||
           is_all_fill(gather->column_offsets, node->shape.width) ||
           is_all_fill(gather->channel_offsets, node->shape.channels);
}

static int64_t common_divisor(int64_t divisor, const int32_t *offsets, int count) {
    for (int i = 0; i < count; i++)
        divisor = gcd(divisor, MAX(offsets[i], 0));
    return divisor;
}

// Whether each beat of `lanes` channels is all fill, or one aligned word of `in_lanes` codes.
static bool beats_are_words(const Node *node, int lanes, int in_lanes) {
    const int32_t *offsets = ((const Gather *)node->params)->channel_offsets;
    for (int c = 0; c < node->shape.channels; c++) {
        int32_t first = offsets[c - c % lanes];
        if (first == GATHER_FILL ? offsets[c] != GATHER_FILL
                                 : first % in_lanes != 0 || offsets[c] != first + c % in_lanes)
            return false;
    }
    return true;
}

typedef struct {
    GatherAxis rows, columns, channels;
} Axes;

// A step starts a cycle after its input has come.
static int latency(const Plan *plan) {
    int stages = plan->beat_pixels > 1 ? 4 : 3; // from the read to the queue
    return 1 + stages + QUEUE_LATENCY;
}

static void add_plan(const Node *node, const Axes *axes, int lanes, int in_lanes, GArray *plans) {
    Shape in = node->inputs[0]->shape;
    Plan plan = pixelwise_plan(&gather_unit, node->shape, lanes, 0);
    plan.latency = latency(&plan);
    plan.in = (Beat){in_lanes, in.channels % in_lanes == 0 ? in.channels : shape_size(in)};
    int64_t words = ceil_div(gather_axis_highest(&axes->channels) + 1, in_lanes);
    GatherPlan details = {.rows = axes->rows,
                          .columns = axes->columns,
                          .first_channel = gather_axis_lowest(&axes->channels),
                          .channel_end = words * in_lanes,
                          .item = in_lanes};
    plan_list_add(plans, plan, &details, sizeof details);
}

// The fewest codes, dividing `alignment`, of which one aligned run holds all the channels that a
// pixel reads. 0 if there is no such run.
static int whole_pixel_item(const GatherAxis *channels, int64_t alignment) {
    int64_t lowest = gather_axis_lowest(channels), highest = gather_axis_highest(channels);
    for (int64_t item = highest - lowest + 1; item <= MIN(alignment, MAX_LANES); item++)
        if (alignment % item == 0 && lowest / item == highest / item)
            return (int)item;
    return 0;
}

// Finds where the window of each beat of a row starts, and returns the greatest distance from a
// window's start to a column that is read from it. No window reaches past the highest column.
static int32_t place_windows(const GatherAxis *columns, int pixels, int32_t *starts) {
    int beats = (int)ceil_div(columns->count, pixels);
    int32_t reach = 0;
    for (int beat = 0; beat < beats; beat++) {
        int first = beat * pixels;
        GatherAxis own =
            gather_axis_survey(columns->offsets + first, MIN(pixels, columns->count - first));
        starts[beat] = (int32_t)gather_axis_lowest(&own);
        reach = MAX(reach, (int32_t)gather_axis_highest(&own) - starts[beat]);
    }
    for (int beat = 0; beat < beats; beat++)
        starts[beat] = MIN(starts[beat], (int32_t)gather_axis_highest(columns) - reach);
    return reach;
}

// Adds a plan for the narrowest words that hold a window, and for wider ones while the input would
// be slower than the result.
static void add_multi_pixel_plans(const Node *node, const Axes *axes, int item, int pixels,
                                  GArray *plans) {
    Shape shape = node->shape;
    int64_t in_size = shape_size(node->inputs[0]->shape);
    int beats = (int)ceil_div(shape.width, pixels);
    size_t size = sizeof(GatherPlan) + beats * sizeof(int32_t);
    g_autofree GatherPlan *details = g_malloc0(size);
    int32_t reach = place_windows(&axes->columns, pixels, details->window_starts);
    details->rows = axes->rows;
    details->item = item;
    details->first_channel = gather_axis_lowest(&axes->channels) / item * item;
    details->channel_end = details->first_channel + reach + item;

    Plan plan = multi_pixel_plan(&gather_unit, shape, pixels, 0);
    plan.steps = (int64_t)shape.height * beats;
    plan.out.period = (int64_t)shape.width * shape.channels;
    plan.latency = latency(&plan);
    for (int word = 2 * item; word <= MIN(MOST_WORD_ITEMS * item, MAX_LANES); word *= 2) {
        if (word < reach)
            continue;
        plan.in = (Beat){word, in_size};
        plan_list_add(plans, plan, details, size);
        GatherPlan *kept = (GatherPlan *)g_array_index(plans, Plan, plans->len - 1).details;
        kept->columns = gather_axis_survey(kept->window_starts, beats);
        if (beat_count(plan.in, in_size) <= plan.steps)
            break;
    }
}

void gather_list_plans(const Node *node, const PlanRules *rules G_GNUC_UNUSED, GArray *plans) {
    if (node->op != &gather_operator)
        return;
    const Gather *gather = node->params;
    Shape shape = node->shape;
    bool blank = is_blank(node);
    const Axes axes = {gather_axis_survey(blank ? NULL : gather->row_offsets, shape.height),
                       gather_axis_survey(blank ? NULL : gather->column_offsets, shape.width),
                       gather_axis_survey(blank ? NULL : gather->channel_offsets, shape.channels)};
    for (int lanes = 1; lanes; lanes = more_lanes(lanes, shape.channels))
        if (beats_are_words(node, lanes, 1))
            add_plan(node, &axes, lanes, 1, plans);

    int64_t alignment =
        common_divisor(shape_size(node->inputs[0]->shape), gather->row_offsets, shape.height);
    alignment = common_divisor(alignment, gather->column_offsets, shape.width);
    for (int lanes = 2; lanes <= MIN(alignment, MAX_LANES); lanes++)
        if (alignment % lanes == 0 && beats_are_words(node, lanes, lanes))
            add_plan(node, &axes, lanes, lanes, plans);

    int item = blank ? 0 : whole_pixel_item(&axes.channels, alignment);
    for (int pixels = 2; item && pixels <= MIN(most_beat_pixels(shape), shape.width); pixels++)
        add_multi_pixel_plans(node, &axes, item, pixels, plans);
}

int64_t gather_needs(const Unit *unit, int input G_GNUC_UNUSED, int64_t step) {
    const GatherPlan *details = gather_plan(unit);
    int y = (int)(step / details->columns.count);
    int x = (int)(step % details->columns.count);
    int64_t earlier_row = gather_axis_highest_until(&details->rows, y - 1);
    int64_t row = gather_axis_offset(&details->rows, y);
    int64_t column = gather_axis_highest_until(&details->columns, x);
    int64_t end = 0;
    if (earlier_row != GATHER_FILL)
        end = earlier_row + gather_axis_highest(&details->columns) + details->channel_end;
    if (row != GATHER_FILL && column != GATHER_FILL)
        end = MAX(end, row + column + details->channel_end);
    // Items arrive in whole words.
    int word = unit->plan.in.lanes;
    return MIN(ceil_div(end, word) * word, shape_size(unit->node->inputs[0]->shape));
}

// From the lowest offset that a row of the result reads to the highest.
static int64_t row_span(const GatherPlan *details) {
    return gather_axis_highest(&details->columns) - gather_axis_lowest(&details->columns);
}

// The lowest row offset from row `y` on. After the last row, the end of what any row reads.
static int64_t row_floor(const GatherPlan *details, int y) {
    return gather_axis_lowest_from(&details->rows, y,
                                   gather_axis_highest(&details->rows) + row_span(details));
}

int64_t gather_column_floor(const GatherPlan *details, int x) {
    return gather_axis_lowest_from(&details->columns, x, gather_axis_highest(&details->columns));
}

bool gather_frees_inside(const GatherPlan *details, int y) {
    int64_t row = gather_axis_offset(&details->rows, y);
    return row != GATHER_FILL && row + row_span(details) <= row_floor(details, y + 1);
}

int64_t gather_floor(const GatherPlan *details, int y, int x) {
    return row_floor(details, y) +
           gather_column_floor(details, gather_frees_inside(details, y) ? x : 0) +
           details->first_channel;
}

int64_t gather_frees(const Unit *unit, int input G_GNUC_UNUSED, int64_t step) {
    if (step == unit->plan.steps - 1)
        return shape_size(unit->node->inputs[0]->shape);
    const GatherPlan *details = gather_plan(unit);
    return gather_floor(details, (int)((step + 1) / details->columns.count),
                        (int)((step + 1) % details->columns.count));
}
