// Starts a sweep, and chooses the beats of its input.
#include "export/units/window/sweep.h"

#include "export/units/parts/pixelwise.h"

// Whether the window reads each pixel once, in order.
static bool is_pointwise(Window window, Shape input, Shape output) {
    return window_taps(window) == 1 && window.rows.stride * window.columns.stride == 1 &&
           window.rows.pad + window.columns.pad == 0 && input.height == output.height &&
           input.width == output.width;
}

Sweep sweep_new(const Node *node, Window window, const Code *pad_codes) {
    Sweep sweep = {.input = node->inputs[0]->shape,
                   .output = node->shape,
                   .window = window,
                   .pad_codes = pad_codes,
                   .pixels = 1,
                   .windows = 1,
                   .lanes = 1,
                   .tap_rows = 1,
                   .tap_columns = 1,
                   .groups = 1,
                   .chunks = 1,
                   .beat_pixels = 1};
    if (is_pointwise(window, sweep.input, sweep.output)) {
        sweep.input.width = sweep.output.width = (int)shape_pixels(sweep.input);
        sweep.input.height = sweep.output.height = 1;
    }
    for (int c = 1; pad_codes && c < sweep.input.channels; c++)
        sweep.pads_differ |= pad_codes[c] != pad_codes[0];
    sweep_choose_banks(&sweep);
    return sweep;
}

bool sweep_widen_input(Sweep *sweep, int64_t cycles) {
    static const int counts[] = {2, 3, 4, 6, 8, 12, 16};
    int64_t row_beats = ceil_div(sweep->input.width, sweep->beat_pixels);
    if (sweep->groups * sweep->chunks > 1 || row_beats * sweep->input.height <= cycles)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(counts) && counts[i] * sweep->lanes <= MAX_LANES; i++) {
        Sweep wider = *sweep;
        wider.beat_pixels = MIN(counts[i], sweep->input.width);
        if (ceil_div(wider.input.width, wider.beat_pixels) < row_beats &&
            sweep_choose_banks(&wider)) {
            *sweep = wider;
            return true;
        }
    }
    return false;
}

Beat sweep_input_beat(const Sweep *sweep, int channels) {
    if (sweep->beat_pixels == 1)
        return (Beat){sweep->lanes, channels};
    return (Beat){sweep->beat_pixels * channels, (int64_t)sweep->input.width * channels};
}
