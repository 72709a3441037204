// The descriptor of o2h_softmax.
#include "ir/ops/softmax.h"

#include "base/integers.h"
#include "export/units/kinds.h"
#include "export/units/parts/parts.h"
#include "export/units/parts/pixelwise.h"
#include "export/units/parts/rescale.h"

// An o2h_power: a bit of its result, with the shifter, and the registers of the shift.
LOGIC_COST(power_bit, .luts = 1.8, .ffs = 2);
LOGIC_COST(power_shift, .ffs = 10);
// o2h_logarithm: a bit of the total's whole part, in the search for its highest one; a bit of the
// fraction; that bit in the shifter, for each bit of the exponent; and a bit of the exponent.
LOGIC_COST(logarithm_whole_bit, .luts = 1, .ffs = 1);
LOGIC_COST(logarithm_fraction_bit, .luts = 1, .ffs = 3);
LOGIC_COST(logarithm_shifter_bit, .luts = 0.5);
LOGIC_COST(logarithm_exponent_bit, .ffs = 4);

enum { POWER_BITS = SOFTMAX_ONE_BIT + 1, POWER_STAGES = 3, LOGARITHM_STAGES = 4 };

static void list_plans(const Node *node, const PlanRules *rules G_GNUC_UNUSED, GArray *plans) {
    if (node->op != &softmax_operator)
        return;
    const Softmax *softmax = node->params;
    for (int lanes = 1; lanes; lanes = more_lanes(lanes, node->shape.channels)) {
        Plan plan = pixelwise_plan(&softmax_unit, node->shape, lanes, 0);
        // Each later pass waits for a reduction, replays the pixel and adds or subtracts.
        int pass = channel_reduce_latency(lanes) + (int)plan.step_cycles + 1;
        plan.latency = 2 * pass + POWER_STAGES * (softmax->logarithm ? 1 : 2) + LOGARITHM_STAGES -
                       1 + sum_stream_latency(node);
        g_array_append_val(plans, plan);
    }
    pixelwise_list_copies(node->shape, plans);
}

// An o2h_replay: a memory and three counters.
static void describe_replay(Instance *instance, const char *name, int64_t depth, int width) {
    instance_ram(instance, name, depth, width, 1);
    for (int counter = 0; counter < 3; counter++)
        counter_describe(instance, depth);
}

static void describe_table(Instance *instance, const char *name, const int32_t *table,
                           int fraction_bits, int width, int copies) {
    Image *image = instance_roms(instance, name, 1 << fraction_bits, width, copies);
    for (int i = 0; image && i < 1 << fraction_bits; i++)
        image_put(image, i, 0, width, table[i]);
}

static void describe(const Unit *unit, Instance *instance) {
    const Softmax *softmax = unit->node->params;
    Beat beat = unit->plan.in;
    int in_bits = unit->node->inputs[0]->format.bits;
    int fraction_bits = softmax->fraction_bits;
    instance_set(instance, "CHANNELS", beat.period);
    instance_set(instance, "IN_BITS", in_bits);
    instance_set(instance, "FRACTION_BITS", fraction_bits);
    instance_set(instance, "GUARD_BITS", softmax->guard_bits);
    instance_set(instance, "ONE_BIT", SOFTMAX_ONE_BIT);
    instance_set(instance, "LOGARITHM", softmax->logarithm);

    int growth = unsigned_bits(beat.period); // bits that a sum over the channels adds
    int exponent_bits = unsigned_bits(growth);
    int level_bits = MAX(in_bits + softmax->guard_bits, exponent_bits + fraction_bits) + 1;
    int64_t depth = unit->plan.step_cycles + channel_reduce_latency(beat.lanes);
    channel_reduce_describe(instance, beat, in_bits, false);
    channel_reduce_describe(instance, beat, SOFTMAX_ONE_BIT + growth, true);
    describe_replay(instance, "CODES", depth, beat.lanes * in_bits);
    describe_replay(instance, "DISTANCES", depth + POWER_STAGES + LOGARITHM_STAGES - 1,
                    beat.lanes * in_bits);
    int difference_bits = beat.lanes * (in_bits + level_bits);
    instance_logic(instance, &adder_bit, difference_bits);
    instance_logic(instance, &register_bit, difference_bits + in_bits);
    pipeline_describe(instance, 2 * (1 + POWER_STAGES) + LOGARITHM_STAGES);

    int powers = beat.lanes * (softmax->logarithm ? 1 : 2);
    describe_table(instance, "POWER", softmax->power_table, fraction_bits, POWER_BITS, powers);
    instance_logic(instance, &power_bit, powers * POWER_BITS);
    instance_logic(instance, &power_shift, powers);
    describe_table(instance, "LOG", softmax->log_table, fraction_bits, fraction_bits + 1, 1);
    instance_logic(instance, &logarithm_whole_bit, growth);
    instance_logic(instance, &logarithm_fraction_bit, fraction_bits);
    instance_logic(instance, &logarithm_shifter_bit, fraction_bits * exponent_bits);
    instance_logic(instance, &logarithm_exponent_bit, exponent_bits);
    int result_bits = softmax->logarithm ? level_bits : POWER_BITS;
    sum_stream_describe(instance, unit, 1, (RescaleInput){.sum_bits = result_bits + 1});
}

const UnitKind softmax_unit = {
    .module = "softmax", .list_plans = list_plans, .describe = describe, .is_copied = true};
