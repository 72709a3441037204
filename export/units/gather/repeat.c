// The descriptor of o2h_repeat: a gather that takes the input's codes in order, and gives each to
// several neighbouring channels. That is how a value per pixel, or per head, is broadcast.
#include "export/units/kinds.h"
#include "export/units/parts/parts.h"
#include "export/units/parts/pixelwise.h"
#include "ir/ops/gather.h"

// Whether the offsets start at 0, and rise by `stride` after every `run` of them.
static bool rises(const int32_t *offsets, int count, int run, int64_t stride) {
    for (int i = 0; i < count; i++)
        if (offsets[i] != i / run * stride)
            return false;
    return true;
}

// How often the gather repeats each code; 0 if it does anything else.
static int count_copies(const Node *node) {
    const Gather *gather = node->params;
    Shape shape = node->shape;
    int64_t in_size = shape_size(node->inputs[0]->shape);
    int64_t share = in_size / shape_pixels(shape); // the codes that make one pixel
    if (share * shape_pixels(shape) != in_size || shape.channels % share != 0)
        return 0;
    int copies = (int)(shape.channels / share);
    bool repeats = rises(gather->row_offsets, shape.height, 1, share * shape.width) &&
                   rises(gather->column_offsets, shape.width, 1, share) &&
                   rises(gather->channel_offsets, shape.channels, copies, 1);
    return repeats ? copies : 0;
}

static void list_plans(const Node *node, const PlanRules *rules G_GNUC_UNUSED, GArray *plans) {
    int copies = node->op == &gather_operator ? count_copies(node) : 0;
    if (copies < 2)
        return;
    Shape runs = {1, (int)shape_size(node->inputs[0]->shape), copies};
    for (int lanes = 1; lanes; lanes = more_lanes(lanes, copies)) {
        Plan plan = pixelwise_plan(&repeat_unit, runs, lanes, 0);
        plan.in = (Beat){1, 1};
        g_array_append_val(plans, plan);
    }
}

static void describe(const Unit *unit, Instance *instance) {
    instance_set(instance, "LANES", unit->plan.out.lanes);
    instance_set(instance, "BEATS", unit->plan.step_cycles);
    instance_set(instance, "IN_BITS", unit->node->inputs[0]->format.bits);
    instance_set(instance, "OUT_BITS", unit->node->format.bits);
    counter_describe(instance, unit->plan.step_cycles);
}

const UnitKind repeat_unit = {.module = "repeat", .list_plans = list_plans, .describe = describe};
