// Recognises the gathers that the array can do as a convolution with weights of 0 and 1: crops,
// pads, strided slices, shuffles of channels, enlargements by a small whole factor, and moves
// between the channels and a few rows or columns, as where the heads of an attention are split and
// merged.
#pragma once

#include "export/shared/lowering/tasks.h"

// As the members of a Task.
typedef struct {
    Window window;
    int row_phases, column_phases;
    Source *sources; // to be freed
    bool is_padded;
} GatherWindow;

// `input` is the shape of the node's input, or another with as many pixels and channels.
bool gather_as_window(const Node *node, Shape input, GatherWindow *result);

// Whether every pixel of the gather's result is the only pixel of its input.
bool gather_is_broadcast(const Node *node);
