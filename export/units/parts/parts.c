#include "export/units/parts/parts.h"

#include "ir/golden/floating.h"

// An o2h_counter: the flag for its last value, and a bit of the value.
LOGIC_COST(counter_control, .luts = 2, .ffs = 1);
LOGIC_COST(counter_bit, .luts = 1, .ffs = 1);
// A stage of an o2h_pipeline: its valid bit, and the gate that makes its enable.
LOGIC_COST(pipeline_stage, .luts = 1, .ffs = 1);
// A bit in one stage of an o2h_rotate, which is a multiplexer of four inputs.
LOGIC_COST(rotate_bit, .luts = 1);
// A bit of the level that o2h_unpack shifts out of a floating code.
LOGIC_COST(unpack_bit, .luts = 2);
// A bit of a lane of o2h_channel_reduce, in the registers of its tree.
LOGIC_COST(reduce_register_bit, .ffs = 2);

void counter_describe(Instance *instance, int64_t count) {
    if (count <= 1)
        return;
    instance_logic(instance, &counter_control, 1);
    instance_logic(instance, &counter_bit, unsigned_bits(count - 1));
}

void pipeline_describe(Instance *instance, int stages) {
    instance_logic(instance, &pipeline_stage, stages);
}

void delay_describe(Instance *instance, double bits, int stages) {
    instance_logic(instance, &register_bit, bits * stages);
}

void rotate_describe(Instance *instance, double bits, double stages) {
    instance_logic(instance, &rotate_bit, bits * stages);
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
    int64_t beats = ceil_div(beat.period, beat.lanes);
    // A tree joins the lanes, and one more combiner joins the beats of a pixel.
    int combiners = beat.lanes - 1 + (beats > 1);
    instance_logic(instance, sums ? &adder_bit : &maximum_bit, combiners * bits);
    instance_logic(instance, &reduce_register_bit, beat.lanes * bits);
    pipeline_describe(instance, channel_reduce_latency(beat.lanes));
    counter_describe(instance, beats);
}
