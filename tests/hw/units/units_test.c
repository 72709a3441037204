// Each unit on seeded random nodes and plans: results, frame interval and latency.
#include "ir/ops/affine.h"
#include "tests/support/golden_node.h"
#include "tests/support/random_nodes.h"
#include "tests/support/unit_bench.h"

#include <criterion/criterion.h>
#include <inttypes.h>

static void check_unit(const Unit *unit, const Family *family, GRand *rand, const char *label) {
    int64_t end = unit_bench_run(unit, family, rand, label).frame_ends[0];
    int64_t expected = unit_expected_end(unit);
    // The loops of a gather take three cycles longer to start after reset.
    int late = unit->plan.kind->frees ? 3 : 0;
    cr_assert(end >= expected && end <= expected + late,
              "%s: the first frame ends in cycle %" PRId64 ", not %" PRId64, label, end, expected);
}

static void check_node(const Node *node, const UnitKind *kind, GRand *rand, int seed) {
    g_autofree char *label = g_strdup_printf("%s, seed %d", kind->module, seed);
    const Family *family = random_family(rand);
    g_autoptr(GArray) plans = unit_plans(node, kind, family);
    check_unit(&(Unit){.node = node, .plan = random_plan(plans, rand)}, family, rand, label);
}

static void check_random_nodes(const NodeMaker *maker, int seeds) {
    for (int seed = 0; seed < seed_count(seeds); seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_autoptr(Graph) graph = graph_new();
        check_node(maker->make(graph, rand), maker->kind, rand, seed);
    }
}

Test(units, affine) {
    check_random_nodes(&affine_maker, 16);
}

Test(units, argmax) {
    check_random_nodes(&argmax_maker, 10);
}

Test(units, concat) {
    check_random_nodes(&concat_maker, 10);
}

Test(units, constant) {
    check_random_nodes(&constant_maker, 4);
}

Test(units, elementwise) {
    check_random_nodes(&elementwise_maker, 16);
}

Test(units, embedding) {
    check_random_nodes(&embedding_maker, 6);
}

Test(units, gather) {
    check_random_nodes(&gather_maker, 30);
}

Test(units, global_pool) {
    check_random_nodes(&global_pool_maker, 14);
}

Test(units, lookup) {
    check_random_nodes(&lookup_maker, 12);
}

Test(units, product) {
    check_random_nodes(&product_maker, 10);
}

// Long cascades of packed products, whose memories are read at different times.
Test(units, product_with_many_terms_a_cycle) {
    const Family *family = family_find("xc7");
    for (int seed = 0; seed < seed_count(2); seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_autoptr(Graph) graph = graph_new();
        bool is_transposed = seed % 2;
        int depth = between(rand, 20, 40), columns = between(rand, 3, 7);
        Shape second = is_transposed ? (Shape){2, columns, depth} : (Shape){2, depth, columns};
        Node *inputs[] = {product_operand(graph, (Shape){2, between(rand, 1, 4), depth}, 8),
                          product_operand(graph, second, 8)};
        Unit unit = {.node = random_product(graph, rand, inputs, is_transposed)};
        g_autoptr(GArray) plans = unit_plans(unit.node, product_maker.kind, family);
        do
            unit.plan = random_plan(plans, rand);
        while (unit.plan.in.lanes < 7 ||
               2 * unit.plan.multipliers != unit.plan.in.lanes * unit.plan.fold_channels);
        g_autofree char *label = g_strdup_printf("packed product, seed %d", seed);
        check_unit(&unit, family, rand, label);
    }
}

Test(units, repeat) {
    check_random_nodes(&repeat_maker, 4);
}

Test(units, run_pool) {
    check_random_nodes(&run_pool_maker, 10);
}

Test(units, softmax) {
    check_random_nodes(&softmax_maker, 10);
}

Test(units, wiring) {
    check_random_nodes(&wiring_maker, 8);
}

// Shifts of 0 to 3 on small sums of either sign make ties and exact results common.
Test(units, every_rounding_breaks_ties_its_own_way) {
    for (Rounding rounding = 0; rounding <= ROUND_AWAY; rounding++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(rounding);
        g_autoptr(Graph) graph = graph_new();
        Node *input = quantized_input(graph, (Shape){4, 4, 4}, 5);
        Node *node =
            quantized_node(graph, &affine_operator, input->shape, 6, &input, 1, g_new0(Affine, 1));
        node->rescale = (Rescale){rounding, g_new(ChannelRescale, 4)};
        for (int c = 0; c < 4; c++)
            node->rescale.channels[c] = (ChannelRescale){-16, 1, c, 29 + c, 0, 63};
        check_node(node, affine_maker.kind, rand, (int)rounding);
    }
}

// The ranges end where one to four digits do, so some channels have no room to even out the shifts.
Test(units, every_multiplier_of_up_to_four_digits) {
    static const struct {
        int low, high;
    } ranges[] = {{-1, 2}, {-2, 2}, {-5, 10}, {1, 11}, {-21, 42}, {1, 43}, {-64, 63}};
    for (int seed = 0; seed < (int)G_N_ELEMENTS(ranges); seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_autoptr(Graph) graph = graph_new();
        int channels = ranges[seed].high - ranges[seed].low + 1;
        Node *input = quantized_input(graph, (Shape){1, 2, channels}, 6);
        Node *node =
            quantized_node(graph, &affine_operator, input->shape, 8, &input, 1, g_new0(Affine, 1));
        node->rescale = (Rescale){ROUND_HALF_UP, g_new(ChannelRescale, channels)};
        for (int c = 0; c < channels; c++) {
            int multiplier = ranges[seed].low + c;
            node->rescale.channels[c] =
                (ChannelRescale){.offset = c - 32 * multiplier,
                                 .multiplier = multiplier,
                                 .shift = MAX(unsigned_bits(ABS(multiplier)) - c % 4, 0),
                                 .zero = 128,
                                 .high = 255};
        }
        check_node(node, affine_maker.kind, rand, seed);
    }
}

Test(units, global_pool_takes_any_divisor_of_its_pixels_at_once) {
    const Shape shape = {3, 4, 2};
    for (int sums = 0; sums < 2; sums++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(sums);
        g_autoptr(Graph) graph = graph_new();
        const Node *node = random_global_pool(graph, rand, quantized_input(graph, shape, 8),
                                              sums ? POOL_SUM : POOL_MAX);
        const Family *family = random_family(rand);
        g_autoptr(GArray) plans = unit_plans(node, global_pool_maker.kind, family);
        int checked = 0;
        for (guint i = 0; i < plans->len; i++) {
            Unit unit = {.node = node, .plan = g_array_index(plans, Plan, i)};
            if (unit.plan.beat_pixels > 1) {
                check_unit(&unit, family, rand, "global_pool");
                checked++;
            }
        }
        cr_assert_eq(checked, 5); // 2, 3, 4, 6 and 12
    }
}
