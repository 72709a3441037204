// The descriptor of o2h_embedding. Its table counts as weights, so it can be loaded at run time.
#include "ir/ops/embedding.h"

#include "export/units/kinds.h"
#include "export/units/parts/parts.h"
#include "export/units/parts/pixelwise.h"
#include "export/units/parts/result_queue.h"
#include "export/units/parts/weight_memory.h"

// A bit of the address, with the row and the offset that are added to make it.
LOGIC_COST(embedding_address_bit, .luts = 2.5, .ffs = 4);

// The row, its address, and the memory.
enum { STAGES = 2 + WEIGHT_MEMORY_STAGES };

static int table_rows(const Node *node) {
    return ((const Embedding *)node->params)->rows;
}

static void list_plans(const Node *node, const PlanRules *rules G_GNUC_UNUSED, GArray *plans) {
    if (node->op != &embedding_operator)
        return;
    for (int lanes = 1; lanes; lanes = more_lanes(lanes, node->shape.channels)) {
        Plan plan = pixelwise_plan(&embedding_unit, node->shape, lanes, STAGES + QUEUE_LATENCY);
        plan.in = (Beat){1, 1};
        g_array_append_val(plans, plan);
    }
}

static void describe(const Unit *unit, Instance *instance) {
    const Node *node = unit->node;
    int64_t beats = unit->plan.step_cycles, words = beats * table_rows(node);
    int width = unit->plan.out.lanes * node->format.bits;
    instance_set(instance, "IN_BITS", node->inputs[0]->format.bits);
    instance_set(instance, "ROWS", table_rows(node));
    instance_set(instance, "BEATS", beats);
    instance_set(instance, "WIDTH", width);
    weight_memory_describe(instance, words, width, width);
    counter_describe(instance, beats);
    instance_logic(instance, &embedding_address_bit, unsigned_bits(words - 1));
    delay_describe(instance, 1, STAGES);
    beat_queue_describe(instance, unit);
}

static void fill_table(const Unit *unit, Image *image) {
    const Node *node = unit->node;
    const Code *codes = ((const Embedding *)node->params)->codes;
    int lanes = unit->plan.out.lanes, bits = node->format.bits;
    for (int64_t row = 0; row < table_rows(node); row++)
        for (int c = 0; c < node->shape.channels; c++) {
            int64_t beat = c / lanes, lane = c % lanes;
            image_put(image, beat * table_rows(node) + row, lane * bits, bits, *codes++);
        }
}

const UnitKind embedding_unit = {.module = "embedding",
                                 .list_plans = list_plans,
                                 .describe = describe,
                                 .fill_weights = fill_table};
