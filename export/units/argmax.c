// The descriptor of o2h_argmax.
#include "ir/ops/argmax.h"

#include "base/integers.h"
#include "export/units/kinds.h"
#include "export/units/parts/parts.h"
#include "export/units/parts/pixelwise.h"
#include "export/units/parts/result_queue.h"

// A bit of the channel number, in the counter at the input and the adder at the output.
LOGIC_COST(argmax_index_bit, .ffs = 1);

static void list_plans(const Node *node, const PlanRules *rules G_GNUC_UNUSED, GArray *plans) {
    if (node->op != &argmax_operator)
        return;
    Shape shape = node->inputs[0]->shape;
    for (int lanes = 1; lanes; lanes = more_lanes(lanes, shape.channels)) {
        int latency = channel_reduce_latency(lanes) + QUEUE_LATENCY;
        Plan plan = pixelwise_plan(&argmax_unit, shape, lanes, latency);
        plan.out = (Beat){1, 1};
        g_array_append_val(plans, plan);
    }
    pixelwise_list_copies(shape, plans);
}

static void describe(const Unit *unit, Instance *instance) {
    const ArgMax *argmax = unit->node->params;
    Beat beat = unit->plan.in;
    int in_bits = unit->node->inputs[0]->format.bits;
    int index_bits = unsigned_bits(beat.period - 1);
    instance_set(instance, "LANES", beat.lanes);
    instance_set(instance, "CHANNELS", beat.period);
    instance_set(instance, "IN_BITS", in_bits);
    instance_set(instance, "OUT_BITS", unit->node->format.bits);
    instance_set(instance, "LAST_WINS", argmax->last_wins);
    channel_reduce_describe(instance, beat, in_bits + index_bits, false);
    instance_logic(instance, &argmax_index_bit, index_bits);
    // A pixel needs its credit from its first beat on.
    int64_t beats = ceil_div(beat.period, beat.lanes);
    CreditUse use = {.width = unit->node->format.bits,
                     .beats = 1,
                     .period = beats,
                     .pipeline = beats - 1 + channel_reduce_latency(beat.lanes)};
    result_queue_describe(instance, use);
}

const UnitKind argmax_unit = {
    .module = "argmax", .list_plans = list_plans, .describe = describe, .is_copied = true};
