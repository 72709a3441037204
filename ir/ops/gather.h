// Every rearrangement: slice, pad, transpose, shuffle, broadcast, nearest resize.
//   result[y][x][c] = input[row_offsets[y] + column_offsets[x] + channel_offsets[c]]
// with the input taken flat, or the fill value if one of the three is GATHER_FILL. Codes pass
// unchanged, so all sources of an output channel share its format.
#pragma once

#include "ir/node.h"

enum { GATHER_FILL = -1 };

// Offsets other than GATHER_FILL are at least 0.
typedef struct {
    int32_t *row_offsets, *column_offsets, *channel_offsets;
    float fill;
    Code *fill_codes; // [channel]
} Gather;

extern const Operator gather_operator;

// The input element that result[y][x][c] takes, or GATHER_FILL.
static inline int64_t gather_source(const Gather *gather, int y, int x, int c) {
    int64_t row = gather->row_offsets[y], column = gather->column_offsets[x];
    int64_t channel = gather->channel_offsets[c];
    return (row | column | channel) < 0 ? GATHER_FILL : row + column + channel;
}

// Gathers floats or codes, of `element_size` bytes each. `fill` has one for each channel.
void gather_elements(const Node *node, const void *input, const void *fill, int element_size,
                     void *result);

// Whether any element of a gather's result is the fill value.
bool gather_fills(const Node *node);
