// What joins units: o2h_fifo, o2h_fork and o2h_gearbox. They have the ports of a unit.
#pragma once

#include "export/units/unit.h"

// Cycles from taking a beat to offering it. A gearbox counts from the beat that completes an
// output, and takes one cycle less if a beat of one side is a whole number of the other's.
enum { FIFO_LATENCY = 2, GEARBOX_LATENCY = 2 };

void fifo_describe(Instance *instance, int64_t width, int64_t depth);

// For an o2h_fifo inside another template: sets NAME_STYLE and adds its cost.
void fifo_add_cost(Instance *instance, const char *name, int64_t width, int64_t depth);

void fork_describe(Instance *instance, int64_t width, int outputs);

// Both periods must divide the frame. With both sides willing, it runs at the rate of the slower.
void gearbox_describe(Instance *instance, int bits, Beat in, Beat out);
