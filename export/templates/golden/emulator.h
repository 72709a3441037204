// The network that network.c defines and emulator.c runs.
#pragma once

#include "ir/golden/kernel.h"

typedef struct {
    const Node *node;
    const Kernel *kernel; // NULL for an input
} Step;

typedef struct {
    const char *name;
    int step_count, input_count, output_count;
    const Step *steps; // by node id
    const Node *const *inputs, *const *outputs;
} Network;

extern const Network network;
