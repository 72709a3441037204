// The convolution and pooling engines on seeded random layers and plans, against the golden model's
// plain definitions: results, frame interval and latency.
#include "export/units/conv/conv_form.h"
#include "export/units/conv/conv_plans.h"
#include "export/units/kinds.h"
#include "ir/golden/floating.h"
#include "ir/ops/pool.h"
#include "tests/support/golden_node.h"
#include "tests/support/random_nodes.h"
#include "tests/support/unit_bench.h"

#include <criterion/criterion.h>
#include <inttypes.h>

// Padding may be wider than the window, and the last rows or columns may go unused.
static WindowAxis random_axis(GRand *rand, int input, bool is_winograd, int *output) {
    for (;;) {
        WindowAxis axis = {between(rand, 1, 4), between(rand, 1, 3), 1, between(rand, 0, 3) % 3};
        axis.dilation += between(rand, 0, 3) == 0;
        if (is_winograd)
            axis = (WindowAxis){3, 1, 1, axis.pad};
        int slack = input + axis.pad + between(rand, 0, 3) - window_span(axis);
        *output = slack / axis.stride + 1;
        if (slack >= 0)
            return axis;
    }
}

static Window random_window(GRand *rand, Shape input, int winograd_axes, Shape *output) {
    *output = input;
    if (!winograd_axes && between(rand, 0, 5) == 0)
        return POINT_WINDOW;
    WindowAxis rows = random_axis(rand, input.height, winograd_axes > 1, &output->height);
    return (Window){rows, random_axis(rand, input.width, winograd_axes > 0, &output->width)};
}

static Code *random_pad_codes(GRand *rand, const Node *input) {
    Code *codes = g_new0(Code, input->shape.channels);
    if (g_rand_boolean(rand))
        random_codes(rand, codes, input->shape.channels, input->format.bits);
    return codes;
}

static int random_width(GRand *rand) {
    static const int widths[] = {2, 3, 4, 4, 6, 8, 8, 8, 8, 12, 16};
    return widths[between(rand, 0, G_N_ELEMENTS(widths) - 1)];
}

static Node *random_conv(Graph *graph, GRand *rand, ConvForm form) {
    int groups = form == FORM_DEPTHWISE ? between(rand, 2, 7) : 1 + between(rand, 0, 4) % 3;
    int inputs = form == FORM_DEPTHWISE ? 1 : between(rand, groups > 1 ? 2 : 1, 5);
    int bits = random_width(rand), weight_bits = between(rand, 0, 3) ? bits : random_width(rand);
    if (form == FORM_PAIRED) {
        bits = MAX(bits, 8);
        weight_bits = MAX(weight_bits, 8);
    }
    int least_height = 1;
    if (form == FORM_WINOGRAD_2D) { // enough channels to drain a tile of eight pixels
        inputs += 7;
        least_height = 4;
        bits = MIN(2 * bits, 8);
        weight_bits = MIN(2 * weight_bits, 8);
    }
    Node *input = quantized_input(
        graph, (Shape){least_height + between(rand, 0, 3), between(rand, 1, 9), groups * inputs},
        bits);
    Shape shape;
    Conv *conv = g_new(Conv, 1);
    *conv = (Conv){.window = random_window(rand, input->shape, winograd_axes(form), &shape),
                   .groups = groups,
                   .weight_bits = weight_bits,
                   .pad_codes = random_pad_codes(rand, input)};
    shape.channels = groups * (form == FORM_DEPTHWISE ? 1 : between(rand, 1, 7));
    int terms = window_taps(conv->window) * inputs, peak = (1 << (weight_bits - 1)) - 1;
    int lowest = -peak - (between(rand, 0, 3) == 0);
    conv->weight_codes = g_new(int16_t, terms * shape.channels);
    for (int i = 0; i < terms * shape.channels; i++) {
        // The first two filters are all at one extreme.
        int kind = i < 2 * terms ? i / terms : between(rand, 0, 3);
        conv->weight_codes[i] = (int16_t)(kind == 0   ? lowest
                                          : kind == 1 ? peak
                                                      : between(rand, lowest, peak));
    }
    Node *node =
        quantized_node(graph, &conv_operator, shape, between(rand, 8, 16), &input, 1, conv);
    random_rescale(rand, node, bits + weight_bits - 1 + unsigned_bits(terms) / 2, false);
    return node;
}

// Small enough to simulate quickly.
static Plan random_conv_plan(const Node *node, ConvForm form, const GArray *series, GRand *rand) {
    for (int tries = 0;; tries++) {
        cr_assert_lt(tries, 100000, "form %d has no small plan", form);
        Plan fastest = random_plan(series, rand);
        g_autoptr(GArray) plans = g_array_new(FALSE, FALSE, sizeof(Plan));
        int64_t cycles = unit_cycles(&(Unit){.node = node, .plan = fastest});
        conv_list_slower(node, &fastest, cycles * between(rand, 1, 4), NULL, plans);
        if (plans->len == 0)
            continue;
        Plan plan = random_plan(plans, rand);
        if (conv_plan(&plan)->form == form && plan.multipliers <= 48)
            return plan;
    }
}

static void check_plan(const Node *node, Plan plan, const Family *family, GRand *rand, int seed) {
    g_autofree char *label = g_strdup_printf("%s, seed %d", plan.kind->module, seed);
    Unit unit = {.node = node,
                 .plan = plan,
                 .out_capacity = plan.tile_pixels > 1 ? shape_size(node->shape) : 0};
    // Enough tiles to cover the pipeline, since each holds a credit all the way.
    unit.out_capacity *= 2 + ceil_div(plan.latency + 4, unit_cycles(&unit));
    int64_t end = unit_bench_run(&unit, family, rand, label).frame_ends[0];
    // A tile's pixels leave through a buffer, which the timing model counts on its own.
    if (plan.tile_pixels == 1 && unit_needs(&unit, 0, 0))
        cr_assert_eq(end, unit_expected_end(&unit),
                     "%s: the first frame ends in cycle %" PRId64 ", not %" PRId64, label, end,
                     unit_expected_end(&unit));
}

static void check_convs(ConvForm form, int seeds) {
    for (int seed = 0; seed < seed_count(seeds); seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed * 3 + form);
        g_autoptr(Graph) graph = graph_new();
        const Node *node = random_conv(graph, rand, form);
        const Family *family = g_rand_boolean(rand) ? family_find("xcup") : random_family(rand);
        if (form == FORM_PAIRED)
            family = family_find("ecp5");
        if (form == FORM_WINOGRAD_2D)
            family = family_find("xcup");
        g_autoptr(GArray) series = unit_plans(node, &conv_unit, family);
        check_plan(node, random_conv_plan(node, form, series, rand), family, rand, seed);
    }
}

Test(engines, direct_convolution) {
    check_convs(FORM_DIRECT, 16);
}

Test(engines, depthwise_convolution) {
    check_convs(FORM_DEPTHWISE, 8);
}

Test(engines, winograd_convolution) {
    check_convs(FORM_WINOGRAD, 10);
}

Test(engines, two_dimensional_winograd) {
    check_convs(FORM_WINOGRAD_2D, 2);
}

Test(engines, paired_convolution) {
    check_convs(FORM_PAIRED, 8);
}

// Such plans exist only where the input is slower than the array, so many layers have none.
Test(engines, convolution_of_several_input_pixels_per_beat) {
    for (int seed = 0, checked = 0; checked < seed_count(4); seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_autoptr(Graph) graph = graph_new();
        const Node *node = random_conv(graph, rand, seed % 2 ? FORM_DIRECT : FORM_DEPTHWISE);
        const Family *family = random_family(rand);
        g_autoptr(GArray) series = unit_plans(node, &conv_unit, family);
        g_autoptr(GArray) plans = g_array_new(FALSE, FALSE, sizeof(Plan));
        for (guint i = 0; i < series->len; i++) {
            Plan plan = g_array_index(series, Plan, i);
            if (conv_plan(&plan)->sweep.beat_pixels > 1 && plan.multipliers <= 48)
                g_array_append_val(plans, plan);
        }
        if (plans->len > 0) {
            check_plan(node, random_plan(plans, rand), family, rand, seed);
            checked++;
        }
    }
}

// A layer of 8 bits with a kernel three wide. Its first filters and its padding are all at one
// extreme, so that whole cascades add up the largest products that there are.
static Node *extreme_conv(Graph *graph, GRand *rand, Shape shape, int kernel_rows, int outputs,
                          int groups) {
    enum { BITS = 8, TAPS = 3, PEAK = 127 };
    Node *input = quantized_input(graph, shape, BITS);
    Conv *conv = g_new(Conv, 1);
    *conv = (Conv){.window = {{kernel_rows, 1, 1, kernel_rows - 1}, {TAPS, 1, 1, 2}},
                   .groups = groups,
                   .weight_bits = BITS,
                   .pad_codes = g_new(Code, shape.channels)};
    Code pad_code = g_rand_boolean(rand) ? (1 << BITS) - 1 : 0;
    for (int c = 0; c < shape.channels; c++)
        conv->pad_codes[c] = pad_code;
    int terms = kernel_rows * TAPS * shape.channels / groups;
    conv->weight_codes = g_new(int16_t, terms * outputs);
    for (int i = 0; i < terms * outputs; i++) {
        int extreme = i < terms ? -PEAK : PEAK;
        conv->weight_codes[i] = (int16_t)(i < 3 * terms ? extreme : between(rand, -PEAK, PEAK));
    }
    shape.channels = outputs;
    Node *node = quantized_node(graph, &conv_operator, shape, 16, &input, 1, conv);
    random_rescale(rand, node, 2 * BITS - 1 + unsigned_bits(terms), false);
    return node;
}

// Checks a random one of the plans that `is_wanted` takes; there must be one.
static void check_some_plan(const Node *node, const Family *family, bool (*is_wanted)(const Plan *),
                            GRand *rand, int seed) {
    g_autoptr(GArray) series = unit_plans(node, &conv_unit, family);
    g_autoptr(GArray) plans = g_array_new(FALSE, FALSE, sizeof(Plan));
    for (guint i = 0; i < series->len; i++) {
        const Plan *plan = &g_array_index(series, Plan, i);
        if (plan->multipliers <= 160 && is_wanted(plan))
            g_array_append_val(plans, *plan);
    }
    cr_assert_gt(plans->len, 0, "seed %d has no such plan", seed);
    check_plan(node, random_plan(plans, rand), family, rand, seed);
}

static bool wraps_in_direct_form(const Plan *plan) {
    return conv_plan(plan)->dot.has_wrap_stage && conv_plan(plan)->form == FORM_DIRECT;
}

static bool wraps_into_a_carry(const Plan *plan) {
    return conv_plan(plan)->dot.counts_wraps && !conv_plan(plan)->dot.has_wrap_stage;
}

static bool wraps_in_winograd_form(const Plan *plan) {
    const ConvPlan *conv = conv_plan(plan);
    return conv->dot.counts_wraps && conv->form == FORM_WINOGRAD && conv->dot.chain > 4;
}

Test(engines, packed_sums_outgrow_their_fields) {
    for (int seed = 0; seed < seed_count(3); seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_autoptr(Graph) graph = graph_new();
        const Node *node = extreme_conv(graph, rand, (Shape){1, 4, between(rand, 9, 19)}, 1, 4, 1);
        if (seed % 3 == 0)
            check_some_plan(node, family_find("xc7"), wraps_in_direct_form, rand, seed);
        else if (seed % 3 == 1)
            check_some_plan(node, family_find("xc7"), wraps_into_a_carry, rand, seed);
        else
            check_some_plan(node, family_find("xcup"), wraps_in_winograd_form, rand, seed);
    }
}

static bool overlaps_in_a_cascade(const Plan *plan) {
    return conv_plan(plan)->form == FORM_WINOGRAD_2D && conv_plan(plan)->dot.chain > 2;
}

Test(engines, packed_products_overlap) {
    for (int seed = 0; seed < seed_count(2); seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_autoptr(Graph) graph = graph_new();
        Shape shape = {between(rand, 2, 3), between(rand, 3, 4), between(rand, 7, 12)};
        const Node *node = extreme_conv(graph, rand, shape, 3, 2, 1);
        check_some_plan(node, family_find("xcup"), overlaps_in_a_cascade, rand, seed);
    }
}

static bool accumulates_packed_sums(const Plan *plan) {
    return conv_plan(plan)->dot.accumulates && conv_plan(plan)->pack_pixels > 1;
}

Test(engines, depthwise_sums_stay_in_their_dsps) {
    for (int seed = 0; seed < seed_count(2); seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_autoptr(Graph) graph = graph_new();
        const Node *node = extreme_conv(graph, rand, (Shape){2, 5, 5}, 1, 5, 5);
        check_some_plan(node, family_find("xcup"), accumulates_packed_sums, rand, seed);
    }
}

static bool gives_several_pixels_a_beat(const Plan *plan) {
    return plan->out.lanes > plan->fold_channels;
}

Test(engines, several_pixels_a_beat) {
    for (int seed = 0; seed < seed_count(8); seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_autoptr(Graph) graph = graph_new();
        Shape shape = {2, between(rand, 4, 11), between(rand, 2, 3)};
        bool is_depthwise = seed % 4 == 0;
        const Node *node = is_depthwise
                               ? extreme_conv(graph, rand, shape, 1, shape.channels, shape.channels)
                               : extreme_conv(graph, rand, shape, 1, between(rand, 1, 4), 1);
        check_some_plan(node, random_family(rand), gives_several_pixels_a_beat, rand, seed);
    }
}

static Node *random_pool(Graph *graph, GRand *rand, Shape shape) {
    int bits = random_width(rand);
    Node *input = quantized_input(graph, shape, bits);
    Pool *pool = g_new0(Pool, 1);
    pool->kind = g_rand_boolean(rand) ? POOL_MAX : POOL_SUM;
    pool->window = random_window(rand, input->shape, false, &shape);
    Node *node = quantized_node(graph, &pool_operator, shape, bits, &input, 1, pool);
    if (pool->kind == POOL_SUM) {
        input->format.is_floating = between(rand, 0, 3) == 0;
        input->format.bits = input->format.is_floating ? MAX_BITS : bits;
        pool->pad_codes = random_pad_codes(rand, input);
        int tap_bits = unsigned_bits(window_taps(pool->window));
        random_rescale(rand, node, format_level_bits(&input->format) + tap_bits, false);
    }
    return node;
}

static void check_pools(Shape largest, int seeds) {
    for (int seed = 0; seed < seed_count(seeds); seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_autoptr(Graph) graph = graph_new();
        Shape shape = {between(rand, 1, largest.height), between(rand, 1, largest.width),
                       between(rand, 1, largest.channels)};
        const Node *node = random_pool(graph, rand, shape);
        const Family *family = random_family(rand);
        g_autoptr(GArray) plans = unit_plans(node, &pool_unit, family);
        check_plan(node, random_plan(plans, rand), family, rand, seed);
    }
}

Test(engines, pooling) {
    check_pools((Shape){5, 4, 12}, 10);
}

// With wide rows and few channels, most plans take several taps or pixels at once.
Test(engines, pooling_of_several_taps_and_pixels) {
    check_pools((Shape){6, 11, 2}, 12);
}
