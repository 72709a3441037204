// The index of the largest channel of each pixel, as one channel with scale 1 and zero 0.
// In fixed point all input channels share one format, and codes are compared.
#pragma once

#include "ir/node.h"

typedef struct {
    bool last_wins; // among equals
} ArgMax;

extern const Operator argmax_operator;
