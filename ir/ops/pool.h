// Maximum or scaled sum over a window, per channel. A window as large as the input is global.
// Max ignores padding, keeps its input format and has no rescale.
// Sum in fixed point: rescale(sum of codes), where padding reads `pad_codes`.
#pragma once

#include "ir/node.h"
#include "ir/ops/window.h"

typedef enum { POOL_MAX, POOL_SUM } PoolKind;

typedef struct {
    PoolKind kind;
    Window window;
    double gain;     // of the sum: 1 / taps for an average
    Code *pad_codes; // [channel], sums only
} Pool;

extern const Operator pool_operator;
