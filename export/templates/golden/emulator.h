// The network that network.c defines and emulator.c runs.
#pragma once

#include "ir/golden/kernel.h"
#include "ir/golden/step_loop.h"

typedef struct {
    const Node *node;
    const Kernel *kernel; // NULL for an input
    const Node *carry;    // of a feedback
    // Of the first feedback of a loop over steps: the nodes of that loop.
    int loop_size;
    const LoopMember *loop;
} Step;

typedef struct {
    const char *name;
    int step_count, input_count, output_count;
    bool has_state;    // the samples are consecutive frames of one stream
    const Step *steps; // by node id
    const Node *const *inputs, *const *outputs;
} Network;

extern const Network network;
