// The descriptor of o2h_pool. The details of its plans are a Sweep.
//
// Plans take more channels at once until they have all, then more taps, and then more pixels. In
// any other order the input, which has one word to a beat, would hold them back.
#include "ir/ops/pool.h"
#include "export/units/conv/drain.h"
#include "export/units/kinds.h"
#include "export/units/parts/parts.h"
#include "export/units/parts/pixelwise.h"
#include "export/units/parts/rescale.h"
#include "export/units/parts/result_queue.h"

// A bit of a lane's running sum; and of its running maximum, with two comparators.
LOGIC_COST(pool_sum_bit, .luts = 1.1, .ffs = 1);
LOGIC_COST(pool_maximum_bit, .luts = 1.6, .ffs = 2.4);

static const Sweep *pool_sweep(const Unit *unit) {
    return unit->plan.details;
}

static bool sums(const Node *node) {
    const Pool *pool = node->params;
    return pool->kind == POOL_SUM;
}

static bool unpacks(const Node *node) {
    return sums(node) && node->inputs[0]->format.is_floating;
}

static int cycle_taps(const Sweep *sweep) {
    return sweep->tap_rows * sweep->tap_columns;
}

// Results that leave in a single beat need no o2h_drain.
static bool has_drain(const Node *node, const Plan *plan) {
    return plan->out.lanes < node->shape.channels;
}

// Of an o2h_pool_lane.
static int lane_latency(const Node *node, const Sweep *sweep) {
    int cycles = unpacks(node) + reduce_tree_latency(cycle_taps(sweep));
    if (sweep_window_cycles(sweep) > 1)
        cycles += sums(node) ? 1 : 2;
    return cycles;
}

static Plan plan_for(const Node *node, const Sweep *sweep) {
    int channels = node->shape.channels;
    int64_t passes = sweep_window_cycles(sweep);
    Plan plan = {.kind = &pool_unit,
                 .steps = sweep_tiles(sweep),
                 .step_cycles = passes * sweep->groups,
                 .in = sweep_input_beat(sweep, channels),
                 .beat_pixels = MAX(sweep->beat_pixels, sweep->pixels)};
    if (sweep->pixels > 1) {
        plan.out = (Beat){sweep->pixels * channels, (int64_t)sweep->output.width * channels};
    } else {
        plan.out = (Beat){drain_lanes(sweep->lanes, 1, passes), channels};
        plan.tile_pixels = 1;
        plan.fold_channels = sweep->lanes;
    }
    plan.latency = sweep_latency(sweep) + lane_latency(node, sweep) + QUEUE_LATENCY;
    if (has_drain(node, &plan))
        plan.latency += drain_latency(&plan);
    if (sums(node))
        plan.latency += rescale_latency(node);
    return plan;
}

// Lists the sweep, and with wider beats for as long as its input is slower than its windows.
static void list_beats(const Node *node, Sweep sweep, GArray *plans) {
    if (!sweep_choose_banks(&sweep))
        return;
    Plan plan;
    do {
        plan = plan_for(node, &sweep);
        plan_list_add(plans, plan, &sweep, sizeof sweep);
    } while (sweep_widen_input(&sweep, plan.steps * plan.step_cycles));
}

static void list_taps(const Node *node, Sweep sweep, GArray *plans) {
    int rows = sweep.window.rows.size, columns = sweep.window.columns.size;
    for (sweep.tap_rows = 1; sweep.tap_rows <= MIN(rows, MAX_BANKS); sweep.tap_rows++)
        for (sweep.tap_columns = 1; sweep.tap_columns <= MIN(columns, MAX_BANKS);
             sweep.tap_columns++)
            if (rows % sweep.tap_rows == 0 && columns % sweep.tap_columns == 0)
                list_beats(node, sweep, plans);
}

static void list_pixels(const Node *node, Sweep sweep, GArray *plans) {
    sweep.tap_rows = sweep.window.rows.size;
    sweep.tap_columns = sweep.window.columns.size;
    int most = MIN(most_beat_pixels(node->shape), sweep.output.width);
    for (int pixels = 2; pixels <= most; pixels++) {
        int64_t tiles = sweep_tiles(&sweep);
        sweep.pixels = sweep.windows = pixels;
        if (sweep_tiles(&sweep) < tiles && sweep_reads(&sweep) <= MAX_LANES)
            list_beats(node, sweep, plans);
    }
}

static void list_plans(const Node *node, const PlanRules *rules G_GNUC_UNUSED, GArray *plans) {
    if (node->op != &pool_operator)
        return;
    const Pool *pool = node->params;
    int channels = node->shape.channels;
    Sweep sweep = sweep_new(node, pool->window, pool->pad_codes);
    for (int lanes = 1; lanes; lanes = more_lanes(lanes, channels)) {
        sweep.lanes = lanes;
        sweep.groups = (int)ceil_div(channels, lanes);
        if (lanes < channels) {
            list_beats(node, sweep, plans);
        } else {
            list_taps(node, sweep, plans);
            list_pixels(node, sweep, plans);
        }
    }
}

// Returns the bits of a lane's result.
static int describe_lanes(const Node *node, const Sweep *sweep, Instance *instance) {
    int lanes = sweep->pixels * sweep->lanes, taps = cycle_taps(sweep);
    int level_bits = node->inputs[0]->format.bits, bits = level_bits;
    if (sums(node)) {
        level_bits = unpack_describe(instance, "LEVEL_BITS", node->inputs[0], lanes * taps);
        bits = signed_bits(0, ((1LL << level_bits) - 1) * window_taps(sweep->window));
    }
    instance_set(instance, "MAXIMUM", !sums(node));
    instance_set(instance, "PIXELS", sweep->pixels);
    instance_set(instance, "TAP_ROWS", sweep->tap_rows);
    instance_set(instance, "TAP_COLUMNS", sweep->tap_columns);
    instance_set(instance, "SUM_BITS", bits);
    if (unpacks(node))
        instance_logic(instance, &register_bit, lanes * taps * level_bits);
    reduce_tree_describe(instance, taps, level_bits, sums(node), lanes);
    if (sweep_window_cycles(sweep) > 1)
        instance_logic(instance, sums(node) ? &pool_sum_bit : &pool_maximum_bit, lanes * bits);
    return bits;
}

// The queue of a pool without a drain, in which a credit pays for the one beat of a tile.
static void describe_plain_queue(const Unit *unit, Instance *instance) {
    const Plan *plan = &unit->plan;
    const Sweep *sweep = pool_sweep(unit);
    int64_t last_read = sweep_credit_cycles(sweep) + plan->step_cycles - 1;
    int after_window = plan->latency - sweep_latency(sweep) - QUEUE_LATENCY;
    instance_set(instance, "OUT_LANES", plan->out.lanes);
    result_queue_describe(instance, (CreditUse){.width = plan->out.lanes * unit->node->format.bits,
                                                .beats = 1,
                                                .period = plan->step_cycles,
                                                .pipeline = last_read + after_window});
}

static void describe(const Unit *unit, Instance *instance) {
    const Node *node = unit->node;
    const Sweep *sweep = pool_sweep(unit);
    int bits = describe_lanes(node, sweep, instance);
    instance_set(instance, "OUT_BITS", node->format.bits);
    sweep_describe(sweep, 1, unit, instance);

    Drain drain;
    LaneMap map = {.lanes = unit->plan.out.lanes, .rows = 1};
    if (has_drain(node, &unit->plan)) {
        drain = drain_new(unit);
        map = drain_map(&drain);
        instance_logic(instance, &register_bit, sweep->lanes * bits);
        drain_describe(&drain, bits, instance);
        drain_describe_queue(unit, sweep, instance);
    } else {
        describe_plain_queue(unit, instance);
    }
    if (sums(node))
        rescale_describe(instance, node, &(RescaleInput){.map = map, .sum_bits = bits});
}

static char *explain(const Plan *plan) {
    const Sweep *sweep = plan->details;
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "%d ch", sweep->lanes);
    if (cycle_taps(sweep) > 1)
        g_string_append_printf(text, " x %d taps", cycle_taps(sweep));
    if (sweep->pixels > 1)
        g_string_append_printf(text, " x %d px", sweep->pixels);
    return g_string_free(text, FALSE);
}

static int64_t needs(const Unit *unit, int input G_GNUC_UNUSED, int64_t step) {
    return sweep_needs(pool_sweep(unit), step);
}

static int64_t makes(const Unit *unit, int64_t step) {
    return sweep_makes(pool_sweep(unit), step);
}

static int64_t frees(const Unit *unit, int input G_GNUC_UNUSED, int64_t step) {
    return sweep_frees(pool_sweep(unit), step);
}

const UnitKind pool_unit = {
    .module = "pool",
    .list_plans = list_plans,
    .describe = describe,
    .explain = explain,
    .shows_busy = true,
    .needs = needs,
    .makes = makes,
    .frees = frees,
};
