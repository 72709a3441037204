// The product's kernels against its definition, on each instruction set.
#include "ir/ops/operator.h"
#include "ir/ops/product.h"
#include "tests/support/golden_node.h"
#include "tests/support/random_nodes.h"

#include <criterion/criterion.h>

// Where term `k` of the result's element `index` lies in an operand.
static int64_t term_place(const Node *node, int operand, int64_t index, int k) {
    int64_t depth = product_depth(node), columns = node->shape.channels;
    int64_t pixel = index / columns, column = index % columns, batch = pixel / node->shape.width;
    if (operand == 0)
        return pixel * depth + k;
    bool is_transposed = ((const MatrixProduct *)node->params)->is_transposed;
    return batch * depth * columns + (is_transposed ? column * depth + k : k * columns + column);
}

static int64_t plain_sum(const Node *node, Code *const *codes, int64_t index) {
    int64_t sum = 0;
    for (int k = 0; k < product_depth(node); k++)
        sum +=
            (int64_t)(codes[0][term_place(node, 0, index, k)] - node->inputs[0]->format.zero[0]) *
            (codes[1][term_place(node, 1, index, k)] - node->inputs[1]->format.zero[0]);
    return sum;
}

// Each column's rescale takes off the right sum of one pixel, so an error of one shows there.
static void check_pixel(Node *node, Code *const *codes, int64_t pixel) {
    int columns = node->shape.channels;
    node->format = (Format){8, node->format.scale, node->format.zero, false};
    for (int c = 0; c < columns; c++)
        node->rescale.channels[c] =
            (ChannelRescale){.offset = 100 - plain_sum(node, codes, pixel * columns + c),
                             .multiplier = 1,
                             .high = 200};
    g_autofree Code *result = g_new(Code, shape_size(node->shape));
    golden_run_node(node, (const Code *const *)codes, result);
    for (int c = 0; c < columns; c++)
        cr_assert_eq(result[pixel * columns + c], 100, "pixel %d, column %d", (int)pixel, c);
}

static Node *product_of(Graph *graph, GRand *rand, Shape first, int columns, int trial) {
    bool is_transposed = trial & 4;
    Shape second = is_transposed ? (Shape){first.height, columns, first.channels}
                                 : (Shape){first.height, first.channels, columns};
    Node *inputs[2] = {product_operand(graph, first, trial & 1 ? MAX_BITS : 8)};
    inputs[1] = product_operand(graph, second, trial & 2 ? MAX_BITS : 8);
    static const char *const instruction_sets[] = {"baseline", "avx2", "avx512"};
    g_setenv("ONNX2HW_VECTORS", instruction_sets[trial / 8 % 3], TRUE);
    return random_product(graph, rand, inputs, is_transposed);
}

static void check_floats(const Node *node, Code *const *codes) {
    float *values[2];
    for (int k = 0; k < 2; k++) {
        const Node *input = node->inputs[k];
        values[k] = g_new(float, shape_size(input->shape));
        for (int64_t i = 0; i < shape_size(input->shape); i++)
            values[k][i] = (float)(codes[k][i] - input->format.zero[0]);
    }
    Arena arena = {0};
    g_autofree float *result = g_new(float, shape_size(node->shape));
    node->op->evaluate(node, node->op->prepare(node, &arena), (const float *const *)values, result);
    double tolerance = ldexp(1e-5, node->inputs[0]->format.bits + node->inputs[1]->format.bits);
    for (int64_t i = 0; i < shape_size(node->shape); i++)
        if (!(fabs(result[i] - (double)plain_sum(node, codes, i)) < tolerance))
            cr_assert_fail("element %d differs", (int)i);
    arena_clear(&arena);
    g_free(values[0]);
    g_free(values[1]);
}

Test(product, both_kernels_are_as_defined) {
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    for (int trial = 0; trial < seed_count(48); trial++) {
        g_autoptr(Graph) graph = graph_new();
        Shape first = {between(rand, 1, 3), between(rand, 1, 80), between(rand, 1, 40)};
        Node *node = product_of(graph, rand, first, between(rand, 1, 110), trial);
        Code *codes[2];
        for (int k = 0; k < 2; k++) {
            int bits = node->inputs[k]->format.bits;
            codes[k] = g_new(Code, shape_size(node->inputs[k]->shape));
            for (int64_t i = 0; i < shape_size(node->inputs[k]->shape); i++)
                codes[k][i] = (Code)between(rand, product_least_code(bits), (1 << bits) - 1);
        }
        check_floats(node, codes);
        check_pixel(node, codes, between(rand, 0, (int)shape_pixels(first) - 1));
        check_pixel(node, codes, shape_pixels(first) - 1);
        g_free(codes[0]);
        g_free(codes[1]);
    }
}

Test(product, long_sums_of_extreme_codes_are_exact) {
    enum { DEPTH = 140000 };
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    g_autofree Code *first = g_new(Code, DEPTH);
    g_autofree Code *second = g_new(Code, DEPTH);
    for (int trial = 0; trial < 24; trial++) {
        g_autoptr(Graph) graph = graph_new();
        Node *node = product_of(graph, rand, (Shape){1, 1, DEPTH}, 1, trial);
        for (int k = 0; k < DEPTH; k++) {
            first[k] = (Code)((1 << node->inputs[0]->format.bits) - 1);
            second[k] = node->inputs[1]->format.bits > 8 ? 0x100 : 0;
        }
        check_pixel(node, (Code *[]){first, second}, 0);
    }
}
