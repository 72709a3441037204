// Exact integer convolution on float tiles. Codes and weights are cut into bytes, and a filter
// into stretches short enough that no sum leaves the integers that a float holds.
#include "ir/golden/rescale.h"
#include "ir/golden/tiling.h"
#include "ir/ops/conv.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DIGITS = 2, EXACT_DEPTH = 512 }; // 512 * 255 * 128 < 2^24

typedef struct {
    RescaleBlock wide;
    NarrowBlock narrow; // if the whole sum is exact in one piece
} BlockRescale;

typedef struct {
    Tiling tiling;
    int code_digits, weight_digits;
    BlockRescale *rescales; // [block]
    float *weights;         // [block][digit][depth][lane]
    int32_t *offsets;       // [depth]
} PreparedConv;

// Both digits lie within +-128.
static int digit_of_weight(int weight, int digit, int digits) {
    int high = digits == 1 ? 0 : (weight + 128) >> 8;
    return digit ? high : weight - high * 256;
}

static void prepare_rescale(const Node *node, const PreparedConv *prepared, TileBlock block,
                            BlockRescale *rescale) {
    const Conv *conv = node->params;
    int64_t depth = prepared->tiling.depth, largest = 0;
    for (int64_t output = block.first_output; output < block.first_output + block.count; output++) {
        int64_t positive = 0, negative = 0;
        for (int64_t k = output * depth; k < (output + 1) * depth; k++) {
            positive += conv->weight_codes[k] > 0 ? conv->weight_codes[k] : 0;
            negative -= conv->weight_codes[k] < 0 ? conv->weight_codes[k] : 0;
        }
        largest = positive > largest ? positive : largest;
        largest = negative > largest ? negative : largest;
    }
    rescale_block_init(&rescale->wide, &node->rescale, block.first_output, block.count);
    rescale->narrow.count = 0;
    if (prepared->code_digits == 1 && prepared->weight_digits == 1 && 255 * largest <= 1 << 24)
        rescale->narrow = rescale_block_narrow(&rescale->wide, (int32_t)(255 * largest));
}

static void *prepare(const Node *node) {
    const Conv *conv = node->params;
    Tiling tiling = tiling_of(node);
    int digits = (conv->weight_bits + 7) / 8, depth = tiling.depth;
    size_t weight_count = (size_t)tiling.block_count * digits * depth * LANES;
    PreparedConv *prepared =
        kernel_allocate(sizeof *prepared + tiling.block_count * sizeof(BlockRescale) +
                        (weight_count + LANES) * sizeof(float) + depth * sizeof(int32_t));
    *prepared = (PreparedConv){.tiling = tiling,
                               .code_digits = (node->inputs[0]->format.bits + 7) / 8,
                               .weight_digits = digits,
                               .rescales = (BlockRescale *)(prepared + 1)};
    prepared->offsets = (int32_t *)(prepared->rescales + tiling.block_count);
    prepared->weights = lane_aligned((float *)(prepared->offsets + depth));
    tiling_offsets(&tiling, prepared->offsets);
    float *packed = prepared->weights;
    for (int b = 0; b < tiling.block_count; b++) {
        TileBlock block = tiling_block(&tiling, b);
        prepare_rescale(node, prepared, block, &prepared->rescales[b]);
        const int16_t *filters = conv->weight_codes + (int64_t)block.first_output * depth;
        for (int digit = 0; digit < digits; digit++)
            for (int k = 0; k < depth; k++)
                for (int64_t lane = 0; lane < LANES; lane++)
                    *packed++ =
                        lane < block.count
                            ? (float)digit_of_weight(filters[lane * depth + k], digit, digits)
                            : 0;
    }
    return prepared;
}

VECTORIZED static void take_low_byte(const void *codes, int64_t first, int64_t count,
                                     float *restrict values) {
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)(((const Code *)codes)[first + i] & 255);
}

VECTORIZED static void take_high_byte(const void *codes, int64_t first, int64_t count,
                                      float *restrict values) {
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)(((const Code *)codes)[first + i] >> 8);
}

VECTORIZED static void add_part(const float *restrict part, int count, int digit, bool is_first,
                                int64_t *restrict sums) {
    if (is_first)
        for (int i = 0; i < count; i++)
            sums[i] = (int32_t)part[i];
    else
        for (int i = 0; i < count; i++)
            sums[i] += (int32_t)part[i] * (INT64_C(1) << (8 * digit));
}

typedef struct {
    const PreparedConv *prepared;
    float *images[MAX_DIGITS];
    Code *result;
} Job;

// The products k..k+count-1 of one digit of the codes and one of the weights.
static void multiply_part(const Job *job, const Tile *tile, int code_digit, int weight_digit, int k,
                          int count, float *part) {
    const PreparedConv *prepared = job->prepared;
    int64_t digit_stride = (int64_t)prepared->tiling.depth * LANES;
    int64_t block_stride = prepared->weight_digits * digit_stride;
    const float *weights =
        prepared->weights + tile->index * block_stride + weight_digit * digit_stride;
    TileFilters filters = {prepared->offsets + k, weights + (int64_t)k * LANES, block_stride, count,
                           prepared->tiling.depthwise};
    tile_multiply(job->images[code_digit], tile, &filters, part);
}

static void compute_tile(const void *context, const Tile *tile) {
    const Job *job = context;
    const PreparedConv *prepared = job->prepared;
    const BlockRescale *rescales = &prepared->rescales[tile->index];
    int depth = prepared->tiling.depth, stride = prepared->tiling.output.channels;
    int rows = tile->pixels->count;
    Code *codes = job->result + tile->first_result;
    _Alignas(KERNEL_ALIGNMENT) float part[TILE_BLOCKS * TILE_SUMS];
    if (rescales[0].narrow.count && rescales[tile->block_count - 1].narrow.count) {
        multiply_part(job, tile, 0, 0, 0, depth, part);
        for (int64_t b = 0; b < tile->block_count; b++)
            rescale_narrow_rows(&rescales[b].narrow, part + b * TILE_SUMS, rows, codes + b * LANES,
                                stride);
        return;
    }
    _Alignas(KERNEL_ALIGNMENT) int64_t sums[TILE_BLOCKS * TILE_SUMS];
    for (int w = 0; w < prepared->weight_digits; w++)
        for (int x = 0; x < prepared->code_digits; x++)
            for (int k = 0; k < depth; k += EXACT_DEPTH) {
                multiply_part(job, tile, x, w, k, depth - k < EXACT_DEPTH ? depth - k : EXACT_DEPTH,
                              part);
                add_part(part, tile->block_count * TILE_SUMS, w + x, w + x + k == 0, sums);
            }
    for (int64_t b = 0; b < tile->block_count; b++)
        rescale_rows(&rescales[b].wide, sums + b * TILE_SUMS, rows, codes + b * LANES, stride);
}

static void run(const Node *node, const void *prepared, const Code *const *inputs, Code *result) {
    const Conv *conv = node->params;
    Job job = {.prepared = prepared, .result = result};
    const Tiling *tiling = &job.prepared->tiling;
    Converter *const converters[MAX_DIGITS] = {take_low_byte, take_high_byte};
    for (int digit = 0; digit < job.prepared->code_digits; digit++)
        job.images[digit] = tiling_image_new(tiling, converters[digit], conv->pad_codes);
    for (int top = 0; top < node->shape.height; top += tiling->strip_rows) {
        for (int digit = 0; digit < job.prepared->code_digits; digit++)
            tiling_fill(tiling, top, converters[digit], inputs[0], conv->pad_codes,
                        job.images[digit]);
        tiling_visit(tiling, top, compute_tile, &job);
    }
    for (int digit = 0; digit < MAX_DIGITS; digit++)
        free(job.images[digit]);
}

const Kernel conv_kernel = {prepare, run};
