// Looks up a row of a table for each pixel. The input is H x W x 1 and holds whole numbers; in
// fixed point its scale is 1 and its zero 0, so that its codes are the indices.
//   result[y][x][c] = codes[min(input[y][x], rows - 1) * channels + c]
// Valid data never passes the last row, since the host checks it (ir/whole_inputs.h).
#pragma once

#include "ir/node.h"

enum { MAX_EMBEDDING_ROWS = 1 << MAX_BITS };

typedef struct {
    int rows;
    float *values; // [rows][channels]
    Code *codes;   // [rows][channels], in the node's format
} Embedding;

extern const Operator embedding_operator;

static inline int64_t embedding_table_size(const Node *node) {
    return (int64_t)((const Embedding *)node->params)->rows * node->shape.channels;
}
