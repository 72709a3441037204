// The tiled and vectorized kernels against the plain definitions in the operators' headers.
#include "ir/finish.h"
#include "ir/golden/rescale.h"
#include "ir/ops/argmax.h"
#include "ir/ops/conv.h"
#include "tests/ir/checks.h"

static Code plain_rescale(const Node *node, int channel, int64_t sum) {
    ChannelRescale rescale = node->rescale.channels[channel];
    double value = ldexp((double)(sum * rescale.multiplier + rescale.offset), -rescale.shift);
    value = round_as(node->rescale.rounding, value) + rescale.zero;
    return (Code)CLAMP(value, rescale.low, rescale.high);
}

Test(kernels, every_rounding_is_as_named) {
    // Of -2.5, -1.5, -0.25, 0.5, 1.5 and 1.75.
    static const int64_t quarters[LANES] = {-10, -6, -1, 2, 6, 7};
    static const int expected[][6] = {
        [ROUND_HALF_UP] = {-2, -1, 0, 1, 2, 2},     [ROUND_HALF_EVEN] = {-2, -2, 0, 0, 2, 2},
        [ROUND_HALF_AWAY] = {-3, -2, 0, 1, 2, 2},   [ROUND_HALF_TOWARD_ZERO] = {-2, -1, 0, 0, 1, 2},
        [ROUND_FLOOR] = {-3, -2, -1, 0, 1, 1},      [ROUND_CEIL] = {-2, -1, 0, 1, 2, 2},
        [ROUND_TOWARD_ZERO] = {-2, -1, 0, 0, 1, 1}, [ROUND_AWAY] = {-3, -2, -1, 1, 2, 2}};
    ChannelRescale channels[6];
    for (int c = 0; c < 6; c++)
        channels[c] = (ChannelRescale){.multiplier = 1, .shift = 2, .zero = 9, .high = 99};
    for (Rounding rounding = 0; rounding <= ROUND_AWAY; rounding++) {
        RescaleBlock block;
        rescale_block_init(&block, &(Rescale){rounding, channels}, 0, 6);
        Code codes[6];
        rescale_pixel(&block, quarters, 6, codes);
        for (int c = 0; c < 6; c++) {
            cr_assert_eq(codes[c] - 9, expected[rounding][c], "rounding %d, case %d", rounding, c);
            cr_assert_eq(round_as(rounding, (double)quarters[c] / 4), expected[rounding][c]);
        }
    }
}

// The sum of one result, from the codes if they are given and else from the floats.
static double plain_sum(const Node *node, const Code *codes, const float *values, int64_t index) {
    const Conv *conv = node->params;
    Shape input = node->inputs[0]->shape;
    int output = (int)(index % node->shape.channels), pixel = (int)(index / node->shape.channels);
    int y = pixel / node->shape.width, x = pixel % node->shape.width;
    int first = conv_first_input(node, output);
    int64_t weight = output * conv_depth(node);
    double sum = 0;
    for (int tap = 0; tap < window_taps(conv->window); tap++) {
        int64_t at =
            window_pixel(conv->window, input.height, input.width, y, x, tap) * input.channels;
        for (int c = first; c < first + conv_group_inputs(node); c++, weight++)
            if (codes)
                sum += (double)conv->weight_codes[weight] *
                       (at < 0 ? conv->pad_codes[c] : codes[at + c]);
            else
                sum +=
                    (double)conv->weights[weight] * (at < 0 ? conv->pad_values[c] : values[at + c]);
    }
    return sum;
}

static WindowAxis random_axis(GRand *random) {
    return (WindowAxis){g_rand_int_range(random, 1, 5), g_rand_int_range(random, 1, 4),
                        g_rand_int_range(random, 1, 3), g_rand_int_range(random, 0, 4)};
}

static Graph *random_conv(GRand *random) {
    Graph *graph = graph_new();
    bool is_depthwise = g_rand_int_range(random, 0, 4) == 0;
    int groups = g_rand_int_range(random, 1, is_depthwise ? 40 : 4);
    int inputs = groups * (is_depthwise ? 1 : g_rand_int_range(random, 1, 70));
    int outputs = groups * (is_depthwise ? 1 : g_rand_int_range(random, 1, 36));
    int height = g_rand_int_range(random, 1, inputs > 100 ? 200 : 7); // some take several strips
    Node *x = add_input(graph, (Shape){height, g_rand_int_range(random, 1, 7), inputs});
    Window window = {random_axis(random), random_axis(random)};
    Node *node = add_output(graph, add_conv(graph, random, x, outputs, window, groups));
    ((Conv *)node->params)->pad_values = random_floats(random, inputs, -1, 1);
    return graph;
}

static void check_against_plain(const Node *node, const GPtrArray *trace) {
    for (int64_t i = 0; i < shape_size(node->shape); i++) {
        int64_t sum = (int64_t)plain_sum(node, trace->pdata[0], NULL, i);
        Code expected = plain_rescale(node, (int)(i % node->shape.channels), sum);
        if (((const Code *)trace->pdata[1])[i] != expected)
            cr_assert_fail("element %d differs", (int)i);
    }
}

Test(kernels, convolution_is_as_defined) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint32 trial = 0; trial < 60; trial++) {
        g_autoptr(Graph) graph = random_conv(random);
        const Node *node = graph_node(graph, 1);
        g_autoptr(Samples) samples = random_samples(graph, 1, -1, 1, trial);
        g_autofree float *input = g_new(float, shape_size(node->inputs[0]->shape));
        samples->read(samples, 0, 0, input, NULL);
        g_autoptr(GArray) floats = run_all(graph, IN_FLOAT, samples);
        const float *bias = ((const Conv *)node->params)->bias;
        double worst = 0;
        for (guint i = 0; i < floats->len; i++)
            worst =
                fmax(worst, fabs(g_array_index(floats, float, i) - bias[i % node->shape.channels] -
                                 plain_sum(node, NULL, input, i)));
        cr_assert_lt(worst, 1e-5, "trial %u", trial);

        quantize_randomly(graph, 2 + (int)trial % 15, trial);
        g_autoptr(GPtrArray) trace = graph_trace(graph, samples, 0, NULL);
        check_against_plain(node, trace);
    }
}

// The rescale takes off the right sum, so an error of one in its lowest bit shows.
static void check_extreme_sum(int bits, int weight, int depth) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Graph) graph = graph_new();
    Node *node = add_output(
        graph, add_conv(graph, random, add_input(graph, (Shape){1, 1, depth}), 1, POINT_WINDOW, 1));
    quantize_randomly(graph, bits, 1);
    g_autofree Code *codes = g_new(Code, depth);
    int64_t sum = 0;
    for (int k = 0; k < depth; k++) {
        codes[k] = (Code)((1 << bits) - 1);
        ((Conv *)node->params)->weight_codes[k] = (int16_t)(k % 97 ? weight : 1);
        sum += (int64_t)codes[k] * (k % 97 ? weight : 1);
    }
    node->rescale.channels[0] = (ChannelRescale){.offset = 100 - sum, .multiplier = 1, .high = 200};
    g_autoptr(GPtrArray) trace = graph_trace_codes(graph, (const Code *[]){codes});
    cr_assert_eq(*(const Code *)trace->pdata[1], 100, "%d bits, weight %d", bits, weight);
}

Test(kernels, long_sums_of_extreme_operands_are_exact) {
    for (int bits = 8; bits <= 16; bits += 4) {
        check_extreme_sum(bits, (1 << (bits - 1)) - 1, 5000);
        check_extreme_sum(bits, -(1 << (bits - 1)), 5000);
    }
}

Test(kernels, softmax_never_reorders_classes) {
    for (int logarithm = 0; logarithm < 2; logarithm++) {
        g_autoptr(Graph) graph = graph_new();
        Node *logits = add_affine(graph, add_input(graph, (Shape){1, 1, 300}), 6, 0);
        add_output(graph, add_softmax(graph, logits, logarithm));
        quantize_randomly(graph, 12, 1);
        g_autoptr(Samples) samples = random_samples(graph, 4, -1, 1, 2);
        cr_assert_gt(golden_snr_db(graph, samples), 35);
        g_autoptr(GPtrArray) trace = graph_trace(graph, samples, 0, NULL);
        const Code *in = trace->pdata[1], *out = trace->pdata[2];
        int reordered = 0;
        for (int a = 0; a < 300; a++)
            for (int b = 0; b < 300; b++)
                reordered += in[a] >= in[b] && out[a] < out[b];
        cr_assert_eq(reordered, 0);
    }
}

Test(kernels, argmax_breaks_ties_as_asked_and_decodes_exactly) {
    for (int last_wins = 0; last_wins < 2; last_wins++) {
        g_autoptr(Graph) graph = graph_new();
        Node *x = add_input(graph, (Shape){1, 1, 5});
        ArgMax *argmax = g_memdup2(&(ArgMax){last_wins}, sizeof *argmax);
        add_output(graph, add_node(graph, &argmax_operator, (Shape){1, 1, 1}, &x, 1, argmax));
        quantize_randomly(graph, 8, 1);
        g_autoptr(GPtrArray) trace =
            graph_trace_codes(graph, (const Code *[]){(Code[]){3, 9, 0, 9, 8}});
        float index;
        port_decode(graph_output(graph, 0), trace->pdata[1], &index);
        cr_assert_eq(index, last_wins ? 3 : 1);
    }
}
