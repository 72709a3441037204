// The descriptor of o2h_concat, which takes its inputs in turn. wiring.c concatenates a whole pixel
// per beat.
#include "ir/ops/concat.h"

#include "base/integers.h"
#include "export/units/kinds.h"
#include "export/units/parts/parts.h"
#include "export/units/parts/pixelwise.h"
#include "export/units/parts/result_queue.h"

// The handshake of one input, with the flag that says that it is its turn.
LOGIC_COST(concat_input, .luts = 3, .ffs = 1);

enum { STAGES = 1, LATENCY = STAGES + QUEUE_LATENCY };

static bool joins_pixels(const Node *node) {
    const Concat *concat = node->params;
    return concat->axis == CONCAT_PIXELS;
}

// Only the last input may end in a short beat.
static void list_multi_pixel_plans(const Node *node, GArray *plans) {
    int64_t common = 0;
    for (int i = 0; i < node->input_count - 1; i++)
        common = gcd(common, shape_pixels(node->inputs[i]->shape));
    for (int pixels = 2; pixels <= most_beat_pixels(node->shape); pixels++) {
        Plan plan = multi_pixel_plan(&concat_unit, node->shape, pixels, LATENCY);
        if (common % pixels == 0)
            g_array_append_val(plans, plan);
    }
}

static void list_plans(const Node *node, const PlanRules *rules G_GNUC_UNUSED, GArray *plans) {
    if (node->op != &concat_operator)
        return;
    if (joins_pixels(node)) {
        pixelwise_list_plans(&concat_unit, node->shape, LATENCY, plans);
        list_multi_pixel_plans(node, plans);
        return;
    }
    // Only the last input may end in a short beat.
    int64_t common = node->inputs[0]->shape.channels;
    for (int i = 1; i < node->input_count - 1; i++)
        common = gcd(common, node->inputs[i]->shape.channels);
    for (int lanes = 1; lanes <= MIN(common, MAX_LANES); lanes++) {
        Plan plan = pixelwise_plan(&concat_unit, node->shape, lanes, LATENCY);
        if (common % lanes == 0)
            g_array_append_val(plans, plan);
    }
}

static Beat input_beat(const Unit *unit, int input) {
    Shape shape = unit->node->inputs[input]->shape;
    return (Beat){unit->plan.in.lanes,
                  unit->plan.beat_pixels > 1 ? shape_size(shape) : shape.channels};
}

static int64_t needs(const Unit *unit, int input, int64_t step) {
    const Node *node = unit->node;
    Shape shape = node->inputs[input]->shape;
    int64_t pixels = (step + 1) * MAX(unit->plan.beat_pixels, 1);
    for (int i = 0; i < input && joins_pixels(node); i++)
        pixels -= shape_pixels(node->inputs[i]->shape);
    return CLAMP(pixels, 0, shape_pixels(shape)) * shape.channels;
}

static void describe(const Unit *unit, Instance *instance) {
    const Node *node = unit->node;
    int count = node->input_count;
    int lanes = unit->plan.in.lanes;
    int in_width = 0;
    int longest = 2; // of the turns, in beats; a counter has at least one bit
    g_autofree int *bits = g_new(int, count);
    g_autofree int *positions = g_new(int, count);
    g_autofree int *beats = g_new(int, count);
    for (int i = 0; i < count; i++) {
        Shape shape = node->inputs[i]->shape;
        bits[i] = node->inputs[i]->format.bits;
        positions[i] = in_width;
        in_width += lanes * bits[i];
        int64_t turn_codes = joins_pixels(node) ? shape_size(shape) : shape.channels;
        beats[i] = (int)beat_count(input_beat(unit, i), turn_codes);
        longest = MAX(longest, beats[i]);
    }
    int beat_bits = unsigned_bits(longest - 1);
    int width = lanes * node->format.bits;
    instance_set(instance, "INPUTS", count);
    instance_set(instance, "LANES", lanes);
    instance_set(instance, "OUT_BITS", node->format.bits);
    instance_set(instance, "IN_WIDTH", in_width);
    instance_set_list(instance, "IN_BITS", bits, count);
    instance_set_list(instance, "POSITIONS", positions, count);
    instance_set_list(instance, "BEATS", beats, count);
    instance_set(instance, "BEAT_BITS", beat_bits);
    counter_describe(instance, count);
    counter_describe(instance, longest);
    instance_logic(instance, &concat_input, count);
    instance_logic(instance, &register_bit, width);
    instance->cost.luts += width * multiplexer_luts(instance->family, count);
    beat_queue_describe(instance, unit);
}

const UnitKind concat_unit = {.module = "concat",
                              .list_plans = list_plans,
                              .describe = describe,
                              .input_beat = input_beat,
                              .needs = needs};
