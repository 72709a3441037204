#include "tests/support/random_nodes.h"

#include "base/integers.h"
#include "export/units/kinds.h"
#include "ir/ops/affine.h"
#include "ir/ops/argmax.h"
#include "ir/ops/concat.h"
#include "ir/ops/constant.h"
#include "ir/ops/conv.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/embedding.h"
#include "ir/ops/gather.h"
#include "ir/ops/lookup.h"
#include "ir/ops/pool.h"
#include "ir/ops/product.h"
#include "ir/ops/softmax.h"
#include "tests/support/golden_node.h"
#include "tests/support/stream_bench.h"

#include <math.h>

int seed_count(int usual) {
    const char *effort = g_getenv("ONNX2HW_TEST_EFFORT");
    return usual * (effort ? (int)g_ascii_strtoll(effort, NULL, 10) : 1);
}

static Shape random_shape(GRand *rand) {
    return (Shape){between(rand, 1, 3), between(rand, 1, 4), between(rand, 1, 13)};
}

static int random_bits(GRand *rand) {
    return g_rand_boolean(rand) ? 8 : between(rand, 1, MAX_BITS);
}

static Node *random_input(Graph *graph, GRand *rand) {
    Shape shape = random_shape(rand);
    return quantized_input(graph, shape, random_bits(rand));
}

// Gives some nodes floating codes.
static Node *maybe_floating(GRand *rand, Node *node) {
    if (between(rand, 0, 2) == 0) {
        node->format.bits = MAX_BITS;
        node->format.is_floating = true;
    }
    return node;
}

void random_result(GRand *rand, Node *node, int sum_bits) {
    random_rescale(rand, maybe_floating(rand, node), sum_bits, false);
    if (!node->format.is_floating)
        return;
    node->rescale.rounding = ROUND_HALF_UP;
    for (int c = 0; c < node->shape.channels; c++) {
        ChannelRescale *rescale = &node->rescale.channels[c];
        int finer = between(rand, 0, FLOATING_LEVEL_BITS - MAX_BITS + 2);
        rescale->shift = MAX(rescale->shift - finer, 0);
        rescale->zero = 0;
    }
}

static Code *new_codes(GRand *rand, int64_t count, int bits) {
    Code *codes = g_new(Code, count);
    random_codes(rand, codes, count, bits);
    return codes;
}

Node *random_affine(Graph *graph, GRand *rand, Node *input) {
    Node *node = quantized_node(graph, &affine_operator, input->shape, random_bits(rand), &input, 1,
                                g_new0(Affine, 1));
    random_result(rand, node, format_level_bits(&input->format));
    return node;
}

static Node *make_affine(Graph *graph, GRand *rand) {
    return random_affine(graph, rand, maybe_floating(rand, random_input(graph, rand)));
}

static Node *make_argmax(Graph *graph, GRand *rand) {
    Node *input = random_input(graph, rand);
    ArgMax *argmax = g_new(ArgMax, 1);
    argmax->last_wins = g_rand_boolean(rand);
    Shape shape = {input->shape.height, input->shape.width, 1};
    int bits = MAX(unsigned_bits(input->shape.channels - 1), 1) + between(rand, 0, 4);
    return quantized_node(graph, &argmax_operator, shape, bits, &input, 1, argmax);
}

Node *make_embedding(Graph *graph, GRand *rand) {
    Shape shape = random_shape(rand);
    int bits = random_bits(rand);
    Embedding *embedding = g_new0(Embedding, 1);
    embedding->rows = between(rand, 1, g_rand_boolean(rand) ? 8 : 600);
    embedding->codes = new_codes(rand, (int64_t)embedding->rows * shape.channels, bits);
    // Some random indices pass the last row.
    int index_bits = MAX(unsigned_bits(embedding->rows - 1), 1) + between(rand, 0, 1);
    Node *input = quantized_input(graph, (Shape){shape.height, shape.width, 1}, index_bits);
    return quantized_node(graph, &embedding_operator, shape, bits, &input, 1, embedding);
}

static Node *concat_along(Graph *graph, GRand *rand, ConcatAxis axis) {
    Node *inputs[5];
    int count = between(rand, 1, G_N_ELEMENTS(inputs)), group = between(rand, 1, 4),
        bits = random_bits(rand);
    Shape part = random_shape(rand), shape = part;
    int *part_size = axis == CONCAT_PIXELS ? &part.height : &part.channels;
    int *size = axis == CONCAT_PIXELS ? &shape.height : &shape.channels;
    *size = 0;
    for (int i = 0; i < count; i++) {
        *part_size = between(rand, 1, 3) * (i < count - 1 ? group : 1);
        *size += *part_size;
        inputs[i] = quantized_input(
            graph, part, axis == CONCAT_PIXELS || i == 0 ? bits : between(rand, 1, bits));
    }
    Concat *concat = g_new(Concat, 1);
    concat->axis = axis;
    return quantized_node(graph, &concat_operator, shape, bits, inputs, count, concat);
}

static Node *make_concat(Graph *graph, GRand *rand) {
    return concat_along(graph, rand, g_rand_boolean(rand) ? CONCAT_CHANNELS : CONCAT_PIXELS);
}

static Node *make_constant(Graph *graph, GRand *rand) {
    Shape shape = random_shape(rand);
    int bits = random_bits(rand);
    Constant *constant = g_new0(Constant, 1);
    constant->codes = new_codes(rand, shape_size(shape), bits);
    return quantized_node(graph, &constant_operator, shape, bits, NULL, 0, constant);
}

// Returns the bits that the term's magnitude may take.
static int make_term(GRand *rand, const Node *input, Term *term) {
    int channels = input->shape.channels,
        multiplier_bits = between(rand, 1, input->format.is_floating ? 2 : 10);
    int bits = format_level_bits(&input->format) + multiplier_bits;
    bool varies = g_rand_boolean(rand);
    term->multiplier = g_new(int32_t, channels);
    term->offset = g_new(int64_t, channels);
    for (int c = 0; c < channels; c++) {
        term->multiplier[c] =
            c && !varies ? term->multiplier[0] : between(rand, -1, (1 << multiplier_bits) - 1);
        term->offset[c] = c && !varies ? term->offset[0] : between(rand, -(1 << bits) / 2, 0);
    }
    return bits;
}

Node *random_operand(Graph *graph, GRand *rand, Shape shape) {
    return maybe_floating(rand, quantized_input(graph, shape, random_bits(rand)));
}

Node *random_elementwise(Graph *graph, GRand *rand, Node *const *inputs) {
    Elementwise *elementwise = g_new0(Elementwise, 1);
    elementwise->combine = between(rand, COMBINE_ADD, COMBINE_MIN);
    int a = make_term(rand, inputs[0], &elementwise->terms[0]);
    int b = make_term(rand, inputs[1], &elementwise->terms[1]);
    Node *node = quantized_node(graph, &elementwise_operator, inputs[0]->shape, random_bits(rand),
                                inputs, 2, elementwise);
    random_result(rand, node, elementwise->combine == COMBINE_MUL ? a + b : MAX(a, b));
    return node;
}

static Node *make_elementwise(Graph *graph, GRand *rand) {
    Node *inputs[2] = {maybe_floating(rand, random_input(graph, rand))};
    inputs[1] = random_operand(graph, rand, inputs[0]->shape);
    return random_elementwise(graph, rand, inputs);
}

Node *random_global_pool(Graph *graph, GRand *rand, Node *input, PoolKind kind) {
    Shape in = input->shape;
    Pool *pool = g_new(Pool, 1);
    *pool = (Pool){kind, {{in.height, 1, 1, 0}, {in.width, 1, 1, 0}}, 1, g_new0(Code, in.channels)};
    int bits = pool->kind == POOL_MAX ? input->format.bits : random_bits(rand);
    Node *node =
        quantized_node(graph, &pool_operator, (Shape){1, 1, in.channels}, bits, &input, 1, pool);
    if (pool->kind == POOL_SUM)
        random_result(rand, node,
                      format_level_bits(&maybe_floating(rand, input)->format) +
                          unsigned_bits(shape_pixels(in)));
    return node;
}

static Node *make_global_pool(Graph *graph, GRand *rand) {
    Node *input = random_input(graph, rand);
    return random_global_pool(graph, rand, input, g_rand_boolean(rand) ? POOL_MAX : POOL_SUM);
}

// A dense layer with one output, whose weights are all the same.
static Node *sum_of_channels(Graph *graph, GRand *rand, Node *input) {
    Shape in = input->shape;
    int weight = g_rand_boolean(rand) ? 1 : between(rand, -127, 127);
    Conv *conv = g_new(Conv, 1);
    *conv = (Conv){.window = POINT_WINDOW,
                   .groups = 1,
                   .weight_bits = 8,
                   .weight_codes = g_new(int16_t, in.channels),
                   .pad_codes = g_new0(Code, in.channels)};
    for (int c = 0; c < in.channels; c++)
        conv->weight_codes[c] = (int16_t)weight;
    Node *node = quantized_node(graph, &conv_operator, (Shape){in.height, in.width, 1},
                                random_bits(rand), &input, 1, conv);
    random_result(rand, node, input->format.bits + unsigned_bits(in.channels * ABS(weight)));
    int32_t *multiplier = &node->rescale.channels[0].multiplier;
    *multiplier %= INT32_MAX / 127; // so that it has room for the weight
    return node;
}

static Node *make_run_pool(Graph *graph, GRand *rand) {
    Node *input = random_input(graph, rand);
    if (between(rand, 0, 2) == 0)
        return sum_of_channels(graph, rand, input);
    Shape rows = {(int)shape_pixels(input->shape), input->shape.channels, 1};
    input = quantized_input(graph, rows, input->format.bits);
    Node *node = random_global_pool(graph, rand, input, g_rand_boolean(rand) ? POOL_MAX : POOL_SUM);
    ((Pool *)node->params)->window.rows.size = 1;
    node->shape.height = rows.height;
    return node;
}

Node *random_lookup(Graph *graph, GRand *rand, Node *input) {
    int in_bits = input->format.bits, bits = random_bits(rand);
    Lookup *lookup = g_new0(Lookup, 1);
    lookup->fraction_bits =
        between(rand, MAX(in_bits - 8, 0), g_rand_boolean(rand) ? MAX(in_bits - 8, 0) : in_bits);
    if (in_bits >= 8 && g_rand_boolean(rand))
        *lookup =
            (Lookup){.fraction_bits = in_bits - between(rand, 2, 6),
                     .is_centred = true,
                     .centre = between(rand, 0, 3) ? between(rand, 0, (1 << in_bits) - 1) : 0};
    lookup->table = new_codes(rand, lookup_entries(lookup, in_bits), bits);
    return quantized_node(graph, &lookup_operator, input->shape, bits, &input, 1, lookup);
}

static Node *make_lookup(Graph *graph, GRand *rand) {
    return random_lookup(graph, rand, random_input(graph, rand));
}

static Node *make_softmax(Graph *graph, GRand *rand) {
    Node *input = random_input(graph, rand);
    Softmax *softmax = g_new0(Softmax, 1);
    softmax->logarithm = g_rand_boolean(rand);
    int fraction_bits = input->format.bits - between(rand, -1, 6);
    softmax->fraction_bits = CLAMP(fraction_bits, 1, 10);
    softmax->guard_bits = between(rand, 0, 4);
    int entries = 1 << softmax->fraction_bits;
    softmax->power_table = g_new(int32_t, entries);
    softmax->log_table = g_new(int32_t, entries);
    for (int i = 0; i < entries; i++) {
        softmax->power_table[i] = (int32_t)lround(exp2(SOFTMAX_ONE_BIT - (double)i / entries));
        softmax->log_table[i] = (int32_t)lround(entries * log2(1 + (i + 0.5) / entries));
    }
    Node *node = quantized_node(graph, &softmax_operator, input->shape, between(rand, 8, MAX_BITS),
                                &input, 1, softmax);
    random_rescale(rand, node, softmax->logarithm ? input->format.bits + 1 : SOFTMAX_ONE_BIT, true);
    return node;
}

Node *product_operand(Graph *graph, Shape shape, int bits) {
    Node *input = quantized_input(graph, shape, bits);
    for (int c = 0; c < shape.channels; c++)
        input->format.zero[c] = product_zero_code(bits);
    return input;
}

Node *random_product(Graph *graph, GRand *rand, Node *const *inputs, bool is_transposed) {
    Shape first = inputs[0]->shape, second = inputs[1]->shape;
    Shape shape = {first.height, first.width, is_transposed ? second.width : second.channels};
    MatrixProduct *product = g_new(MatrixProduct, 1);
    *product = (MatrixProduct){.is_transposed = is_transposed, .gain = 1};
    Node *node =
        quantized_node(graph, &product_operator, shape, random_bits(rand), inputs, 2, product);
    // A sum of random terms grows with the root of their number.
    int term_bits = inputs[0]->format.bits + inputs[1]->format.bits - 2;
    random_result(rand, node, term_bits + (unsigned_bits(first.channels) + 1) / 2);
    return node;
}

Node *make_product(Graph *graph, GRand *rand) {
    int batches = between(rand, 1, 3), rows = between(rand, 1, 7);
    int depth = between(rand, 1, 13), columns = between(rand, 1, 13);
    bool is_transposed = g_rand_boolean(rand);
    const Shape shapes[] = {{batches, rows, depth},
                            is_transposed ? (Shape){batches, columns, depth}
                                          : (Shape){batches, depth, columns}};
    Node *inputs[2];
    for (int k = 0; k < 2; k++)
        inputs[k] = product_operand(graph, shapes[k], between(rand, 0, 2) ? 8 : MAX_BITS);
    return random_product(graph, rand, inputs, is_transposed);
}

typedef enum { COPY, SLICE, PAD, REFLECT, REPEAT, REVERSE, SCATTER, PATTERN_COUNT } Pattern;

// Indices into an axis of `size`, or GATHER_FILL.
static GArray *random_indices(GRand *rand, int size, Pattern pattern) {
    GArray *indices = g_array_new(FALSE, FALSE, sizeof(int32_t));
    int start = between(rand, 0, size - 1), step = between(rand, 1, 3), pad = between(rand, 0, 2);
    const int counts[] = {size,
                          (int)ceil_div(size - start, step),
                          size + 3,
                          size + 2 * pad,
                          size * step,
                          size,
                          between(rand, 1, 5)};
    for (int i = 0; i < counts[pattern]; i++) {
        int inside = i - pad, mirrored = ABS(inside) < size ? ABS(inside) : 2 * (size - 1) - inside;
        const int32_t choices[] = {i,
                                   start + i * step,
                                   inside >= 0 && inside < size ? inside : GATHER_FILL,
                                   CLAMP(mirrored, 0, size - 1),
                                   i / step,
                                   size - 1 - i,
                                   between(rand, GATHER_FILL, size - 1)};
        g_array_append_val(indices, choices[pattern]);
    }
    return indices;
}

// Each index stands for `group` consecutive offsets.
static int32_t *to_offsets(GArray *indices, int stride, int group, int *count) {
    *count = (int)indices->len * group;
    int32_t *offsets = g_new(int32_t, *count);
    for (int i = 0; i < *count; i++) {
        int32_t index = g_array_index(indices, int32_t, i / group);
        offsets[i] = index == GATHER_FILL ? GATHER_FILL : index * stride + i % group;
    }
    g_array_unref(indices);
    return offsets;
}

// The input's channels are groups, which move as a whole. Its three axes may swap roles.
static Node *gather_with(Graph *graph, GRand *rand, bool within_pixels) {
    int group = between(rand, 1, 3), sizes[3];
    for (int i = 0; i < 3; i++)
        sizes[i] = between(rand, 1, i == 1 ? 9 : 4);
    int strides[] = {sizes[1] * sizes[2] * group, sizes[2] * group, group}, axes[] = {0, 1, 2};
    if (!within_pixels && between(rand, 0, 2) == 0) {
        int swapped = between(rand, 0, 1);
        axes[swapped] = swapped + 1;
        axes[swapped + 1] = swapped;
    }
    Node *input =
        quantized_input(graph, (Shape){sizes[0], sizes[1], sizes[2] * group}, random_bits(rand));
    int32_t *offsets[3];
    int counts[3];
    for (int i = 0; i < 3; i++) {
        Pattern pattern = within_pixels && i < 2 ? COPY : between(rand, 0, PATTERN_COUNT - 1);
        offsets[i] = to_offsets(random_indices(rand, sizes[axes[i]], pattern), strides[axes[i]],
                                i == 2 ? group : 1, &counts[i]);
    }
    Gather *gather = g_new(Gather, 1);
    *gather = (Gather){offsets[0], offsets[1], offsets[2], 0,
                       new_codes(rand, counts[2], input->format.bits)};
    return quantized_node(graph, &gather_operator, (Shape){counts[0], counts[1], counts[2]},
                          input->format.bits, &input, 1, gather);
}

static Node *make_gather(Graph *graph, GRand *rand) {
    return gather_with(graph, rand, false);
}

// Offsets that rise by `stride` after every `run` of them.
static int32_t *rising_offsets(int count, int run, int stride) {
    int32_t *offsets = g_new(int32_t, count);
    for (int i = 0; i < count; i++)
        offsets[i] = i / run * stride;
    return offsets;
}

static Node *make_repeat(Graph *graph, GRand *rand) {
    Shape in = {between(rand, 1, 3), between(rand, 1, 4), between(rand, 1, 3)};
    int copies = between(rand, 2, 7), bits = random_bits(rand);
    Shape shape = {in.height, in.width, in.channels * copies};
    Node *input = quantized_input(graph, in, between(rand, 1, bits));
    Gather *gather = g_new(Gather, 1);
    *gather = (Gather){rising_offsets(in.height, 1, in.width * in.channels),
                       rising_offsets(in.width, 1, in.channels),
                       rising_offsets(shape.channels, copies, 1), 0, g_new0(Code, shape.channels)};
    return quantized_node(graph, &gather_operator, shape, bits, &input, 1, gather);
}

static Node *make_wiring(Graph *graph, GRand *rand) {
    return g_rand_boolean(rand) ? concat_along(graph, rand, CONCAT_CHANNELS)
                                : gather_with(graph, rand, true);
}

const NodeMaker affine_maker = {&affine_unit, make_affine};
const NodeMaker argmax_maker = {&argmax_unit, make_argmax};
const NodeMaker concat_maker = {&concat_unit, make_concat};
const NodeMaker constant_maker = {&constant_unit, make_constant};
const NodeMaker elementwise_maker = {&elementwise_unit, make_elementwise};
const NodeMaker embedding_maker = {&embedding_unit, make_embedding};
const NodeMaker gather_maker = {&gather_unit, make_gather};
const NodeMaker global_pool_maker = {&global_pool_unit, make_global_pool};
const NodeMaker lookup_maker = {&lookup_unit, make_lookup};
const NodeMaker product_maker = {&product_unit, make_product};
const NodeMaker repeat_maker = {&repeat_unit, make_repeat};
const NodeMaker run_pool_maker = {&run_pool_unit, make_run_pool};
const NodeMaker softmax_maker = {&softmax_unit, make_softmax};
const NodeMaker wiring_maker = {&wiring_unit, make_wiring};
