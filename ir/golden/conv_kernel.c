// Exact integer convolution on float tiles. Codes and weights are cut into bytes, and a filter
// into stretches short enough that no sum leaves the integers that a float holds.
#include "ir/golden/rescale.h"
#include "ir/golden/tiling.h"
#include "ir/ops/conv.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DIGITS = 2, EXACT_DEPTH = 512 }; // 512 * 255 * 128 < 2^24

typedef struct {
    Tiling tiling;
    int code_digits, weight_digits;
    RescaleBlock *rescales; // [block]
    float *weights;         // [block][digit][depth][lane]
    int32_t *offsets;       // [depth]
} PreparedConv;

// Both digits lie within +-128.
static int weight_digit(int weight, int digit, int digits) {
    int high = digits == 1 ? 0 : (weight + 128) >> 8;
    return digit ? high : weight - high * 256;
}

static void *prepare(const Node *node) {
    const Conv *conv = node->params;
    Tiling tiling = tiling_of(node);
    int digits = (conv->weight_bits + 7) / 8, depth = tiling.depth;
    size_t weight_count = (size_t)tiling.block_count * digits * depth * LANES;
    PreparedConv *prepared =
        kernel_allocate(sizeof *prepared + tiling.block_count * sizeof(RescaleBlock) +
                        (weight_count + LANES) * sizeof(float) + depth * sizeof(int32_t));
    *prepared = (PreparedConv){.tiling = tiling,
                               .code_digits = (node->inputs[0]->format.bits + 7) / 8,
                               .weight_digits = digits,
                               .rescales = (RescaleBlock *)(prepared + 1)};
    prepared->offsets = (int32_t *)(prepared->rescales + tiling.block_count);
    prepared->weights = lane_aligned((float *)(prepared->offsets + depth));
    tiling_offsets(&tiling, prepared->offsets);
    float *packed = prepared->weights;
    for (int b = 0; b < tiling.block_count; b++) {
        TileBlock block = tiling_block(&tiling, b);
        rescale_block_init(&prepared->rescales[b], &node->rescale, block.first_output, block.count);
        const int16_t *filters = conv->weight_codes + (int64_t)block.first_output * depth;
        for (int digit = 0; digit < digits; digit++)
            for (int k = 0; k < depth; k++)
                for (int64_t lane = 0; lane < LANES; lane++)
                    *packed++ = lane < block.count
                                    ? (float)weight_digit(filters[lane * depth + k], digit, digits)
                                    : 0;
    }
    return prepared;
}

VECTORIZED static void take_digit(const Code *restrict codes, int64_t count, int digit,
                                  float *restrict values) {
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)((codes[i] >> (8 * digit)) & 255);
}

static float *digit_image(const Tiling *tiling, const Code *input, const Code *pad_codes,
                          int digit) {
    Shape shape = tiling->input;
    float *pad = kernel_allocate(shape.channels * sizeof *pad);
    take_digit(pad_codes, shape.channels, digit, pad);
    float *image = tiling_image_new(tiling, pad);
    free(pad);
    int64_t row = (int64_t)shape.width * shape.channels;
    for (int y = 0; y < shape.height; y++)
        take_digit(input + y * row, row, digit, image + tiling_row(tiling, y));
    return image;
}

VECTORIZED static void add_part(const float *restrict part, int digit, bool is_first,
                                int64_t *restrict sums) {
    if (is_first)
        for (int i = 0; i < TILE_PIXELS * LANES; i++)
            sums[i] = (int32_t)part[i];
    else
        for (int i = 0; i < TILE_PIXELS * LANES; i++)
            sums[i] += (int32_t)part[i] * (INT64_C(1) << (8 * digit));
}

static void sum_tile(const PreparedConv *prepared, float *const *images, const TilePixels *pixels,
                     int block, int first_input, int64_t *sums) {
    int depth = prepared->tiling.depth;
    for (int w = 0; w < prepared->weight_digits; w++) {
        const float *weights =
            prepared->weights + ((int64_t)block * prepared->weight_digits + w) * depth * LANES;
        for (int x = 0; x < prepared->code_digits; x++)
            for (int64_t k = 0; k < depth; k += EXACT_DEPTH) {
                _Alignas(64) float part[TILE_PIXELS * LANES];
                tile_multiply(images[x] + first_input, pixels, prepared->offsets + k,
                              weights + k * LANES,
                              depth - k < EXACT_DEPTH ? (int)(depth - k) : EXACT_DEPTH,
                              prepared->tiling.depthwise, (float(*)[LANES])part);
                add_part(part, w + x, w + x + k == 0, sums);
            }
    }
}

static void run(const Node *node, const void *state, const Code *const *inputs, Code *result) {
    const PreparedConv *prepared = state;
    const Conv *conv = node->params;
    const Tiling *tiling = &prepared->tiling;
    float *images[MAX_DIGITS] = {NULL};
    for (int digit = 0; digit < prepared->code_digits; digit++)
        images[digit] = digit_image(tiling, inputs[0], conv->pad_codes, digit);
    int channels = node->shape.channels;
    for (int64_t pixel = 0; pixel < shape_pixels(node->shape); pixel += TILE_PIXELS) {
        TilePixels pixels = tiling_pixels(tiling, pixel);
        for (int b = 0; b < tiling->block_count; b++) {
            TileBlock block = tiling_block(tiling, b);
            _Alignas(64) int64_t sums[TILE_PIXELS * LANES];
            sum_tile(prepared, images, &pixels, b, block.first_input, sums);
            rescale_rows(&prepared->rescales[b], sums, pixels.count,
                         result + pixel * channels + block.first_output, channels);
        }
    }
    for (int digit = 0; digit < MAX_DIGITS; digit++)
        free(images[digit]);
}

const Kernel conv_kernel = {prepare, run};
