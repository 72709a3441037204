// The descriptor of o2h_conv.
#include "export/units/conv/conv_form.h"
#include "export/units/conv/conv_plans.h"
#include "export/units/conv/conv_weights.h"
#include "export/units/conv/drain.h"
#include "export/units/kinds.h"
#include "export/units/parts/rescale.h"
#include "export/units/parts/result_queue.h"

// A bit of an accumulator: its adder, the running sum and the finished one.
LOGIC_COST(dot_accumulator_bit, .luts = 1, .ffs = 2);
// A bit of an adder of the tree, and of a register at a node of the tree.
LOGIC_COST(dot_tree_adder_bit, .luts = 1);
LOGIC_COST(dot_tree_register_bit, .ffs = 1);
// A bit of an activation, in the register in front of the multipliers.
LOGIC_COST(array_activation_bit, .ffs = 1);
// The same bit, where an adder packs two pixels into one operand.
LOGIC_COST(array_packing_bit, .luts = 0.5);
// A bit of a registered adder of the paired form: in an operand, or in the final correction.
LOGIC_COST(paired_adder_bit, .luts = 1, .ffs = 1);
// A bit of a sum in a lane of o2h_winograd_out.
LOGIC_COST(winograd_out_bit, .luts = 2.5, .ffs = 3);
// o2h_pixel_order: its flags, and a bit of a place, with its counter in o2h_drain.
LOGIC_COST(order_control, .luts = 10, .ffs = 8);
LOGIC_COST(order_place_bit, .luts = 4, .ffs = 5);

static const struct {
    const char *mode;  // the value of FORM
    const char *label; // in front of the explanation
    int sums;          // that the drain hands on for each result
} forms[] = {
    [FORM_DIRECT] = {"direct", "", 1},
    [FORM_DEPTHWISE] = {"depthwise", "", 1},
    [FORM_WINOGRAD] = {"winograd", "Winograd, ", 3},
    [FORM_PAIRED] = {"paired", "paired, ", 2},
};

// Winograd's transforms add a bit to the activations, and to the sums until they are halved.
static int transform_bits(const ConvPlan *conv) {
    return conv->form == FORM_WINOGRAD ? 1 : 0;
}

// The adders and registers of all o2h_dot, apart from their multipliers.
static void add_dot_logic(const Plan *plan, const Packing *packing, Instance *instance) {
    const ConvPlan *conv = conv_plan(plan);
    int dots = plan->multipliers / conv_products(conv);
    double sums = (double)dots * conv->pack_pixels * conv->pack_outputs;
    int adder_bits = 0, register_bits = 0; // of the tree of one sum
    int nodes = conv_products(conv);
    for (int level = 1; nodes > 1; level++) {
        int adders = nodes / 2;
        nodes -= adders;
        adder_bits += adders * (packing->product_bits + level);
        register_bits += nodes * (packing->product_bits + level);
    }
    instance_logic(instance, &dot_tree_adder_bit, sums * adder_bits);
    instance_logic(instance, &dot_tree_register_bit, sums * register_bits);
    instance_logic(instance, &dot_accumulator_bit, sums * (conv->sum_bits + transform_bits(conv)));
}

// What prepares the operands of the o2h_dot, and what finishes their sums.
static void add_form_logic(const Unit *unit, const Packing *packing, Instance *instance) {
    const Plan *plan = &unit->plan;
    const ConvPlan *conv = conv_plan(plan);
    double activations = (double)sweep_reads(&conv->sweep) * conv->sweep.lanes;
    double activation_bits =
        activations * (unit->node->inputs[0]->format.bits + transform_bits(conv));
    double drained_bits = (double)plan->out.lanes * conv->sum_bits;
    instance_logic(instance, &array_activation_bit, activation_bits);
    if (conv->pack_pixels > 1)
        instance_logic(instance, &array_packing_bit, activation_bits);
    if (conv->form == FORM_PAIRED) {
        double operand_bits = 2.0 * plan->multipliers * packing->a_bits;
        instance_logic(instance, &paired_adder_bit, operand_bits + drained_bits);
    }
    if (conv->form == FORM_WINOGRAD) {
        instance_logic(instance, &adder_bit, activation_bits);
        instance_logic(instance, &winograd_out_bit, drained_bits);
    }
}

static void describe_array(const Unit *unit, Instance *instance) {
    const Plan *plan = &unit->plan;
    const ConvPlan *conv = conv_plan(plan);
    Packing packing = conv_packing(unit->node, conv, instance->family);
    conv_describe_weights(unit, packing.weight_bits, instance);
    instance_set(instance, "PACK_PIXELS", conv->pack_pixels);
    instance_set(instance, "PACK_OUTPUTS", conv->pack_outputs);
    instance_set(instance, "PRODUCT_BITS", packing.product_bits);
    instance_set(instance, "PACKED_LEVELS", packing.packed_levels);
    instance_set(instance, "MULTIPLY_A_BITS", packing.a_bits);
    if (instance->lut_multipliers) {
        instance_multiply(instance, "MULTIPLY", packing.a_bits, packing.b_bits, plan->multipliers);
        instance->lut_macs += plan->multipliers * conv->pack_pixels * conv->pack_outputs;
    } else {
        instance_dsp_multiply(instance, "MULTIPLY", packing.a_bits, packing.b_bits,
                              plan->multipliers);
    }
    add_dot_logic(plan, &packing, instance);
    add_form_logic(unit, &packing, instance);
}

static void describe_rescale(const Unit *unit, const Drain *drain, Instance *instance) {
    const Node *node = unit->node;
    const ConvPlan *conv = conv_plan(&unit->plan);
    // The biases take a pass over all weights, so a plan that is only weighed goes without them.
    g_autofree int64_t *sum_bias = NULL;
    if (instance->wants_contents) {
        sum_bias = g_new(int64_t, node->shape.channels);
        for (int c = 0; c < node->shape.channels; c++)
            sum_bias[c] = conv_sum_bias(node, conv->form, c);
        if (conv->form == FORM_PAIRED)
            conv_remove_weight_pairs(unit, sum_bias);
    }
    instance_set(instance, "SUM_BITS", conv->sum_bits);
    instance_set(instance, "OUT_BITS", node->format.bits);
    rescale_describe(instance, node,
                     &(RescaleInput){drain_map(drain), conv->sum_bits, sum_bias, 0});
}

// Sizes o2h_pixel_order to hold unit->out_capacity.
static void describe_pixel_order(const Unit *unit, Instance *instance) {
    const Plan *plan = &unit->plan;
    const Sweep *sweep = &conv_plan(plan)->sweep;
    int64_t pixel_beats = beat_count(plan->out, sweep->output.channels);
    int64_t held_pixels = ceil_div(unit->out_capacity, sweep->output.channels);
    int64_t held_rows = ceil_div(held_pixels, sweep->output.width);
    int64_t idle_pixels_per_row = sweep_row_tiles(sweep) * sweep->pixels - sweep->output.width;
    int64_t tiles = ceil_div(held_pixels + idle_pixels_per_row * held_rows, sweep->pixels);
    int64_t credits = MAX(tiles, 2);
    int place_bits = unsigned_bits(credits * sweep->pixels * pixel_beats - 1);
    int width = plan->out.lanes * unit->node->format.bits + 1;
    instance_set(instance, "QUEUE_CREDITS", credits);
    instance_set(instance, "PLACE_BITS", place_bits);
    instance_ram(instance, "QUEUE", 1LL << place_bits, width, 1);
    credits_describe(instance, credits);
    instance_logic(instance, &order_control, 1);
    instance_logic(instance, &order_place_bit, place_bits);
    instance_logic(instance, &register_bit, width);
}

static void describe(const Unit *unit, Instance *instance) {
    const Plan *plan = &unit->plan;
    const ConvPlan *conv = conv_plan(plan);
    instance_set_mode(instance, "FORM", forms[conv->form].mode);
    instance_set(instance, "PIXELS", plan->tile_pixels);
    instance_set(instance, "OUTPUTS", plan->fold_channels);
    instance_set(instance, "TAP_ROWS", conv->sweep.tap_rows);
    instance_set(instance, "TAP_COLUMNS", conv->sweep.tap_columns);
    sweep_describe(&conv->sweep, conv_folds(plan), unit, instance);
    describe_array(unit, instance);

    Drain drain = drain_new(unit);
    int result_bits = forms[conv->form].sums * (conv->sum_bits + transform_bits(conv));
    drain_describe(&drain, &conv->sweep, result_bits, instance);
    describe_rescale(unit, &drain, instance);
    if (plan->tile_pixels > 1)
        describe_pixel_order(unit, instance);
    else
        drain_describe_queue(unit, &conv->sweep, instance);
}

static char *explain(const Plan *plan) {
    const ConvPlan *conv = conv_plan(plan);
    GString *text = g_string_new(forms[conv->form].label);
    if (conv->form == FORM_DEPTHWISE)
        g_string_append_printf(text, "%d ch", plan->fold_channels);
    else
        g_string_append_printf(text, "%d in x %d out", conv->sweep.lanes, plan->fold_channels);
    int tap_columns = conv->form == FORM_WINOGRAD ? WINOGRAD_TAPS : conv->sweep.tap_columns;
    int taps = conv->sweep.tap_rows * tap_columns;
    if (taps > 1)
        g_string_append_printf(text, " x %d taps", taps);
    if (plan->tile_pixels > 1)
        g_string_append_printf(text, " x %d px", plan->tile_pixels);
    return g_string_free(text, FALSE);
}

static int accumulator_bits(const Plan *plan) {
    return conv_plan(plan)->sum_bits;
}

static int64_t needs(const Unit *unit, int input G_GNUC_UNUSED, int64_t step) {
    return sweep_needs(&conv_plan(&unit->plan)->sweep, step);
}

static int64_t makes(const Unit *unit, int64_t step) {
    return sweep_makes(&conv_plan(&unit->plan)->sweep, step);
}

static int64_t frees(const Unit *unit, int64_t step) {
    return sweep_frees(&conv_plan(&unit->plan)->sweep, step);
}

const UnitKind conv_unit = {
    .module = "conv",
    .list_plans = conv_list_plans,
    .describe = describe,
    .list_slower = conv_list_slower,
    .explain = explain,
    .accumulator_bits = accumulator_bits,
    .fill_weights = conv_fill_weights,
    .shows_busy = true,
    .needs = needs,
    .makes = makes,
    .frees = frees,
};
