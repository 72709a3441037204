// The exact product of two matrices of codes. The vector loops multiply unsigned numbers by signed
// ones, so both operands are cut into planes of bytes, and only the second has its zero taken off.
// The first one's zero is taken off afterwards, times the total of each column.
#include "ir/golden/kernel.h"
#include "ir/golden/matrix_tiling.h"
#include "ir/golden/rescale.h"
#include "ir/golden/tiling.h"
#include "ir/ops/product.h"

// So many words of four products of bytes can be summed in 32 bits.
enum { STRETCH_WORDS = 1 << 14 };

typedef struct {
    const MatrixTiling *tiling;
    const Rescaler *rescaler;
    int planes[2], zeros[2]; // by operand
} PreparedProduct;

// One pair of matrices, as the loops read them.
typedef struct {
    void *first[MAX_PLANES];
    uint32_t *second[MAX_PLANES];
    int64_t *corrections; // [column]: what the first operand's zero adds to each sum
} Matrices;

static const void *prepare(const Node *node, Arena *arena) {
    PreparedProduct *prepared = arena_new(arena, PreparedProduct, 1);
    WordPacking packing = loops_for_processor()->has_four_bytes ? FOUR_BYTES : TWO_SHORTS;
    prepared->tiling = matrix_tiling_new(node, packing, arena);
    double magnitude = product_depth(node);
    for (int k = 0; k < 2; k++) {
        int bits = node->inputs[k]->format.bits;
        prepared->planes[k] = bits / 8;
        prepared->zeros[k] = product_zero_code(bits);
        magnitude *= prepared->zeros[k];
    }
    prepared->rescaler = rescaler_new(node, magnitude, arena);
    return prepared;
}

static Matrices matrices_new(const PreparedProduct *prepared, Arena *arena) {
    const MatrixTiling *tiling = prepared->tiling;
    Matrices matrices = {.corrections = arena_new(arena, int64_t, tiling->columns)};
    // The last word of the last row may reach beyond it.
    int64_t bytes = (int64_t)tiling->rows * tiling->depth * element_bytes(tiling->packing) + 4;
    for (int plane = 0; plane < prepared->planes[0]; plane++)
        matrices.first[plane] = arena_allocate(arena, bytes);
    for (int plane = 0; plane < prepared->planes[1]; plane++)
        matrices.second[plane] = matrix_weights_new(tiling, arena);
    return matrices;
}

static void pack_first(const MatrixTiling *tiling, const Code *codes, int plane, void *elements) {
    int64_t count = (int64_t)tiling->rows * tiling->depth;
    if (tiling->packing == TWO_SHORTS)
        tiling->loops->take_byte(codes, count, plane > 0, elements);
    else if (plane == 0)
        tiling->loops->narrow_codes(codes, count, elements);
    else
        for (int64_t i = 0; i < count; i++)
            ((uint8_t *)elements)[i] = codes[i] >> 8;
}

// Packs one plane of a column, and returns its total.
static int64_t pack_column(const MatrixTiling *tiling, const Code *codes, int plane, void *words) {
    int64_t total = 0;
    for (int64_t k = 0; k < tiling->depth; k++) {
        int byte = (codes[k * tiling->term_stride] >> 8 * plane & 255) - 128;
        if (tiling->packing == TWO_SHORTS)
            ((int16_t *)words)[k / 2 * 2 * LANES + k % 2] = (int16_t)byte;
        else
            ((int8_t *)words)[k / 4 * 4 * LANES + k % 4] = (int8_t)byte;
        total += byte;
    }
    return total * (plane ? 256 : 1);
}

static void pack(const PreparedProduct *prepared, const Code *first, const Code *second,
                 const Matrices *matrices) {
    const MatrixTiling *tiling = prepared->tiling;
    for (int plane = 0; plane < prepared->planes[0]; plane++)
        pack_first(tiling, first, plane, matrices->first[plane]);
    for (int column = 0; column < tiling->columns; column++) {
        int64_t total = 0;
        for (int plane = 0; plane < prepared->planes[1]; plane++)
            total += pack_column(tiling, second + column * tiling->column_stride, plane,
                                 matrices->second[plane] + matrix_column_start(tiling, column));
        matrices->corrections[column] = total * prepared->zeros[0];
    }
}

// Adds the panel's sums, times 2^shift, to `wide`.
static void add_panel(const Loops *loops, Product panel, int shift, int64_t *wide) {
    _Alignas(KERNEL_ALIGNMENT) int32_t narrow[PANEL_PIXELS * PANEL_CHANNELS];
    for (int k = 0; k < panel.words; k += STRETCH_WORDS) {
        Product part = panel;
        part.offsets += k;
        part.weights += (int64_t)k * LANES;
        part.words = panel.words - k < STRETCH_WORDS ? panel.words - k : STRETCH_WORDS;
        loops->multiply(&part, narrow);
        loops->widen_sums(narrow, part.pixels, part.channels, shift, true, wide);
    }
}

static void compute_panel(const PreparedProduct *prepared, const Matrices *matrices, int row,
                          int column, Code *result) {
    const MatrixTiling *tiling = prepared->tiling;
    _Alignas(KERNEL_ALIGNMENT) int64_t wide[PANEL_PIXELS * PANEL_CHANNELS];
    Product panel = matrix_panel(tiling, matrices->first[0], matrices->second[0], row, column);
    for (int p = 0; p < panel.pixels; p++)
        for (int c = 0; c < PANEL_CHANNELS; c++)
            wide[p * PANEL_CHANNELS + c] =
                c < panel.channels ? -matrices->corrections[column + c] : 0;
    for (int a = 0; a < prepared->planes[0]; a++)
        for (int b = 0; b < prepared->planes[1]; b++)
            add_panel(tiling->loops,
                      matrix_panel(tiling, matrices->first[a], matrices->second[b], row, column),
                      8 * (a + b), wide);
    SumRows sums = {.wide = wide,
                    .rows = panel.pixels,
                    .first = column,
                    .count = panel.channels,
                    .sum_stride = PANEL_CHANNELS,
                    .code_stride = tiling->columns};
    rescale_sums(prepared->rescaler, &sums, result + (int64_t)row * tiling->columns + column);
}

static void run(const Node *node, const void *context, const Code *const *inputs, Code *result) {
    const PreparedProduct *prepared = context;
    const MatrixTiling *tiling = prepared->tiling;
    Arena arena = {0};
    Matrices matrices = matrices_new(prepared, &arena);
    for (int64_t batch = 0; batch < node->shape.height; batch++) {
        pack(prepared, inputs[0] + batch * tiling->rows * tiling->depth,
             inputs[1] + batch * tiling->depth * tiling->columns, &matrices);
        for (int row = 0; row < tiling->rows; row += PANEL_PIXELS)
            for (int column = 0; column < tiling->columns; column += PANEL_CHANNELS)
                compute_panel(prepared, &matrices, row, column,
                              result + batch * tiling->rows * tiling->columns);
    }
    arena_clear(&arena);
}

const Kernel product_kernel = {prepare, run};
