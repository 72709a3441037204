#include "export/units/unit.h"

#include "export/units/kinds.h"

static const UnitKind *const kinds[] = {
    &conv_unit,        &pool_unit,   &affine_unit,      &argmax_unit, &concat_unit,  &constant_unit,
    &elementwise_unit, &gather_unit, &global_pool_unit, &lookup_unit, &softmax_unit, &wiring_unit,
};

void unit_list_plans(const Node *node, const Family *family, GArray *plans) {
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        kinds[i]->list_plans(node, family, plans);
}

Beat unit_input_beat(const Unit *unit, int input) {
    const UnitKind *kind = unit->plan.kind;
    return kind->input_beat ? kind->input_beat(unit, input) : unit->plan.in;
}

int64_t unit_needs(const Unit *unit, int input, int64_t step) {
    if (unit->plan.kind->needs)
        return unit->plan.kind->needs(unit, input, step);
    return ceil_div(shape_size(unit->node->inputs[input]->shape) * (step + 1), unit->plan.steps);
}

int64_t unit_makes(const Unit *unit, int64_t step) {
    if (unit->plan.kind->makes)
        return unit->plan.kind->makes(unit, step);
    return shape_size(unit->node->shape) * (step + 1) / unit->plan.steps;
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
