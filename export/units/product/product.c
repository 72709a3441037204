// The descriptor of o2h_matrix_product. A step is one row of the first operand. In each cycle,
// Plan.in.lanes terms of that row meet Plan.fold_channels columns of the second operand.
#include "ir/ops/product.h"

#include "export/units/conv/conv_dot.h"
#include "export/units/conv/drain.h"
#include "export/units/kinds.h"
#include "export/units/parts/parts.h"
#include "export/units/parts/pixelwise.h"
#include "export/units/parts/rescale.h"
#include "export/units/parts/result_queue.h"
#include "export/units/product/matrix_store.h"

enum { FIRST, SECOND }; // the inputs

// A few more columns than a number of folds needs may drain through far fewer lanes.
enum { MOST_SPARE_PACKS = 3 };

// The details of a plan are how it sums its products.
static const Dot *plan_dot(const Plan *plan) {
    return plan->details;
}

static bool is_transposed(const Node *node) {
    return ((const MatrixProduct *)node->params)->is_transposed;
}

// The cycles of a fold.
static int64_t fold_cycles(const Plan *plan) {
    return plan_dot(plan)->operands.run_beats;
}

// `pack` columns share each multiplier.
static Dot product_dot(const Node *node, int terms, int pack, const Family *family) {
    int first_bits = node->inputs[FIRST]->format.bits;
    int second_bits = node->inputs[SECOND]->format.bits;
    int64_t largest_product = 1LL << (first_bits + second_bits - 2);
    int64_t largest_sum = largest_product * product_depth(node);
    int product_bits = signed_bits(-largest_product, largest_product);
    return dot_new((DotOperands){.products = terms,
                                 .run_beats = ceil_div(product_depth(node), terms),
                                 .pack_pixels = 1,
                                 .pack_outputs = pack,
                                 .activation_bits = first_bits,
                                 .weight_bits = second_bits + pack - 1, // a pack may borrow
                                 .product_bits = product_bits,
                                 .sum_bits = signed_bits(-largest_sum, largest_sum),
                                 .least_field_bits = product_bits},
                   family);
}

// The plan points to `dot`. `rescale_cycles` is the node's rescale_latency.
static Plan plan_with_columns(const Node *node, const Dot *dot, int columns, int rescale_cycles) {
    const DotOperands *operands = &dot->operands;
    Plan plan = {.kind = &product_unit,
                 .steps = shape_pixels(node->shape),
                 .step_cycles = operands->run_beats * ceil_div(node->shape.channels, columns),
                 .in = {operands->products, product_depth(node)},
                 .out = {drain_lanes(columns, 1, operands->run_beats), node->shape.channels},
                 .tile_pixels = 1,
                 .fold_channels = columns,
                 .multipliers = operands->products * (columns / operands->pack_outputs),
                 .details = dot};
    plan.latency = MATRIX_START_CYCLES + MATRIX_READ_CYCLES + dot->latency + drain_latency(&plan) +
                   rescale_cycles + QUEUE_LATENCY;
    return plan;
}

// For each number of folds: the fewest columns, and any that drain through fewer lanes than those.
static void list_columns(const Node *node, const Dot *dot, int rescale_cycles, GArray *plans) {
    int pack = dot->operands.pack_outputs;
    int all_packs = (int)ceil_div(node->shape.channels, pack);
    for (int least = 1, next; least; least = next) {
        next = more_lanes(least, all_packs);
        int most = next ? MIN(least + MOST_SPARE_PACKS, next - 1) : least;
        int fewest_lanes = MAX_LANES + 1;
        for (int packs = least; packs <= most && packs * pack <= MAX_LANES; packs++) {
            Plan plan = plan_with_columns(node, dot, packs * pack, rescale_cycles);
            if (plan.out.lanes < fewest_lanes && plan.multipliers <= MAX_MULTIPLIERS) {
                fewest_lanes = plan.out.lanes;
                plan_list_add(plans, plan, dot, sizeof *dot);
            }
        }
    }
}

static void list_plans(const Node *node, const PlanRules *rules, GArray *plans) {
    if (node->op != &product_operator)
        return;
    int rescale_cycles = rescale_latency(node);
    for (int terms = 1; terms; terms = more_lanes(terms, product_depth(node))) {
        Dot single = product_dot(node, terms, 1, rules->family);
        Dot packed = product_dot(node, terms, 2, rules->family);
        list_columns(node, &single, rescale_cycles, plans);
        if (packed.fits && node->shape.channels > 1)
            list_columns(node, &packed, rescale_cycles, plans);
    }
}

static MatrixStore operand_store(const Unit *unit, int input) {
    const Node *operand = unit->node->inputs[input];
    const Dot *dot = plan_dot(&unit->plan);
    // To its store, each row of the first operand is a matrix of one column.
    MatrixStore store = {.bits = operand->format.bits,
                         .pack = 1,
                         .terms = unit->plan.in.lanes,
                         .columns = 1,
                         .rank_terms = unit->plan.in.lanes,
                         .lines_are_columns = true,
                         .line_codes = operand->shape.channels,
                         .lines = 1,
                         .held = unit->capacities[input]};
    if (input == SECOND) {
        store.pack = dot->operands.pack_outputs;
        store.columns = unit->plan.fold_channels;
        store.rank_terms = dot_rank_products(dot);
        store.lines_are_columns = is_transposed(unit->node);
        store.lines = operand->shape.width;
    }
    return store;
}

static Beat input_beat(const Unit *unit, int input) {
    MatrixStore store = operand_store(unit, input);
    return matrix_store_beat(&store);
}

static void describe_stores(const Unit *unit, Instance *instance) {
    MatrixStore first = operand_store(unit, FIRST), second = operand_store(unit, SECOND);
    matrix_store_describe(instance, "FIRST", &first);
    int memory_terms = matrix_store_describe(instance, "SECOND", &second);
    instance_set(instance, "SECOND_MEMORY_TERMS", memory_terms);
}

static void describe_loops(const Unit *unit, Instance *instance) {
    const Node *node = unit->node;
    const Plan *plan = &unit->plan;
    instance_set(instance, "ROWS", node->shape.width);
    instance_set(instance, "INNER", product_depth(node));
    instance_set(instance, "COLUMNS", node->shape.channels);
    instance_set(instance, "TRANSPOSED", is_transposed(node));
    instance_set(instance, "TERMS", plan->in.lanes);
    instance_set(instance, "FOLD_COLUMNS", plan->fold_channels);
    counter_describe(instance, node->shape.width);
    counter_describe(instance, plan->step_cycles / fold_cycles(plan));
    counter_describe(instance, fold_cycles(plan));
    counter_describe(instance, plan->step_cycles); // stands for the offset in the second matrix
    delay_describe(instance, 2, MATRIX_READ_CYCLES);
}

static void describe_array(const Unit *unit, Instance *instance) {
    const Dot *dot = plan_dot(&unit->plan);
    const DotOperands *operands = &dot->operands;
    int64_t terms = operands->products, rank_terms = dot_rank_products(dot);
    int dots = unit->plan.fold_channels / operands->pack_outputs;
    instance_set(instance, "PACK_COLUMNS", operands->pack_outputs);
    instance_set(instance, "PRODUCT_BITS", operands->product_bits);
    instance_set(instance, "RANK_TERMS", rank_terms);
    instance_set(instance, "SUM_BITS", operands->sum_bits);
    dot_describe(dot, dots, instance);
    dot_add_logic(dot, operands->product_bits, dots, instance);
    instance_logic(instance, &register_bit, dot->latency); // the marks of a run
    skew_add_cost(instance, terms * operands->activation_bits,
                  rank_terms * operands->activation_bits, 1);
}

static void describe(const Unit *unit, Instance *instance) {
    int sum_bits = plan_dot(&unit->plan)->operands.sum_bits;
    describe_loops(unit, instance);
    describe_stores(unit, instance);
    describe_array(unit, instance);

    Drain drain = drain_new(unit);
    drain_describe(&drain, sum_bits, instance);
    instance_set(instance, "OUT_BITS", unit->node->format.bits);
    rescale_describe(instance, unit->node, &(RescaleInput){drain_map(&drain), sum_bits, NULL, 0});
    drain_describe_fold_queue(unit, fold_cycles(&unit->plan), MATRIX_START_CYCLES, instance);
}

static char *explain(const Plan *plan) {
    return g_strdup_printf("%d in x %d out", plan->in.lanes, plan->fold_channels);
}

static int accumulator_bits(const Plan *plan) {
    return plan_dot(plan)->operands.sum_bits;
}

static int64_t second_matrix_size(const Node *node) {
    return (int64_t)product_depth(node) * node->shape.channels;
}

static int64_t needs(const Unit *unit, int input, int64_t step) {
    const Node *node = unit->node;
    if (input == FIRST)
        return (step + 1) * product_depth(node);
    return (step / node->shape.width + 1) * second_matrix_size(node);
}

static int64_t frees(const Unit *unit, int input, int64_t step) {
    const Node *node = unit->node;
    if (input == FIRST)
        return (step + 1) * product_depth(node);
    return (step + 1) / node->shape.width * second_matrix_size(node);
}

const UnitKind product_unit = {
    .module = "matrix_product",
    .list_plans = list_plans,
    .describe = describe,
    .explain = explain,
    .accumulator_bits = accumulator_bits,
    .shows_busy = true,
    .input_beat = input_beat,
    .needs = needs,
    .frees = frees,
};
