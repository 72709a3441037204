// One matrix product of two activations for each row of the tensors. In (height, width, channels):
//   first   (B, M, K)
//   second  (B, K, N), or (B, N, K) if `is_transposed`
//   result  (B, M, N)
// In float the result is gain * sum. In fixed point it is
//   rescale(sum over k of (first code - zero) * (second code - zero)).
//
// The shared engine multiplies bytes less 128, and has no other way to take off a zero point. So
// each operand has linear codes of exactly 8 or 16 bits, with the zero of product_zero_code.
#pragma once

#include "ir/node.h"

typedef struct {
    bool is_transposed;
    float gain;
} MatrixProduct;

extern const Operator product_operator;

// The code that stands for zero in an operand of 8 or 16 bits: each of its bytes is 128.
static inline int product_zero_code(int bits) {
    return bits > 8 ? 0x8080 : 0x80;
}

// No code of an operand is below this one, so a code less its zero fits `bits` signed bits.
static inline int product_least_code(int bits) {
    return bits > 8 ? 0x80 : 0;
}

// K, the number of terms in each sum.
static inline int product_depth(const Node *node) {
    return node->inputs[0]->shape.channels;
}
