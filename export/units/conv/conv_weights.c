#include "export/units/conv/conv_weights.h"

#include "export/units/conv/conv_form.h"
#include "export/units/parts/weight_memory.h"

// The first output channel, input channel and tap that one word covers.
typedef struct {
    int group, output, row, column, input;
} Origin;

// The words follow the loops of o2h_window_walk.
static Origin word_origin(const Plan *plan, int64_t word) {
    const Sweep *sweep = &conv_plan(plan)->sweep;
    int column_passes = sweep->window.columns.size / sweep->tap_columns;
    int64_t pass = word % sweep_window_cycles(sweep) / sweep->chunks;
    int64_t fold = word / sweep_window_cycles(sweep);
    Origin origin = {.group = (int)(fold / conv_folds(plan)),
                     .output = (int)(fold % conv_folds(plan)) * plan->fold_channels,
                     .row = (int)(pass / column_passes) * sweep->tap_rows,
                     .column = (int)(pass % column_passes) * sweep->tap_columns,
                     .input = (int)(word % sweep->chunks) * sweep->lanes};
    if (conv_plan(plan)->form == FORM_DEPTHWISE) {
        origin.output = origin.group * sweep->lanes;
        origin.group = 0;
    }
    return origin;
}

// The weight of one term of one sum of o2h_array; 0 in idle lanes. A set of that array is a
// Winograd point or a depthwise channel, and the other forms have only one.
static int lane_weight(const Unit *unit, Origin origin, int set, int output, int term) {
    const Plan *plan = &unit->plan;
    const ConvPlan *conv = conv_plan(plan);
    int lanes = conv->form == FORM_DEPTHWISE ? 1 : conv->sweep.lanes;
    int input = origin.input + term % lanes;
    int points = winograd_points(conv->form);
    int tap = term / lanes * points + set % points;
    int row = tap / conv->sweep.tap_columns;
    int column = tap % conv->sweep.tap_columns;
    int channel = origin.output + (conv->form == FORM_DEPTHWISE ? set : output);
    if (channel >= conv_group_outputs(conv) || input >= plan->in.period)
        return 0;
    return conv_weight(unit->node, conv->form, origin.group * conv_group_outputs(conv) + channel,
                       origin.row + row, origin.column + column, input);
}

// The sets of o2h_array, and the outputs of each.
static int array_sets(const ConvPlan *conv) {
    return conv->form == FORM_DEPTHWISE ? conv->sweep.lanes : winograd_points(conv->form);
}

static int set_outputs(const Plan *plan) {
    return conv_plan(plan)->form == FORM_DEPTHWISE ? 1 : conv_outputs(plan);
}

static void fill_word(const Unit *unit, Image *image, int64_t word) {
    const ConvPlan *conv = conv_plan(&unit->plan);
    Origin origin = word_origin(&unit->plan, word);
    int bits = conv_weight_bits(conv);
    int outputs = set_outputs(&unit->plan);
    int64_t position = 0;
    for (int term = 0; term < conv_terms(conv); term++)
        for (int set = 0; set < array_sets(conv); set++) {
            bool borrow = false; // a negative weight takes one from the weight packed above it
            for (int output = 0; output < outputs; output++) {
                int weight = lane_weight(unit, origin, set, output, term);
                image_put(image, word, position, bits, weight - borrow);
                borrow = weight < 0 && (output + 1) % conv->pack_outputs != 0;
                position += bits;
            }
        }
}

void conv_describe_weights(const Unit *unit, Instance *instance) {
    const ConvPlan *conv = conv_plan(&unit->plan);
    int64_t term_bits =
        (int64_t)array_sets(conv) * set_outputs(&unit->plan) * conv_weight_bits(conv);
    int64_t memory_bits =
        weight_memory_describe(instance, unit->plan.step_cycles, conv_terms(conv) * term_bits,
                               conv_rank_terms(conv) * term_bits);
    instance_set(instance, "WEIGHT_BITS", conv_weight_bits(conv));
    instance_set(instance, "WEIGHT_WORDS", unit->plan.step_cycles);
    instance_set(instance, "WEIGHT_MEMORY_TERMS", memory_bits / term_bits);
}

void conv_fill_weights(const Unit *unit, Image *image) {
#pragma omp parallel for if (image->depth * image->width > 1 << 20)
    for (int64_t word = 0; word < image->depth; word++)
        fill_word(unit, image, word);
}

void conv_remove_weight_pairs(const Unit *unit, int64_t *sum_bias) {
    const Plan *plan = &unit->plan;
    int terms = conv_terms(conv_plan(plan));
    int64_t group_outputs = conv_group_outputs(conv_plan(plan));
    for (int64_t word = 0; word < plan->step_cycles; word++) {
        Origin origin = word_origin(plan, word);
        int64_t *bias = sum_bias + origin.group * group_outputs + origin.output;
        int64_t outputs = MIN(plan->fold_channels, group_outputs - origin.output);
        for (int output = 0; output < outputs; output++)
            for (int term = 1; term < terms; term += 2)
                bias[output] -= (int64_t)lane_weight(unit, origin, 0, output, term - 1) *
                                lane_weight(unit, origin, 0, output, term);
    }
}
