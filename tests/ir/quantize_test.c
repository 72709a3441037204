#include "ir/ops/affine.h"
#include "ir/ops/conv.h"
#include "ir/ops/lookup.h"
#include "ir/ops/operator.h"
#include "tests/support/graph_checks.h"

#include <string.h>

// A stem, `blocks` residual blocks, a global pool and a dense layer; simplified.
static Graph *residual_network(int blocks) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Graph *graph = graph_new();
    Window window = square_window(3, 1);
    Node *x = add_relu(graph,
                       add_conv(graph, random, add_input(graph, (Shape){12, 12, 3}), 8, window, 1));
    for (int block = 0; block < blocks; block++) {
        Node *branch = add_relu(graph, add_conv(graph, random, x, 8, window, 1));
        branch = add_conv(graph, random, branch, 8, window, 1);
        x = add_relu(graph, add_elementwise(graph, COMBINE_ADD, x, branch));
    }
    x = add_pool(graph, x, POOL_SUM, (Window){{12, 1, 1, 0}, {12, 1, 1, 0}});
    add_output(graph, add_conv(graph, random, x, 5, POINT_WINDOW, 1));
    simplify(graph);
    return graph;
}

static const Conv *conv_at(const Graph *graph, guint id) {
    return graph_node(graph, id)->params;
}

static int largest_multiplier(const Graph *graph, int *most_ones) {
    int largest = 0;
    *most_ones = 0;
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        for (int c = 0; node->rescale.channels && c < node->shape.channels; c++) {
            int multiplier = abs(node->rescale.channels[c].multiplier);
            largest = MAX(largest, multiplier);
            *most_ones = MAX(*most_ones, __builtin_popcount(multiplier));
            for (int k = 0; node->op == &elementwise_operator && k < 2; k++)
                largest =
                    MAX(largest, abs(((const Elementwise *)node->params)->terms[k].multiplier[c]));
        }
    }
    return largest;
}

Test(quantize, float_models_need_no_multiplier_wider_than_adders) {
    for (int bits = 2; bits <= 16; bits++) {
        g_autoptr(Graph) graph = residual_network(3);
        quantize_randomly(graph, bits, 1);
        int ones;
        cr_assert_lt(largest_multiplier(graph, &ones), 1 << ADDER_MULTIPLIER_BITS, "%d bits", bits);
        for (guint id = 0; id < graph->nodes->len; id++) {
            const Node *node = graph_node(graph, id);
            if (node->op == &conv_operator)
                cr_assert(node->inputs[0]->format.bits == bits &&
                          conv_at(graph, id)->weight_bits == bits);
        }
        cr_assert_eq(graph_output(graph, 0)->node->format.bits, 16);
    }
}

Test(quantize, every_clipping_and_rescaling_is_accurate) {
    for (int choice = 0; choice < 25; choice++) {
        g_autoptr(Graph) graph = residual_network(1);
        g_autoptr(Samples) samples = random_samples(graph, 32, -1, 1, 1);
        QuantizeOptions options = {samples,
                                   8,
                                   8,
                                   .clipping = choice / 5,
                                   .rescaling = choice % 5,
                                   .weights_per_layer = choice % 2};
        account_free(quantize(graph, options));
        cr_assert_gt(golden_snr_db(graph, samples), 35, "choice %d", choice);
        int ones, largest = largest_multiplier(graph, &ones);
        if (options.rescaling == RESCALE_SINGLE_SHIFT || options.rescaling == RESCALE_DOUBLE_SHIFT)
            cr_assert_eq(ones, options.rescaling == RESCALE_SINGLE_SHIFT ? 1 : 2);
        cr_assert_eq(largest >= 1 << 14, options.rescaling >= RESCALE_FIXED16);
    }
}

static QuantizeOptions pinned_to(int bits, const Samples *samples) {
    return (QuantizeOptions){.calibration = samples, .weight_bits = bits, .activation_bits = bits};
}

static double promised_snr_db(const Account *account) {
    cr_assert(account->outputs[0].has_snr);
    return account->outputs[0].snr_db;
}

static bool has_caution(const Account *account, const char *words) {
    for (int i = 0; i < account->caution_count; i++)
        if (strstr(account->cautions[i], words))
            return true;
    return false;
}

// Few samples let the rounding of a dense layer fit them far better than other data.
static Graph *dense_network(bool has_softmax) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Graph *graph = graph_new();
    Node *x = add_input(graph, (Shape){1, 1, 256});
    x = add_relu(graph, add_conv(graph, random, x, 256, POINT_WINDOW, 1));
    x = add_conv(graph, random, x, 16, POINT_WINDOW, 1);
    add_output(graph, has_softmax ? add_softmax(graph, add_affine(graph, x, 3000, 0), false) : x);
    simplify(graph);
    return graph;
}

// Of a network with one output of one pixel, against the variation about each channel's mean.
static double centred_snr_db(const Graph *graph, const Samples *samples) {
    g_autoptr(GArray) exact = run_all(graph, IN_FLOAT, samples);
    g_autoptr(GArray) got = run_all(graph, IN_FIXED_POINT, samples);
    guint channels = graph_output(graph, 0)->node->shape.channels;
    g_autofree float *means = g_new0(float, channels);
    for (guint i = 0; i < exact->len; i++)
        means[i % channels] += g_array_index(exact, float, i) / (float)samples->count;
    for (guint i = 0; i < exact->len; i++) {
        g_array_index(exact, float, i) -= means[i % channels];
        g_array_index(got, float, i) -= means[i % channels];
    }
    return snr_db(exact, got);
}

Test(quantize, the_account_is_close_to_the_snr_on_other_data) {
    for (int count = 4; count <= 256; count *= 4) {
        g_autoptr(Graph) graph = dense_network(false);
        g_autoptr(Samples) samples = random_samples(graph, count, -1, 1, 1);
        g_autoptr(Samples) unseen = random_samples(graph, 64, -1, 1, 2);
        g_autoptr(Account) account = quantize(graph, pinned_to(6, samples));
        double promised = promised_snr_db(account), real = centred_snr_db(graph, unseen);
        cr_expect(promised < real + 2 && promised > real - (count < 16 ? 10 : 5),
                  "%d samples: %.1f dB, not %.1f", count, real, promised);
        cr_assert_lt(promised, golden_snr_db(graph, samples));
        cr_assert_eq(has_caution(account, "may reach only"), promised <= 25);
        cr_assert_eq(account->node_count, (int)graph->nodes->len);
    }
}

Test(quantize, clear_classes_do_not_hide_the_noise_of_their_scores) {
    g_autoptr(Graph) graph = dense_network(true);
    g_autoptr(Samples) samples = random_samples(graph, 4, -1, 1, 1);
    g_autoptr(Account) account = quantize(graph, pinned_to(8, samples));
    cr_assert_gt(golden_snr_db(graph, samples), 80);
    cr_assert_lt(promised_snr_db(account), 45);
}

static bool read_first_sample(const Samples *samples G_GNUC_UNUSED, int64_t sample G_GNUC_UNUSED,
                              int port G_GNUC_UNUSED, float *values, GError **error G_GNUC_UNUSED) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 256; i++)
        values[i] = (float)g_rand_double_range(random, 0, 1);
    return true;
}

Test(quantize, samples_that_are_all_alike_do_not_derail_the_rounding) {
    for (int count = 1; count <= 256; count *= 4) {
        g_autoptr(GRand) random = g_rand_new_with_seed(1);
        g_autoptr(Graph) graph = graph_new();
        Node *x = add_input(graph, (Shape){1, 1, 256});
        add_output(graph, add_conv(graph, random, x, 16, POINT_WINDOW, 1));
        Samples alike = {.count = count, .read = read_first_sample};
        QuantizeOptions options = pinned_to(8, &alike);
        options.input_ranges = &(InputRange){NULL, 0, 1};
        options.input_range_count = 1;
        account_free(quantize(graph, options));
        // The codes of a filter are still in proportion to its weights.
        const Conv *conv = conv_at(graph, 1);
        double weights = 0, codes = 0, both = 0;
        for (int k = 0; k < 256; k++) {
            weights += pow(conv->weights[k], 2);
            codes += pow(conv->weight_codes[k], 2);
            both += conv->weights[k] * (double)conv->weight_codes[k];
        }
        cr_expect_gt(both / sqrt(weights * codes), 0.999, "%d samples", count);
    }
}

Test(quantize, guesses_come_with_a_caution) {
    g_autoptr(Graph) bare = residual_network(0);
    g_autoptr(Account) guessed = quantize(bare, (QuantizeOptions){0});
    cr_assert(has_caution(guessed, "-1 to 1") && !has_caution(guessed, "bits"));
    g_autoptr(Graph) narrow = residual_network(0);
    g_autoptr(Account) pinned =
        quantize(narrow, (QuantizeOptions){NULL, 8, 8, .input_range_count = 1,
                                           .input_ranges = &(InputRange){NULL, 0, 1}});
    cr_assert(has_caution(pinned, "8 bits without samples") && !has_caution(pinned, "span"));
}

Test(quantize, a_layer_can_have_its_own_widths) {
    g_autoptr(Graph) graph = residual_network(1);
    g_autoptr(Samples) samples = random_samples(graph, 8, -1, 1, 1);
    LayerBits pin = {graph_node(graph, 2)->name, 3, 5};
    account_free(quantize(
        graph, (QuantizeOptions){samples, 8, 8, .layer_bits = &pin, .layer_bits_count = 1}));
    cr_assert(conv_at(graph, 2)->weight_bits == 3 && graph_node(graph, 2)->format.bits == 5);
    cr_assert(conv_at(graph, 1)->weight_bits == 8 && graph_node(graph, 1)->format.bits == 8);
}

static void expect_refusal(Graph *graph, QuantizeOptions options, const char *words) {
    g_autoptr(GError) error = NULL;
    cr_assert_null(graph_quantize(graph, &options, &error));
    cr_assert_not_null(strstr(error->message, words), "%s", error->message);
}

Test(quantize, wrong_options_are_named) {
    g_autoptr(Graph) graph = residual_network(1);
    expect_refusal(graph, (QuantizeOptions){.weight_bits = 17}, "17 bits");
    expect_refusal(
        graph, (QuantizeOptions){.layer_bits = &(LayerBits){"nope", 4, 4}, .layer_bits_count = 1},
        "'nope'");
    expect_refusal(
        graph,
        (QuantizeOptions){.input_ranges = &(InputRange){"nope", 0, 1}, .input_range_count = 1},
        "'nope'");
}

// Layer 3 takes the difference of two channels that differ by `share` of their size.
static Graph *cancelling_network(float share) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Graph *graph = graph_new();
    Node *x = add_conv(graph, random, add_input(graph, (Shape){8, 8, 4}), 8, POINT_WINDOW, 1);
    Node *pair = add_conv(graph, random, x, 2, POINT_WINDOW, 1);
    Conv *conv = pair->params;
    for (int k = 0; k < 8; k++)
        conv->weights[8 + k] = conv->weights[k] + share * conv->weights[8 + k];
    conv->bias[1] = conv->bias[0];
    Node *difference = add_conv(graph, random, pair, 1, POINT_WINDOW, 1);
    conv = difference->params;
    conv->weights[0] = -(conv->weights[1] = 1 / share);
    add_output(graph, add_conv(graph, random, difference, 16, square_window(3, 1), 1));
    return graph;
}

Test(quantize, only_the_layers_that_need_it_are_widened) {
    g_autoptr(Graph) graph = cancelling_network(0.03F);
    g_autoptr(Samples) samples = random_samples(graph, 16, -1, 1, 1);
    account_free(quantize(graph, (QuantizeOptions){.calibration = samples}));
    cr_assert_gt(golden_snr_db(graph, samples), 25);
    cr_assert_gt(graph_node(graph, 2)->format.bits, 8);
    cr_assert(conv_at(graph, 1)->weight_bits == 8 && conv_at(graph, 4)->weight_bits == 8);
}

Test(quantize, pinned_widths_stay_even_if_they_lose) {
    g_autoptr(Graph) graph = cancelling_network(0.03F);
    quantize_randomly(graph, 8, 1);
    cr_assert_eq(graph_node(graph, 2)->format.bits, 8);
}

Test(quantize, a_hopeless_layer_is_named) {
    g_autoptr(Graph) graph = cancelling_network(1e-5F);
    g_autoptr(Samples) samples = random_samples(graph, 16, -1, 1, 1);
    expect_refusal(graph, (QuantizeOptions){.calibration = samples}, "layer 'n3'");
}

Test(quantize, a_channel_that_barely_moves_keeps_its_level) {
    for (int bits = 8; bits <= 16; bits += 4) {
        g_autoptr(GRand) random = g_rand_new_with_seed(1);
        g_autoptr(Graph) graph = graph_new();
        Node *x = add_affine(graph, add_input(graph, (Shape){4, 4, 4}), 1, 1);
        const Affine *affine = x->params;
        affine->gain[0] = 0.1F;
        affine->bias[0] = 50;
        Node *y = add_output(graph, add_conv(graph, random, x, 4, POINT_WINDOW, 1));
        // The bias takes the level back, so that any error in it stands out.
        const Conv *conv = y->params;
        for (int o = 0; o < 4; o++)
            conv->bias[o] = -50 * conv->weights[4 * o];
        quantize_randomly(graph, bits, 1);
        g_autoptr(Samples) samples = random_samples(graph, 8, -1, 1, 2);
        cr_expect_gt(golden_snr_db(graph, samples), 4.5 * bits, "%d bits", bits);
    }
}

Test(quantize, values_that_are_not_finite_are_refused) {
    g_autoptr(Graph) graph = graph_new();
    add_output(graph, add_lookup(graph, add_input(graph, (Shape){2, 2, 2}), "Log"));
    g_autoptr(Samples) samples = random_samples(graph, 4, -1, 1, 1);
    expect_refusal(graph, (QuantizeOptions){.calibration = samples}, "'n1' is not a finite");
}

Test(quantize, deep_networks_need_no_samples) {
    g_autoptr(Graph) graph = residual_network(20);
    account_free(quantize(graph, (QuantizeOptions){0}));
    g_autoptr(Samples) samples = random_samples(graph, 4, 0, 1, 1);
    cr_assert_gt(golden_snr_db(graph, samples), 40);
}

Test(quantize, data_that_does_not_suit_an_assumed_range_is_refused) {
    g_autoptr(Graph) graph = residual_network(0);
    account_free(quantize(graph, (QuantizeOptions){0}));
    static const double highs[] = {255, 0.01};
    for (size_t i = 0; i < G_N_ELEMENTS(highs); i++) {
        g_autoptr(Samples) samples = random_samples(graph, 2, 0, highs[i], 1);
        g_autoptr(GError) error = NULL;
        cr_assert_null(graph_trace(graph, samples, 0, &error));
        cr_assert_not_null(strstr(error->message, "--input-range"));
    }
}

Test(quantize, one_sample_is_enough_but_promises_nothing) {
    for (int bits = 0; bits <= 8; bits += 8) {
        g_autoptr(Graph) graph = dense_network(false);
        g_autoptr(Samples) one = random_samples(graph, 1, -1, 1, 1);
        g_autoptr(Account) account = quantize(graph, pinned_to(bits, one));
        g_autoptr(Samples) unseen = random_samples(graph, 8, -1, 1, 2);
        cr_expect_gt(golden_snr_db(graph, unseen), bits ? 25 : 55);
        cr_assert(has_caution(account, "so few samples"));
        cr_assert_not(account->outputs[0].has_snr);
    }
}

// A conv whose weights are integers of at most `limit` times a power of two.
static Node *add_integer_conv(Graph *graph, GRand *random, Node *input, int limit, double scale) {
    Node *node = add_conv(graph, random, input, 4, square_window(3, 1), 1);
    Conv *conv = node->params;
    conv->weight_scale = g_memdup2((double[]){scale, scale, scale, scale}, 4 * sizeof(double));
    for (int64_t k = 0; k < 4 * conv_depth(node); k++)
        conv->weights[k] = (float)(scale * g_rand_int_range(random, -limit, limit + 1));
    // One bias allows ties, and the others fall between the sums.
    for (int o = 0; o < 4; o++)
        conv->bias[o] = o ? (float)(o * 37) / 1024 : 0;
    return node;
}

Test(quantize, imported_quantizers_are_exact_with_every_rounding) {
    for (Rounding rounding = 0; rounding <= ROUND_AWAY; rounding++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(rounding);
        Graph *graph = graph_new();
        Node *x = add_quantizer(graph, add_input(graph, (Shape){6, 6, 4}), 0.125, 0, -8, 7,
                                ROUND_HALF_EVEN);
        Node *y = add_quantizer(graph, add_integer_conv(graph, random, x, 1, 0.5), 0.25, 1, -8, 7,
                                rounding);
        y = add_quantizer(graph, add_elementwise(graph, COMBINE_ADD, x, y), 0.5, -2, -7, 7,
                          rounding);
        y = add_quantizer(graph, add_lookup(graph, y, "Tanh"), 0.0625, 0, -16, 15, rounding);
        add_output(graph, add_quantizer(graph, add_integer_conv(graph, random, y, 255, 1.0 / 256),
                                        0.25, 0, -128, 127, rounding));
        simplify(graph);
        account_free(quantize(graph, (QuantizeOptions){0}));
        g_autoptr(Samples) samples = random_samples(graph, 16, -9, 9, 1);
        cr_assert_gt(golden_snr_db(graph, samples), 200, "rounding %d", rounding);
        cr_assert_eq(count_nodes(graph, &affine_operator), 0);
        cr_assert_eq(conv_at(graph, 1)->weight_bits, 2);
        cr_assert_eq(conv_at(graph, 4)->weight_bits, 9);
        graph_free(graph);
    }
}

Test(quantize, an_imported_conv_that_feeds_an_add_stays_exact) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int limit = 1; limit < 40; limit += 2) {
        g_autoptr(Graph) graph = graph_new();
        Node *x = add_quantizer(graph, add_input(graph, (Shape){6, 6, 4}), 0.125, 0, -128, 127,
                                ROUND_HALF_EVEN);
        x = add_quantizer(graph, x, 0.5, 0, -8, 7, ROUND_HALF_EVEN);
        Node *y = add_integer_conv(graph, random, x, limit, 0.125);
        for (int o = 0; o < 4; o++)
            ((Conv *)y->params)->bias[o] = (float)o / 16;
        y = add_elementwise(graph, COMBINE_ADD, x, y);
        add_output(graph, add_quantizer(graph, y, 1, 0, -128, 127, ROUND_HALF_EVEN));
        simplify(graph);
        account_free(quantize(graph, (QuantizeOptions){0}));
        g_autoptr(Samples) samples = random_samples(graph, 8, -4, 4, 1);
        cr_assert_gt(golden_snr_db(graph, samples), 200, "limit %d", limit);
        int ones;
        cr_assert_lt(largest_multiplier(graph, &ones), 1 << ADDER_MULTIPLIER_BITS);
    }
}

Test(quantize, eight_bit_lookups_do_not_interpolate) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Graph) graph = graph_new();
    Node *x = add_conv(graph, random, add_input(graph, (Shape){4, 4, 4}), 4, POINT_WINDOW, 1);
    const Node *lookup = add_output(graph, add_lookup(graph, x, "HardSwish"));
    quantize_randomly(graph, 8, 1);
    cr_assert_eq(((const Lookup *)lookup->params)->fraction_bits, 0);
}
