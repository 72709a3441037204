#include "export/units/parts/parts.h"

#include "ir/golden/floating.h"

// A bit of a delay that is a shift register in a LUT.
LOGIC_COST(shift_register_bit, .luts = 1);
// An o2h_counter: the flag for its last value, and a bit of the value.
LOGIC_COST(counter_control, .luts = 2, .ffs = 1);
LOGIC_COST(counter_bit, .luts = 0.5, .ffs = 1);
// A bit of the running maximum of an o2h_channel_reduce.
LOGIC_COST(running_maximum_bit, .luts = 2.4);
// A bit of the level that o2h_unpack shifts out of a floating code.
LOGIC_COST(unpack_bit, .luts = 2);

void counter_describe(Instance *instance, int64_t count) {
    if (count <= 1)
        return;
    instance_logic(instance, &counter_control, 1);
    instance_logic(instance, &counter_bit, unsigned_bits(count - 1));
}

void delay_describe(Instance *instance, double bits, int stages) {
    instance_logic(instance, &register_bit, bits * stages);
}

void long_delay_describe(Instance *instance, double bits, int stages) {
    enum { LEAST_STAGES_IN_A_LUT = 3 };
    if (instance->family->lut_inputs > 4 && stages >= LEAST_STAGES_IN_A_LUT)
        instance_logic(instance, &shift_register_bit, bits);
    else
        delay_describe(instance, bits, stages);
}

void skew_add_cost(Instance *instance, int64_t width, int64_t rank_bits, int copies) {
    for (int rank = 1; rank * rank_bits < width; rank++)
        long_delay_describe(instance, (double)(MIN(rank_bits, width - rank * rank_bits) * copies),
                            2 * rank);
}

int unpack_describe(Instance *instance, const char *name, const Node *input, int lanes) {
    int bits = format_level_bits(&input->format);
    instance_set(instance, name, bits);
    if (input->format.is_floating)
        instance_logic(instance, &unpack_bit, lanes * bits);
    return bits;
}

int reduce_tree_latency(int count) {
    return unsigned_bits(count - 1);
}

void reduce_tree_describe(Instance *instance, int count, int bits, bool sums, int copies) {
    for (; count > 1; count = (count + 1) / 2) {
        int pairs = count / 2;
        instance_logic(instance, sums ? &adder_bit : &maximum_bit, copies * pairs * bits);
        bits += sums ? 1 : 0;
        instance_logic(instance, &register_bit, copies * (count - pairs) * bits);
    }
}

int channel_reduce_latency(int lanes) {
    return unsigned_bits(lanes - 1) + 2;
}

void channel_reduce_describe(Instance *instance, Beat beat, int bits, bool sums) {
    instance_logic(instance, &register_bit, beat.lanes * bits);
    reduce_tree_describe(instance, beat.lanes, bits, sums, 1);
    delay_describe(instance, 2, channel_reduce_latency(beat.lanes));
    int result_bits = sums ? bits + unsigned_bits(beat.period - 1) : bits;
    instance_logic(instance, &register_bit, result_bits);
    if (beat.period > beat.lanes) // the beats of a pixel are joined too
        instance_logic(instance, sums ? &adder_bit : &running_maximum_bit, result_bits);
}
