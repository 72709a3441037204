// Convolution with groups. A dense layer is a convolution with a point window.
// In fixed point: rescale(sum of weight code * input code), where padding reads `pad_codes`.
// The bias and the zero points of the input are part of the rescale offset.
#pragma once

#include "ir/graph.h"
#include "ir/ops/window.h"

typedef struct {
    Window window;
    int groups;
    float *weights;    // [output channel][row][column][input channel of its group]
    float *bias;       // [output channel]
    float *pad_values; // [input channel]; NULL means zeros
    // [output channel]; not NULL if the file's weights are integers times this scale.
    double *weight_scale;

    int weight_bits;
    int16_t *weight_codes; // laid out as `weights`
    Code *pad_codes;       // [input channel]
} Conv;

extern const Operator conv_operator;
