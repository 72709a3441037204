// The C side of o2h_matrix_store, which holds an operand of a matrix product.
#pragma once

#include "export/units/unit.h"

typedef struct {
    int bits;     // of a code
    Beat beat;    // its period is a line
    int lines;    // of a matrix
    int banks;    // the lines that one read covers
    int64_t held; // codes that it must be able to hold at once, from the start of a matrix on
} MatrixStore;

// Cycles from the last beat of a matrix to the first read of it, and from a read to its words.
enum { MATRIX_START_CYCLES = 1, MATRIX_READ_CYCLES = 3 };

// Sets NAME_BITS, NAME_EXCESS, NAME_DEPTH and NAME_STYLE, and adds the cost.
void matrix_store_describe(Instance *instance, const char *name, const MatrixStore *store);
