// What the bus shell around the core adds to the figures of a design.
#pragma once

#include "export/design.h"

// A register slice at each end. The shell never lengthens the frame interval of a stream bus.
static inline int shell_latency_cycles(Bus bus) {
    return bus == BUS_DNEURO ? 0 : 2;
}

// `port_bits` is the sum of bits * lanes over the core's inputs and outputs.
static inline Resources shell_cost(Bus bus, bool loadable_weights, int ports, int port_bits) {
    if (bus == BUS_DNEURO)
        return (Resources){0};
    return (Resources){.luts = 250 + 40 * ports + 1.5 * port_bits + (loadable_weights ? 150 : 0),
                       .ffs = 200 + 20 * ports + 2 * port_bits + (loadable_weights ? 120 : 0)};
}
