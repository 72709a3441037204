#include "export/units/parts/rescale.h"

#include "export/units/parts/parts.h"
#include "export/units/parts/result_queue.h"
#include "export/units/parts/scale.h"
#include "ir/golden/floating.h"

// The constants of a channel, in the order of o2h_rescale_lane.
enum { MULTIPLIER, OFFSET, SHIFT, ZERO, LOW, HIGH, CONSTANT_COUNT };

// The values of RESCALE_ROUNDING. A rounding that is not listed is a floor after adding a constant,
// which goes into the offset.
static const char *const rounding_modes[] = {[ROUND_HALF_EVEN] = "half_even",
                                             [ROUND_HALF_AWAY] = "half_away",
                                             [ROUND_HALF_TOWARD_ZERO] = "half_toward_zero",
                                             [ROUND_TOWARD_ZERO] = "toward_zero",
                                             [ROUND_AWAY] = "away"};

// A bit of the quotient, for each bit of the shift that differs between channels.
LOGIC_COST(rescale_shifter_bit, .luts = 0.5);
// A bit of the total above the quotient, in the test for overflow.
LOGIC_COST(rescale_overflow_bit, .luts = 0.3);
// A bit of the unshifted sum, in the test whether any bit that is shifted out is set.
LOGIC_COST(rescale_sticky_bit, .luts = 0.25);
// A bit of the code, with the multiplexer that clamps it.
LOGIC_COST(rescale_code_bit, .luts = 1, .ffs = 1);
// A bit of the code, in the comparison with a limit that is not the end of its range.
LOGIC_COST(rescale_limit_bit, .luts = 0.5);
// A bit of the level that o2h_pack turns into a floating code.
LOGIC_COST(rescale_floating_bit, .luts = 2);

// What the constants of all channels have in common.
typedef struct {
    int digits; // of the o2h_scale
    int least_shift, most_shift;
    bool has_low, has_high; // some limit is not the end of the codes' range
} RescaleSummary;

typedef struct {
    const Rescale *rescale;
    const int64_t *sum_bias;
    int digits;
    int common_shift; // it is wiring, and the table holds the rest
} RescaleSource;

static RescaleSummary summarise(const Node *node) {
    const ChannelRescale *channels = node->rescale.channels;
    RescaleSummary summary = {.least_shift = channels[0].shift};
    int32_t least_multiplier = 0, most_multiplier = 0;
    for (int c = 0; c < node->shape.channels; c++) {
        least_multiplier = MIN(least_multiplier, channels[c].multiplier);
        most_multiplier = MAX(most_multiplier, channels[c].multiplier);
        summary.least_shift = MIN(summary.least_shift, channels[c].shift);
        summary.most_shift = MAX(summary.most_shift, channels[c].shift);
        summary.has_low |= channels[c].low != 0;
        summary.has_high |= channels[c].high != (1 << node->format.bits) - 1;
    }
    summary.digits = scale_digits(least_multiplier, most_multiplier);
    return summary;
}

// The stages of o2h_round.
static int round_stages(const Node *node) {
    return node->format.is_floating || rounding_modes[node->rescale.rounding] ? 2 : 1;
}

static int clamp_stages(const RescaleSummary *summary) {
    return summary->has_low || summary->has_high ? 2 : 1;
}

// A plan does not yet know where the table is kept or how a wide multiplier is built, so this
// allows for the slowest way.
int rescale_latency(const Node *node) {
    RescaleSummary summary = summarise(node);
    return MOST_TABLE_JOIN_STAGES + scale_stages(summary.digits) + round_stages(node) +
           clamp_stages(&summary);
}

// How often a multiplier can be doubled and still fit the digits.
static int headroom(int digits, int64_t multiplier) {
    int doublings = 0;
    while (doublings < 2 * digits && scale_digits_hold(digits, multiplier * (2 << doublings)))
        doublings++;
    return doublings;
}

// Doubling a channel's multiplier and offset, and shifting once more, gives the same codes. Where
// the digits have room for that, the shifts come closer together and the shifter shrinks. This is
// the lowest shift to raise all channels to for the smallest shifter.
static int common_shift(const Node *node, const RescaleSummary *summary) {
    int highest = summary->most_shift;
    for (int c = 0; c < node->shape.channels; c++) {
        const ChannelRescale *own = &node->rescale.channels[c];
        if (own->shift < highest)
            highest = MIN(highest, own->shift + headroom(summary->digits, own->multiplier));
    }
    int shift_bits = unsigned_bits(summary->most_shift - highest);
    return MAX(summary->most_shift - ((1 << shift_bits) - 1), summary->least_shift);
}

// What makes a floor of value / 2^shift round in this way.
static Wide rounding_addend(Rounding rounding, int shift) {
    Wide one = (Wide)1 << shift;
    if (rounding == ROUND_HALF_UP)
        return one / 2;
    return rounding == ROUND_CEIL ? one - 1 : 0;
}

// With the multiplier as a plain number.
static void channel_constants(const RescaleSource *source, int channel, Wide *values) {
    const ChannelRescale *own = &source->rescale->channels[channel];
    int shift = MAX(own->shift, source->common_shift);
    Wide gain = (Wide)1 << (shift - own->shift);
    values[MULTIPLIER] = own->multiplier * gain;
    values[OFFSET] = own->offset;
    values[SHIFT] = shift - source->common_shift;
    values[ZERO] = own->zero;
    values[LOW] = own->low;
    values[HIGH] = own->high;
    if (source->sum_bias)
        values[OFFSET] += (Wide)source->sum_bias[channel] * own->multiplier;

    Rounding rounding = source->rescale->rounding;
    if (!rounding_modes[rounding]) {
        Wide zero = ((Wide)1 << own->shift) * own->zero;
        values[OFFSET] += rounding_addend(rounding, own->shift) + zero;
        values[ZERO] = 0;
    }
    values[OFFSET] *= gain;
}

static void channel_values(const void *context, int channel, Wide *values) {
    const RescaleSource *source = context;
    channel_constants(source, channel, values);
    values[MULTIPLIER] = scale_multiplier_value(source->digits, (int64_t)values[MULTIPLIER]);
}

// The signed bits of sum * multiplier + offset, for any sum of `sum_bits`. At least the sign is
// left after the shift.
static int total_bits(const RescaleSource *source, int channels, int sum_bits) {
    Wide low = 0, high = 0;
    for (int channel = 0; channel < channels; channel++) {
        Wide values[CONSTANT_COUNT];
        channel_constants(source, channel, values);
        Wide reach = ABS(values[MULTIPLIER]) << (sum_bits - 1);
        low = MIN(low, values[OFFSET] - reach);
        high = MAX(high, values[OFFSET] + reach);
    }
    return MAX(wide_signed_bits(low, high), source->common_shift + 1);
}

// The cost of o2h_round.
static void add_rounding(Instance *instance, const Node *node, const Scale *scale, int shift) {
    const ConstantTable *table = scale->table;
    int lanes = table->map.lanes;
    int code_bits = node->format.bits;
    int kept_bits = code_bits;
    if (node->format.is_floating) {
        kept_bits = FLOATING_LEVEL_BITS;
        instance_logic(instance, &rescale_floating_bit, lanes * kept_bits);
        instance_logic(instance, &register_bit, lanes * (code_bits + 2));
    } else if (rounding_modes[node->rescale.rounding]) {
        kept_bits = MAX(table->constants[ZERO].bits, code_bits + 1);
        instance_logic(instance, &rescale_sticky_bit, lanes * shift);
        instance_logic(instance, &adder_bit, lanes * (kept_bits + 2));
        instance_logic(instance, &register_bit, lanes * (kept_bits + 6));
    }
    int shift_bits = table->map.rows > 1 ? table->constants[SHIFT].stored_bits : 0;
    instance_logic(instance, &rescale_shifter_bit, lanes * kept_bits * shift_bits);
    instance_logic(instance, &rescale_overflow_bit,
                   lanes * MAX(scale->result_bits - shift - kept_bits, 0));
    instance_logic(instance, &register_bit, lanes * (kept_bits + 2));
}

static void add_clamp(Instance *instance, const RescaleSummary *summary, int lanes, int code_bits) {
    int limits = summary->has_low + summary->has_high;
    instance_logic(instance, &rescale_code_bit, lanes * code_bits);
    instance_logic(instance, &rescale_limit_bit, lanes * code_bits * limits);
    if (limits > 0)
        instance_logic(instance, &register_bit, lanes * (code_bits + 2 + limits));
}

static const char *rounding_mode(const Node *node) {
    if (node->format.is_floating)
        return "floating";
    const char *mode = rounding_modes[node->rescale.rounding];
    return mode ? mode : "floor";
}

static ConstantTable new_table(const Node *node, const RescaleSource *source, LaneMap map) {
    int scaled = scale_stages(source->digits);
    int rounded = scaled + round_stages(node);
    return (ConstantTable){
        .map = map,
        .channels = node->shape.channels,
        .values = channel_values,
        .context = source,
        .count = CONSTANT_COUNT,
        .constants =
            {
                [MULTIPLIER] = scale_multiplier_constant("MULTIPLIER", source->digits),
                [OFFSET] = {"OFFSET", .is_signed = true, .bits = 1, .may_grow = true},
                [SHIFT] = {"SHIFT", .bits = 1, .may_grow = true, .delay = scaled},
                [ZERO] = {"ZERO", .is_signed = true, .bits = 1, .may_grow = true,
                          .delay = scaled + 1},
                [LOW] = {"LOW", .bits = node->format.bits, .delay = rounded + 1},
                [HIGH] = {"HIGH", .bits = node->format.bits, .delay = rounded + 1},
            },
    };
}

void rescale_describe(Instance *instance, const Node *node, const RescaleInput *input) {
    RescaleSummary summary = summarise(node);
    int shift = common_shift(node, &summary);
    RescaleSource source = {&node->rescale, input->sum_bias, summary.digits, shift};
    ConstantTable table = new_table(node, &source, input->map);
    constant_table_describe(instance, "RESCALE", &table);
    table_join_describe(instance, &table, input->sum_bits);

    Scale scale = {.table = &table,
                   .multiplier = MULTIPLIER,
                   .digits = summary.digits,
                   .value_bits = input->sum_bits,
                   .result_bits = total_bits(&source, node->shape.channels, input->sum_bits)};
    if (!rounding_modes[node->rescale.rounding])
        scale.dropped_bits = shift;
    scale.stages = scale_least_stages(instance, &scale);
    scale_describe(instance, "RESCALE", &scale);
    add_rounding(instance, node, &scale, shift);
    add_clamp(instance, &summary, input->map.lanes, node->format.bits);

    int latency = rescale_latency(node) + input->spare_stages;
    int stages =
        table_join_stages(&table) + scale.stages + round_stages(node) + clamp_stages(&summary);
    delay_describe(instance, input->map.lanes * node->format.bits, latency - stages);
    instance_logic(instance, &register_bit, latency);

    instance_set_mode(instance, "RESCALE_ROUNDING", rounding_mode(node));
    instance_set(instance, "RESCALE_LEAST_SHIFT", shift);
    instance_set(instance, "RESCALE_LATENCY", latency);
    instance_set(instance, "RESCALE_TOTAL_BITS", scale.result_bits);
    instance_set(instance, "RESCALE_SCALE_STAGES", scale.stages);
}

int sum_stream_latency(const Node *node) {
    return rescale_latency(node) + QUEUE_LATENCY;
}

void sum_stream_describe(Instance *instance, const Unit *unit, int beats, RescaleInput input) {
    int lanes = unit->plan.out.lanes;
    instance_set(instance, "LANES", lanes);
    instance_set(instance, "OUT_BITS", unit->node->format.bits);
    counter_describe(instance, beats);
    input.map = (LaneMap){.lanes = lanes, .rows = beats};
    rescale_describe(instance, unit->node, &input);
    beat_queue_describe(instance, unit);
}
