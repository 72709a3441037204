#include "export/schedule/choices.h"

#include <math.h>

// A layer may do without DSPs only while it would take this few.
enum { MOST_LUT_MULTIPLIERS = 4 };

// The neighbours' lanes are not known while a plan is weighed, so these guess at its gearboxes, for
// each bit of a beat beyond the first lane. They steer the choice, and are in no reported figure.
// An input's gearbox mostly has one lane on its other side; an output's mostly needs a rotator.
LOGIC_COST(likely_input_gearbox_bit, .luts = 1);
LOGIC_COST(likely_output_gearbox_bit, .luts = 3);

// The plans that take at most `cycles`: of a series only the smallest members, and of a kind of
// unit only those with the fewest pixels in a beat. A kind lists its plans in the order of those
// pixels.
static GArray *layer_plans(const Problem *problem, const Layer *layer, int64_t cycles) {
    GArray *plans = g_array_new(FALSE, FALSE, sizeof(Plan));
    const Plan *taken = NULL;
    for (guint i = 0; i < layer->plans->len; i++) {
        const Plan *plan = &g_array_index(layer->plans, Plan, i);
        if (plan->is_lavish && !problem->allows_lavish_plans)
            continue;
        if (plan->kind->list_slower) {
            plan->kind->list_slower(layer->node, plan, cycles, layer->pin, plans);
            continue;
        }
        if (layer->pin) // only a series can follow it
            continue;
        bool is_needlessly_wide =
            taken && taken->kind == plan->kind && plan->beat_pixels > MAX(taken->beat_pixels, 1);
        if (!is_needlessly_wide &&
            unit_cycles(&(Unit){.node = layer->node, .plan = *plan}) <= cycles) {
            g_array_append_val(plans, *plan);
            taken = plan;
        }
    }
    return plans;
}

// What a store holds in the middle of a frame, with the input of two more steps.
static int64_t likely_capacity(const Unit *unit, int input) {
    int64_t steps = unit->plan.steps;
    int64_t step = steps / 2;
    int64_t freed = step ? unit->plan.kind->frees(unit, input, step - 1) : 0;
    int64_t per_step = ceil_div(shape_size(unit->node->inputs[input]->shape), steps);
    int64_t needed = unit_needs(unit, input, step);
    // A second operand is used as a whole, so the next one must arrive beside it.
    int64_t next_operand = input > 0 ? needed - freed : 0;
    return MAX(needed - freed, 1) + next_operand + 2 * per_step;
}

static void add_likely_gearboxes(const Unit *unit, Instance *instance) {
    const Node *node = unit->node;
    instance_logic(instance, &likely_output_gearbox_bit,
                   (unit->plan.out.lanes - 1) * node->format.bits);
    for (int input = 0; input < node->input_count; input++)
        instance_logic(instance, &likely_input_gearbox_bit,
                       (unit_input_beat(unit, input).lanes - 1) * node->inputs[input]->format.bits);
}

Choice layer_weigh(const Problem *problem, const Layer *layer, const Plan *plan,
                   bool lut_multipliers) {
    Choice choice = {.unit = {.node = layer->node, .plan = *plan},
                     .lut_multipliers = lut_multipliers};
    for (int input = 0; plan->kind->frees && input < layer->node->input_count; input++)
        choice.unit.capacities[input] = likely_capacity(&choice.unit, input);
    g_auto(Instance) instance = problem_instance(problem, &problem->prices, false);
    instance.lut_multipliers = lut_multipliers;
    unit_describe(&choice.unit, &instance);
    add_likely_gearboxes(&choice.unit, &instance);
    choice.usage = instance_usage(&instance);
    return choice;
}

static double least_possible_dsps(const Problem *problem, const Plan *plan) {
    return ceil((double)plan->multipliers / problem->family->multipliers_per_dsp);
}

static bool may_use_luts(const Problem *problem, const Plan *plan, const Choice *with_dsps) {
    double dsps = with_dsps->usage.resources.dsps;
    double multipliers = plan->multipliers ? plan->multipliers : dsps;
    return problem->allows_lut_multipliers && dsps > 0 && multipliers <= MOST_LUT_MULTIPLIERS;
}

// Plans with equal counts keep their order.
static int by_multipliers(const void *a, const void *b) {
    return ((const Plan *)a)->multipliers - ((const Plan *)b)->multipliers;
}

double layer_least_dsps(const Problem *problem, const Layer *layer, int64_t cycles) {
    g_autoptr(GArray) plans = layer_plans(problem, layer, cycles);
    g_array_sort(plans, by_multipliers);
    double least = INFINITY;
    for (guint i = 0; i < plans->len; i++) {
        const Plan *plan = &g_array_index(plans, Plan, i);
        if (least_possible_dsps(problem, plan) >= least)
            break;
        Choice choice = layer_weigh(problem, layer, plan, false);
        least = may_use_luts(problem, plan, &choice) ? 0 : fmin(least, choice.usage.resources.dsps);
    }
    return least;
}

static int by_dsps_then_price(const void *a, const void *b, void *prices) {
    const Usage *first = &((const Choice *)a)->usage, *second = &((const Choice *)b)->usage;
    double difference = first->resources.dsps - second->resources.dsps;
    if (difference == 0)
        difference = usage_price(*first, prices) - usage_price(*second, prices);
    return (difference > 0) - (difference < 0);
}

void choices_keep_frontier(GArray *choices, Prices prices, double most_dsps) {
    g_array_sort_with_data(choices, by_dsps_then_price, &prices);
    guint kept = 0;
    double lowest = INFINITY;
    for (guint i = 0; i < choices->len; i++) {
        Choice choice = g_array_index(choices, Choice, i);
        double price = usage_price(choice.usage, &prices);
        if (price < lowest && choice.usage.resources.dsps <= most_dsps) {
            lowest = price;
            g_array_index(choices, Choice, kept++) = choice;
        }
    }
    g_array_set_size(choices, kept);
}

GArray *layer_choices(const Problem *problem, const Layer *layer, ChoiceLimits limits) {
    g_autoptr(GArray) plans = layer_plans(problem, layer, limits.cycles);
    g_array_sort(plans, by_multipliers);
    GArray *choices = g_array_new(FALSE, FALSE, sizeof(Choice));
    double lowest = INFINITY;
    for (guint i = 0; i < plans->len; i++) {
        const Plan *plan = &g_array_index(plans, Plan, i);
        double dsps = least_possible_dsps(problem, plan);
        bool is_small =
            problem->allows_lut_multipliers && plan->multipliers <= MOST_LUT_MULTIPLIERS;
        // Later plans take at least as many DSPs, so none of them can be of use either.
        if (!is_small && (dsps > limits.dsps || dsps * problem->prices.dsp > lowest))
            break;
        if (limits.tile_pixels && plan->tile_pixels > limits.tile_pixels)
            continue;
        Choice choice = layer_weigh(problem, layer, plan, false);
        g_array_append_val(choices, choice);
        if (choice.usage.resources.dsps <= dsps)
            lowest = fmin(lowest, usage_price(choice.usage, &problem->prices));
        if (may_use_luts(problem, plan, &choice)) {
            choice = layer_weigh(problem, layer, plan, true);
            g_array_append_val(choices, choice);
        }
    }
    choices_keep_frontier(choices, problem->prices, limits.dsps);
    return choices;
}
