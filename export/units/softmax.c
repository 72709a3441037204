// The descriptor of o2h_softmax.
#include "ir/ops/softmax.h"

#include "base/integers.h"
#include "export/units/kinds.h"
#include "export/units/parts/parts.h"
#include "export/units/parts/pixelwise.h"
#include "export/units/parts/rescale.h"

// An o2h_power: a bit of its result, with part of the shifter, and the registers of the shift.
LOGIC_COST(power_bit, .luts = 1, .ffs = 2);
LOGIC_COST(power_shift, .luts = 4, .ffs = 13);
// o2h_logarithm: a bit of the total's whole part, in the search for its highest one; a bit of the
// fraction; that bit in the shifter, for each bit of the exponent; and a bit of the exponent.
LOGIC_COST(logarithm_whole_bit, .luts = 1, .ffs = 1);
LOGIC_COST(logarithm_fraction_bit, .ffs = 4);
LOGIC_COST(logarithm_shifter_bit, .luts = 0.5);
LOGIC_COST(logarithm_exponent_bit, .luts = 1, .ffs = 5);
// The flags of an o2h_replay.
LOGIC_COST(replay_control, .luts = 1, .ffs = 4);

enum { POWER_BITS = SOFTMAX_ONE_BIT + 1, POWER_STAGES = 3, LOGARITHM_STAGES = 5 };

static void list_plans(const Node *node, const PlanRules *rules G_GNUC_UNUSED, GArray *plans) {
    if (node->op != &softmax_operator)
        return;
    const Softmax *softmax = node->params;
    for (int lanes = 1; lanes; lanes = more_lanes(lanes, node->shape.channels)) {
        Plan plan = pixelwise_plan(&softmax_unit, node->shape, lanes, 0);
        // Each later pass waits for a reduction, and then replays the pixel.
        int pass = channel_reduce_latency(lanes) + (int)plan.step_cycles;
        int last_power = softmax->logarithm ? 0 : POWER_STAGES + 1;
        plan.latency =
            2 * pass + 1 + POWER_STAGES + LOGARITHM_STAGES + last_power + sum_stream_latency(node);
        g_array_append_val(plans, plan);
    }
    pixelwise_list_copies(node->shape, plans);
}

// An o2h_replay: a memory, the counters of its two addresses and of beats, and a few flags.
static void describe_replay(Instance *instance, const char *name, int64_t beats, int spare_words,
                            int width) {
    MemoryStyle style = instance_ram(instance, name, beats + spare_words, width, 1);
    counter_describe(instance, beats + spare_words);
    counter_describe(instance, beats + spare_words);
    counter_describe(instance, beats);
    instance_logic(instance, &replay_control, 1);
    if (memory_is_in_blocks(style))
        instance_logic(instance, &register_bit, width);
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
    int64_t beats = ceil_div(beat.period, beat.lanes);
    int reduce_stages = channel_reduce_latency(beat.lanes);
    counter_describe(instance, beats);
    channel_reduce_describe(instance, beat, in_bits, false);
    channel_reduce_describe(instance, beat, POWER_BITS, true);
    describe_replay(instance, "CODES", beats, reduce_stages, beat.lanes * in_bits);
    describe_replay(instance, "DISTANCES", beats,
                    reduce_stages + POWER_STAGES + LOGARITHM_STAGES - 1, beat.lanes * in_bits);
    int difference_bits = beat.lanes * (in_bits + level_bits);
    instance_logic(instance, &adder_bit, difference_bits);
    instance_logic(instance, &register_bit, difference_bits + in_bits);
    delay_describe(instance, 1, 3 * (1 + POWER_STAGES) + LOGARITHM_STAGES);

    int powers = beat.lanes * (softmax->logarithm ? 1 : 2);
    describe_table(instance, "POWER", softmax->power_table, fraction_bits, POWER_BITS, powers);
    instance_logic(instance, &power_bit, powers * POWER_BITS);
    instance->cost.luts += 0.8 * powers * POWER_BITS * multiplexer_luts(instance->family, 4);
    instance_logic(instance, &power_shift, powers);
    if (!softmax->logarithm)
        instance_logic(instance, &register_bit, beat.lanes * POWER_BITS);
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
