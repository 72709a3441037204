// Lists every useful combination of form, pixels, packing, taps and input lanes; each list_
// function below settles one of these and calls the next. A combination is a series of plans, which
// differ in how many output channels they compute at once. Only the fastest, with all channels at
// once, is listed; conv_list_slower derives the others when the scheduler names a frame interval.
#include "export/units/conv/conv_plans.h"

#include "export/units/conv/conv_form.h"
#include "export/units/conv/conv_order.h"
#include "export/units/conv/drain.h"
#include "export/units/kinds.h"
#include "export/units/parts/pixelwise.h"
#include "export/units/parts/rescale.h"
#include "export/units/parts/result_queue.h"

// The stages that a form has besides its o2h_dot: in front of it, and behind the drain.
static int form_stages(const ConvPlan *conv) {
    enum { WINOGRAD_STAGES = 1 + 2, PAIRED_STAGES = 2 + 1 };
    if (winograd_axes(conv->form))
        return winograd_axes(conv->form) * WINOGRAD_STAGES;
    if (conv->form == FORM_PAIRED)
        return PAIRED_STAGES;
    return conv->pack_pixels > 1 ? 1 : 0;
}

// Keeps a plan within what simulators and synthesis can take.
static bool is_buildable(const Plan *plan) {
    const ConvPlan *conv = conv_plan(plan);
    int drain_beats = plan->tile_pixels * plan->fold_channels / plan->out.lanes;
    int taps = plan->tile_pixels * conv->sweep.tap_rows * conv->sweep.tap_columns;
    return plan->multipliers <= MAX_MULTIPLIERS && plan->fold_channels <= MAX_LANES &&
           conv_terms(conv) <= MAX_LANES && drain_beats <= MAX_LANES && taps <= MAX_LANES &&
           plan->out.lanes <= MAX_LANES;
}

static int round_up(int64_t value, int multiple) {
    return (int)(ceil_div(value, multiple) * multiple);
}

// A depthwise layer is one group here, since its lanes run across its groups.
static int channel_groups(const Node *node, const ConvPlan *conv) {
    const Conv *params = node->params;
    return conv->form == FORM_DEPTHWISE ? 1 : params->groups;
}

static int count_multipliers(const ConvPlan *conv, int outputs) {
    int points = winograd_points(conv->form);
    int sums = (int)ceil_div(outputs, conv->pack_outputs);
    if (conv->form == FORM_PAIRED)
        sums++; // that of the products of paired activations
    return conv->sweep.windows * points / conv->pack_pixels * sums * conv->dot.operands.products;
}

static int tile_area(const ConvPlan *conv) {
    return conv->sweep.pixels * conv_tile_rows(conv);
}

// A fold's results take at least a cycle for each pixel to leave, unless a beat holds several.
static bool needs_wide_beats(const ConvPlan *conv) {
    return tile_area(conv) > sweep_window_cycles(&conv->sweep);
}

// The fewest whole pixels in a beat that keep up with the array. The two of a Winograd window stay
// together.
static Beat wide_beat(const ConvPlan *conv) {
    const Sweep *sweep = &conv->sweep;
    int window_pixels = sweep->pixels / sweep->windows;
    int pixels = window_pixels;
    while (sweep->pixels % pixels || tile_area(conv) / pixels > sweep_window_cycles(sweep))
        pixels += window_pixels;
    int channels = sweep->output.channels;
    return (Beat){pixels * channels, (int64_t)sweep->output.width * channels};
}

// The member of the series that computes `outputs` channels at once. It points to `conv`.
static Plan plan_with_outputs(const Node *node, const ConvPlan *conv, int outputs) {
    const Sweep *sweep = &conv->sweep;
    int groups = channel_groups(node, conv);
    int group_outputs = conv_group_outputs(conv);
    int64_t window_cycles = sweep_window_cycles(sweep);
    Plan plan = {.kind = &conv_unit,
                 .steps = sweep_tiles(sweep),
                 .step_cycles = window_cycles * groups * ceil_div(group_outputs, outputs),
                 .in = sweep_input_beat(sweep, sweep->input.channels / groups),
                 .tile_pixels = sweep->pixels,
                 .fold_channels = outputs,
                 .multipliers = count_multipliers(conv, outputs),
                 .is_lavish = conv->form == FORM_WINOGRAD_2D,
                 .details = conv};
    if (needs_wide_beats(conv)) {
        plan.out = wide_beat(conv);
        plan.fold_channels = group_outputs;
    } else {
        plan.out = (Beat){drain_lanes(outputs, tile_area(conv), window_cycles), group_outputs};
    }
    plan.latency = sweep_latency(sweep) + form_stages(conv) + conv->dot.latency +
                   drain_latency(&plan) + conv->rescale_latency;
    // The timing model charges FIFO_LATENCY to the edge behind o2h_pixel_order.
    plan.latency += sweep->pixels > 1 ? conv_order_latency(conv) - FIFO_LATENCY : QUEUE_LATENCY;
    return plan;
}

// Several pixels to a beat of the input, for as long as the input is slower than the array.
static void list_beats(const Node *node, ConvPlan conv, int outputs, GArray *plans) {
    Plan plan;
    do {
        plan = plan_with_outputs(node, &conv, outputs);
        plan_list_add(plans, plan, &conv, sizeof conv);
    } while (sweep_widen_input(&conv.sweep, plan.steps * plan.step_cycles));
}

static void list_lanes(const Node *node, const Family *family, ConvPlan conv, GArray *plans) {
    int groups = channel_groups(node, &conv);
    int inputs = conv.sweep.input.channels / groups;
    int outputs = round_up(node->shape.channels / groups, conv.pack_outputs);
    for (int lanes = 1; lanes; lanes = more_lanes(lanes, inputs)) {
        conv.sweep.lanes = lanes;
        if (conv.form == FORM_DEPTHWISE) {
            conv.sweep.groups = (int)ceil_div(inputs, lanes);
            outputs = lanes;
        } else {
            conv.sweep.chunks = (int)ceil_div(inputs, lanes);
        }
        // A beat of several pixels has all their channels, so they must come from one fold.
        if (needs_wide_beats(&conv) && conv.sweep.groups > 1)
            continue;
        if (conv_tile_rows(&conv) > sweep_window_cycles(&conv.sweep)) // nor can it hold two rows
            continue;
        conv.dot = conv_dot(node, &conv, family);
        list_beats(node, conv, outputs, plans);
    }
}

static void list_taps(const Node *node, const Family *family, ConvPlan conv, GArray *plans) {
    int rows = conv.sweep.window.rows.size;
    int columns = conv.sweep.window.columns.size;
    int least_rows = conv.sweep.tap_rows;
    int least_columns = conv.sweep.tap_columns;
    for (int tap_rows = least_rows; tap_rows <= MIN(rows, MAX_BANKS); tap_rows++)
        for (int tap_columns = least_columns; tap_columns <= MIN(columns, MAX_BANKS);
             tap_columns++) {
            conv.sweep.tap_rows = tap_rows;
            conv.sweep.tap_columns = tap_columns;
            bool divides_kernel = rows % tap_rows == 0 && columns % tap_columns == 0;
            if (divides_kernel && sweep_choose_banks(&conv.sweep))
                list_lanes(node, family, conv, plans);
        }
}

static bool can_pack(const Node *node, const ConvPlan *conv, const Family *family) {
    // Two dimensions repay their LUTs only where two windows share each multiplier.
    if (conv->form == FORM_WINOGRAD_2D && (conv->pack_pixels == 1 || conv->pack_outputs > 1))
        return false;
    if (conv->pack_pixels * conv->pack_outputs == 1)
        return true;
    if (conv->form == FORM_PAIRED || conv->sweep.windows % conv->pack_pixels != 0)
        return false;
    bool outputs_share_inputs =
        conv->form != FORM_DEPTHWISE && node->shape.channels > channel_groups(node, conv);
    if (conv->pack_outputs > 1 && !outputs_share_inputs)
        return false;
    return conv_dot(node, conv, family).fits;
}

// Takes the densest packing that fits. For a single pixel it also takes the others, since unpacked
// plans are the smallest of all.
static void list_packings(const Node *node, const Family *family, ConvPlan conv, GArray *plans) {
    static const struct { int pixels, outputs; } packs[] = {{2, 2}, {2, 1}, {1, 2}, {1, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(packs); i++) {
        conv.pack_pixels = packs[i].pixels;
        conv.pack_outputs = packs[i].outputs;
        if (!can_pack(node, &conv, family))
            continue;
        list_taps(node, family, conv, plans);
        if (conv.sweep.pixels > 1)
            return;
    }
}

static void list_pixels(const Node *node, const Family *family, ConvForm form, GArray *plans) {
    static const int pixel_counts[] = {1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 32};
    ConvPlan conv = conv_plan_new(node, form);
    int window_pixels = conv.sweep.pixels;
    // A tile may be wider than a row, if that lets two windows share each multiplier.
    int widest = round_up(conv.sweep.output.width, 2 * window_pixels);
    for (size_t i = 0; i < G_N_ELEMENTS(pixel_counts) && pixel_counts[i] <= widest; i++) {
        if (pixel_counts[i] % window_pixels != 0)
            continue;
        conv.sweep.pixels = pixel_counts[i];
        conv.sweep.windows = pixel_counts[i] / window_pixels;
        list_packings(node, family, conv, plans);
    }
}

// The paired form pays only for operands that are too wide for two outputs to share a multiplier.
static bool pairs_pay(const Node *node, const Family *family) {
    ConvPlan conv = conv_plan_new(node, FORM_DIRECT);
    conv.pack_outputs = 2;
    if (conv_dot(node, &conv, family).fits)
        return false;
    conv.form = FORM_PAIRED;
    conv.pack_outputs = 1;
    return conv_dot(node, &conv, family).fits;
}

static bool suits_winograd(WindowAxis axis) {
    return axis.size == WINOGRAD_TAPS && axis.stride == 1 && axis.dilation == 1;
}

// Its packed products overlap, and are told apart at the end of a cascade.
static bool suits_winograd_2d(const Node *node, const Family *family) {
    enum { MOST_BITS = 8 };
    const Conv *params = node->params;
    return suits_winograd(params->window.rows) && suits_winograd(params->window.columns) &&
           node->shape.height > 1 && node->inputs[0]->format.bits <= MOST_BITS &&
           params->weight_bits <= MOST_BITS && family->has_cascade &&
           family->multipliers_per_dsp == 1;
}

void conv_list_plans(const Node *node, const PlanRules *rules, GArray *plans) {
    if (node->op != &conv_operator)
        return;
    const Conv *params = node->params;
    if (params->groups > 1 && conv_is_depthwise(node)) {
        list_pixels(node, rules->family, FORM_DEPTHWISE, plans);
        return;
    }
    list_pixels(node, rules->family, FORM_DIRECT, plans);
    if (!rules->no_winograd && suits_winograd(params->window.columns))
        list_pixels(node, rules->family, FORM_WINOGRAD, plans);
    if (!rules->no_winograd && suits_winograd_2d(node, rules->family))
        list_pixels(node, rules->family, FORM_WINOGRAD_2D, plans);
    if (pairs_pay(node, rules->family))
        list_pixels(node, rules->family, FORM_PAIRED, plans);
}

// A pinned count is met by any other that gets through the channels in as many cycles.
static bool meets_pinned(int pinned, int lanes, int64_t channels) {
    return !pinned || ceil_div(channels, pinned) == ceil_div(channels, lanes);
}

// A pin counts plain products of one pixel. This checks all of it but the outputs.
static bool series_meets_pin(const Plan *plan, const Pin *pin) {
    const ConvPlan *conv = conv_plan(plan);
    bool is_plain = conv->form == FORM_DIRECT || conv->form == FORM_DEPTHWISE;
    return is_plain && plan->tile_pixels == 1 && conv->sweep.beat_pixels == 1 &&
           meets_pinned(pin->inputs, plan->in.lanes, plan->in.period) &&
           (!pin->tap_rows || pin->tap_rows == conv->sweep.tap_rows) &&
           (!pin->tap_columns || pin->tap_columns == conv->sweep.tap_columns);
}

// Tries `least` to `most` outputs, and keeps each that drains through fewer lanes than the last.
static void list_outputs(const Node *node, const ConvPlan *conv, int least, int most,
                         int64_t cycles, GArray *plans) {
    int fewest_lanes = MAX_LANES + 1;
    for (int outputs = least; outputs <= most && fewest_lanes > 1; outputs += conv->pack_outputs) {
        Plan plan = plan_with_outputs(node, conv, outputs);
        bool is_fast_enough = plan.steps * plan.step_cycles <= cycles;
        if (plan.out.lanes < fewest_lanes && is_fast_enough && is_buildable(&plan)) {
            fewest_lanes = plan.out.lanes;
            g_array_append_val(plans, plan);
        }
    }
}

void conv_list_slower(const Node *node, const Plan *fastest, int64_t cycles, const Pin *pin,
                      GArray *plans) {
    int64_t least_cycles = fastest->steps * fastest->step_cycles;
    if (least_cycles > cycles ||
        beat_count(fastest->in, shape_size(node->inputs[0]->shape)) > cycles)
        return;
    if (pin && !series_meets_pin(fastest, pin))
        return;

    const ConvPlan *conv = conv_plan(fastest);
    if (conv->sweep.beat_pixels > 1 && shape_pixels(conv->sweep.input) <= cycles)
        return; // one pixel to a beat is fast enough
    int64_t channels = conv_group_outputs(conv);
    int pinned = pin ? pin->outputs : 0;
    int pack = conv->pack_outputs;
    if (needs_wide_beats(conv)) {
        // It has all outputs at once, and is of use only if a pixel per cycle is too slow.
        if (is_buildable(fastest) && cycles < shape_pixels(node->shape))
            g_array_append_val(plans, *fastest);
    } else if (conv->form == FORM_DEPTHWISE) {
        // Its outputs are its lanes, so the series has one member.
        if (is_buildable(fastest) && meets_pinned(pinned, fastest->fold_channels, channels))
            g_array_append_val(plans, *fastest);
    } else if (pinned) {
        int outputs = round_up(MIN(pinned, channels), pack);
        list_outputs(node, conv, outputs, outputs, cycles, plans);
    } else {
        // A few more outputs than the least may drain through far fewer lanes.
        int64_t folds = cycles / least_cycles;
        int least = round_up(ceil_div(channels, folds), pack);
        int most = MIN(least + 3 * pack, fastest->fold_channels);
        list_outputs(node, conv, least, most, cycles, plans);
    }
}
