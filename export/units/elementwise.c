// The descriptor of o2h_elementwise. It makes each operand a term, level * multiplier + offset, and
// then combines the two terms.
#include "ir/ops/elementwise.h"

#include "export/units/kinds.h"
#include "export/units/parts/parts.h"
#include "export/units/parts/pixelwise.h"
#include "export/units/parts/rescale.h"
#include "export/units/parts/scale.h"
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

// The source of the terms' table.
typedef struct {
    const Elementwise *elementwise;
    int digits[2]; // of each term's o2h_scale
} Terms;

static Terms find_terms(const Node *node) {
    Terms terms = {.elementwise = node->params};
    for (int i = 0; i < 2; i++) {
        const int32_t *multipliers = terms.elementwise->terms[i].multiplier;
        int32_t least = 0, most = 0;
        for (int c = 0; c < node->shape.channels; c++) {
            least = MIN(least, multipliers[c]);
            most = MAX(most, multipliers[c]);
        }
        terms.digits[i] = scale_digits(least, most);
    }
    return terms;
}

// The most stages that it takes to make the terms.
static int most_term_stages(const Terms *terms) {
    return MOST_TABLE_JOIN_STAGES +
           MAX(scale_stages(terms->digits[0]), scale_stages(terms->digits[1]));
}

static int combine_stages(const Elementwise *elementwise) {
    if (elementwise->combine == COMBINE_ADD)
        return 1;
    return elementwise->combine == COMBINE_MUL ? 3 : 2;
}

static int latency(const Node *node) {
    Terms terms = find_terms(node);
    return most_term_stages(&terms) + combine_stages(node->params) + sum_stream_latency(node);
}

static void list_plans(const Node *node, const PlanRules *rules G_GNUC_UNUSED, GArray *plans) {
    if (node->op == &elementwise_operator)
        pointwise_list_plans(&elementwise_unit, node->shape, latency(node), plans);
}

// Multiplier and offset of each term. The offsets of a sum move into that of the rescale.
static void term_constants(const Elementwise *elementwise, int channel, Wide *values) {
    for (int i = 0; i < 2; i++) {
        const Term *term = &elementwise->terms[i];
        Wide *own = values + i * TERM_CONSTANTS;
        own[MULTIPLIER] = term->multiplier[channel];
        own[OFFSET] = elementwise->combine == COMBINE_ADD ? 0 : term->offset[channel];
    }
}

static void table_values(const void *context, int channel, Wide *values) {
    const Terms *terms = context;
    term_constants(terms->elementwise, channel, values);
    for (int i = 0; i < 2; i++) {
        Wide *multiplier = &values[i * TERM_CONSTANTS + MULTIPLIER];
        *multiplier = scale_multiplier_value(terms->digits[i], (int64_t)*multiplier);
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
        term_constants(elementwise, channel, values);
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

// The parameters of operand 0 and 1.
static const struct {
    const char *bits, *level_bits, *term_bits, *scale;
} names[] = {{"A_BITS", "A_LEVEL_BITS", "A_TERM_BITS", "A_SCALE"},
             {"B_BITS", "B_LEVEL_BITS", "B_TERM_BITS", "B_SCALE"}};

static ConstantTable new_table(const Unit *unit, const Terms *terms) {
    return (ConstantTable){
        .map = {.lanes = unit->plan.in.lanes, .rows = (int)unit->plan.step_cycles},
        .channels = unit->node->shape.channels,
        .values = table_values,
        .context = terms,
        .count = 2 * TERM_CONSTANTS,
        .constants =
            {
                scale_multiplier_constant("A_MULTIPLIER", terms->digits[0]),
                {"A_OFFSET", .is_signed = true, .bits = 1, .may_grow = true},
                scale_multiplier_constant("B_MULTIPLIER", terms->digits[1]),
                {"B_OFFSET", .is_signed = true, .bits = 1, .may_grow = true},
            },
    };
}

// The table, and the two o2h_term of each lane. Returns the stages that they take.
static int describe_terms(const Unit *unit, const Terms *terms, const Widths *widths,
                          Instance *instance) {
    ConstantTable table = new_table(unit, terms);
    constant_table_describe(instance, "TERMS", &table);
    if (table.lane_bits > 0)
        counter_describe(instance, table.map.rows);

    Scale scales[2];
    int stages = 0, waiting_bits = 0;
    for (int i = 0; i < 2; i++) {
        const Node *input = unit->node->inputs[i];
        int level_bits = unpack_describe(instance, names[i].level_bits, input, table.map.lanes);
        instance_set(instance, names[i].bits, input->format.bits);
        instance_set(instance, names[i].term_bits, widths->terms[i]);
        scales[i] = (Scale){.table = &table,
                            .multiplier = i * TERM_CONSTANTS + MULTIPLIER,
                            .digits = terms->digits[i],
                            .value_bits = level_bits + 1,
                            .result_bits = widths->terms[i]};
        stages = MAX(stages, scale_least_stages(instance, &scales[i]));
        waiting_bits += level_bits;
    }
    table_join_describe(instance, &table, waiting_bits);
    instance_set(instance, "TERM_STAGES", stages);
    for (int i = 0; i < 2; i++) {
        scales[i].stages = stages;
        scale_describe(instance, names[i].scale, &scales[i]);
    }
    return table_join_stages(&table) + stages;
}

static void describe_combine(const Elementwise *elementwise, const Widths *widths, int lanes,
                             Instance *instance) {
    int bits = lanes * widths->combined;
    instance_set_mode(instance, "COMBINE", combine_modes[elementwise->combine]);
    instance_logic(instance, &register_bit, bits);
    if (elementwise->combine == COMBINE_MUL) {
        instance_multiply(instance, "PRODUCT", widths->terms[0], widths->terms[1], lanes);
    } else if (elementwise->combine == COMBINE_ADD) {
        instance_logic(instance, &adder_bit, bits);
    } else {
        instance_logic(instance, &maximum_bit, bits);
        instance_logic(instance, &register_bit, 2 * bits + lanes);
    }
}

static void describe(const Unit *unit, Instance *instance) {
    const Node *node = unit->node;
    const Elementwise *elementwise = node->params;
    int beats = (int)unit->plan.step_cycles;
    Terms terms = find_terms(node);
    Widths widths = measure(node);
    instance_set(instance, "BEATS", beats);
    instance_set(instance, "SUM_BITS", widths.combined);
    int term_stages = describe_terms(unit, &terms, &widths, instance);
    describe_combine(elementwise, &widths, unit->plan.in.lanes, instance);
    instance_logic(instance, &register_bit, term_stages + combine_stages(elementwise));

    g_autofree int64_t *sum_bias = NULL;
    if (elementwise->combine == COMBINE_ADD) {
        sum_bias = g_new(int64_t, node->shape.channels);
        for (int c = 0; c < node->shape.channels; c++)
            sum_bias[c] = elementwise->terms[0].offset[c] + elementwise->terms[1].offset[c];
    }
    RescaleInput sums = {.sum_bits = widths.combined,
                         .sum_bias = sum_bias,
                         .spare_stages = most_term_stages(&terms) - term_stages};
    sum_stream_describe(instance, unit, beats, sums);
}

const UnitKind elementwise_unit = {
    .module = "elementwise", .list_plans = list_plans, .describe = describe};
