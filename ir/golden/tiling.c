#include "ir/golden/tiling.h"

#include "ir/ops/conv.h"

#include <string.h>

static int padded_length(WindowAxis axis, int input, int output) {
    int read = (output - 1) * axis.stride + window_span(axis);
    return read > axis.pad + input ? read : axis.pad + input;
}

Tiling tiling_of(const Node *conv) {
    const Conv *params = conv->params;
    Shape input = conv->inputs[0]->shape, output = conv->shape;
    Tiling tiling = {.input = input, .output = output, .window = params->window};
    tiling.image =
        (Shape){padded_length(params->window.rows, input.height, output.height),
                padded_length(params->window.columns, input.width, output.width), input.channels};
    tiling.depth = window_taps(params->window) * (input.channels / params->groups);
    tiling.depthwise = params->groups == input.channels && params->groups == output.channels;
    tiling.run_outputs = tiling.depthwise ? output.channels : output.channels / params->groups;
    tiling.block_count = output.channels / tiling.run_outputs * lane_blocks(tiling.run_outputs);
    return tiling;
}

TileBlock tiling_block(const Tiling *tiling, int index) {
    int per_run = lane_blocks(tiling->run_outputs);
    int run = index / per_run, first = index % per_run * LANES;
    int group_inputs = tiling->depth / window_taps(tiling->window);
    return (TileBlock){run * tiling->run_outputs + first, lanes_from(first, tiling->run_outputs),
                       tiling->depthwise ? first : run * group_inputs};
}

TilePixels tiling_pixels(const Tiling *tiling, int64_t first_pixel) {
    int64_t left = shape_pixels(tiling->output) - first_pixel;
    TilePixels pixels = {.count = left < TILE_PIXELS ? (int)left : TILE_PIXELS};
    int y = (int)first_pixel / tiling->output.width, x = (int)first_pixel % tiling->output.width;
    for (int p = 0; p < TILE_PIXELS; p++) {
        pixels.origins[p] = (y * tiling->window.rows.stride * tiling->image.width +
                             x * tiling->window.columns.stride) *
                            tiling->image.channels;
        if (p + 1 < pixels.count && ++x == tiling->output.width) {
            x = 0;
            y++;
        }
    }
    return pixels;
}

void tiling_offsets(const Tiling *tiling, int32_t *offsets) {
    Window window = tiling->window;
    int group_inputs = tiling->depth / window_taps(window);
    for (int y = 0; y < window_span(window.rows); y += window.rows.dilation)
        for (int x = 0; x < window_span(window.columns); x += window.columns.dilation)
            for (int c = 0; c < group_inputs; c++)
                *offsets++ = (y * tiling->image.width + x) * tiling->image.channels + c;
}

static void fill_pixels(float *pixels, int count, const float *pad, int channels) {
    if (!pad)
        memset(pixels, 0, sizeof(float) * count * channels);
    for (int x = 0; pad && x < count; x++)
        memcpy(pixels + (int64_t)x * channels, pad, sizeof(float) * channels);
}

float *tiling_image_new(const Tiling *tiling, const float *pad) {
    Shape shape = tiling->image;
    // Spare depthwise lanes read past the last pixel.
    float *image = kernel_allocate((shape_size(shape) + LANES) * sizeof(float));
    memset(image + shape_size(shape), 0, LANES * sizeof(float));
    for (int y = 0; y < shape.height; y++) {
        float *row = image + (int64_t)y * shape.width * shape.channels;
        int input_row = y - tiling->window.rows.pad, left = tiling->window.columns.pad;
        int right =
            left + (input_row >= 0 && input_row < tiling->input.height) * tiling->input.width;
        fill_pixels(row, left, pad, shape.channels);
        fill_pixels(row + (int64_t)right * shape.channels, shape.width - right, pad,
                    shape.channels);
    }
    return image;
}

int64_t tiling_row(const Tiling *tiling, int y) {
    return ((int64_t)(y + tiling->window.rows.pad) * tiling->image.width +
            tiling->window.columns.pad) *
           tiling->image.channels;
}

// Inlined with a constant `lane_step`, and unrolled so that the sums stay in registers.
static inline __attribute__((always_inline)) void
multiply(const float *restrict image, const int32_t *restrict origins,
         const int32_t *restrict offsets, const float *restrict weights, int depth, int lane_step,
         float sums[restrict][LANES]) {
    float s[TILE_PIXELS][LANES] = {{0}};
    const float *x[TILE_PIXELS];
    for (int p = 0; p < TILE_PIXELS; p++)
        x[p] = image + origins[p];
    for (int k = 0; k < depth; k++, weights += LANES) {
        ptrdiff_t at = offsets[k];
#pragma GCC unroll 6
        for (int p = 0; p < TILE_PIXELS; p++)
#pragma GCC unroll 2
            for (int lane = 0; lane < LANES; lane++)
                s[p][lane] += x[p][at + lane * lane_step] * weights[lane];
    }
    for (int p = 0; p < TILE_PIXELS; p++)
        for (int lane = 0; lane < LANES; lane++)
            sums[p][lane] = s[p][lane];
}

VECTORIZED void tile_multiply(const float *image, const TilePixels *pixels, const int32_t *offsets,
                              const float *weights, int depth, bool depthwise,
                              float sums[][LANES]) {
    if (depthwise)
        multiply(image, pixels->origins, offsets, weights, depth, 1, sums);
    else
        multiply(image, pixels->origins, offsets, weights, depth, 0, sums);
}
