// A fixed tensor, for element-wise and concat operands that do not fold away.
#pragma once

#include "ir/node.h"

typedef struct {
    float *values; // [shape_size]
    Code *codes;
} Constant;

extern const Operator constant_operator;
