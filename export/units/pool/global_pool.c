// The descriptor of o2h_global_pool: pooling whose window is the whole input.
#include "base/integers.h"
#include "export/units/kinds.h"
#include "export/units/parts/parts.h"
#include "export/units/parts/pixelwise.h"
#include "export/units/parts/rescale.h"
#include "export/units/parts/result_queue.h"
#include "ir/ops/pool.h"

// A bit of the running values that are kept in registers, in the gate that clears it for a frame.
LOGIC_COST(global_pool_clear_bit, .luts = 1);
// The handshake, the valid bits, and the flags for the first and the last pixel.
LOGIC_COST(global_pool_control, .luts = 4, .ffs = 9);

enum { STAGES = 3 };
// A running value takes this many cycles to come round through a memory.
enum { LEAST_BEATS_IN_MEMORY = 4 };

static bool covers(WindowAxis axis, int size) {
    return axis.pad == 0 && axis.size == size && window_span(axis) == size;
}

static void list_plans(const Node *node, const PlanRules *rules G_GNUC_UNUSED, GArray *plans) {
    if (node->op != &pool_operator || shape_pixels(node->shape) != 1)
        return;
    const Pool *pool = node->params;
    Shape in = node->inputs[0]->shape;
    if (!covers(pool->window.rows, in.height) || !covers(pool->window.columns, in.width))
        return;
    int latency = STAGES + (pool->kind == POOL_SUM ? sum_stream_latency(node) : QUEUE_LATENCY);
    pixelwise_list_plans(&global_pool_unit, in, latency, plans);

    // The tree would take the idle lanes of a short beat for pixels.
    for (int pixels = 2; pixels <= most_beat_pixels(in); pixels++) {
        if (shape_pixels(in) % pixels != 0)
            continue;
        Plan plan =
            multi_pixel_plan(&global_pool_unit, in, pixels, latency + reduce_tree_latency(pixels));
        plan.out = (Beat){in.channels, in.channels};
        g_array_append_val(plans, plan);
    }
}

static void describe(const Unit *unit, Instance *instance) {
    const Pool *pool = unit->node->params;
    bool sums = pool->kind == POOL_SUM;
    const Node *input = unit->node->inputs[0];
    int lanes = unit->plan.out.lanes;
    int beat_pixels = unit->plan.in.lanes / lanes;
    int beats = (int)unit->plan.step_cycles;
    int in_bits = input->format.bits;
    int level_bits = in_bits, total_bits = in_bits;
    if (sums) {
        level_bits = unpack_describe(instance, "LEVEL_BITS", input, unit->plan.in.lanes);
        total_bits = unsigned_bits(shape_pixels(input->shape) * ((1 << level_bits) - 1));
    }
    int width = lanes * total_bits;
    instance_set(instance, "BEATS", beats);
    instance_set(instance, "BEAT_PIXELS", beat_pixels);
    instance_set(instance, "PIXELS", unit->plan.steps);
    instance_set(instance, "IN_BITS", in_bits);
    instance_set(instance, "SUM", sums);
    instance_set(instance, "TOTAL_BITS", total_bits);
    instance_logic(instance, &global_pool_control, 1);
    counter_describe(instance, beats);
    counter_describe(instance, unit->plan.steps);
    instance_logic(instance, sums ? &adder_bit : &maximum_bit, width);
    instance_logic(instance, &register_bit, width + unit->plan.in.lanes * (in_bits + level_bits));
    reduce_tree_describe(instance, beat_pixels, level_bits, sums, lanes);

    if (beats >= LEAST_BEATS_IN_MEMORY) {
        instance_ram(instance, "TOTALS", beats, width, 1);
        counter_describe(instance, beats);
        instance_logic(instance, &register_bit, width);
    } else {
        instance->activation_bits += beats * width;
        instance_logic(instance, &global_pool_clear_bit, width);
        instance_logic(instance, &register_bit, (beats - 1) * width);
    }
    if (sums) {
        sum_stream_describe(instance, unit, beats, (RescaleInput){.sum_bits = total_bits + 1});
    } else {
        instance_set(instance, "LANES", lanes);
        instance_set(instance, "OUT_BITS", in_bits);
        beat_queue_describe(instance, unit);
    }
}

static int64_t makes(const Unit *unit, int64_t step) {
    return step == unit->plan.steps - 1 ? unit->node->shape.channels : 0;
}

const UnitKind global_pool_unit = {
    .module = "global_pool", .list_plans = list_plans, .describe = describe, .makes = makes};
