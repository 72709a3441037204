// What each idiom comes down to.
#include "ir/ops/conv.h"
#include "ir/ops/operator.h"
#include "tests/support/graph_checks.h"

static Graph *graph;
static GRand *generator;
static Node *input;

static void set_up(void) {
    graph = graph_new();
    generator = g_rand_new_with_seed(1);
    input = add_input(graph, (Shape){4, 5, 6});
}

static void tear_down(void) {
    graph_free(graph);
    g_rand_free(generator);
}

TestSuite(simplify, .init = set_up, .fini = tear_down);

static Node *conv(Node *x) {
    return add_conv(graph, generator, x, 6, square_window(3, 1), 1);
}

// Checks the operators that remain after the input, and that the result stays.
static void expect(Node *output, const char *operators) {
    add_output(graph, output);
    bool takes_bytes = graph_input(graph, 0)->type == TYPE_UINT8;
    g_autoptr(Samples) samples =
        random_samples(graph, 4, takes_bytes ? 0 : -1, takes_bytes ? 255 : 1, 1);
    g_autoptr(GArray) before = run_all(graph, IN_FLOAT, samples);
    simplify(graph);
    g_autoptr(GArray) after = run_all(graph, IN_FLOAT, samples);
    cr_assert_gt(snr_db(before, after), 100);
    g_autoptr(GString) remaining = g_string_new(NULL);
    for (guint id = 1; id < graph->nodes->len; id++)
        g_string_append_printf(remaining, "%s%s", id > 1 ? " " : "",
                               node_kind(graph_node(graph, id)));
    cr_assert_str_eq(remaining->str, operators);
}

Test(simplify, batch_norm_and_relu_join_their_conv_and_name_it) {
    expect(add_relu(graph, add_batch_norm(graph, generator, conv(input))), "conv");
    cr_assert_str_eq(graph_node(graph, 1)->name, "n3");
}

Test(simplify, batch_norm_behind_a_relu_joins_the_next_conv) {
    expect(conv(add_batch_norm(graph, generator, add_relu(graph, conv(input)))), "conv conv");
}

Test(simplify, relu_passes_a_max_pool) {
    expect(add_relu(graph, add_pool(graph, conv(input), POOL_MAX, square_window(2, 2))),
           "conv pool");
}

Test(simplify, a_negative_gain_does_not_pass_a_max_pool) {
    Node *pool = add_pool(graph, conv(input), POOL_MAX, square_window(2, 2));
    expect(add_affine(graph, pool, -1, 0), "conv pool affine");
}

Test(simplify, a_spelled_out_activation_is_one_lookup) {
    Node *x = conv(input);
    Node *gate = add_affine(graph, add_lookup(graph, add_affine(graph, x, 0.7F, 0), "Erf"), 1, 1);
    Node *product = add_elementwise(graph, COMBINE_MUL, add_affine(graph, x, 0.5F, 0), gate);
    expect(add_lookup(graph, product, "Tanh"), "conv lookup");
}

Test(simplify, a_function_is_not_moved_across_a_quantizer) {
    Node *x = add_quantizer(graph, add_lookup(graph, input, "Tanh"), 0.1, 0, -8, 7, ROUND_FLOOR);
    expect(add_lookup(graph, x, "Exp"), "lookup lookup");
}

Test(simplify, padding_joins_the_window) {
    Node *padded = add_crop(graph, input, (Shape){7, 6, 6}, -2, 0, 0);
    ((Gather *)padded->params)->fill = 0.5F;
    expect(add_conv(graph, generator, padded, 3, (Window){{3, 2, 1, 0}, {2, 1, 1, 0}}, 1), "conv");
}

Test(simplify, zeros_pad_a_max_pool_only_behind_a_relu) {
    Node *plain = add_crop(graph, input, (Shape){6, 7, 6}, -1, -1, 0);
    Node *positive = add_relu(graph, add_pool(graph, plain, POOL_MAX, square_window(3, 2)));
    Node *padded = add_crop(graph, positive, (Shape){4, 5, 6}, 0, 0, 0);
    expect(add_pool(graph, padded, POOL_MAX, (Window){{2, 1, 1, 0}, {2, 1, 1, 0}}),
           "gather pool affine pool");
}

Test(simplify, a_shuffle_joins_the_next_weights) {
    expect(conv(add_shuffle(graph, conv(input), 2)), "conv conv");
}

Test(simplify, a_transposed_flatten_joins_a_dense_layer) {
    Node *flat = add_shuffle(graph, add_reshape(graph, input, (Shape){1, 1, 120}), 20);
    expect(add_conv(graph, generator, flat, 3, POINT_WINDOW, 1), "reshape conv");
}

Test(simplify, a_shuffle_and_its_slice_are_one_gather) {
    expect(add_crop(graph, add_shuffle(graph, input, 2), (Shape){4, 5, 3}, 0, 0, 3), "gather");
}

Test(simplify, moves_that_cancel_vanish) {
    expect(add_lookup(graph, add_shuffle(graph, add_shuffle(graph, input, 2), 3), "Tanh"),
           "lookup");
}

Test(simplify, a_repeated_quantizer_vanishes) {
    Node *x = add_quantizer(graph, conv(input), 0.02, 3, -128, 127, ROUND_HALF_EVEN);
    x = add_quantizer(graph, add_relu(graph, x), 0.02, 3, -128, 127, ROUND_HALF_EVEN);
    x = add_pool(graph, x, POOL_MAX, square_window(2, 2));
    expect(add_quantizer(graph, x, 0.02, 3, -128, 127, ROUND_HALF_EVEN), "conv pool");
}

Test(simplify, a_coarser_quantizer_stays) {
    Node *x = add_quantizer(graph, conv(input), 0.02, 0, -128, 127, ROUND_HALF_EVEN);
    expect(add_quantizer(graph, x, 0.03, 0, -128, 127, ROUND_HALF_EVEN), "conv affine");
}

Test(simplify, bytes_reach_the_first_conv_raw) {
    graph_input(graph, 0)->type = TYPE_UINT8;
    expect(conv(add_affine(graph, input, 1 / 64.0F, -2)), "conv");
    quantize_randomly(graph, 4, 1);
    cr_assert(input->format.bits == 8 && input->format.scale[0] == 1 && input->format.zero[0] == 0);
    cr_assert_eq(((const Conv *)graph_node(graph, 1)->params)->pad_codes[0], 128);
}

Test(simplify, leading_scaling_tells_the_input_range) {
    expect(conv(add_affine(graph, add_affine(graph, input, 1 / 255.0F, 0), 4.4F, -2.1F)), "conv");
    account_free(quantize(graph, (QuantizeOptions){0}));
    const Port *port = graph_input(graph, 0);
    cr_assert(port->range_is_assumed && port->range_low == 0 && port->range_high == 255);
}

Test(simplify, a_long_chain_takes_no_recursion) {
    Node *x = conv(input);
    for (int i = 0; i < 20000; i++)
        x = add_relu(graph, add_reshape(graph, x, i % 2 ? input->shape : (Shape){5, 4, 6}));
    expect(x, "conv");
}

// Swaps the rows and columns of its input.
static Node *transposed(Node *x) {
    Shape shape = {x->shape.width, x->shape.height, x->shape.channels};
    Node *node = add_crop(graph, x, x->shape, 0, 0, 0);
    Gather *gather = node->params;
    int32_t *rows = gather->row_offsets;
    gather->row_offsets = gather->column_offsets;
    gather->column_offsets = rows;
    node->shape = shape;
    return node;
}

static Node *pointwise(Node *x, int outputs) {
    return add_conv(graph, generator, x, outputs, POINT_WINDOW, 1);
}

Test(simplify, a_transposition_goes_behind_a_conv_that_shrinks_each_pixel) {
    Node *x = transposed(add_softmax(graph, input, false));
    expect(add_relu(graph, pointwise(x, 2)), "softmax conv gather");
    cr_assert(shape_equal(graph_node(graph, 3)->shape, (Shape){5, 4, 2}));
}

Test(simplify, a_transposition_stays_before_a_conv_that_widens_each_pixel) {
    expect(pointwise(transposed(add_softmax(graph, input, false)), 7), "softmax gather conv");
}

Test(simplify, a_transposition_stays_before_a_window) {
    Node *x = transposed(add_softmax(graph, input, false));
    expect(add_conv(graph, generator, x, 2, square_window(3, 1), 1), "softmax gather conv");
}

Test(simplify, a_crop_stays_before_a_conv_that_it_saves_work) {
    Node *x = add_crop(graph, add_softmax(graph, input, false), (Shape){2, 3, 6}, 1, 1, 0);
    expect(pointwise(x, 2), "softmax gather conv");
}
