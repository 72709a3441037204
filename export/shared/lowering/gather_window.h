// Recognises the gathers that the array can do as a convolution with weights of 0 and 1: crops,
// pads, strided slices, shuffles of channels, and enlargements by a small whole factor.
#pragma once

#include "ir/graph.h"
#include "ir/ops/window.h"

// As the members of a Task.
typedef struct {
    Window window;
    int row_phases, column_phases;
    int *sources; // to be freed
    bool is_padded;
} GatherWindow;

bool gather_as_window(const Node *node, GatherWindow *result);

// Whether every pixel of the gather's result is the only pixel of its input.
bool gather_is_broadcast(const Node *node);
