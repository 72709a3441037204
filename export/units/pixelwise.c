#include "export/units/pixelwise.h"

#include "export/units/rescale.h"
#include "ir/integers.h"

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

void counter_describe(Instance *instance, int64_t count) {
    int bits = unsigned_bits(count - 1);
    if (count > 1)
        instance_logic(instance, 2 + bits, 1 + bits);
}

void pipeline_describe(Instance *instance, int stages) {
    instance_logic(instance, stages, stages);
}

void sum_stream_describe(Instance *instance, const Unit *unit, int beats, int sum_bits,
                         const int64_t *sum_bias) {
    int lanes = unit->plan.out.lanes;
    instance_set(instance, "LANES", lanes);
    instance_set(instance, "OUT_BITS", unit->node->format.bits);
    counter_describe(instance, beats);
    rescale_describe(instance, unit->node,
                     &(RescaleInput){.map = {.lanes = lanes, .rows = beats},
                                     .sum_bits = sum_bits,
                                     .sum_bias = sum_bias});
}

int channel_reduce_latency(int lanes) {
    return unsigned_bits(lanes - 1) + 2;
}

void channel_reduce_describe(Instance *instance, Beat beat, int bits, bool sums) {
    int64_t beats = ceil_div(beat.period, beat.lanes);
    int combiners = beat.lanes - (beats == 1);
    instance_logic(instance, combiners * bits * (sums ? 1.0 : 1.7), 2.0 * beat.lanes * bits);
    pipeline_describe(instance, channel_reduce_latency(beat.lanes));
    counter_describe(instance, beats);
}
