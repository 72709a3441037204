// The descriptor of o2h_run_pool. It builds the two forms that a reduction over channels has in the
// graph: a pool over each whole row of a tensor with one channel, and a dense layer with one output
// whose weights are all the same.
#include "export/units/kinds.h"
#include "export/units/parts/parts.h"
#include "export/units/parts/pixelwise.h"
#include "export/units/parts/rescale.h"
#include "export/units/parts/result_queue.h"
#include "ir/ops/conv.h"
#include "ir/ops/pool.h"

static bool is_point(WindowAxis axis) {
    return axis.size == 1 && axis.stride == 1 && axis.pad == 0;
}

static bool pools_rows(const Node *node) {
    Window window = ((const Pool *)node->params)->window;
    Shape in = node->inputs[0]->shape;
    return shape_equal(node->shape, (Shape){in.height, 1, 1}) && is_point(window.rows) &&
           window.columns.pad == 0 && window.columns.size == in.width &&
           window_span(window.columns) == in.width;
}

// What the rescale must multiply the plain sum of the codes by.
static int64_t sum_multiplier(const Node *node) {
    int weight = node->op == &conv_operator ? ((const Conv *)node->params)->weight_codes[0] : 1;
    return (int64_t)node->rescale.channels[0].multiplier * weight;
}

static bool sums_channels(const Node *node) {
    const Conv *conv = node->params;
    Shape in = node->inputs[0]->shape;
    if (!shape_equal(node->shape, (Shape){in.height, in.width, 1}) ||
        !is_point(conv->window.rows) || !is_point(conv->window.columns))
        return false;
    for (int c = 1; c < in.channels; c++)
        if (conv->weight_codes[c] != conv->weight_codes[0])
            return false;
    return ABS(sum_multiplier(node)) <= INT32_MAX;
}

static bool sums(const Node *node) {
    return node->op == &conv_operator || ((const Pool *)node->params)->kind == POOL_SUM;
}

// A copy of a node that sums, whose rescale also stands for its weights. It points to `rescale`.
static Node without_weights(const Node *node, ChannelRescale *rescale) {
    *rescale = node->rescale.channels[0];
    rescale->multiplier = (int32_t)sum_multiplier(node);
    Node plain = *node;
    plain.rescale.channels = rescale;
    return plain;
}

static int result_latency(const Node *node) {
    if (!sums(node))
        return QUEUE_LATENCY;
    ChannelRescale rescale;
    Node plain = without_weights(node, &rescale);
    return sum_stream_latency(&plain);
}

static void list_plans(const Node *node, const PlanRules *rules G_GNUC_UNUSED, GArray *plans) {
    bool is_run_pool = node->op == &pool_operator
                           ? pools_rows(node)
                           : node->op == &conv_operator && sums_channels(node);
    if (!is_run_pool)
        return;
    int runs = (int)shape_size(node->shape);
    Shape shape = {1, runs, (int)(shape_size(node->inputs[0]->shape) / runs)};
    for (int lanes = 1; lanes; lanes = more_lanes(lanes, shape.channels)) {
        int latency = channel_reduce_latency(lanes) + result_latency(node);
        Plan plan = pixelwise_plan(&run_pool_unit, shape, lanes, latency);
        plan.out = (Beat){1, 1};
        g_array_append_val(plans, plan);
    }
}

static void describe(const Unit *unit, Instance *instance) {
    const Node *node = unit->node;
    Beat beat = unit->plan.in;
    int level_bits = node->inputs[0]->format.bits, total_bits = level_bits;
    if (sums(node)) {
        level_bits = unpack_describe(instance, "LEVEL_BITS", node->inputs[0], beat.lanes);
        total_bits = unsigned_bits(beat.period * ((1 << level_bits) - 1));
    }
    instance_set(instance, "IN_LANES", beat.lanes);
    instance_set(instance, "RUN", beat.period);
    instance_set(instance, "IN_BITS", node->inputs[0]->format.bits);
    instance_set(instance, "SUM", sums(node));
    instance_set(instance, "TOTAL_BITS", total_bits);
    instance_set(instance, "OUT_BITS", node->format.bits);
    counter_describe(instance, unit->plan.step_cycles);
    channel_reduce_describe(instance, beat, level_bits, sums(node));
    if (sums(node)) {
        ChannelRescale rescale;
        Node plain = without_weights(node, &rescale);
        RescaleInput total = {.map = {.lanes = 1, .rows = 1}, .sum_bits = total_bits + 1};
        rescale_describe(instance, &plain, &total);
    }
    // A run needs its credit from its first beat on.
    int64_t beats = unit->plan.step_cycles;
    CreditUse use = {.width = node->format.bits,
                     .beats = 1,
                     .period = beats,
                     .pipeline = beats - 1 + unit->plan.latency - QUEUE_LATENCY};
    result_queue_describe(instance, use);
}

const UnitKind run_pool_unit = {
    .module = "run_pool", .list_plans = list_plans, .describe = describe};
