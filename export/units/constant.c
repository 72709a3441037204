// The descriptor of o2h_constant.
#include "ir/ops/constant.h"

#include "export/units/kinds.h"
#include "export/units/parts/parts.h"
#include "export/units/parts/pixelwise.h"
#include "export/units/parts/result_queue.h"

// The ROM, and the register behind it.
enum { STAGES = 2 };

static void list_plans(const Node *node, const PlanRules *rules G_GNUC_UNUSED, GArray *plans) {
    if (node->op == &constant_operator)
        pointwise_list_plans(&constant_unit, node->shape, STAGES + QUEUE_LATENCY, plans);
}

static void describe(const Unit *unit, Instance *instance) {
    const Constant *constant = unit->node->params;
    const Plan *plan = &unit->plan;
    int bits = unit->node->format.bits;
    int lanes = plan->out.lanes;
    int64_t words = plan->steps * plan->step_cycles;
    instance_set(instance, "WIDTH", lanes * bits);
    instance_set(instance, "WORDS", words);
    counter_describe(instance, words);
    instance_logic(instance, &register_bit, STAGES + lanes * bits);
    beat_queue_describe(instance, unit);
    Image *image = instance_rom(instance, "CODES", words, lanes * bits);
    for (int64_t word = 0; image && word < words; word++) {
        int64_t first = beat_codes(plan->out, word);
        for (int lane = 0; first + lane < beat_codes(plan->out, word + 1); lane++)
            image_put(image, word, lane * bits, bits, constant->codes[first + lane]);
    }
}

const UnitKind constant_unit = {
    .module = "constant", .list_plans = list_plans, .describe = describe};
