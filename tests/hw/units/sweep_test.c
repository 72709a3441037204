// The counts and the size of a line buffer against the pixels that its tiles read, on far more
// shapes than can be simulated, and with padding that is far wider than the window.
#include "export/units/kinds.h"
#include "export/units/window/sweep.h"
#include "ir/ops/pool.h"
#include "tests/support/golden_node.h"
#include "tests/support/random_nodes.h"
#include "tests/support/unit_bench.h"

#include <criterion/criterion.h>

static WindowAxis widely_padded_axis(GRand *rand, int input, int *output) {
    for (;;) {
        int pad = between(rand, 0, g_rand_boolean(rand) ? 2 : 9);
        WindowAxis axis = {between(rand, 1, 5), between(rand, 1, 4), between(rand, 1, 3), pad};
        int slack = input + pad + between(rand, 0, 9) - window_span(axis);
        *output = slack / axis.stride + 1;
        if (slack >= 0)
            return axis;
    }
}

static int64_t ring_depth(const Unit *unit) {
    static const char name[] = "RING_DEPTH(";
    // A ring in flip-flops gets no word more than it needs.
    g_auto(Instance) instance = instance_new(family_find("ice40"), true);
    instance.luts_per_block = 1e9;
    sweep_describe(unit->plan.details, 1, unit, &instance);
    for (guint i = 0;; i++) {
        const char *parameter = g_ptr_array_index(instance.parameters, i);
        if (g_str_has_prefix(parameter, name))
            return g_ascii_strtoll(parameter + sizeof name - 1, NULL, 10);
    }
}

// The first and the last pixel of the image that a tile reads; an empty range if it reads none.
typedef struct {
    int64_t first, last;
} PixelRange;

static PixelRange pixels_read(const Sweep *sweep, int64_t tile) {
    WindowAxis rows = sweep->window.rows, columns = sweep->window.columns;
    int64_t top = tile / sweep_row_tiles(sweep) * rows.stride - rows.pad;
    int64_t left = tile % sweep_row_tiles(sweep) * sweep_tile_stride(sweep) - columns.pad;
    PixelRange range = {INT64_MAX, -1};
    for (int64_t window = 0; window < sweep->windows; window++)
        for (int64_t tap = 0; tap < window_taps(sweep->window); tap++) {
            int64_t y = top + tap / columns.size * rows.dilation;
            int64_t x = left + window * columns.stride + tap % columns.size * columns.dilation;
            if (y >= 0 && y < sweep->input.height && x >= 0 && x < sweep->input.width) {
                range.first = MIN(range.first, y * sweep->input.width + x);
                range.last = MAX(range.last, y * sweep->input.width + x);
            }
        }
    return range;
}

static int64_t ring_place(const Sweep *sweep, int64_t pixel) {
    return pixel / sweep->input.width * sweep->banking.pitch + pixel % sweep->input.width;
}

// The last place that the writer may fill while `limit` pixels have room. If a beat is whole
// pixels, one more comes before the ready falls.
static int64_t last_written(const Sweep *sweep, int64_t limit) {
    if (sweep->groups > 1)
        return ring_place(sweep, limit - 1);
    int64_t width = sweep->input.width, beat = sweep->beat_pixels;
    int64_t column = (limit - 1) % width;
    int64_t late_beat = limit - 1 - column + MIN((column / beat + 1) * beat, width);
    return ring_place(sweep, late_beat) + beat - 1;
}

static void check_ring(const Unit *unit, int seed) {
    const Sweep *sweep = unit->plan.details;
    int channels = sweep->input.channels;
    int64_t slots = ring_depth(unit) / sweep->groups;
    int64_t needed = 0, freed = 0;
    for (int64_t tile = 0; tile < sweep_tiles(sweep); tile++) {
        PixelRange read = pixels_read(sweep, tile);
        cr_assert_geq(sweep_needs(sweep, tile), MAX(needed, (read.last + 1) * channels),
                      "seed %d: a tile needs too little", seed);
        if (read.last >= 0) {
            int64_t newest = last_written(sweep, (unit->capacities[0] + freed) / channels);
            cr_assert_lt(newest - ring_place(sweep, read.first), slots * sweep->banking.banks,
                         "seed %d: a pixel is overwritten before it is read", seed);
        }
        cr_assert_geq(sweep_frees(sweep, tile), freed, "seed %d: room is taken back", seed);
        needed = sweep_needs(sweep, tile);
        freed = sweep_frees(sweep, tile);
    }
    cr_assert_eq(freed, shape_size(sweep->input), "seed %d: the frame is not freed", seed);
}

Test(sweep, the_ring_holds_all_that_a_tile_reads) {
    for (int seed = 0; seed < seed_count(1000); seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_autoptr(Graph) graph = graph_new();
        Shape shape = {between(rand, 1, 9), between(rand, 1, 14), between(rand, 1, 3)};
        Node *input = quantized_input(graph, shape, 8);
        Pool *pool = g_new0(Pool, 1);
        pool->window.rows = widely_padded_axis(rand, input->shape.height, &shape.height);
        pool->window.columns = widely_padded_axis(rand, input->shape.width, &shape.width);
        const Node *node = quantized_node(graph, &pool_operator, shape, 8, &input, 1, pool);
        g_autoptr(GArray) plans = unit_plans(node, &pool_unit, random_family(rand));
        Unit unit = {.node = node, .plan = random_plan(plans, rand)};
        unit.capacities[0] =
            shape.channels * (ceil_div(unit_least_capacity(&unit, 0), shape.channels) +
                              between(rand, 0, 1) * (int64_t)between(rand, 0, 40));
        check_ring(&unit, seed);
    }
}
