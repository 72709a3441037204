// Convolution as small matrix products in float, which is what processors do fastest. A tile is
// TILE_PIXELS output pixels by one block of LANES output channels. It reads a padded copy of the
// input, the image, through a table of offsets, so one loop serves every window and grouping.
#pragma once

#include "ir/golden/kernel.h"
#include "ir/ops/window.h"

enum { TILE_PIXELS = 6 };

typedef struct {
    Shape input, image, output;
    Window window;
    int depth;       // products per result
    bool depthwise;  // each lane reads its own channel, so blocks span groups
    int run_outputs; // blocks do not cross a run of this many output channels
    int block_count;
} Tiling;

typedef struct {
    int first_output, count, first_input;
} TileBlock;

typedef struct {
    int count;                    // pixels that exist; the other origins repeat the last one
    int32_t origins[TILE_PIXELS]; // of each pixel's window in the image
} TilePixels;

Tiling tiling_of(const Node *conv);
TileBlock tiling_block(const Tiling *tiling, int index);
TilePixels tiling_pixels(const Tiling *tiling, int64_t first_pixel);

// Fills offsets[depth]: where each weight of a filter reads, from the window's origin.
void tiling_offsets(const Tiling *tiling, int32_t *offsets);

// An image whose border holds pad[channel], or zeros if that is NULL.
float *tiling_image_new(const Tiling *tiling, const float *pad);

// Where row y of the input goes in the image.
int64_t tiling_row(const Tiling *tiling, int y);

// sums[p][lane] = sum over k < depth of image[origin p + offsets[k]] * weights[k][lane], where a
// depthwise lane reads that many channels further.
void tile_multiply(const float *image, const TilePixels *pixels, const int32_t *offsets,
                   const float *weights, int depth, bool depthwise, float sums[][LANES]);

// The first address from `values` on that starts a cache line; up to LANES floats further.
static inline float *lane_aligned(float *values) {
    return values + (0 - (uintptr_t)values / sizeof(float)) % LANES;
}
