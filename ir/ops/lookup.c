#include "ir/ops/lookup.h"

#include "ir/finish.h"
#include "ir/quant/plan.h"

enum {
    DIRECT_BITS = 10,        // wider inputs are interpolated
    SMALLEST_TABLE_BITS = 6, // of an interpolated table
    LARGEST_TABLE_BITS = 12,
    PROBES = 2048, // intervals at whose ends a formula is probed
};

static int64_t count_entries(const Node *node) {
    const Lookup *lookup = node->params;
    return ((1 << node->inputs[0]->format.bits) >> lookup->fraction_bits) + 1;
}

static const Field fields[] = {
    FLOAT_FIELD(Lookup, formula.steps),
    SCALAR_FIELD(Lookup, fraction_bits, FIELD_INT, 0, MAX_BITS),
    ARRAY_FIELD(Lookup, table, FIELD_CODE, count_entries),
    {0},
};

static const char *check(const Node *node) {
    const Lookup *lookup = node->params;
    if (!node->format.bits)
        return formula_is_valid(&lookup->formula) ? check_same_shape(node) : "its formula is wrong";
    if (!format_is_shared(node) || !format_is_shared(node->inputs[0]))
        return "its channels differ in format";
    if (count_entries(node) < 2 ||
        !codes_fit(lookup->table, count_entries(node), node->format.bits))
        return "its table does not suit its formats";
    return check_same_shape(node);
}

static void evaluate(const Node *node, const void *prepared G_GNUC_UNUSED,
                     const float *const *inputs, float *result) {
    const Lookup *lookup = node->params;
    formula_evaluate_all(&lookup->formula, inputs[0], shape_size(node->shape), result);
}

static double finished(const Node *node, double x) {
    const Lookup *lookup = node->params;
    return finish_value(node, 0, formula_evaluate(&lookup->formula, x));
}

// The probes crowd around zero, where functions bend. They can miss a peak, so the quantizer never
// lets a bound cut off a value that it has seen.
static void bound(const Node *node, const Range *const *inputs, Range *result) {
    const Lookup *lookup = node->params;
    Range domain = EMPTY_RANGE, image = EMPTY_RANGE;
    for (int c = 0; c < node->shape.channels; c++)
        domain = range_join(domain, inputs[0][c]);
    domain = range_clamp(domain, (Range){-1e9, 1e9});
    double first = asinh(domain.low), step = (asinh(domain.high) - first) / PROBES;
    for (int i = 0; i <= PROBES; i++)
        image = range_include(image, formula_evaluate(&lookup->formula, sinh(first + i * step)));
    for (int c = 0; c < node->shape.channels; c++)
        result[c] = image.low <= image.high ? image : FULL_RANGE;
}

static bool link(FormatPlan *plan, const Node *node) {
    plan_tie_channels(plan, node, 0, node->shape.channels);
    return plan_tie_channels(plan, node->inputs[0], 0, node->shape.channels);
}

// The last point on the way from `end` to `middle` up to which the result stays as it is at `end`.
static double end_of_flat(const Node *node, double end, double middle, double tolerance) {
    double flat = finished(node, end), step = (middle - end) / PROBES;
    int steps = 0;
    while (steps < PROBES && fabs(finished(node, end + (steps + 1) * step) - flat) <= tolerance)
        steps++;
    return steps < PROBES ? end + steps * step : end;
}

// Inputs on the flat tails of the function can be clipped, if nothing else reads them.
static void claim(FormatPlan *plan, Node *node) {
    const Node *source = node->inputs[0];
    Grid *input = plan_grid(plan, source, 0);
    if (plan_layer(plan, source)->is_shared || !node_traits(source).rescales ||
        input->kind != GRID_FREE)
        return;
    double tolerance = plan_grid(plan, node, 0)->scale / 8;
    Range range = input->range;
    range.low = end_of_flat(node, range.low, range.high, tolerance);
    range.high = end_of_flat(node, range.high, range.low, tolerance);
    plan_layer(plan, source)->distinct =
        (Range){range.low > input->range.low ? range.low : -INFINITY,
                range.high < input->range.high ? range.high : INFINITY};
    grid_cover(input, range);
}

// The result for every input code, and one more. Where the function is undefined, it continues
// with its nearest value.
static Code *tabulate(const Node *node, const Grid *input, const Grid *output) {
    int entries = (1 << node->inputs[0]->format.bits) + 1, defined = 0;
    Code *table = g_new0(Code, entries);
    for (int i = 0; i < entries; i++) {
        double y = finished(node, input->scale * ((double)i - input->zero));
        if (isnan(y)) {
            table[i] = table[MAX(i - 1, 0)];
            continue;
        }
        for (int j = defined++ ? i : 0; j <= i; j++)
            table[j] = grid_encode(output, y);
    }
    return table;
}

static bool interpolates_well(const Code *table, int bits, int fraction_bits, int tolerance) {
    int step = 1 << fraction_bits;
    for (int code = 0; code < 1 << bits; code++) {
        const Code *start = &table[code - code % step];
        double line = start[0] + (double)(start[step] - start[0]) * (code % step) / step;
        if (fabs(line - table[code]) > tolerance)
            return false;
    }
    return true;
}

static void quantize(FormatPlan *plan, Node *node) {
    Lookup *lookup = node->params;
    const Grid *output = grid_settle(plan_grid(plan, node, 0));
    g_autofree Code *whole =
        tabulate(node, grid_settle(plan_grid(plan, node->inputs[0], 0)), output);
    int bits = node->inputs[0]->format.bits;
    int tolerance = output->kind == GRID_PINNED ? 0 : 1 + output->top / 16384;
    lookup->fraction_bits = bits > DIRECT_BITS ? bits - SMALLEST_TABLE_BITS : 0;
    while (lookup->fraction_bits > MAX(bits - LARGEST_TABLE_BITS, 0) &&
           !interpolates_well(whole, bits, lookup->fraction_bits, tolerance))
        lookup->fraction_bits--;
    lookup->table = g_new(Code, count_entries(node));
    for (int i = 0; i < count_entries(node); i++)
        lookup->table[i] = whole[i << lookup->fraction_bits];
}

const Operator lookup_operator = {
    .name = "lookup",
    .input_count = 1,
    OPERATOR_PARAMS(Lookup, fields),
    .traits = {.finishes = true, .adapts = true, .holds = HOLD_STREAMED},
    .check = check,
    .evaluate = evaluate,
    .bound = bound,
    .link = link,
    .claim = claim,
    .quantize = quantize,
    .kernel = &lookup_kernel,
};
