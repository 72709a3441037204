// The descriptor of o2h_wiring: concatenations and gathers that make whole pixels from one beat of
// every input, so that they need no register.
#include "export/units/kinds.h"
#include "export/units/parts/pixelwise.h"
#include "ir/ops/concat.h"
#include "ir/ops/gather.h"

// The handshake of one input.
LOGIC_COST(wiring_input, .luts = 1);

// The codes of an input that one pixel of the result is made from.
static int input_share(const Node *node, int input) {
    return (int)(shape_size(node->inputs[input]->shape) / shape_pixels(node->shape));
}

static Beat input_beat(const Unit *unit, int input) {
    int share = input_share(unit->node, input);
    if (unit->plan.beat_pixels > 1)
        return (Beat){unit->plan.beat_pixels * share, shape_size(unit->node->inputs[input]->shape)};
    return (Beat){share, share};
}

static int64_t first_offset(const Gather *gather) {
    return (int64_t)gather->row_offsets[0] + gather->column_offsets[0];
}

static bool rises_by(const int32_t *offsets, int count, int64_t stride) {
    for (int i = 0; i < count; i++)
        if (offsets[i] == GATHER_FILL || offsets[i] != offsets[0] + i * stride)
            return false;
    return true;
}

// Whether each pixel of the result reads only its own equal share of the input.
static bool stays_within_pixels(const Node *node) {
    const Gather *gather = node->params;
    int64_t size = shape_size(node->inputs[0]->shape);
    int64_t share = size / shape_pixels(node->shape);
    if (share * shape_pixels(node->shape) != size || share > MAX_LANES)
        return false;
    // The last pixel reads inside the input, so none reads past its share.
    return rises_by(gather->row_offsets, node->shape.height, share * node->shape.width) &&
           rises_by(gather->column_offsets, node->shape.width, share);
}

static bool is_only_wires(const Node *node) {
    if (node->op == &concat_operator)
        return ((const Concat *)node->params)->axis == CONCAT_CHANNELS;
    return node->op == &gather_operator && stays_within_pixels(node);
}

static void list_plans(const Node *node, const PlanRules *rules G_GNUC_UNUSED, GArray *plans) {
    if (!is_only_wires(node) || node->shape.channels > MAX_LANES)
        return;
    int channels = node->shape.channels;
    int most_pixels = MIN(most_beat_pixels(node->shape), MAX_LANES / input_share(node, 0));
    for (int pixels = 1; pixels <= most_pixels; pixels++) {
        Unit unit = {.node = node,
                     .plan = pixels == 1 ? pixelwise_plan(&wiring_unit, node->shape, channels, 0)
                                         : multi_pixel_plan(&wiring_unit, node->shape, pixels, 0)};
        unit.plan.in = input_beat(&unit, 0);
        g_array_append_val(plans, unit.plan);
    }
}

// For each lane of the result, as o2h_wiring takes them. They start as zeros.
typedef struct {
    int *positions, *bits, *fill_codes;
} Sources;

static void wire_concat(const Unit *unit, int pixel, const Sources *sources) {
    const Node *node = unit->node;
    int lane = pixel * node->shape.channels;
    int input_position = 0;
    for (int i = 0; i < node->input_count; i++) {
        int channels = node->inputs[i]->shape.channels;
        int bits = node->inputs[i]->format.bits;
        for (int c = 0; c < channels; c++, lane++) {
            sources->positions[lane] = input_position + (pixel * channels + c) * bits;
            sources->bits[lane] = bits;
        }
        input_position += input_beat(unit, i).lanes * bits;
    }
}

static void wire_gather(const Node *node, int pixel, const Sources *sources) {
    const Gather *gather = node->params;
    int bits = node->inputs[0]->format.bits;
    int start = pixel * input_share(node, 0) + (int)first_offset(gather);
    for (int c = 0; c < node->shape.channels; c++) {
        int lane = pixel * node->shape.channels + c;
        int offset = gather->channel_offsets[c];
        if (offset == GATHER_FILL) {
            sources->fill_codes[lane] = gather->fill_codes[c];
        } else {
            sources->positions[lane] = (start + offset) * bits;
            sources->bits[lane] = bits;
        }
    }
}

static void describe(const Unit *unit, Instance *instance) {
    const Node *node = unit->node;
    int lanes = unit->plan.out.lanes;
    int in_width = 0;
    for (int i = 0; i < node->input_count; i++)
        in_width += input_beat(unit, i).lanes * node->inputs[i]->format.bits;

    g_autofree int *positions = g_new0(int, lanes);
    g_autofree int *bits = g_new0(int, lanes);
    g_autofree int *fill_codes = g_new0(int, lanes);
    Sources sources = {positions, bits, fill_codes};
    for (int pixel = 0; pixel < lanes / node->shape.channels; pixel++)
        if (node->op == &concat_operator)
            wire_concat(unit, pixel, &sources);
        else
            wire_gather(node, pixel, &sources);

    instance_set(instance, "INPUTS", node->input_count);
    instance_set(instance, "IN_WIDTH", in_width);
    instance_set(instance, "LANES", lanes);
    instance_set(instance, "OUT_BITS", node->format.bits);
    instance_set_list(instance, "POSITIONS", positions, lanes);
    instance_set_list(instance, "IN_BITS", bits, lanes);
    instance_set_list(instance, "FILL_CODES", fill_codes, lanes);
    instance_logic(instance, &wiring_input, node->input_count);
}

const UnitKind wiring_unit = {
    .module = "wiring", .list_plans = list_plans, .describe = describe, .input_beat = input_beat};
