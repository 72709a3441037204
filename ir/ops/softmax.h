// Softmax or log-softmax over the channels of each pixel.
// Fixed point works on logarithms, needs no multiplier and never reorders classes. All input
// channels share a format of scale ln 2 / 2^(F - guard_bits), with F = fraction_bits. Then
//   d        = (largest code of the pixel - code) << guard_bits
//   power(d) = power_table[d mod 2^F] >> (d / 2^F)
//   total    = sum of power(d), whose highest set bit is n >= SOFTMAX_ONE_BIT
//   l        = (n - SOFTMAX_ONE_BIT) * 2^F + log_table[the F bits of total below bit n]
//   result   = rescale(logarithm ? d + l : power(d + l))
// All output channels share one format and one rescale.
#pragma once

#include "ir/node.h"

enum { SOFTMAX_ONE_BIT = 22 }; // a power of 1 is 2^22

// What stands for minus infinity in a mask that is added to the input. Its power is 0 beside that
// of any real score, but sums and multiples of it stay finite. As a power of two, it cancels
// exactly in (1 - mask) * HIDDEN_SCORE, however that is folded.
#define HIDDEN_SCORE (-0x1p100)

typedef struct {
    bool logarithm;
    int fraction_bits;    // 1..12
    int guard_bits;       // how many more fraction bits the tables have than the input
    int32_t *power_table; // [2^F]: 2^(SOFTMAX_ONE_BIT - i / 2^F), rounded
    int32_t *log_table;   // [2^F]: 2^F * log2(1 + (i + 0.5) / 2^F), rounded; but 0 for i = 0
} Softmax;

extern const Operator softmax_operator;
