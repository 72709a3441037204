// The descriptor of o2h_lookup.
#include "ir/ops/lookup.h"

#include "base/integers.h"
#include "export/units/kinds.h"
#include "export/units/parts/parts.h"
#include "export/units/parts/pixelwise.h"
#include "export/units/parts/result_queue.h"

// A lane's o2h_centred_position: a bit of its input, and its registers of a fixed size.
LOGIC_COST(centring_bit, .luts = 5.3, .ffs = 4);
LOGIC_COST(centring_lane, .ffs = 14);

// Pipeline stages of a plain table, of one that interpolates, and in front of a centred one.
enum { TABLE_STAGES = 2, INTERPOLATING_STAGES = 6, CENTRING_STAGES = 4 };

static void list_plans(const Node *node, const PlanRules *rules G_GNUC_UNUSED, GArray *plans) {
    if (node->op != &lookup_operator)
        return;
    const Lookup *lookup = node->params;
    int stages = lookup->fraction_bits ? INTERPOLATING_STAGES : TABLE_STAGES;
    if (lookup->is_centred)
        stages += CENTRING_STAGES;
    pointwise_list_plans(&lookup_unit, node->shape, stages + QUEUE_LATENCY, plans);
}

static int slope_bits(const Lookup *lookup, int entries) {
    if (lookup->fraction_bits == 0)
        return 0;
    int low = -2, high = 1; // a multiplier needs two bits
    for (int i = 0; i < entries; i++) {
        low = MIN(low, lookup->table[i + 1] - lookup->table[i]);
        high = MAX(high, lookup->table[i + 1] - lookup->table[i]);
    }
    return signed_bits(low, high);
}

static void describe(const Unit *unit, Instance *instance) {
    const Lookup *lookup = unit->node->params;
    int in_bits = unit->node->inputs[0]->format.bits;
    int out_bits = unit->node->format.bits;
    int lanes = unit->plan.in.lanes;
    int fraction_bits = lookup->fraction_bits;
    int entries = (int)lookup_entries(lookup, in_bits) - 1;
    int slope = slope_bits(lookup, entries);
    instance_set(instance, "LANES", lanes);
    instance_set(instance, "IN_BITS", in_bits);
    instance_set(instance, "OUT_BITS", out_bits);
    instance_set(instance, "FRACTION_BITS", fraction_bits);
    instance_set(instance, "WORDS", entries);
    instance_set(instance, "SLOPE_BITS", slope);
    delay_describe(instance, 1, unit->plan.latency - QUEUE_LATENCY);
    beat_queue_describe(instance, unit);
    instance_logic(instance, &register_bit, lanes * (out_bits + slope));
    if (lookup->is_centred) {
        instance_set(instance, "IS_CENTRED", 1);
        instance_set(instance, "CENTRE", lookup->centre);
        instance_set(instance, "ORIGIN", lookup_origin(lookup, in_bits));
        instance_logic(instance, &centring_bit, lanes * in_bits);
        instance_logic(instance, &centring_lane, lanes);
        instance->cost.luts += lanes * in_bits * multiplexer_luts(instance->family, 4);
    }
    if (fraction_bits) {
        instance_multiply(instance, "SLOPE", slope, fraction_bits + 1, lanes);
        instance_logic(instance, &adder_bit, lanes * out_bits);
        // The fraction waits two stages and the entry three. The rise and result take one each.
        instance_logic(instance, &register_bit, lanes * (2 * fraction_bits + 4 * out_bits + slope));
    }

    Image *image = instance_roms(instance, "TABLE", entries, out_bits + slope, lanes);
    for (int i = 0; image && i < entries; i++) {
        image_put(image, i, 0, out_bits, lookup->table[i]);
        image_put(image, i, out_bits, slope, lookup->table[i + 1] - lookup->table[i]);
    }
}

const UnitKind lookup_unit = {.module = "lookup", .list_plans = list_plans, .describe = describe};
