// Joins any number of tensors. Codes pass unchanged; the result is as wide as the widest input.
#pragma once

#include "ir/graph.h"

typedef enum {
    CONCAT_CHANNELS, // within each pixel
    CONCAT_PIXELS,   // one whole input after another; they share channel count and format
} ConcatAxis;

typedef struct {
    ConcatAxis axis;
} Concat;

extern const Operator concat_operator;
