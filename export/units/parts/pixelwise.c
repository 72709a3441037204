#include "export/units/parts/pixelwise.h"

// More than the widest default port carries of an image with one channel.
enum { MOST_BEAT_PIXELS = 32 };

int more_lanes(int lanes, int channels) {
    int64_t beats = ceil_div(channels, lanes);
    int more = beats > 1 ? (int)ceil_div(channels, beats - 1) : 0;
    return more <= MAX_LANES ? more : 0;
}

Plan pixelwise_plan(const UnitKind *kind, Shape shape, int lanes, int latency) {
    Beat beat = {lanes, shape.channels};
    return (Plan){.kind = kind,
                  .steps = shape_pixels(shape),
                  .step_cycles = ceil_div(shape.channels, lanes),
                  .latency = latency,
                  .in = beat,
                  .out = beat};
}

void pixelwise_list_plans(const UnitKind *kind, Shape shape, int latency, GArray *plans) {
    for (int lanes = 1; lanes; lanes = more_lanes(lanes, shape.channels)) {
        Plan plan = pixelwise_plan(kind, shape, lanes, latency);
        g_array_append_val(plans, plan);
    }
}

int most_beat_pixels(Shape shape) {
    return (int)MIN(shape_pixels(shape), MIN(MOST_BEAT_PIXELS, MAX_LANES / shape.channels));
}

Plan multi_pixel_plan(const UnitKind *kind, Shape shape, int pixels, int latency) {
    Beat beat = {pixels * shape.channels, shape_size(shape)};
    return (Plan){.kind = kind,
                  .steps = ceil_div(shape_pixels(shape), pixels),
                  .step_cycles = 1,
                  .latency = latency,
                  .in = beat,
                  .out = beat,
                  .beat_pixels = pixels};
}

void pointwise_list_plans(const UnitKind *kind, Shape shape, int latency, GArray *plans) {
    pixelwise_list_plans(kind, shape, latency, plans);
    for (int pixels = 2; pixels <= most_beat_pixels(shape); pixels++) {
        Plan plan = multi_pixel_plan(kind, shape, pixels, latency);
        g_array_append_val(plans, plan);
    }
}

void pixelwise_list_copies(Shape input, GArray *plans) {
    Plan single = g_array_index(plans, Plan, plans->len - 1);
    for (int pixels = 2; pixels <= most_beat_pixels(input); pixels++) {
        Plan plan = multi_pixel_plan(single.kind, input, pixels, single.latency);
        plan.out = (Beat){pixels * single.out.lanes, shape_pixels(input) * single.out.lanes};
        g_array_append_val(plans, plan);
    }
}
