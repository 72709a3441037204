// The descriptor of o2h_elementwise. It makes each operand a term, level * multiplier + offset, and
// then combines the two terms.
#include "ir/ops/elementwise.h"

#include "export/units/kinds.h"
#include "export/units/parts/parts.h"
#include "export/units/parts/pixelwise.h"
#include "export/units/parts/rescale.h"
#include "ir/golden/floating.h"

// The constants of one term. The table has those of A, and then those of B.
enum { MULTIPLIER, OFFSET, TERM_CONSTANTS };

// The values of COMBINE.
static const char *const combine_modes[] = {[COMBINE_ADD] = "add",
                                            [COMBINE_MUL] = "multiply",
                                            [COMBINE_MAX] = "max",
                                            [COMBINE_MIN] = "min"};

// Signed bits of the two terms and of their combination.
typedef struct {
    int terms[2], combined;
} Widths;

typedef struct {
    Wide low, high;
} WideRange;

// Up to the rescale.
static int stages(const Elementwise *elementwise) {
    return elementwise->combine == COMBINE_MUL ? 6 : 5;
}

static void list_plans(const Node *node, const PlanRules *rules G_GNUC_UNUSED, GArray *plans) {
    if (node->op == &elementwise_operator)
        pointwise_list_plans(&elementwise_unit, node->shape, stages(node->params) + RESCALE_LATENCY,
                             plans);
}

// Multiplier and offset of each term. The offsets of a sum move into that of the rescale.
static void term_values(const void *context, int channel, Wide *values) {
    const Elementwise *elementwise = context;
    for (int i = 0; i < 2; i++) {
        const Term *term = &elementwise->terms[i];
        Wide *own = values + i * TERM_CONSTANTS;
        own[MULTIPLIER] = term->multiplier[channel];
        own[OFFSET] = elementwise->combine == COMBINE_ADD ? 0 : term->offset[channel];
    }
}

static void widen(WideRange *range, Wide value) {
    *range = (WideRange){MIN(range->low, value), MAX(range->high, value)};
}

// Tries each operand at its lowest and its highest level, in every channel.
static Widths measure(const Node *node) {
    const Elementwise *elementwise = node->params;
    const WideRange least = {-2, 1}; // a multiplier needs two bits
    WideRange term_ranges[2] = {least, least}, combined = least;
    for (int channel = 0; channel < node->shape.channels; channel++) {
        Wide values[2 * TERM_CONSTANTS];
        term_values(elementwise, channel, values);
        for (int corner = 0; corner < 4; corner++) {
            Wide terms[2];
            for (int i = 0; i < 2; i++) {
                bool is_highest = (corner >> i) & 1;
                int64_t level = is_highest ? format_top_level(&node->inputs[i]->format) : 0;
                const Wide *own = values + i * TERM_CONSTANTS;
                terms[i] = level * own[MULTIPLIER] + own[OFFSET];
                widen(&term_ranges[i], terms[i]);
                if (elementwise->combine == COMBINE_MAX || elementwise->combine == COMBINE_MIN)
                    widen(&combined, terms[i]);
            }
            if (elementwise->combine == COMBINE_ADD)
                widen(&combined, terms[0] + terms[1]);
            if (elementwise->combine == COMBINE_MUL)
                widen(&combined, terms[0] * terms[1]);
        }
    }
    Widths widths = {.combined = wide_signed_bits(combined.low, combined.high)};
    for (int i = 0; i < 2; i++)
        widths.terms[i] = wide_signed_bits(term_ranges[i].low, term_ranges[i].high);
    return widths;
}

// The o2h_term of operand 0 or 1 in each lane.
static void describe_term(const Unit *unit, const ConstantTable *table, int operand, int term_bits,
                          Instance *instance) {
    static const struct {
        const char *bits, *level_bits, *term_bits, *multiply;
    } names[] = {{"A_BITS", "A_LEVEL_BITS", "A_TERM_BITS", "A_MULTIPLY"},
                 {"B_BITS", "B_LEVEL_BITS", "B_TERM_BITS", "B_MULTIPLY"}};
    const Node *input = unit->node->inputs[operand];
    int lanes = unit->plan.in.lanes;
    int first = operand * TERM_CONSTANTS;
    instance_set(instance, names[operand].bits, input->format.bits);
    int level_bits = unpack_describe(instance, names[operand].level_bits, input, lanes);
    instance_set(instance, names[operand].term_bits, term_bits);
    constant_table_multiply(instance, names[operand].multiply, table, first + MULTIPLIER,
                            level_bits + 1);
    if (!table_constant_is_zero(&table->constants[first + OFFSET]))
        instance_logic(instance, &adder_bit, lanes * term_bits);
    instance_logic(instance, &register_bit, lanes * (level_bits + term_bits));
}

static void describe_terms(const Unit *unit, const Widths *widths, Instance *instance) {
    ConstantTable table = {
        .map = {.lanes = unit->plan.in.lanes, .rows = (int)unit->plan.step_cycles},
        .channels = unit->node->shape.channels,
        .values = term_values,
        .context = unit->node->params,
        .count = 2 * TERM_CONSTANTS,
        .constants =
            {
                {"A_MULTIPLIER", .is_signed = true, .bits = 2, .may_grow = true},
                {"A_OFFSET", .is_signed = true, .bits = 1, .may_grow = true, .delay = 2},
                {"B_MULTIPLIER", .is_signed = true, .bits = 2, .may_grow = true},
                {"B_OFFSET", .is_signed = true, .bits = 1, .may_grow = true, .delay = 2},
            },
    };
    constant_table_describe(instance, "TERMS", &table);
    if (table.lane_bits > 0)
        counter_describe(instance, table.map.rows);
    for (int operand = 0; operand < 2; operand++)
        describe_term(unit, &table, operand, widths->terms[operand], instance);
}

static void describe(const Unit *unit, Instance *instance) {
    const Node *node = unit->node;
    const Elementwise *elementwise = node->params;
    int lanes = unit->plan.in.lanes;
    int beats = (int)unit->plan.step_cycles;
    Widths widths = measure(node);
    instance_set_mode(instance, "COMBINE", combine_modes[elementwise->combine]);
    instance_set(instance, "BEATS", beats);
    instance_set(instance, "SUM_BITS", widths.combined);
    describe_terms(unit, &widths, instance);
    pipeline_describe(instance, stages(elementwise));

    g_autofree int64_t *sum_bias = NULL;
    if (elementwise->combine == COMBINE_ADD) {
        sum_bias = g_new(int64_t, node->shape.channels);
        for (int c = 0; c < node->shape.channels; c++)
            sum_bias[c] = elementwise->terms[0].offset[c] + elementwise->terms[1].offset[c];
    }
    if (elementwise->combine == COMBINE_MUL) {
        instance_multiply(instance, "PRODUCT", widths.terms[0], widths.terms[1], lanes);
    } else {
        bool adds = elementwise->combine == COMBINE_ADD;
        instance_logic(instance, adds ? &adder_bit : &maximum_bit, lanes * widths.combined);
        instance_logic(instance, &register_bit, lanes * widths.combined);
    }
    sum_stream_describe(instance, unit, beats, widths.combined, sum_bias);
}

const UnitKind elementwise_unit = {
    .module = "elementwise", .list_plans = list_plans, .describe = describe};
