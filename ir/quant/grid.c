// Grids (state.h): a union-find over channels, and the steps by which a grid gets its scale and
// zero point.
#include "ir/ops/product.h"
#include "ir/quant/constants/floating.h"
#include "ir/quant/state.h"

Grid *quant_grid(const QuantState *state, const Node *node, int channel) {
    Grid *first = &quant_tensor(state, node)->grids[channel];
    Grid *root = first;
    while (root->parent)
        root = root->parent;
    while (first != root) { // shortens the path for the next time
        Grid *next = first->parent;
        first->parent = root;
        first = next;
    }
    return root;
}

bool grid_tie(Grid *a, Grid *b) {
    if (a == b)
        return true;
    if (a->kind == GRID_MOVED) {
        a->parent = b;
        return true;
    }
    bool same_pin = a->kind == GRID_PINNED && a->scale == b->scale && a->zero == b->zero;
    if (a->kind != b->kind || (a->kind != GRID_FREE && !same_pin))
        return false;
    a->parent = b;
    b->use = MIN(a->use, b->use);
    b->top = MAX(a->top, b->top);
    b->is_centred |= a->is_centred;
    b->required = range_join(a->required, b->required);
    return true;
}

bool quant_tie_channels(QuantState *state, const Node *node, int first, int count) {
    for (int c = first + 1; c < first + count; c++)
        if (!grid_tie(quant_grid(state, node, c), quant_grid(state, node, first)))
            return false;
    return true;
}

bool grid_require(Grid *grid, double value) {
    if (grid->kind != GRID_PINNED) {
        grid->required = range_include(grid->required, value);
        return true;
    }
    // With about 8 bits or more, half a step is no more than any other value loses. Coarser grids
    // must hit the value.
    double tolerance = grid->top >= 254 ? 0.5001 : 0.001;
    return fabs(value / grid->scale + grid->zero - grid_encode(grid, value)) <= tolerance;
}

void grid_pin(Grid *grid, double scale, int32_t zero, int top) {
    grid->kind = GRID_PINNED;
    grid->settled = true;
    grid->scale = scale;
    grid->zero = zero;
    grid->top = top;
    grid->range = (Range){scale * -(double)zero, scale * ((double)top - zero)};
}

static int centred_bits(const Grid *grid) {
    return grid->top > UINT8_MAX ? MAX_BITS : 8;
}

static double centred_scale(const Grid *grid) {
    int zero = product_zero_code(centred_bits(grid));
    int below = zero - product_least_code(centred_bits(grid));
    return fmax(fmax(-grid->range.low / below, grid->range.high / (grid->top - zero)), 1e-30);
}

void grid_cover(Grid *grid, Range range) {
    if (grid->settled)
        return;
    grid->range = range_join(range, grid->required);
    // The second term keeps the zero point within 32 bits.
    double width = fmax(range_width(grid->range), range_magnitude(grid->range) / 4096);
    grid->scale = grid->is_centred ? centred_scale(grid) : fmax(width, 1e-30) / grid->top;
}

Grid *grid_settle_at(Grid *grid, double scale) {
    if (grid->settled)
        return grid;
    if (grid->exact_step > 0)
        // The next power of two times that step.
        scale = grid->exact_step * exp2(ceil(log2(scale / grid->exact_step) - 1e-9));
    // Spare codes go to both sides, but not below a range that starts at zero.
    double spare = fmax(scale * grid->top - range_width(grid->range), 0);
    double low = grid->range.low == 0 ? 0 : grid->range.low - spare / 2;
    grid->settled = true;
    grid->scale = scale;
    grid->zero = (int32_t)CLAMP(rint(-low / scale), -(1 << 30), 1 << 30);
    if (grid->is_centred)
        grid->zero = product_zero_code(centred_bits(grid));
    return grid;
}

Code grid_encode(const Grid *grid, double value) {
    int least = grid->is_centred ? product_least_code(centred_bits(grid)) : 0;
    double level = range_nearest((Range){least, grid->top}, rint(value / grid->scale) + grid->zero);
    return grid_is_floating(grid) ? (Code)floating_pack((int64_t)level, FLOATING_MANTISSA_BITS)
                                  : (Code)level;
}

Code *quant_encode_channels(const QuantState *state, const Node *node, const float *values) {
    Code *codes = g_new(Code, node->shape.channels);
    for (int c = 0; c < node->shape.channels; c++)
        codes[c] = grid_encode(grid_settle(quant_grid(state, node, c)), values ? values[c] : 0);
    return codes;
}
