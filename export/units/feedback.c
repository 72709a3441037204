// The descriptor of o2h_feedback. Behind the node's own input, if it has one, the unit has one more
// for the tensor that comes back. A carry has no unit.
#include "ir/ops/feedback.h"

#include "export/units/kinds.h"
#include "export/units/parts/constant_table.h"
#include "export/units/parts/parts.h"
#include "export/units/parts/pixelwise.h"

// The flags and handshakes of o2h_feedback and its skid buffer.
LOGIC_COST(feedback_control, .luts = 9, .ffs = 8);
// A bit of a beat: its choice, and the skid buffer's two registers.
LOGIC_COST(feedback_bit, .luts = 1.5, .ffs = 2);

enum { LATENCY = 1 };

static void list_plans(const Node *node, const PlanRules *rules G_GNUC_UNUSED, GArray *plans) {
    if (node->op == &feedback_operator)
        pixelwise_list_plans(&feedback_unit, node->shape, LATENCY, plans);
}

// What comes back is counted without its delay, which is the timing model's Edge.delay.
static int64_t needs(const Unit *unit, int input, int64_t step) {
    const Node *node = unit->node;
    const Feedback *feedback = node->params;
    int64_t pixels = input < node->input_count ? step / feedback->steps + 1 : step + 1;
    return pixels * node->shape.channels;
}

static void initial_values(const void *context, int channel, Wide *values) {
    const Node *node = context;
    values[0] = node->input_count ? 0 : ((const Feedback *)node->params)->initial_codes[channel];
}

static void describe(const Unit *unit, Instance *instance) {
    const Node *node = unit->node;
    const Feedback *feedback = node->params;
    int lanes = unit->plan.out.lanes, bits = node->format.bits;
    int beats = (int)unit->plan.step_cycles;
    int64_t pixels = feedback->steps ? feedback->steps : shape_pixels(node->shape);
    instance_set(instance, "INPUTS", node->input_count + 1);
    instance_set(instance, "LANES", lanes);
    instance_set(instance, "BITS", bits);
    if (node->input_count)
        instance_set(instance, "GIVEN_BITS", node->inputs[0]->format.bits);
    instance_set(instance, "RETURNED_BITS", unit->returned ? unit->returned->format.bits : bits);
    instance_set(instance, "BEATS", beats);
    instance_set(instance, "PIXELS", pixels);
    instance_set(instance, "RESTARTS", feedback->steps > 0);
    ConstantTable table = {.map = {.lanes = lanes, .rows = beats},
                           .channels = node->shape.channels,
                           .values = initial_values,
                           .context = node,
                           .count = 1,
                           .constants = {{"CODE", .bits = bits}}};
    constant_table_describe(instance, "INITIAL", &table);
    instance_logic(instance, &register_bit, lanes * table.lane_bits);
    counter_describe(instance, beats);
    counter_describe(instance, pixels);
    instance_logic(instance, &feedback_control, 1);
    instance_logic(instance, &feedback_bit, lanes * bits);
}

const UnitKind feedback_unit = {
    .module = "feedback", .list_plans = list_plans, .describe = describe, .needs = needs};
