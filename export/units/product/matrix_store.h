// The C side of o2h_matrix_store, which holds an operand of a matrix product.
#pragma once

#include "export/units/unit.h"

// But for `held`, these are the template's parameters.
typedef struct {
    int bits, pack;
    int terms, columns, rank_terms;
    bool lines_are_columns;
    int line_codes, lines;
    int64_t held; // codes that it must be able to hold at once, from the start of a matrix on
} MatrixStore;

// Cycles from the last beat of a matrix to the first read of it, and from a read to its values.
enum { MATRIX_START_CYCLES = 1, MATRIX_READ_CYCLES = 3 };

static inline Beat matrix_store_beat(const MatrixStore *store) {
    return (Beat){store->lines_are_columns ? store->terms : store->columns, store->line_codes};
}

// Sets NAME_BITS, NAME_ZERO, NAME_DEPTH and NAME_STYLE, and adds the cost. Returns the MEMORY_TERMS
// that make it cheapest.
int matrix_store_describe(Instance *instance, const char *name, const MatrixStore *store);
