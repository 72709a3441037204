// Convolution as small matrix products in float, which is what processors do fastest. A tile is
// TILE_PIXELS output pixels by one or two blocks of LANES output channels. It reads a padded copy
// of the input, the image, through a table of offsets, so one loop serves every window and
// grouping. The image holds what one strip of output rows needs, so that it stays in the cache.
#pragma once

#include "ir/golden/kernel.h"
#include "ir/ops/window.h"

enum { TILE_PIXELS = 6, TILE_BLOCKS = 2, TILE_SUMS = TILE_PIXELS * LANES };

typedef struct {
    Shape input, image, output;
    Window window;
    int strip_rows;
    int depth;       // products per result
    bool depthwise;  // each lane reads its own channel, so blocks span groups
    int run_outputs; // blocks do not cross a run of this many output channels
    int block_count;
} Tiling;

typedef struct {
    int first_output, count, first_input;
} TileBlock;

typedef struct {
    int count;                    // pixels that exist; the other origins are 0
    int32_t origins[TILE_PIXELS]; // of each pixel's window in the image
} TilePixels;

Tiling tiling_of(const Node *conv);
TileBlock tiling_block(const Tiling *tiling, int index);

// The same with a single strip.
Tiling tiling_unstripped(const Node *conv);

// Where the window of a strip's output pixel starts in the image.
static inline int32_t tiling_origin(const Tiling *tiling, int y, int x) {
    return (y * tiling->window.rows.stride * tiling->image.width +
            x * tiling->window.columns.stride) *
           tiling->image.channels;
}

typedef struct {
    int index, block_count; // of its first block; the blocks read the same inputs
    TileBlock blocks[TILE_BLOCKS];
    const TilePixels *pixels;
    int64_t first_result; // of its first block
} Tile;

// Visits the tiles of the strip from output row `top` on.
void tiling_visit(const Tiling *tiling, int top,
                  void (*visit)(const void *context, const Tile *tile), const void *context);

// Fills offsets[depth]: where each weight of a filter reads, from the window's origin.
void tiling_offsets(const Tiling *tiling, int32_t *offsets);

// Makes floats of `count` elements of `source`, from element `first` on.
typedef void Converter(const void *source, int64_t first, int64_t count, float *values);

// An image whose sides hold the padding: pad[channel], or zeros if that is NULL.
float *tiling_image_new(const Tiling *tiling, Converter *convert, const void *pad);

// Fills the rest of the image for the strip from output row `top` on.
void tiling_fill(const Tiling *tiling, int top, Converter *convert, const void *input,
                 const void *pad, float *image);

// Weights for a stretch of the filters: weights[b * block_stride + k * LANES + lane] for k < depth.
typedef struct {
    const int32_t *offsets;
    const float *weights;
    int64_t block_stride;
    int depth;
    bool depthwise;
} TileFilters;

// sums[b][p][lane] = sum over k of image[origin p + offsets[k]] * weight, where a depthwise lane
// reads that many channels further.
void tile_multiply(const float *image, const Tile *tile, const TileFilters *filters, float *sums);

// The first address from `values` on that starts a cache line; up to LANES floats further.
static inline float *lane_aligned(float *values) {
    return values + (0 - (uintptr_t)values / sizeof(float)) % LANES;
}
