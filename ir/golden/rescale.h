// ChannelRescale for LANES channels at a time.
#pragma once

#include "ir/golden/kernel.h"

// Every way of rounding is a shift after adding one constant to positive values and another to
// negative ones, and for ties to even, the lowest bit that stays.
typedef struct {
    int64_t multiplier[LANES], offset[LANES], shift[LANES];
    int64_t if_positive[LANES], if_negative[LANES], parity[LANES];
    int64_t zero[LANES], low[LANES], high[LANES];
    int count;
} RescaleBlock;

void rescale_block_init(RescaleBlock *block, const Rescale *rescale, int first, int count);

// The same in 32 bits, which is about four times as fast, for rounding that ignores sign and
// parity.
typedef struct {
    int32_t multiplier[LANES], offset[LANES], shift[LANES], low[LANES], high[LANES];
    int count; // 0 if the block has no such form
} NarrowBlock;

// For sums of at most this magnitude.
NarrowBlock rescale_block_narrow(const RescaleBlock *block, int32_t magnitude);

// As rescale_rows, from whole numbers in float.
void rescale_narrow_rows(const NarrowBlock *block, const float *sums, int rows, Code *codes,
                         int stride);

// The blocks of all the node's channels, as a Kernel's `prepare`.
void *rescale_prepare(const Node *node);

// Rescales `rows` rows of LANES sums. Each row's codes start `stride` after the last one's.
void rescale_rows(const RescaleBlock *block, const int64_t *sums, int rows, Code *codes,
                  int stride);

// Rescales a sum per channel. `sums` is padded to whole blocks.
void rescale_pixel(const RescaleBlock *blocks, const int64_t *sums, int channels, Code *codes);

// Zeros for rescale_pixel.
int64_t *rescale_sums_new(int channels);
