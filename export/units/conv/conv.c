// The descriptor of o2h_conv.
#include "export/units/conv/conv_array.h"
#include "export/units/conv/conv_form.h"
#include "export/units/conv/conv_order.h"
#include "export/units/conv/conv_plans.h"
#include "export/units/conv/conv_weights.h"
#include "export/units/conv/drain.h"
#include "export/units/kinds.h"
#include "export/units/parts/rescale.h"

static const struct {
    const char *mode;  // the value of FORM
    const char *label; // in front of the explanation
    int sums;          // that the drain hands on for each result
} forms[] = {
    [FORM_DIRECT] = {"direct", "", 1},
    [FORM_DEPTHWISE] = {"depthwise", "", 1},
    [FORM_WINOGRAD] = {"winograd", "Winograd, ", 3},
    [FORM_WINOGRAD_2D] = {"winograd_2d", "2-D Winograd, ", 12},
    [FORM_PAIRED] = {"paired", "paired, ", 2},
};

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
    conv_describe_array(unit, instance);

    Drain drain = drain_new(unit);
    drain.row_pixels = conv->sweep.output.width; // a pointwise sweep has one long row
    drain.tile_rows = conv_tile_rows(conv);
    int result_bits = forms[conv->form].sums * conv->dot.operands.sum_bits;
    drain_describe(&drain, result_bits, instance);
    describe_rescale(unit, &drain, instance);
    if (plan->tile_pixels > 1)
        conv_describe_order(unit, instance);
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
    int axes = winograd_axes(conv->form);
    int taps = (axes > 1 ? WINOGRAD_TAPS : conv->sweep.tap_rows) *
               (axes > 0 ? WINOGRAD_TAPS : conv->sweep.tap_columns);
    if (taps > 1)
        g_string_append_printf(text, " x %d taps", taps);
    if (plan->tile_pixels > 1)
        g_string_append_printf(text, " x %d px", plan->tile_pixels * conv_tile_rows(conv));
    return g_string_free(text, FALSE);
}

static int accumulator_bits(const Plan *plan) {
    return conv_plan(plan)->sum_bits;
}

static int64_t needs(const Unit *unit, int input G_GNUC_UNUSED, int64_t step) {
    return sweep_needs(&conv_plan(&unit->plan)->sweep, step);
}

static int64_t makes(const Unit *unit, int64_t step) {
    const ConvPlan *conv = conv_plan(&unit->plan);
    int64_t made = sweep_makes(&conv->sweep, step);
    if (conv_tile_rows(conv) == 1)
        return made;
    // That counts the upper rows. A lower row follows once its pair is complete.
    int64_t row = (int64_t)conv->sweep.output.width * conv->sweep.output.channels;
    return MIN(made + made / row * row, shape_size(unit->node->shape));
}

static int64_t frees(const Unit *unit, int input G_GNUC_UNUSED, int64_t step) {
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
