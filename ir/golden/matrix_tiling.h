// One row of a product (ir/ops/product.h) as the panels that convolutions use too. The first matrix
// takes the place of the image, and the second is packed as weights are.
#pragma once

#include "ir/golden/arena.h"
#include "ir/golden/loops.h"

typedef struct {
    const Loops *loops;
    WordPacking packing;
    int rows, depth, columns; // M, K and N
    int words;                // that hold the K elements of a column
    // In elements of the second matrix: to the next term of a sum, and to the next column.
    int64_t term_stride, column_stride;
    int32_t *origins, *offsets; // as in Product
} MatrixTiling;

MatrixTiling *matrix_tiling_new(const Node *node, WordPacking packing, Arena *arena);

// Zeros with room for a packed second matrix: [block of LANES columns][word][lane].
uint32_t *matrix_weights_new(const MatrixTiling *tiling, Arena *arena);

// The first word of a column in those weights. Its others follow LANES words apart.
static inline int64_t matrix_column_start(const MatrixTiling *tiling, int column) {
    return (int64_t)(column / LANES) * tiling->words * LANES + column % LANES;
}

// The panel that starts at a multiple of PANEL_PIXELS rows and of PANEL_CHANNELS columns.
Product matrix_panel(const MatrixTiling *tiling, const void *first, const uint32_t *weights,
                     int row, int column);
