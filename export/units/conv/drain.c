#include "export/units/conv/drain.h"

#include "export/units/parts/result_queue.h"

// The beats among which one stage of o2h_staged_select picks.
enum { SELECT_GROUP = 16 };

// The flags of o2h_drain.
LOGIC_COST(drain_control, .luts = 10, .ffs = 10);
// A bit of the row number that it gives the rescale, with the counters behind it.
LOGIC_COST(drain_row_bit, .luts = 3, .ffs = 4);
// A bit of a beat, for each input of its multiplexer but the first.
LOGIC_COST(drain_multiplexer_bit, .luts = 0.45);

Drain drain_new(const Unit *unit) {
    int group_channels = (int)MIN(unit->plan.out.period, unit->node->shape.channels);
    return (Drain){.lanes = unit->plan.out.lanes,
                   .outputs = unit->plan.fold_channels,
                   .beat_pixels = (int)ceil_div(unit->plan.out.lanes, unit->plan.fold_channels),
                   .groups = unit->node->shape.channels / group_channels,
                   .group_channels = group_channels,
                   .tile_pixels = unit->plan.tile_pixels,
                   .row_pixels = unit->node->shape.width,
                   .tile_rows = 1};
}

static int drain_folds(const Drain *drain) {
    return (int)ceil_div(drain->group_channels, drain->outputs);
}

static int drain_rows(const Drain *drain) {
    return drain->groups * drain_folds(drain) * (int)ceil_div(drain->outputs, drain->lanes);
}

static int drain_channel(const void *context, int row, int lane) {
    const Drain *drain = context;
    lane %= drain->lanes;
    if (drain->beat_pixels > 1)
        return lane % drain->outputs;
    int group_rows = drain_rows(drain) / drain->groups;
    int group = row / group_rows;
    int channel = row % group_rows * drain->lanes + lane;
    return channel < drain->group_channels ? group * drain->group_channels + channel : -1;
}

LaneMap drain_map(const Drain *drain) {
    return (LaneMap){drain->tile_rows * drain->lanes, drain_rows(drain), drain_channel, drain};
}

// The beats of a whole fold, skipped ones included.
static int fold_beats(const Plan *plan) {
    return plan->tile_pixels * plan->fold_channels / plan->out.lanes;
}

// The beats that the last pixel of a last fold skips.
static int missing_beats(const Plan *plan) {
    int64_t last_outputs = (plan->out.period - 1) % plan->fold_channels + 1;
    return (int)(ceil_div(plan->fold_channels, plan->out.lanes) -
                 ceil_div(last_outputs, plan->out.lanes));
}

int drain_latency(const Plan *plan) {
    int select_stages = fold_beats(plan) > SELECT_GROUP ? 2 : 1;
    return select_stages + fold_beats(plan) - missing_beats(plan);
}

void drain_describe_fold_queue(const Unit *unit, int64_t fold_cycles, int start_cycles,
                               Instance *instance) {
    const Plan *plan = &unit->plan;
    int after_fold = plan->latency - start_cycles - QUEUE_LATENCY + missing_beats(plan);
    result_queue_describe(instance, (CreditUse){.width = plan->out.lanes * unit->node->format.bits,
                                                .beats = fold_beats(plan),
                                                .period = fold_cycles,
                                                .pipeline = fold_cycles - 1 + after_fold});
}

void drain_describe_queue(const Unit *unit, const Sweep *sweep, Instance *instance) {
    drain_describe_fold_queue(unit, sweep_window_cycles(sweep),
                              sweep_latency(sweep) - sweep_credit_cycles(sweep), instance);
}

void drain_describe(const Drain *drain, int bits, Instance *instance) {
    int folds = drain_folds(drain);
    int last_outputs = drain->group_channels - (folds - 1) * drain->outputs;
    int last_pixels = (drain->row_pixels - 1) % drain->tile_pixels + 1;
    instance_set(instance, "OUT_LANES", drain->lanes);
    instance_set(instance, "DRAIN_FOLDS", folds);
    instance_set(instance, "DRAIN_ROWS", drain_rows(drain));
    instance_set(instance, "DRAIN_LAST_BEATS", ceil_div(last_outputs, drain->lanes));
    if (drain->tile_pixels > 1)
        instance_set(instance, "DRAIN_LAST_PIXELS", ceil_div(last_pixels, drain->beat_pixels));
    if (drain->beat_pixels > 1)
        instance_set(instance, "OUT_PIXELS", drain->beat_pixels);
    if (drain->groups > 1)
        instance_set(instance, "DRAIN_GROUPS", drain->groups);

    int beats = drain->tile_pixels * drain->outputs / drain->lanes;
    double width = (double)drain->lanes * bits;
    instance_logic(instance, &drain_control, 1);
    instance_logic(instance, &drain_row_bit, unsigned_bits(drain_rows(drain)));
    instance_logic(instance, &drain_multiplexer_bit, width * (beats - 1));
    int groups = (int)ceil_div(beats, SELECT_GROUP);
    instance_logic(instance, &register_bit, width * (groups > 1 ? groups + 1 : 1));
}

int drain_lanes(int outputs, int pixels, int64_t cycles) {
    int lanes = (int)ceil_div(outputs, cycles / pixels);
    while (outputs % lanes)
        lanes++;
    return lanes;
}
