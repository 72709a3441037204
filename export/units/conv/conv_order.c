#include "export/units/conv/conv_order.h"

#include "export/units/parts/links.h"
#include "export/units/parts/parts.h"

#include <math.h>

// Cycles through o2h_pixel_order, and from there until a tile's credit can be spent again.
enum { ORDER_LATENCY = 3, REFUND_CYCLES = 2 };

// o2h_pixel_order: its flags, and a bit of a place, with its counter in o2h_drain.
LOGIC_COST(order_control, .luts = 10, .ffs = 8);
LOGIC_COST(order_place_bit, .luts = 4, .ffs = 5);
// A bit of a beat in the multiplexer of o2h_row_pairs.
LOGIC_COST(row_pairs_bit, .luts = 1);

int conv_order_latency(const ConvPlan *conv) {
    return ORDER_LATENCY + (conv_tile_rows(conv) > 1 ? FIFO_LATENCY : 0);
}

// The beats that carry this many pixels of one row.
static int64_t pixel_beats(const Unit *unit, int64_t pixels) {
    const Plan *plan = &unit->plan;
    int channels = unit->node->shape.channels;
    if (plan->out.lanes > channels)
        return ceil_div(pixels * channels, plan->out.lanes);
    return pixels * beat_count(plan->out, channels);
}

static void describe_pixel_order(const Unit *unit, int64_t tiles, Instance *instance) {
    const Plan *plan = &unit->plan;
    int64_t credits = MAX(tiles, 2);
    int place_bits = unsigned_bits(credits * pixel_beats(unit, plan->tile_pixels) - 1);
    int width = conv_tile_rows(conv_plan(plan)) * plan->out.lanes * unit->node->format.bits + 1;
    instance_set(instance, "QUEUE_CREDITS", credits);
    instance_set(instance, "PLACE_BITS", place_bits);
    MemoryStyle style = instance_tier_ram(instance, "QUEUE", 1LL << place_bits, width, 1);
    credits_describe(instance, credits);
    instance_logic(instance, &order_control, 1);
    instance_logic(instance, &order_place_bit, place_bits);
    instance_logic(instance, &register_bit, memory_is_in_blocks(style) ? width : 1 + place_bits);
}

// The timing model counts a lower row only once its pair is complete, and that is when it finds
// the most `held` pixels: the lower row, and the unread end of the upper one. The next pair then
// comes in by one column for every two pixels that are read. So the lower FIFO grows until the
// upper row has left, and the upper FIFO until the lower one has.
static void describe_row_pairs(const Unit *unit, int64_t held, Instance *instance) {
    const Plan *plan = &unit->plan;
    Shape shape = unit->node->shape;
    int width = plan->out.lanes * unit->node->format.bits;
    // Somewhat over a half, if the last row or tile is partly idle.
    double columns_per_read =
        (double)(plan->steps * plan->tile_pixels) / (double)shape_pixels(shape);
    int64_t upper_end = MAX(held - shape.width, 0);
    int64_t upper = llround(columns_per_read * (double)held) + plan->tile_pixels;
    int64_t lower = shape.width + llround(columns_per_read * (double)upper_end) + plan->tile_pixels;
    instance_set(instance, "OUT_ROWS", shape.height);
    instance_set(instance, "ROW_BEATS", pixel_beats(unit, shape.width));
    instance_set(instance, "UPPER_DEPTH", pixel_beats(unit, upper));
    instance_set(instance, "LOWER_DEPTH", pixel_beats(unit, lower));
    fifo_parts_describe(instance, "UPPER", width, pixel_beats(unit, upper));
    fifo_parts_describe(instance, "LOWER", width, pixel_beats(unit, lower));
    for (int side = 0; side < 2; side++)
        counter_describe(instance, pixel_beats(unit, shape.width));
    instance_logic(instance, &row_pairs_bit, width);
}

void conv_describe_order(const Unit *unit, Instance *instance) {
    const Plan *plan = &unit->plan;
    const Sweep *sweep = &conv_plan(plan)->sweep;
    int64_t held = ceil_div(unit->out_capacity, sweep->output.channels); // in pixels
    if (conv_tile_rows(conv_plan(plan)) > 1) {
        // The FIFOs hold the results, so the ring only has to cover the pipeline.
        int64_t credit_cycles = plan->step_cycles + plan->latency + FIFO_LATENCY + REFUND_CYCLES +
                                pixel_beats(unit, plan->tile_pixels);
        describe_pixel_order(unit, ceil_div(credit_cycles, plan->step_cycles), instance);
        // While a plan is only weighed, its capacity is not known yet.
        describe_row_pairs(unit, held ? held : sweep->output.width, instance);
        return;
    }
    int64_t held_rows = ceil_div(held, sweep->output.width);
    int64_t idle_pixels_per_row = sweep_row_tiles(sweep) * sweep->pixels - sweep->output.width;
    describe_pixel_order(unit, ceil_div(held + idle_pixels_per_row * held_rows, sweep->pixels),
                         instance);
}
