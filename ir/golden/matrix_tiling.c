#include "ir/golden/matrix_tiling.h"

#include "ir/ops/product.h"

MatrixTiling *matrix_tiling_new(const Node *node, WordPacking packing, Arena *arena) {
    bool is_transposed = ((const MatrixProduct *)node->params)->is_transposed;
    int depth = product_depth(node);
    int per_word = 4 / element_bytes(packing);
    MatrixTiling *tiling = arena_new(arena, MatrixTiling, 1);
    *tiling = (MatrixTiling){.loops = loops_for_processor(),
                             .packing = packing,
                             .rows = node->shape.width,
                             .depth = depth,
                             .columns = node->shape.channels,
                             .words = (depth + per_word - 1) / per_word,
                             .term_stride = is_transposed ? 1 : node->shape.channels,
                             .column_stride = is_transposed ? depth : 1};
    tiling->origins = arena_new(arena, int32_t, tiling->rows + PANEL_PIXELS);
    for (int row = 0; row < tiling->rows; row++)
        tiling->origins[row] = row * depth;
    tiling->offsets = arena_new(arena, int32_t, tiling->words);
    for (int word = 0; word < tiling->words; word++)
        tiling->offsets[word] = word * per_word;
    return tiling;
}

uint32_t *matrix_weights_new(const MatrixTiling *tiling, Arena *arena) {
    return arena_new(arena, uint32_t,
                     (int64_t)lane_blocks(tiling->columns) * tiling->words * LANES);
}

Product matrix_panel(const MatrixTiling *tiling, const void *first, const uint32_t *weights,
                     int row, int column) {
    int rows = tiling->rows - row;
    int columns = tiling->columns - column;
    return (Product){.packing = tiling->packing,
                     .pixels = rows < PANEL_PIXELS ? rows : PANEL_PIXELS,
                     .channels = columns < PANEL_CHANNELS ? columns : PANEL_CHANNELS,
                     .words = tiling->words,
                     .image = first,
                     .origins = tiling->origins + row,
                     .offsets = tiling->offsets,
                     .weights = weights + matrix_column_start(tiling, column),
                     .block_stride = (int64_t)tiling->words * LANES};
}
