#include "ir/golden/rescale.h"

#include <stdlib.h>
#include <string.h>

static void set_rounding(RescaleBlock *block, int lane, Rounding rounding, int shift) {
    if (shift == 0)
        return;
    int64_t half = INT64_C(1) << (shift - 1), up = 2 * half - 1;
    const int64_t addends[][2] = {
        [ROUND_HALF_UP] = {half, half},
        [ROUND_HALF_EVEN] = {half - 1, half - 1},
        [ROUND_HALF_AWAY] = {half, half - 1},
        [ROUND_HALF_TOWARD_ZERO] = {half - 1, half},
        [ROUND_FLOOR] = {0, 0},
        [ROUND_CEIL] = {up, up},
        [ROUND_TOWARD_ZERO] = {0, up},
        [ROUND_AWAY] = {up, 0},
    };
    block->if_positive[lane] = addends[rounding][0];
    block->if_negative[lane] = addends[rounding][1];
    block->parity[lane] = rounding == ROUND_HALF_EVEN;
}

void rescale_block_init(RescaleBlock *block, const Rescale *rescale, int first, int count) {
    memset(block, 0, sizeof *block);
    block->count = count;
    for (int lane = 0; lane < count; lane++) {
        const ChannelRescale *channel = &rescale->channels[first + lane];
        block->multiplier[lane] = channel->multiplier;
        block->offset[lane] = channel->offset;
        block->shift[lane] = channel->shift;
        block->zero[lane] = channel->zero;
        block->low[lane] = channel->low;
        block->high[lane] = channel->high;
        set_rounding(block, lane, rescale->rounding, channel->shift);
    }
}

void *rescale_prepare(const Node *node) {
    int channels = node->shape.channels;
    RescaleBlock *blocks = kernel_allocate(lane_blocks(channels) * sizeof *blocks);
    for (int first = 0; first < channels; first += LANES)
        rescale_block_init(&blocks[first / LANES], &node->rescale, first,
                           lanes_from(first, channels));
    return blocks;
}

// A copy of constant size is one instruction.
static inline __attribute__((always_inline)) void store_lanes(const Code *lanes, int count,
                                                              Code *codes) {
    if (count == LANES)
        memcpy(codes, lanes, LANES * sizeof *lanes);
    else if (count == LANES / 2)
        memcpy(codes, lanes, LANES / 2 * sizeof *lanes);
    else
        memcpy(codes, lanes, count * sizeof *lanes);
}

VECTORIZED void rescale_rows(const RescaleBlock *restrict block, const int64_t *restrict sums,
                             int rows, Code *restrict codes, int stride) {
    for (int row = 0; row < rows; row++, sums += LANES, codes += stride) {
        Code lanes[LANES];
#pragma GCC unroll 1 // else the loop is unrolled before it can be vectorized
        for (int i = 0; i < LANES; i++) {
            int64_t value = sums[i] * block->multiplier[i] + block->offset[i];
            int64_t if_negative = block->if_negative[i], if_positive = block->if_positive[i];
            int64_t low = block->low[i], high = block->high[i];
            value += (value < 0 ? if_negative : if_positive) +
                     ((value >> block->shift[i]) & block->parity[i]);
            value = (value >> block->shift[i]) + block->zero[i];
            value = value < low ? low : value;
            lanes[i] = (Code)(value > high ? high : value);
        }
        store_lanes(lanes, block->count, codes);
    }
}

NarrowBlock rescale_block_narrow(const RescaleBlock *block, int32_t magnitude) {
    NarrowBlock narrow = {.count = block->count};
    for (int i = 0; i < block->count; i++) {
        int64_t offset = block->offset[i] + block->if_positive[i];
        if (block->parity[i] || block->if_positive[i] != block->if_negative[i] || block->zero[i] ||
            block->shift[i] > 31 ||
            llabs(block->multiplier[i]) * magnitude + llabs(offset) > INT32_MAX)
            return (NarrowBlock){.count = 0};
        narrow.multiplier[i] = (int32_t)block->multiplier[i];
        narrow.offset[i] = (int32_t)offset;
        narrow.shift[i] = (int32_t)block->shift[i];
        narrow.low[i] = (int32_t)block->low[i];
        narrow.high[i] = (int32_t)block->high[i];
    }
    return narrow;
}

VECTORIZED void rescale_narrow_rows(const NarrowBlock *restrict block, const float *restrict sums,
                                    int rows, Code *restrict codes, int stride) {
    for (int row = 0; row < rows; row++, sums += LANES, codes += stride) {
        int32_t values[LANES];
        Code lanes[LANES];
#pragma GCC unroll 1
        for (int i = 0; i < LANES; i++) {
            int32_t value =
                ((int32_t)sums[i] * block->multiplier[i] + block->offset[i]) >> block->shift[i];
            int32_t low = block->low[i], high = block->high[i];
            value = value < low ? low : value;
            values[i] = value > high ? high : value;
        }
#pragma GCC unroll 1
        for (int i = 0; i < LANES; i++)
            lanes[i] = (Code)values[i];
        store_lanes(lanes, block->count, codes);
    }
}

void rescale_pixel(const RescaleBlock *blocks, const int64_t *sums, int channels, Code *codes) {
    for (int first = 0; first < channels; first += LANES)
        rescale_rows(&blocks[first / LANES], sums + first, 1, codes + first, 0);
}

int64_t *rescale_sums_new(int channels) {
    size_t bytes = sizeof(int64_t) * LANES * lane_blocks(channels);
    return memset(kernel_allocate(bytes), 0, bytes);
}
