// The descriptor of o2h_affine.
#include "ir/ops/affine.h"

#include "export/units/kinds.h"
#include "export/units/parts/parts.h"
#include "export/units/parts/pixelwise.h"
#include "export/units/parts/rescale.h"

static void list_plans(const Node *node, const PlanRules *rules G_GNUC_UNUSED, GArray *plans) {
    if (node->op == &affine_operator)
        pointwise_list_plans(&affine_unit, node->shape, sum_stream_latency(node), plans);
}

static void describe(const Unit *unit, Instance *instance) {
    int in_bits = unit->node->inputs[0]->format.bits;
    int beats = (int)unit->plan.step_cycles;
    instance_set(instance, "BEATS", beats);
    instance_set(instance, "IN_BITS", in_bits);
    int level_bits =
        unpack_describe(instance, "LEVEL_BITS", unit->node->inputs[0], unit->plan.in.lanes);
    sum_stream_describe(instance, unit, beats, (RescaleInput){.sum_bits = level_bits + 1});
}

const UnitKind affine_unit = {.module = "affine", .list_plans = list_plans, .describe = describe};
