#include "export/units/parts/scale.h"

#include "base/integers.h"
#include "export/units/parts/parts.h"
#include "ir/node.h"

// A bit of the value, in the choice of the multiple that a digit stands for. A LUT of six inputs
// does that along with the adder's bit, so this counts only where LUTs are smaller.
LOGIC_COST(scale_row_bit, .luts = 0.65);

// The stages of an o2h_multiply and of the offset, and one more for the sum of several DSPs.
enum { MULTIPLY_STAGES = 3, PIECES_STAGES = 1 };
// The width of the adder in a DSP.
enum { DSP_SUM_BITS = 48 };

// The number whose digits are all 1.
static int64_t all_ones(int digits) {
    return ((INT64_C(1) << 2 * digits) - 1) / 3;
}

bool scale_digits_hold(int digits, int64_t multiplier) {
    return multiplier >= -all_ones(digits) && multiplier <= 2 * all_ones(digits);
}

int scale_digits(int64_t low, int64_t high) {
    if (signed_bits(low, high) > ADDER_MULTIPLIER_BITS + 1)
        return 0;
    int digits = 1;
    while (!scale_digits_hold(digits, low) || !scale_digits_hold(digits, high))
        digits++;
    return digits;
}

int scale_stages(int digits) {
    return digits ? digits : MULTIPLY_STAGES + PIECES_STAGES;
}

TableConstant scale_multiplier_constant(const char *name, int digits) {
    return (TableConstant){
        .name = name, .is_signed = digits == 0, .bits = 2 * MAX(digits, 1), .may_grow = true};
}

Wide scale_multiplier_value(int digits, int64_t multiplier) {
    if (digits == 0)
        return multiplier;
    // With 1 added to each, the digits are the usual ones of 0 to 3.
    int64_t raised = multiplier + all_ones(digits);
    int64_t value = 0;
    for (int place = 0; place < 2 * digits; place += 2)
        value |= (((raised >> place) - 1) & 3) << place;
    return value;
}

static int multiplier_bits(const Scale *scale) {
    return scale->table->constants[scale->multiplier].bits;
}

static const TableConstant *offset_constant(const Scale *scale) {
    return &scale->table->constants[scale->multiplier + 1];
}

static int64_t pieces(const Instance *instance, const Scale *scale) {
    return instance_multiply_pieces(instance, scale->value_bits, multiplier_bits(scale));
}

int scale_least_stages(const Instance *instance, const Scale *scale) {
    if (scale->digits)
        return scale->digits;
    return MULTIPLY_STAGES + (pieces(instance, scale) > 1 ? PIECES_STAGES : 0);
}

// The low bits of the offset that change from cycle to cycle. With one row in the table none do,
// and synthesis folds them in.
static int varying_offset_bits(const Scale *scale) {
    return scale->table->map.rows > 1 ? offset_constant(scale)->stored_bits : 0;
}

static int trailing_zeros(Wide value, int most) {
    int zeros = 0;
    while (zeros < most && ((value >> zeros) & 1) == 0)
        zeros++;
    return zeros;
}

// For the cost, channel 0 stands for all lanes where a digit does not change.
static void add_digit_stages(Instance *instance, const Scale *scale) {
    const ConstantTable *table = scale->table;
    const TableConstant *offset = offset_constant(scale);
    Wide values[MAX_TABLE_CONSTANTS];
    table->values(table->context, 0, values);
    Wide varying = table->map.rows > 1 ? table->constants[scale->multiplier].varying : 0;
    double lanes = table->map.lanes;
    int offset_bits = table_constant_is_zero(offset) ? 0 : offset->bits;
    int offset_zeros = trailing_zeros(values[scale->multiplier + 1], scale->result_bits);
    // The bits of the sum so far that change are those from `low` up to `high`.
    int high = varying_offset_bits(scale);
    int low = high > 0 ? 0 : scale->result_bits;

    for (int digit = 0; digit < scale->digits; digit++) {
        int place = 2 * digit;
        int varying_bits = __builtin_popcount((unsigned)(varying >> place) & 3);
        if (varying_bits > 0 || ((values[scale->multiplier] >> place) & 3) != 0) {
            // Below the lowest one of a constant sum, a constant row is only wires.
            int adder_low = varying_bits > 0 || high > 0 ? place : MAX(place, offset_zeros);
            high = MIN(MAX(offset_bits + 1, scale->value_bits + place + 1), scale->result_bits);
            low = MIN(low, place);
            instance_logic(instance, &adder_bit, lanes * MAX(high - adder_low, 0));
            if (varying_bits > 0 && instance->family->lut_inputs < 6)
                instance_logic(instance, &scale_row_bit, lanes * scale->value_bits);
        }
        bool is_last = digit == scale->digits - 1;
        int dropped = is_last ? scale->dropped_bits : MIN(scale->dropped_bits, place + 2);
        int sum_stages = is_last ? scale->stages - digit : 1;
        delay_describe(instance, lanes * MAX(high - MAX(low, dropped), 0), sum_stages);
        delay_describe(instance, lanes * varying_bits, digit);
    }
    instance_logic(instance, &register_bit, lanes * scale->value_bits * (scale->digits - 1));
}

static void describe_multiply(Instance *instance, const char *name, const Scale *scale) {
    const Family *family = instance->family;
    int lanes = scale->table->map.lanes;
    int offset_bits = lanes * varying_offset_bits(scale);
    int kept_bits = lanes * (scale->result_bits - scale->dropped_bits);
    instance_multiply(instance, name, scale->value_bits, multiplier_bits(scale), lanes);

    bool is_mac = pieces(instance, scale) == 1 && scale->result_bits <= DSP_SUM_BITS;
    if (is_mac) {
        // The last of the offset's two registers is the DSP's own, if synthesis moves any.
        delay_describe(instance, offset_bits, family->infers_dsp_registers ? 1 : 2);
        delay_describe(instance, kept_bits, scale->stages - MULTIPLY_STAGES);
        if (family->infers_dsp_registers || family->counts_whole_dsps)
            return;
    } else {
        delay_describe(instance, offset_bits, scale->stages - 1);
        delay_describe(instance, lanes * (scale->value_bits + multiplier_bits(scale)),
                       scale->stages - MULTIPLY_STAGES);
    }
    if (!table_constant_is_zero(offset_constant(scale)))
        instance_logic(instance, &adder_bit, lanes * scale->result_bits);
    instance_logic(instance, &register_bit, kept_bits);
}

void scale_describe(Instance *instance, const char *name, const Scale *scale) {
    instance_set_member(instance, name, "DIGITS", scale->digits);
    if (scale->digits)
        add_digit_stages(instance, scale);
    else
        describe_multiply(instance, name, scale);
}
