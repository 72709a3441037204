// The scheduler on small seeded chains of convolutions.
#include "export/folder/stored/keys.h"
#include "export/schedule/allocate.h"
#include "export/schedule/choices.h"
#include "export/schedule/design.h"
#include "export/schedule/hasten.h"
#include "ir/ops/conv.h"
#include "tests/support/golden_node.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

static Node *add_conv(Graph *graph, GRand *rand, Node *input, int channels, int kernel) {
    Conv *conv = g_new(Conv, 1);
    WindowAxis axis = {kernel, 1, 1, kernel / 2};
    int64_t count = (int64_t)channels * kernel * kernel * input->shape.channels;
    *conv = (Conv){.window = {axis, axis},
                   .groups = 1,
                   .weight_bits = 8,
                   .weight_codes = g_new(int16_t, count),
                   .pad_codes = g_new0(Code, input->shape.channels)};
    for (int64_t i = 0; i < count; i++)
        conv->weight_codes[i] = (int16_t)g_rand_int_range(rand, -127, 128);
    Shape shape = {input->shape.height, input->shape.width, channels};
    Node *node = quantized_node(graph, &conv_operator, shape, 8, &input, 1, conv);
    g_free(node->name);
    node->name = g_strdup_printf("layer%d", node->id);
    node->rescale.channels = g_new(ChannelRescale, channels);
    for (int c = 0; c < channels; c++)
        node->rescale.channels[c] = (ChannelRescale){c, 33 + c % 8, 14, 0, 0, 255};
    return node;
}

// Sizes are drawn from `least` to `most`.
static Graph *random_chain(int seed, int layers, int least, int most) {
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    int sizes[3];
    for (int i = 0; i < 3; i++)
        sizes[i] = g_rand_int_range(rand, least, most + 1);
    Graph *graph = graph_new();
    Node *node = quantized_input(graph, (Shape){sizes[0], sizes[1], sizes[2]}, 8);
    graph_add_port(graph->inputs, "x", node);
    for (int i = 0; i < layers; i++)
        node = add_conv(graph, rand, node, g_rand_int_range(rand, least, most + 1), i % 2 ? 1 : 3);
    graph_add_port(graph->outputs, "y", node);
    return graph;
}

static DesignOptions options_for(const char *device, int dsps) {
    return (DesignOptions){
        .name = "network", .device = device_find(device, NULL), .dsps = dsps, .clock_mhz = 200};
}

static json_t *schedule(const Graph *graph, DesignOptions options) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Design) design = design_new(graph, &options, NULL, &error);
    cr_assert_not_null(design, "%s", error ? error->message : "");
    return stored_schedule_json(design_schedule(design));
}

static double figure(const json_t *summary, const char *key) {
    cr_assert(json_is_number(json_object_get(summary, key)), "%s", key);
    return json_number_value(json_object_get(summary, key));
}

static void expect_refusal(const Graph *graph, DesignOptions options, const char *const *words) {
    g_autoptr(GError) error = NULL;
    cr_assert_null(design_new(graph, &options, NULL, &error));
    for (; *words; words++)
        cr_assert(strstr(error->message, *words), "no '%s' in: %s", *words, error->message);
}

typedef struct {
    int64_t cycles;
    double dsps, price;
} Outcome;

// Every plan of a layer within the budget: each series at each number of folds.
static GArray *all_outcomes(const Problem *problem, const Layer *layer) {
    g_autoptr(GArray) plans = g_array_new(FALSE, FALSE, sizeof(Plan));
    for (guint i = 0; i < layer->plans->len; i++) {
        const Plan *fastest = &g_array_index(layer->plans, Plan, i);
        int64_t least = unit_cycles(&(Unit){.node = layer->node, .plan = *fastest});
        for (int folds = 1; folds <= layer->node->shape.channels; folds++)
            fastest->kind->list_slower(layer->node, fastest,
                                       MAX(least, folds * fastest->steps * fastest->step_cycles),
                                       NULL, plans);
    }
    GArray *outcomes = g_array_new(FALSE, FALSE, sizeof(Outcome));
    for (guint i = 0; i < plans->len; i++) {
        Choice choice = layer_weigh(problem, layer, &g_array_index(plans, Plan, i), false);
        Outcome outcome = {unit_cycles(&choice.unit), choice.usage.resources.dsps,
                           usage_price(choice.usage, &problem->prices)};
        if (outcome.dsps <= problem->limits.resources.dsps)
            g_array_append_val(outcomes, outcome);
    }
    return outcomes;
}

static Outcome together(Outcome a, Outcome b) {
    return (Outcome){MAX(a.cycles, b.cycles), a.dsps + b.dsps, a.price + b.price};
}

static void try_all(GArray *const *layers, int count, double budget, Outcome so_far,
                    Outcome *best) {
    if (!count && (so_far.cycles < best->cycles ||
                   (so_far.cycles == best->cycles && so_far.price < best->price)))
        *best = so_far;
    for (guint i = 0; count && i < layers[0]->len; i++) {
        Outcome next = together(so_far, g_array_index(layers[0], Outcome, i));
        if (next.dsps <= budget)
            try_all(layers + 1, count - 1, budget, next, best);
    }
}

Test(schedule, interval_and_price_equal_those_of_brute_force) {
    enum { LAYERS = 3 };
    for (int seed = 0; seed < 40; seed++) {
        g_autoptr(Graph) graph = random_chain(seed, LAYERS, 2, 7);
        DesignOptions options = options_for(NULL, LAYERS + seed % 20);
        g_auto(Problem) problem = {0};
        cr_assert(problem_init(&problem, graph, &options, NULL));
        GArray *outcomes[LAYERS];
        for (int i = 0; i < LAYERS; i++)
            outcomes[i] = all_outcomes(&problem, problem_layer(&problem, i));
        Outcome best = {.cycles = INT64_MAX}, found = {0};
        try_all(outcomes, LAYERS, options.dsps, found, &best);

        g_autoptr(GArray) choices =
            allocate_choices(&problem, allocate_shortest_interval(&problem, 1));
        for (int i = 0; i < LAYERS; i++) {
            const Choice *choice = &g_array_index(choices, Choice, i);
            found =
                together(found, (Outcome){unit_cycles(&choice->unit), choice->usage.resources.dsps,
                                          usage_price(choice->usage, &problem.prices)});
            g_array_unref(outcomes[i]);
        }
        cr_assert_leq(found.dsps, options.dsps, "seed %d", seed);
        cr_assert_eq(found.cycles, best.cycles, "seed %d", seed);
        cr_assert_leq(fabs(found.price - best.price), 1e-6, "seed %d: %g, not %g", seed,
                      found.price, best.price);
    }
}

Test(schedule, smaller_tiles_cut_the_latency_and_keep_the_interval) {
    enum { LAYERS = 4 };
    int shrunk_tiles = 0;
    for (int seed = 0; seed < 12; seed++) {
        g_autoptr(Graph) graph = random_chain(seed, LAYERS, 4, 14);
        DesignOptions options = options_for(NULL, 40 + 10 * seed);
        g_auto(Problem) problem = {0};
        cr_assert(problem_init(&problem, graph, &options, NULL));
        g_autoptr(GArray) choices =
            allocate_choices(&problem, allocate_shortest_interval(&problem, 1));
        g_autoptr(Network) before = network_new(&problem, choices, MAX_STREAM_BITS);
        network_size_buffers(before);
        network_describe(before, false);
        g_autoptr(GArray) hastened = hasten(before);
        if (!hastened)
            continue;
        g_autoptr(Network) after = network_new(&problem, hastened, MAX_STREAM_BITS);
        cr_assert_leq(after->interval, before->interval, "seed %d", seed);
        cr_assert_lt(network_latency(after, LATENCY_ROUGH), network_latency(before, LATENCY_ROUGH),
                     "seed %d", seed);
        for (int i = 0; i < LAYERS; i++) {
            const Unit *old = &network_choice(before, i)->unit;
            const Unit *new = &network_choice(after, i)->unit;
            shrunk_tiles += new->plan.tile_pixels < old->plan.tile_pixels &&unit_cycles(new) >=
                            unit_cycles(old);
        }
    }
    cr_assert_gt(shrunk_tiles, 0);
}

Test(schedule, a_frame_rate_is_met_with_less_than_the_whole_budget) {
    g_autoptr(Graph) graph = random_chain(1, 4, 12, 20);
    DesignOptions options = options_for(NULL, 200);
    json_auto_t *fastest = schedule(graph, options);
    double best_fps = 200e6 / figure(fastest, "cycles_per_frame");
    options.fps = best_fps / 10;
    json_auto_t *cheap = schedule(graph, options);
    cr_assert_geq(200e6 / figure(cheap, "cycles_per_frame"), options.fps);
    cr_assert_lt(figure(cheap, "dsps"), figure(fastest, "dsps") / 4);
    options.fps = best_fps * 1.01;
    expect_refusal(graph, options, (const char *[]){"out of reach", "limited by the DSPs", NULL});
}

Test(schedule, winograd_passes_two_macs_per_dsp_unless_turned_off) {
    g_autoptr(Graph) graph = random_chain(1, 1, 16, 16);
    DesignOptions options = options_for(NULL, 32);
    json_auto_t *with = schedule(graph, options);
    options.no_winograd = true;
    json_auto_t *without = schedule(graph, options);
    cr_assert_eq(figure(with, "cycles_per_frame"), figure(with, "macs") / 32 / 4.5);
    cr_assert_eq(figure(without, "cycles_per_frame"), figure(with, "macs") / 32 / 2);
}

// Eight DSPs are too few for the 16 points of two dimensions.
Test(schedule, winograd_along_the_row_gives_three_macs_per_dsp) {
    g_autoptr(Graph) graph = random_chain(1, 1, 16, 16);
    json_auto_t *design = schedule(graph, options_for(NULL, 8));
    cr_assert_eq(figure(design, "cycles_per_frame"), figure(design, "macs") / 8 / 3);
}

Test(schedule, a_frame_rate_takes_two_dimensions_only_if_it_needs_them) {
    g_autoptr(Graph) graph = random_chain(1, 1, 16, 16);
    DesignOptions options = options_for(NULL, 32);
    json_auto_t *fastest = schedule(graph, options);
    double fastest_fps = options.clock_mhz * 1e6 / figure(fastest, "cycles_per_frame");
    options.fps = 0.99 * fastest_fps;
    json_auto_t *fast = schedule(graph, options);
    options.fps = 0.66 * fastest_fps;
    json_auto_t *slower = schedule(graph, options);
    cr_assert_eq(figure(fast, "cycles_per_frame"), figure(fastest, "cycles_per_frame"));
    cr_assert_eq(figure(slower, "cycles_per_frame"), figure(slower, "macs") / 32 / 3);
}

Test(schedule, weights_that_never_change_take_no_ram) {
    g_autoptr(Graph) graph = random_chain(1, 1, 64, 64);
    DesignOptions options = options_for("xczu9eg", 64);
    options.no_winograd = true;
    json_auto_t *live = schedule(graph, options);
    const Node *node = graph_output(graph, 0)->node;
    int16_t *codes = ((Conv *)node->params)->weight_codes;
    for (int64_t i = 0; i < 64 * conv_depth(node); i++)
        codes[i] = (int16_t)(codes[i] < 0 ? 0 : 64); // leaves one bit of each
    codes[0] = -127;
    json_auto_t *sparse = schedule(graph, options);
    cr_assert_geq(figure(sparse, "weight_bytes"), 64 * conv_depth(node));
    cr_assert_lt(figure(sparse, "ram_blocks"), figure(live, "ram_blocks") - 6);
}

Test(schedule, luts_multiply_only_when_the_dsps_do_not_go_round) {
    g_autoptr(Graph) graph = random_chain(2, 6, 4, 8);
    json_auto_t *enough = schedule(graph, options_for(NULL, 6));
    json_auto_t *short_of = schedule(graph, options_for(NULL, 4));
    cr_assert_eq(figure(enough, "lut_macs"), 0);
    cr_assert_gt(figure(short_of, "lut_macs"), 0);
    cr_assert_leq(figure(short_of, "dsps"), 4);
    cr_assert_geq(figure(short_of, "cycles_per_frame"), figure(enough, "cycles_per_frame"));
}

Test(schedule, a_design_slows_down_to_fit_its_logic) {
    g_autoptr(Graph) graph = random_chain(3, 3, 16, 24);
    DesignOptions options = options_for("xczu3eg", 0);
    json_auto_t *roomy = schedule(graph, options);
    Device small = *options.device;
    small.capacity.luts = figure(roomy, "luts") / 2;
    options.device = &small;
    json_auto_t *tight = schedule(graph, options);
    cr_assert_leq(figure(tight, "luts"), small.capacity.luts);
    cr_assert_gt(figure(tight, "luts"), small.capacity.luts * 0.7);
    cr_assert_gt(figure(tight, "cycles_per_frame"), figure(roomy, "cycles_per_frame"));
}

Test(schedule, a_model_that_cannot_fit_names_what_is_short) {
    g_autoptr(Graph) graph = random_chain(4, 2, 64, 64);
    expect_refusal(graph, options_for("ice40up5k", 0),
                   (const char *[]){"RAM blocks short", "'layer1'", NULL});
    DesignOptions options = options_for(NULL, 0);
    options.memory_bytes = 1000;
    expect_refusal(graph, options, (const char *[]){"bytes of memory short", NULL});
}

Test(schedule, pins_and_accumulator_widths_are_kept_or_refused) {
    g_autoptr(Graph) graph = random_chain(5, 2, 12, 12);
    DesignOptions options = options_for(NULL, 100);
    Pin pin = {"layer1", .inputs = 3, .outputs = 4, .tap_rows = 3, .tap_columns = 1};
    options.pins = &pin;
    options.pin_count = 1;
    json_auto_t *summary = schedule(graph, options);
    const json_t *layer = json_array_get(json_object_get(summary, "layers"), 0);
    cr_assert_str_eq(json_string_value(json_object_get(layer, "parallelism")),
                     "3 in x 4 out x 3 taps");
    pin.tap_rows = 2;
    expect_refusal(graph, options, (const char *[]){"'layer1'", "pinned", NULL});
    pin.layer = "nowhere";
    expect_refusal(graph, options, (const char *[]){"'nowhere'", NULL});
    options.pin_count = 0;
    options.accumulator_bits = 16;
    expect_refusal(graph, options, (const char *[]){"'layer1'", "overflow", NULL});
}
