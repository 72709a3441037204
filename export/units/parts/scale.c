#include "export/units/parts/scale.h"

#include "base/integers.h"
#include "export/units/parts/parts.h"
#include "ir/node.h"

// A bit of the value in a stage whose digit varies: the adder, and the choice of the multiple. The
// two share a LUT of six inputs, and take one each where LUTs have four.
LOGIC_COST(scale_row_bit, .luts = 1);
LOGIC_COST(scale_narrow_row_bit, .luts = 0.5);

// The stages of an o2h_multiply and of the offset, and one more for the sum of several DSPs.
enum { MULTIPLY_STAGES = 3, PIECES_STAGES = 1 };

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

int scale_least_stages(const Instance *instance, const Scale *scale) {
    if (scale->digits)
        return scale->digits;
    int multiplier_bits = scale->table->constants[scale->multiplier].bits;
    bool has_pieces = instance_multiply_pieces(instance, scale->value_bits, multiplier_bits) > 1;
    return MULTIPLY_STAGES + (has_pieces ? PIECES_STAGES : 0);
}

// The bits of a constant that change from cycle to cycle. Synthesis folds the others in.
static int varying_bits(const Scale *scale, int index) {
    return scale->table->map.rows > 1 ? scale->table->constants[index].stored_bits : 0;
}

// For the cost, channel 0 stands for all lanes where a digit does not vary.
static void add_digit_stages(Instance *instance, const Scale *scale) {
    const ConstantTable *table = scale->table;
    const TableConstant *offset = &table->constants[scale->multiplier + 1];
    Wide values[MAX_TABLE_CONSTANTS];
    table->values(table->context, 0, values);
    int varying = varying_bits(scale, scale->multiplier);
    double lanes = table->map.lanes;
    bool sum_varies = varying_bits(scale, scale->multiplier + 1) > 0;
    int top = table_constant_is_zero(offset) ? 0 : offset->bits;

    for (int place = 0; place < 2 * scale->digits; place += 2) {
        bool digit_varies = place < varying;
        bool adds = digit_varies || ((values[scale->multiplier] >> place) & 3) != 0;
        int bits = MIN(MAX(top, scale->value_bits + place + 1) + 1, scale->result_bits);
        if (digit_varies) {
            instance_logic(instance, &scale_row_bit, lanes * (bits - place));
            if (instance->family->lut_inputs < 6)
                instance_logic(instance, &scale_narrow_row_bit, lanes * scale->value_bits);
        } else if (adds && sum_varies) {
            instance_logic(instance, &adder_bit, lanes * (bits - place));
        }
        sum_varies |= adds;

        bool is_last = place == 2 * scale->digits - 2;
        int dropped = is_last ? scale->dropped_bits : MIN(scale->dropped_bits, place + 2);
        int registers = sum_varies ? MAX(bits - dropped, 0) : 0;
        if (place > 0)
            registers += scale->value_bits + MAX(varying - place, 0);
        instance_logic(instance, &register_bit, lanes * registers);
    }
    delay_describe(instance, lanes * (scale->result_bits - scale->dropped_bits),
                   scale->stages - scale->digits);
}

static void describe_multiply(Instance *instance, const char *name, const Scale *scale) {
    const ConstantTable *table = scale->table;
    int lanes = table->map.lanes;
    int multiplier_bits = table->constants[scale->multiplier].bits;
    instance_multiply(instance, name, scale->value_bits, multiplier_bits, lanes);

    int offset_bits = lanes * varying_bits(scale, scale->multiplier + 1);
    bool dsp_adds = instance->family->infers_dsp_registers && scale->stages == MULTIPLY_STAGES &&
                    instance_multiply_pieces(instance, scale->value_bits, multiplier_bits) == 1;
    delay_describe(instance, offset_bits, scale->stages - (dsp_adds ? 2 : 1));
    if (dsp_adds)
        return;
    delay_describe(instance, lanes * scale->result_bits, scale->stages - MULTIPLY_STAGES);
    if (!table_constant_is_zero(&table->constants[scale->multiplier + 1]))
        instance_logic(instance, &adder_bit, lanes * scale->result_bits);
    instance_logic(instance, &register_bit, lanes * (scale->result_bits - scale->dropped_bits));
}

void scale_describe(Instance *instance, const char *name, const Scale *scale) {
    instance_set_member(instance, name, "DIGITS", scale->digits);
    if (scale->digits)
        add_digit_stages(instance, scale);
    else
        describe_multiply(instance, name, scale);
}
