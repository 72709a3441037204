// The softmax of attention, without the softmax operator:
//   powers = Exp(scores - their maximum)      from 0 to 1, and 1 for the best key of each query
//   result = (powers x values) / sum(powers)
// Each query's weights thus fill their 8 bits however many keys share them, and the sum is that of
// the rounded powers. The division comes last, where there are fewest elements.
#include "ir/ops/conv.h"
#include "ir/ops/gather.h"
#include "ir/ops/lookup.h"
#include "ir/ops/pool.h"
#include "ir/ops/product.h"
#include "ir/ops/reshape.h"
#include "ir/ops/softmax.h"
#include "ir/passes/rewrite.h"
#include "ir/quant/transformers/editing.h"
#include "ir/quant/transformers/steps.h"

// The power of a score that lies so far below the maximum rounds to 0 at any width.
enum { FARTHEST_BELOW = 20 };

// A byte with its zero in the middle rounds powers below 1/254 to 0. Among more keys than these,
// such powers add up to a good part of the sum.
enum { FEW_KEYS = 16 };

static Lookup *lookup_of(const char *function) {
    const FormulaStep steps[] = {{.function = scalar_function_find("x")},
                                 {.function = scalar_function_find(function)}};
    Lookup *lookup = g_new0(Lookup, 1);
    lookup->formula = (Formula){G_N_ELEMENTS(steps), g_memdup2(steps, sizeof steps)};
    return lookup;
}

// Repeats each element of a tensor with one channel.
static Node *append_broadcast(Graph *graph, Node *input, int channels) {
    Shape shape = {input->shape.height, input->shape.width, channels};
    Gather *gather = g_new0(Gather, 1);
    gather->row_offsets = offsets_in_steps(shape.height, shape.width);
    gather->column_offsets = offsets_in_steps(shape.width, 1);
    gather->channel_offsets = offsets_in_steps(channels, 0);
    return append_node(graph, input, "repeated", &gather_operator, shape, input, gather);
}

static Node *append_maximum(Graph *graph, const Node *softmax, Node *scores) {
    Shape shape = scores->shape;
    int pixels = (int)shape_pixels(shape);
    Node *rows = append_node(graph, softmax, "rows", &reshape_operator,
                             (Shape){pixels, shape.channels, 1}, scores, NULL);
    Pool *pool = g_new(Pool, 1);
    *pool =
        (Pool){.kind = POOL_MAX, .window = {{1, 1, 1, 0}, {shape.channels, 1, 1, 0}}, .gain = 1};
    Node *largest = append_node(graph, softmax, "row_maximum", &pool_operator,
                                (Shape){pixels, 1, 1}, rows, pool);
    shape.channels = 1;
    if (shape_equal(shape, largest->shape))
        return largest;
    return append_node(graph, softmax, "maximum", &reshape_operator, shape, largest, NULL);
}

// The softmax node becomes the powers.
static void become_powers(Graph *graph, Node *node) {
    Node *scores = node->inputs[0];
    int channels = node->shape.channels;
    Node *maximum = append_broadcast(graph, append_maximum(graph, node, scores), channels);
    Node *lag = append_node(graph, node, "lag", &reshape_operator, node->shape, scores, NULL);
    become_combination(lag, COMBINE_ADD, scores, maximum);
    for (int c = 0; c < channels; c++)
        ((Elementwise *)lag->params)->terms[1].gain[c] = -1;
    lag->low = lag->needs.low = -FARTHEST_BELOW;
    lag->high = 0;
    rewrite_operator(node, &lookup_operator, lookup_of("Exp"));
    node->inputs[0] = lag;
    node->needs = (FormatNeeds){.least_bits = channels > FEW_KEYS ? MAX_BITS : 0, .high = 1};
    while (moves_whole_pixels(scores))
        scores = scores->inputs[0];
    scores->needs.least_bits = MAX_BITS;
}

static Node *append_reciprocal_sum(Graph *graph, Node *powers) {
    Node *sum = append_channel_sum(graph, powers, "sum", powers, 1);
    ((Conv *)sum->params)->weight_scale = g_memdup2(&(double){1}, sizeof(double));
    sum->low = 1;
    sum->needs = (FormatNeeds){
        .least_bits = MAX_BITS, .high = (float)powers->shape.channels, .is_never_small = true};
    Node *reciprocal = append_node(graph, powers, "reciprocal", &lookup_operator, sum->shape, sum,
                                   lookup_of("Reciprocal"));
    reciprocal->needs = (FormatNeeds){.least_bits = MAX_BITS, .high = 1};
    return reciprocal;
}

static bool all_are_multiples(const int32_t *offsets, int count, int step) {
    for (int i = 0; i < count; i++)
        if (offsets[i] % step)
            return false;
    return true;
}

// Whether a gather takes each of its pixels' channels from the same places in pixels of its input.
static bool joins_pixels(const Node *node) {
    if (!is_plain(node, &gather_operator) || gather_fills(node))
        return false;
    const Gather *gather = node->params;
    int channels = node->inputs[0]->shape.channels;
    return all_are_multiples(gather->row_offsets, node->shape.height, channels) &&
           all_are_multiples(gather->column_offsets, node->shape.width, channels);
}

static int32_t *divided(const int32_t *offsets, int count, int divisor) {
    int32_t *quotients = g_new(int32_t, count);
    for (int i = 0; i < count; i++)
        quotients[i] = offsets[i] / divisor;
    return quotients;
}

// For each element of such a gather, the factor of the pixel that it comes from.
static Node *append_merged_factors(Graph *graph, Node *factors, const Node *merged) {
    const Gather *merging = merged->params;
    Shape shape = merged->shape;
    int channels = merged->inputs[0]->shape.channels;
    Gather *gather = g_new0(Gather, 1);
    gather->row_offsets = divided(merging->row_offsets, shape.height, channels);
    gather->column_offsets = divided(merging->column_offsets, shape.width, channels);
    gather->channel_offsets = divided(merging->channel_offsets, shape.channels, channels);
    return append_node(graph, factors, "repeated", &gather_operator, shape, factors, gather);
}

static void spell_softmax(Graph *graph, const GPtrArray *lists, Node *product) {
    Node *powers = product->inputs[0];
    become_powers(graph, powers);
    Node *reciprocal = append_reciprocal_sum(graph, powers);
    Node *reader = sole_reader(lists, product);
    bool merges = is_plain(product, &product_operator) && joins_pixels(reader);
    Node *result = merges ? reader : product;
    Node *factors = merges ? append_merged_factors(graph, reciprocal, reader)
                           : append_broadcast(graph, reciprocal, product->shape.channels);
    Node *sums = append_contents(graph, result, "undivided");
    become_combination(result, COMBINE_MUL, sums, factors);
    // The finish belongs behind the division.
    result->low = sums->low;
    result->high = sums->high;
    result->quantizer = g_steal_pointer(&sums->quantizer);
    sums->low = -INFINITY;
    sums->high = INFINITY;
    // Sums of one power lie beside sums of as many as there are keys.
    (merges ? product : sums)->needs.least_bits = MAX_BITS;
}

void spell_attention_softmax(Graph *graph) {
    g_autoptr(GPtrArray) lists = graph_list_readers(graph);
    for (guint id = 0; id < lists->len; id++) {
        Node *node = graph_node(graph, id);
        const Node *weights = node->op == &product_operator ? node->inputs[0] : NULL;
        if (is_plain(weights, &softmax_operator) && sole_reader(lists, weights) &&
            !((const Softmax *)weights->params)->logarithm &&
            weights->shape.channels <= MAX_WINDOW_SIZE)
            spell_softmax(graph, lists, node);
    }
}
