// The one edge that points backward. It has a node at each end, so that every node still comes
// after its inputs, and passes need not know of it:
//   carry     reads the tensor that is to be kept, and yields it unchanged. No node reads it.
//   feedback  yields the tensor of its carry, delayed. It comes before that carry.
// The two have the same `edge` number, which no other pair has (graph_edge_partners). They also
// have the same shape and format. Codes pass unchanged, so their inputs have the same scales and
// zero points, and no more bits. Codes are never floating.
//
// Over frames (`steps` is 0), the delay is one frame. The feedback has no input. The first frame
// after a reset gets the initial value in every pixel. Any nodes may lie between the two ends.
//
// Over steps, a pixel is a step, and every `steps` pixels in a row are one sequence:
//   feedback[pixel] = pixel % steps == 0 ? initial value : carry[pixel - 1]
// So the carry's last pixel of each sequence is dropped, and nothing outlasts a frame. If the
// feedback has an input, that has one pixel for each sequence, which replaces the initial value.
// Whatever the carry depends on either comes before the feedback, or has as many pixels and makes
// each from the same pixel of its inputs:
//   affine, lookup, elementwise; a conv of 1 x 1 without stride or padding; a concat of channels;
//   a gather within pixels; a reshape that keeps the channels;
//   another feedback over as many steps, whose input comes before the first. The same then holds
//   for its carry, and the two edges belong to one loop, as an LSTM's hidden and cell states do.
// Any node may read the nodes of a loop, and a loop over steps may lie inside one over frames.
#pragma once

#include "ir/node.h"

typedef struct {
    int edge;
    int steps;           // of a sequence, at least 2; or 0 for a delay of one frame
    float *initial;      // [channel]; NULL means zeros
    Code *initial_codes; // [channel]; unused if the node has an input
} Feedback;

typedef struct {
    int edge;
} Carry;

extern const Operator feedback_operator, carry_operator;
