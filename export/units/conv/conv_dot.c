#include "export/units/conv/conv_dot.h"

#include "base/integers.h"
#include "export/units/parts/parts.h"

// A longer cascade saves little, delays the result, and is harder to place in a column of DSPs.
enum { LONGEST_CHAIN = 16 };

// Yosys builds narrower products from LUTs.
enum { LEAST_DSP_PRODUCT_BITS = 11 };

// Stages of an o2h_product.
enum { PRODUCT_STAGES = 2 };

// A bit of an accumulator's adder, and of an adder of the tree.
LOGIC_COST(dot_accumulator_bit, .luts = 1);
LOGIC_COST(dot_tree_adder_bit, .luts = 1);
// A bit of the count of wraps, at each DSP where it is updated.
LOGIC_COST(dot_wrap_bit, .luts = 1.2);
// In o2h_low_bits: one bit times another in a product, and a bit of the sum with its operands.
LOGIC_COST(low_product_term, .luts = 0.5);
LOGIC_COST(low_sum_bit, .luts = 1.8, .ffs = 4.5);

static int fields(const DotOperands *operands) {
    return operands->pack_pixels * operands->pack_outputs;
}

static int levels(int count) {
    return unsigned_bits(count - 1);
}

// Sets the widths of the multiplier's operands for this spacing, and whether they fit.
static void space_fields(Dot *dot, int field_bits, const Family *family) {
    const DotOperands *operands = &dot->operands;
    int weight_spacing = operands->pack_pixels * field_bits;
    dot->field_bits = field_bits;
    dot->b_bits = (operands->pack_outputs - 1) * weight_spacing + operands->weight_bits;
    dot->a_bits = (operands->pack_pixels - 1) * field_bits + operands->activation_bits;
    dot->a_bits = MAX(dot->a_bits, LEAST_DSP_PRODUCT_BITS - dot->b_bits);
    dot->fits = MAX(dot->a_bits, dot->b_bits) <= family->wide_port &&
                MIN(dot->a_bits, dot->b_bits) <= family->narrow_port;
}

// The widest spacing that fits, up to `wanted`.
static void widen_fields(Dot *dot, int wanted, const Family *family) {
    do
        space_fields(dot, wanted--, family);
    while (!dot->fits && wanted >= dot->operands.least_field_bits);
}

// The bits of a field at the end of a chain, or of a single product.
static int leaf_bits(const Dot *dot, int product_bits) {
    int grown = product_bits + (dot->chain ? levels(dot->chain) : 0);
    return dot->accumulates ? dot->operands.sum_bits : MIN(grown, dot->operands.sum_bits);
}

static void form_chains(Dot *dot, int longest) {
    dot->leaves = (int)ceil_div(dot->operands.products, longest);
    dot->chain = (int)ceil_div(dot->operands.products, dot->leaves);
}

static void plan_cascade(Dot *dot, const Family *family) {
    const DotOperands *operands = &dot->operands;
    // A block with two multipliers has one accumulator, and hides the sum between the two.
    bool has_whole_block = family->multipliers_per_dsp == 1;
    widen_fields(dot, operands->sum_bits, family);
    int spare_bits = dot->field_bits - operands->product_bits;
    bool holds_any_sum = fields(operands) == 1 || dot->field_bits >= operands->sum_bits;
    bool can_count_wraps = fields(operands) == 2 && has_whole_block;
    form_chains(dot, holds_any_sum || can_count_wraps ? LONGEST_CHAIN
                                                      : MIN(LONGEST_CHAIN, 1 << spare_bits));
    dot->accumulates =
        operands->products == 1 && operands->run_beats > 1 && holds_any_sum && has_whole_block;
    int bits = leaf_bits(dot, operands->product_bits);
    dot->counts_wraps = fields(operands) > 1 && bits > dot->field_bits;
    dot->has_wrap_stage = dot->counts_wraps && (bits > dot->field_bits + 1 || spare_bits < 0);
    space_fields(dot, MAX(MIN(bits, dot->field_bits), operands->least_field_bits), family);
    dot->latency = PRODUCT_STAGES + dot->chain + dot->has_wrap_stage;
}

Dot dot_new(DotOperands operands, const Family *family) {
    Dot dot = {.operands = operands, .leaves = operands.products};
    space_fields(&dot, operands.least_field_bits, family);
    if (dot.fits && family->has_cascade)
        plan_cascade(&dot, family);
    else // the pieces of a product that takes several DSPs are added in a stage of their own
        dot.latency = dot.fits ? PRODUCT_STAGES : PRODUCT_STAGES + 1;
    dot.latency += levels(dot.leaves);
    return dot;
}

void dot_describe(const Dot *dot, int copies, Instance *instance) {
    int multipliers = copies * dot->operands.products;
    instance_set(instance, "DOT_CHAIN", dot->chain);
    instance_set(instance, "DOT_ACCUMULATES", dot->accumulates);
    instance_set(instance, "DOT_WRAP_STAGE", dot->has_wrap_stage);
    instance_set(instance, "DOT_FIELD_BITS", dot->field_bits);
    instance_set(instance, "DOT_RUN_BEATS", dot->operands.run_beats);
    instance_set(instance, "DOT_LATENCY", dot->latency);
    instance_set(instance, "DOT_A_BITS", dot->a_bits);
    if (instance->lut_multipliers) {
        instance_multiply(instance, "DOT", dot->a_bits, dot->b_bits, multipliers);
        instance->lut_macs += (int64_t)multipliers * fields(&dot->operands);
    } else {
        instance_dsp_multiply(instance, "DOT", dot->a_bits, dot->b_bits, multipliers);
    }
}

static void add_wrap_logic(const Dot *dot, int product_bits, double chains, Instance *instance) {
    int wrap_bits = leaf_bits(dot, product_bits) - dot->field_bits;
    int spare_bits = dot->field_bits - product_bits;
    if (spare_bits < 0) {
        double products = chains * dot->chain;
        instance_logic(instance, &low_product_term, products * wrap_bits * (wrap_bits + 1) / 2);
        instance_logic(instance, &low_sum_bit, products * wrap_bits);
        return;
    }
    int stride = spare_bits ? 1 << (spare_bits - 1) : 1;
    double looks = (double)ceil_div(dot->chain, stride);
    // The first looks have constant inputs, which saves about one in all.
    instance_logic(instance, &dot_wrap_bit, chains * looks * wrap_bits);
    long_delay_describe(instance, chains * (looks - 1) * (wrap_bits + (spare_bits ? 2 : 1)),
                        stride);
    if (!spare_bits) {
        instance_logic(instance, &dot_wrap_bit, chains * looks);
        long_delay_describe(instance, chains * looks, PRODUCT_STAGES + 1);
    }
}

// What lies outside the DSPs, up to the leaves of the tree.
static void add_leaf_logic(const Dot *dot, int product_bits, int copies, Instance *instance) {
    const DotOperands *operands = &dot->operands;
    int bits = leaf_bits(dot, product_bits);
    double leaves = (double)copies * dot->leaves;
    double packed_bits = (fields(operands) - 1) * dot->field_bits + bits;
    if (dot->has_wrap_stage || !dot->fits)
        instance_logic(instance, &register_bit, leaves * fields(operands) * bits);
    if (dot->counts_wraps && bits > dot->field_bits)
        add_wrap_logic(dot, product_bits, leaves, instance);
    if (!dot->chain)
        return;
    int short_chains = dot->leaves * dot->chain - operands->products;
    instance_logic(instance, &register_bit, copies * short_chains * packed_bits);
    if (instance->lut_multipliers) {
        instance_logic(instance, &adder_bit, copies * operands->products * packed_bits);
        instance_logic(instance, &register_bit, copies * operands->products * packed_bits);
    }
}

void dot_add_logic(const Dot *dot, int product_bits, int copies, Instance *instance) {
    const DotOperands *operands = &dot->operands;
    double sums = (double)copies * fields(operands);
    add_leaf_logic(dot, product_bits, copies, instance);

    int bits = leaf_bits(dot, product_bits);
    for (int nodes = dot->leaves; nodes > 1; bits++) {
        int adders = nodes / 2;
        nodes -= adders;
        instance_logic(instance, &dot_tree_adder_bit, sums * adders * bits);
        instance_logic(instance, &register_bit, sums * nodes * (bits + 1));
    }

    // Above the addend, a carry chain with six-input LUTs needs none of them.
    bool has_accumulator = operands->run_beats > 1 && !dot->accumulates;
    int adder_bits = instance->family->lut_inputs > 4 ? bits : operands->sum_bits;
    if (has_accumulator)
        instance_logic(instance, &dot_accumulator_bit, sums * MIN(adder_bits, operands->sum_bits));
    instance_logic(instance, &register_bit, sums * operands->sum_bits * (has_accumulator ? 2 : 1));
    instance_logic(instance, &register_bit, 2 * copies);
}
