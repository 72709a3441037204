#include "tests/support/random_epilogue.h"

#include "ir/golden/rescale.h"
#include "ir/ops/affine.h"
#include "tests/support/golden_node.h"
#include "tests/support/random_nodes.h"
#include "tests/support/stream_bench.h"

enum { MOST_CHANNELS = 9, MOST_SUM_BITS = 34 };

// Of any magnitude, and often at an end of the range or with low zeros, which make ties.
static int64_t random_sum(GRand *rand, int bits) {
    int64_t limit = INT64_C(1) << (bits - 1);
    if (between(rand, 0, 15) == 0)
        return g_rand_boolean(rand) ? -limit : limit - 1;
    int64_t sum = (int64_t)(g_rand_double_range(rand, -1, 1) * (double)limit);
    sum >>= g_rand_boolean(rand) ? 0 : between(rand, 0, bits - 1);
    return g_rand_boolean(rand) ? sum : sum & -(INT64_C(1) << between(rand, 0, bits - 1));
}

// The sums are codes, less their offsets.
static Node *start_with_codes(RandomEpilogue *layer, GRand *rand, Node *input) {
    int64_t count = shape_size(input->shape);
    layer->epilogue.bits = input->format.bits;
    layer->epilogue.sum_bits = input->format.bits + 1;
    random_codes(rand, layer->codes, count, input->format.bits);
    for (int c = 0; c < input->shape.channels; c++)
        layer->sum_offsets[c] = between(rand, 0, 1 << input->format.bits);
    for (int64_t i = 0; i < count; i++)
        layer->sums[i] = layer->codes[i] - layer->sum_offsets[i % input->shape.channels];
    return input;
}

// An affine stands for all nodes that rescale sums, since only its Rescale is read.
static Node *start_with_rescale(RandomEpilogue *layer, GRand *rand, Node *input) {
    int channels = input->shape.channels;
    int sum_bits = between(rand, 2, MOST_SUM_BITS);
    Node *node = quantized_node(layer->graph, &affine_operator, input->shape,
                                between(rand, 1, MAX_BITS), &input, 1, g_new0(Affine, 1));
    input->format.is_floating = false;
    random_result(rand, node, sum_bits);
    layer->epilogue.rescaled = node;
    layer->epilogue.sum_bits = sum_bits;
    for (int c = 0; c < channels; c++) {
        layer->sum_offsets[c] = g_rand_boolean(rand) ? 0 : random_sum(rand, sum_bits);
        node->rescale.channels[c].offset *= between(rand, 0, 1);
    }

    Arena arena = {0};
    const Rescaler *rescaler = rescaler_new(node, (double)(INT64_C(1) << sum_bits), &arena);
    int64_t *whole_sums = rescaler_sums_new(rescaler);
    for (int at = 0; at < shape_size(node->shape); at += channels) {
        for (int c = 0; c < channels; c++) {
            layer->sums[at + c] = random_sum(rand, sum_bits);
            whole_sums[c] = layer->sums[at + c] + layer->sum_offsets[c];
        }
        rescale_run(rescaler, whole_sums, channels, &layer->codes[at]);
    }
    free(whole_sums);
    arena_clear(&arena);
    return node;
}

// Replaces the layer's codes by the node's results for them.
static void apply(RandomEpilogue *layer, const Node *node) {
    int chained_input = node->input_count == 2 ? layer->epilogue.chained_input : 0;
    g_autofree Code *chained = g_steal_pointer(&layer->codes);
    const Code *inputs[] = {layer->operands, layer->operands};
    inputs[chained_input] = chained;
    layer->codes = g_new(Code, shape_size(node->shape));
    golden_run_node(node, inputs, layer->codes);
}

static Node *add_elementwise(RandomEpilogue *layer, GRand *rand, Node *chained) {
    Node *operand = random_operand(layer->graph, rand, chained->shape);
    Node *inputs[] = {operand, operand};
    layer->epilogue.chained_input = between(rand, 0, 1);
    inputs[layer->epilogue.chained_input] = chained;
    layer->operands = g_new(Code, shape_size(operand->shape));
    random_codes(rand, layer->operands, shape_size(operand->shape), operand->format.bits);
    return random_elementwise(layer->graph, rand, inputs);
}

RandomEpilogue random_epilogue(GRand *rand, int pixels) {
    Shape shape = {1, pixels, between(rand, 1, MOST_CHANNELS)};
    RandomEpilogue layer = {.graph = graph_new(),
                            .pixels = pixels,
                            .sum_offsets = g_new(int64_t, shape.channels),
                            .sums = g_new(int64_t, shape_size(shape)),
                            .codes = g_new(Code, shape_size(shape))};
    layer.epilogue = (Epilogue){.sum_offsets = layer.sum_offsets, .channels = shape.channels};
    Node *last = random_operand(layer.graph, rand, shape);
    last = between(rand, 0, 3) ? start_with_rescale(&layer, rand, last)
                               : start_with_codes(&layer, rand, last);
    if (g_rand_boolean(rand)) {
        last = random_lookup(layer.graph, rand, last);
        layer.epilogue.lookup = last;
        apply(&layer, last);
    }
    if (between(rand, 0, 2)) {
        layer.epilogue.combined = between(rand, 0, 4) ? add_elementwise(&layer, rand, last)
                                                      : random_affine(layer.graph, rand, last);
        apply(&layer, layer.epilogue.combined);
    }
    return layer;
}

void random_epilogue_clear(RandomEpilogue *layer) {
    graph_free(layer->graph);
    g_free(layer->sum_offsets);
    g_free(layer->sums);
    g_free(layer->operands);
    g_free(layer->codes);
}
