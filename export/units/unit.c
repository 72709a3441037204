#include "export/units/unit.h"

static void free_details(void *plan) {
    g_free((void *)((Plan *)plan)->details);
}

GArray *plan_list_new(void) {
    GArray *plans = g_array_new(FALSE, FALSE, sizeof(Plan));
    g_array_set_clear_func(plans, free_details);
    return plans;
}

void plan_list_add(GArray *plans, Plan plan, const void *details, size_t size) {
    plan.details = g_memdup2(details, size);
    g_array_append_val(plans, plan);
}

int plan_accumulator_bits(const Plan *plan) {
    return plan->kind->accumulator_bits ? plan->kind->accumulator_bits(plan) : 0;
}

Beat unit_input_beat(const Unit *unit, int input) {
    const UnitKind *kind = unit->plan.kind;
    return kind->input_beat ? kind->input_beat(unit, input) : unit->plan.in;
}

int64_t unit_needs(const Unit *unit, int input, int64_t step) {
    if (unit->plan.kind->needs)
        return unit->plan.kind->needs(unit, input, step);
    if (unit->plan.beat_pixels > 1)
        return beat_codes(unit_input_beat(unit, input), step + 1);
    return ceil_div(shape_size(unit->node->inputs[input]->shape) * (step + 1), unit->plan.steps);
}

int64_t unit_makes(const Unit *unit, int64_t step) {
    if (unit->plan.kind->makes)
        return unit->plan.kind->makes(unit, step);
    if (unit->plan.beat_pixels > 1)
        return beat_codes(unit->plan.out, step + 1);
    return shape_size(unit->node->shape) * (step + 1) / unit->plan.steps;
}

int unit_copies(const Unit *unit) {
    return unit->plan.kind->is_copied ? MAX(unit->plan.beat_pixels, 1) : 1;
}

void unit_describe(const Unit *unit, Instance *instance) {
    int copies = unit_copies(unit);
    if (copies == 1) {
        unit->plan.kind->describe(unit, instance);
        return;
    }
    int in_channels = unit->plan.in.lanes / copies, out_channels = unit->plan.out.lanes / copies;
    Unit copy = *unit;
    copy.plan.beat_pixels = 1;
    copy.plan.in = (Beat){in_channels, in_channels};
    copy.plan.out = (Beat){out_channels, out_channels};
    unit->plan.kind->describe(&copy, instance);
    instance_repeat(instance, copies);
}

int64_t unit_cycles(const Unit *unit) {
    const Node *node = unit->node;
    int64_t cycles = MAX(unit->plan.steps * unit->plan.step_cycles,
                         beat_count(unit->plan.out, shape_size(node->shape)));
    for (int input = 0; input < node->input_count; input++) {
        int64_t beats =
            beat_count(unit_input_beat(unit, input), shape_size(node->inputs[input]->shape));
        cycles = MAX(cycles, beats);
    }
    return cycles;
}
