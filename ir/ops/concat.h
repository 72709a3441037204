// Joins any number of tensors. Codes pass unchanged; the result is as wide as the widest input.
#pragma once

#include "ir/node.h"

typedef enum {
    CONCAT_CHANNELS, // within each pixel
    CONCAT_PIXELS,   // one whole input after another; they share channel count and format
} ConcatAxis;

typedef struct {
    ConcatAxis axis;
} Concat;

extern const Operator concat_operator;

// Joins floats or codes, of `element_size` bytes each.
void concat_elements(const Node *node, const void *const *inputs, int element_size, void *result);
