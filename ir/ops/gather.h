// Every rearrangement: slice, pad, transpose, shuffle, broadcast, nearest resize.
//   result[y][x][c] = input[row_offsets[y] + column_offsets[x] + channel_offsets[c]]
// with the input taken flat, or the fill value if one of the three is GATHER_FILL. Codes pass
// unchanged, so all sources of an output channel share its format.
#pragma once

#include "ir/graph.h"

enum { GATHER_FILL = -1 };

// Offsets other than GATHER_FILL are at least 0.
typedef struct {
    int32_t *row_offsets, *column_offsets, *channel_offsets;
    float fill;
    Code *fill_codes; // [channel]
} Gather;

extern const Operator gather_operator;
