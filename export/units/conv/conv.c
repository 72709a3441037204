// The descriptor of o2h_conv.
#include "export/units/conv/conv_form.h"
#include "export/units/conv/conv_plans.h"
#include "export/units/conv/conv_weights.h"
#include "export/units/conv/drain.h"
#include "export/units/kinds.h"
#include "export/units/parts/rescale.h"
#include "export/units/parts/result_queue.h"

// A bit of a registered adder in a form: in an operand, or in the paired form's correction.
LOGIC_COST(form_adder_bit, .luts = 1, .ffs = 1);
// A bit of a sum in a lane behind the drain of o2h_form_winograd.
LOGIC_COST(winograd_out_bit, .luts = 2, .ffs = 3);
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

// What prepares the operands of the o2h_dot, and what finishes their sums.
static void add_form_logic(const Unit *unit, Instance *instance) {
    const Plan *plan = &unit->plan;
    const ConvPlan *conv = conv_plan(plan);
    int code_bits = unit->node->inputs[0]->format.bits;
    int packs = sweep_reads(&conv->sweep) * conv->sweep.lanes / conv->pack_pixels;
    int pack_bits = conv->pack_pixels * (code_bits + 1) - (conv->form == FORM_WINOGRAD ? 0 : 1);
    double drained_bits = (double)plan->out.lanes * conv->sum_bits;
    skew_add_cost(instance, (int64_t)conv_terms(conv) * pack_bits,
                  (int64_t)conv_rank_terms(conv) * pack_bits, packs / conv_terms(conv));
    if (conv->form == FORM_WINOGRAD) {
        instance_logic(instance, &form_adder_bit, packs * (pack_bits - 1));
        instance_logic(instance, &winograd_out_bit, drained_bits);
    } else if (conv->form == FORM_PAIRED) {
        int factors = 2 * conv->dot.operands.products * plan->tile_pixels * conv_outputs(plan);
        instance_logic(instance, &register_bit, 2 * packs * code_bits);
        instance_logic(instance, &form_adder_bit,
                       factors * conv->dot.operands.weight_bits + drained_bits);
    } else if (conv->pack_pixels > 1) { // only the upper code of a pack needs an adder
        instance_logic(instance, &form_adder_bit, packs * (code_bits + 1));
        instance_logic(instance, &register_bit, packs * code_bits);
    }
}

static void describe_array(const Unit *unit, Instance *instance) {
    const ConvPlan *conv = conv_plan(&unit->plan);
    const Dot *dot = &conv->dot;
    int dots = unit->plan.multipliers / dot->operands.products;
    instance_set(instance, "PACK_PIXELS", conv->pack_pixels);
    instance_set(instance, "PACK_OUTPUTS", conv->pack_outputs);
    instance_set(instance, "PRODUCT_BITS", dot->operands.product_bits);
    instance_set(instance, "RANK_TERMS", conv_rank_terms(conv));
    dot_describe(dot, dots, instance);
    if (conv->form == FORM_WINOGRAD) {
        int edge_bits = conv_product_bits(unit->node, conv->form, conv->largest_edge_weight);
        int edge_dots = dots / WINOGRAD_POINTS * WINOGRAD_EDGE_POINTS;
        instance_set(instance, "EDGE_PRODUCT_BITS", edge_bits);
        dot_add_logic(dot, edge_bits, edge_dots, instance);
        dots -= edge_dots;
    }
    dot_add_logic(dot, dot->operands.product_bits, dots, instance);
    instance_logic(instance, &register_bit, dot->latency); // the marks of a run
    add_form_logic(unit, instance);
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
    int64_t tile_beats = plan->out.lanes > plan->fold_channels
                             ? sweep->pixels * plan->fold_channels / plan->out.lanes
                             : sweep->pixels * beat_count(plan->out, sweep->output.channels);
    int64_t held_pixels = ceil_div(unit->out_capacity, sweep->output.channels);
    int64_t held_rows = ceil_div(held_pixels, sweep->output.width);
    int64_t idle_pixels_per_row = sweep_row_tiles(sweep) * sweep->pixels - sweep->output.width;
    int64_t tiles = ceil_div(held_pixels + idle_pixels_per_row * held_rows, sweep->pixels);
    int64_t credits = MAX(tiles, 2);
    int place_bits = unsigned_bits(credits * tile_beats - 1);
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
    instance_set(instance, "OUTPUTS", conv_outputs(plan));
    instance_set(instance, "TAP_ROWS", conv->sweep.tap_rows);
    instance_set(instance, "TAP_COLUMNS", conv->sweep.tap_columns);
    sweep_describe(&conv->sweep, conv_folds(plan), unit, instance);
    conv_describe_weights(unit, instance);
    describe_array(unit, instance);

    Drain drain = drain_new(unit);
    int result_bits = forms[conv->form].sums * conv->dot.operands.sum_bits;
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
