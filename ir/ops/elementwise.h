// Combines two tensors of the same shape; broadcasting is a gather in front.
// Each operand x becomes the term gain * x + bias, or code * multiplier + offset in fixed point,
// and the result is rescale(term 0 combined with term 1).
#pragma once

#include "ir/node.h"

typedef enum { COMBINE_ADD, COMBINE_MUL, COMBINE_MAX, COMBINE_MIN } Combine;

// All per channel.
typedef struct {
    float *gain, *bias;
    int32_t *multiplier;
    int64_t *offset;
} Term;

typedef struct {
    Combine combine;
    Term terms[2];
} Elementwise;

extern const Operator elementwise_operator;
