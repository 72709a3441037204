#include "export/units/conv/conv_array.h"

#include "export/units/conv/conv_form.h"
#include "export/units/parts/parts.h"

// A bit of a registered adder in a form: in an operand, or in the paired form's correction.
LOGIC_COST(form_adder_bit, .luts = 1, .ffs = 1);
// A bit of the result of an o2h_winograd_pixel.
LOGIC_COST(winograd_pixel_bit, .luts = 2, .ffs = 3);

// What prepares the operands of the o2h_dot, and what finishes their sums.
static void add_form_logic(const Unit *unit, Instance *instance) {
    // The o2h_winograd_pixel in each lane, by the axes of the transform.
    static const int output_transforms[] = {0, 1, WINOGRAD_POINTS + WINOGRAD_PIXELS};
    const Plan *plan = &unit->plan;
    const ConvPlan *conv = conv_plan(plan);
    int axes = winograd_axes(conv->form);
    int code_bits = unit->node->inputs[0]->format.bits;
    int packs = sweep_reads(&conv->sweep) * conv->sweep.lanes / conv->pack_pixels;
    int pack_bits = conv->pack_pixels * (code_bits + MAX(axes, 1)) - (axes ? 0 : 1);
    double drained_bits = (double)plan->out.lanes * conv->sum_bits;
    skew_add_cost(instance, (int64_t)conv_terms(conv) * pack_bits,
                  (int64_t)conv_rank_terms(conv) * pack_bits, packs / conv_terms(conv));
    if (axes) {
        instance_logic(instance, &form_adder_bit, axes * packs * (pack_bits - 1));
        instance_logic(instance, &winograd_pixel_bit, output_transforms[axes] * drained_bits);
    } else if (conv->form == FORM_PAIRED) {
        int factors = 2 * conv->dot.operands.products * plan->tile_pixels * conv_outputs(plan);
        int factor_bits = factors * conv->dot.operands.weight_bits;
        int weight_bits = conv_terms(conv) * conv_outputs(plan) * conv_weight_bits(conv);
        instance_logic(instance, &register_bit, 2 * packs * code_bits + weight_bits);
        instance_logic(instance, &form_adder_bit, factor_bits + drained_bits);
    } else if (conv->pack_pixels > 1) { // only the upper code of a pack needs an adder
        instance_logic(instance, &form_adder_bit, packs * (code_bits + 1));
        instance_logic(instance, &register_bit, packs * code_bits);
    }
}

// Along each axis, half of Winograd's points have weights that are no sums, and narrower products.
static void describe_narrow_products(const Unit *unit, int dots, Instance *instance) {
    static const char *const names[] = {NULL, "EDGE_PRODUCT_BITS", "CORNER_PRODUCT_BITS"};
    const ConvPlan *conv = conv_plan(&unit->plan);
    int axes = winograd_axes(conv->form);
    for (int plain_axes = 1; plain_axes <= axes; plain_axes++) {
        int largest = conv->largest_weights[axes - plain_axes];
        int bits = conv_product_bits(unit->node, conv->form, largest);
        instance_set(instance, names[plain_axes], bits);
        dot_add_logic(&conv->dot, bits, dots >> plain_axes, instance);
    }
}

void conv_describe_array(const Unit *unit, Instance *instance) {
    const ConvPlan *conv = conv_plan(&unit->plan);
    const Dot *dot = &conv->dot;
    int dots = unit->plan.multipliers / dot->operands.products;
    instance_set(instance, "PACK_PIXELS", conv->pack_pixels);
    instance_set(instance, "PACK_OUTPUTS", conv->pack_outputs);
    instance_set(instance, "PRODUCT_BITS", dot->operands.product_bits);
    instance_set(instance, "RANK_TERMS", conv_rank_terms(conv));
    dot_describe(dot, dots, instance);
    dot_add_logic(dot, dot->operands.product_bits, dots >> winograd_axes(conv->form), instance);
    describe_narrow_products(unit, dots, instance);
    instance_logic(instance, &register_bit, dot->latency); // the marks of a run
    add_form_logic(unit, instance);
}
