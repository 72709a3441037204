// Any function of one element, the same for all channels, which share one format on each side.
// In fixed point it is a table, read at i = code >> fraction_bits. With f the bits shifted out:
//   result = table[i] + (((table[i + 1] - table[i]) * f + 2^fraction_bits / 2) >> fraction_bits)
// where >> rounds down.
#pragma once

#include "ir/node.h"
#include "ir/ops/formula.h"

typedef struct {
    Formula formula;
    int fraction_bits;
    Code *table; // [2^(input bits - fraction_bits) + 1]
} Lookup;

extern const Operator lookup_operator;
