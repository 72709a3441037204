// The descriptor of o2h_pool. The details of its plans are a Sweep.
#include "ir/ops/pool.h"
#include "export/units/conv/drain.h"
#include "export/units/kinds.h"
#include "export/units/parts/parts.h"
#include "export/units/parts/pixelwise.h"
#include "export/units/parts/rescale.h"
#include "export/units/parts/result_queue.h"

// A bit of a lane's running sum or maximum and of the finished one, with what combines them.
LOGIC_COST(pool_sum_bit, .luts = 1, .ffs = 2);
LOGIC_COST(pool_maximum_bit, .luts = 2, .ffs = 2);

static const Sweep *pool_sweep(const Unit *unit) {
    return unit->plan.details;
}

static void list_plans(const Node *node, const PlanRules *rules G_GNUC_UNUSED, GArray *plans) {
    if (node->op != &pool_operator)
        return;
    const Pool *pool = node->params;
    int channels = node->shape.channels;
    int taps = window_taps(pool->window);
    Sweep sweep = sweep_new(node, pool->window, pool->pad_codes);
    for (int lanes = 1; lanes; lanes = more_lanes(lanes, channels)) {
        sweep.lanes = lanes;
        sweep.groups = (int)ceil_div(channels, lanes);
        Plan plan = {.kind = &pool_unit,
                     .steps = shape_pixels(node->shape),
                     .step_cycles = (int64_t)taps * sweep.groups,
                     .in = {lanes, channels},
                     .out = {drain_lanes(lanes, 1, taps), channels},
                     .tile_pixels = 1,
                     .fold_channels = lanes};
        plan.latency = sweep_latency(&sweep) + drain_latency(&plan) + QUEUE_LATENCY;
        if (pool->kind == POOL_SUM)
            plan.latency += rescale_latency(node);
        plan_list_add(plans, plan, &sweep, sizeof sweep);
    }
}

static void describe(const Unit *unit, Instance *instance) {
    const Node *node = unit->node;
    const Pool *pool = node->params;
    bool maximum = pool->kind == POOL_MAX;
    const Sweep *sweep = pool_sweep(unit);
    Drain drain = drain_new(unit);
    int bits = node->inputs[0]->format.bits;
    if (!maximum) {
        int level_bits = unpack_describe(instance, "LEVEL_BITS", node->inputs[0], sweep->lanes);
        bits = signed_bits(0, ((1LL << level_bits) - 1) * window_taps(pool->window));
    }
    instance_set(instance, "MAXIMUM", maximum);
    instance_set(instance, "SUM_BITS", bits);
    instance_set(instance, "OUT_BITS", node->format.bits);
    sweep_describe(sweep, 1, unit, instance);
    instance_logic(instance, maximum ? &pool_maximum_bit : &pool_sum_bit, sweep->lanes * bits);
    drain_describe(&drain, sweep, bits, instance);
    drain_describe_queue(unit, sweep, instance);
    if (!maximum)
        rescale_describe(instance, node, &(RescaleInput){drain_map(&drain), bits, NULL, 0});
}

static int64_t needs(const Unit *unit, int input G_GNUC_UNUSED, int64_t step) {
    return sweep_needs(pool_sweep(unit), step);
}

static int64_t frees(const Unit *unit, int64_t step) {
    return sweep_frees(pool_sweep(unit), step);
}

const UnitKind pool_unit = {
    .module = "pool",
    .list_plans = list_plans,
    .describe = describe,
    .shows_busy = true,
    .needs = needs,
    .frees = frees,
};
