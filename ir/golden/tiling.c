#include "ir/golden/tiling.h"

#include "ir/ops/conv.h"

#include <string.h>

enum { STRIP_FLOATS = 1 << 15, LEAST_STRIP_ROWS = 4 };

static int padded_length(WindowAxis axis, int outputs) {
    return (outputs - 1) * axis.stride + window_span(axis);
}

Tiling tiling_unstripped(const Node *conv) {
    const Conv *params = conv->params;
    Shape input = conv->inputs[0]->shape, output = conv->shape;
    Tiling tiling = {
        .input = input, .output = output, .window = params->window, .strip_rows = output.height};
    int width = padded_length(params->window.columns, output.width);
    int whole_width = params->window.columns.pad + input.width;
    tiling.image = (Shape){padded_length(params->window.rows, output.height),
                           width > whole_width ? width : whole_width, input.channels};
    tiling.depth = window_taps(params->window) * (input.channels / params->groups);
    tiling.depthwise = params->groups == input.channels && params->groups == output.channels;
    tiling.run_outputs = tiling.depthwise ? output.channels : output.channels / params->groups;
    tiling.block_count = output.channels / tiling.run_outputs * lane_blocks(tiling.run_outputs);
    return tiling;
}

Tiling tiling_of(const Node *conv) {
    Tiling tiling = tiling_unstripped(conv);
    WindowAxis axis = tiling.window.rows;
    // Strips overlap by the window's span, which should stay a small part of them.
    int rows = STRIP_FLOATS / (tiling.image.width * tiling.image.channels) / axis.stride;
    int least = LEAST_STRIP_ROWS + window_span(axis) / axis.stride;
    int strips = tiling.output.height / (rows > least ? rows : least);
    if (strips > 1)
        tiling.strip_rows = (tiling.output.height + strips - 1) / strips;
    tiling.image.height = padded_length(axis, tiling.strip_rows);
    return tiling;
}

TileBlock tiling_block(const Tiling *tiling, int index) {
    int per_run = lane_blocks(tiling->run_outputs);
    int run = index / per_run, first = index % per_run * LANES;
    int group_inputs = tiling->depth / window_taps(tiling->window);
    return (TileBlock){run * tiling->run_outputs + first, lanes_from(first, tiling->run_outputs),
                       tiling->depthwise ? first : run * group_inputs};
}

static Tile tile_from(const Tiling *tiling, int index) {
    Tile tile = {.index = index, .block_count = 1, .blocks = {tiling_block(tiling, index)}};
    int rest = tiling->run_outputs - tile.blocks[0].first_output % tiling->run_outputs - LANES;
    if (rest > 0 && !tiling->depthwise && HAS_ROOMY_VECTORS)
        tile.blocks[tile.block_count++] = tiling_block(tiling, index + 1);
    return tile;
}

// Takes the next pixels of a strip, of which `left` remain, from (y, x) on.
static TilePixels next_pixels(const Tiling *tiling, int64_t left, int *y, int *x) {
    TilePixels pixels = {.count = left < TILE_PIXELS ? (int)left : TILE_PIXELS};
    for (int p = 0; p < TILE_PIXELS; p++) {
        pixels.origins[p] = p < pixels.count ? tiling_origin(tiling, *y, *x) : 0;
        if (++*x == tiling->output.width) {
            *x = 0;
            ++*y;
        }
    }
    return pixels;
}

void tiling_visit(const Tiling *tiling, int top,
                  void (*visit)(const void *context, const Tile *tile), const void *context) {
    enum { BAND = 12 }; // runs of pixels that each block meets in a row
    Shape output = tiling->output;
    int bottom =
        top + tiling->strip_rows < output.height ? top + tiling->strip_rows : output.height;
    int64_t end = (int64_t)bottom * output.width;
    int y = 0, x = 0;
    for (int64_t first = (int64_t)top * output.width; first < end; first += BAND * TILE_PIXELS) {
        TilePixels band[BAND];
        int64_t count = 0;
        for (; count < BAND && first + count * TILE_PIXELS < end; count++)
            band[count] = next_pixels(tiling, end - first - count * TILE_PIXELS, &y, &x);
        for (int index = 0; index < tiling->block_count;) {
            Tile tile = tile_from(tiling, index);
            index += tile.block_count;
            for (int64_t i = 0; i < count; i++) {
                tile.pixels = &band[i];
                tile.first_result =
                    (first + i * TILE_PIXELS) * output.channels + tile.blocks[0].first_output;
                visit(context, &tile);
            }
        }
    }
}

void tiling_offsets(const Tiling *tiling, int32_t *offsets) {
    Window window = tiling->window;
    int group_inputs = tiling->depth / window_taps(window);
    for (int y = 0; y < window_span(window.rows); y += window.rows.dilation)
        for (int x = 0; x < window_span(window.columns); x += window.columns.dilation)
            for (int c = 0; c < group_inputs; c++)
                *offsets++ = (y * tiling->image.width + x) * tiling->image.channels + c;
}

static void pad_pixels(float *pixels, int count, int channels, Converter *convert,
                       const void *pad) {
    if (!pad)
        memset(pixels, 0, sizeof(float) * count * channels);
    for (int x = 0; pad && x < count; x++)
        convert(pad, 0, channels, pixels + (int64_t)x * channels);
}

float *tiling_image_new(const Tiling *tiling, Converter *convert, const void *pad) {
    Shape shape = tiling->image;
    // Spare depthwise lanes read past the last pixel.
    float *image = kernel_allocate((shape_size(shape) + LANES) * sizeof(float));
    memset(image + shape_size(shape), 0, LANES * sizeof(float));
    int left = tiling->window.columns.pad, right = left + tiling->input.width;
    for (int64_t y = 0; y < shape.height; y++) {
        float *row = image + y * shape.width * shape.channels;
        pad_pixels(row, left, shape.channels, convert, pad);
        pad_pixels(row + (int64_t)right * shape.channels, shape.width - right, shape.channels,
                   convert, pad);
    }
    return image;
}

void tiling_fill(const Tiling *tiling, int top, Converter *convert, const void *input,
                 const void *pad, float *image) {
    Shape shape = tiling->input;
    int64_t row_size = (int64_t)shape.width * shape.channels;
    int64_t first_row = (int64_t)top * tiling->window.rows.stride - tiling->window.rows.pad;
    for (int64_t y = 0; y < tiling->image.height; y++) {
        float *row =
            image + (y * tiling->image.width + tiling->window.columns.pad) * shape.channels;
        if (first_row + y >= 0 && first_row + y < shape.height)
            convert(input, (first_row + y) * row_size, row_size, row);
        else
            pad_pixels(row, shape.width, shape.channels, convert, pad);
    }
}

enum { PREFETCH_FLOATS = 64 * LANES }; // the weights of large layers come from far caches

// Inlined with constant `blocks` and `lane_step`, and unrolled so that the sums stay in registers.
static inline __attribute__((always_inline)) void multiply(const float *restrict image,
                                                           const int32_t *restrict origins,
                                                           TileFilters filters, int blocks,
                                                           int lane_step, float *restrict sums) {
    const float *restrict weights = filters.weights;
    float s[TILE_BLOCKS * TILE_PIXELS][LANES];
    const float *x[TILE_PIXELS];
#pragma GCC unroll 12
    for (int i = 0; i < blocks * TILE_PIXELS; i++) {
        x[i / blocks] = image + origins[i / blocks];
#pragma GCC unroll 2
        for (int lane = 0; lane < LANES; lane++)
            s[i][lane] = x[i / blocks][filters.offsets[0] + lane * lane_step] *
                         weights[i % blocks * filters.block_stride + lane];
    }
    for (int k = 1; k < filters.depth; k++) {
        ptrdiff_t at = filters.offsets[k];
        weights += LANES;
        for (int b = 0; b < blocks; b++)
            __builtin_prefetch(weights + b * filters.block_stride + PREFETCH_FLOATS);
#pragma GCC unroll 12
        for (int i = 0; i < blocks * TILE_PIXELS; i++)
#pragma GCC unroll 2
            for (int lane = 0; lane < LANES; lane++)
                s[i][lane] += x[i / blocks][at + lane * lane_step] *
                              weights[i % blocks * filters.block_stride + lane];
    }
#pragma GCC unroll 12
    for (int i = 0; i < blocks * TILE_PIXELS; i++)
#pragma GCC unroll 2
        for (int lane = 0; lane < LANES; lane++)
            sums[i % blocks * TILE_SUMS + i / blocks * LANES + lane] = s[i][lane];
}

VECTORIZED void tile_multiply(const float *image, const Tile *tile, const TileFilters *filters,
                              float *sums) {
    image += tile->blocks[0].first_input;
    if (filters->depthwise)
        multiply(image, tile->pixels->origins, *filters, 1, 1, sums);
    else if (tile->block_count == 1)
        multiply(image, tile->pixels->origins, *filters, 1, 0, sums);
    else
        multiply(image, tile->pixels->origins, *filters, TILE_BLOCKS, 0, sums);
}
